//! One run of L-SHADE (Tanabe and Fukunaga, 2014): adaptive differential evolution whose population shrinks.

use crate::algorithms::host::{Axis, BatchRng};
use crate::outcome::Score;
use crate::stored::{portfolio as stored, stored_as};

const MEMORIES: usize = 6;
const ELITE_SHARE: f64 = 0.11;
const ARCHIVE_RATE: f64 = 1.4;

#[derive(Clone)]
pub struct Shade {
    /// The population at the start and at the end.
    sizes: [usize; 2],
    /// The evaluations over which it shrinks.
    horizon: u64,
    spent: u64,
    /// The members lie along the axes, and the best come first.
    members: Vec<(Vec<f64>, Score)>,
    archive: Vec<Vec<f64>>,
    /// `F` and `CR`.
    memories: [[f64; 2]; MEMORIES],
    oldest: usize,
    /// The batch that is being evaluated, each point with its `F` and `CR`.
    trials: Vec<(Vec<f64>, [f64; 2])>,
}

stored_as!(struct Shade => stored::Shade { sizes, horizon, spent, members, archive, memories, oldest; trials });

impl Shade {
    pub fn new(sizes: [usize; 2], horizon: u64) -> Shade {
        Shade {
            sizes,
            horizon,
            spent: 0,
            members: Vec::new(),
            archive: Vec::new(),
            memories: [[0.5; 2]; MEMORIES],
            oldest: 0,
            trials: Vec::new(),
        }
    }

    pub fn size(&self) -> usize {
        self.sizes[0]
    }

    pub fn ask(&mut self, axes: &[Axis], rng: &mut BatchRng) -> Vec<f64> {
        self.trials = match self.members.len() {
            0 => (0..self.sizes[0])
                .map(|_| (axes.iter().map(|axis| axis.low + rng.uniform() * axis.width()).collect(), [0.0; 2]))
                .collect(),
            count => (0..count).map(|member| self.trial(member, axes, rng)).collect(),
        };
        self.trials
            .iter()
            .flat_map(|(scaled, _)| scaled.iter().zip(axes).map(|(place, axis)| axis.coordinate(*place)))
            .collect()
    }

    fn trial(&self, member: usize, axes: &[Axis], rng: &mut BatchRng) -> (Vec<f64>, [f64; 2]) {
        let count = self.members.len();
        let [usual_f, usual_cr] = self.memories[rng.below(MEMORIES)];
        let cr = (usual_cr + 0.1 * rng.normal()).clamp(0.0, 1.0);
        let f = std::iter::repeat_with(|| usual_f + 0.1 * rng.cauchy()).find(|f| *f > 0.0).unwrap_or(usual_f).min(1.0);
        let guide = &self.members[rng.below(2.max((ELITE_SHARE * count as f64).round() as usize))].0;
        let first = (member + 1 + rng.below(count - 1)) % count;
        let second = std::iter::repeat_with(|| rng.below(count + self.archive.len()))
            .find(|other| ![member, first].contains(other))
            .unwrap_or(0);
        let parent = &self.members[member].0;
        let plus = &self.members[first].0;
        let minus = self.members.get(second).map_or_else(|| &self.archive[second - count], |other| &other.0);
        let forced = rng.below(axes.len());
        let place =
            |(dim, axis): (usize, &Axis)| match parent[dim] + f * (guide[dim] - parent[dim] + plus[dim] - minus[dim]) {
                _ if dim != forced && rng.uniform() > cr => parent[dim],
                mutant if mutant < axis.low => (axis.low + parent[dim]) / 2.0,
                mutant if mutant > axis.high => (axis.high + parent[dim]) / 2.0,
                mutant => mutant,
            };
        (axes.iter().enumerate().map(place).collect(), [f, cr])
    }

    pub fn tell(&mut self, scores: &[Score], rng: &mut BatchRng) {
        let mut successes = Vec::new();
        for (member, ((scaled, rates), score)) in std::mem::take(&mut self.trials).into_iter().zip(scores).enumerate() {
            match self.members.get_mut(member) {
                None => self.members.push((scaled, *score)),
                Some(parent) if *score <= parent.1 => {
                    let (old, old_score) = std::mem::replace(parent, (scaled, *score));
                    if *score < old_score {
                        self.archive.push(old);
                        successes.push((score.distance(old_score), rates));
                    }
                }
                Some(_) => {}
            }
        }
        self.remember(&successes);
        self.spent += scores.len() as u64;
        let [first, last] = self.sizes;
        let left = 1.0 - (self.spent as f64 / self.horizon as f64).min(1.0);
        self.members.sort_by(|a, b| a.1.order(&b.1));
        self.members.truncate(last + ((first - last) as f64 * left).round() as usize);
        while self.archive.len() as f64 > ARCHIVE_RATE * self.members.len() as f64 {
            self.archive.swap_remove(rng.below(self.archive.len()));
        }
    }

    /// Keeps the Lehmer means of what worked, weighted by the gains.
    fn remember(&mut self, successes: &[(f64, [f64; 2])]) {
        if successes.is_empty() {
            return;
        }
        // Becoming feasible counts as the largest gain that can be measured.
        let largest =
            successes.iter().map(|(gain, _)| *gain).filter(|gain| gain.is_finite()).fold(f64::MIN_POSITIVE, f64::max);
        self.memories[self.oldest] = [0, 1].map(|which| {
            let moment = |power| {
                successes
                    .iter()
                    .map(|(gain, rates)| (gain / largest).clamp(1e-9, 1.0) * rates[which].powi(power))
                    .sum::<f64>()
            };
            moment(2) / moment(1).max(f64::MIN_POSITIVE)
        });
        self.oldest = (self.oldest + 1) % MEMORIES;
    }

    pub fn is_over(&self, epsilon: f64) -> bool {
        let ends = self.members.first().zip(self.members.last());
        self.spent >= self.horizon || ends.is_some_and(|(best, worst)| best.1.is_level_with(worst.1, epsilon))
    }
}
