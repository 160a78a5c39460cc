//! Ant colony optimisation for the travelling salesman.
//!
//! ```
//! use fasi_tsp::Instance;
//!
//! let corners = Instance::from_points(&[[0.0, 0.0], [4.0, 3.0], [4.0, 0.0], [0.0, 3.0]])?;
//! let tour = fasi_tsp::shortest(&corners).seed(1).run(&fasi_cpu::Cpu::default())?;
//! assert_eq!(tour.length(), 14.0);
//! # Ok::<(), fasi_core::Error>(())
//! ```

mod ant_system;
mod candidates;
#[doc(hidden)]
pub mod checks;
mod costs;
mod exhaustive;
mod fixed;
mod formats;
mod instance;
mod kernels;
mod metric;
mod mmas;
mod search;
mod state;

pub use ant_system::{AntSystem, Roulette};
pub use fasi_table::{DateOrder, DecimalMark, Header, Separator, TableOptions};
pub use instance::{Instance, Label};
pub use search::{Search, shortest};
pub use state::Tour;
