//! Sees each evaluation of a closure. A search hears only of whole iterations.

use super::objective::{Body, Closure, Objective};
use super::scorer::Scorer;
use crate::outcome::{Error, ErrorKind, EvaluatedPoint, Score};
use crate::real::Real;
use std::sync::{Arc, Mutex, PoisonError};

/// The same closure, which also shows `observe` each point and its outputs. They are NaN where a failure left none.
pub(crate) fn observed<'a, T: Real>(
    inner: Closure<'a, T>,
    observe: impl Fn(&[T], &[T]) + Send + Sync + 'a,
) -> Closure<'a, T> {
    let Closure { call, outputs: shape, is_proxy } = inner;
    let call = move |points: &[T], dims: usize, inputs, outputs: &mut [T]| {
        outputs.fill(T::nearest(f64::NAN));
        let outcome = call(points, dims, inputs, outputs);
        points.chunks_exact(dims).zip(outputs.chunks_exact(shape.count())).for_each(|(point, row)| observe(point, row));
        outcome
    };
    Closure { call: Arc::new(call), outputs: shape, is_proxy }
}

/// The best that a closure has given. It takes a lock for each point, and so is for those that are dear and may fail.
#[derive(Clone, Default)]
pub struct BestSeen(Arc<Mutex<Seen>>);

#[derive(Default)]
struct Seen {
    best: Option<EvaluatedPoint>,
    evaluations: u64,
}

impl BestSeen {
    /// The same objective. If it is a closure with one value to optimise, this sees its evaluations.
    pub(crate) fn watch<'a, T: Real>(&self, objective: Objective<'a, T>, scorer: Scorer) -> Objective<'a, T> {
        let closure = match objective.0 {
            Body::Closure(closure) if closure.outputs.objectives == 1 => closure,
            other => return Objective(other),
        };
        let shared = self.0.clone();
        let observe = move |position: &[T], outputs: &[T]| {
            let score = scorer.score(outputs);
            let mut seen = shared.lock().unwrap_or_else(PoisonError::into_inner);
            seen.evaluations += u64::from(score != Score::WORST);
            if score < seen.best.as_ref().map_or(Score::WORST, |best| best.score) {
                seen.best = Some(scorer.evaluated_point(position, outputs));
            }
        };
        observed(closure, observe).into()
    }

    /// Adds what was found in the iteration that failed to a search's best so far.
    pub fn complete(&self, mut error: Error) -> Error {
        // What was evaluated only to refuse a checkpoint is no result.
        if error.kind() == ErrorKind::InvalidInput {
            return error;
        }
        let seen = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((so_far, best)) = error.so_far_mut().zip(seen.best.as_ref()) {
            so_far.evaluations = so_far.evaluations.max(seen.evaluations);
            if best.score <= so_far.score() {
                so_far.set_best(best);
            }
        }
        error
    }
}
