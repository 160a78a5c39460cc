//! Opens the platform that `--platform` names.

pub mod cluster;
mod flags;
pub mod fpga;

pub use flags::{AppPlatformFlags, PlatformFlags, PlatformName};

use crate::failure::{Failure, bad_input};
use crate::settings::{Settings, given};
use fasi::{Cluster, Cpu, Engine, Error, Fpga, InstructionSet, Platform, Real};
use fasi_core::platform::{Body, Evaluate, Hardware, Job, Plan, Reads, Results, Swarm, WholeRuns};
use fasi_device::Accelerator;

#[derive(Clone)]
pub enum AnyPlatform {
    Cpu(Cpu),
    Device(Accelerator),
    Fpga(Fpga),
    Cluster(&'static Cluster),
}

/// It is the last to take from `--set`, so that a misspelt name is reported before a missing driver.
pub fn open(place: &PlatformFlags, threads: Option<usize>, mut settings: Settings) -> Result<AnyPlatform, Failure> {
    use PlatformName::*;
    let misplaced = [
        ("--threads", threads.is_some(), &[Cpu][..]),
        ("--device", place.device.is_some(), &[Cuda, Opencl, Fpga]),
        ("--board", place.board.is_some(), &[FpgaSim, Fpga]),
        ("--xclbin", place.xclbin.is_some(), &[Fpga]),
    ];
    if let Some((flag, _, users)) =
        misplaced.into_iter().find(|(_, is_given, users)| *is_given && !users.contains(&place.platform))
    {
        bad_input!(
            "{flag} is for --platform {}",
            users.iter().map(|user| user.name()).collect::<Vec<_>>().join(" or ")
        );
    }
    if let Some(cluster) = cluster::current() {
        return settings.finish("--set").map(|()| AnyPlatform::Cluster(cluster));
    }
    let index = place.device.unwrap_or(0);
    Ok(match place.platform {
        Cpu => {
            let cpu = given(cpu(&mut settings)?, threads, fasi::Cpu::threads);
            settings.finish("--set").map(|()| AnyPlatform::Cpu(cpu))?
        }
        Cuda | Opencl => {
            settings.finish("--set")?;
            AnyPlatform::Device(match place.platform {
                Cuda => fasi_cuda::Cuda::open(index)?.accelerator().clone(),
                _ => fasi::OpenCl::open(index)?.accelerator().clone(),
            })
        }
        FpgaSim | Fpga => AnyPlatform::Fpga(fpga::open(place, settings)?),
    })
}

impl AppPlatformFlags {
    pub fn open(&self) -> Result<AnyPlatform, Failure> {
        if self.device.is_some() && self.platform == PlatformName::Cpu {
            bad_input!("--device is for --platform cuda or opencl");
        }
        open(&self.place(), self.threads, Settings::new(&[])?)
    }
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
            AnyPlatform::Cpu(_) | AnyPlatform::Fpga(_) | AnyPlatform::Cluster(_) => None,
            AnyPlatform::Device(accelerator) => Some(accelerator),
        }
    }
}

macro_rules! delegate {
    ($this:ident.$method:ident $arguments:tt) => {
        match $this {
            AnyPlatform::Cpu(cpu) => cpu.$method $arguments,
            AnyPlatform::Device(device) => device.$method $arguments,
            AnyPlatform::Fpga(fpga) => fpga.$method $arguments,
            AnyPlatform::Cluster(cluster) => cluster.$method $arguments,
        }
    };
}

impl Platform for AnyPlatform {
    fn hardware(&self) -> Result<Hardware, Error> {
        delegate!(self.hardware())
    }

    fn prepare<T: Real>(&self, plan: &Plan<T>, objective: &Body<'_, T>) -> Result<Box<dyn Swarm<T>>, Error> {
        delegate!(self.prepare(plan, objective))
    }

    fn run_batch<T: Real>(&self, plan: &Plan<T>, jobs: &mut [Job<'_, T>]) -> Result<(), Error> {
        delegate!(self.run_batch(plan, jobs))
    }

    fn evaluator<T: Real>(&self, objective: &Body<'_, T>, dims: usize) -> Result<Box<dyn Evaluate<T>>, Error> {
        delegate!(self.evaluator(objective, dims))
    }

    fn side_by_side(&self, count: usize, work: &(dyn Fn(usize, &Self) + Sync)) -> Result<(), Error> {
        match self {
            AnyPlatform::Cpu(cpu) => cpu.side_by_side(count, &|index, share| work(index, &AnyPlatform::Cpu(*share))),
            AnyPlatform::Cluster(cluster) => cluster.side_by_side(count, &|index, _| work(index, self)),
            _ => Cpu::default().threads(1).side_by_side(count, &|index, _| work(index, self)),
        }
    }

    fn is_remote(&self) -> bool {
        delegate!(self.is_remote())
    }

    fn run_whole<T: Real>(&self, runs: WholeRuns<'_, T>, results: &dyn Results<T>) -> Result<(), Error> {
        delegate!(self.run_whole(runs, results))
    }

    fn is_fixed_function(&self) -> bool {
        delegate!(self.is_fixed_function())
    }

    fn replay(&self) -> Option<Self> {
        if let AnyPlatform::Fpga(fpga) = self { fpga.replay().map(AnyPlatform::Fpga) } else { None }
    }

    fn provides(&self, reads: Reads) -> bool {
        delegate!(self.provides(reads))
    }
}
