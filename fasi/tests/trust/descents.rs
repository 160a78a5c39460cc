//! The default algorithm and the local solvers, each on the kind of problem that it is for.

use crate::{outcome, run};
use fasi::prelude::*;
use fasi::{InstructionSet, Objective, Rng, Search};
use std::f64::consts::TAU;

#[fasi::fitness]
mod models {
    use std::f64::consts::TAU;

    /// A string that is held at 0 and at 2. The minimum is 4.
    pub fn string(x: &[f64]) -> f64 {
        let inner: f64 = x.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
        (x[0].powi(2) + inner + (2.0 - x[x.len() - 1]).powi(2)) * (x.len() + 1) as f64
    }

    pub fn valley(x: &[f64]) -> f64 {
        x.windows(2).map(|pair| 100.0 * (pair[1] - pair[0] * pair[0]).powi(2) + (1.0 - pair[0]).powi(2)).sum()
    }

    pub fn creased(x: &[f64]) -> f64 {
        3.0 + (x[0] + 2.0 * x[1] - 1.0).abs() + (x[0] - x[1]).abs()
    }

    pub fn terraced(x: &[f64]) -> f64 {
        x.iter().map(|x| (x - 3.3).floor().powi(2)).sum()
    }

    pub fn tone(p: &[f64; 3], times: &[f64], heights: &[f64]) -> f64 {
        times.iter().zip(heights).map(|(t, y)| (y - p[0] * (TAU * t / p[1] + p[2]).sin()).powi(2)).sum()
    }

    /// Lennard-Jones atoms. Seven of them have -16.505384 at best.
    pub fn atoms(x: &[f64]) -> f64 {
        let atoms: Vec<&[f64]> = x.chunks_exact(3).collect();
        let mut energy = 0.0;
        for (i, atom) in atoms.iter().enumerate() {
            for other in &atoms[i + 1..] {
                let square: f64 = atom.iter().zip(other.iter()).map(|(a, b)| (a - b).powi(2)).sum();
                let sixth = square.recip().powi(3);
                energy += 4.0 * sixth * (sixth - 1.0);
            }
        }
        energy
    }

    /// Problem 71 of Hock and Schittkowski. The minimum is 17.0140173.
    pub fn hs71(x: &[f64]) -> (f64, [f64; 1], [f64; 1]) {
        let cost = x[0] * x[3] * (x[0] + x[1] + x[2]) + x[2];
        (cost, [25.0 - x.iter().product::<f64>()], [x.iter().map(|x| x * x).sum::<f64>() - 40.0])
    }

    pub fn hs71_with_abs(x: &[f64], tolerance: f64) -> (f64, [f64; 2]) {
        let (cost, [product], [sphere]) = hs71(x);
        (cost, [product, sphere.abs() - tolerance])
    }

    /// The nearest point of a plane to `(1, 2, ...)`.
    pub fn projection(x: &[f64]) -> (f64, [f64; 0], [f64; 1]) {
        (x.iter().enumerate().map(|(i, x)| (x - (i + 1) as f64).powi(2)).sum(), [], [x.iter().sum()])
    }

    pub fn packing(taken: &[f64], values: &[f64], weights: &[f64], room: f64) -> (f64, [f64; 1]) {
        let total = |of: &[f64]| taken.iter().zip(of).map(|(taken, each)| taken * each).sum::<f64>();
        (total(values), [total(weights) - room])
    }

    /// Five workers take a job each. One of the ten equalities follows from the others.
    pub fn assignment(shares: &[f64; 25], costs: &[f64]) -> (f64, [f64; 0], [f64; 10]) {
        let mut excess = [-1.0; 10];
        for (index, share) in shares.iter().enumerate() {
            excess[index / 5] += share;
            excess[5 + index % 5] += share;
        }
        (shares.iter().zip(costs).map(|(share, cost)| share * cost).sum(), [], excess)
    }

    pub fn two_sacks(taken: &[f64], values: &[f64], weights: &[f64], sizes: &[f64]) -> (f64, [f64; 2]) {
        let (worth, [weight]) = packing(taken, values, weights, 200.0);
        (worth, [weight, packing(taken, values, sizes, 180.0).1[0]])
    }

    /// Atoms that feel next to nothing a few units apart. Four of them have -6 at best.
    pub fn morse(x: &[f64]) -> f64 {
        let atoms: Vec<&[f64]> = x.chunks_exact(3).collect();
        let mut energy = 0.0;
        for i in 0..atoms.len() {
            for j in 0..i {
                let distance = atoms[i].iter().zip(atoms[j]).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
                let decay = (14.0 * (1.0 - distance)).exp();
                energy += decay * (decay - 2.0);
            }
        }
        energy
    }

    /// A decay that takes a microsecond.
    pub fn flash(p: &[f64; 3]) -> f64 {
        let miss = |t: f64| p[0] * (-t / p[1]).exp() + p[2] - (3e4 * (-t / 8e-7).exp() + 200.0);
        (0..12).map(|row| miss(row as f64 * 4e-7).powi(2)).sum()
    }

    /// A whole number of pipes, and their bore, for a given flow.
    pub fn pipes(x: &[f64; 2]) -> (f64, [f64; 0], [f64; 1]) {
        (x[0] + 120.0 * x[1], [], [x[0] * x[1] * x[1] - 0.06])
    }

    pub fn mixture(shares: &[f64; 4]) -> ([f64; 2], [f64; 0], [f64; 1]) {
        ([shares.iter().map(|share| share * share).sum(), -shares[3]], [], [shares.iter().sum::<f64>() - 1.0])
    }
}

fn closure(function: fn(&[f64]) -> f64) -> Objective<'static, f64> {
    fasi::from_fn(function)
}

#[track_caller]
fn assert_converges(search: Search<'_, f64>, minimum: f64, tolerance: f64) -> u64 {
    let found = run(search.seed(1));
    assert!(found.stop() == Stop::Converged && found.is_feasible(), "{found:?}");
    assert!((found.value() - minimum).abs() <= tolerance, "{found:?}");
    found.evaluations()
}

#[test]
fn a_large_quadratic_is_solved_and_not_only_called_converged() {
    assert_converges(fasi::minimize(models::string::objective(), Bounds::uniform(120, -1.0..=3.0)), 4.0, 1e-9);
}

#[test]
fn bounds_that_are_far_too_wide_do_no_harm() {
    for objective in [models::valley::objective(), closure(models::valley)] {
        let search = || fasi::minimize(objective.clone(), Bounds::uniform(2, -1e18..=1e18));
        assert!(run(search().seed(1)).value() < 1e-12);
        assert_converges(search().algorithm(Sqp::default()), 0.0, 1e-12);
    }
}

#[test]
fn a_plateau_that_fills_most_of_the_bounds_is_not_taken_for_the_minimum() {
    for range in [-50.0..=50.0, 10.0..=30.0] {
        assert_converges(fasi::minimize(models::morse::objective(), Bounds::uniform(12, range)), -6.0, 1e-9);
    }
    assert_converges(fasi::minimize(models::flash::objective(), Bounds::uniform(3, -1e9..=1e9)), 0.0, 1e-9);
}

#[test]
fn a_point_that_passes_no_test_of_optimality_is_not_called_converged() {
    let creased = run(fasi::minimize(models::creased::objective(), Bounds::uniform(2, -5.0..=5.0)).seed(1));
    assert!(creased.stop() == Stop::Effort && creased.value() < 3.0 + 1e-9, "{creased:?}");
    let terraced = run(fasi::minimize(models::terraced::objective(), Bounds::uniform(5, -90.0..=90.0)).seed(1));
    assert_eq!((terraced.stop(), terraced.value()), (Stop::Effort, 0.0));
}

/// Descents into the shallow bowl end at once, while one along the deep valley takes many steps.
#[test]
fn a_search_waits_for_a_descent_that_has_taken_the_lead() {
    #[fasi::fitness]
    fn uneven(x: &[f64]) -> f64 {
        let valley: f64 =
            x.windows(2).map(|pair| 1e3 * (pair[1] - pair[0] * pair[0]).powi(2) + (1.0 - pair[0]).powi(2)).sum();
        if x[0] > -2.0 { 1e-3 * valley } else { 1.0 + x.iter().map(|x| (x + 50.0).powi(2)).sum::<f64>() }
    }
    for seed in 0..8 {
        let found = run(fasi::minimize(uneven::objective(), Bounds::uniform(4, -100.0..=3.0)).seed(seed));
        let slopes = uneven::objective().gradient(found.position(), &Cpu::default()).unwrap();
        assert!(found.stop() == Stop::Converged && slopes.iter().all(|slope| slope.abs() < 1e-5), "{found:?}");
    }
}

fn tone() -> Search<'static, f64> {
    let mut rng = Rng::new(5);
    let times: Vec<f64> = (0..60).map(|_| 100.0 * rng.f64()).collect();
    let heights: Vec<f64> = times.iter().map(|t| 2.0 * (TAU * t / 1.7 + 0.4).sin()).collect();
    fasi::minimize(models::tone::objective(&times, &heights), Bounds::new([0.0..=9.0, 0.5..=900.0, -3.2..=3.2]))
}

#[test]
fn a_short_period_is_found_in_a_wide_range() {
    for seed in 0..3 {
        let found = run(tone().target(1e-15).evaluations(200_000).seed(seed));
        assert!((found.position()[1] - 1.7).abs() < 1e-8, "{found:?}");
    }
}

#[test]
fn a_small_cluster_reaches_its_lowest_energy() {
    let search = fasi::minimize(models::atoms::objective(), Bounds::uniform(21, -1.5..=1.5));
    assert_eq!(run(search.target(-16.505_383).evaluations(20_000).seed(1)).stop(), Stop::Target);
}

#[test]
fn starts_beside_a_pole_do_not_vouch_for_the_best_minimum() {
    // With this seed, many of the first starts have two atoms almost on top of each other.
    let found = run(fasi::minimize(models::atoms::objective(), Bounds::uniform(114, -2.0..=2.0)).seed(2));
    assert!((found.value() + 173.928_427).abs() < 1e-5, "{} ({})", found.value(), found.stop());
}

#[test]
fn an_equality_is_met_in_either_form_and_with_or_without_the_source() {
    let bounds = Bounds::uniform(4, 1.0..=5.0);
    let with_abs = |tolerance| fasi::from_fn(move |x: &[f64]| models::hs71_with_abs(x, tolerance));
    let forms = [
        (models::hs71::objective(), 300),
        (models::hs71_with_abs::objective(1e-10), 300),
        (fasi::from_fn(models::hs71), 1500),
        (with_abs(1e-10), 1500),
        (with_abs(1e-6), 1500),
    ];
    for (form, (objective, budget)) in forms.into_iter().enumerate() {
        let found = run(fasi::minimize(objective, bounds.clone()).evaluations(budget).seed(1));
        assert!(found.is_feasible() && (found.value() - 17.014_017_3).abs() < 1e-6, "form {form}: {found:?}");
    }
}

#[test]
fn a_constrained_problem_too_large_for_sqp_is_solved() {
    let dims = 300;
    let shift = (dims + 1) as f64 / 2.0;
    let search = fasi::minimize(models::projection::objective(), Bounds::uniform(dims, -500.0..=500.0));
    assert_converges(search, dims as f64 * shift * shift, 1e-2);
}

#[test]
fn each_local_solver_follows_a_valley_and_a_constraint_from_a_start() {
    for (name, choose) in
        crate::algorithms().into_iter().filter(|(name, _)| crate::is_local(name) && *name != "nelder-mead")
    {
        println!("{name}");
        for objective in [models::valley::objective(), closure(models::valley)] {
            let search = fasi::minimize(objective, Bounds::uniform(2, -5.0..=5.0)).start_at(&[-1.2, 1.0]);
            assert!(assert_converges(choose(search), 0.0, 1e-12) < 1000);
        }
        // The minimum is on the bound of the first variable.
        let walled = fasi::minimize(models::valley::objective(), Bounds::new([-2.0..=0.5, -2.0..=2.0]));
        assert_converges(choose(walled), 0.25, 1e-12);
        for objective in [models::hs71::objective(), fasi::from_fn(models::hs71)] {
            let search = fasi::minimize(objective, Bounds::uniform(4, 1.0..=5.0)).start_at(&[1.0, 5.0, 5.0, 1.0]);
            assert_converges(choose(search), 17.014_017_3, 1e-5);
        }
    }
}

#[test]
fn residuals_and_derivatives_save_evaluations_and_are_counted() {
    // A target is heard only as a round ends, but a budget is kept to exactly.
    let within = |budget, objective, algorithm: crate::Choice| {
        let search = fasi::minimize(objective, Bounds::uniform(8, -1.0..=3.0)).start_at(&[0.0; 8]);
        run(algorithm(search).evaluations(budget).seed(1))
    };
    let marquardt = within(8, models::string::objective(), &|search| search);
    let lbfgs = within(24, models::string::objective(), &|search| search.algorithm(Lbfgs::default()));
    let opaque = within(3 * 24, closure(models::string), &|search| search.algorithm(Lbfgs::default()));
    let has_arrived = [&marquardt, &lbfgs, &opaque].map(|found| found.value() <= 4.0 + 1e-10);
    assert_eq!(has_arrived, [true, true, false], "{marquardt:?} {lbfgs:?} {opaque:?}");
    assert_eq!((lbfgs.gradients(), opaque.gradients()), (lbfgs.evaluations() - 1, 0));
}

#[test]
fn a_program_that_prints_few_digits_is_still_minimised() {
    let rounded = |x: &[f64]| format!("{:.5e}", 1.0 + models::string(x)).parse::<f64>().unwrap();
    for dims in [4, 12] {
        let found =
            run(fasi::minimize(fasi::from_fn(rounded), Bounds::uniform(dims, -1.0..=4.0)).evaluations(600).seed(1));
        assert!(found.value() < 5.01, "{dims} variables: {found:?}");
    }
}

#[test]
fn knapsacks_are_packed_as_well_as_by_dynamic_programming() {
    for seed in 0..4 {
        let mut rng = Rng::new(seed);
        let weights: Vec<f64> = (0..40).map(|_| f64::from(1 + rng.below(300))).collect();
        let values: Vec<f64> = weights.iter().map(|weight| weight + f64::from(rng.below(60))).collect();
        let room = 2000;
        let mut best = vec![0.0f64; room + 1];
        for (value, weight) in values.iter().zip(&weights) {
            let weight = *weight as usize;
            (weight..=room).rev().for_each(|load| best[load] = best[load].max(best[load - weight] + value));
        }
        let bounds = (0..40).fold(Bounds::uniform(40, 0.0..=1.0), Bounds::integer);
        let found = run(fasi::maximize(models::packing::objective(&values, &weights, room as f64), bounds).seed(seed));
        assert_eq!((found.value(), found.is_feasible()), (best[room], true));
    }
}

#[test]
fn knapsacks_with_two_limits_are_packed_as_well_as_by_dynamic_programming() {
    for seed in 0..3 {
        let mut rng = Rng::new(seed);
        let [weights, sizes] = [(); 2].map(|()| Vec::from_iter((0..45).map(|_| f64::from(1 + rng.below(25)))));
        let values = Vec::from_iter(weights.iter().zip(&sizes).map(|(a, b)| a + b + f64::from(rng.below(12))));
        let mut best = vec![[0.0f64; 181]; 201];
        for item in 0..45 {
            let (weight, size) = (weights[item] as usize, sizes[item] as usize);
            for (load, volume) in (weight..=200).rev().flat_map(|load| (size..=180).map(move |volume| (load, volume))) {
                best[load][volume] = best[load][volume].max(best[load - weight][volume - size] + values[item]);
            }
        }
        let bounds = (0..45).fold(Bounds::uniform(45, 0.0..=1.0), Bounds::integer);
        let search = fasi::maximize(models::two_sacks::objective(&values, &weights, &sizes), bounds);
        assert_converges(search, best[200][180], 0.0);
    }
}

#[test]
fn an_assignment_is_the_cheapest_in_whole_numbers_and_in_shares() {
    fn cheapest(costs: &[f64], taken: u32) -> f64 {
        let free = (0..5).filter(|job| taken >> job & 1 == 0);
        free.map(|job| costs[job] + cheapest(&costs[5..], taken | 1 << job)).reduce(f64::min).unwrap_or(0.0)
    }
    for seed in 0..3 {
        let mut rng = Rng::new(seed);
        let costs = Vec::from_iter((0..25).map(|_| f64::from(1 + rng.below(50))));
        for integers in [0, 25] {
            let bounds = (0..integers).fold(Bounds::uniform(25, 0.0..=1.0), Bounds::integer);
            let search = fasi::minimize(models::assignment::objective(&costs), bounds);
            assert!(assert_converges(search, cheapest(&costs, 0), 1e-3) < 100_000);
        }
    }
}

#[test]
fn cma_es_does_not_claim_to_have_converged_along_an_equality() {
    let search = fasi::minimize(models::hs71::objective(), Bounds::uniform(4, 1.0..=5.0));
    assert_eq!(run(search.algorithm(CmaEs::default()).seed(1)).stop(), Stop::Effort);
}

#[test]
fn an_integer_moves_although_an_equality_ties_it_to_a_continuous_variable() {
    let cost = |count: f64| models::pipes(&[count, (0.06 / count).sqrt()]).0;
    let least = (1..=40).map(|count| cost(count.into())).fold(f64::INFINITY, f64::min);
    assert_converges(
        fasi::minimize(models::pipes::objective(), Bounds::new([1.0..=40.0, 0.0..=1.0]).integer(0)),
        least,
        1e-5,
    );
}

#[test]
fn a_front_spans_the_points_that_meet_an_equality() {
    let found =
        run(fasi::minimize(models::mixture::objective(), Bounds::uniform(4, 0.0..=1.0)).iterations(300).seed(1));
    let front = found.front();
    assert!(front.len() > 50 && front[0].values[0] < 0.2501 && front[front.len() - 1].values[1] < -0.999, "{front:?}");
    for point in front {
        let last = point.position[3];
        assert!((point.position.iter().sum::<f64>() - 1.0).abs() <= 1e-6, "{point:?}");
        assert!(point.values[0] < last * last + (1.0 - last).powi(2) / 3.0 + 1e-3, "{point:?}");
    }
}

/// These are long enough for many crews, and so for several threads.
#[test]
fn one_seed_gives_one_search_on_any_threads_and_instruction_set() {
    let rugged = || fasi::minimize(models::terraced::objective(), Bounds::uniform(6, -90.0..=90.0)).iterations(90);
    let searches: [&dyn Fn() -> Search<'static, f64>; 3] =
        [&|| tone().iterations(90), &|| tone().evaluations(30_001), &rugged];
    for search in searches {
        let on = |cpu: Cpu| search().history().seed(2).run(&cpu).unwrap();
        let alone = on(Cpu::default().threads(1));
        assert!(alone.evaluations() > 10_000, "{}", alone.evaluations());
        for (set, threads) in InstructionSet::available().zip([5, 2, 3]) {
            let found = on(Cpu::default().instruction_set(set).threads(threads));
            assert_eq!((outcome(&found), found.gradients()), (outcome(&alone), alone.gradients()), "{set}");
        }
    }
}

#[test]
fn descents_under_way_go_on_from_a_checkpoint() {
    type Make = fn() -> Search<'static, f64>;
    let searches: [Make; 4] = [
        tone,
        || fasi::minimize(closure(models::valley), Bounds::uniform(3, -5.0..=5.0).integer(2)),
        || fasi::minimize(models::terraced::objective(), Bounds::uniform(4, -90.0..=90.0)),
        || fasi::minimize(models::mixture::objective(), Bounds::uniform(4, 0.0..=1.0)).population(12),
    ];
    for (index, search) in searches.into_iter().enumerate() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let search = |budget| search().evaluations(budget).history().seed(3);
        let parts = [77, 1500, 4000].map(|budget| run(search(budget).checkpoint(Checkpoint::new(file.path()))));
        let whole = run(search(4000));
        assert_eq!((outcome(&parts[2]), parts[2].gradients()), (outcome(&whole), whole.gradients()), "search {index}");
        assert_eq!(parts[2].front(), whole.front());
    }
}
