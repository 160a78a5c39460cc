//! What each regime of a portfolio has spent and found, and so whose turn it is.

use crate::algorithms::host::{Scaling, Space};
use crate::outcome::Score;
use crate::stored::{portfolio as stored, stored_as};
use serde::{Deserialize, Serialize};

/// A gain is real if some coordinate moves by more than this share of itself.
const REAL_MOVE: f64 = 1e-4;
/// After so many large runs in a row have only repeated the one before, they give way.
const REPEATS: u32 = 2;

/// What [`CmaEs`](crate::CmaEs) does when a run has converged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Restarts {
    /// Shares its time between ever larger populations, and small ones with small steps.
    #[default]
    Bipop,
    /// Doubles the population.
    Ipop,
    /// Ends the search.
    Never,
}

/// Which regimes a portfolio has.
#[derive(Clone, Copy, PartialEq)]
pub enum Mix {
    /// All of them.
    Auto,
    /// Only those of plain CMA-ES.
    CmaEs(Restarts),
}

/// A way of searching that has a share of the evaluations.
#[derive(Clone, Copy, PartialEq)]
pub enum Regime {
    /// CMA-ES with a larger population each time.
    Large,
    /// CMA-ES with a small population and a small step.
    Small,
    /// CMA-ES on the logarithmic scaling.
    Scaled,
    /// CMA-ES from the best point, with steps relative to its coordinates.
    Polish,
    /// It only offers points, and has no share here.
    Descent,
    Shade,
    CoordinateSearch,
}

const REGIMES: usize = Regime::CoordinateSearch as usize + 1;

/// The best point so far.
#[derive(Clone)]
pub struct Incumbent {
    pub coordinates: Vec<f64>,
    pub score: Score,
    /// Who found its basin, and on which scaling.
    pub finder: (Regime, Scaling),
}

#[derive(Clone)]
pub struct Allocation {
    pub mix: Mix,
    spent: [u64; REGIMES],
    finished: [u32; REGIMES],
    pub incumbent: Option<Incumbent>,
    /// The evaluations up to the last real gain, and the point that it reached.
    last_gain: (u64, Vec<f64>),
    /// Where the last large run ended, and how many in a row have found nothing new.
    repeats: (Score, u32),
}

stored_as!(enum Restarts => stored::Restarts { Bipop, Ipop, Never });
stored_as!(enum Mix => stored::Mix { Auto, CmaEs(restarts) });
stored_as!(enum Regime => stored::Regime { Large, Small, Scaled, Polish, Descent, Shade, CoordinateSearch });
stored_as!(struct Incumbent => stored::Incumbent { coordinates, score, finder } without is_within_reach);
stored_as!(struct Allocation => stored::Allocation { mix, spent, finished, incumbent, last_gain, repeats } without descends);

impl Allocation {
    pub fn new(mix: Mix) -> Allocation {
        Allocation {
            mix,
            spent: [0; REGIMES],
            finished: [0; REGIMES],
            incumbent: None,
            last_gain: (0, Vec::new()),
            repeats: (Score::WORST, 0),
        }
    }

    pub fn total(&self) -> u64 {
        self.spent.iter().sum()
    }

    pub fn last_gain(&self) -> u64 {
        self.last_gain.0
    }

    pub fn runs(&self, regime: Regime) -> u32 {
        self.finished[regime as usize]
    }

    pub fn best_score(&self) -> Score {
        self.incumbent.as_ref().map_or(Score::WORST, |incumbent| incumbent.score)
    }

    /// A regime's share of the evaluations. Whatever found the best basin gets more.
    fn share(&self, regime: Regime) -> f64 {
        let (usual, favoured) = match (self.mix, regime) {
            // Larger populations only agree with each other, so anything better lies off their path.
            (Mix::Auto, Regime::Large) if self.repeats.1 >= REPEATS => (0.1, 0.1),
            (Mix::Auto, Regime::Scaled) if self.repeats.1 >= REPEATS => (1.0, 1.0),
            (Mix::Auto, Regime::Large) => (1.0, 2.0),
            (_, Regime::Large) | (Mix::CmaEs(Restarts::Bipop), Regime::Small) => (1.0, 1.0),
            (Mix::Auto, Regime::Small) => (0.2, 1.5),
            (Mix::Auto, Regime::Scaled) => (0.04, 1.0),
            (Mix::Auto, Regime::Shade) => (0.04, 1.0),
            _ => (0.0, 0.0),
        };
        let is_favoured = self.incumbent.as_ref().is_some_and(|Incumbent { finder, .. }| match regime {
            Regime::Scaled => finder.1 == Scaling::Logarithmic,
            _ => finder.0 == regime,
        });
        if is_favoured { favoured } else { usual }
    }

    /// The total at which a regime will have had only its share.
    fn due_at(&self, regime: Regime) -> f64 {
        let all = [Regime::Large, Regime::Small, Regime::Scaled, Regime::Shade].map(|regime| self.share(regime));
        match self.share(regime) {
            0.0 => f64::INFINITY,
            share => self.spent[regime as usize] as f64 * all.iter().sum::<f64>() / share,
        }
    }

    /// L-SHADE's runs are long, so it takes its turns a batch at a time.
    pub fn owes_shade(&self) -> bool {
        self.due_at(Regime::Shade) < self.total() as f64
    }

    /// Who is to make the next whole run.
    pub fn next(&self) -> Regime {
        let choices = [Regime::Large, Regime::Small, Regime::Scaled];
        choices.into_iter().min_by(|a, b| self.due_at(*a).total_cmp(&self.due_at(*b))).unwrap_or(Regime::Large)
    }

    /// `last` is the best score of its last batch.
    pub fn end_run(&mut self, regime: Regime, last: Score, epsilon: f64) {
        if regime == Regime::Large {
            let (earlier, count) = self.repeats;
            let is_repeat = last.is_level_with(earlier, 100.0 * epsilon)
                || last.distance(earlier) < 0.2 * last.distance(self.best_score());
            self.repeats = (last, if is_repeat { count + 1 } else { 0 });
        }
        self.finished[regime as usize] += 1;
    }

    /// Takes a batch's size and its best point.
    pub fn enter(
        &mut self,
        space: &Space,
        mut finder: (Regime, Scaling),
        batch: usize,
        coordinates: &[f64],
        score: Score,
    ) {
        self.spent[finder.0 as usize] += batch as u64;
        let known = self.incumbent.as_ref();
        if known.is_some_and(|known| known.score <= score) {
            return;
        }
        let axes = space.axes(Scaling::Linear);
        let earlier = &self.last_gain.1;
        let has_moved = |dim: usize| {
            let width = axes[dim].width();
            (coordinates[dim] - earlier[dim]).abs() > REAL_MOVE * coordinates[dim].abs().clamp(1e-8 * width, width)
        };
        let is_real = known
            .is_none_or(|known| !known.score.is_level_with(score, space.epsilon) && (0..space.dims()).any(has_moved));
        if let Some(known) = known.filter(|_| !is_real || finder.0 == Regime::Polish) {
            finder = known.finder;
        }
        if is_real {
            self.last_gain = (self.total(), coordinates.to_vec());
        }
        self.incumbent = Some(Incumbent { coordinates: coordinates.to_vec(), score, finder });
    }
}
