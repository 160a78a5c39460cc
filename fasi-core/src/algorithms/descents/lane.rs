//! A descent in its family: what it may do in a round, here or on a device.

use super::descent::Descent;
use super::smooth::Workspaces;
use crate::algorithms::host::{Answers, BatchRng, Terrain, Traveller};
use crate::algorithms::portable::{Progress, Rivals, Trail};
use crate::backend::LocalSolver;
use crate::outcome::Score;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Lane {
    pub descent: Descent,
    /// How often its family had started again when it began.
    pub generation: u32,
    #[serde(skip)]
    pub turn: Turn,
    /// Whether a device has its state.
    #[serde(skip)]
    is_away: bool,
}

/// A lane's part in one round. Nothing that other lanes do in that round changes it.
pub struct Turn {
    /// Its place among all the lanes of the search.
    pub number: usize,
    /// It asks for no more once it has had this many evaluations.
    pub allowance: u64,
    pub rivals: Rivals,
    /// A minimum that is worse than this will not be kept, so its point is of no use.
    pub bar: Score,
    pub evaluations: u64,
    pub batches: u64,
    pub has_ended: bool,
    /// The points of its that are being evaluated.
    pub asked: usize,
    /// Whether the point that stands for its minimum is its last, and not its best.
    pub ends_at_last: bool,
}

impl Default for Turn {
    fn default() -> Turn {
        Turn {
            number: 0,
            allowance: 0,
            rivals: Rivals::NONE,
            bar: Score::WORST,
            evaluations: 0,
            batches: 0,
            has_ended: false,
            asked: 0,
            ends_at_last: false,
        }
    }
}

impl Lane {
    pub fn new(descent: Descent, generation: u32) -> Lane {
        Lane { descent, generation, turn: Turn::default(), is_away: false }
    }

    pub fn ask(&mut self, terrain: &Terrain, rng: &mut BatchRng, coordinates: &mut Vec<f64>) {
        if self.steps_left() > 0 {
            let before = coordinates.len();
            self.descent.ask(terrain, rng, coordinates);
            self.turn.asked = (coordinates.len() - before) / terrain.dims();
        }
    }

    /// Takes its own answers from the front.
    pub fn tell(&mut self, terrain: &Terrain, answers: &mut Answers<'_>, workspaces: &mut Workspaces) {
        let turn = &mut self.turn;
        let asked = std::mem::take(&mut turn.asked);
        if asked > 0 {
            turn.evaluations += asked as u64;
            turn.batches += 1;
            turn.has_ended = self.descent.tell(terrain, answers.take(asked), &turn.rivals, workspaces);
        }
    }
}

impl Traveller for Lane {
    fn number(&self) -> usize {
        self.turn.number
    }

    fn solver(&self) -> LocalSolver {
        self.descent.kind().on_a_device().expect("the team has said that it can travel")
    }

    fn rivals(&self) -> Rivals {
        self.turn.rivals
    }

    fn steps_left(&self) -> u64 {
        if self.turn.has_ended { 0 } else { self.turn.allowance.saturating_sub(self.turn.evaluations) }
    }

    fn has_ended(&self) -> bool {
        self.turn.has_ended
    }

    fn evaluations(&self) -> u64 {
        self.descent.finding().evaluations
    }

    fn depart(&mut self) -> Option<Vec<f64>> {
        (!std::mem::replace(&mut self.is_away, true)).then(|| self.descent.packed())
    }

    fn hear(&mut self, terrain: &Terrain, progress: Progress) -> bool {
        let steps = progress.evaluations - self.evaluations();
        let turn = &mut self.turn;
        turn.evaluations += steps;
        turn.batches += steps;
        turn.has_ended = progress.has_ended;
        turn.ends_at_last = self.descent.hear(terrain, progress, &turn.rivals);
        turn.has_ended && self.descent.finding().score <= turn.bar
    }

    fn take_trail(&mut self, trail: Trail) {
        self.descent.set_point(if self.turn.ends_at_last { trail.last } else { trail.point });
    }

    fn come_back(&mut self, words: &[f64]) {
        self.descent.unpack(words);
    }
}
