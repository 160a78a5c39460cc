//! What a user's own algorithm may rely on.

use crate::Subject;
use fasi::builtins::sphere;
use fasi::prelude::*;
use fasi::{ErrorKind, Solution};
use std::time::Duration;

const FRAGILE_LINE: u32 = line!() + 11;

#[fasi::algorithm]
mod own {
    /// Half-way through, member 13 fails in the way that `fault` chooses.
    pub fn fragile(
        #[best] best: Real,
        #[setting] fault: Real,
        #[progress] progress: Real,
        #[member] member: u32,
    ) -> Real {
        let fault = if progress > 0.5 && member == 13 { fault as usize } else { 0 };
        assert!(fault != 1, "the member is unlucky");
        best * [0.5, 0.6][fault]
    }

    /// Never ends for member 13.
    pub fn stuck(#[best] best: Real, #[member] member: u32) -> Real {
        let mut left = member;
        while left >= 13 {
            left = if member == 13 { left } else { left - 1 };
        }
        best / (2 + left) as Real
    }

    /// Goes to the sum of the progress of every iteration so far.
    pub fn odometer(#[state] sum: &mut Real, #[progress] progress: Real) -> Real {
        *sum += progress;
        1.0 + *sum
    }
}

/// The further the better. Its `Vec` grows on the way, which makes a device start again.
#[fasi::fitness]
fn distance(x: &[f64; 1]) -> f64 {
    let mut steps = vec![x[0]];
    while (steps.len() as f64) < (20.0 * x[0]).min(150.0) {
        steps.push(x[0]);
    }
    -steps[steps.len() / 2]
}

/// What would panic or hang in Rust ends the search, as it does in an objective.
pub fn failures(subject: &Subject) {
    // The second shape is several groups on a device, and is folded on an FPGA.
    for (population, dims) in [(20, 2), (300, 70)] {
        let search = || {
            let search = fasi::minimize(sphere::objective(), Bounds::uniform(dims, -1.0..=2.0));
            search.population(population).iterations(4).step_cap(1000).seed(1)
        };
        subject.run_and_compare(&|| search().algorithm(own::fragile(0.0)), "no fault");
        for (failing, line, cause) in [
            (search().algorithm(own::fragile(1.0)), 1, "the member is unlucky"),
            (search().algorithm(own::fragile(2.0)), 2, "index out of range"),
            (search().algorithm(own::stuck()), 8, "step cap"),
        ] {
            let error = failing.run(&subject.platform).unwrap_err();
            let message = error.to_string();
            let place = format!("{}:{}:", file!(), FRAGILE_LINE + line);
            assert!(error.kind() == ErrorKind::Objective && message.starts_with(&place), "{message}");
            assert!(message.contains(cause) && message.contains("in the algorithm"), "{message}");
        }
    }
}

/// The first member begins at the start point, even if the algorithm has no settings.
pub fn start(subject: &Subject) {
    let search = fasi::minimize(sphere::objective(), Bounds::uniform(2, -1.0..=2.0));
    let search = search.algorithm(own::stuck()).population(4).start(&[0.0, 0.0], 0.5).iterations(1).seed(1);
    assert_eq!(search.run(&subject.platform).unwrap().position(), [0.0, 0.0]);
}

/// Every iteration's progress shows in the result, so the schedule must be the one that was followed.
pub fn schedule(subject: &Subject) {
    let platform = &subject.platform;
    let search = || {
        let search = fasi::minimize(distance::objective(), Bounds::new([0.0..=1e15]));
        search.algorithm(own::odometer()).population(4).start(&[0.0], 0.0).seed(1)
    };
    let repeat = |found: &Solution<f64>| {
        let schedule = found.schedule().unwrap();
        let again = search().iterations(found.iterations()).schedule(schedule.clone()).run(platform).unwrap();
        assert!(found.stop() == Stop::Time && schedule.fixed_horizon().is_none(), "{found:?}");
        assert_eq!((again.position(), again.evaluations()), (found.position(), found.evaluations()), "{schedule}");
    };
    // Compiling is not to take the time.
    search().iterations(1).run(platform).unwrap();
    let timed = || search().time_limit(Duration::from_millis(200));
    repeat(&timed().run(platform).unwrap());
    for found in timed().run_batch([BatchRun::default(), BatchRun::default()], platform).unwrap() {
        repeat(&found.unwrap());
    }
}
