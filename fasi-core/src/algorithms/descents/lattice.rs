//! The part of a descent that moves the integers.
//!
//! It tries each variable by itself, and then the joined moves that should be best if the effects of the single ones add up.
//! Those are how it gets along a constraint, where every single move is worse or infeasible.

use super::joins::{Effect, Effects, Joins};
use super::smooth::rows;
use crate::algorithms::host::{Answers, BatchRng, Terrain};
use crate::outcome::Score;
use serde::{Deserialize, Serialize};

/// A variable with no more values than this tries them all, as a choice from a list must.
const FEW_VALUES: f64 = 6.0;
/// A poll has at most this many coordinates. If it would have more, it takes only some of the variables.
const MOST_COORDINATES: usize = 1 << 23;
const MOST_JOINS: usize = 24;
/// So many of the joined moves exchange the values of two variables.
const SWAPS: usize = 4;
/// Choosing the joined moves may take this many operations for each number in a poll, and at least so many in all.
const JOINING_WORK: [usize; 2] = [32, 30_000];
/// Each confirmation may take this many times the work of the one before, up to so much.
const JOINING_GROWTH: usize = 8;
const MOST_JOINING_WORK: usize = 200_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Lattice {
    /// How far each integer moves.
    strides: Vec<f64>,
    /// The outputs at the point, and what each single move does. There are none until a poll has been answered.
    effects: Option<Effects>,
    /// The integer and its new value, for each single move that has been asked for.
    singles: Vec<(usize, f64)>,
    /// The best of them.
    fallback: Option<(Score, usize)>,
    /// How many confirmations of the point there have been, with this one. Later ones look harder for joined moves.
    rigour: u32,
    has_weighed_all_joins: bool,
    has_moved: bool,
    has_seen_a_change: bool,
}

/// The most single moves that any one integer has.
fn most_moves(terrain: &Terrain) -> usize {
    let moves = |dim: &usize| Some(terrain.extents[*dim].width()).filter(|width| *width < FEW_VALUES).unwrap_or(2.0);
    terrain.integers.iter().map(moves).fold(1.0, f64::max) as usize
}

fn most_polled(terrain: &Terrain) -> usize {
    (MOST_COORDINATES / (most_moves(terrain) * terrain.dims())).max(4).min(terrain.integers.len())
}

impl Lattice {
    /// `reach` is the share of each range that the first moves take.
    pub fn new(terrain: &Terrain, reach: f64, rigour: u32) -> Lattice {
        Lattice {
            strides: terrain
                .integers
                .iter()
                .map(|dim| (reach * terrain.extents[*dim].width()).floor().max(1.0))
                .collect(),
            effects: None,
            singles: Vec::new(),
            fallback: None,
            rigour,
            has_weighed_all_joins: false,
            has_moved: false,
            has_seen_a_change: false,
        }
    }

    pub fn largest_batch(terrain: &Terrain) -> usize {
        if terrain.integers.is_empty() {
            0
        } else {
            (most_moves(terrain) * most_polled(terrain)).max(MOST_JOINS + SWAPS) + 1
        }
    }

    pub fn has_moved(&self) -> bool {
        self.has_moved
    }

    pub fn has_seen_a_change(&self) -> bool {
        self.has_seen_a_change
    }

    /// Whether its last poll is a test of optimality: no single move is better, and no set of them should be.
    /// Only a confirmation is given the time to weigh every set.
    pub fn is_thorough(&self, terrain: &Terrain) -> bool {
        Lattice::polls_all(terrain) && (self.has_weighed_all_joins || self.rigour == 0)
    }

    /// Whether each poll moves every integer.
    fn polls_all(terrain: &Terrain) -> bool {
        most_polled(terrain) == terrain.integers.len()
    }

    pub fn ask(&mut self, terrain: &Terrain, point: &[f64], rng: &mut BatchRng, coordinates: &mut Vec<f64>) {
        let mut append = |changes: &mut dyn Iterator<Item = (usize, f64)>| {
            let start = coordinates.len();
            coordinates.extend_from_slice(point);
            changes.for_each(|(integer, value)| coordinates[start + terrain.integers[integer]] = value);
        };
        let count = terrain.integers.len();
        let Some(effects) = &self.effects else {
            self.choose_singles(terrain, point, if Lattice::polls_all(terrain) { 0 } else { rng.below(count) });
            append(&mut std::iter::empty());
            return self.singles.iter().for_each(|single| append(&mut std::iter::once(*single)));
        };
        let usual_work = JOINING_WORK[1] + JOINING_WORK[0] * self.singles.len() * (count + terrain.outputs());
        let work = usual_work.saturating_mul(JOINING_GROWTH.pow(self.rigour)).min(MOST_JOINING_WORK);
        let Joins { sets: mut joins, is_complete } = effects.promising(&rows(terrain), MOST_JOINS, work, rng);
        self.has_weighed_all_joins = is_complete;
        // The best single move is among them, so that there is always one.
        joins.push(self.fallback.iter().map(|(_, single)| *single).collect());
        joins.iter().for_each(|join| append(&mut join.iter().map(|single| self.singles[*single])));
        for _ in 0..SWAPS.min(count / 2) {
            let [a, b] = [(); 2].map(|()| rng.below(count));
            let exchanged = |to: usize, from: usize| {
                (to, terrain.extents[terrain.integers[to]].nearest(point[terrain.integers[from]]))
            };
            if point[terrain.integers[a]] != point[terrain.integers[b]] {
                append(&mut [exchanged(a, b), exchanged(b, a)].into_iter());
            }
        }
    }

    fn choose_singles(&mut self, terrain: &Terrain, point: &[f64], first: usize) {
        self.singles.clear();
        for integer in (first..first + most_polled(terrain)).map(|integer| integer % terrain.integers.len()) {
            let extent = &terrain.extents[terrain.integers[integer]];
            let x = point[terrain.integers[integer]];
            let values: Vec<f64> = match extent.width() < FEW_VALUES {
                true => (0..=extent.width() as u32).map(|index| extent.low + f64::from(index)).collect(),
                false => [-1.0, 1.0].map(|side| extent.nearest(x + side * self.strides[integer])).into(),
            };
            self.singles.extend(values.into_iter().filter(|value| *value != x).map(|value| (integer, value)));
        }
    }

    /// Takes the answers, moves `point` if one is better, and says whether it has ended.
    pub fn tell(&mut self, terrain: &Terrain, answers: Answers<'_>, point: &mut [f64], score: &mut Score) -> bool {
        if self.effects.take().is_none() {
            *score = answers.scores[0];
            self.has_seen_a_change |= answers.scores.iter().any(|other| other != score);
            self.fallback = answers.best().checked_sub(1).map(|single| (answers.scores[single + 1], single));
            self.effects = Some(self.effects_of(terrain, answers));
            return *score == Score::WORST && self.fallback.is_none();
        }
        let leader = answers.best();
        let is_better = answers.scores[leader] < *score;
        let was_finest = self.strides.iter().all(|stride| *stride == 1.0);
        for (stride, dim) in self.strides.iter_mut().zip(&terrain.integers) {
            let has_changed = is_better && answers.point(leader)[*dim] != point[*dim];
            let widest = (terrain.extents[*dim].width() / 8.0).floor();
            *stride =
                if has_changed { (2.0 * *stride).min(widest.max(*stride)) } else { (*stride / 4.0).floor().max(1.0) };
        }
        if is_better {
            self.has_moved = true;
            *score = answers.scores[leader];
            point.copy_from_slice(answers.point(leader));
        }
        !is_better && was_finest
    }

    fn effects_of(&self, terrain: &Terrain, answers: Answers<'_>) -> Effects {
        let outputs = |index: usize| {
            let mut outputs = answers.row(index)[..terrain.outputs()].to_vec();
            outputs[0] *= terrain.sign();
            outputs
        };
        let here = outputs(0);
        let effect = |(single, (variable, _)): (usize, &(usize, f64))| {
            let changes: Vec<f64> = outputs(single + 1).iter().zip(&here).map(|(moved, here)| moved - here).collect();
            changes.iter().all(|change| change.is_finite()).then_some(Effect { single, variable: *variable, changes })
        };
        Effects { moves: self.singles.iter().enumerate().filter_map(effect).collect(), here }
    }
}
