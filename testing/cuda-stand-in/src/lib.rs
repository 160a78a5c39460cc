//! A stand-in for NVIDIA's `libcuda.so.1` that interprets PTX, so that tests can run a real host and real kernels on
//! a machine with no GPU. It reports what a GPU would let pass: races, stray accesses and uninitialised reads.
//!
//! Text becomes a syntax tree in `syntax`, a checked kernel in `decode`, and results in `machine`. `driver` keeps
//! the contexts, modules and memory, and [`abi`] exports them under the names of the CUDA driver API.

pub mod abi;
mod counters;
mod decode;
mod driver;
mod fault;
mod lanes;
mod machine;
mod memory;
mod program;
mod registers;
mod syntax;
mod types;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use counters::{Counters, Width};
pub use driver::Status;
pub use fault::FaultKind;

/// A panic cannot cross the C ABI but ends the process, so no lock is ever found poisoned.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
