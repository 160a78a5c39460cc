//! What a search gives back: a solution, or an error with the best point so far.

mod detail;
mod engine;
mod error;
mod schedule;
mod score;
mod solution;

pub use crate::__require as require;
pub(crate) use detail::Variable;
pub use detail::{CheckpointProblem, ErrorDetail};
pub use engine::Engine;
pub use error::{Error, ErrorKind};
pub use schedule::Schedule;
pub use score::{EvaluatedPoint, Score};
pub use solution::{DeviceReport, Improvement, Solution, Stop, Tradeoff};
