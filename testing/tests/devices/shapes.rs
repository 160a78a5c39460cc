//! The conformance suite again, in each shape that its small swarms would not get of themselves.

use crate::altered::with_properties;
use crate::cuda::stand_in;
use crate::oclgrind::assert_clean;
use crate::opencl::DEVICE;
use fasi::Knobs;
use fasi_device::{Accelerator, Properties};
use fasi_selftest::shapes::knobs;
use fasi_testing::{AnyPlatform, corpus, suite};
use std::time::Duration;

/// Knobs, and what the device is made to say of itself, which together lead to one shape.
struct Shape {
    knobs: Knobs,
    alter: fn(&mut Properties),
}

/// Four threads to a member, which is in group memory.
fn sliced() -> Shape {
    Shape { knobs: knobs(64, 4), alter: |_| {} }
}

/// A group to a member, with a launch for each wave of groups and each trial.
fn a_group_each() -> Shape {
    Shape { knobs: knobs(32, 32), alter: |card| card.launch_time = Duration::ZERO }
}

/// Several threads to a member that does not fit group memory.
fn sliced_in_place() -> Shape {
    Shape { knobs: knobs(32, 2), alter: |card| card.group_memory = 4 << 10 }
}

/// A thread to a member in registers, and several tiles to a group.
fn streamed() -> Shape {
    Shape { knobs: knobs(32, 1), alter: |card| (card.is_cpu, card.units, card.unit_threads) = (false, 1, 32) }
}

/// The checks that make no search, or set the knobs themselves.
const UNSHAPED: [&str; 6] =
    ["the_language", "maths", "trigonometry", "gradients", "the_group_size", "several_objectives"];

fn assert_conforms(
    device: &Accelerator,
    shape: &Shape,
    algorithms: &'static [&'static str],
    is_wanted: fn(&str) -> bool,
) {
    let subject = suite::subject(AnyPlatform::new(with_properties(device, shape.alter)));
    let subject = subject.only(algorithms).knobs(shape.knobs);
    for check in fasi_selftest::conformance::checks() {
        if is_wanted(check.name) && !UNSHAPED.iter().any(|start| check.name.starts_with(start)) {
            assert_eq!(check.outcome(&subject), Ok(()), "{}", check.name);
        }
    }
}

/// A simulator has time only for those that reach every part of the kernels.
fn is_essential(check: &str) -> bool {
    ["failures_name", "a_checkpoint", "each_run_of_a_batch", "idle_lanes"].iter().any(|start| check.starts_with(start))
}

macro_rules! in_shapes {
    ($($shape:ident: $on_the_stand_in:expr;)*) => {$(
        mod $shape {
            use super::*;

            #[test]
            fn conforms_on_the_stand_in() {
                assert_conforms(stand_in().accelerator(), &$shape(), &$on_the_stand_in, |_| true);
            }

            #[test]
            #[ignore = "needs PoCL"]
            fn conforms_on_pocl() {
                assert_conforms(DEVICE.accelerator(), &$shape(), &["qpso"], |_| true);
            }

            #[test]
            #[ignore = "needs Oclgrind"]
            fn has_no_race_under_oclgrind() {
                assert_clean(|device| assert_conforms(device.accelerator(), &$shape(), &["qpso"], is_essential));
            }
        }
    )*};
}

in_shapes! {
    sliced: ["qpso", "pso-ring", "de", "soma-all-to-rand", "grey-wolf"];
    a_group_each: ["qpso", "soma-all-to-all"];
    sliced_in_place: ["qpso", "de"];
    streamed: ["qpso", "pso-ring", "soma"];
}

#[test]
fn the_corpus_and_random_programs_give_rusts_results_with_a_group_to_each_point() {
    let platform = AnyPlatform::new(stand_in().accelerator().clone().threads_for_each_point(32));
    corpus::check_all(&platform);
    fasi_random_programs::check_all(&platform);
}
