//! The first OpenCL device, which is PoCL on a machine with no GPU.

use crate::altered::with_properties;
use fasi::OpenCl;
use fasi_device::Accelerator;
use fasi_selftest::Check;
use fasi_testing::suite::{self, Subject};
use fasi_testing::{AnyPlatform, application_suite, conformance_suite};
use std::sync::LazyLock;

/// The tests share what it has compiled.
pub static DEVICE: LazyLock<OpenCl> = LazyLock::new(|| OpenCl::open(0).unwrap());

fn platform() -> AnyPlatform {
    AnyPlatform::new(DEVICE.accelerator().clone())
}

fn run_conformance(check: &Check<Subject>) {
    (check.run)(&suite::subject(platform()));
}

fn run_application(check: &Check<Accelerator>) {
    (check.run)(DEVICE.accelerator());
}

conformance_suite!(conformance, run_conformance, #[ignore = "needs PoCL"]);
application_suite!(applications, run_application, #[ignore = "needs PoCL"]);

#[test]
#[ignore = "needs PoCL"]
fn random_programs_agree_with_rustc() {
    fasi_random_programs::check_all(&platform());
}

#[test]
#[ignore = "needs PoCL"]
fn the_kernels_that_a_gpu_would_get_work_too() {
    let as_a_gpu = with_properties(DEVICE.accelerator(), |properties| properties.is_cpu = false);
    // Oclgrind runs these kernels for every algorithm.
    let subject = suite::subject(AnyPlatform::new(as_a_gpu)).only(&["qpso"]);
    (suite::check("each_rule_stops_at_the_same_iteration").run)(&subject);
}

#[test]
#[ignore = "needs PoCL"]
fn nn_training_runs_from_a_binary_of_the_fpgas_source() {
    use fasi_opencl::source::{FpgaAttributes, print_for_an_fpga};
    let mut settings = fasi_neuro::Settings::default();
    let program = fasi_neuro::program(&settings, &fasi_opencl::any_device()).unwrap();
    let source = print_for_an_fpga(&program, FpgaAttributes { simd: 4, compute_units: 2 });
    assert!(
        ["reqd_work_group_size(256, 1, 1)", "num_simd_work_items(4)", "num_compute_units(2)"]
            .iter()
            .all(|text| source.contains(text))
    );
    // The loader is found once a device is open.
    LazyLock::force(&DEVICE);
    let built =
        ocl::Program::builder().src(source).cmplr_opt("-w").build(&ocl::Context::builder().build().unwrap()).unwrap();
    let Ok(ocl::enums::ProgramInfoResult::Binaries(mut binaries)) = built.info(ocl::enums::ProgramInfo::Binaries)
    else {
        panic!("there is no binary")
    };
    let device = OpenCl::open_with_binary(0, binaries.remove(0)).unwrap();
    fasi_neuro::checks::device_agrees_with_the_cpu(device.accelerator(), &settings);

    settings.tile = 8;
    let error = device
        .accelerator()
        .compile(&fasi_neuro::program(&settings, &fasi_opencl::any_device()).unwrap())
        .err()
        .unwrap();
    assert!(error.to_string().contains("has no kernel"), "{error}");
}
