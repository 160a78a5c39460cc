//! `fasi run` with `--runs` or `--group-by`: many searches, and a row for each.

use crate::arguments::Run;
use crate::failure::{Failure, bad_input, tell};
use crate::objective::{Case, Problem};
use crate::report::{self, object};
use crate::settings::Settings;
use crate::{platform, print, search};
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
    let (bounds, repeats) = (search::bounds(run, problem)?, run.runs.unwrap_or(1));
    let (count, dims) = (repeats.saturating_mul(cases.len()), bounds.dims());
    if !(1..=MOST_RUNS).contains(&count) {
        bad_input!("a batch has from 1 to {MOST_RUNS} runs, not {count}");
    }
    if count.saturating_mul(dims) > MOST_COORDINATES {
        bad_input!("{count} runs of {dims} variables are too many: the limit is {MOST_COORDINATES} variables in all");
    }
    let Some(first) = cases.iter().find_map(|case| case.objective.as_ref().ok()) else {
        return cases.into_iter().try_for_each(|case| case.objective.map(drop));
    };
    let search = search::describe(run, first.clone(), bounds, &mut settings)?;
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
        let mut fields = object([("runs", rows.iter().map(json_row).collect())]);
        fields.extend(report::place(&run.common.place, &platform));
        print(&Value::from(fields).to_string())?;
    } else {
        print(csv_table(&rows, dims).map_err(Failure::other)?.trim_end())?;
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

fn json_row<T: Real>(Row { group, seed, outcome }: &Row<'_, T>) -> Value {
    let mut fields = group.map(|group| object([("group", json!(group))])).unwrap_or_default();
    fields.extend(match outcome {
        Ok(found) => report::solution(found),
        Err(failure) => object([("seed", json!(seed)), ("error", json!(failure.message))]),
    });
    fields.into()
}

fn csv_table<T: Real>(rows: &[Row<'_, T>], dims: usize) -> csv::Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut header: Vec<String> =
        rows[0].group.map(|_| "group").into_iter().chain(["seed", "value"]).map(String::from).collect();
    header.extend(
        (1..=dims).map(|dim| format!("x{dim}")).chain(["evaluations", "iterations", "stop", "error"].map(String::from)),
    );
    writer.write_record(&header)?;
    for Row { group, seed, outcome } in rows {
        let mut cells: Vec<String> = group.map(as_text).into_iter().chain([seed.to_string()]).collect();
        if let Ok(found) = outcome {
            cells.extend([found.value()].iter().chain(found.position()).map(|number| format!("{number:?}")));
            cells.extend([found.evaluations().to_string(), found.iterations().to_string(), found.stop().to_string()]);
        }
        cells.resize(header.len() - 1, String::new());
        cells.push(outcome.as_ref().err().map(|failure| as_text(&failure.message)).unwrap_or_default());
        writer.write_record(&cells)?;
    }
    writer.flush()?;
    Ok(String::from_utf8_lossy(writer.get_ref()).into_owned())
}

/// Keeps a user's text from being a formula in a spreadsheet or a command to a terminal.
fn as_text(text: &str) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    is_formula.then_some('\'').into_iter().chain(text.chars().map(|c| if c.is_control() { ' ' } else { c })).collect()
}
