//! A swarm between two iterations, in a form that every platform can take up.

use crate::real::{Real, is_better};

/// All that a swarm's later iterations depend on. Each array has a row for each member.
#[derive(Clone, Debug, Default)]
pub struct Snapshot<T> {
    /// The iteration that has just ended.
    pub iteration: u64,
    /// The last that improved the leader.
    pub last_improved: u64,
    /// Where the members are.
    pub position: Vec<T>,
    /// Their best positions.
    pub best: Vec<T>,
    /// Empty unless the algorithm has a state.
    pub state: Vec<T>,
    /// The values of their best positions.
    pub best_value: Vec<T>,
}

impl<T: Real> Snapshot<T> {
    pub(crate) fn dims(&self) -> usize {
        self.best.len() / self.best_value.len()
    }

    /// The best member's value and position.
    pub(crate) fn leader(&self) -> (T, &[T]) {
        let members = self.best_value.iter().copied().zip(self.best.chunks(self.dims()));
        members
            .reduce(|so_far, next| if is_better(next.0, so_far.0) { next } else { so_far })
            .expect("a swarm has members")
    }
}
