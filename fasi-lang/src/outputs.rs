//! What an objective returns.

use serde::{Deserialize, Serialize};

/// The numbers that an objective writes to its result buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outputs {
    /// Those to optimise, which come first.
    pub objectives: usize,
    /// Those that are met at 0 or below.
    pub constraints: usize,
    /// Those that are met at 0, which come last.
    pub equalities: usize,
}

impl Outputs {
    /// One value.
    pub const VALUE: Outputs = Outputs { objectives: 1, constraints: 0, equalities: 0 };

    /// How many numbers there are.
    pub fn count(self) -> usize {
        self.objectives + self.constraints + self.equalities
    }

    /// Whether a point may be infeasible.
    pub fn is_constrained(self) -> bool {
        self.constraints + self.equalities > 0
    }

    /// The objectives, the constraints and the equalities among one point's numbers.
    pub fn split<T>(self, numbers: &[T]) -> (&[T], &[T], &[T]) {
        let (objectives, rest) = numbers.split_at(self.objectives);
        let (constraints, equalities) = rest.split_at(self.constraints);
        (objectives, constraints, equalities)
    }
}
