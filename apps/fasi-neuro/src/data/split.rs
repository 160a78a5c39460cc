//! The four subsets. Each gets its share of every class.

use crate::network::{Samples, shuffle, winner};
use fasi_core::Rng;
use serde::{Deserialize, Serialize};

/// The rows to learn from, as places in the samples. Each is shuffled, so any start of one is a fair sample.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subsets {
    pub training: Vec<u32>,
    pub validation: Vec<u32>,
    pub optimisation: Vec<u32>,
}

/// Takes a share of the items out, and gives the rest and those, each in its old order.
pub fn hold_out<I: Copy + Ord, C: Ord>(
    items: &[I],
    share: f64,
    class_of: impl Fn(I) -> C,
    rng: &mut Rng,
) -> [Vec<I>; 2] {
    let mut order = items.to_vec();
    let mut parts = [Vec::new(), Vec::new()];
    shuffle(&mut order, rng);
    order.sort_by_cached_key(|item| class_of(*item));
    let held_before = |count: usize| (count as f64 * share).round();
    for (index, item) in order.into_iter().enumerate() {
        parts[usize::from(held_before(index + 1) > held_before(index))].push(item);
    }
    parts.iter_mut().for_each(|part| part.sort_unstable());
    parts
}

/// Deals rows into equal folds.
pub fn dealt(rows: &[u32], folds: usize, samples: &Samples) -> Vec<Vec<u32>> {
    let mut order = rows.to_vec();
    order.sort_by_key(|row| winner(samples.target(*row)));
    (0..folds).map(|fold| order.iter().skip(fold).step_by(folds).copied().collect()).collect()
}

impl Subsets {
    /// Three fifths, a fifth and a fifth.
    pub fn of(samples: &Samples, rng: &mut Rng) -> Subsets {
        let mut rows: Vec<u32> = (0..samples.count() as u32).collect();
        shuffle(&mut rows, rng);
        let fifths = dealt(&rows, 5, samples);
        let mut parts = [fifths[..3].concat(), fifths[3].clone(), fifths[4].clone()];
        parts.iter_mut().for_each(|part| shuffle(part, rng));
        let [training, validation, optimisation] = parts;
        Subsets { training, validation, optimisation }
    }

    pub fn held_out(&self) -> Vec<u32> {
        [&self.optimisation[..], &self.validation].concat()
    }

    pub fn all(&self) -> Vec<u32> {
        [self.training.clone(), self.held_out()].concat()
    }
}
