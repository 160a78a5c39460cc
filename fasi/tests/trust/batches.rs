//! Batches that stream, stop and go on.

use crate::{algorithms, bowl, in_bowl, outcome};
use fasi::prelude::*;
use fasi::{Error, Search, Solution};
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

fn seeds(count: u64) -> impl Iterator<Item = BatchRun<'static, f64>> {
    (0..count).map(|seed| BatchRun::default().seed(seed))
}

fn small() -> Search<'static, f64> {
    in_bowl(2, [-5.0, 5.0], 0.3).population(9).iterations(4)
}

fn all(search: Search<'static, f64>, count: u64, path: &Path) -> Result<Vec<Solution<f64>>, Error> {
    search.checkpoint(Checkpoint::new(path)).run_batch(seeds(count), &Cpu::default().threads(1))?.into_iter().collect()
}

#[test]
fn an_endless_batch_gives_its_runs_in_order_and_is_read_only_a_little_ahead() {
    for (_, choose) in algorithms().into_iter().filter(|(name, _)| ["auto", "ga"].contains(name)) {
        let made = AtomicUsize::new(0);
        let runs = seeds(u64::MAX).inspect(|_| _ = made.fetch_add(1, SeqCst));
        let mut given = 0;
        let each = |index: usize, found: Result<Solution<f64>, Error>| {
            assert!(index == given && found.unwrap().seed() == index as u64 && made.load(SeqCst) < index + 5000);
            given += 1;
            if given < 7000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        choose(small()).iterations(1).stream_batch(runs, &Cpu::default().threads(3), each).unwrap();
        assert_eq!(given, 7000);
    }
}

#[test]
fn each_run_is_given_before_the_next_begins_and_an_interrupted_one_is_not_stored() {
    for (name, choose) in algorithms() {
        let folder = tempfile::tempdir().unwrap();
        let calls = AtomicUsize::new(0);
        let stream = |interrupt_at: usize| {
            let flag = Arc::new(AtomicBool::new(false));
            calls.store(0, SeqCst);
            let objective = fasi::from_fn(|x: &[f64]| {
                flag.fetch_or(calls.fetch_add(1, SeqCst) == interrupt_at, SeqCst);
                bowl(x, -5.0, 5.0, 0.3)
            });
            let search = choose(fasi::minimize(objective, Bounds::uniform(2, -5.0..=5.0))).population(9);
            let saved = Checkpoint::new(folder.path().join("saved")).trust_values();
            let mut given = Vec::new();
            let each = |_, found: Result<Solution<f64>, Error>| {
                given.push((found.unwrap().stop(), calls.load(SeqCst)));
                ControlFlow::Continue(())
            };
            let runs = (0..4).map(|seed| BatchRun::default().seed(seed));
            let search = search.evaluations(5000).checkpoint(saved).interrupt_with(flag.clone());
            search.stream_batch(runs, &Cpu::default().threads(1), each).unwrap();
            given
        };
        let first = stream(10_020);
        assert_eq!(first[..2], [(Stop::Evaluations, 5000), (Stop::Evaluations, 10_000)], "{name}");
        assert!(first.len() == 3 && first[2].0 == Stop::Interrupted, "{name}");
        assert_eq!(stream(usize::MAX), [0, 0, 5000, 10_000].map(|calls| (Stop::Evaluations, calls)), "{name}");
    }
}

#[test]
fn a_file_cut_anywhere_goes_on_and_one_damaged_inside_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved");
    let search = || small().algorithm(Qpso::default()).history();
    all(search(), 0, &path).unwrap();
    let header = fs::read(&path).unwrap().len();
    all(search(), 2, &path).unwrap();
    let last_frame = fs::read(&path).unwrap().len();
    let whole = all(search(), 3, &path).unwrap();
    assert_eq!(all(search(), 3, &path).unwrap(), whole);
    let sound = fs::read(&path).unwrap();
    for length in (header..sound.len()).step_by(7) {
        fs::write(&path, [&sound[..length], &vec![0; length % 3 * 200]].concat()).unwrap();
        let resumed = all(search(), 3, &path).unwrap();
        assert!(resumed.iter().map(outcome).eq(whole.iter().map(outcome)), "{length}");
        assert_eq!(all(search(), 3, &path).unwrap(), resumed);
    }
    for place in 0..last_frame {
        let mut flipped = sound.clone();
        flipped[place] ^= 4;
        fs::write(&path, &flipped).unwrap();
        assert!(all(search(), 3, &path).is_err() && fs::read(&path).unwrap() == flipped, "{place}");
    }
}

#[test]
fn the_checkpoint_of_another_batch_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved");
    all(small().seed(1), 2, &path).unwrap();
    let sound = fs::read(&path).unwrap();
    let second = |run: BatchRun<'static, f64>| {
        let runs = seeds(1).chain([run]);
        small().checkpoint(Checkpoint::new(&path)).run_batch(runs, &Cpu::default()).unwrap_err()
    };
    for (error, cause) in [
        (all(small().iterations(5), 2, &path).unwrap_err(), "budget"),
        (all(small().seed(2), 2, &path).unwrap_err(), "seed"),
        (all(small().algorithm(De::default()), 2, &path).unwrap_err(), "algorithm"),
        (all(small().start_at(&[0.0, 0.0]), 2, &path).unwrap_err(), "start"),
        (second(BatchRun::default().seed(9)), "run 2 has a different seed"),
        (second(BatchRun::default().seed(1).objective(bowl::objective(-5.0, 5.0, 0.4))), "run 2 has a different"),
        (small().checkpoint(Checkpoint::new(&path)).run(&Cpu::default()).unwrap_err(), "of a batch"),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(fs::read(&path).unwrap(), sound);
}
