//! FASI's problems, algorithms and search loop, and the trait that platforms implement.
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

// Each module uses only those above it.
mod sealed;

#[doc(hidden)]
pub mod geo;
#[doc(hidden)]
pub mod simd;

mod real;

mod program;

mod outcome;

#[doc(hidden)]
pub mod output;
mod problem;

pub mod builtins;
mod progress;
mod stored;

mod backend;

mod algorithms;

mod search;

mod fit;

#[doc(hidden)]
pub mod platform;

pub use algorithms::Algorithm;
pub use algorithms::exports::*;
pub use backend::{Knobs, Platform};
pub use fasi_lang::random::Rng;
pub use fasi_macros::{algorithm, fitness, model};
pub use fit::{Curve, DataSet, Each, Fit, Fitter, Loss, Model, Rival, Standing, fit, fit_each, fit_residuals};
pub use outcome::{
    CheckpointProblem, DeviceReport, Engine, Error, ErrorDetail, ErrorKind, Improvement, Schedule, Solution, Stop,
    Tradeoff,
};
pub use problem::{Bounds, Objective, Output, from_fn};
pub use real::Real;
pub use search::{BatchRun, Checkpoint, Search, Solver, maximize, minimize};

/// Every algorithm with the types of its settings, for `fasi` to re-export.
#[doc(hidden)]
pub use algorithms::exports as __algorithms;

/// What generated code names. It may change in any release.
#[doc(hidden)]
pub mod __generated {
    pub use crate::algorithms::{Algorithm, Custom};
    pub use crate::backend::Stage;
    pub use crate::fit::{Form, Model, model};
    pub use crate::problem::{Dims, Objective, empty_objective, reload};
    pub use crate::program::{Embedded, Program, choose};
    pub use crate::real::Real;
    pub use fasi_lang::Outputs;
    pub use fasi_lang::ir::Type;
    pub use fasi_lang::random::Rng;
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
