//! `fasi eval`.

use crate::arguments::Eval;
use crate::failure::Failure;
use crate::objective::Problem;
use crate::platform;
use crate::report::json_number;
use crate::settings::Settings;
use fasi::Real;
use fasi_core::platform::DEFAULT_STEP_CAP;
use fasi_lang::Inputs;
use serde_json::json;
use std::str::FromStr;

/// Evaluates the point and gives what is to be printed.
pub fn eval<T: Real + FromStr>(eval: &Eval, problem: &Problem<T>, mut settings: Settings) -> Result<String, Failure> {
    let objective = problem.bind(&eval.common, &mut settings)?;
    let coordinate =
        |text: &String| text.trim().parse().map_err(|_| Failure::input(format!("--at: `{text}` is not a number")));
    let position: Vec<T> = eval.at.iter().map(coordinate).collect::<Result<_, _>>()?;
    let inputs =
        Inputs { seed: 0, iteration: 0, step_cap: settings.count("step_cap")?.unwrap_or(DEFAULT_STEP_CAP), member: 0 };
    let platform = platform::open(&eval.common.place, None, settings)?;
    let value = objective.evaluate_batch(&position, position.len(), inputs, &platform)?[0];
    if !eval.common.json {
        return Ok(format!("{value:?}"));
    }
    Ok(json!({ "value": json_number(value) }).to_string())
}
