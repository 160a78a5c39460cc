//! What a device keeps of a descent besides its [`Course`](super::Course), and what it knows of the problem.
//!
//! A descent's row is its progress, its trail and its course, in that order.

use super::{Ending, Numbers, Rest, Shelf, Size, Store, Stow};
use crate::outcome::Score;

/// What the host hears of every descent after a round.
#[derive(Clone, Copy)]
pub struct Progress {
    pub has_ended: bool,
    pub evaluations: u64,
    /// The best score that it has met, and its evaluations by then.
    pub score: Score,
    pub improved_at: u64,
    /// This means nothing until it has ended.
    pub rest: Rest,
}

/// What the host hears only of a descent that it is going to keep.
pub struct Trail {
    /// Its best point, and the outputs there.
    pub point: Numbers,
    pub outputs: Numbers,
    /// Where it ended.
    pub last: Numbers,
}

/// How coordinates become the user's variables, and outputs a score.
pub struct Chart {
    pub is_maximised: bool,
    /// The rows that are inequalities. The others are equalities.
    pub constraints: u64,
    pub equality_tolerance: f64,
    /// For each coordinate: its variable, and what it is multiplied by, or 0 if it is that variable's logarithm.
    pub variables: Numbers,
    pub factors: Numbers,
    /// The limits of every variable, fixed ones too.
    pub least: Numbers,
    pub most: Numbers,
}

impl Progress {
    pub fn blank() -> Progress {
        let rest = Rest { ending: Ending::Optimal, value: 0.0, resolution: 0.0, is_resolved: false };
        Progress { has_ended: false, evaluations: 0, score: Score::WORST, improved_at: 0, rest }
    }
}

impl Trail {
    pub fn blank(size: Size, store: &mut Store) -> Trail {
        Trail { point: store.take(size.dims), outputs: store.take(1 + size.rows), last: store.take(size.dims) }
    }
}

impl Stow for Progress {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        shelf.flag(&mut self.has_ended);
        shelf.count(&mut self.evaluations);
        self.score.stow(shelf);
        shelf.count(&mut self.improved_at);
        self.rest.stow(shelf);
    }
}

impl Stow for Trail {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        shelf.numbers(&mut self.point);
        shelf.numbers(&mut self.outputs);
        shelf.numbers(&mut self.last);
    }
}

impl Stow for Chart {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        shelf.flag(&mut self.is_maximised);
        shelf.count(&mut self.constraints);
        shelf.number(&mut self.equality_tolerance);
        shelf.numbers(&mut self.variables);
        shelf.numbers(&mut self.factors);
        shelf.numbers(&mut self.least);
        shelf.numbers(&mut self.most);
    }
}
