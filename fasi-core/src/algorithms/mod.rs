//! The swarm algorithms, each written once for every platform.

mod pso;
mod qpso;
pub(crate) mod scatter;
mod soma;

pub use pso::{Pso, Topology};
pub use qpso::Qpso;
pub use soma::{Migration, Soma};
