//! FASI's OpenCL platform: an OpenCL C printer and its host.
//!
//! Depend on `fasi` with the feature `opencl`, or on this crate and `fasi-core` alone.

mod cache;
mod discovery;
#[cfg(not(feature = "linked"))]
mod forwarders;
mod host;
mod properties;
#[doc(hidden)]
pub mod source;

#[doc(hidden)]
pub use properties::any_device;

use fasi_core::Error;
use fasi_device::{Accelerator, Properties};
use std::time::Instant;

/// An OpenCL 1.2 device: a GPU of any make, or a CPU.
///
/// Clones share the device and the kernels that it has compiled.
///
/// ```no_run
/// use fasi_core::{Bounds, Qpso, builtins, minimize};
///
/// let platform = fasi_opencl::OpenCl::open(0)?;
/// let search = minimize(builtins::rastrigin::objective(), Bounds::uniform(4, -5.12..=5.12));
/// println!("{}", search.algorithm(Qpso::default()).population(4096).run(&platform)?.value());
/// # Ok::<(), fasi_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OpenCl(Accelerator);

impl OpenCl {
    /// Opens a device by its number in `fasi devices`, counted from 0. GPUs come first.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Platform`](fasi_core::ErrorKind::Platform) if there is no driver or no such
    /// device, or if its arithmetic cannot give the bits that other platforms give.
    pub fn open(index: usize) -> Result<OpenCl, Error> {
        let started = Instant::now();
        Ok(OpenCl(Accelerator::new(host::Queue::open(index, None)?, started.elapsed())))
    }

    /// Opens a device that takes its kernels from a binary and compiles nothing, as an FPGA must.
    ///
    /// Its arithmetic is not checked, so its bits may differ from other platforms'.
    #[doc(hidden)]
    pub fn open_with_binary(index: usize, binary: Vec<u8>) -> Result<OpenCl, Error> {
        let started = Instant::now();
        Ok(OpenCl(Accelerator::new(host::Queue::open(index, Some(binary))?, started.elapsed())))
    }
}

fasi_device::platform!(OpenCl);

/// The devices of every installed driver, of which there is at least one.
#[doc(hidden)]
pub fn devices() -> Result<Vec<Properties>, Error> {
    Ok(discovery::all()?.into_iter().map(|found| found.properties).collect())
}
