//! However a platform deals out and resumes its work, the result is the same.

use super::{assert_same, by_qpso, probes, under_each_algorithm};
use crate::reference::reference_for;
use fasi::builtins::{rastrigin, sphere};
use fasi::prelude::*;
use fasi::{ErrorKind, Knobs, Platform, Search, Solution};
use std::ops::ControlFlow;

#[fasi::fitness]
mod models {
    pub fn level(x: &[f64], ys: &[f64]) -> f64 {
        (x[1] - ys[0]).abs() + ys.iter().map(|y| (y - x[0]).powi(2)).sum::<f64>()
    }

    /// Its `Vec` is longest near the optimum, which the swarm takes a while to find.
    pub fn crowded(x: &[f32]) -> f32 {
        let distance = x.iter().map(|v| v.abs()).sum::<f32>();
        let mut terms = Vec::new();
        while (terms.len() as f32) < (10.0 / distance).min(150.0) {
            terms.push(distance + terms.len() as f32 * 1e-6);
        }
        terms[terms.len() / 2]
    }
}

/// A device runs many iterations between reports, and must still stop at the right one.
pub fn each_rule_stops_at_the_same_iteration<P: Platform>(platform: &P) {
    type Rule = fn(Search<'static, f32>) -> Search<'static, f32>;
    let at_seven = |so_far: &Solution<f32>| {
        if so_far.iterations() == 7 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let rules: [(Stop, Rule); 4] = [
        (Stop::Target, |search| search.target(1e-3)),
        (Stop::Stall, |search| search.stall(3)),
        (Stop::Evaluations, |search| search.evaluations(3)),
        (Stop::Iterations, |search| search.iterations(0)),
    ];
    for population in [20, 300] {
        let search = || by_qpso(rastrigin::objective(), Bounds::uniform(2, -1.5..=1.5)).population(population).seed(6);
        for (stop, rule) in rules {
            let [ours, reference] = [(); 2].map(|()| rule(search().iterations(200)));
            let found = ours.run(platform).unwrap();
            assert_eq!(found.stop(), stop);
            assert_same(&found, &reference.run(&reference_for(platform)).unwrap(), &format!("{stop}, {population}"));
        }
        let [ours, reference] = [(); 2].map(|()| search().on_iteration(at_seven));
        assert_same(&ours.run(platform).unwrap(), &reference.run(&reference_for(platform)).unwrap(), "a callback");
    }
}

/// QPSO's mean is a sum over the swarm, whose order no group size may change.
pub fn the_group_size_never_changes_the_result<P: Platform>(platform: &P) {
    let search = |population| {
        by_qpso(sphere::objective(), Bounds::uniform(70, -3.0..=4.0)).population(population).iterations(3).seed(7)
    };
    for (population, sizes) in [(130, &[1, 64, 256][..]), (700, &[32, 512, 4096])] {
        let reference = search(population).run(&reference_for(platform)).unwrap();
        for size in sizes {
            let mut knobs = Knobs::default();
            knobs.group_size = Some(*size);
            assert_same(
                &search(population).knobs(knobs).run(platform).unwrap(),
                &reference,
                &format!("groups of {size}"),
            );
        }
    }
    let mut knobs = Knobs::default();
    knobs.tune = Some(true);
    assert_same(
        &search(130).knobs(knobs).run(platform).unwrap(),
        &search(130).run(&reference_for(platform)).unwrap(),
        "tuned",
    );
}

/// The runs differ in seed, bounds, function and the length of their data, and some stop early or fail.
pub fn each_run_of_a_batch_gives_what_it_would_alone<P: Platform>(platform: &P) {
    let data: [&[f64]; 5] = [&[1.0], &[0.5, 2.5, 1.0, 3.0], &[], &[f64::NAN, 1.0], &[-2.0, 2.0]];
    let mut objectives = data.map(models::level::objective).to_vec();
    objectives.push(probes::shifted_wave::objective(0.2));
    let bounds = |run: usize| Bounds::uniform(2, -3.0..=3.0 + run as f64);
    for population in [9, 260] {
        let searches = |run: usize| {
            let search =
                || by_qpso(objectives[run].clone(), bounds(run)).population(population).iterations(8).target(0.05);
            under_each_algorithm(platform, || search().seed(run as u64))
        };
        for (algorithm, (name, search)) in searches(0).into_iter().enumerate() {
            let run = |run: usize| {
                BatchRun::default().objective(objectives[run].clone()).bounds(bounds(run)).seed(run as u64)
            };
            let results = search.run_batch((0..objectives.len()).map(run), platform).unwrap();
            let failures: Vec<_> = results.iter().map(|result| result.as_ref().err().map(fasi::Error::kind)).collect();
            assert_eq!(
                failures,
                [None, None, Some(ErrorKind::Objective), Some(ErrorKind::NothingFound), None, None],
                "{name}"
            );
            for (run, result) in results.iter().enumerate() {
                let (_, alone) = searches(run).into_iter().nth(algorithm).unwrap();
                match (result, &alone.run(&reference_for(platform))) {
                    (Ok(found), Ok(alone)) => assert_same(found, alone, &format!("{name}, run {run} of {population}")),
                    // Which point is named, if any, is up to the platform.
                    (found, alone) => {
                        let cause = |error: &fasi::Error| {
                            error.to_string().split([';', '(']).next().map(|cause| cause.trim().to_owned())
                        };
                        assert_eq!(
                            found.as_ref().map_err(cause),
                            alone.as_ref().map_err(cause),
                            "{name}, run {run} of {population}"
                        )
                    }
                }
            }
        }
    }
}

/// A device has to make more room, and go on as if it had had it all along.
pub fn a_vec_may_grow_in_the_middle_of_a_search<P: Platform>(platform: &P) {
    for population in [12, 260] {
        let search = || {
            by_qpso(models::crowded::objective(), Bounds::uniform(3, -9.0..=9.0))
                .population(population)
                .iterations(25)
                .seed(8)
        };
        let found = search().run(platform).unwrap();
        assert!(found.value() < 0.1, "{found:?} is too far out for a long `Vec`");
        assert_same(&found, &search().run(&reference_for(platform)).unwrap(), &format!("{population} members"));
    }
}
