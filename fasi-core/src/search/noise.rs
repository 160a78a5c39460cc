//! Whether a search is noisy, and what keeps a swarm from trusting lucky draws.

use crate::problem::{Objective, Region};
use crate::progress::Snapshot;
use crate::real::{Real, is_better, narrowed, widened};
use crate::stored::{checkpoint as stored, stored_as};
use serde::{Deserialize, Serialize};

/// The samples of a noisy search that names no number.
const USUAL_SAMPLES: usize = 32;
/// The most points that race at the end of a noisy search.
pub const FINALISTS: usize = 8;

/// What the user has said of noise.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Noise {
    /// Nothing, so the objective is noisy if it draws from its generator.
    Detected,
    /// It is noisy, and the final mean is to have this many samples.
    Samples(usize),
    /// Every value is to be trusted.
    Ignored,
}

impl Noise {
    /// The samples of the final mean, if a search of this objective is noisy.
    pub fn samples<T: Real>(self, objective: &Objective<'_, T>) -> Option<usize> {
        match self {
            Noise::Detected => objective.is_random().then_some(USUAL_SAMPLES),
            Noise::Samples(samples) => Some(samples),
            Noise::Ignored => None,
        }
    }

    /// Whether a search of this objective is noisy although the user has not said so.
    pub fn is_detected_in<T: Real>(self, objective: &Objective<'_, T>) -> bool {
        self == Noise::Detected && objective.is_random()
    }
}

/// Every member's best is evaluated again after one iteration in so many.
pub const REFRESH_INTERVAL: u64 = 3;

/// For each member, its best position by draws that were not chosen for being good.
#[derive(Default)]
pub struct Estimates(pub Vec<Estimate>);

#[derive(Clone)]
pub struct Estimate {
    position: Vec<f64>,
    mean: f64,
    draws: u32,
}

stored_as!(struct Estimate => stored::Estimate { position, mean, draws });

impl Estimates {
    /// Takes a fresh value of each member's best. A new best stays only if that value beats the old one's mean.
    pub fn refresh<T: Real>(&mut self, swarm: &mut Snapshot<T>, fresh: &[T]) {
        self.0.resize(fresh.len(), Estimate { position: Vec::new(), mean: f64::NAN, draws: 0 });
        let rows = swarm.dims();
        for ((known, fresh), (best, value)) in
            self.0.iter_mut().zip(fresh).zip(swarm.best.chunks_mut(rows).zip(&mut swarm.best_value))
        {
            let position = widened(best);
            let fresh: f64 = (*fresh).into();
            if fresh.is_nan() && !known.position.is_empty() {
                // A draw that failed changes nothing.
            } else if known.position == position && known.mean.is_finite() {
                known.draws = known.draws.saturating_add(1);
                known.mean += (fresh - known.mean) / f64::from(known.draws);
            } else if !is_better(known.mean, fresh) || known.position == position {
                *known = Estimate { position, mean: fresh, draws: 1 };
            }
            best.copy_from_slice(&narrowed(&known.position));
            *value = T::nearest(known.mean);
        }
    }

    /// The centre of the better half, which averages the noise away if they share a basin, and then the best members.
    pub fn finalists<T: Real>(&self, swarm: &Snapshot<T>, bounds: &Region<T>) -> Vec<Vec<T>> {
        let as_the_swarm_has_them = swarm
            .best
            .chunks(swarm.dims())
            .zip(&swarm.best_value)
            .map(|(best, value)| (widened(best), (*value).into()));
        let mut members: Vec<(Vec<f64>, f64)> = match self.0.as_slice() {
            [] => as_the_swarm_has_them.collect(),
            all => all.iter().map(|known| (known.position.clone(), known.mean)).collect(),
        };
        members.sort_by(|a, b| is_better(b.1, a.1).cmp(&is_better(a.1, b.1)));
        // A small budget may have left members with no position at all.
        members.truncate(members.partition_point(|(_, value)| !value.is_nan()).max(1));
        let half = &members[..members.len().div_ceil(2)];
        let centre = (0..swarm.dims()).map(|dim| {
            let mean: f64 = half.iter().map(|(position, _)| position[dim] / half.len() as f64).sum();
            T::nearest(mean.clamp(bounds.low[dim].into(), bounds.high[dim].into()))
        });
        [centre.collect()]
            .into_iter()
            .chain(members.iter().take(FINALISTS).map(|(position, _)| narrowed(position)))
            .collect()
    }
}

/// The stall limit of a noisy swarm. Some lucky draw beats the leader in most iterations, so only a new record among the means counts.
pub struct NoisyStall {
    limit: u64,
    record: f64,
    set_at: u64,
}

impl NoisyStall {
    pub fn after(limit: u64) -> NoisyStall {
        NoisyStall { limit, record: f64::NAN, set_at: 0 }
    }

    /// Takes a swarm that has just been refreshed.
    pub fn is_reached<T: Real>(&mut self, swarm: &Snapshot<T>) -> bool {
        let leading: f64 = swarm.leader().0.into();
        if is_better(leading, self.record) {
            self.record = leading;
            self.set_at = swarm.iteration;
        }
        swarm.iteration - self.set_at >= self.limit
    }
}
