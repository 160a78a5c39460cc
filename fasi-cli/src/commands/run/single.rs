//! `fasi run`, for one search.

use crate::arguments::Run;
use crate::failure::{Failure, tell};
use crate::objective::Problem;
use crate::outputs::{Outputs, kinds};
use crate::plot::PlotFile;
use crate::settings::{Settings, given};
use crate::variables::Variables;
use crate::{checkpoint, command, interrupt, outputs, platform, print, progress, report, search, sheets};
use fasi::{Checkpoint, Real, Search, Solution};
use fasi_core::platform::BestSeen;
use std::path::PathBuf;

/// Runs the search and prints its result, or its best so far if it fails.
pub fn run<T: Real>(run: &Run, problem: &Problem<T>, mut settings: Settings) -> Result<(), Failure> {
    let best_seen = BestSeen::default();
    let objective = best_seen.watch(problem.bind(&run.common, &mut settings)?, run.maximize);
    let variables = Variables::of(run, problem)?;
    let mut search = search::describe(run, objective, &variables, &mut settings)?;
    let mut outputs = Outputs::new(run.inputs(), run.force);
    let history = outputs.optional(run.history.as_deref(), kinds::history(&variables.labels()))?;
    let plot = PlotFile::optional(run.plot.as_deref(), &mut outputs)?;
    let saved = checkpoint::claim(run, &mut outputs)?;
    if plot.is_some() || history.is_some() {
        search = search.history();
    }
    let platform = platform::open(&run.common.place, command::threads(run), settings)?;
    let checkpoint = saved.as_ref().map(|file| checkpoint::begin(run, file)).transpose()?;
    // The flags no longer say what the population is, if an earlier budget chose it.
    let population = checkpoint.as_ref().and_then(Checkpoint::stored_population);
    let search = given(search, checkpoint, Search::checkpoint);
    let is_noisy = search.is_noisy();
    let search = given(search, progress::bar(run), Search::on_progress).interrupt_with(interrupt::flag());
    let outcome = search.run(&platform).map_err(|error| best_seen.complete(error));
    let (found, failure) = command::conclusion(outcome, &run.common);
    let Some(found) = found else { return failure.map_or(Ok(()), Err) };
    let printed = if run.common.json {
        let mut object = report::solution(&found, failure.as_ref(), &variables, population);
        object.extend(report::place(&run.common.place, &platform));
        print(&serde_json::Value::from(object).to_string())
    } else {
        print(&report::text(&found, &variables, &platform, population))
    };
    if !found.is_feasible() {
        tell("warning", "no feasible point was found; this one breaks its constraints the least");
    }
    let sheet = if found.front().is_empty() { sheets::history } else { sheets::front };
    outputs::all([
        failure.map_or(Ok(()), |failure| Err(with_best(failure, &found, is_noisy))),
        printed,
        outputs::write(history.as_ref(), || sheet(&found, &variables)),
        plot.map_or(Ok(()), |plot| draw(&plot, run, &found)),
    ])
}

fn with_best<T: Real>(failure: Failure, found: &Solution<T>, is_noisy: bool) -> Failure {
    let remark = if is_noisy { ", which is not a fresh mean and may be a lucky draw" } else { "" };
    Failure { message: format!("{}\nthe best so far was {:?}{remark}", failure.message, found.value()), ..failure }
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
