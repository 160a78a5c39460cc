//! A device gives all of an objective's outputs in one launch.

use crate::altered::with_programs;
use crate::counters::{Count, counted};
use crate::cuda::stand_in;
use fasi::{OpenCl, Platform};
use fasi_device::Site;
use fasi_lang::Inputs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

const INPUTS: Inputs = Inputs { seed: 0, iteration: 0, step_cap: 1000, member: 0 };

/// It has more outputs than a thread keeps in registers, and a `Vec` that may outgrow its first room.
#[fasi::fitness]
fn ramp(x: &[f64], steps: usize) -> (f64, [f64; 200]) {
    assert!(x[0] >= 0.0);
    let mut trail = vec![x[0]];
    (0..steps).for_each(|step| trail.push(trail[step] + x[1]));
    (trail[steps], std::array::from_fn(|index| x[0] - index as f64 * x[1]))
}

fn assert_gives_every_output(platform: &impl Platform, steps: usize) {
    let points: Vec<f64> = (0..2 * 150).map(|index| f64::from(index) * 0.37).collect();
    let outputs_at = |x: &[f64]| {
        let (value, constraints) = ramp(x, steps);
        [value].into_iter().chain(constraints)
    };
    let expected: Vec<f64> = points.chunks(2).flat_map(outputs_at).collect();
    assert!(ramp::objective(steps).evaluate_batch(&points, 2, INPUTS, platform).unwrap() == expected);
}

fn assert_grows_and_fails(platform: &impl Platform) {
    assert_gives_every_output(platform, 100);
    let error = ramp::objective(3).evaluate_batch(&[1.0, 2.0, -3.0, 4.0], 2, INPUTS, platform).unwrap_err();
    assert!(error.to_string().contains("[-3.0, 4.0]"), "{error}");
}

#[test]
fn cuda_gives_every_output_in_one_launch() {
    let device = stand_in().accelerator().clone().threads_for_each_point(1);
    assert_eq!(counted(|| assert_gives_every_output(&device, 3)).of(Count::Launches), 1);
    assert_grows_and_fails(&device);
}

#[test]
#[ignore = "needs PoCL"]
fn opencl_gives_every_output() {
    assert_grows_and_fails(&OpenCl::open(0).unwrap());
}

#[test]
fn an_application_shares_the_kernels_that_its_platform_has_compiled() {
    let compiled = Arc::new(AtomicUsize::new(0));
    let counter = compiled.clone();
    let platform = with_programs(stand_in().accelerator(), move |_| _ = counter.fetch_add(1, Ordering::Relaxed));
    platform.check_group_profile().unwrap();
    Site::of(&platform.clone()).unwrap().device.unwrap().check_group_profile().unwrap();
    assert_eq!(compiled.load(Ordering::Relaxed), 1);
}
