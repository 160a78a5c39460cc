//! The conformance suite, which `fasi selftest` and FASI's own tests both run.
//!
//! This crate is internal to FASI and its interface may change in any release. Depend on `fasi`.
//!
//! [`conformance::checks`] is what every platform must pass, with each of [`Algorithm::all`].
//! [`applications::checks`] is what a CUDA or OpenCL device must pass besides.

#[macro_use]
mod check;

mod algorithms;
pub mod applications;
mod compare;
pub mod conformance;
pub mod descents;
pub mod fits;
mod grey_wolf;
mod platform;
pub mod shapes;
mod subject;

pub use algorithms::Algorithm;
pub use check::{Check, Precision};
pub use compare::{assert_same, same_bits};
pub use platform::{has_own_arithmetic, reference_for};
pub use subject::Subject;
