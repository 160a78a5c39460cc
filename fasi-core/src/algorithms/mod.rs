//! The swarm algorithms, each written once for every platform.

mod pso;
mod qpso;
pub(crate) mod scatter;

pub use pso::{Pso, Topology};
pub use qpso::Qpso;
