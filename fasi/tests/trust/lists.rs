//! Variables that go in steps, or are one of a list.

use crate::{algorithms, outcome, run};
use fasi::prelude::*;

const TENTHS: [f64; 7] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7];
const SIZES: [f64; 5] = [47.0, -3.5, 1000.0, 2.2, 10.0];

#[fasi::fitness]
fn distance(x: &[f64], to: [f64; 3]) -> f64 {
    (x[0] - to[0]).abs() + (x[1] - to[1]).abs() + (x[2] - to[2]).abs()
}

fn ranges() -> Bounds {
    Bounds::new([0.1..=0.7, -5.0..=2000.0, 0.0..=9.0])
}

fn bounds() -> Bounds {
    ranges().step(0, 0.1).choices(1, SIZES).integer(2)
}

#[test]
fn every_algorithm_tries_only_allowed_values_and_reaches_each_end() {
    for (name, choose) in algorithms() {
        for (to, nearest) in [
            ([0.31, 11.0, 4.0], [0.3, 10.0, 4.0]),
            ([9.0, 5000.0, 9.0], [0.7, 1000.0, 9.0]),
            ([0.0, -9.0, 0.0], [0.1, -3.5, 0.0]),
        ] {
            let checked = fasi::from_fn(move |x: &[f64]| {
                assert!(TENTHS.contains(&x[0]) && SIZES.contains(&x[1]), "{name}: {x:?}");
                distance(x, to)
            });
            for objective in [checked, distance::objective(to)] {
                let found = run(choose(fasi::minimize(objective, bounds())).population(40).evaluations(8000).seed(1));
                assert_eq!((found.position(), found.value()), (&nearest[..], distance(&nearest, to)), "{name}");
            }
        }
    }
}

#[test]
fn a_start_snaps_to_the_nearest_value() {
    for (name, choose) in algorithms() {
        let needle = || fasi::from_fn(|x: &[f64]| if x == [0.123, 47.0] { -1.0 } else { x[0] });
        let bounds = Bounds::new([0.0..=100.0, -5.0..=2000.0]).step(0, 0.001).choices(1, SIZES);
        let search = || choose(fasi::minimize(needle(), bounds.clone())).iterations(2).seed(1);
        for search in [search().start_at(&[0.1234, 500.0]), search().start(&[0.1226, 29.0], 0.5)] {
            assert_eq!(run(search).position(), [0.123, 47.0], "{name}");
        }
    }
}

#[test]
fn a_search_in_f32_gets_the_values_that_would_be_typed() {
    let search = || {
        let sum = fasi::from_fn(|x: &[f32]| x[0] + x[1]);
        fasi::maximize(sum, Bounds::uniform(2, 0.0..=0.3).step(0, 0.1).choices(1, [0.1])).iterations(9).seed(1)
    };
    for search in [search(), search().algorithm(Qpso::default())] {
        assert_eq!(search.run(&Cpu::default()).unwrap().position(), [0.3, 0.1]);
    }
}

#[test]
fn a_prepared_solver_takes_lists_and_gives_them_up() {
    let search = |bounds| {
        fasi::minimize(distance::objective([0.31, 11.0, 4.0]), bounds).algorithm(De::default()).iterations(20).seed(1)
    };
    let mut solver = search(ranges().integer(2)).prepare(&Cpu::default()).unwrap();
    for bounds in [ranges().integer(2), bounds(), ranges().step(1, 2.5), ranges().integer(2)] {
        solver.set_bounds(&bounds).unwrap();
        assert_eq!(outcome(solver.solve().unwrap()), outcome(&run(search(bounds))));
    }
}

#[test]
fn a_checkpoint_goes_on_only_with_the_same_values() {
    for (name, choose) in algorithms() {
        let folder = tempfile::tempdir().unwrap();
        let search = |bounds, iterations| {
            let objective = fasi::from_fn(|x: &[f64]| distance(x, [0.31, 11.0, 4.0]));
            choose(fasi::minimize(objective, bounds)).population(9).horizon(9).iterations(iterations).seed(1)
        };
        let saved = || Checkpoint::new(folder.path().join("saved"));
        run(search(bounds(), 3).checkpoint(saved()));
        let reordered = ranges().integer(2).choices(1, SIZES.into_iter().rev()).step(0, 0.1);
        assert_eq!(
            outcome(&run(search(reordered, 9).checkpoint(saved()))),
            outcome(&run(search(bounds(), 9))),
            "{name}"
        );
        let sizes = [-3.5, 2.2, 10.0, 48.0, 1000.0];
        for other in [ranges().step(0, 0.2).choices(1, SIZES), ranges().step(0, 0.1).choices(1, sizes)] {
            let error = search(other.integer(2), 9).checkpoint(saved()).run(&Cpu::default()).unwrap_err();
            assert!(error.to_string().contains("scale for some variable"), "{name}: {error}");
        }
    }
}
