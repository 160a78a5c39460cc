//! What is left of a search that fails after it has found something.

use crate::{algorithms, in_bowl};
use fasi::prelude::*;
use fasi::{ErrorKind, Solution};
use std::ops::ControlFlow;

#[fasi::fitness]
mod brittle {
    pub fn plain(x: &[f64], floor: f64) -> f64 {
        let value = (x[0] - 1.0).powi(2) + x[1] * x[1];
        assert!(value > floor);
        value
    }

    pub fn fenced(x: &[f64], floor: f64) -> (f64, [f64; 1]) {
        (plain(x, floor), [x[0] - 4.0])
    }
}

#[test]
fn an_assertion_leaves_the_best_of_the_last_whole_iteration() {
    for (name, choose) in algorithms() {
        for (objective, constraints) in [(brittle::plain::objective(1e-3), 0), (brittle::fenced::objective(1e-3), 1)] {
            let search = || {
                let search = choose(fasi::minimize(objective.clone(), Bounds::uniform(2, -5.0..=5.0)));
                search.population(20).iterations(2000).seed(1)
            };
            let mut last = None;
            let watch = |so_far: &Solution<f64>| {
                last = Some(so_far.position().to_vec());
                ControlFlow::Continue(())
            };
            search().on_iteration(watch).run(&Cpu::default()).unwrap_err();
            let in_a_batch = search().run_batch([BatchRun::default()], &Cpu::default()).unwrap().remove(0);
            for error in [search().run(&Cpu::default()).unwrap_err(), in_a_batch.unwrap_err()] {
                let best = error.best_so_far().unwrap();
                assert_eq!(Some(best.position()), last.as_deref(), "{name}");
                assert_eq!(best.value(), brittle::plain(best.position(), 0.0), "{name}");
                assert_eq!(best.constraints().len(), constraints, "{name}");
            }
        }
    }
}

#[test]
fn a_start_point_outlasts_a_failure_in_the_first_iteration() {
    for (name, choose) in algorithms() {
        let search = || choose(fasi::minimize(brittle::plain::objective(60.0), Bounds::uniform(2, -5.0..=5.0))).seed(1);
        assert!(search().run(&Cpu::default()).unwrap_err().best_so_far().is_none(), "{name}");
        let error = search().start_at(&[-5.0, 5.0]).run(&Cpu::default()).unwrap_err();
        assert_eq!(error.best_so_far().map(Solution::value), Some(61.0), "{name}");
    }
}

#[test]
fn a_checkpoint_that_cannot_be_written_does_not_cost_the_result() {
    for (name, choose) in algorithms() {
        let folder = tempfile::tempdir().unwrap();
        let search = || choose(in_bowl(2, [-5.0, 5.0], 0.3)).population(9).iterations(20).seed(1);
        let remove_folder = |_: &Solution<f64>| {
            _ = std::fs::remove_dir(folder.path());
            ControlFlow::Continue(())
        };
        let saving = search().checkpoint(Checkpoint::new(folder.path().join("saved"))).on_iteration(remove_folder);
        let error = saving.run(&Cpu::default()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Io, "{name}");
        assert_eq!(error.best_so_far().unwrap().value(), crate::run(search()).value(), "{name}");
    }
}
