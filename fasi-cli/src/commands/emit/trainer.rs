//! `fasi emit opencl nn` and `fasi emit ptx nn`: the trainer's kernel.

use super::{Emit, Language, write_kernels};
use crate::commands::nn::kernel_settings;
use crate::failure::{Failure, bad_input};
use crate::settings::Settings;
use fasi_opencl::source::FpgaAttributes;

/// The word that asks for the trainer, in the place of the objective's name.
pub const NAME: &str = "nn";

pub fn emit(emit: &Emit) -> Result<String, Failure> {
    let mut given = Settings::new(&emit.run.problem.set)?;
    let settings = kernel_settings(&mut given)?;
    let mut device = fasi_opencl::any_device();
    device.most_threads = usize::MAX;
    let program = fasi_neuro::program(&settings, &device)?;
    let (extension, text) = match emit.language {
        Language::Hls => bad_input!("the trainer goes to an FPGA as OpenCL: use `fasi emit opencl nn`"),
        Language::Ptx => ("ptx", fasi_cuda::ptx::print(&program)),
        Language::Opencl => match (given.count::<u32>("simd")?, given.count::<u32>("compute_units")?) {
            (None, None) => ("cl", fasi_opencl::source::print(&program)),
            (simd @ (None | Some(1 | 2 | 4 | 8 | 16)), units @ (None | Some(1..=64))) => {
                let attributes = FpgaAttributes { simd: simd.unwrap_or(1), compute_units: units.unwrap_or(1) };
                ("cl", fasi_opencl::source::print_for_an_fpga(&program, attributes))
            }
            _ => bad_input!("simd must be 1, 2, 4, 8 or 16, and compute_units from 1 to 64"),
        },
    };
    given.finish("--set")?;
    write_kernels(emit, [(format!("train.{extension}"), text)])
}
