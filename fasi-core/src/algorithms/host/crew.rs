//! Parts of an algorithm that can each take many steps alone, and so keep threads busy without waiting for each other.

use super::Space;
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
