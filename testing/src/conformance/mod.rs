//! What every platform must do. Each function is one test.

mod features;
mod moves;
mod scheduling;

pub use features::*;
pub use moves::*;
pub use scheduling::*;

use crate::case::same_bits;
use crate::reference::reference_for;
use fasi::builtins::{rastrigin, sphere};
use fasi::prelude::*;
use fasi::{ErrorKind, Objective, Platform, Real, Search, Solution};
use fasi_core::platform::Reads;

/// Calls a macro with the names of the checks, after the tokens that it is given.
#[doc(hidden)]
#[macro_export]
macro_rules! with_checks {
    ($($then:ident)::+!($($first:tt)*)) => {
        $($then)::+! {
            $($first)* corpus_gives_rusts_results one_seed_gives_the_reference_bits
            no_point_outside_the_bounds_is_evaluated nan_ranks_below_every_number failures_name_their_line
            idle_lanes_neither_fail_nor_spin a_prepared_solver_gives_what_a_new_search_would
            each_rule_stops_at_the_same_iteration the_group_size_never_changes_the_result
            each_run_of_a_batch_gives_what_it_would_alone a_vec_may_grow_in_the_middle_of_a_search
            further_algorithms_give_the_reference_bits scales_and_constraints_give_the_reference_bits
            a_checkpoint_goes_on_with_the_same_bits a_random_objective_gets_a_mean_and_the_reference_bits
            a_move_that_fails_names_its_line a_timed_search_is_repeated_by_its_schedule
        }
    };
}

/// Defines a module of tests that hold a platform to the whole suite. Attributes go to each test.
#[macro_export]
macro_rules! conformance_suite {
    ($name:ident, $platform:expr $(, #$attribute:tt)?) => {
        mod $name {
            use super::*;
            use $crate::tests_of_checks;
            $crate::with_checks!(tests_of_checks!($platform, [$(#$attribute)?]));
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! tests_of_checks {
    ($platform:expr, $attributes:tt) => {};
    ($platform:expr, [$($attribute:tt)*] $check:ident $($rest:ident)*) => {
        #[test]
        $($attribute)*
        fn $check() {
            $crate::conformance::$check(&$platform);
        }
        $crate::tests_of_checks!($platform, [$($attribute)*] $($rest)*);
    };
}

/// A check with its name. It panics if the platform fails it.
pub type Check<P> = (&'static str, fn(&P));

/// The whole suite.
pub fn checks<P: Platform>() -> Vec<Check<P>> {
    macro_rules! list {
        ($($check:ident)*) => { vec![$((stringify!($check), $check::<P>)),*] };
    }
    with_checks!(list!())
}

#[fasi::fitness]
mod probes {
    pub fn shifted_wave(x: &[f64], shift: f64) -> f64 {
        x.iter().map(|v| (v - shift).powi(2) + (3.0 * v).sin()).sum()
    }

    /// Few distinct values, so that ties decide who leads.
    pub fn terraces(x: &[f32]) -> f32 {
        x.iter().map(|v| (v - 1.0).abs().floor()).sum()
    }

    pub fn fenced(x: &[f32], low: &[f64], high: &[f64]) -> f32 {
        for (i, v) in x.iter().enumerate() {
            assert!((low[i]..=high[i]).contains(&(*v as f64)));
        }
        -x.iter().map(|v| v.abs()).fold(0.0, f32::max) + x[0]
    }

    pub fn half_nan(x: &[f64]) -> f64 {
        (x[0].sqrt() - 1.0).powi(2) + (x[1] - 2.0).powi(2)
    }

    pub fn constant(_: &[f32], value: f32) -> f32 {
        value
    }

    pub const FAULTY_LINE: u32 = line!() + 3;
    pub fn faulty(x: &[f32], fault: u32) -> f32 {
        match fault {
            0 => [1.0, 2.0][x[0] as usize],
            1 => (10 / (x[0] as i32 - 2)) as f32,
            2 => x.iter().find(|v| **v < 2.0).copied().expect("nothing is small"),
            _ => std::iter::successors(Some(x[0]), |v| (*v >= 2.0).then_some(*v)).count() as f32,
        }
    }

    /// Fails or never ends at 0, which is what padding holds, and in every branch that is not taken.
    pub fn guarded(x: &[f32]) -> f32 {
        let (mut left, mut halvings) = (x[0], 0);
        while left < 64.0 {
            left *= 2.0;
            halvings += 1;
        }
        let index = x[0] as usize;
        let entry = if index < 3 { [9, 4, 6][index] / index } else { 20 / (index - 2) };
        (halvings + entry) as f32
    }
}

/// Panics unless two solutions have the same bits.
pub fn assert_same<T: Real>(a: &Solution<T>, b: &Solution<T>, context: &str) {
    let same_position = a.position().iter().zip(b.position()).all(|(a, b)| same_bits(*a, *b));
    assert!(same_bits(a.value(), b.value()) && same_position, "{context}: {a:?} is not {b:?}");
    assert_eq!((a.evaluations(), a.iterations(), a.stop()), (b.evaluations(), b.iterations(), b.stop()), "{context}");
}

/// A search with the algorithm that most checks use.
pub fn by_qpso<T: Real>(objective: Objective<'_, T>, bounds: Bounds) -> Search<'_, T> {
    fasi::minimize(objective, bounds).algorithm(Qpso::default())
}

/// The search under each algorithm that the platform has, by name.
pub fn under_each_algorithm<'a, T: Real>(
    platform: &impl Platform,
    search: impl Fn() -> Search<'a, T>,
) -> Vec<(&'static str, Search<'a, T>)> {
    let soma = |migration| Soma::default().migration(migration).step(0.7).prt(0.3);
    let mut all = vec![
        ("qpso", search().algorithm(Qpso::default())),
        ("pso", search().algorithm(Pso::default())),
        ("soma", search().algorithm(soma(Migration::AllToOne))),
    ];
    if platform.provides(Reads::RingBest) {
        all.push(("ring", search().algorithm(Pso::default().topology(Topology::Ring))));
    }
    if platform.provides(Reads::Everyone) {
        all.push(("soma-all-to-rand", search().algorithm(soma(Migration::AllToRand))));
        all.push(("soma-all-to-all", search().algorithm(soma(Migration::AllToAll).path_length(1.5)).population(5)));
    }
    all
}

/// The corpus agrees with the untouched functions.
pub fn corpus_gives_rusts_results<P: Platform>(platform: &P) {
    crate::corpus::check_all(platform);
}

/// Whole searches give the bits of the reference interpreter on one thread.
pub fn one_seed_gives_the_reference_bits<P: Platform>(platform: &P) {
    fn compare<T: Real>(platform: &impl Platform, objective: &Objective<'static, T>, population: usize, dims: usize) {
        // The budget ends part of the way through an iteration.
        let budget = 9 * population as u64 + 5;
        let search = || {
            by_qpso(objective.clone(), Bounds::uniform(dims, -5.12..=5.12))
                .population(population)
                .evaluations(budget)
                .seed(0)
        };
        for ((name, ours), (_, reference)) in
            under_each_algorithm(platform, search).into_iter().zip(under_each_algorithm(platform, search))
        {
            let found = ours.run(platform).unwrap();
            let context = format!("{name}, {population} x {dims}");
            assert_same(&found, &reference.run(&reference_for(platform)).unwrap(), &context);
            assert!(
                same_bits(found.value(), objective.evaluate(found.position(), platform).unwrap()),
                "{context}: the value is not the position's"
            );
        }
    }
    let shapes = [7, 33, 257].into_iter().flat_map(|population| [1, 2, 33].map(|dims| (population, dims)));
    for (population, dims) in shapes.chain([(1100, 3)]) {
        compare(platform, &rastrigin::objective(), population, dims);
        compare(platform, &probes::shifted_wave::objective(0.7), population, dims);
        compare(platform, &probes::terraces::objective(), population, dims);
    }
}

/// Bounds that f32 cannot hold, fixed variables, and ranges wide enough to overflow.
pub fn no_point_outside_the_bounds_is_evaluated<P: Platform>(platform: &P) {
    let (low, high) = ([0.1, -0.3, 2.5, -3e38, -1e300], [0.7, -0.1, 2.5, 3e38, 1e300]);
    let bounds = Bounds::new(low.into_iter().zip(high).map(|(low, high)| low..=high));
    for (name, search) in under_each_algorithm(platform, || {
        by_qpso(probes::fenced::objective(&low, &high), bounds.clone()).population(50)
    }) {
        let found = search.evaluations(3000).seed(2).run(platform).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(found.position()[2], 2.5);
    }
}

/// NaN in half the box does no harm, and NaN everywhere is reported.
pub fn nan_ranks_below_every_number<P: Platform>(platform: &P) {
    for (name, search) in under_each_algorithm(platform, || {
        by_qpso(probes::half_nan::objective(), Bounds::uniform(2, -9.0..=9.0)).population(40)
    }) {
        let found = search.iterations(300).seed(3).run(platform).unwrap();
        assert!(found.value() < if name.starts_with("soma") { 1e-2 } else { 1e-10 }, "{name}: {found:?}");
    }
    for value in [f32::NAN, f32::INFINITY] {
        let search = by_qpso(probes::constant::objective(value), Bounds::uniform(2, 0.0..=1.0));
        assert_eq!(search.population(20).iterations(5).run(platform).unwrap_err().kind(), ErrorKind::NothingFound);
    }
}

/// What would panic or hang in Rust ends the search with its source line.
pub fn failures_name_their_line<P: Platform>(platform: &P) {
    for (fault, cause) in (0..).zip(["index out of range", "division by zero", "nothing is small", "step cap"]) {
        let search = by_qpso(probes::faulty::objective(fault), Bounds::new([0.0..=2.5]));
        let error = search.population(100).iterations(3).step_cap(1000).seed(4).run(platform).unwrap_err();
        let (message, place) = (error.to_string(), format!("{}:{}:", file!(), probes::FAULTY_LINE + fault));
        assert!(
            error.kind() == ErrorKind::Objective && message.starts_with(&place) && message.contains(cause),
            "{message}"
        );
    }
}

/// Padding lanes and masked lanes run code that would fail for them.
pub fn idle_lanes_neither_fail_nor_spin<P: Platform>(platform: &P) {
    let search = by_qpso(probes::guarded::objective(), Bounds::new([1.0..=9.0]));
    let found = search.population(21).iterations(20).step_cap(100).seed(5).run(platform).unwrap();
    assert_eq!(found.value(), probes::guarded(found.position()));
}

/// Nothing is left over from one solve to the next, whatever changes between them.
pub fn a_prepared_solver_gives_what_a_new_search_would<P: Platform>(platform: &P) {
    let searches = |shift: f64, bounds: &Bounds| {
        under_each_algorithm(platform, || {
            by_qpso(probes::shifted_wave::objective(shift), bounds.clone()).population(140).iterations(12).seed(1)
        })
    };
    let (wide, narrow, centre) = (Bounds::uniform(3, -5.0..=5.0), Bounds::uniform(3, 0.0..=2.0), [1.5, 1.4, 1.6]);
    for (((name, prepared), (_, first)), (_, second)) in
        searches(0.5, &wide).into_iter().zip(searches(0.5, &wide)).zip(searches(1.5, &narrow))
    {
        let (mut solver, first) = (prepared.prepare(platform).unwrap(), first.run(platform).unwrap());
        assert_same(solver.solve().unwrap(), &first, name);

        probes::shifted_wave::load(solver.objective_mut(), 1.5);
        solver.set_bounds(&narrow).unwrap();
        solver.set_seed(2);
        solver.set_start(&centre, 0.1);
        assert_same(solver.solve().unwrap(), &second.seed(2).start(&centre, 0.1).run(platform).unwrap(), name);

        *solver.objective_mut() = probes::shifted_wave::objective(0.5);
        solver.set_bounds(&wide).unwrap();
        solver.set_seed(1);
        solver.clear_start();
        assert_same(solver.solve().unwrap(), &first, name);
    }
    let mut solver =
        by_qpso(sphere::objective(), wide.clone()).population(30).iterations(9).seed(1).prepare(platform).unwrap();
    *solver.objective_mut() = rastrigin::objective();
    let fresh = by_qpso(rastrigin::objective(), wide).population(30).iterations(9).seed(1).run(platform).unwrap();
    assert_same(solver.solve().unwrap(), &fresh, "another kernel");
}
