//! Opens the platform that `--platform` names.

pub mod cluster;
mod flags;
pub mod fpga;

pub use flags::{AppPlatformFlags, PlatformFlags, PlatformName};

use crate::failure::{Failure, bad_input};
use crate::settings::{Settings, given};
use fasi::{Cluster, Cpu, Engine, Fpga, InstructionSet, Platform};
use fasi_core::platform::AnyPlatform;
use fasi_device::Accelerator;

/// The platform that the flags have chosen. A command keeps its kind, to report on it.
#[derive(Clone)]
pub enum ChosenPlatform {
    Cpu(Cpu),
    Device(Accelerator),
    Fpga(Fpga),
    Cluster(&'static Cluster),
}

/// It is the last to take from `--set`, so that a misspelt name is reported before a missing driver.
pub fn open(place: &PlatformFlags, threads: Option<usize>, mut settings: Settings) -> Result<ChosenPlatform, Failure> {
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
        return settings.finish("--set").map(|()| ChosenPlatform::Cluster(cluster));
    }
    let index = place.device.unwrap_or(0);
    Ok(match place.platform {
        Cpu => {
            let cpu = given(cpu(&mut settings)?, threads, fasi::Cpu::threads);
            settings.finish("--set").map(|()| ChosenPlatform::Cpu(cpu))?
        }
        Cuda | Opencl => {
            settings.finish("--set")?;
            ChosenPlatform::Device(match place.platform {
                Cuda => fasi_cuda::Cuda::open(index)?.accelerator().clone(),
                _ => fasi::OpenCl::open(index)?.accelerator().clone(),
            })
        }
        FpgaSim | Fpga => ChosenPlatform::Fpga(fpga::open(place, settings)?),
    })
}

impl AppPlatformFlags {
    pub fn open(&self) -> Result<ChosenPlatform, Failure> {
        self.open_with(Settings::new(&[])?)
    }

    /// Takes what is left of `--set`.
    pub fn open_with(&self, settings: Settings) -> Result<ChosenPlatform, Failure> {
        if self.device.is_some() && self.platform == PlatformName::Cpu {
            bad_input!("--device is for --platform cuda or opencl");
        }
        open(&self.place(), self.threads, settings)
    }
}

fn cpu(settings: &mut Settings) -> Result<Cpu, Failure> {
    let engines = [Engine::Fastest, Engine::Macro, Engine::Jit, Engine::Interpreter, Engine::Reference]
        .map(|engine| (engine.to_string(), engine));
    let sets: Vec<_> = InstructionSet::available().map(|set| (set.to_string(), set)).collect();
    let cpu = Cpu::default().engine(settings.choice("engine", &engines)?.unwrap_or_default());
    Ok(given(cpu, settings.choice("instruction_set", &sets)?, Cpu::instruction_set))
}

impl ChosenPlatform {
    pub fn accelerator(&self) -> Option<&Accelerator> {
        match self {
            ChosenPlatform::Cpu(_) | ChosenPlatform::Fpga(_) | ChosenPlatform::Cluster(_) => None,
            ChosenPlatform::Device(accelerator) => Some(accelerator),
        }
    }
}

impl Platform for ChosenPlatform {
    fn backend(&self) -> AnyPlatform {
        match self {
            ChosenPlatform::Cpu(cpu) => cpu.backend(),
            ChosenPlatform::Device(device) => device.backend(),
            ChosenPlatform::Fpga(fpga) => fpga.backend(),
            ChosenPlatform::Cluster(cluster) => cluster.backend(),
        }
    }
}
