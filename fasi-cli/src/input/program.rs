//! The objective that `--command` stands for.

use super::ProblemFlags;
use crate::failure::{Failure, bad_input, tell};
use crate::interrupt;
use crate::platform::cluster;
use crate::simulator::Simulators;
use fasi::{Error, ErrorKind, Objective, Real, Solution, Worker};
use fasi_core::platform::{Closure, Outputs};
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

/// Failures after this many are only counted, so that they do not flood the terminal.
const MOST_WARNINGS: u64 = 3;

/// The evaluations that were given the penalty.
static PENALISED: AtomicU64 = AtomicU64::new(0);
/// Whether a copy has printed more than it was asked for, so that its answers may be for other points.
static IS_OUT_OF_STEP: AtomicBool = AtomicBool::new(false);

/// How a program is used. A worker is sent only this, because it must never run a command that came over the network.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct ProgramOptions {
    outputs: Outputs,
    timeout: Option<Duration>,
    /// The penalty is held as its bits, because JSON cannot hold NaN.
    penalty: Option<u64>,
}

/// The name of the queue that a command's searches and workers meet in.
fn handler(line: &str) -> String {
    let respelt = shlex::split(line).and_then(|words| shlex::try_join(words.iter().map(String::as_str)).ok());
    format!("--command {}", respelt.as_deref().unwrap_or(line))
}

pub fn objective(flags: &ProblemFlags) -> Result<Objective<'static, f64>, Failure> {
    let objectives = flags.objectives.unwrap_or(1).into();
    let constraints = flags.constraints.unwrap_or(0).into();
    let equalities = flags.equalities.unwrap_or(0).into();
    if objectives == 0 {
        bad_input!("--objectives must be at least 1");
    }
    let options = ProgramOptions {
        outputs: Outputs { objectives, constraints, equalities },
        timeout: flags.timeout,
        penalty: flags.penalty.map(f64::to_bits),
    };
    let line = flags.command.as_deref().unwrap_or_default();
    Ok(match cluster::current() {
        Some(cluster) => cluster.objective_with_equalities(
            &handler(line),
            serde_json::json!(options).to_string().as_bytes(),
            objectives,
            constraints,
            equalities,
        ),
        None => start(line, options)?,
    })
}

/// How many copies of a program to run. The default is one, since copies that share a file corrupt each other's
/// answers.
pub fn copies(asked: Option<usize>) -> usize {
    asked.unwrap_or_else(|| {
        tell("note", "running one copy of the program; if copies would share no file, --copies N runs N at once");
        1
    })
}

/// Has a worker run this program for the searches that name it.
pub fn offer(worker: Worker, line: &str) -> Result<Worker, Failure> {
    // The program is started once here, so that a wrong command fails at once and not in the middle of a search.
    start(line, ProgramOptions { outputs: Outputs::VALUE, timeout: None, penalty: None }).map(drop)?;
    let line = line.to_owned();
    Ok(worker
        .handler(handler(&line), move |context| start(&line, serde_json::from_slice(context).map_err(Error::input)?)))
}

fn start(
    line: &str,
    ProgramOptions { outputs, timeout, penalty }: ProgramOptions,
) -> Result<Objective<'static, f64>, Error> {
    let simulators = Simulators::new(line, outputs.count(), timeout).map_err(Error::input)?;
    let penalty = penalty.map(f64::from_bits);
    let evaluate = move |point: &[f64], numbers: &mut [f64]| {
        let Err(error) = simulators.evaluate(point, numbers) else { return Ok(()) };
        IS_OUT_OF_STEP.fetch_or(error.is_out_of_step(), Ordering::Relaxed);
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
        // A point that failed is not known to meet its constraints, so it is taken to break them all.
        numbers.fill(f64::MAX.sqrt());
        numbers[..outputs.objectives].fill(penalty);
        Ok(())
    };
    Ok(Closure::point_by_point(outputs, evaluate).into())
}

/// Splits a search's outcome into a solution to print and a failure to report. A search that failed part of the way has
/// both.
pub fn conclusion<T: Real>(
    outcome: Result<Solution<T>, Error>,
    flags: &ProblemFlags,
) -> (Option<Solution<T>>, Option<Failure>) {
    let has_penalised = PENALISED.load(Ordering::Relaxed) > 0 || cluster::current().is_some();
    let is_penalty = |found: &Solution<T>| has_penalised && flags.penalty == Some(found.value().into());
    match outcome {
        Ok(found) if is_penalty(&found) => {
            let advice = "the program failed everywhere, or the penalty is better than its answers; `--penalty nan` always ranks last";
            (None, Some(Failure::other(format!("no point did better than the penalty: {advice}"))))
        }
        Ok(found) => (Some(found), None),
        Err(error) => {
            let best = error.best_so_far().cloned().map(Solution::converted);
            let best = best.filter(|best| !is_penalty(best) && !IS_OUT_OF_STEP.load(Ordering::Relaxed));
            let failure = Failure::from(error);
            let status = if interrupt::is_aborted() { interrupt::ABORTED } else { failure.status };
            (best, Some(Failure { status, ..failure }))
        }
    }
}

pub fn warn_of_penalties() {
    let count = PENALISED.load(Ordering::Relaxed);
    if count > MOST_WARNINGS {
        tell("warning", &format!("{count} evaluations failed and were given the penalty"));
    }
}
