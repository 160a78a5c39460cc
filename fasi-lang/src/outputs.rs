//! What an objective returns.

use serde::{Deserialize, Serialize};

/// The numbers that an objective writes to its result buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outputs {
    /// Those to optimise, which come first.
    pub objectives: usize,
    /// Those that are met at 0 or below.
    pub constraints: usize,
}

impl Outputs {
    /// One value.
    pub const VALUE: Outputs = Outputs { objectives: 1, constraints: 0 };

    /// How many numbers there are.
    pub fn count(self) -> usize {
        self.objectives + self.constraints
    }
}
