//! Faults that have been reported against other libraries.

use crate::{algorithms, bowl, in_bowl, outcome, run};
use fasi::prelude::*;
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[test]
fn a_small_population_does_not_stick_to_a_wall() {
    let mut stuck = Vec::new();
    for (name, choose) in algorithms() {
        for (population, dims, share) in [(10, 5, 0.99), (10, 5, 0.01), (20, 10, 0.99), (6, 2, 0.99)] {
            let search =
                |seed| choose(in_bowl(dims, [-5.0, 5.0], share)).population(population).evaluations(10_000).seed(seed);
            let seeds = (0..20).filter(|seed| run(search(*seed)).position().iter().any(|x| x.abs() > 4.999)).count();
            stuck.extend((seeds > 0).then_some((name, population, dims, seeds)));
        }
    }
    assert_eq!(stuck, []);
}

#[test]
fn a_box_far_from_zero_takes_no_longer() {
    for (name, choose) in algorithms() {
        let [near, far] = [[-5.0, 5.0], [1000.0, 1010.0]].map(|range| {
            let search =
                |seed| choose(in_bowl(4, range, 0.3)).population(30).evaluations(100_000).target(1e-5).seed(seed);
            let runs = (0..5).map(|seed| run(search(seed)));
            runs.inspect(|found| assert_eq!(found.stop(), Stop::Target, "{name}"))
                .map(|found| found.evaluations())
                .sum::<u64>()
        });
        assert!(2 * far <= 3 * near, "{name}: {far} evaluations against {near}");
    }
}

#[test]
fn the_objectives_offset_and_scale_do_not_end_a_search_early() {
    for (name, choose) in algorithms() {
        let [plain, raised, shrunk] = [(1.0, 0.0), (1.0, 100.0), (1e-6, 0.0)].map(|(scale, offset)| {
            let objective = fasi::from_fn(move |x: &[f64]| scale * bowl(x, -5.0, 5.0, 0.3) + offset);
            let search = choose(fasi::minimize(objective, Bounds::uniform(3, -5.0..=5.0)));
            let found = run(search.population(if name.contains("soma") { 8 } else { 20 }).seed(1));
            (bowl(found.position(), -5.0, 5.0, 0.3), found.evaluations())
        });
        // A local solver stops as soon as its values are level, which is rightly sooner beside 100.
        let least_evaluations = if crate::is_local(name) { 0 } else { plain.1 / 2 };
        for (error, evaluations) in [raised, shrunk] {
            // Beside 100, nothing below 1e-14 can be seen. NSGA-II ends on a lucky mutation, which varies a hundredfold.
            let floor = if name == "nsga2" { 1e-8 } else { 1e-12 };
            assert!(
                error <= (10.0 * plain.0).max(floor) && evaluations > least_evaluations,
                "{name}: {error} in {evaluations}, against {plain:?}"
            );
        }
    }
}

#[test]
fn an_integer_takes_each_whole_number_in_its_range_and_nothing_else() {
    for (name, choose) in algorithms() {
        let seen = Mutex::new(BTreeSet::new());
        let objective = fasi::from_fn(|x: &[f64]| {
            seen.lock().unwrap().insert(x[0].to_bits());
            x[1].abs() - x[0]
        });
        let search = choose(fasi::minimize(objective, Bounds::new([0.5..=3.5, -1.0..=1.0]).integer(0)));
        assert_eq!(run(search.evaluations(3000).seed(1)).position()[0], 3.0, "{name}");
        assert_eq!(seen.into_inner().unwrap(), [1.0, 2.0, 3.0].map(f64::to_bits).into(), "{name}");
    }
}

#[test]
fn a_budget_is_spent_exactly() {
    for (name, choose) in algorithms() {
        for is_noisy in [false, name != "nsga2"] {
            let calls = AtomicU64::new(0);
            let objective = fasi::from_fn(|x: &[f64]| {
                calls.fetch_add(1, Relaxed);
                (x[0] * x[1], [x[0] - x[1]])
            });
            let search = choose(fasi::minimize(objective, Bounds::uniform(2, -1.0..=1.0))).start_at(&[0.0, 0.5]);
            let found = run(if is_noisy { search.noisy(8) } else { search }.population(50).evaluations(1003));
            assert_eq!((found.evaluations(), calls.into_inner()), (1003, 1003), "{name}");
        }
    }
}

#[test]
fn seed_0_is_a_seed_like_any_other() {
    for (name, choose) in algorithms() {
        let [first, second, other] = [0, 0, 1]
            .map(|seed| outcome(&run(choose(in_bowl(4, [0.0, 1.0], 0.3)).evaluations(500).history().seed(seed))));
        assert!(first == second && first != other, "{name}");
    }
}
