//! The steps of a descent, in Rust that FASI's own compiler takes too, so that a device takes them with the same bits.
//!
//! `fasi-device` translates every file here but this one and `store.rs`, as one module. So no two files may use a name for
//! different things, and nothing allocates or recurses: each list is a [`Numbers`] that keeps its length. Every call is
//! inlined there, so a long function should have one caller.

mod course;
mod frame;
mod lbfgs;
mod line;
mod marquardt;
pub mod matrix;
mod qp;
mod rivals;
pub mod rows;
mod shelf;
mod solver;
mod sqp;
mod store;
mod travel;
pub mod vectors;

pub use course::{Course, Ending, LONG_STEP, Rest, minimised};
pub use frame::{Frame, Size};
pub use lbfgs::Lbfgs;
pub use marquardt::Marquardt;
pub use qp::Qp;
pub use rivals::Rivals;
pub use shelf::{Shelf, Stow};
pub use solver::{Iterate, Need, Slopes, Solver, Workspace};
pub use sqp::Sqp;
pub use store::{Numbers, Store, pack, unpack};
pub use travel::{Chart, Progress, Trail};
