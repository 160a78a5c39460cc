//! Phase 2: a replicator network reproduces each row with its target, and those that it cannot are suspect.

use super::Stream;
use crate::network::{Network, Samples};
use crate::train::{Course, Trainer};
use fasi_core::Error;

/// A suspect's error is this many times the median, and it is among the worst so many in a hundred.
const LEAST_EXCESS: f64 = 5.0;
const MOST_PER_CENT: usize = 3;
const WIDEST: usize = 32;

/// In their order.
pub fn suspects(trainer: Trainer<'_>, seed: u64) -> Result<Vec<u32>, Error> {
    let (rows, width) =
        ((0..trainer.samples.count() as u32).collect::<Vec<_>>(), trainer.samples.width + trainer.samples.outputs);
    let joined = rows
        .iter()
        .flat_map(|row| trainer.samples.input(*row).iter().chain(trainer.samples.target(*row)))
        .copied()
        .collect();
    let (trainer, rng) =
        (Trainer { samples: &Samples::to_replicate(width, joined), ..trainer }, &mut Stream::Replicator.rng(seed, 0));
    let start = Network::random(&[width, WIDEST, (2 * width / 3).min(WIDEST / 2), WIDEST, width], rng);
    let course = Course { rows: &rows, validation: None, steps: trainer.settings.steps, decay: 0.0, jitter: 0.0 };
    let mut ranked: Vec<(f64, u32)> =
        trainer.losses(&trainer.train(&start, course, rng)?, &rows)?.into_iter().zip(0..).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let worst = ranked[..rows.len() * MOST_PER_CENT / 100]
        .iter()
        .filter(|(error, _)| *error > LEAST_EXCESS * ranked[rows.len() / 2].0);
    let mut suspects: Vec<u32> = worst.map(|(_, row)| *row).collect();
    suspects.sort_unstable();
    Ok(suspects)
}
