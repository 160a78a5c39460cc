//! The first OpenCL device, which is PoCL on a machine with no GPU.

use fasi::OpenCl;
use fasi_testing::conformance_suite;
use std::sync::LazyLock;

/// The tests share what it has compiled.
static DEVICE: LazyLock<OpenCl> = LazyLock::new(|| OpenCl::open(0).unwrap());

conformance_suite!(conformance, *DEVICE, #[ignore = "needs PoCL"]);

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
