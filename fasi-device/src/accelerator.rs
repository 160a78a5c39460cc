//! A device as a platform, with what it has compiled and tuned so far.

use crate::device::{Device, Properties, failure};
use crate::evaluate::Evaluator;
use crate::launch::Kernel;
use crate::search::{self, DeviceSwarm};
use crate::tuning::Workload;
use fasi_core::platform::{Body, Evaluate, Hardware, Job, Plan, Swarm, one_output_at_a_time};
use fasi_core::{Error, Platform, Real};
use fasi_lang::group::Program;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Past this, kernels that no search is using are forgotten.
const MOST_KERNELS: usize = 256;

/// A device as a platform. Clones share the device and what it has compiled.
#[derive(Clone)]
pub struct Accelerator {
    device: Arc<dyn Device>,
    memory: Arc<Mutex<Memory>>,
}

#[derive(Default)]
pub(crate) struct Memory {
    kernels: HashMap<Vec<u8>, Arc<Kernel>>,
    pub tuned: HashMap<Workload, usize>,
    /// How long the device took to open, until a search has reported that.
    pub unreported: Duration,
}

impl Accelerator {
    /// Takes a device, and the time that opening it took.
    pub fn new(device: impl Device + 'static, opening: Duration) -> Accelerator {
        Accelerator {
            device: Arc::new(device),
            memory: Arc::new(Mutex::new(Memory { unreported: opening, ..Memory::default() })),
        }
    }

    /// The device.
    pub fn device(&self) -> &dyn Device {
        &*self.device
    }

    /// What the device has.
    pub fn properties(&self) -> &Properties {
        self.device.properties()
    }

    pub(crate) fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Compiles a program, unless it has been already.
    pub fn compile(&self, program: &Program) -> Result<Arc<Kernel>, Error> {
        let Properties { name, has_f64, .. } = self.properties();
        if program.uses_f64() && !has_f64 {
            return Err(failure(format!(
                "{name} has no f64, which this objective needs; keep to f32, without `sin`, `cos` or `tan`, or use another device"
            )));
        }
        let identity = program.identity();
        if let Some(kernel) = self.memory().kernels.get(&identity) {
            return Ok(kernel.clone());
        }
        let kernel =
            Arc::new(Kernel { compiled: self.device.compile(program)?, parameters: program.parameters.clone() });
        let kernels = &mut self.memory().kernels;
        if kernels.len() >= MOST_KERNELS {
            kernels.retain(|_, kernel| Arc::strong_count(kernel) > 1);
        }
        kernels.insert(identity, kernel.clone());
        Ok(kernel)
    }
}

impl fmt::Debug for Accelerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.properties().name.fmt(f)
    }
}

impl Platform for Accelerator {
    fn hardware(&self) -> Result<Hardware<'_>, Error> {
        Ok(Hardware::Device(self))
    }

    fn prepare<T: Real>(&self, plan: &Plan<T>, objective: &Body<'_, T>) -> Result<Box<dyn Swarm<T>>, Error> {
        Ok(Box::new(DeviceSwarm::new(self, plan, objective.kernel()?, 1)?))
    }

    fn run_batch<T: Real>(&self, plan: &Plan<T>, jobs: &mut [Job<'_, T>]) -> Result<(), Error> {
        search::run_batch(self, plan, jobs)
    }

    fn evaluator<T: Real>(&self, objective: &Body<'_, T>, dims: usize) -> Result<Box<dyn Evaluate<T>>, Error> {
        one_output_at_a_time(objective, |kernel| Evaluator::new(self, kernel, dims))
    }
}
