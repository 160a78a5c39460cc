//! Drives a card through XRT's native C API, which is loaded at run time.
//!
//! XRT explains its own failures on standard error and returns only a code, so [`XrtError`] names the step that failed.

mod api;
mod error;
mod handles;
mod installation;
#[cfg(test)]
mod tests;
mod xclbin;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use error::XrtError;
use handles::{Buffer, ComputeUnit, Device, Run};
use installation::Environment;

const ARGUMENTS_PORT: u8 = 0;
const RESULTS_PORT: u8 = 1;

/// An open card. It holds one [`LoadedKernel`] at a time.
#[derive(Debug)]
pub struct Card {
    index: usize,
    device: Arc<Device>,
    occupied: Arc<AtomicBool>,
}

impl Card {
    /// Opens card `index`, counted from 0, with the XRT in `$XILINX_XRT`, else in `/opt/xilinx/xrt`, else in `/usr`.
    pub fn open(index: usize) -> Result<Card, XrtError> {
        Card::open_in(&Environment::current()?.default_root()?, index)
    }

    /// How many cards there are, or why there is none.
    ///
    /// An emulation is not counted. XRT would open one under any index, and each may start a simulator.
    pub fn count() -> Result<usize, XrtError> {
        /// More than a host has slots for.
        const MOST_CARDS: usize = 64;
        if Environment::current()?.emulation_mode.is_some() {
            return Err(XrtError::Emulated);
        }
        Card::open(0)?;
        Ok((1..MOST_CARDS).find(|index| Card::open(*index).is_err()).unwrap_or(MOST_CARDS))
    }

    /// Opens card `index` with the XRT that is installed in the folder `xrt_root`.
    ///
    /// An environment in which XRT would abort the process is refused before XRT is called.
    pub fn open_in(xrt_root: &Path, index: usize) -> Result<Card, XrtError> {
        let library = Environment::current()?.usable_library(xrt_root)?;
        let device = Device::open(api::Api::load(&library)?, index)?;
        Ok(Card { index, device: Arc::new(device), occupied: Arc::default() })
    }

    /// Programs the card with `xclbin`, opens its `fasi_kernel` exclusively and allocates the kernel's two buffers.
    ///
    /// XRT does not reprogram a card that already holds this xclbin, so the kernel may start in the state that its
    /// last user left.
    pub fn load(&self, xclbin: &Path, argument_words: usize, result_words: usize) -> Result<LoadedKernel, XrtError> {
        let file_name = xclbin::checked_path(xclbin)?;
        let occupancy = Occupancy::claim(&self.occupied).ok_or(XrtError::Occupied { index: self.index })?;
        let uuid = self.device.program(&file_name).map_err(|code| XrtError::Rejected {
            path: xclbin.into(),
            index: self.index,
            code,
        })?;
        let kernel = ComputeUnit::open_exclusive(&self.device, &uuid, c"fasi_kernel")
            .ok_or_else(|| XrtError::NoKernel { path: xclbin.into() })?;
        let arguments = Buffer::allocate(&kernel, ARGUMENTS_PORT, "arguments", argument_words)?;
        let results = Buffer::allocate(&kernel, RESULTS_PORT, "results", result_words)?;
        Ok(LoadedKernel { run: Run::open(&kernel)?, arguments, results, _kernel: kernel, _occupancy: occupancy })
    }
}

/// `void fasi_kernel(const uint32_t *arguments, uint32_t *results)` on a card, which stays open while this lives.
#[derive(Debug)]
pub struct LoadedKernel {
    // Fields drop in this order: each before what it uses.
    run: Run,
    arguments: Buffer,
    results: Buffer,
    _kernel: ComputeUnit,
    _occupancy: Occupancy,
}

impl LoadedKernel {
    /// Sends `arguments`, runs the kernel to its end and fetches `results`.
    ///
    /// Either slice may be shorter than its buffer; only that many leading words cross the bus.
    pub fn call(&mut self, arguments: &[u32], results: &mut [u32]) -> Result<(), XrtError> {
        // Checked now, because a run changes the state on the chip.
        self.results.check_holds(results.len())?;
        self.arguments.send(arguments)?;
        self.run.execute(&[(ARGUMENTS_PORT, &self.arguments), (RESULTS_PORT, &self.results)])?;
        self.results.fetch(results)
    }
}

/// Marks a card as holding a kernel, until dropped.
#[derive(Debug)]
struct Occupancy(Arc<AtomicBool>);

impl Occupancy {
    fn claim(occupied: &Arc<AtomicBool>) -> Option<Occupancy> {
        (!occupied.swap(true, Ordering::Acquire)).then(|| Occupancy(Arc::clone(occupied)))
    }
}

impl Drop for Occupancy {
    fn drop(&mut self) {
        self.0.store(false, Ordering::Release);
    }
}
