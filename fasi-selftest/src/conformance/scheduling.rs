//! However a platform deals out and resumes its work, the result is the same.

use super::probes::{DIMS, Hazard, SMOOTH, hazards, terraces, terraces_around, usual_bounds};
use crate::algorithms::{FEW_MEMBERS, MANY_MEMBERS};
use crate::{Subject, assert_same};
use fasi::{BatchRun, Bounds, Error, ErrorKind, Knobs, Search, Solution, Stop};
use fasi_core::platform::Reads;
use std::ops::ControlFlow;

/// Nothing is left over from one solve to the next, whatever changes between them.
pub fn prepared_solver(subject: &Subject) {
    let platform = &subject.platform;
    let wide = usual_bounds();
    let narrow = Bounds::uniform(DIMS, 0.0..=2.0);
    let centre = [1.5, 1.4, 1.6];
    subject.for_each_algorithm(&|algorithm| {
        let search =
            |objective, bounds| algorithm.minimize(objective, bounds, algorithm.few_or_many()).iterations(6).seed(1);
        let mut solver = search(terraces_around(0.5, SMOOTH), &wide).prepare(platform).unwrap();
        let first = search(terraces_around(0.5, SMOOTH), &wide).run(platform).unwrap();
        assert_same(solver.solve().unwrap(), &first, "the first solve");

        terraces::load(solver.objective_mut(), &[1.5], SMOOTH, &[]);
        solver.set_bounds(&narrow).unwrap();
        solver.set_seed(2);
        solver.set_start(&centre, 0.1);
        let second = search(terraces_around(1.5, SMOOTH), &narrow).seed(2).start(&centre, 0.1).run(platform).unwrap();
        assert_same(solver.solve().unwrap(), &second, "new data, bounds, seed and start");

        *solver.objective_mut() = terraces_around(0.5, SMOOTH);
        solver.set_bounds(&wide).unwrap();
        solver.set_seed(1);
        solver.clear_start();
        assert_same(solver.solve().unwrap(), &first, "the first solve again");

        *solver.objective_mut() = hazards::objective(Hazard::GrowingVec);
        let other = search(hazards::objective(Hazard::GrowingVec), &wide).run(platform).unwrap();
        assert_same(solver.solve().unwrap(), &other, "another function");
    });
}

/// A device runs many iterations between reports, and must still stop at the right one.
pub fn stop_rules(subject: &Subject) {
    type Rule = fn(Search<'static, f32>) -> Search<'static, f32>;
    fn at_three(so_far: &Solution<f32>) -> ControlFlow<()> {
        if so_far.iterations() == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
    let rules: [(Stop, Rule); 5] = [
        (Stop::Target, |search| search.target(20.0)),
        (Stop::Stall, |search| search.stall(3)),
        (Stop::Evaluations, |search| search.evaluations(3)),
        (Stop::Iterations, |search| search.iterations(0)),
        (Stop::Callback, |search| search.on_iteration(at_three)),
    ];
    subject.for_each_algorithm(&|algorithm| {
        for members in [FEW_MEMBERS, MANY_MEMBERS] {
            let search = || algorithm.minimize(terraces_around(1.0, 100.0), &usual_bounds(), members);
            for (stop, rule) in rules {
                let context = format!("{stop}, {members} members");
                let found = subject.run_and_compare(&|| rule(search().iterations(200).seed(6)), &context);
                assert_eq!(found.stop(), stop, "{context}");
            }
        }
    });
}

/// No group size may change the order of a sum over the swarm, or who leads it.
pub fn group_sizes(subject: &Subject) {
    // Each is a population and a group size.
    let cases = [(130, 1), (130, 64), (130, 256), (700, 32), (700, 512), (700, 4096)];
    let bounds = Bounds::uniform(70, -3.0..=4.0);
    subject.for_each_algorithm(&|algorithm| {
        let search = |members| {
            let search = algorithm.minimize(terraces_around(1.0, SMOOTH), &bounds, members);
            search.evaluations(algorithm.budget(members, 4)).seed(7)
        };
        // Each size sums a mean in its own way. A move that reads no mean has less to get wrong.
        let reads_the_mean = algorithm.reads().contains(&Reads::Mean);
        let cases = if reads_the_mean { &cases } else { std::slice::from_ref(algorithm.share_of(&cases)) };
        for cases in cases.chunk_by(|a, b| a.0 == b.0) {
            let members = cases[0].0;
            let reference = search(members).run(&subject.reference).unwrap();
            for (_, size) in cases {
                let mut knobs = Knobs::default();
                knobs.group_size = Some(*size);
                let found = search(members).knobs(knobs).run(&subject.platform).unwrap();
                assert_same(&found, &reference, &format!("{members} members in groups of {size}"));
            }
        }
        if reads_the_mean {
            let mut knobs = Knobs::default();
            knobs.tune = Some(true);
            subject.run_and_compare(&|| search(130).knobs(knobs), "tuned");
        }
    });
}

/// The runs differ in seed, bounds, function and the length of their data, and some stop early or fail.
pub fn batch(subject: &Subject) {
    let runs = [
        (terraces_around(1.0, 1.0), None),
        (terraces::objective(&[0.5, 2.5, 1.0, 3.0], SMOOTH, &[]), None),
        (terraces::objective(&[], SMOOTH, &[]), Some(ErrorKind::Objective)),
        (terraces_around(f32::NAN, SMOOTH), Some(ErrorKind::NothingFound)),
        (terraces_around(-2.0, SMOOTH), None),
        (hazards::objective(Hazard::GrowingVec), None),
    ];
    let bounds = |run: usize| Bounds::uniform(DIMS, -3.0..=3.0 + run as f64);
    subject.for_each_algorithm(&|algorithm| {
        for members in [FEW_MEMBERS, MANY_MEMBERS] {
            // The last function is compiled for only one of the populations.
            let count = if members == algorithm.few_or_many() { runs.len() } else { runs.len() - 1 };
            let alone = |run: usize| {
                let search = algorithm.minimize(runs[run].0.clone(), &bounds(run), members);
                search.iterations(4).target(0.05).seed(run as u64)
            };
            let variation =
                |run: usize| BatchRun::default().objective(runs[run].0.clone()).bounds(bounds(run)).seed(run as u64);
            let results = alone(0).run_batch((0..count).map(variation), &subject.platform).unwrap();
            assert_eq!(results.len(), count);
            for (run, result) in results.iter().enumerate() {
                let context = format!("run {run}, {members} members");
                assert_eq!(result.as_ref().err().map(Error::kind), runs[run].1, "{context}: {result:?}");
                match (result, &alone(run).run(&subject.reference)) {
                    (Ok(found), Ok(expected)) => assert_same(found, expected, &context),
                    (found, expected) => {
                        assert_eq!(found.as_ref().map_err(cause), expected.as_ref().map_err(cause), "{context}")
                    }
                }
            }
        }
    });
}

/// An error's message without its point, since it is up to the platform whether it names one.
fn cause(error: &Error) -> String {
    error.to_string().split([';', '(']).next().unwrap_or_default().trim().to_owned()
}

/// A device has to make more room, and go on as if it had had it all along.
pub fn growing_vec(subject: &Subject) {
    let bounds = Bounds::uniform(DIMS, -3.0..=6.0);
    subject.for_each_algorithm(&|algorithm| {
        let search = || {
            let search = algorithm.minimize(hazards::objective(Hazard::GrowingVec), &bounds, algorithm.few_or_many());
            search.target(0.06).iterations(300).seed(8)
        };
        let found = subject.run_and_compare(&search, "a growing `Vec`");
        assert!(found.stop() == Stop::Target, "{found:?} is too far out for a long `Vec`");
        assert!(found.evaluations() > algorithm.few_or_many() as u64, "the `Vec` was long from the start");
    });
}
