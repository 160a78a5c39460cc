//! Oclgrind, an OpenCL simulator, watches the kernels for races and stray accesses.
//!
//! It only prints what it finds, so each test reads the output of a child.

use crate::altered::{remove_barriers, with_programs, with_properties};
use crate::child::in_a_child;
use fasi::builtins::sphere;
use fasi::{BatchRun, Bounds, Cpu, OpenCl};
use fasi_selftest::assert_same;
use fasi_testing::AnyPlatform;
use fasi_testing::suite::{self, by_qpso};
use std::env;

/// Debian's, unless `FASI_OCLGRIND_ICD` names another.
const LIBRARY: &str = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";

/// What Oclgrind reports of `work`. The child gets `None`.
fn reports(build_options: &str, work: impl FnOnce(&OpenCl)) -> Option<String> {
    let vendors = tempfile::tempdir().unwrap();
    std::fs::write(vendors.path().join("oclgrind.icd"), env::var("FASI_OCLGRIND_ICD").as_deref().unwrap_or(LIBRARY))
        .unwrap();
    let mut variables = vec![("OCL_ICD_VENDORS", vendors.path().as_os_str()), ("FASI_CACHE_DIR", "".as_ref())];
    variables.push(("OCLGRIND_BUILD_OPTIONS", build_options.as_ref()));
    variables.extend(
        ["OCLGRIND_DATA_RACES", "OCLGRIND_UNIFORM_WRITES", "OCLGRIND_CHECK_API"].map(|name| (name, "1".as_ref())),
    );
    in_a_child(&variables, || {
        let device = OpenCl::open(0).unwrap();
        assert!(device.name().contains("Oclgrind"), "{device:?}");
        work(&device);
    })
}

pub fn assert_clean(work: impl FnOnce(&OpenCl)) {
    assert_eq!(reports("", work).unwrap_or_default(), "");
}

/// For kernels of which the optimiser makes an instruction that Oclgrind lacks, such as a saturating subtraction.
pub fn assert_clean_unoptimised(work: impl FnOnce(&OpenCl)) {
    assert_eq!(reports("-cl-opt-disable", work).unwrap_or_default(), "");
}

#[test]
#[ignore = "needs Oclgrind"]
fn no_algorithm_has_a_race() {
    assert_clean(|device| {
        // One group and several, with members in registers and in memory.
        for (population, dims, is_cpu) in [(33, 2, false), (20, 9, true), (260, 2, false), (260, 9, true)] {
            let device = with_properties(device.accelerator(), |properties| properties.is_cpu = is_cpu);
            let subject = suite::subject(AnyPlatform::new(device));
            let bounds = Bounds::uniform(dims, -5.0..=5.0);
            subject.for_each_algorithm(&|algorithm| {
                // `descents.rs` has the others' kernels.
                if !algorithm.is_swarm() {
                    return;
                }
                let batch = |platform| {
                    // A race is between threads, and the objective is each thread's own, so a cheap one serves.
                    let search = algorithm.minimize(sphere::objective(), &bounds, population).iterations(2);
                    search.run_batch([1, 2].map(|seed| BatchRun::default().seed(seed)), platform).unwrap()
                };
                for (found, expected) in batch(&subject.platform).into_iter().zip(batch(&subject.reference)) {
                    assert_same(&found.unwrap(), &expected.unwrap(), &format!("{population} x {dims}"));
                }
            });
        }
    });
}

#[test]
#[ignore = "needs Oclgrind"]
fn stopping_failing_and_growing_have_no_race() {
    assert_clean(|device| {
        // The code for these is the same for every swarm. These two have many members and few.
        let subject = suite::subject(AnyPlatform::new(device.accelerator().clone())).only(&["qpso", "pso"]);
        for name in [
            "each_rule_stops_at_the_same_iteration",
            "failures_name_their_line",
            "a_vec_may_grow_in_the_middle_of_a_search",
        ] {
            (suite::check(name).run)(&subject);
        }
        device.accelerator().check_group_profile().unwrap();
    });
}

#[test]
#[ignore = "needs Oclgrind"]
fn a_planted_race_is_reported() {
    let search = by_qpso(sphere::objective(), Bounds::uniform(1, -5.0..=5.0)).population(32).iterations(1);
    let reported = reports("", |device| drop(search.run(&with_programs(device.accelerator(), remove_barriers))));
    assert!(reported.is_none_or(|text| text.contains("data race")));
}

#[test]
#[ignore = "needs Oclgrind"]
fn the_ants_have_no_race() {
    assert_clean(|device| fasi_tsp::checks::tours_and_deposits_are_right(device.accelerator(), 67));
}

#[test]
#[ignore = "needs Oclgrind"]
fn routing_has_no_race() {
    assert_clean(|device| {
        fasi_routing::checks::routes_are_shortest(device, 3);
        fasi_routing::checks::a_large_network_is_routed(device);
        fasi_routing::checks::the_papers_networks_agree(device, &Cpu::default(), 3);
    });
}

#[test]
#[ignore = "needs Oclgrind"]
fn fits_keep_to_their_memory() {
    assert_clean_unoptimised(|device| fasi_selftest::fits::fits_give_the_cpus_bits(device.accelerator()));
}

#[test]
#[ignore = "needs Oclgrind"]
fn nn_training_has_no_race() {
    let mut settings = fasi_neuro::Settings::default();
    settings.tile = 8;
    assert_clean(|device| fasi_neuro::checks::device_agrees_with_the_cpu(device.accelerator(), &settings));
}
