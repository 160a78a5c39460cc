//! The checkpoint of a closure, which is told from another only by its values.

use crate::{Choice, algorithms, bowl};
use fasi::prelude::*;
use fasi::{Error, Rng, Solution};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

fn search(function: impl Fn(&[f64]) -> f64 + Send + Sync, choose: Choice, path: &Path) -> Result<Solution<f64>, Error> {
    let search = choose(fasi::minimize(fasi::from_fn(function), Bounds::uniform(2, -5.0..=5.0).integer(0).integer(1)));
    search.population(9).iterations(30).seed(1).checkpoint(Checkpoint::new(path)).run(&Cpu::default().threads(1))
}

fn level(x: &[f64]) -> f64 {
    bowl(x, -5.0, 5.0, 0.5) * (2.0 + 0.01 * x[0] + 0.003 * x[1])
}

#[test]
fn other_values_are_refused_and_the_same_cost_three_evaluations() {
    for (name, choose) in algorithms() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("saved");
        let calls = AtomicU64::new(0);
        let counted = |x: &[f64]| {
            calls.fetch_add(1, Relaxed);
            level(x)
        };
        let found = search(counted, choose, &path).unwrap();
        assert_eq!(calls.swap(0, Relaxed), found.evaluations(), "{name}");
        let saved = std::fs::read(&path).unwrap();
        // The first keeps the best value, and the second all the rest.
        let changes: [fn(f64, f64) -> f64; 2] =
            [|value, best| value + 0.001 * (value - best), |value, best| value.max(best + 1e-6)];
        for change in changes {
            let error = search(|x| change(level(x), found.value()), choose, &path).unwrap_err();
            assert!(error.to_string().contains("other values") && error.best_so_far().is_none(), "{name}: {error}");
            assert_eq!(std::fs::read(&path).unwrap(), saved);
        }
        let stored = fasi::minimize(fasi::from_fn(counted), Bounds::uniform(2, -5.0..=5.0).integer(0).integer(1));
        choose(stored).population(9).iterations(0).checkpoint(Checkpoint::new(&path)).run(&Cpu::default()).unwrap();
        assert!((1..=3).contains(&calls.load(Relaxed)), "{name}");
    }
}

#[test]
fn noise_is_no_change_whether_or_not_it_is_declared() {
    let choices: [Choice; 3] = [&|search| search, &|search| search.noisy(8), &|search| search.algorithm(De::default())];
    for (seed, choose) in (0..60).zip(choices.into_iter().cycle()) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("saved");
        let rng = Mutex::new(Rng::new(seed));
        let noisy = |x: &[f64]| level(x) + 0.1 * rng.lock().unwrap().f64();
        search(noisy, choose, &path).unwrap();
        search(noisy, choose, &path).unwrap();
        assert!(search(|x| noisy(x) + 5.0, choose, &path).is_err());
    }
}
