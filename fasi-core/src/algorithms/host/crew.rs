//! Parts of an algorithm that can each take many steps alone, and so keep threads busy without waiting for each other.

use super::{Space, Terrain};
use crate::algorithms::portable::{Progress, Rivals, Trail};
use crate::backend::LocalSolver;
use crate::outcome::Score;
use crate::problem::Order;

/// A part of an algorithm that needs nothing from the others until the round ends.
///
/// What it does must not depend on which crews share its batches or its thread.
pub trait Crew: Send {
    /// What it needs at each point.
    fn order(&self, space: &Space) -> Order;

    /// Appends the coordinates of its next points. It appends none once it has had its share of the round.
    fn ask(&mut self, space: &Space, coordinates: &mut Vec<f64>);

    /// Takes the answers at those points.
    fn tell(&mut self, space: &Space, answers: Answers<'_>);

    /// Its descents, for a device to take their steps of this round. It must be asked once more afterwards.
    fn travellers(&mut self, _space: &Space) -> Vec<&mut dyn Traveller> {
        Vec::new()
    }
}

/// A descent whose steps a device takes.
pub trait Traveller {
    /// Its place among the descents that the search has at once.
    fn number(&self) -> usize;

    fn solver(&self) -> LocalSolver;

    fn rivals(&self) -> Rivals;

    /// The steps that it may still take in this round.
    fn steps_left(&self) -> u64;

    fn has_ended(&self) -> bool;

    /// Those that it has had since it began.
    fn evaluations(&self) -> u64;

    /// Its state, unless the device has that already.
    fn depart(&mut self) -> Option<Vec<f64>>;

    /// Takes what the device reports, and says whether it needs its trail too.
    fn hear(&mut self, terrain: &Terrain, progress: Progress) -> bool;

    fn take_trail(&mut self, trail: Trail);

    /// Takes a copy of its state on the device.
    fn come_back(&mut self, words: &[f64]);
}

/// What the objective gave at some points.
#[derive(Clone, Copy)]
pub struct Answers<'a> {
    /// The points, one after another.
    pub coordinates: &'a [f64],
    /// The outputs of each point, and then any derivatives by the user's variables.
    pub rows: &'a [f64],
    pub scores: &'a [Score],
}

impl<'a> Answers<'a> {
    pub fn len(&self) -> usize {
        self.scores.len()
    }

    pub fn point(&self, index: usize) -> &'a [f64] {
        let dims = self.coordinates.len() / self.len();
        &self.coordinates[index * dims..][..dims]
    }

    pub fn row(&self, index: usize) -> &'a [f64] {
        let width = self.rows.len() / self.len();
        &self.rows[index * width..][..width]
    }

    /// The first of the best points.
    pub fn best(&self) -> usize {
        (1..self.len()).fold(0, |best, index| if self.scores[index] < self.scores[best] { index } else { best })
    }

    /// Splits off the first `count` points, of which there must be some.
    pub fn take(&mut self, count: usize) -> Answers<'a> {
        let (coordinates, rows, scores);
        (coordinates, self.coordinates) = self.coordinates.split_at(self.coordinates.len() / self.len() * count);
        (rows, self.rows) = self.rows.split_at(self.rows.len() / self.len() * count);
        (scores, self.scores) = self.scores.split_at(count);
        Answers { coordinates, rows, scores }
    }
}
