//! The swarm algorithms, each written once for every platform.

mod de;
mod ga;
mod pso;
mod qpso;
pub(crate) mod scatter;
mod soma;

pub use de::De;
pub use ga::Ga;
pub use pso::{Pso, Topology};
pub use qpso::Qpso;
pub use soma::{Migration, Soma};
