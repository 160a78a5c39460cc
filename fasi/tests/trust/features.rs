//! Maxima, scales, constraints, start points, history and the end of a search with no budget.

use crate::{algorithms, in_bowl, run};
use fasi::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[fasi::fitness]
mod models {
    pub fn hill(x: &[f64]) -> f64 {
        7.0 - (x[0].log10() + 9.0).powi(2) - (x[1] - 4.3).powi(2)
    }

    pub fn fenced(x: &[f64], least: f64) -> (f64, [f64; 1]) {
        (x[0] + x[1] * x[1], [least - x[0]])
    }

    pub fn two_homes(x: &[f64], least: f64) -> ([f64; 2], [f64; 1]) {
        ([x[0].abs(), (x[0] - 3.0).abs()], [least - x[0]])
    }

    pub fn needle(x: &[f64]) -> f64 {
        if x[0] == 0.123 && x[1] == 7.0 { -1.0 } else { x[0] * x[0] }
    }

    pub fn far_apart(x: &[f64]) -> f64 {
        (x[0] / 3e-7 - 1.0).powi(2) + (x[1] / 2e5 - 1.0).powi(2) + (x[0] * x[1] / 0.06 - x[2]).powi(2)
    }
}

#[test]
fn a_maximum_is_found_over_a_logarithm_and_an_integer() {
    for (name, choose) in algorithms() {
        let search = fasi::maximize(models::hill::objective(), Bounds::new([1e-12..=1e3, 0.0..=9.0]).log(0).integer(1));
        let found = run(choose(search).population(20).target(6.9099).evaluations(50_000).history().seed(1));
        assert!(found.stop() == Stop::Target && found.value() == models::hill(found.position()), "{name}: {found:?}");
        let history = found.history();
        assert!(history.is_sorted_by(|a, b| a.value < b.value && a.evaluations < b.evaluations), "{name}");
        assert_eq!(history.last().unwrap().position, found.position(), "{name}");
    }
}

#[test]
fn feasible_beats_infeasible_and_an_infeasible_answer_says_so() {
    for (name, choose) in algorithms() {
        let [possible, impossible] = [4.0, 6.0].map(|least| {
            let search = fasi::minimize(models::fenced::objective(least), Bounds::uniform(2, -5.0..=5.0));
            run(choose(search).population(20).evaluations(20_000).seed(1))
        });
        assert!(possible.is_feasible() && (4.0..4.02).contains(&possible.value()), "{name}: {possible:?}");
        assert!(
            !impossible.is_feasible() && (1.0..1.02).contains(&impossible.constraints()[0]),
            "{name}: {impossible:?}"
        );
        assert_eq!(impossible.value(), models::fenced(impossible.position(), 6.0).0, "{name}");
    }
}

#[test]
fn a_front_holds_only_feasible_points() {
    let [possible, impossible] = [1.0, 6.0].map(|least| {
        run(fasi::minimize(models::two_homes::objective(least), Bounds::new([-5.0..=5.0])).iterations(50).seed(1))
    });
    assert!(
        possible.front().len() == 100 && possible.front().iter().all(|point| (1.0..3.01).contains(&point.position[0]))
    );
    assert!(possible.is_feasible() && possible.value() < 1.01);
    assert!(impossible.front().is_empty() && !impossible.is_feasible() && impossible.constraints()[0] < 1.01);
}

#[test]
fn a_search_never_ends_worse_than_its_start_points() {
    for (name, choose) in algorithms() {
        let search =
            fasi::minimize(models::needle::objective(), Bounds::new([1e-3..=5.0, 0.0..=9.0]).log(0).integer(1));
        let found = run(choose(search).start_at(&[2.0, 1.0]).start_at(&[0.123, 7.0]).evaluations(300).seed(1));
        assert_eq!((found.value(), found.position()), (-1.0, &[0.123, 7.0][..]), "{name}");
    }
}

#[test]
fn history_is_kept_only_on_request() {
    assert!(
        algorithms()
            .iter()
            .all(|(_, choose)| run(choose(in_bowl(2, [0.0, 1.0], 0.5)).evaluations(99)).history().is_empty())
    );
}

#[test]
fn auto_needs_no_budget_and_no_hint_of_scale() {
    let found = run(fasi::minimize(models::far_apart::objective(), Bounds::uniform(3, -1e6..=1e6)).seed(1));
    assert!(found.stop() == Stop::Converged && found.value() < 1e-20, "{found:?}");
}

#[test]
fn a_search_that_ends_at_fasis_own_limit_says_so() {
    for (name, choose) in algorithms().into_iter().filter(|(name, _)| ["nsga2", "qpso", "de"].contains(name)) {
        let search = || choose(in_bowl(2, [0.0, 1.0], 0.5)).population(8);
        assert_eq!(run(search()).stop(), Stop::Effort, "{name}");
        assert_eq!(run(search().iterations(2000)).stop(), Stop::Iterations, "{name}");
    }
    // Every evaluation is better than all before it, so there is no converging.
    let calls = AtomicU64::new(0);
    let sinking = || fasi::from_fn(|_: &[f64]| -(calls.fetch_add(1, Relaxed) as f64));
    let once = CmaEs::default().restarts(Restarts::Never);
    assert_eq!(run(fasi::minimize(sinking(), Bounds::uniform(2, 0.0..=1.0)).seed(1)).stop(), Stop::Effort);
    assert_eq!(run(in_bowl(2, [0.0, 1.0], 0.5).algorithm(once).seed(1)).stop(), Stop::Converged);
}
