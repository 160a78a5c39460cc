//! Tells when a run of CMA-ES has stopped getting anywhere.
//!
//! No rule has a tolerance in the objective's own units, so adding a constant to it or scaling it changes nothing but rounding.

use crate::outcome::Score;
use crate::stored::{portfolio as stored, stored_as};

/// A run whose values vary by less than this share of its lag behind the best will not catch up.
const HOPELESS: f64 = 0.1;
/// The fewest generations in which to judge that a run stagnates, besides its patience.
const SHORTEST_MEMORY: usize = 40;
const LONGEST_MEMORY: usize = 20_000;
const STAGNATION_CHECK_INTERVAL: usize = 20;

/// The best and the median score of each generation.
#[derive(Clone, Default)]
pub struct ScoreHistory {
    generations: Vec<[Score; 2]>,
}

stored_as!(struct ScoreHistory => stored::ScoreHistory { generations });

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// It cannot be improved on here.
    Converged,
    /// It may be near something better.
    Unfinished,
}

impl ScoreHistory {
    pub fn add(&mut self, best: Score, median: Score) {
        if self.generations.len() == 2 * LONGEST_MEMORY {
            self.generations.drain(..LONGEST_MEMORY);
        }
        self.generations.push([best, median]);
    }

    /// `patience` is the generations that a run needs to show a trend, and `rival` the best score of any run.
    pub fn ending(&self, patience: usize, rival: Score, epsilon: f64) -> Option<Ending> {
        let recent = self.generations.get(self.generations.len().checked_sub(10 + patience)?..)?;
        let bests = || recent.iter().map(|[best, _]| *best);
        let lowest = bests().min_by(Score::order)?;
        let highest = bests().max_by(Score::order)?;
        if lowest.is_level_with(highest, epsilon) {
            return Some(Ending::Converged);
        }
        let median = recent[recent.len() - 1][1];
        let lag = lowest.distance(rival);
        if lag.is_finite() && lowest.distance(highest).max(lowest.distance(median)) < HOPELESS * lag {
            return Some(Ending::Unfinished);
        }
        let span = (SHORTEST_MEMORY + patience).max(self.generations.len() / 5);
        let window = self
            .generations
            .get(self.generations.len().checked_sub(span)?..)
            .filter(|_| self.generations.len().is_multiple_of(STAGNATION_CHECK_INTERVAL))?;
        let typical = |part: &[[Score; 2]], which: usize| {
            let mut scores: Vec<Score> = part.iter().map(|generation| generation[which]).collect();
            *scores.select_nth_unstable_by(part.len() / 2, Score::order).1
        };
        let early = &window[..span * 3 / 10];
        let late = &window[span - span * 3 / 10..];
        (0..2).all(|which| typical(late, which) >= typical(early, which)).then_some(Ending::Unfinished)
    }
}
