//! FASI's kernel language: a small compiler from ordinary Rust to an IR that every platform runs.
//!
//! This crate is internal to FASI and its interface may change in any release. Depend on `fasi`.
//!
//! `front` (behind the feature of that name) translates source to [`ir`], [`passes`] rewrites it,
//! and [`interpret()`] defines what it means. [`math`] and [`random`] are ordinary Rust that is also
//! kernel source, so that every platform computes the same bits. With the feature `printers`, [`group`] links such
//! lane code into device kernels, and `c` prints those. [`stage`] says what an algorithm's move may read.
//! [`derive`](mod@derive) makes the kernels of an objective's derivatives.

#[cfg(feature = "printers")]
pub mod c;
pub mod derive;
#[cfg(feature = "front")]
pub mod front;
pub mod group;
mod interpret;
pub mod ir;
pub mod math;
mod outputs;
pub mod passes;
pub mod random;
pub mod stage;

pub use interpret::{Arithmetic, Ieee, Inputs, interpret, interpret_with};
pub use ir::column::Column;
pub use outputs::Outputs;
