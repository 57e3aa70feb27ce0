//! Python's two ways to format values: `str.format` and `%`.

mod fields;
mod printf;
mod spec;

pub(super) use fields::fill;
pub use fields::{Field, Piece, pieces};
pub(super) use printf::printf;

/// No less than the widths and precisions in a format of either style.
pub(super) fn widths(format: &str) -> u64 {
    let runs = format.split(|next: char| !next.is_ascii_digit());
    runs.filter_map(|digits| digits.parse().ok()).fold(0, u64::saturating_add)
}
