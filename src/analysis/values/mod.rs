//! What each term can be at each point: an abstract interpretation of the program.

mod assume;
mod read;
mod same;
mod solve;
mod uses;

use super::flow::{MoveId, PointId};
use super::possible::Possible;
use super::trie::Trie;
pub use read::{Callers, Reader, numeric_default};
pub use solve::Solver;
pub use uses::Uses;

/// What is known of some terms. Of any other, only what follows from its parts is known.
pub type Knowledge = Trie<Possible>;

/// The knowledge in a range of the flow; none where no run comes.
#[derive(Debug, Default)]
pub struct Values {
    first_point: PointId,
    first_move: MoveId,
    at: Vec<Option<Knowledge>>,
    after: Vec<Option<Knowledge>>,
    /// For each point, whether it is a branch with a test that always fails. All its exits are kept.
    fails: Vec<bool>,
}

impl Values {
    pub fn at(&self, point: PointId) -> Option<&Knowledge> {
        self.at.get(point.checked_sub(self.first_point)?)?.as_ref()
    }

    pub fn after(&self, id: MoveId) -> Option<&Knowledge> {
        self.after.get(id.checked_sub(self.first_move)?)?.as_ref()
    }

    pub fn is_taken(&self, id: MoveId) -> bool {
        self.after(id).is_some()
    }

    pub fn always_fails(&self, point: PointId) -> bool {
        self.fails[point - self.first_point]
    }
}

/// What holds on both.
fn either(a: &Knowledge, b: &Knowledge) -> Knowledge {
    a.intersect(b, &mut Possible::join)
}
