//! The paper's five phases.

pub mod finish;
pub mod inputs;
pub mod rows;
pub mod trials;

use crate::data::Subsets;
use crate::network::{Network, mean};
use crate::train::{Course, MOST_JUDGED, Trainer};
use fasi_core::{Error, Rng};
use rayon::prelude::*;

const PROBES: u32 = 4;
const PROBE_HIDDEN: [usize; 2] = [32, 16];
/// What makes a gain sure, and the share of the loss that makes it matter.
const LEAST_STANDARD_ERRORS: f64 = 2.0;
const LEAST_GAIN: f64 = 0.1;

/// Each use of a search's seed has streams of its own.
#[derive(Clone, Copy)]
pub enum Stream {
    Test,
    Subsets,
    Probe,
    Replicator,
    Individual,
    Final,
}

impl Stream {
    pub fn rng(self, seed: u64, member: u32) -> Rng {
        Rng::stream(seed, self as u64, member)
    }
}

/// The training of a network that is being judged.
pub fn trial<'a>(trainer: &Trainer<'_>, subsets: &'a Subsets) -> Course<'a> {
    Course {
        rows: &subsets.training,
        validation: Some(&subsets.validation),
        steps: trainer.settings.steps,
        decay: 0.0,
        jitter: 0.0,
    }
}

/// Each held-out row's loss, as a mean over a few ordinary networks.
fn probe(trainer: Trainer<'_>, subsets: &Subsets, judged: &[u32], seed: u64) -> Result<Vec<f64>, Error> {
    let losses_of = |member| {
        let rng = &mut Stream::Probe.rng(seed, member);
        let network = Network::random(&trainer.samples.sizes(PROBE_HIDDEN), rng);
        trainer.losses(&trainer.train(&network, trial(&trainer, subsets), rng)?, judged)
    };
    let all = (0..PROBES).into_par_iter().map(losses_of).collect::<Result<Vec<_>, _>>()?;
    Ok((0..judged.len()).map(|row| all.iter().map(|losses| losses[row]).sum::<f64>() / f64::from(PROBES)).collect())
}

/// Whether a change to the data lowers the loss on the held-out rows that it keeps, both surely and by enough to matter.
/// The delta test and the replicator network both propose harmful changes on some tables.
pub fn is_a_gain(before: (Trainer<'_>, &Subsets), after: (Trainer<'_>, &Subsets), seed: u64) -> Result<bool, Error> {
    let mut judged = after.1.held_out();
    judged.truncate(MOST_JUDGED);
    let [before, after] = [before, after].map(|(trainer, subsets)| probe(trainer, subsets, &judged, seed));
    let (before, after) = (before?, after?);
    let gains: Vec<f64> = before.iter().zip(after).map(|(before, after)| before - after).collect();
    let gain = mean(&gains);
    let standard_error = gains.iter().map(|each| (each - gain).powi(2)).sum::<f64>().sqrt() / gains.len() as f64;
    Ok(gain > LEAST_STANDARD_ERRORS * standard_error && gain > LEAST_GAIN * mean(&before))
}
