//! The faults that lie between nodes.

mod overlap;
mod regions;
mod unused;

use super::lower::{Builder, Lowered};
use regions::Regions;

pub fn check(builder: &mut Builder, lowered: &[Lowered]) {
    if builder.workflow.is_incomplete {
        return;
    }
    let regions = Regions::of(builder.canvas, lowered);
    overlap::check(builder, lowered, &regions);
    unused::check(builder, &regions);
}
