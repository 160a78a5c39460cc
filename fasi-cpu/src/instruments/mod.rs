//! Platforms for FASI's own benchmarks.

mod stage_timer;
mod three_pass;

pub use stage_timer::{StageName, StageTimer};
pub use three_pass::ThreePass;
