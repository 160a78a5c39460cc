//! The flags that say where a command runs.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PlatformName {
    Cpu,
    Cuda,
    Opencl,
    FpgaSim,
    Fpga,
}

impl PlatformName {
    pub fn name(self) -> &'static str {
        match self {
            PlatformName::Cpu => "cpu",
            PlatformName::Cuda => "cuda",
            PlatformName::Opencl => "opencl",
            PlatformName::FpgaSim => "fpga-sim",
            PlatformName::Fpga => "fpga",
        }
    }
}

/// Where an objective is searched or evaluated.
#[derive(Args, Clone)]
pub struct PlatformFlags {
    /// Where to run
    #[arg(long, value_enum, ignore_case = true, default_value_t = PlatformName::Cpu)]
    pub platform: PlatformName,
    /// Which of the platform's devices, as numbered by `fasi devices` [default: 0]
    #[arg(long, value_name = "N")]
    pub device: Option<usize>,
    /// The FPGA: kcu105, u250, u280, u55c, kv260, zcu104, pynq-z2, or a part's name [default: kcu105]
    #[arg(long, value_name = "NAME")]
    pub board: Option<String>,
    /// The bitstream for --platform fpga
    #[arg(long, value_name = "FILE")]
    pub xclbin: Option<PathBuf>,
}

/// Where an application runs. None of them runs on an FPGA.
#[derive(Args)]
pub struct AppPlatformFlags {
    /// Where to run
    #[arg(long, ignore_case = true, default_value = "cpu", value_parser = application_platform())]
    pub platform: PlatformName,
    /// Which of the platform's devices, as numbered by `fasi devices` [default: 0]
    #[arg(long, value_name = "N")]
    pub device: Option<usize>,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
}

impl AppPlatformFlags {
    pub fn place(&self) -> PlatformFlags {
        PlatformFlags { platform: self.platform, device: self.device, board: None, xclbin: None }
    }
}

fn application_platform() -> impl TypedValueParser<Value = PlatformName> {
    PossibleValuesParser::new(["cpu", "cuda", "opencl"]).try_map(|name| PlatformName::from_str(&name, true))
}
