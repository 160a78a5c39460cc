//! What a swarm asks of a GPU, from the stand-in's counters.

use crate::altered::{unhurried, with_properties};
use crate::child::in_a_child;
use crate::counters::{Count, Widest, counted, widest_launch};
use crate::cuda::stand_in;
use fasi::builtins::{rastrigin, sphere};
use fasi::{BatchRun, Bounds, Cpu, Knobs, Real, Search, Solution, Soma};
use fasi_device::Accelerator;
use fasi_selftest::assert_same;
use fasi_testing::suite::by_qpso;
use std::ops::ControlFlow;
use std::time::Duration;

const UNITS: u64 = 132;

#[fasi::fitness]
pub fn decay(b: &[f64; 3], ts: &[f64], ys: &[f64]) -> f64 {
    ts.iter().zip(ys).map(|(t, y)| (y - b[0] * (-b[1] * t).exp() - b[2]).powi(2)).sum()
}

/// A fit of so many rows by 1,024 members.
pub fn fit(rows: u32) -> Search<'static, f64> {
    let ts: Vec<f64> = (0..rows).map(|row| f64::from(row) / f64::from(rows)).collect();
    by_qpso(decay::objective(&ts, &ts), Bounds::uniform(3, 0.0..=3.0)).population(1024).seed(1)
}

fn search(population: usize, dims: usize) -> Search<'static, f32> {
    by_qpso(sphere::objective(), Bounds::uniform(dims, -100.0..=100.0)).population(population).seed(1)
}

fn on_an_h200(work: impl FnOnce()) {
    let tools = std::env::var("FASI_NVIDIA_TOOLS").expect("`scripts/test` sets FASI_NVIDIA_TOOLS");
    let ptxas = format!("{tools}/bin/ptxas");
    in_a_child(&[("FASI_STAND_IN_CARD", "h200".as_ref()), ("FASI_STAND_IN_PTXAS", ptxas.as_ref())], work);
}

fn widest_after_the_scatter<T: Real>(search: Search<'static, T>, device: &Accelerator) -> Widest {
    let (sender, receiver) = std::sync::mpsc::channel();
    let note = move |_: &Solution<T>| {
        sender.send(widest_launch()).unwrap();
        ControlFlow::Continue(())
    };
    search.iterations(1).on_iteration(note).run(device).unwrap();
    receiver.try_iter().last().unwrap()
}

/// Requires as much of the card to be at work as the hand-written design with these blocks and threads had, to within
/// a tenth. Gives the bytes of global memory that an iteration moves.
fn assert_fills<T: Real>(
    search: impl Fn() -> Search<'static, T>,
    iterations: u64,
    (blocks, threads): (u64, u64),
    name: &str,
) -> f64 {
    let device = unhurried(stand_in().accelerator());
    let start = counted(|| drop(search().iterations(0).run(&device).unwrap()));
    let mut found = None;
    let counters = counted(|| found = search().iterations(iterations).run(&device).ok()) - start;
    assert_same(&found.unwrap(), &search().iterations(iterations).run(&Cpu::default()).unwrap(), name);
    let widest = widest_after_the_scatter(search(), &device);
    println!("{name}: {widest:?}, {counters:?}");
    assert!(10 * widest.working_blocks.min(UNITS) >= 9 * blocks.min(UNITS), "{name}: {widest:?}");
    assert!(10 * widest.working_threads >= 9 * blocks * threads, "{name}: {widest:?}");
    // Blocks that wait their turn count above, so enough must also fit to hide the latency of memory.
    assert!(widest.blocks_a_unit * widest.threads_a_block >= 512, "{name}: {widest:?}");
    assert!(4 * counters.of(Count::BankConflicts) <= counters.of(Count::SharedAccesses), "{name}: {counters:?}");
    let bytes = counters.of(Count::BytesLoaded) + counters.of(Count::BytesStored);
    // A warp's access moves 128 bytes or so.
    assert!(20 * 128 * counters.of(Count::Uncoalesced) <= bytes, "{name}: {counters:?}");
    bytes as f64 / iterations as f64
}

fn assert_fill_and_move_little(iterations: u64, shapes: &[(usize, usize, (u64, u64))]) {
    on_an_h200(|| {
        for &(population, dims, by_hand) in shapes {
            let name = format!("{population} x {dims}");
            let search = || by_qpso(rastrigin::objective(), Bounds::uniform(dims, -5.12..=5.12)).population(population);
            let bytes = assert_fills(|| search().seed(1), iterations, by_hand, &name) / (population * dims) as f64;
            println!("{name}: {bytes:.2} bytes for a coordinate");
            assert!(bytes <= 16.0, "{name}: {bytes} bytes");
        }
    });
}

#[test]
#[ignore = "needs ptxas"]
fn swarms_that_stay_in_one_launch_fill_the_card() {
    assert_fill_and_move_little(
        4,
        &[
            (48_000, 4, (125, 384)),
            (1024, 32, (32, 256)),
            (64, 10, (1, 64)),
            (2100, 100, (66, 1024)),
            (65_536, 32, (256, 256)),
        ],
    );
}

/// The last two stand for 1,048,576 x 32 and 16,777,216 x 4, which only have more groups.
#[test]
#[ignore = "needs ptxas"]
fn swarms_that_go_step_by_step_fill_the_card() {
    assert_fill_and_move_little(
        2,
        &[(4096, 1000, (128, 1024)), (65_536, 100, (660, 256)), (70_000, 32, (264, 256)), (262_144, 4, (792, 256))],
    );
}

/// From 768 rows on, the shape is that of 100,000.
#[test]
#[ignore = "needs ptxas"]
fn a_fit_fills_the_card() {
    on_an_h200(|| _ = assert_fills(|| fit(2500), 2, (1024, 256), "a fit"));
}

#[test]
fn short_iterations_take_few_launches_and_copy_back_only_the_leader() {
    const MANY: u64 = 3000;
    let mut untuned = Knobs::default();
    untuned.tune = Some(false);
    for (population, is_cooperative, kernels_an_iteration) in [(8, true, 0), (260, true, 0), (260, false, 2)] {
        let device = with_properties(&unhurried(stand_in().accelerator()), |card| card.is_cooperative = is_cooperative);
        let search = || search(population, 2).iterations(MANY).knobs(untuned);
        let mut found = None;
        let counters = counted(|| found = search().run(&device).ok());
        assert_same(&found.unwrap(), &search().run(&Cpu::default()).unwrap(), &format!("{population} members"));
        assert!(50 * counters.of(Count::Launches) < MANY, "{population} members: {counters:?}");
        assert_eq!(counters.of(Count::Kernels) / MANY, kernels_an_iteration, "{population} members: {counters:?}");
        assert!(counters.of(Count::BytesToHost) < 500, "{population} members: {counters:?}");
    }
}

#[test]
fn an_iteration_that_is_too_long_for_one_launch_goes_in_pieces() {
    let device = with_properties(stand_in().accelerator(), |card| card.launch_time = Duration::ZERO);
    // SOMA's 27 trials go one at a time, and so do the waves of 16 groups that a large swarm has.
    for (population, least_launches) in [(20, 2 * 27), (300, 2 * 27), (9000, 2 * 27 * 3)] {
        let search = || search(population, 2).algorithm(Soma::default()).iterations(2);
        let mut found = None;
        let counters = counted(|| found = search().run(&device).ok());
        assert_same(&found.unwrap(), &search().run(&Cpu::default()).unwrap(), &format!("{population} members"));
        assert!(counters.of(Count::Launches) > least_launches, "{population} members: {counters:?}");
    }
}

#[test]
fn the_runs_of_a_batch_share_their_launches() {
    let runs = (0..50).map(|seed| BatchRun::default().seed(seed));
    let counters = counted(|| drop(search(32, 2).iterations(5).run_batch(runs, &stand_in()).unwrap()));
    // The scatter, and at worst one for each iteration from 0.
    assert!(counters.of(Count::Launches) <= 7, "{counters:?}");
}
