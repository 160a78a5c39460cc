//! `fasi run` with `--runs` or `--group-by`: many searches, and a row for each.

use crate::arguments::Run;
use crate::failure::{Failure, bad_input, tell};
use crate::objective::{Case, Problem};
use crate::report::{self, object};
use crate::settings::Settings;
use crate::sheets::{as_text, names, numbers, objective_names, sheet};
use crate::variables::Variables;
use crate::{interrupt, platform, print, search};
use fasi::{BatchRun, Real, Solution};
use fasi_core::platform::fresh_seed;
use serde_json::{Value, json};

const MOST_RUNS: usize = 1_000_000;
/// Each run keeps its bounds and its result on the host.
const MOST_COORDINATES: usize = 100_000_000;

struct Row<'a, T> {
    group: Option<&'a str>,
    seed: u64,
    outcome: Result<Solution<T>, Failure>,
}

/// Prints every row, and fails only if every run did.
pub fn run<T: Real>(run: &Run, problem: &Problem<T>, mut settings: Settings) -> Result<(), Failure> {
    let cases = problem.bind_each(&run.common, run.group_by.as_deref(), &mut settings)?;
    let (variables, repeats) = (Variables::of(run, problem)?, run.runs.unwrap_or(1));
    let (count, dims) = (repeats.saturating_mul(cases.len()), variables.bounds.dims());
    if !(1..=MOST_RUNS).contains(&count) {
        bad_input!("a batch has from 1 to {MOST_RUNS} runs, not {count}");
    }
    if count.saturating_mul(dims) > MOST_COORDINATES {
        bad_input!("{count} runs of {dims} variables are too many: the limit is {MOST_COORDINATES} variables in all");
    }
    let Some(first) = cases.iter().find_map(|case| case.objective.as_ref().ok()) else {
        return cases.into_iter().try_for_each(|case| case.objective.map(drop));
    };
    let search = search::describe(run, first.clone(), &variables, &mut settings)?.interrupt_with(interrupt::flag());
    let platform = platform::open(&run.common.place, run.threads, settings)?;
    let first_seed = run.seed.unwrap_or_else(fresh_seed);
    let planned =
        || cases.iter().flat_map(|case| (0..repeats as u64).map(move |repeat| (case, first_seed.wrapping_add(repeat))));
    let runs = planned()
        .filter_map(|(case, seed)| Some(BatchRun::default().objective(case.objective.clone().ok()?).seed(seed)));
    let mut results = search.run_batch(runs, &platform)?.into_iter();
    let rows: Vec<Row<'_, T>> = planned()
        .map(|(Case { group, objective }, seed)| {
            let result = |_| results.next().expect("each run has a result").map_err(Failure::from);
            Row { group: group.as_deref(), seed, outcome: objective.as_ref().map_err(Failure::clone).and_then(result) }
        })
        .collect();
    if run.common.json {
        let mut fields = object([("runs", rows.iter().map(|row| json_row(row, &variables)).collect())]);
        fields.extend(report::place(&run.common.place, &platform));
        print(&Value::from(fields).to_string())?;
    } else {
        print(csv_table(&rows, &variables).trim_end())?;
    }
    let failures: Vec<&Failure> = rows.iter().filter_map(|row| row.outcome.as_ref().err()).collect();
    match failures.first() {
        Some(first) if failures.len() == count => {
            Err(Failure { message: format!("every run failed: {}", first.message), ..**first })
        }
        Some(_) => {
            tell("warning", &format!("{} of {count} runs failed; their rows say why", failures.len()));
            Ok(())
        }
        None => Ok(()),
    }
}

fn json_row<T: Real>(Row { group, seed, outcome }: &Row<'_, T>, variables: &Variables) -> Value {
    let mut fields = group.map(|group| object([("group", json!(group))])).unwrap_or_default();
    fields.extend(match outcome {
        Ok(found) => report::solution(found, variables),
        Err(failure) => object([("seed", json!(seed)), ("error", json!(failure.message))]),
    });
    fields.into()
}

fn csv_table<T: Real>(rows: &[Row<'_, T>], variables: &Variables) -> String {
    let found = || rows.iter().filter_map(|row| row.outcome.as_ref().ok());
    let (is_constrained, is_noisy) =
        (found().any(|found| !found.constraints().is_empty()), found().any(|found| found.standard_error().is_some()));
    let objectives = found().find_map(|found| Some(found.front().first()?.values.len()));
    let optional = |is_there: bool, cell: String| Vec::from_iter(is_there.then_some(cell));
    let header = [
        optional(rows[0].group.is_some(), "group".to_owned()),
        names(["seed"]),
        objectives.map_or_else(|| names(["value"]), objective_names),
        optional(is_noisy, "standard_error".to_owned()),
        optional(is_constrained, "feasible".to_owned()),
        variables.labels(),
        names(["evaluations", "iterations", "stop", "error"]),
    ]
    .concat();
    let lines = rows.iter().flat_map(|Row { group, seed, outcome }| {
        let mut start: Vec<String> = group.map(as_text).into_iter().chain([seed.to_string()]).collect();
        let found = match outcome {
            Ok(found) => found,
            Err(failure) => {
                start.resize(header.len() - 1, String::new());
                return vec![[start, vec![as_text(&failure.message)]].concat()];
            }
        };
        let line = |values: &[T], position: &[T]| {
            let error = optional(is_noisy, format!("{:?}", found.standard_error().unwrap_or_default()));
            let counts =
                vec![found.evaluations().to_string(), found.iterations().to_string(), found.stop().to_string()];
            [
                start.clone(),
                numbers(values),
                error,
                optional(is_constrained, found.is_feasible().to_string()),
                numbers(position),
                counts,
            ]
            .concat()
        };
        match found.front() {
            [] => vec![line(&[found.value()], found.position())],
            front => front.iter().map(|point| line(&point.values, &point.position)).collect(),
        }
    });
    sheet(&header, lines)
}
