//! `fasi emit opencl nn` and `fasi emit ptx nn`: the trainer's kernel.

use crate::arguments::{Emit, Language};
use crate::failure::{Failure, bad_input};
use crate::settings::Settings;
use fasi_opencl::source::FpgaAttributes;

/// It stands in place of an objective.
pub const NAME: &str = "nn";

/// Takes the settings that the kernel depends on.
pub fn settings(given: &mut Settings) -> Result<fasi_neuro::Settings, Failure> {
    let mut settings = fasi_neuro::Settings::default();
    settings.tile = given.count("tile")?.unwrap_or(settings.tile);
    settings.table_tanh = given.switch("table_tanh")?.unwrap_or(settings.table_tanh);
    Ok(settings)
}

pub fn emit(emit: &Emit) -> Result<String, Failure> {
    let mut given = Settings::new(&emit.run.common.set)?;
    let (settings, mut device) = (settings(&mut given)?, fasi_opencl::any_device());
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
    crate::emit::write_kernels(emit, [(format!("train.{extension}"), text)])
}
