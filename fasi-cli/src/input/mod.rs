//! What the commands read: objectives, their variables, and tables.

mod choices;
mod data;
pub mod fit;
mod flags;
mod params;
pub mod problem;
pub mod program;
mod source;
pub mod tables;
pub mod variables;

pub use flags::ProblemFlags;
