//! `fasi run`, for one search.

use super::{Run, checkpoint, progress, search};
use crate::failure::{Failure, tell};
use crate::input::problem::Problem;
use crate::input::program;
use crate::output::files::{self, OutputFiles};
use crate::output::plot::PlotFile;
use crate::output::{kinds, print, report, tabular};
use crate::settings::{Settings, given};
use crate::{interrupt, platform};
use fasi::{Checkpoint, Real, Search, Solution};
use fasi_core::platform::BestSeen;

/// Runs the search and prints its result, or its best so far if it fails.
pub fn run<T: Real>(run: &Run, problem: &Problem<T>, mut settings: Settings) -> Result<(), Failure> {
    let best_seen = BestSeen::default();
    let objective = problem.bind(&run.problem, &mut settings)?;
    let variables = run.variables_of(problem)?;
    let mut search = search::describe(run, objective, &variables, &mut settings)?.watched_by(&best_seen)?;
    let mut outputs = OutputFiles::new(run.inputs(), run.force);
    let history = outputs.optional(run.history.as_deref(), kinds::history(&variables.labels()))?;
    let plot = run.plot.claim(&mut outputs)?;
    let saved = checkpoint::claim(run, &mut outputs)?;
    if plot.is_some() || history.is_some() {
        search = search.history();
    }
    let platform = platform::open(&run.place, run.local_threads(), settings)?;
    let checkpoint = saved.as_ref().map(|file| checkpoint::begin(run, file)).transpose()?;
    // A resumed search keeps the population that its first budget chose, so the flags alone would not repeat it.
    let population = checkpoint.as_ref().and_then(Checkpoint::stored_population);
    let search = given(search, checkpoint, Search::checkpoint);
    let is_noisy = search.is_noisy();
    let search = given(search, progress::bar(run), Search::on_progress).interrupt_with(interrupt::flag());
    let outcome = search.run(&platform).map_err(|error| best_seen.complete(error));
    let (found, failure) = program::conclusion(outcome, &run.problem);
    let Some(found) = found else { return failure.map_or(Ok(()), Err) };
    let printed = if run.format.json {
        let mut object = report::solution(&found, failure.as_ref(), &variables, population);
        object.extend(report::place(&run.place, &platform));
        print(&serde_json::Value::from(object).to_string())
    } else {
        print(&report::text(&found, &variables, &platform, population))
    };
    if !found.is_feasible() {
        tell("warning", "no feasible point was found; this one breaks its constraints the least");
    }
    let sheet = if found.front().is_empty() { tabular::history } else { tabular::front };
    files::all([
        failure.map_or(Ok(()), |failure| Err(with_best(failure, &found, is_noisy))),
        printed,
        files::write(history.as_ref(), || sheet(&found, &variables)),
        plot.map_or(Ok(()), |plot| draw(&plot, run, &found)),
    ])
}

fn with_best<T: Real>(failure: Failure, found: &Solution<T>, is_noisy: bool) -> Failure {
    let remark = if is_noisy { ", which is not a fresh mean and may be a lucky draw" } else { "" };
    Failure { message: format!("{}\nthe best so far was {:?}{remark}", failure.message, found.value()), ..failure }
}

fn draw<T: Real>(plot: &PlotFile, run: &Run, found: &Solution<T>) -> Result<(), Failure> {
    let title = run.problem.objective.as_deref().or(run.problem.command.as_deref()).unwrap_or_default();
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
