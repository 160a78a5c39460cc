//! The first OpenCL device, which is PoCL on a machine with no GPU.

use crate::altered::with_properties;
use fasi::OpenCl;
use fasi_testing::conformance_suite;
use std::sync::LazyLock;

/// The tests share what it has compiled.
static DEVICE: LazyLock<OpenCl> = LazyLock::new(|| OpenCl::open(0).unwrap());

conformance_suite!(conformance, *DEVICE, #[ignore = "needs PoCL"]);
fasi_testing::application_suite!(DEVICE, #[ignore = "needs PoCL"]);

#[test]
#[ignore = "needs PoCL"]
fn random_programs_agree_with_rustc() {
    fasi_random_programs::check_all(&*DEVICE);
}

#[test]
#[ignore = "needs PoCL"]
fn shuffles_barriers_and_atomics_work() {
    DEVICE.accelerator().check_group_profile().unwrap();
}

#[test]
#[ignore = "needs PoCL"]
fn the_kernels_that_a_gpu_would_get_work_too() {
    let as_a_gpu = with_properties(DEVICE.accelerator(), |properties| properties.is_cpu = false);
    fasi_testing::conformance::each_rule_stops_at_the_same_iteration(&as_a_gpu);
}
