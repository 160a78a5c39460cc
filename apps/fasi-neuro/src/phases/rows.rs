//! Phase 2: a replicator network reproduces each row with its target, and those that it cannot are suspect.

use super::Stream;
use crate::network::{Network, Samples, squared_distance, winner};
use crate::train::{Trainer, TrainingPlan};
use fasi_core::Error;

/// A suspect's error is this many times the median, and it is among the worst so many in a hundred.
const LEAST_EXCESS: f64 = 5.0;
const MOST_PER_CENT: usize = 3;
const WIDEST: usize = 32;
/// A row stands alone if its target is this many times as far from its neighbours' as those are from each other.
const LEAST_SEPARATION: f32 = 3.0;
const NEIGHBOURS: usize = 4;
/// The most rows among which neighbours are sought, besides the suspects themselves.
const MOST_SEARCHED: usize = 5000;

/// How badly each row is reproduced.
fn errors(trainer: Trainer<'_>, seed: u64) -> Result<Vec<f64>, Error> {
    let rows = (0..trainer.samples.count() as u32).collect::<Vec<_>>();
    let width = trainer.samples.width + trainer.samples.outputs;
    let joined = rows
        .iter()
        .flat_map(|row| trainer.samples.input(*row).iter().chain(trainer.samples.target(*row)))
        .copied()
        .collect();
    let trainer = Trainer { samples: &Samples::to_replicate(width, joined), ..trainer };
    let rng = &mut Stream::Replicator.rng(seed, 0);
    let start = Network::random(&[width, WIDEST, (2 * width / 3).min(WIDEST / 2), WIDEST, width], rng);
    let plan = TrainingPlan::plain(&rows, trainer.settings.steps);
    trainer.losses(&trainer.train(&start, plan, rng)?, &rows)
}

/// In their order.
pub fn suspects(trainer: Trainer<'_>, seed: u64) -> Result<Vec<u32>, Error> {
    let errors = errors(trainer, seed)?;
    let mut ranked: Vec<(f64, u32)> = errors.iter().copied().zip(0..).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let worst = ranked[..errors.len() * MOST_PER_CENT / 100]
        .iter()
        .filter(|(error, _)| *error > LEAST_EXCESS * ranked[errors.len() / 2].0);
    let mut suspects: Vec<u32> = worst.map(|(_, row)| *row).collect();
    suspects.sort_unstable();
    Ok(suspects)
}

/// The suspects that stand alone. A mistake does, while the rows of a narrow peak or a rare class bear each other out.
pub fn isolated(trainer: Trainer<'_>, suspects: &[u32]) -> Result<Vec<u32>, Error> {
    let samples = trainer.samples;
    let mut searched: Vec<u32> = (0..samples.count() as u32).step_by(samples.count().div_ceil(MOST_SEARCHED)).collect();
    searched.extend(suspects.iter().step_by(suspects.len().div_ceil(MOST_SEARCHED).max(1)));
    searched.sort_unstable();
    searched.dedup();
    let doubted_classes = mostly_suspect_classes(samples, suspects);
    let mut isolated = Vec::new();
    for &row in suspects {
        trainer.monitor.check()?;
        let others = searched.iter().filter(|other| **other != row);
        let mut others: Vec<_> =
            others.map(|other| (squared_distance(samples.input(row), samples.input(*other)), *other)).collect();
        let nearest = others.select_nth_unstable_by(NEIGHBOURS, |a, b| a.0.total_cmp(&b.0)).0;
        let neighbours: Vec<u32> = nearest.iter().map(|(_, other)| *other).collect();
        if stands_alone(samples, row, &neighbours) && !doubted_classes.contains(&winner(samples.target(row))) {
            isolated.push(row);
        }
    }
    Ok(isolated)
}

fn stands_alone(samples: &Samples, row: u32, neighbours: &[u32]) -> bool {
    let [gap, spread] = distances(row, neighbours, |row| samples.input(row));
    let [rise, scatter] = distances(row, neighbours, |row| samples.target(row));
    // Beyond a tight group of neighbours, a slope alone takes the target further.
    let reach = if spread > 0.0 { (gap / spread).max(1.0) } else { 1.0 };
    rise > LEAST_SEPARATION * reach * scatter
}

/// From a row to its neighbours, and between those. Both are medians, since a neighbour may be a mistake too.
fn distances<'a>(row: u32, neighbours: &[u32], point: impl Fn(u32) -> &'a [f32]) -> [f32; 2] {
    let apart = |a: u32, b: u32| squared_distance(point(a), point(b)).sqrt();
    let from_row = neighbours.iter().map(|other| apart(row, *other)).collect();
    let pairs = (0..neighbours.len()).flat_map(|a| (0..a).map(move |b| (neighbours[a], neighbours[b])));
    [from_row, pairs.map(|(a, b)| apart(a, b)).collect()].map(|mut distances: Vec<f32>| {
        distances.sort_by(f32::total_cmp);
        distances[(distances.len() - 1) / 2]
    })
}

/// Such a class is rare, and not mistaken.
fn mostly_suspect_classes(samples: &Samples, suspects: &[u32]) -> Vec<usize> {
    let mut counts = vec![[0, 0]; samples.outputs];
    for row in 0..samples.count() as u32 {
        counts[winner(samples.target(row))][usize::from(suspects.binary_search(&row).is_ok())] += 1;
    }
    (0..counts.len()).filter(|class| counts[*class][1] >= counts[*class][0]).collect()
}
