//! A few ordinary networks, whose losses on the held-out rows say whether a change is a gain.

use super::{Stream, trial};
use crate::data::Subsets;
use crate::network::mean;
use crate::train::{Initialisation, MOST_JUDGED, Trainer, TrainingPlan};
use fasi_core::Error;
use rayon::prelude::*;

const NETWORKS: u32 = 4;
const HIDDEN: [usize; 2] = [32, 16];
/// What makes a gain sure, and the share of the loss that makes it matter.
const LEAST_STANDARD_ERRORS: f64 = 2.0;
const LEAST_GAIN: f64 = 0.1;

/// One way to train.
#[derive(Clone, Copy)]
pub struct Probe<'a> {
    pub trainer: Trainer<'a>,
    pub subsets: &'a Subsets,
    pub initialisation: Initialisation,
    pub stops_early: bool,
    pub seed: u64,
}

impl Probe<'_> {
    /// Each row's loss, as a mean over the networks.
    fn losses(&self, judged: &[u32]) -> Result<Vec<f64>, Error> {
        let Probe { trainer, subsets, initialisation, stops_early, seed } = *self;
        let plan = trial(&trainer, subsets);
        let plan = TrainingPlan { validation: plan.validation.filter(|_| stops_early), ..plan };
        let losses_of = |member| {
            let rng = &mut Stream::Probe.rng(seed, member);
            let start = initialisation.network(&trainer.samples.sizes(HIDDEN), trainer.samples, &subsets.training, rng);
            trainer.losses(&trainer.train(&start, plan, rng)?, judged)
        };
        let all = (0..NETWORKS).into_par_iter().map(losses_of).collect::<Result<Vec<_>, _>>()?;
        let of_row = |row: usize| all.iter().map(|losses| losses[row]).sum::<f64>() / f64::from(NETWORKS);
        Ok((0..judged.len()).map(of_row).collect())
    }

    /// What a change gains, on the held-out rows that it keeps.
    pub fn gain_from(&self, changed: Probe<'_>) -> Result<Gain, Error> {
        let mut judged = changed.subsets.held_out();
        judged.truncate(MOST_JUDGED);
        let before = self.losses(&judged)?;
        let gains: Vec<f64> =
            before.iter().zip(changed.losses(&judged)?).map(|(before, after)| before - after).collect();
        let gain = mean(&gains);
        let standard_error = gains.iter().map(|each| (each - gain).powi(2)).sum::<f64>().sqrt() / gains.len() as f64;
        Ok(Gain { share: gain / mean(&before), is_sure: gain > LEAST_STANDARD_ERRORS * standard_error })
    }
}

pub struct Gain {
    /// Of the loss before the change.
    pub share: f64,
    is_sure: bool,
}

impl Gain {
    /// Whether it is both sure and large enough to matter.
    pub fn is_clear(&self) -> bool {
        self.is_sure && self.share > LEAST_GAIN
    }
}
