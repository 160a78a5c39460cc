//! `fasi run`, for one search.

use crate::arguments::{AlgorithmName, Run};
use crate::failure::{Failure, tell};
use crate::objective::Problem;
use crate::outputs::{Outputs, kinds};
use crate::plot::PlotFile;
use crate::settings::{Settings, given};
use crate::variables::Variables;
use crate::{command, interrupt, outputs, platform, print, progress, report, search, sheets};
use fasi::{Checkpoint, ErrorKind, Platform, Real, Search, Solution};
use fasi_core::output::checkpoint_kind;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// A program may fail at any time, and its evaluations cost far more than a checkpoint.
const PROGRAM_INTERVAL: Duration = Duration::from_secs(1);

/// Runs the search and prints its result. Its files come after that, so that a full disk does not lose it.
pub fn run<T: Real>(run: &Run, problem: &Problem<T>, mut settings: Settings) -> Result<(), Failure> {
    let (objective, variables) = (problem.bind(&run.common, &mut settings)?, Variables::of(run, problem)?);
    let has_horizon = run.common.set.iter().any(|assignment| assignment.name == "horizon");
    let mut search = search::describe(run, objective, &variables, &mut settings)?;
    let mut outputs = Outputs::new(run.inputs(), run.force);
    let history = outputs.optional(run.history.as_deref(), kinds::history(&variables.labels()))?;
    let plot = PlotFile::optional(run.plot.as_deref(), &mut outputs)?;
    let saved = outputs.optional(run.checkpoint.as_deref(), checkpoint_kind())?;
    if plot.is_some() || run.history.is_some() {
        search = search.history();
    }
    if let Some(path) = &run.checkpoint {
        let checkpoint = Checkpoint::new(path).label(run.common.command.as_deref().unwrap_or_default());
        let interval = run.checkpoint_every.or(run.common.command.as_ref().map(|_| PROGRAM_INTERVAL));
        search = search.checkpoint(given(checkpoint, interval, Checkpoint::every));
    }
    let platform = platform::open(&run.common.place, run.threads, settings)?;
    // Only `--force` lets another kind of file come this far.
    if let Some(file) = saved.filter(|file| file.is_foreign().is_ok_and(|is_foreign| is_foreign)) {
        file.write(&[])?;
    }
    if let Some(path) = run.checkpoint.as_ref().filter(|path| path.metadata().is_ok_and(|file| file.len() > 0)) {
        tell(
            "note",
            &format!(
                "{} exists, so the search goes on from it if it can; the limits count from the search's start",
                path.display()
            ),
        );
    }
    if run.checkpoint.is_some() && run.algorithm == Some(AlgorithmName::Qpso) && !has_horizon {
        tell(
            "note",
            "QPSO cools over the budget that it begins with; to run one search in parts, give each `--set horizon=N`, where N is the iterations of all",
        );
    }
    let found = solve(given(search, progress::bar(run), Search::on_progress), run, &platform)?;
    let printed = if run.common.json {
        let mut object = report::solution(&found, &variables);
        object.extend(report::place(&run.common.place, &platform));
        print(&serde_json::Value::from(object).to_string())
    } else {
        print(&report::text(&found, &variables, &platform))
    };
    if !found.is_feasible() {
        tell("warning", "no feasible point was found; this one breaks its constraints the least");
    }
    let sheet = if found.front().is_empty() { sheets::history } else { sheets::front };
    let written = outputs::write(history.as_ref(), || sheet(&found, &variables));
    outputs::all([printed, written, plot.map_or(Ok(()), |plot| draw(&plot, run, &found))])
}

/// If a program fails, the error has the best that it had reached.
fn solve<T: Real>(search: Search<'static, T>, run: &Run, platform: &impl Platform) -> Result<Solution<T>, Failure> {
    let search = search.interrupt_with(interrupt::flag());
    if run.common.command.is_none() {
        return Ok(search.run(platform)?);
    }
    let best = Arc::new(Mutex::new(String::new()));
    let seen = best.clone();
    let outcome = search
        .on_iteration(move |so_far| {
            let (value, position) = (so_far.value(), sheets::numbers(so_far.position()).join(","));
            let label = if so_far.is_feasible() { "" } else { ", which is infeasible" };
            *seen.lock().unwrap_or_else(PoisonError::into_inner) =
                format!("\nthe best so far was {value:?} at {position}{label}");
            ControlFlow::Continue(())
        })
        .run(platform);
    let found = outcome.map_err(|error| {
        let best = best.lock().unwrap_or_else(PoisonError::into_inner);
        let message = format!("{error}{}", if error.kind() == ErrorKind::Objective { best.as_str() } else { "" });
        Failure {
            message,
            status: if interrupt::is_aborted() { interrupt::ABORTED } else { Failure::from(error).status },
        }
    })?;
    command::check_not_penalised(&found, run.common.penalty).map(|()| found)
}

impl Run {
    /// The files that it may read. Any word of a `--command` may be one, as may what follows `=` in a word.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let common = &self.common;
        let words = common.command.as_deref().and_then(shlex::split).unwrap_or_default();
        let values = words.iter().filter_map(|word| Some(word.split_once('=')?.1));
        let data = common.data.iter().map(|assignment| crate::tables::split_source(&assignment.value).0);
        let named = words.iter().map(String::as_str).chain(values).chain(data).chain(common.objective.as_deref());
        named.map(PathBuf::from).chain(self.params.clone()).chain(common.place.xclbin.clone()).collect()
    }
}

fn draw<T: Real>(plot: &PlotFile, run: &Run, found: &Solution<T>) -> Result<(), Failure> {
    let title = run.common.objective.as_deref().or(run.common.command.as_deref()).unwrap_or_default();
    if !found.front().is_empty() {
        let points: Vec<Vec<f64>> = found.front().iter().map(|point| report::widened(&point.values)).collect();
        return plot.front(title, &[], &points);
    }
    let mut points: Vec<_> = found
        .history()
        .iter()
        .map(|step| (step.evaluations, step.value.into(), step.violation == T::default()))
        .collect();
    points.extend(points.last().map(|&(_, value, is_feasible)| (found.evaluations(), value, is_feasible)));
    plot.convergence(title, "best value", &points)
}
