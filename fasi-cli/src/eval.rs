//! `fasi eval`.

use crate::arguments::Eval;
use crate::failure::{Failure, tell};
use crate::objective::Problem;
use crate::settings::Settings;
use fasi::Real;
use fasi_core::platform::DEFAULT_STEP_CAP;
use fasi_lang::Inputs;
use serde_json::json;
use std::str::FromStr;

/// Evaluates the point and gives what is to be printed.
pub fn eval<T: Real + FromStr>(eval: &Eval, problem: &Problem<T>, mut settings: Settings) -> Result<String, Failure> {
    let coordinate =
        |text: &String| text.trim().parse().map_err(|_| Failure::input(format!("--at: `{text}` is not a number")));
    let position: Vec<T> = eval.at.iter().map(coordinate).collect::<Result<_, _>>()?;
    let inputs =
        Inputs { seed: 0, iteration: 0, step_cap: settings.count("step_cap")?.unwrap_or(DEFAULT_STEP_CAP), member: 0 };
    let cpu = settings.cpu()?;
    settings.finish("--set")?;
    let value = problem.objective.evaluate_batch(&position, position.len(), inputs, &cpu)?[0];
    if !eval.common.json {
        return Ok(format!("{value:?}"));
    }
    Ok(json!({ "value": json_number(value) }).to_string())
}

/// An objective's value for JSON, with a warning if JSON cannot hold it.
pub fn json_number<T: Real>(value: T) -> f64 {
    let value: f64 = value.into();
    if !value.is_finite() {
        tell("warning", &format!("the value is {value}, which JSON writes as null"));
    }
    value
}
