//! Runs FASI searches on SIMD CPU cores.
//!
//! ```
//! use fasi_core::{Bounds, Qpso, fitness, minimize};
//! use fasi_cpu::Cpu;
//!
//! #[fitness]
//! fn bowl(x: &[f64]) -> f64 {
//!     (x[0] - 1.0).powi(2) + (x[1] + 2.0).powi(2)
//! }
//!
//! let search = minimize(bowl::objective(), Bounds::uniform(2, -5.0..=5.0));
//! let found = search.algorithm(Qpso::default()).population(32).iterations(100).seed(1).run(&Cpu::default())?;
//! assert!(found.value() < 1e-12);
//! # Ok::<(), fasi_core::Error>(())
//! ```

mod ask_tell_swarm;
mod at_run_time;
mod best;
mod code_cache;
mod compiled;
mod evaluator;
#[cfg(feature = "instruments")]
#[doc(hidden)]
pub mod instruments;
mod interpreter;
mod kernel_runner;
mod memory;
mod options;
mod points;
mod pool;
mod reducer;
mod ring;
mod shard;
mod shared_inputs;
mod sums;
mod swarm;
mod team;
mod threads;
mod tiles;
mod transform;
mod trial;

pub use fasi_core::Engine;
pub use options::{Cpu, InstructionSet};
