//! Neuroevolution: from a table to a small trained network.
//!
//! ```
//! use fasi_neuro::{Data, Settings};
//!
//! let rows: String = (0..100).map(|row| format!("{},{}\n", row % 13, (row % 13 - 6) * (row % 13 - 6))).collect();
//! let table = Data::parse("parabola.csv", &format!("x,y\n{rows}"))?;
//! let mut settings = Settings::default();
//! (settings.population, settings.generations) = (4, 1);
//! let found = fasi_neuro::search(&table, "y").settings(settings).seed(1).run(&fasi_cpu::Cpu::default())?;
//! assert_eq!(found.model.predict(&table)?.rows.len(), 100);
//! # Ok::<(), fasi_core::Error>(())
//! ```

#[doc(hidden)]
pub mod checks;
mod data;
mod kernels;
mod model;
mod network;
mod onnx;
mod phases;
mod report;
mod search;
mod settings;
mod train;

pub use data::Data;
pub use fasi_table::{DateOrder, DecimalMark, Header, Separator, TableOptions};
pub use model::{Model, Prediction, Predictions, Score};
#[doc(hidden)]
pub use phases::trials::{HANDLER, Trials};
pub use report::{FinalTraining, Found, Progress, Split, Topology};
pub use search::{Search, search};
pub use settings::{Evolver, Fitness, Phase, Settings, Task};
#[doc(hidden)]
pub use train::device::program;
