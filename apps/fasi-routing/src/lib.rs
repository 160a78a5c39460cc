//! Shortest paths by Dijkstra's algorithm and by Hopfield networks.
//!
//! ```
//! use fasi_routing::{Cost, Link, Network, Preset, Router};
//!
//! let network = Network::new(3, [Link::between(0, 1, 1.0), Link::between(1, 2, 1.0), Link::between(0, 2, 5.0)])?;
//! let mut router = Router::new(network, Preset::default(), &fasi_cpu::Cpu::default())?;
//! assert_eq!(router.route(0, 2)?.nodes(), [0, 1, 2]);
//! router.set_failed(1, true)?;
//! assert_eq!(router.route(0, 2)?.cost(), Some(5.0));
//! # Ok::<(), fasi_core::Error>(())
//! ```

mod arcs;
#[doc(hidden)]
pub mod checks;
mod cpu;
mod device;
mod dijkstra;
mod formats;
mod hopfield;
mod kernels;
mod network;
mod preset;
mod problem;
mod reachability;
mod route;
mod router;

pub use fasi_table::{DateOrder, DecimalMark, Header, Separator, TableOptions};
pub use formats::Reader;
pub use network::{Cost, Link, Network, Node};
pub use preset::Preset;
pub use route::{Method, Route, Status};
pub use router::Router;
