//! The objectives that a worker has fetched, and what it does with an item.

use crate::wire::{Blob, Item, Points, Work, check_outputs, decode, encode};
use crate::{failure, lock};
use fasi_core::platform::{AnyPlatform, Encoded, Evaluate, received_run, received_search, require};
use fasi_core::{Error, Objective, Real, Solution};
use fasi_lang::ir::Type;
use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

/// So many searches can take turns with nothing fetched or compiled twice.
const MOST_KEPT: usize = 8;

/// Gives an `Objective` of either type.
pub type Handler = Box<dyn Fn(&[u8]) -> Result<Box<dyn Any>, Error> + Send + Sync>;

pub fn handler<T: Real>(
    build: impl Fn(&[u8]) -> Result<Objective<'static, T>, Error> + Send + Sync + 'static,
) -> Handler {
    Box::new(move |context| Ok(Box::new(build(context)?)))
}

pub enum Loaded {
    Single(Ready<f32>),
    Double(Ready<f64>),
}

pub enum Ready<T: Real> {
    Points(Objective<'static, T>),
    Runs { search: Encoded, objectives: Vec<Objective<'static, T>>, runs: Vec<(usize, Encoded)> },
}

/// The most recent last.
#[derive(Default)]
pub struct ObjectiveCache(Mutex<VecDeque<(String, Arc<Loaded>)>>);

impl ObjectiveCache {
    /// The outer error is the fetch's, which another try may mend. The inner one is final.
    pub fn load(
        &self,
        hash: &str,
        handler: Option<&Handler>,
        fetch: impl FnOnce() -> Result<Vec<u8>, Error>,
    ) -> Result<Result<Arc<Loaded>, Error>, Error> {
        // Two handlers may be given the same context.
        let key = format!("{hash} {:?}", handler.map(std::ptr::from_ref));
        // The other slots wait here, so that only one fetches.
        let mut kept = lock(&self.0);
        let loaded = match kept.iter().position(|(known, _)| *known == key).and_then(|place| kept.remove(place)) {
            Some((_, loaded)) => Ok(loaded),
            None => decode("an objective", &fetch()?).and_then(|blob| Loaded::new(blob, handler)).map(Arc::new),
        };
        kept.extend(loaded.iter().map(|loaded| (key.clone(), loaded.clone())));
        let excess = kept.len().saturating_sub(MOST_KEPT);
        kept.drain(..excess);
        Ok(loaded)
    }
}

impl Loaded {
    fn new(Blob { real, work }: Blob, handler: Option<&Handler>) -> Result<Loaded, Error> {
        match real {
            Type::F32 => Ready::new(work, handler).map(Loaded::Single),
            _ => Ready::new(work, handler).map(Loaded::Double),
        }
    }
}

impl<T: Real> Ready<T> {
    fn new(work: Work, handler: Option<&Handler>) -> Result<Self, Error> {
        Ok(match (work, handler) {
            (Work::Kernel(code, data), None) => Ready::Points(code.verified(data)?.into()),
            (Work::Handler { context, outputs }, Some(build)) => {
                check_outputs(outputs)?;
                let objective = build(&context)?
                    .downcast::<Objective<'static, T>>()
                    .ok()
                    .filter(|objective| objective.body().outputs() == outputs);
                Ready::Points(
                    *objective.ok_or_else(|| {
                        failure("its handler has another float type, or gives another count of numbers")
                    })?,
                )
            }
            (Work::Runs { search, codes, objectives, runs }, None) => {
                let is_whole = objectives.iter().all(|(code, _)| *code < codes.len())
                    && runs.iter().all(|(objective, _)| *objective < objectives.len());
                require!(is_whole, "a batch is malformed");
                let objectives = objectives.into_iter().map(|(code, data)| Ok(codes[code].verified(data)?.into()));
                Ready::Runs { search, objectives: objectives.collect::<Result<_, Error>>()?, runs }
            }
            _ => return Err(failure("it is in the wrong queue")),
        })
    }

    fn compute(
        &self,
        Item { part, points, .. }: &Item,
        evaluator: &mut Option<Box<dyn Any>>,
        platform: &AnyPlatform,
    ) -> Result<Vec<u8>, Error> {
        match (self, points) {
            (Ready::Points(objective), Some(Points { dims, inputs, coordinates }))
                if dims.checked_mul(part.count) == Some(coordinates.len()) =>
            {
                let body = objective.body_for(*dims)?;
                if evaluator.is_none() {
                    *evaluator = Some(Box::new(platform.compute::<T>().evaluator(body, *dims)?));
                }
                let evaluator: &mut Box<dyn Evaluate<T>> =
                    evaluator.as_mut().and_then(|any| any.downcast_mut()).expect("it is of this type");
                let positions: Vec<T> = coordinates.iter().map(|x| T::nearest(*x)).collect();
                let mut outputs = vec![T::default(); part.count * body.outputs().count()];
                evaluator.evaluate(body, &positions, *inputs, &mut outputs)?;
                Ok(encode(&outputs.into_iter().map(Into::into).collect::<Vec<f64>>()))
            }
            (Ready::Runs { search, objectives, runs }, None)
                if part.count > 0 && part.start.saturating_add(part.count) <= runs.len() =>
            {
                let runs = &runs[part.start..][..part.count];
                let batch = runs.iter().map(|(objective, run)| received_run(run, objectives[*objective].clone()));
                let batch: Vec<_> = batch.collect::<Result<_, _>>()?;
                let outcomes = received_search(search, objectives[runs[0].0].clone())?.run_batch(batch, platform)?;
                Ok(encode(
                    &outcomes.into_iter().map(|outcome| outcome.map(Solution::converted::<f64>)).collect::<Vec<_>>(),
                ))
            }
            _ => Err(failure("it is malformed")),
        }
    }
}

/// One slot's evaluators, each for an objective and a number of variables.
#[derive(Default)]
pub struct EvaluatorCache(VecDeque<Prepared>);

struct Prepared {
    loaded: Arc<Loaded>,
    dims: Option<usize>,
    evaluator: Option<Box<dyn Any>>,
}

impl EvaluatorCache {
    pub fn compute(&mut self, loaded: Arc<Loaded>, item: &Item, platform: &AnyPlatform) -> Result<Vec<u8>, Error> {
        let dims = item.points.as_ref().map(|points| points.dims);
        let known = self.0.iter().position(|known| Arc::ptr_eq(&known.loaded, &loaded) && known.dims == dims);
        let mut prepared =
            known.and_then(|place| self.0.remove(place)).unwrap_or(Prepared { loaded, dims, evaluator: None });
        let outcome = match &*prepared.loaded {
            Loaded::Single(ready) => ready.compute(item, &mut prepared.evaluator, platform),
            Loaded::Double(ready) => ready.compute(item, &mut prepared.evaluator, platform),
        };
        self.0.push_front(prepared);
        self.0.truncate(MOST_KEPT);
        outcome
    }
}
