//! What a descent reports, and what it is told of the others.

use super::starts::Move;
use crate::outcome::Score;
use serde::{Deserialize, Serialize};

/// How a descent ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// The test of optimality holds.
    Optimal,
    /// It was stopped near a minimum that is known, or that is no better than one that is.
    Settled,
    /// It could get no further although there is a slope, as at a kink.
    Stalled,
    /// There was no slope to follow.
    Flat,
}

/// The outcome of a descent.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Finding {
    pub score: Score,
    pub ending: Ending,
    pub origin: Move,
    /// How far another value can be from this one, and still be the same minimum's.
    pub resolution: f64,
    /// Whether its steps were fine enough for the point that it reached.
    pub is_resolved: bool,
    pub evaluations: u64,
}

/// A finding with its place.
#[derive(Clone, Serialize, Deserialize)]
pub struct Minimum {
    pub finding: Finding,
    pub point: Vec<f64>,
    /// A long step for each coordinate, as the descent had it.
    pub sizes: Vec<f64>,
}

impl Finding {
    pub fn is_level_with(&self, other: &Finding) -> bool {
        self.score.distance(other.score) <= self.resolution.max(other.resolution)
    }

    /// Whether it is a better minimum, and not the same one found more exactly.
    pub fn beats(&self, other: &Finding) -> bool {
        self.score < other.score && self.score.distance(other.score) > self.resolution.min(other.resolution)
    }
}

/// What a descent must beat to be of use.
#[derive(Clone, Copy)]
pub struct Rivals {
    /// The best minimum so far.
    pub best: Score,
    /// What it must beat for its family to keep it. There is none if its minimum is to be counted whatever it is.
    pub kept: Score,
    /// A minimum behind the best is found to this share of its lag.
    pub precision: f64,
    /// Whether it may stop short of its minimum, once that is plainly no better than the best.
    pub may_settle: bool,
}

/// A hop is given up once it expects less than this share of what it still needs.
const HOPELESS: f64 = 1e-2;

impl Rivals {
    /// For a descent that is to run to its end.
    pub const NONE: Rivals = Rivals { best: Score::WORST, kept: Score::WORST, precision: 0.0, may_settle: false };

    /// Whether a descent at this value would lead, if it met the constraints.
    pub fn is_beaten_by(&self, value: f64) -> bool {
        self.best.violation > 0.0 || value < self.best.value
    }

    /// The least gain for which a descent at this value should go on.
    pub fn least_gain(&self, value: f64) -> f64 {
        let lag = |rival: Score| if rival.violation == 0.0 { value - rival.value } else { 0.0 };
        (self.precision * lag(self.best)).max(HOPELESS * lag(self.kept))
    }
}
