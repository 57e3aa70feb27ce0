//! Small random choices.

use fastrand::Rng;

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// True once in so many times.
pub fn once_in(random: &mut Rng, times: u32) -> bool {
    random.u32(..times) == 0
}
