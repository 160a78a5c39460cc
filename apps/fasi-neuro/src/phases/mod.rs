//! The paper's five phases.

pub mod finish;
pub mod inputs;
pub mod probe;
pub mod rows;
pub mod trials;

use crate::data::Subsets;
use crate::train::{Trainer, TrainingPlan};
use fasi_core::Rng;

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
pub fn trial<'a>(trainer: &Trainer<'_>, subsets: &'a Subsets) -> TrainingPlan<'a> {
    TrainingPlan {
        validation: Some(&subsets.validation),
        ..TrainingPlan::plain(&subsets.training, trainer.settings.steps)
    }
}
