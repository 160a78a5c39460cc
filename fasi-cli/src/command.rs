//! The objective that `--command` stands for.

use crate::arguments::Common;
use crate::failure::{Failure, bad_input, tell};
use crate::simulator::Simulators;
use crate::{cluster, interrupt};
use fasi::{Error, ErrorKind, Objective, Real, Solution, Worker};
use fasi_core::platform::{Closure, Outputs};
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// Later failures are only counted.
const MOST_WARNINGS: u64 = 3;

/// The evaluations that were given the penalty.
static PENALISED: AtomicU64 = AtomicU64::new(0);

/// How a program is used. A worker is sent this, and never the command.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Terms {
    outputs: Outputs,
    timeout: Option<Duration>,
    /// As bits, since JSON has no NaN.
    penalty: Option<u64>,
}

/// The name of the queue that a command's searches and workers meet in.
fn handler(line: &str) -> String {
    let respelt = shlex::split(line).and_then(|words| shlex::try_join(words.iter().map(String::as_str)).ok());
    format!("--command {}", respelt.as_deref().unwrap_or(line))
}

pub fn objective(common: &Common) -> Result<Objective<'static, f64>, Failure> {
    let (objectives, constraints) = (common.objectives.unwrap_or(1).into(), common.constraints.unwrap_or(0).into());
    if objectives == 0 {
        bad_input!("--objectives must be at least 1");
    }
    let terms = Terms {
        outputs: Outputs { objectives, constraints },
        timeout: common.timeout,
        penalty: common.penalty.map(f64::to_bits),
    };
    let line = common.command.as_deref().unwrap_or_default();
    Ok(match cluster::current() {
        Some(cluster) => {
            cluster.objective(&handler(line), serde_json::json!(terms).to_string().as_bytes(), objectives, constraints)
        }
        None => start(line, terms)?,
    })
}

/// Has a worker run this program for the searches that name it.
pub fn offer(worker: Worker, line: &str) -> Result<Worker, Failure> {
    // A program that cannot start is found now.
    start(line, Terms { outputs: Outputs::VALUE, timeout: None, penalty: None }).map(drop)?;
    let line = line.to_owned();
    Ok(worker
        .handler(handler(&line), move |context| start(&line, serde_json::from_slice(context).map_err(Error::input)?)))
}

fn start(line: &str, Terms { outputs, timeout, penalty }: Terms) -> Result<Objective<'static, f64>, Error> {
    let (simulators, penalty) =
        (Simulators::new(line, outputs.count(), timeout).map_err(Error::input)?, penalty.map(f64::from_bits));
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
    Ok(Closure::point_by_point(outputs, evaluate).into())
}

/// The penalty is not a result.
pub fn check_not_penalised<T: Real>(found: &Solution<T>, penalty: Option<f64>) -> Result<(), Failure> {
    if (PENALISED.load(Ordering::Relaxed) > 0 || cluster::current().is_some()) && penalty == Some(found.value().into())
    {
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
