//! Phase 5: training on all but the test rows.

use super::Stream;
use crate::FinalTraining;
use crate::data::dealt;
use crate::network::{Network, Samples, mean, winner};
use crate::train::{Initialisation, MOST_JUDGED, Monitor, Trainer, TrainingPlan, bayesian};
use fasi_core::Error;
use rayon::prelude::*;

const FOLDS: usize = 3;
/// The final training has this many times the steps of a trial, and at least so many passes over the rows.
const LONGER: usize = 3;
const LEAST_PASSES: usize = 20;
/// Each is divided by the number of rows, as a prior's weight would be.
const DECAYS: [f32; 3] = [0.03, 0.3, 2.0];
/// The slope of a first layer's unit for which those are meant.
const USUAL_SLOPE: f32 = 0.5;
/// The most operations in a step of Levenberg-Marquardt. A classifier must afford it for every fold too.
const MOST_WORK: f64 = 2e10;
const MOST_WORK_FOR_CLASSES: f64 = 2e9;
/// The evidence may put the noise at no less than this share of the cross-validated loss. It would otherwise overfit.
const LEAST_NOISE: f64 = 0.3;

#[derive(Clone, Copy)]
struct Regularisation {
    decay: f32,
    jitter: f32,
}

struct FinalPhase<'a> {
    trainer: Trainer<'a>,
    start: &'a Network,
    /// Of a typical unit in the first layer.
    slope: f32,
    seed: u64,
}

fn is_wrong(samples: &Samples, row: u32, outputs: &[f32]) -> f64 {
    f64::from(winner(outputs) != winner(samples.target(row)))
}

impl FinalPhase<'_> {
    fn by_rmsprop(
        &self,
        rows: &[u32],
        Regularisation { decay, jitter }: Regularisation,
        passes: usize,
    ) -> Result<Network, Error> {
        let steps = (LONGER * self.trainer.settings.steps).max(passes * rows.len() / self.trainer.settings.batch);
        let plan = TrainingPlan { decay: decay / rows.len() as f32, jitter, ..TrainingPlan::plain(rows, steps) };
        self.trainer.train(self.start, plan, &mut Stream::Final.rng(self.seed, 0))
    }

    /// Bayesian regularisation on the first rows, as many as are affordable. `None` unless that does better on the next ones.
    fn polish_on_a_sample(&self, network: &Network, rows: &[u32], least_noise: f64) -> Option<(Network, f64)> {
        let is_affordable = |count: &usize| bayesian::work(network, self.trainer.samples, *count) <= MOST_WORK / 2.0;
        let (sample, rest) = rows.split_at((1..rows.len()).take_while(is_affordable).last()?);
        let polished = bayesian::train(self.trainer, network, sample, least_noise, self.slope);
        // An interruption must not lose what the steps so far have gained.
        let judge = Trainer { monitor: &Monitor::default(), ..self.trainer };
        let loss =
            |network| judge.losses(network, &rest[..rest.len().min(MOST_JUDGED)]).ok().map(|losses| mean(&losses));
        (loss(&polished.0)? < loss(network)?).then_some(polished)
    }

    /// The mean loss, and the share of wrong classes, on each fold of a network that was trained on the others.
    fn cross_validate(
        &self,
        folds: &[Vec<u32>],
        train: impl Fn(&[u32]) -> Result<Network, Error> + Sync,
    ) -> Result<[f64; 2], Error> {
        let judge = |fold: usize| {
            let network = train(&[folds[..fold].concat(), folds[fold + 1..].concat()].concat())?;
            let judged: Vec<u32> =
                folds[fold].iter().copied().step_by(folds[fold].len().div_ceil(MOST_JUDGED)).collect();
            Ok([
                mean(&self.trainer.losses(&network, &judged)?),
                mean(&self.trainer.measure(&network, &judged, is_wrong)?),
            ])
        };
        let figures = (0..folds.len()).into_par_iter().map(judge).collect::<Result<Vec<_>, Error>>()?;
        Ok([0, 1].map(|figure| figures.iter().map(|both| both[figure]).sum()))
    }
}

pub fn train(
    trainer: Trainer<'_>,
    start: &Network,
    initialisation: Initialisation,
    rows: &[u32],
    seed: u64,
) -> Result<(Network, FinalTraining), Error> {
    let slope = match initialisation {
        Initialisation::Glorot => USUAL_SLOPE,
        Initialisation::Sampled => start.median_slope().max(USUAL_SLOPE),
    };
    let finish = FinalPhase { trainer, start, slope, seed };
    let samples = trainer.samples;
    let folds = dealt(rows, FOLDS, samples);
    let jitters = if samples.has_classes { [0.0, 0.3, 0.6] } else { [0.0, 0.05, 0.15] };
    // Steep units have large weights and see fine detail, so the same decay and noise would flatten them.
    let steepness = slope / USUAL_SLOPE;
    let scaled =
        |decay: f32, jitter: f32| Regularisation { decay: decay / steepness.powi(2), jitter: jitter / steepness };
    let choices: Vec<_> = DECAYS.into_iter().flat_map(|decay| jitters.map(|jitter| scaled(decay, jitter))).collect();
    let judged = choices
        .into_par_iter()
        .map(|choice| Ok((finish.cross_validate(&folds, |rows| finish.by_rmsprop(rows, choice, 0))?, choice)));
    let judged = judged.collect::<Result<Vec<_>, Error>>()?;
    let ([loss, wrong], best) = judged.into_iter().min_by(|a, b| a.0[0].total_cmp(&b.0[0])).expect("there are choices");
    let least_noise = if samples.has_classes { 0.0 } else { LEAST_NOISE * loss / FOLDS as f64 };
    let by_evidence = |rows: &[u32]| {
        finish
            .by_rmsprop(rows, best, LEAST_PASSES)
            .map(|warm| bayesian::train(trainer, &warm, rows, least_noise, slope))
    };
    let is_bayesian = match (samples.has_classes, bayesian::work(start, samples, rows.len())) {
        (false, work) => work <= MOST_WORK,
        (true, work) => {
            work <= MOST_WORK_FOR_CLASSES && finish.cross_validate(&folds, |rows| Ok(by_evidence(rows)?.0))?[1] < wrong
        }
    };
    if is_bayesian {
        return by_evidence(rows)
            .map(|(network, effective_weights)| (network, FinalTraining::Bayesian { effective_weights }));
    }
    let network = finish.by_rmsprop(rows, best, LEAST_PASSES)?;
    // RMSprop is slow to place steep units, and a sample of so many rows places them as well as all would.
    if initialisation == Initialisation::Sampled
        && !samples.has_classes
        && let Some((polished, effective_weights)) = finish.polish_on_a_sample(&network, rows, least_noise)
    {
        return Ok((polished, FinalTraining::Bayesian { effective_weights }));
    }
    let method = FinalTraining::WeightDecay {
        decay: f64::from(best.decay) / rows.len() as f64,
        jitter: (f64::from(best.jitter) * 1e4).round() / 1e4,
    };
    Ok((network, method))
}
