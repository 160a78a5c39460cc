//! FASI's problems, algorithms and search driver, and the traits that platforms implement.
//!
//! Most programs depend on `fasi`, which re-exports this crate. One that wants only a single platform
//! may link this crate and that platform's instead; [`fitness`] works either way.

extern crate self as fasi_core;

mod algorithms;
mod batch;
mod bounds;
pub mod builtins;
mod dataflow;
mod driver;
mod error;
mod frame;
mod objective;
#[doc(hidden)]
pub mod platform;
mod program;
mod real;
mod search;
#[doc(hidden)]
pub mod simd;
mod solution;
mod solver;

pub use algorithms::{Migration, Pso, Qpso, Soma, Topology};
pub use batch::BatchRun;
pub use bounds::Bounds;
pub use dataflow::Algorithm;
pub use error::{Error, ErrorKind};
pub use fasi_lang::random::Rng;
pub use fasi_macros::fitness;
pub use objective::{Objective, from_fn};
pub use platform::{Knobs, Platform};
pub use real::Real;
pub use search::{Search, minimize};
pub use solution::{DeviceReport, Solution, Stop};
pub use solver::Solver;

/// What generated code names. It may change in any release.
#[doc(hidden)]
pub mod __generated {
    pub use crate::dataflow::{Reads, Stage};
    pub use crate::objective::{Dims, Objective, empty_objective, reload};
    pub use crate::program::Embedded;
    pub use crate::{Real, Rng};
    pub use fasi_lang::ir::Type;

    /// What SIMD code names.
    pub mod lanes {
        pub use crate::__vectorised as vectorised;
        pub use crate::program::{Block, Native, Outcome, trap};
        pub use crate::simd::maths::{Call, compiled, inlined};
        pub use crate::simd::*;
        pub use fasi_lang::ir::Primitive;
        pub use fasi_lang::math as scalar;
    }
}
