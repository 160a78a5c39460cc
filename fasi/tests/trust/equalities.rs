//! Equalities, as the third result of an objective.

use crate::{algorithms, outcome, run};
use fasi::prelude::*;
use fasi::{AskTell, Objective, Search};
use std::path::Path;

#[fasi::fitness]
mod models {
    /// Without its equality, or with it taken for an inequality, the minimum is 0.
    pub fn on_a_line(x: &[f64]) -> (f64, [f64; 1], [f64; 1]) {
        (x[0] * x[0] + x[1] * x[1], [x[0] - 4.0], [x[0] + x[1] - 2.0])
    }

    pub fn off_by(x: &[f64], gap: f64) -> (f64, [f64; 0], [f64; 2]) {
        (x[0], [], [gap, 0.0])
    }

    pub fn off_by_in_f32(x: &[f32], gap: f32) -> (f32, [f32; 0], [f32; 1]) {
        let none = [];
        (x[0], none, [gap])
    }

    pub fn undefined_on_the_left(x: &[f64]) -> (f64, [f64; 0], [f64; 1]) {
        if x[0] > 4.0 {
            return (x[0], [], [1.0]);
        }
        (x[0], [], [0.0 * x[0].sqrt()])
    }

    pub fn two_homes(x: &[f64]) -> ([f64; 2], [f64; 0], [f64; 1]) {
        ([x[0].hypot(x[1]), (x[0] - 3.0).hypot(x[1])], [], [x[1] - 2.0])
    }
}

fn square() -> Bounds {
    Bounds::uniform(2, -5.0..=5.0)
}

/// The band is wide, so that an algorithm that only ranks can move in it. The best value in it is 1.125.
fn in_band(objective: Objective<'static, f64>) -> Search<'static, f64> {
    fasi::minimize(objective, square()).equality_tolerance(0.5).seed(1)
}

#[test]
fn every_algorithm_keeps_to_an_equality_and_reports_its_sign() {
    for (name, choose) in algorithms() {
        let found = run(choose(in_band(models::on_a_line::objective())).population(20).evaluations(20_000));
        let (value, constraints, equalities) = models::on_a_line(found.position());
        assert!(found.is_feasible() && (1.124..1.5).contains(&value) && equalities[0] < 0.0, "{name}: {found:?}");
        assert_eq!(
            (found.value(), found.constraints(), found.equalities()),
            (value, &constraints[..], &equalities[..])
        );

        let search = fasi::maximize(models::on_a_line::objective(), square()).equality_tolerance(0.5);
        let found = run(choose(search).population(20).evaluations(5000).seed(1));
        assert!(found.is_feasible() && found.value() > 15.0 && found.equalities()[0].abs() <= 0.5, "{name}: {found:?}");
    }
}

#[test]
fn an_equality_is_met_up_to_the_default_tolerance_of_its_type() {
    for (name, choose) in algorithms() {
        for (gap, is_met) in [(1e-6, true), (-1e-6, true), (1.01e-6, false), (-1.01e-6, false)] {
            let found = run(choose(fasi::minimize(models::off_by::objective(gap), square())).iterations(2));
            assert!(found.is_feasible() == is_met && found.constraints().is_empty(), "{name}: {found:?}");
            assert_eq!(found.equalities(), [gap, 0.0], "{name}");
        }
    }
    for (gap, is_met) in [(-1e-4, true), (1.01e-4, false)] {
        let search = || fasi::minimize(models::off_by_in_f32::objective(gap), square()).iterations(2);
        for search in [search(), search().algorithm(Qpso::default())] {
            assert_eq!(search.run(&Cpu::default()).unwrap().is_feasible(), is_met);
        }
    }
    for tolerance in [-1.0, f64::NAN, f64::INFINITY] {
        let search = in_band(models::on_a_line::objective()).equality_tolerance(tolerance);
        assert!(search.run(&Cpu::default()).unwrap_err().to_string().contains("equality_tolerance must be"));
    }
}

#[test]
fn a_nan_equality_ranks_last() {
    for (name, choose) in algorithms() {
        let search = fasi::minimize(models::undefined_on_the_left::objective(), square());
        let found = run(choose(search).population(20).evaluations(2000).seed(1));
        assert!(found.is_feasible() && (0.0..1.0).contains(&found.value()), "{name}: {found:?}");
    }
}

#[test]
fn a_closure_and_a_caller_give_the_same_search() {
    for (name, choose) in algorithms() {
        let describe = |objective| choose(in_band(objective)).population(9).iterations(20);
        let expected = run(describe(fasi::from_fn(models::on_a_line)));
        let mut search = AskTell::with_equalities(1, 1, 1, describe);
        while let Some(points) = search.ask() {
            let outputs = points.iter().map(|x| models::on_a_line(x));
            let told: Vec<f64> = outputs.flat_map(|(value, [g], [h])| [value, g, h]).collect();
            search.tell(&told).unwrap();
        }
        let found = search.finish().unwrap();
        assert_eq!(outcome(&found), outcome(&expected), "{name}");
        assert_eq!(found.equalities(), models::on_a_line(found.position()).2, "{name}");
    }
}

#[test]
fn a_front_respects_them() {
    for objective in [models::two_homes::objective(), fasi::from_fn(models::two_homes)] {
        let found = run(in_band(objective).iterations(50));
        assert!(found.front().len() > 20 && found.front().iter().all(|point| (point.position[1] - 2.0).abs() <= 0.5));
    }
}

#[test]
fn the_race_of_a_noisy_search_respects_them() {
    for (name, choose) in algorithms() {
        let found = run(choose(in_band(models::on_a_line::objective())).population(20).noisy(8).evaluations(10_000));
        assert!(found.is_feasible() && found.value() > 1.124 && found.equalities().len() == 1, "{name}: {found:?}");
    }
}

#[test]
fn a_checkpoint_keeps_them_and_knows_their_tolerance() {
    for (name, choose) in algorithms() {
        let folder = tempfile::tempdir().unwrap();
        let search = |iterations| {
            choose(in_band(models::on_a_line::objective())).population(9).horizon(30).iterations(iterations)
        };
        let saved = |search: Search<'static, f64>| search.checkpoint(Checkpoint::new(folder.path().join("saved")));
        let whole = run(search(30));
        for resumed in [10, 30, 30].map(|iterations| run(saved(search(iterations)))).iter().skip(1) {
            assert_eq!((outcome(resumed), resumed.equalities()), (outcome(&whole), whole.equalities()), "{name}");
        }
        let error = saved(search(40)).equality_tolerance(0.25).run(&Cpu::default()).unwrap_err();
        assert!(error.to_string().contains("tolerance for equalities"), "{name}: {error}");
    }
}

#[test]
fn a_checkpoint_knows_an_equality_from_none() {
    let folder = tempfile::tempdir().unwrap();
    let search = |objective| in_band(objective).iterations(3).checkpoint(Checkpoint::new(folder.path().join("saved")));
    run(search(fasi::from_fn(|x: &[f64]| x[0])));
    let error = search(fasi::from_fn(|x: &[f64]| (x[0], [], [x[1]]))).run(&Cpu::default()).unwrap_err();
    assert!(error.to_string().contains("different objective"), "{error}");
}

#[test]
fn a_stored_batch_keeps_them_apart_from_the_constraints() {
    let batch = |path: &Path| {
        let search = in_band(models::on_a_line::objective()).iterations(5).checkpoint(Checkpoint::new(path));
        search.run_batch([BatchRun::default().seed(7)], &Cpu::default()).unwrap().remove(0).unwrap()
    };
    let folder = tempfile::tempdir().unwrap();
    let [first, recalled] = [(); 2].map(|()| batch(&folder.path().join("saved")));
    assert_eq!(first, recalled);
    assert_eq!(recalled.equalities(), models::on_a_line(recalled.position()).2);
}
