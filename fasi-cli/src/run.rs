//! `fasi run`, for one search.

use crate::arguments::Run;
use crate::failure::Failure;
use crate::objective::Problem;
use crate::settings::{Settings, given};
use crate::{platform, progress, report, search};
use fasi::{Real, Search};

/// Runs the search and gives what is to be printed.
pub fn run<T: Real>(run: &Run, problem: &Problem<T>, mut settings: Settings) -> Result<String, Failure> {
    let objective = problem.bind(&run.common, &mut settings)?;
    let search = search::describe(run, objective, search::bounds(run, problem)?, &mut settings)?;
    let platform = platform::open(&run.common.place, run.threads, settings)?;
    let found = given(search, progress::bar(run), Search::on_progress).run(&platform)?;
    if !run.common.json {
        return Ok(report::text(&found, &platform));
    }
    let mut object = report::solution(&found);
    object.extend(report::place(&run.common.place, &platform));
    Ok(serde_json::Value::from(object).to_string())
}
