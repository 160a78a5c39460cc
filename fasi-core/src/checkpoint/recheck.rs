//! Finds out whether a closure, or the simulator behind it, still gives the values that a checkpoint was built on.
//!
//! Its evaluations are dear, so the points are among those that the search tried anyway. Each is evaluated once
//! more, and further only if it differs, to tell noise from a change.

use super::Checkpoint;
use super::file::refusal;
use crate::objective::{Body, Closure};
use crate::observe::observed;
use crate::score::{Score, narrowed, widened};
use crate::settings::Settings;
use crate::{Error, Objective, Real};
use fasi_lang::Inputs;
use fasi_lang::random::LASTING_STREAMS;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// The samples are chosen among so many of the first evaluations.
const CANDIDATES: usize = 32;
/// So many equal draws show that there is no noise.
const EQUAL_DRAWS: u64 = 5;
const NOISY_DRAWS: u64 = 8;
/// Noise explains a difference of so many times the range of the fresh draws.
const RANGES: f64 = 10.0;
/// It also explains so many standard errors of a stored mean.
const STANDARD_ERRORS: f64 = 40.0;

/// A point, and the first outputs that the closure gave there. It is part of a stored format.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Sample {
    pub position: Vec<f64>,
    pub outputs: Vec<f64>,
}

/// A closure's first evaluations.
#[derive(Default)]
pub(super) struct Candidates {
    seen: Mutex<Vec<(Score, Sample)>>,
    is_full: AtomicBool,
}

impl Candidates {
    /// The same closure, which also adds to these.
    pub fn collect_from<'a, T: Real>(self: Arc<Self>, closure: Closure<'a, T>, is_maximised: bool) -> Closure<'a, T> {
        let objectives = closure.outputs.objectives;
        observed(closure, move |position, outputs| {
            if self.is_full.load(Ordering::Relaxed) || !outputs.iter().all(|output| (*output).into().is_finite()) {
                return;
            }
            let score = Score::new(outputs[0], &outputs[objectives..], is_maximised);
            let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
            seen.push((score, Sample { position: widened(position), outputs: widened(outputs) }));
            self.is_full.store(seen.len() >= CANDIDATES, Ordering::Relaxed);
        })
    }

    /// Two at most. The worst value, or one that recurs, may be a penalty for a failure that has since been mended.
    pub fn choose(&self) -> Vec<Sample> {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        seen.sort_by(|a, b| a.0.order(&b.0));
        let mut levels = seen.chunk_by(|a, b| a.0 == b.0);
        levels.next_back();
        let unique: Vec<&Sample> = levels.filter(|level| level.len() == 1).map(|level| &level[0].1).collect();
        // The best is checked anyway, so these are from further off.
        unique.iter().rev().step_by(unique.len().div_ceil(2).max(1)).map(|sample| (*sample).clone()).collect()
    }
}

/// How fresh draws compare with a sample.
enum Verdict {
    Same,
    WithinNoise,
    Different { fresh: Vec<f64>, is_noisy: bool },
}

pub(super) struct Recheck<'r, 'a, T> {
    path: &'r Path,
    closure: &'r Closure<'a, T>,
    is_said_to_be_noisy: bool,
    dims: usize,
    step_cap: u64,
}

impl<'r, 'a, T: Real> Recheck<'r, 'a, T> {
    /// `None` if there is nothing to check: a kernel is told apart without this.
    pub fn of(checkpoint: &'r Checkpoint, objective: &'r Objective<'a, T>, settings: &Settings<'_, T>) -> Option<Self> {
        let Body::Closure(closure) = &objective.0 else { return None };
        checkpoint.rechecks.then(|| Recheck {
            path: &checkpoint.path,
            closure,
            is_said_to_be_noisy: settings.samples.is_some(),
            dims: settings.bounds.dims(),
            step_cap: settings.step_cap,
        })
    }

    /// Checks a search. With noise, one sample that agrees is enough, and the best is left out, since it is the luckiest draw.
    pub fn search(&self, samples: &[Sample], best: &Sample) -> Result<(), Error> {
        let mut is_noisy = self.is_said_to_be_noisy;
        let mut doubt = None;
        for sample in samples {
            match self.judge(sample, 0.0)? {
                Verdict::Same if !is_noisy => {}
                Verdict::Same | Verdict::WithinNoise => return Ok(()),
                Verdict::Different { fresh, is_noisy: false } if !is_noisy => return Err(self.refusal(sample, &fresh)),
                Verdict::Different { fresh, .. } => {
                    is_noisy = true;
                    doubt = Some(self.refusal(sample, &fresh));
                }
            }
        }
        if is_noisy { doubt.map_or(Ok(()), Err) } else { self.result(best, None) }
    }

    /// Checks one best point, whose value may be a mean.
    pub fn result(&self, best: &Sample, standard_error: Option<f64>) -> Result<(), Error> {
        match self.judge(best, STANDARD_ERRORS * standard_error.unwrap_or(0.0))? {
            Verdict::Same | Verdict::WithinNoise => Ok(()),
            Verdict::Different { fresh, .. } => Err(self.refusal(best, &fresh)),
        }
    }

    fn judge(&self, sample: &Sample, slack: f64) -> Result<Verdict, Error> {
        if sample.position.len() != self.dims || sample.outputs.len() > self.closure.outputs.count() {
            return Err(refusal(self.path, "is a damaged checkpoint"));
        }
        // A swarm keeps no value for an infeasible point.
        if !sample.outputs.iter().all(|output| output.is_finite()) {
            return Ok(Verdict::Same);
        }
        let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); sample.outputs.len()];
        let mut draws = 0;
        loop {
            let fresh = self.draw(sample, draws)?;
            draws += 1;
            for ((low, high), output) in ranges.iter_mut().zip(&fresh).filter(|(_, output)| output.is_finite()) {
                *low = low.min(*output);
                *high = high.max(*output);
            }
            let is_noisy = ranges.iter().any(|(low, high)| low < high);
            let is_explained = |((stored, fresh), (low, high)): ((&f64, &f64), &(f64, f64))| {
                (stored - fresh).abs() <= rounding::<T>(*stored) + slack + RANGES * (high - low).max(0.0)
            };
            if sample.outputs.iter().zip(&fresh).zip(&ranges).all(is_explained) {
                return Ok(if is_noisy { Verdict::WithinNoise } else { Verdict::Same });
            }
            if draws >= if is_noisy || self.is_said_to_be_noisy { NOISY_DRAWS } else { EQUAL_DRAWS } {
                return Ok(Verdict::Different { fresh, is_noisy });
            }
        }
    }

    fn draw(&self, sample: &Sample, number: u64) -> Result<Vec<f64>, Error> {
        let inputs = Inputs { seed: 0, iteration: number | LASTING_STREAMS, step_cap: self.step_cap, member: 0 };
        let mut outputs = vec![T::default(); self.closure.outputs.count()];
        (self.closure.call)(&narrowed(&sample.position), self.dims, inputs, &mut outputs)?;
        Ok(widened(&outputs[..sample.outputs.len()]))
    }

    fn refusal(&self, Sample { position, outputs }: &Sample, fresh: &[f64]) -> Error {
        /// More coordinates than this would bury the message.
        const MOST_SHOWN: usize = 12;
        let point = if position.len() <= MOST_SHOWN { format!("{position:?}") } else { "one point".to_owned() };
        let cause = format!(
            "is the checkpoint of a different objective, which gave other values: at {point} it gave {outputs:?}, and this one gives {fresh:?} (if that is only noise, give --trust-values, or call `trust_values`)"
        );
        refusal(self.path, cause)
    }
}

/// What another machine's arithmetic may change of a value.
fn rounding<T: Real>(value: f64) -> f64 {
    value.abs() * if size_of::<T>() == size_of::<f32>() { 1e-6 } else { 1e-12 }
}
