//! Takes the host's place in a build without `cust`.

use fasi_core::Error;
use fasi_device::{Accelerator, Properties, failure};

const LEFT_OUT: &str = "this build of FASI cannot open CUDA devices; install one that can with \
    `CUDA_LIBRARY_PATH=/usr cargo install fasi-cli --features cuda`";

/// Always an error.
pub fn devices() -> Result<Vec<Properties>, Error> {
    Err(failure(LEFT_OUT))
}

pub fn open(_index: usize) -> Result<Accelerator, Error> {
    Err(failure(LEFT_OUT))
}
