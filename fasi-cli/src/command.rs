//! The objective that `--command` stands for.

use crate::arguments::Common;
use crate::failure::{Failure, bad_input, tell};
use crate::interrupt;
use crate::simulator::Simulators;
use fasi::{Error, ErrorKind, Objective, Real, Solution};
use fasi_core::platform::{Closure, Outputs};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Later failures are only counted.
const MOST_WARNINGS: u64 = 3;

/// The evaluations that were given the penalty.
static PENALISED: AtomicU64 = AtomicU64::new(0);

pub fn objective(common: &Common) -> Result<Objective<'static, f64>, Failure> {
    let outputs = Outputs {
        objectives: common.objectives.unwrap_or(1).into(),
        constraints: common.constraints.unwrap_or(0).into(),
    };
    if outputs.objectives == 0 {
        bad_input!("--objectives must be at least 1");
    }
    let simulators = Simulators::new(common.command.as_deref().unwrap_or_default(), outputs.count(), common.timeout)
        .map_err(Failure::input)?;
    let penalty = common.penalty;
    let evaluate = move |point: &[f64], numbers: &mut [f64]| {
        let Err(error) = simulators.evaluate(point, numbers) else { return Ok(()) };
        if interrupt::is_aborted() {
            return Err(Error::new(ErrorKind::Objective, "stopped in the middle of an iteration"));
        }
        let Some(penalty) = penalty.filter(|_| !error.is_fatal()) else {
            let hint = if error.is_fatal() { "" } else { "; to go on past such points, add --penalty nan" };
            return Err(Error::new(ErrorKind::Objective, format!("{error}{hint}")));
        };
        if PENALISED.fetch_add(1, Ordering::Relaxed) < MOST_WARNINGS {
            tell("warning", &format!("{error}; the point gets the penalty {penalty}"));
        }
        // Nothing says that a point which failed meets its constraints.
        numbers.fill(f64::MAX.sqrt());
        numbers[..outputs.objectives].fill(penalty);
        Ok(())
    };
    let call = move |points: &[f64], dims: usize, all: &mut [f64]| {
        points
            .chunks(dims)
            .zip(all.chunks_mut(outputs.count()))
            .try_for_each(|(point, numbers)| evaluate(point, numbers))
    };
    Ok(Closure { call: Arc::new(call), outputs }.into())
}

/// The penalty is not a result.
pub fn check_not_penalised<T: Real>(found: &Solution<T>, penalty: Option<f64>) -> Result<(), Failure> {
    if PENALISED.load(Ordering::Relaxed) > 0 && penalty == Some(found.value().into()) {
        let advice = "the program failed everywhere, or the penalty is better than its answers; `--penalty nan` always ranks last";
        return Err(Failure::other(format!("no point did better than the penalty: {advice}")));
    }
    Ok(())
}

pub fn warn_of_penalties() {
    let count = PENALISED.load(Ordering::Relaxed);
    if count > MOST_WARNINGS {
        tell("warning", &format!("{count} evaluations failed and were given the penalty"));
    }
}
