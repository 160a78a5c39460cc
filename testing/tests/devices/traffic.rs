//! What QPSO asks of a GPU's memory, from the stand-in's counters.

#![allow(unsafe_code)]

use crate::cuda::{STAND_IN, stand_in};
use fasi::builtins::sphere;
use fasi::{BatchRun, Bounds, Search};
use fasi_testing::suite::by_qpso;

const ITERATIONS: u64 = 20;

/// The places of some of the stand-in's counters.
pub const LAUNCHES: usize = 0;
const BYTES_LOADED: usize = 2;
const BYTES_STORED: usize = 3;
const UNCOALESCED: usize = 6;
const SHARED_ACCESSES: usize = 7;
const BANK_CONFLICTS: usize = 8;
const SHUFFLES: usize = 9;
const BYTES_TO_DEVICE: usize = 10;
const BYTES_TO_HOST: usize = 11;

/// What this thread had the device do in `work`.
pub fn counted(work: impl FnOnce()) -> [u64; 12] {
    let take = || {
        let mut counters = [0; 12];
        // SAFETY: that is the function's type.
        unsafe {
            STAND_IN.get::<unsafe extern "C" fn(*mut [u64; 12])>(b"stand_in_take_counters").unwrap()(&raw mut counters)
        };
        counters
    };
    take();
    work();
    take()
}

fn search(population: usize, dims: usize) -> Search<'static, f32> {
    by_qpso(sphere::objective(), Bounds::uniform(dims, -100.0..=100.0)).population(population).seed(1)
}

/// The counters of [`ITERATIONS`] iterations, without those of the start.
fn of_iterations(population: usize, dims: usize) -> [u64; 12] {
    let [start, all] = [0, ITERATIONS]
        .map(|count| counted(|| drop(search(population, dims).iterations(count).run(&stand_in()).unwrap())));
    std::array::from_fn(|counter| all[counter] - start[counter])
}

#[test]
fn qpso_moves_at_most_16_bytes_for_a_coordinate() {
    // Past 64 variables a member is not in registers, so the objective and the mean each read it again.
    let in_registers = [(48_000, 4), (1024, 32), (64, 10), (2100, 64)];
    let in_memory = [(2100, 100), (512, 1000)];
    for (population, dims) in in_registers.into_iter().chain(in_memory) {
        let counters = of_iterations(population, dims);
        let bytes =
            (counters[BYTES_LOADED] + counters[BYTES_STORED]) as f64 / (ITERATIONS as usize * population * dims) as f64;
        println!("{population} x {dims}: {bytes:.2} bytes for a coordinate, {counters:?}");
        assert!(bytes <= if dims <= 64 { 16.0 } else { 28.0 }, "{population} x {dims}: {bytes} bytes");
        assert!(counters[SHARED_ACCESSES] > 0 && counters[SHUFFLES] > 0);
        assert_eq!(
            [UNCOALESCED, BANK_CONFLICTS, BYTES_TO_DEVICE].map(|counter| counters[counter]),
            [0; 3],
            "{population} x {dims}"
        );
        assert!(counters[LAUNCHES] <= 2 * ITERATIONS);
        // At most the leader and its status come back.
        assert!(counters[BYTES_TO_HOST] <= ITERATIONS * (4 * dims as u64 + 36));
    }
}

#[test]
fn the_runs_of_a_batch_share_their_launches() {
    let runs = (0..50).map(|seed| BatchRun::default().seed(seed));
    let counters = counted(|| drop(search(32, 2).iterations(5).run_batch(runs, &stand_in()).unwrap()));
    // The scatter, and at worst one for each iteration from 0.
    assert!(counters[LAUNCHES] <= 7, "{counters:?}");
}

#[test]
fn a_swarm_of_one_group_runs_many_iterations_in_a_launch() {
    // How many depends on the clock, so this asks for far less than any machine gives.
    let counters = counted(|| drop(search(8, 1).iterations(1000).run(&stand_in()).unwrap()));
    assert!(counters[LAUNCHES] < 500, "{counters:?}");
}
