//! FASI's problems, algorithms and search driver, and the traits that platforms implement.
//!
//! Most programs depend on `fasi`, which re-exports this crate. One that wants only a single platform
//! may link this crate and that platform's instead; [`fitness`] works either way.
//!
//! ```
//! use fasi_core::{Bounds, Error, Platform, Solution, builtins, minimize};
//!
//! fn search(platform: &impl Platform) -> Result<Solution<f32>, Error> {
//!     minimize(builtins::ackley::objective(), Bounds::uniform(4, -32.0..=32.0)).seed(1).run(platform)
//! }
//! ```

extern crate self as fasi_core;

mod adapt;
mod algorithms;
mod backend {
    pub mod device;
}
mod batch;
mod bounds;
pub mod builtins;
mod checkpoint;
mod dataflow;
mod driver;
mod error;
mod evaluation;
mod frame;
#[doc(hidden)]
pub mod geo;
mod host;
mod noise;
mod objective;
mod observe;
mod order;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod platform;
mod program;
mod race;
mod real;
mod sampler;
mod schedule;
mod score;
mod sealed;
mod search;
mod settings;
#[doc(hidden)]
pub mod simd;
mod snapshot;
mod solution;
mod solver;
mod swarm_run;
mod tally;

pub use algorithms::{De, Ga, Migration, Pso, Qpso, Soma, Topology};
pub use batch::BatchRun;
pub use bounds::Bounds;
pub use checkpoint::Checkpoint;
pub use dataflow::Algorithm;
pub use error::{Error, ErrorKind};
pub use fasi_lang::random::Rng;
pub use fasi_macros::{algorithm, fitness};
pub use host::{Auto, CmaEs, Nsga2, Restarts};
pub use objective::{Objective, Output, from_fn};
pub use platform::{Knobs, Platform};
pub use real::Real;
pub use schedule::Schedule;
pub use search::{Search, maximize, minimize};
pub use solution::{DeviceReport, Improvement, Solution, Stop, Tradeoff};
pub use solver::Solver;

/// What generated code names. It may change in any release.
#[doc(hidden)]
pub mod __generated {
    pub use crate::dataflow::{Algorithm, Custom, Stage};
    pub use crate::objective::{Dims, Objective, empty_objective, reload};
    pub use crate::program::Embedded;
    pub use crate::{Real, Rng};
    pub use fasi_lang::Outputs;
    pub use fasi_lang::ir::Type;
    pub use fasi_lang::stage::Reads;

    /// What SIMD code names.
    pub mod lanes {
        pub use crate::program::{Block, Native, Outcome, trap};
        pub use crate::simd::maths::{Call, compiled, inlined};
        pub use crate::simd::*;
        pub use fasi_lang::ir::Primitive;
        pub use fasi_lang::math as scalar;
    }
}
