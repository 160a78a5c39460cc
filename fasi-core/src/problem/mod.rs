//! What is to be solved: an objective with its outputs, the variables with their bounds and scales, and how points rank.

mod bounds;
mod derivatives;
mod domain;
mod fusion;
mod objective;
mod observe;
mod stages;
mod transform;

pub use bounds::{Bounds, Region, Scale};
pub(crate) use derivatives::{Derivatives, Mode, Order};
pub(crate) use domain::{Domain, Start};
pub(crate) use fusion::Fuser;
pub use objective::{
    Body, BoundKernel, Closure, DEFAULT_STEP_CAP, Dims, Objective, Output, empty_objective, from_fn, reload,
};
pub use observe::BestSeen;
pub(crate) use observe::observed;
pub use transform::{Decoder, Ranking, Transform};

use crate::outcome::{EvaluatedPoint, Score};
use crate::real::{Real, widened};
use fasi_lang::Outputs;

/// The problem of one run. This is what may differ between the solves of a solver, or the runs of a batch.
#[derive(Clone)]
pub(crate) struct Problem<'a, T: Real> {
    pub objective: Objective<'a, T>,
    pub domain: Domain<T>,
    pub start: Start,
    pub is_maximised: bool,
}

impl<T: Real> Problem<'_, T> {
    pub fn dims(&self) -> usize {
        self.domain.dims()
    }

    pub fn outputs(&self) -> Outputs {
        self.objective.body().outputs()
    }

    /// What lies between a swarm and the objective.
    pub fn transform(&self) -> Transform<'_, T> {
        let ranking = Ranking { is_maximised: self.is_maximised, is_constrained: self.outputs().constraints > 0 };
        Transform { decoder: self.domain.decoder(), ranking }
    }

    /// How a point with these outputs ranks on the host. Of several objectives, the first decides.
    pub fn score<U: Real>(&self, outputs: &[U]) -> Score {
        let (values, constraints) = outputs.split_at(self.outputs().objectives);
        let is_defined = values.iter().all(|value| Score::new(*value, &[], self.is_maximised) != Score::WORST);
        if is_defined { Score::new(values[0], constraints, self.is_maximised) } else { Score::WORST }
    }

    pub fn evaluated_point<U: Real>(&self, position: &[T], outputs: &[U]) -> EvaluatedPoint {
        let (values, constraints) = outputs.split_at(self.outputs().objectives);
        EvaluatedPoint {
            position: widened(position),
            values: widened(values),
            constraints: widened(constraints),
            score: self.score(outputs),
        }
    }
}
