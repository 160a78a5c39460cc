//! Phase 5: training on all but the test rows.

use super::Stream;
use crate::FinalTraining;
use crate::data::dealt;
use crate::network::{Network, Samples, mean, winner};
use crate::train::{Course, MOST_JUDGED, Trainer, bayesian};
use fasi_core::Error;
use rayon::prelude::*;

const FOLDS: usize = 3;
/// The final training has this many times the steps of a trial, and at least so many passes over the rows.
const LONGER: usize = 3;
const LEAST_PASSES: usize = 20;
/// Each is divided by the number of rows, as a prior's weight would be.
const DECAYS: [f32; 3] = [0.03, 0.3, 2.0];
/// The most operations in a step of Levenberg-Marquardt. A classifier must afford it for every fold too.
const MOST_WORK: f64 = 2e10;
const MOST_WORK_FOR_CLASSES: f64 = 3e9;
/// The evidence may put the noise at no less than this share of the cross-validated loss. It would otherwise overfit.
const LEAST_NOISE: f64 = 0.3;

#[derive(Clone, Copy)]
struct Regularisation {
    decay: f32,
    jitter: f32,
}

struct Finish<'a> {
    trainer: Trainer<'a>,
    start: &'a Network,
    seed: u64,
}

fn is_wrong(samples: &Samples, row: u32, outputs: &[f32]) -> f64 {
    f64::from(winner(outputs) != winner(samples.target(row)))
}

impl Finish<'_> {
    fn by_rmsprop(
        &self,
        rows: &[u32],
        Regularisation { decay, jitter }: Regularisation,
        passes: usize,
    ) -> Result<Network, Error> {
        let steps = (LONGER * self.trainer.settings.steps).max(passes * rows.len() / self.trainer.settings.batch);
        let course = Course { rows, validation: None, steps, decay: decay / rows.len() as f32, jitter };
        self.trainer.train(self.start, course, &mut Stream::Final.rng(self.seed, 0))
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
    rows: &[u32],
    seed: u64,
) -> Result<(Network, FinalTraining), Error> {
    let (finish, samples, folds) =
        (Finish { trainer, start, seed }, trainer.samples, dealt(rows, FOLDS, trainer.samples));
    let jitters = if samples.has_classes { [0.0, 0.3, 0.6] } else { [0.0, 0.05, 0.15] };
    let choices: Vec<_> =
        DECAYS.into_iter().flat_map(|decay| jitters.map(|jitter| Regularisation { decay, jitter })).collect();
    let judged = choices
        .into_par_iter()
        .map(|choice| Ok((finish.cross_validate(&folds, |rows| finish.by_rmsprop(rows, choice, 0))?, choice)));
    let judged = judged.collect::<Result<Vec<_>, Error>>()?;
    let ([loss, wrong], best) = judged.into_iter().min_by(|a, b| a.0[0].total_cmp(&b.0[0])).expect("there are choices");
    let least_noise = if samples.has_classes { 0.0 } else { LEAST_NOISE * loss / FOLDS as f64 };
    let by_evidence = |rows: &[u32]| {
        finish.by_rmsprop(rows, best, LEAST_PASSES).map(|warm| bayesian::train(&warm, samples, rows, least_noise))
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
    let method = FinalTraining::WeightDecay {
        decay: f64::from(best.decay) / rows.len() as f64,
        jitter: (f64::from(best.jitter) * 100.0).round() / 100.0,
    };
    Ok((finish.by_rmsprop(rows, best, LEAST_PASSES)?, method))
}
