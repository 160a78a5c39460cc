//! An objective that draws random numbers is noisy without being called so.

use crate::{Choice, algorithms, outcome, run};
use fasi::prelude::*;
use fasi::{Objective, Search, Solution};

#[fasi::fitness]
mod models {
    pub fn steady(x: &[f64]) -> f64 {
        x[0] * x[0] + x[1] * x[1]
    }

    pub fn shaky(x: &[f64], rng: &mut fasi::Rng) -> f64 {
        if rng.below(30) == 0 { f64::NAN } else { steady(x) + 2.0 * rng.f64() - 1.0 }
    }

    pub fn self_seeded(x: &[f64], _unused: &mut fasi::Rng) -> f64 {
        steady(x) + fasi::Rng::new(5).f64()
    }

    pub fn torn(x: &[f64], rng: &mut fasi::Rng) -> [f64; 2] {
        [x[0] + 2.0 * rng.f64() - 1.0, 5.0 - x[0] + 2.0 * rng.f64() - 1.0]
    }
}

/// The standard deviation of one draw.
const DEVIATION: f64 = 0.58;

fn search_of(objective: Objective<'static, f64>) -> Search<'static, f64> {
    fasi::minimize(objective, Bounds::uniform(2, -5.0..=5.0)).seed(1)
}

fn shaky((name, choose): (&str, Choice)) -> Search<'static, f64> {
    choose(search_of(models::shaky::objective())).population(if name == "soma-all-to-all" { 5 } else { 20 })
}

fn is_honest(found: &Solution<f64>) -> bool {
    (found.value() - models::steady(found.position())).abs() < 4.0 * found.standard_error().unwrap()
}

#[test]
fn a_lucky_draw_is_reported_only_on_request() {
    for algorithm @ (name, _) in algorithms() {
        let search = || shaky(algorithm).evaluations(20_000);
        let lucky = run(search().ignore_noise());
        assert!(lucky.value() < -0.8 && lucky.standard_error().is_none(), "{name} has no luck to distrust");
        // A local solver has no centres to put in the race, so its best point gets more of the draws.
        let share = if crate::is_local(name) { 0.5 } else { 1.0 };
        for (search, errors) in [(search(), share * 0.05..0.14), (search().noisy(100), share * 0.04..0.07)] {
            let found = run(search);
            assert!(is_honest(&found) && errors.contains(&found.standard_error().unwrap()), "{name}: {found:?}");
            assert!(models::steady(found.position()) < 0.3 && found.evaluations() == 20_000, "{name}: {found:?}");
        }
    }
}

#[test]
fn a_generator_with_a_seed_of_its_own_is_no_noise() {
    assert_eq!(run(search_of(models::self_seeded::objective()).iterations(3)).standard_error(), None);
}

#[test]
fn a_small_budget_is_kept_to_exactly() {
    for (name, choose) in algorithms() {
        for budget in [3, 4, 9, 17, 33, 100, 129] {
            let search = choose(fasi::minimize(models::shaky::objective(), Bounds::uniform(2, 1.0..=2.0)));
            let Ok(found) = search.evaluations(budget).seed(2).run(&Cpu::default()) else { panic!("{name}, {budget}") };
            assert_eq!(found.evaluations(), budget, "{name}");
            assert!(found.position().iter().all(|x| (1.0..=2.0).contains(x)), "{name}: {found:?}");
            assert!(budget < 17 || found.standard_error().is_some(), "{name}: {found:?}");
        }
    }
}

#[test]
fn only_a_mean_reaches_a_target() {
    for algorithm @ (name, _) in algorithms() {
        let reached = run(shaky(algorithm).target(0.6).evaluations(50_000));
        assert!(reached.stop() == Stop::Target && reached.evaluations() < 25_000, "{name}: {reached:?}");
        assert!(reached.value() <= 0.6 && models::steady(reached.position()) <= 0.6, "{name}: {reached:?}");
        let by_luck_only = run(shaky(algorithm).target(-0.5).evaluations(9_000));
        assert_eq!((by_luck_only.stop(), by_luck_only.evaluations()), (Stop::Evaluations, 9_000), "{name}");
    }
}

#[test]
fn a_stall_limit_ends_a_noisy_search_with_a_mean() {
    for algorithm @ (name, _) in algorithms() {
        let found = run(shaky(algorithm).stall(30).iterations(1000));
        assert!(found.stop() == Stop::Stall && is_honest(&found), "{name}: {found:?}");
    }
}

#[test]
fn a_front_is_made_of_means() {
    let search = || search_of(models::torn::objective()).evaluations(20_000);
    let bias = |found: &Solution<f64>| {
        found.front().iter().map(|point| point.values[0] + point.values[1] - 5.0).sum::<f64>()
            / found.front().len() as f64
    };
    assert!(bias(&run(search().ignore_noise())) < -DEVIATION);
    let found = run(search());
    assert!(bias(&found).abs() < 0.1 && found.front().len() > 20 && found.evaluations() == 20_000, "{found:?}");
    assert_eq!((found.value(), found.position()), (found.front()[0].values[0], &found.front()[0].position[..]));
}

#[test]
fn a_solver_and_a_batch_judge_each_objective_that_they_are_given() {
    let search = |objective| search_of(objective).algorithm(Qpso::default()).population(20).iterations(30);
    let objectives = [models::steady::objective(), models::shaky::objective(), models::steady::objective()];
    let runs = objectives.iter().map(|objective| BatchRun::default().objective(objective.clone()));
    let batch = search(models::steady::objective()).run_batch(runs, &Cpu::default()).unwrap();
    let mut solver = search(models::steady::objective()).prepare(&Cpu::default()).unwrap();
    for ((objective, in_batch), is_noisy) in objectives.into_iter().zip(batch).zip([false, true, false]) {
        let alone = run(search(objective.clone()));
        assert_eq!(alone.standard_error().is_some(), is_noisy);
        *solver.objective_mut() = objective;
        assert_eq!(outcome(solver.solve().unwrap()), outcome(&alone));
        assert_eq!(outcome(&in_batch.unwrap()), outcome(&alone));
    }
}

/// Between them, these budgets end in each of three iterations, and in the fresh draws that follow the third.
#[test]
fn a_swarm_goes_on_with_the_same_bits_wherever_its_budget_has_ended() {
    let search = |evaluations| {
        let search = fasi::minimize(models::shaky::objective(), Bounds::uniform(2, -4.0..=4.0));
        search.algorithm(Pso::default()).population(17).evaluations(evaluations).seed(4)
    };
    let whole = outcome(&run(search(1500)));
    for first in (550..620).step_by(7) {
        let folder = tempfile::tempdir().unwrap();
        let [_, rest] =
            [first, 1500].map(|part| run(search(part).checkpoint(Checkpoint::new(folder.path().join("saved")))));
        assert_eq!(outcome(&rest), whole, "after {first}");
    }
}

#[test]
fn a_search_with_a_target_goes_on_from_a_checkpoint_with_the_same_bits() {
    for algorithm @ (name, _) in algorithms() {
        for target in [-0.5, 0.4] {
            let folder = tempfile::tempdir().unwrap();
            let search = |iterations| shaky(algorithm).target(target).horizon(200).iterations(iterations);
            let part = |iterations| run(search(iterations).checkpoint(Checkpoint::new(folder.path().join("saved"))));
            let parts = [1, 63, 200, 200].map(part);
            let whole = outcome(&run(search(200)));
            assert_eq!([&outcome(&parts[2]), &outcome(&parts[3])], [&whole; 2], "{name}, {target}");
        }
    }
}
