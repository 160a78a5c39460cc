//! A search whose caller evaluates.

use crate::{algorithms, bowl, outcome, run};
use fasi::AskTell;
use fasi::prelude::*;

#[test]
fn it_gives_what_the_search_of_a_closure_would() {
    for (name, choose) in algorithms() {
        let mut search = AskTell::new(|objective| {
            choose(fasi::minimize(objective, Bounds::uniform(3, 0.0..=1.0))).population(20).evaluations(1003).seed(1)
        });
        while let Some(points) = search.ask() {
            let values: Vec<f64> = points.iter().map(|x| bowl(x, 0.0, 1.0, 0.3)).collect();
            search.tell(&values).unwrap();
        }
        let closure = fasi::minimize(fasi::from_fn(|x: &[f64]| bowl(x, 0.0, 1.0, 0.3)), Bounds::uniform(3, 0.0..=1.0));
        let alone = run(choose(closure).population(20).evaluations(1003).seed(1));
        assert_eq!(outcome(&search.finish().unwrap()), outcome(&alone), "{name}");
    }
}

#[test]
fn a_wrong_answer_can_be_put_right_and_the_search_ended_early() {
    for (name, choose) in algorithms() {
        let mut search =
            AskTell::new(|objective| choose(fasi::minimize(objective, Bounds::uniform(3, 0.0..=1.0))).population(8));
        assert!(search.tell(&[1.0]).unwrap_err().to_string().contains("call `ask` first"));
        let last = search.ask().unwrap().last().unwrap().clone();
        let count = search.ask().unwrap().len();
        assert!(search.tell(&[1.0]).unwrap_err().to_string().contains(&format!("need {count} numbers")));
        let mut values: Vec<f64> = (0..count).rev().map(|place| place as f64 + 2.0).collect();
        values[4] = f64::NAN;
        search.tell(&values).unwrap();
        let found = search.finish().unwrap();
        assert_eq!((found.value(), found.position(), found.stop()), (2.0, &last[..], Stop::Interrupted), "{name}");
    }
}

#[test]
fn a_search_that_is_ended_early_has_all_that_it_was_told_of_its_best_point() {
    for ((name, choose), limit) in algorithms().into_iter().flat_map(|each| [(each, 2.0), (each, -1.0)]) {
        let outputs = |x: &[f64]| [x[1], x[0] - limit];
        let bounds = Bounds::uniform(2, 0.0..=1.0);
        let mut search = AskTell::with_outputs(1, 1, |objective| choose(fasi::minimize(objective, bounds)).seed(1));
        for _ in 0..3 {
            let told: Vec<f64> = search.ask().unwrap().iter().flat_map(|x| outputs(x)).collect();
            search.tell(&told).unwrap();
        }
        let found = search.finish().unwrap();
        assert_eq!([&[found.value()], found.constraints()].concat(), outputs(found.position()), "{name}: {found:?}");
    }
}

/// Start points, races, the last evaluation of constraints and a checkpoint's recheck are all requests of the one loop.
#[test]
fn every_feature_of_a_search_goes_through_it_on_the_callers_thread() {
    let outputs = |x: &[f64]| (x[0] * x[2] - (x[1].ln() + 7.0).powi(2), [x[0] + x[2] - 9.5]);
    let caller = std::thread::current().id();
    for ((name, choose), is_noisy) in algorithms().into_iter().flat_map(|each| [(each, false), (each, true)]) {
        let describe = |objective, iterations| {
            let bounds = Bounds::new([0.5..=12.5, 1e-6..=1.0, 0.0..=9.0]).integer(0).log(1);
            let search = choose(fasi::maximize(objective, bounds)).population(6).start_at(&[2.0, 0.1, 1.0]);
            let search = search.horizon(9).iterations(iterations).history().seed(1).on_iteration(move |_| {
                assert_eq!(std::thread::current().id(), caller);
                std::ops::ControlFlow::Continue(())
            });
            if is_noisy { search.noisy(8) } else { search }
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        let told = |iterations| {
            let saved = Checkpoint::new(file.path());
            let mut search = AskTell::with_outputs(1, 1, |objective| describe(objective, iterations).checkpoint(saved));
            while let Some(points) = search.ask() {
                let all: Vec<f64> = points.iter().map(|x| outputs(x)).flat_map(|(value, [g])| [value, g]).collect();
                search.tell(&all).unwrap();
            }
            search.finish().unwrap()
        };
        assert_eq!(told(4).iterations(), 4);
        let resumed = told(9);
        let alone = run(describe(fasi::from_fn(outputs), 9));
        assert_eq!(format!("{:?}", outcome(&resumed)), format!("{:?}", outcome(&alone)), "{name}");
        assert_eq!(resumed.constraints(), alone.constraints(), "{name}");
    }
}
