//! What the default search asks of a device.

use crate::altered::{unhurried, with_properties};
use crate::counters::{Count, counted};
use crate::cuda::stand_in;
use crate::oclgrind::assert_clean_unoptimised;
use crate::opencl::DEVICE;
use fasi::builtins::rastrigin;
use fasi::{BatchRun, Bounds, Cpu, Lbfgs, Search};
use fasi_device::Accelerator;
use fasi_selftest::assert_same;
use fasi_selftest::descents::{self, problems, readings};
use std::time::Duration;

const ATOMS: usize = 9;
const LANES: usize = 48;

fn cluster() -> Search<'static, f64> {
    fasi::minimize(problems::cluster::objective(), Bounds::uniform(3 * ATOMS, -2.0..=2.0)).population(LANES).seed(1)
}

fn fit() -> Search<'static, f64> {
    fasi::minimize(problems::decay::objective(&readings(6, 0.2)), Bounds::uniform(3, 0.0..=9.0)).population(8).seed(1)
}

/// The first four rounds have about 1, 16, 48 and 190 steps. Nothing else runs in them, since the solver is named.
#[test]
fn nothing_comes_back_between_steps() {
    let device = unhurried(stand_in().accelerator());
    let search = || cluster().algorithm(Lbfgs::default()).iterations(3);
    let mut found = None;
    let counters = counted(|| found = search().run(&device).ok());
    let found = found.unwrap();
    assert_same(&found, &search().run(&Cpu::default()).unwrap(), "four rounds");
    assert!(found.evaluations() > 80 * LANES as u64, "{found:?}");
    // After each round: whether all is well, each descent's progress, and the survivors' points.
    // The tape outgrows its first room too, and that takes four copies each time.
    assert!(counters.of(Count::CopiesToHost) <= 4 * 3 + 4 * 4, "{counters:?}");
    assert!(counters.of(Count::BytesToHost) < found.evaluations() * 3 * ATOMS as u64, "{counters:?}");
}

#[test]
fn only_the_survivors_points_come_back() {
    const DIMS: usize = 40;
    let device = unhurried(stand_in().accelerator());
    let bytes = |rounds: u64| {
        let search =
            fasi::minimize(rastrigin::objective(), Bounds::uniform(DIMS, -5.0..=5.0)).algorithm(Lbfgs::default());
        counted(|| drop(search.population(16).iterations(rounds).seed(1).run(&device).unwrap())).of(Count::BytesToHost)
    };
    // By then the family has its eight minima, and few new ones displace them. A trail is two points.
    let every_trail = (16 * 2 * DIMS * size_of::<f64>()) as u64;
    assert!(2 * (bytes(12) - bytes(6)) < 6 * every_trail);
}

#[test]
fn the_runs_of_a_batch_share_their_launches() {
    let device = unhurried(stand_in().accelerator());
    let launches = |runs: u64| {
        let runs = (0..runs).map(|seed| BatchRun::default().seed(seed));
        counted(|| drop(fit().iterations(2).run_batch(runs, &device).unwrap())).of(Count::Launches)
    };
    assert!(launches(40) < 3 * launches(1));
}

/// On so small a device, descents share warps, and each launch has only some of them.
fn assert_right_when_crowded(real: &Accelerator) {
    let device = with_properties(real, |card| {
        (card.is_cpu, card.units, card.unit_threads, card.launch_time) = (false, 1, 32, Duration::ZERO);
    });
    descents::a_batch_gives_the_cpus_bits(&device);
    let search = || fit().population(300).iterations(0);
    assert_same(&search().run(&device).unwrap(), &search().run(&Cpu::default()).unwrap(), "300 lanes");
}

#[test]
fn descents_may_share_warps_and_go_in_pieces() {
    assert_right_when_crowded(stand_in().accelerator());
}

#[test]
#[ignore = "needs PoCL"]
fn descents_may_share_warps_and_go_in_pieces_on_pocl() {
    assert_right_when_crowded(DEVICE.accelerator());
}

#[test]
#[ignore = "needs Oclgrind"]
fn descents_have_no_race_and_keep_to_their_memory() {
    assert_clean_unoptimised(|device| {
        descents::each_solver_gives_the_cpus_bits(device.accelerator());
        assert_right_when_crowded(device.accelerator());
    });
}

#[test]
fn a_descents_point_may_have_a_group() {
    descents::each_solver_gives_the_cpus_bits(&stand_in().accelerator().clone().threads_for_each_point(32));
}

#[test]
fn the_host_takes_the_steps_for_a_device_without_f64_or_without_room() {
    let search = || fasi::minimize(rastrigin::objective(), Bounds::uniform(30, -5.0..=5.0)).evaluations(300).seed(1);
    let runs = || [1, 2].map(|seed| BatchRun::default().seed(seed));
    let expected = search().run_batch(runs(), &Cpu::default()).unwrap();
    for alter in [(|card| card.has_f64 = false) as fn(&mut fasi_device::Properties), |card| card.memory = 1 << 20] {
        let device = with_properties(stand_in().accelerator(), alter);
        assert_same(&search().run(&device).unwrap(), expected[0].as_ref().unwrap(), "alone");
        for (found, expected) in search().run_batch(runs(), &device).unwrap().into_iter().zip(&expected) {
            assert_same(&found.unwrap(), expected.as_ref().unwrap(), "in a batch");
        }
    }
}
