//! Turns an objective's outputs into a score, on the host.

use crate::outcome::{Error, ErrorDetail, EvaluatedPoint, Score, require};
use crate::real::{Real, widened};
use fasi_lang::Outputs;

/// How far from 0 an equality may be, given what the user asked for, if anything.
///
/// It is rounded down to `T`, so that the host and the lanes agree on which points meet it.
pub fn equality_tolerance<T: Real>(asked: Option<f64>) -> Result<f64, Error> {
    let tolerance = asked.unwrap_or(if T::TYPE.is_wide() { 1e-6 } else { 1e-4 });
    require!(
        ErrorDetail::setting("equality_tolerance") => tolerance.is_finite() && tolerance >= 0.0,
        "equality_tolerance must be finite and at least 0, not {tolerance}"
    );
    Ok(T::at_most(tolerance).into())
}

/// All that decides how a point ranks, besides its outputs.
#[derive(Clone, Copy)]
pub(crate) struct Scorer {
    pub outputs: Outputs,
    pub is_maximised: bool,
    pub equality_tolerance: f64,
}

impl Scorer {
    /// Of several objectives, the first decides.
    pub fn score<T: Real>(self, outputs: &[T]) -> Score {
        let (values, constraints, equalities) = self.outputs.split(outputs);
        if values.iter().any(|value| Score::new(*value, &[], self.is_maximised) == Score::WORST) {
            return Score::WORST;
        }
        let excess = |equality: &T| (*equality).into().abs() - self.equality_tolerance;
        let constraints = constraints.iter().map(|constraint| (*constraint).into());
        Score::under(values[0].into(), constraints.chain(equalities.iter().map(excess)), self.is_maximised)
    }

    pub fn evaluated_point<T: Real, U: Real>(self, position: &[T], outputs: &[U]) -> EvaluatedPoint {
        let (values, constraints) = outputs.split_at(self.outputs.objectives);
        EvaluatedPoint {
            position: widened(position),
            values: widened(values),
            constraints: widened(constraints),
            score: self.score(outputs),
        }
    }
}
