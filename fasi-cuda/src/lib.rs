//! FASI's CUDA platform: a PTX printer and its host.
//!
//! Depend on `fasi` with the feature `cuda`, or on this crate and `fasi-core` alone.

mod calls;
mod errors;
#[cfg(not(feature = "linked"))]
mod forwarders;
mod host;
mod properties;
#[doc(hidden)]
pub mod ptx;

use fasi_core::Error;
use fasi_device::Accelerator;

#[doc(hidden)]
pub use host::devices;
#[doc(hidden)]
pub use properties::any_device;

/// An NVIDIA GPU. It runs with the driver, and no part of the CUDA toolkit.
///
/// The build script of `cust` insists on a toolkit all the same. Where there is none, build with `DOCS_RS=1` in the environment, which skips its search.
///
/// Clones share the device and the kernels that it has compiled.
///
/// ```no_run
/// use fasi_core::{Bounds, Qpso, builtins, minimize};
///
/// let platform = fasi_cuda::Cuda::open(0)?;
/// let search = minimize(builtins::rastrigin::objective(), Bounds::uniform(4, -5.12..=5.12));
/// println!("{}", search.algorithm(Qpso::default()).population(4096).run(&platform)?.value());
/// # Ok::<(), fasi_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cuda(Accelerator);

impl Cuda {
    /// Opens a device by its number in `fasi devices`, counted from 0.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Platform`](fasi_core::ErrorKind::Platform) if there is no driver or no such device.
    pub fn open(index: usize) -> Result<Cuda, Error> {
        host::open(index).map(Cuda)
    }
}

fasi_device::platform!(Cuda);
