//! Random workflows, and random runs of them that are held against what the analysis claims.

pub mod canvas;
pub mod graph;
pub mod language;
pub mod pipeline;
pub mod trial;

use fastrand::Rng;

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// True once in so many times.
fn once_in(random: &mut Rng, times: u32) -> bool {
    random.u32(..times) == 0
}
