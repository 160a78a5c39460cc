//! A device as a platform, with what it has compiled and tuned so far.

use crate::cache::Caching;
use crate::launch::CompiledKernel;
use crate::programs;
use crate::shape::{self, Wishes};
use fasi_core::platform::LocalSolver;
use fasi_core::platform::device::{Device, Properties};
use fasi_core::{Error, Real};
use fasi_lang::group::{Parallelism, Program};
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Stands for all that the best shape depends on. A collision costs only speed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Workload(pub u64);

/// A device as a platform. Clones share the device and what it has compiled.
#[derive(Clone)]
pub struct Accelerator {
    device: Arc<dyn Device>,
    memory: Arc<Mutex<Memory>>,
    threads_for_each_point: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Memory {
    pub tuned: HashMap<Workload, Wishes>,
    /// By the solver, the descents in a group and the bytes of a `Real`. Linking one again would outlast a small search.
    solvers: HashMap<(LocalSolver, usize, usize), CompiledKernel>,
    /// How long the device took to open, until a search has reported that.
    pub unreported: Duration,
}

impl Accelerator {
    /// Takes a device, and the time that opening it took.
    pub fn new(device: impl Device + 'static, opening: Duration) -> Accelerator {
        Accelerator {
            device: Arc::new(Caching::new(device)),
            memory: Arc::new(Mutex::new(Memory { unreported: opening, ..Memory::default() })),
            threads_for_each_point: None,
        }
    }

    /// Takes the device of another accelerator, and so shares what that one has compiled.
    pub(crate) fn sharing(device: Arc<dyn Device>) -> Accelerator {
        Accelerator { device, memory: Arc::default(), threads_for_each_point: None }
    }

    /// Gives so many threads to each point that the host chooses, whether or not that pays. It is how tests reach that code.
    #[must_use]
    pub fn threads_for_each_point(self, threads: usize) -> Accelerator {
        Accelerator { threads_for_each_point: Some(threads), ..self }
    }

    /// The device.
    pub fn device(&self) -> &Arc<dyn Device> {
        &self.device
    }

    /// What the device has.
    pub fn properties(&self) -> &Properties {
        self.device.properties()
    }

    /// The threads that each of so many points is to have.
    pub(crate) fn threads_for_a_point(&self, work: Parallelism, points: usize) -> usize {
        self.threads_for_each_point.unwrap_or_else(|| shape::threads_for_a_point(work, points, self.properties()))
    }

    pub(crate) fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The kernel that takes a step of a solver's descents.
    pub(crate) fn solver<T: Real>(&self, solver: LocalSolver, interleaved: usize) -> Result<CompiledKernel, Error> {
        let key = (solver, interleaved, size_of::<T>());
        if let Some(known) = self.memory().solvers.get(&key) {
            return Ok(known.clone());
        }
        let kernel = self.compile(&programs::descend::<T>(solver, interleaved, self.properties()))?;
        self.memory().solvers.insert(key, kernel.clone());
        Ok(kernel)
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
