//! A device as a platform, with what it has compiled and tuned so far.

use crate::cache::Caching;
use crate::launch::CompiledKernel;
use fasi_core::Error;
use fasi_core::platform::device::{Device, Properties};
use fasi_lang::group::Program;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Stands for all that the best group size depends on. A collision costs only speed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Workload(pub u64);

/// A device as a platform. Clones share the device and what it has compiled.
#[derive(Clone)]
pub struct Accelerator {
    device: Arc<dyn Device>,
    memory: Arc<Mutex<Memory>>,
}

#[derive(Default)]
pub(crate) struct Memory {
    pub tuned: HashMap<Workload, usize>,
    /// How long the device took to open, until a search has reported that.
    pub unreported: Duration,
}

impl Accelerator {
    /// Takes a device, and the time that opening it took.
    pub fn new(device: impl Device + 'static, opening: Duration) -> Accelerator {
        Accelerator {
            device: Arc::new(Caching::new(device)),
            memory: Arc::new(Mutex::new(Memory { unreported: opening, ..Memory::default() })),
        }
    }

    /// Takes the device of another accelerator, and so shares what that one has compiled.
    pub(crate) fn sharing(device: Arc<dyn Device>) -> Accelerator {
        Accelerator { device, memory: Arc::default() }
    }

    /// The device.
    pub fn device(&self) -> &Arc<dyn Device> {
        &self.device
    }

    /// What the device has.
    pub fn properties(&self) -> &Properties {
        self.device.properties()
    }

    pub(crate) fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Compiles a program, unless it has been already.
    pub fn compile(&self, program: &Program) -> Result<CompiledKernel, Error> {
        CompiledKernel::new(&*self.device, program)
    }
}

impl fmt::Debug for Accelerator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.properties().name.fmt(f)
    }
}
