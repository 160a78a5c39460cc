//! `fasi eval`.

use crate::arguments::Eval;
use crate::failure::Failure;
use crate::objective::Problem;
use crate::platform;
use crate::report::{json_number, widened};
use crate::settings::Settings;
use crate::sheets::numbers;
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
    let (outputs, shape) = (
        objective.evaluate_batch(&position, position.len(), inputs, &platform)?,
        objective.body_for(position.len())?.outputs(),
    );
    if !eval.common.json {
        return Ok(numbers(&outputs).join(","));
    }
    let mut report = json!({ "value": json_number(outputs[0]) });
    let (values, constraints) = outputs.split_at(shape.objectives);
    if values.len() > 1 {
        report["values"] = json!(widened(values));
    }
    if !constraints.is_empty() {
        report["constraints"] = json!(widened(constraints));
        report["feasible"] = json!(constraints.iter().all(|constraint| *constraint <= T::default()));
    }
    Ok(report.to_string())
}
