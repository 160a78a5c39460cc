//! The horizon, under a time limit and when a search goes on with other limits.

use crate::{in_bowl, outcome, run};
use fasi::prelude::*;
use fasi::{Search, Solution};
use std::time::Duration;

/// Too many variables to converge, so that every iteration shows in the result.
fn search() -> Search<'static, f64> {
    in_bowl(400, [-5.0, 5.0], 0.3).algorithm(Qpso::default()).population(16).history().seed(1)
}

fn assert_repeated(found: &Solution<f64>) {
    let schedule = found.schedule().unwrap().to_string().parse().unwrap();
    assert_eq!(outcome(&run(search().iterations(found.iterations()).schedule(schedule))), outcome(found));
}

#[test]
fn a_timed_search_is_repeated_also_if_it_was_run_in_parts() {
    let folder = tempfile::tempdir().unwrap();
    let timed = || search().time_limit(Duration::from_millis(100));
    assert_repeated(&run(timed()));
    let saved = Checkpoint::new(folder.path().join("saved")).every(Duration::from_millis(20));
    let first = run(timed().checkpoint(saved.clone()));
    let second = run(timed().checkpoint(saved.clone()));
    let third = run(search().iterations(second.iterations() + 20).checkpoint(saved));
    assert_eq!(third.schedule().unwrap().horizon_at(third.iterations()), third.iterations());
    [first, second, third].iter().for_each(assert_repeated);
}

#[test]
fn a_larger_budget_stretches_the_schedule_of_a_saved_search() {
    let folder = tempfile::tempdir().unwrap();
    let part =
        |iterations| run(search().iterations(iterations).checkpoint(Checkpoint::new(folder.path().join("saved"))));
    let parts = [10, 10, 30, 50, 50].map(part);
    let schedules = parts.each_ref().map(|found| found.schedule().unwrap().to_string());
    assert_eq!(schedules, ["10", "10", "10,11:30", "10,11:30,31:50", "10,11:30,31:50"]);
    parts.iter().for_each(assert_repeated);
}

#[test]
fn a_budget_or_a_horizon_keeps_the_clock_out_of_the_schedule() {
    let timed = || search().time_limit(Duration::from_millis(10));
    assert_eq!(run(timed().iterations(9999)).schedule().unwrap().fixed_horizon(), Some(9999));
    assert_eq!(run(timed().horizon(77)).schedule().unwrap().fixed_horizon(), Some(77));
    assert_eq!(run(timed().algorithm(De::default())).schedule(), None);
}
