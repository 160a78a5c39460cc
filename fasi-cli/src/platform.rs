//! Opens the platform that `--platform` names.

use crate::arguments::{Place, PlatformName};
use crate::failure::{Failure, bad_input};
use crate::settings::{Settings, given};
use fasi::{Cpu, Cuda, Engine, Error, InstructionSet, OpenCl, Platform, Real};
use fasi_core::platform::{Body, Job, Plan, Swarm};
use fasi_device::Accelerator;
use fasi_lang::Inputs;

pub enum AnyPlatform {
    Cpu(Cpu),
    Device(Accelerator),
}

/// It is the last to take from `--set`, so that a misspelt name is reported before a missing driver.
pub fn open(place: &Place, threads: Option<usize>, mut settings: Settings) -> Result<AnyPlatform, Failure> {
    if place.platform == PlatformName::Cpu {
        if place.device.is_some() {
            bad_input!("--device needs --platform cuda or --platform opencl");
        }
        let cpu = given(cpu(&mut settings)?, threads, Cpu::threads);
        return settings.finish("--set").map(|()| AnyPlatform::Cpu(cpu));
    }
    if threads.is_some() {
        bad_input!("--threads is for --platform cpu; on a device, see --set group_size");
    }
    settings.finish("--set")?;
    let index = place.device.unwrap_or(0);
    Ok(AnyPlatform::Device(match place.platform {
        PlatformName::Cuda => Cuda::open(index)?.accelerator().clone(),
        _ => OpenCl::open(index)?.accelerator().clone(),
    }))
}

fn cpu(settings: &mut Settings) -> Result<Cpu, Failure> {
    let engines =
        [("fastest", Engine::Fastest), ("interpreter", Engine::Interpreter), ("reference", Engine::Reference)];
    let sets: Vec<_> = InstructionSet::available().map(|set| (set.to_string(), set)).collect();
    let cpu = Cpu::default().engine(settings.choice("engine", &engines)?.unwrap_or_default());
    Ok(given(cpu, settings.choice("instruction_set", &sets)?, Cpu::instruction_set))
}

impl AnyPlatform {
    pub fn accelerator(&self) -> Option<&Accelerator> {
        match self {
            AnyPlatform::Cpu(_) => None,
            AnyPlatform::Device(accelerator) => Some(accelerator),
        }
    }
}

macro_rules! delegate {
    ($this:ident.$method:ident $arguments:tt) => {
        match $this {
            AnyPlatform::Cpu(cpu) => cpu.$method $arguments,
            AnyPlatform::Device(device) => device.$method $arguments,
        }
    };
}

impl Platform for AnyPlatform {
    fn prepare<T: Real>(&self, plan: &Plan<T>, objective: &Body<'_, T>) -> Result<Box<dyn Swarm<T>>, Error> {
        delegate!(self.prepare(plan, objective))
    }

    fn run_batch<T: Real>(&self, plan: &Plan<T>, jobs: &mut [Job<'_, T>]) -> Result<(), Error> {
        delegate!(self.run_batch(plan, jobs))
    }

    fn evaluate<T: Real>(
        &self,
        objective: &Body<'_, T>,
        positions: &[T],
        dims: usize,
        inputs: Inputs,
    ) -> Result<Vec<T>, Error> {
        delegate!(self.evaluate(objective, positions, dims, inputs))
    }
}
