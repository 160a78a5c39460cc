//! A device that compiles no program twice.

use crate::errors::failure;
use fasi_core::Error;
use fasi_core::platform::device::{Buffer, Compiled, Device, Graph, Properties};
use fasi_lang::group::Program;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Past this, kernels that no search is using are forgotten.
const MOST_KERNELS: usize = 256;

/// Compiled programs, by their identities.
type Kernels = HashMap<Vec<u8>, Arc<dyn Compiled>>;

/// Since this is itself a [`Device`], whoever is handed the device shares what it has compiled.
pub struct Caching<D> {
    device: D,
    kernels: Mutex<Kernels>,
}

impl<D> Caching<D> {
    pub fn new(device: D) -> Self {
        Caching { device, kernels: Mutex::default() }
    }

    fn kernels(&self) -> MutexGuard<'_, Kernels> {
        self.kernels.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<D: Device> Device for Caching<D> {
    fn properties(&self) -> &Properties {
        self.device.properties()
    }

    fn compile(&self, program: &Program) -> Result<Arc<dyn Compiled>, Error> {
        let Properties { name, has_f64, .. } = self.properties();
        if program.uses_f64() && !has_f64 {
            return Err(failure(format!(
                "{name} has no f64, which this objective needs; keep to f32, or use another device"
            )));
        }
        let identity = program.identity();
        if let Some(kernel) = self.kernels().get(&identity) {
            return Ok(kernel.clone());
        }
        let kernel = self.device.compile(program)?;
        let mut kernels = self.kernels();
        if kernels.len() >= MOST_KERNELS {
            kernels.retain(|_, kernel| Arc::strong_count(kernel) > 1);
        }
        kernels.insert(identity, kernel.clone());
        Ok(kernel)
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Buffer>, Error> {
        self.device.allocate(bytes)
    }

    fn record(&self, launches: &dyn Fn() -> Result<(), Error>) -> Result<Option<Box<dyn Graph>>, Error> {
        self.device.record(launches)
    }

    fn finish(&self) -> Result<(), Error> {
        self.device.finish()
    }
}
