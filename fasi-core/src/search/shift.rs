//! One search's share of a round, or the part of it that one thread has: its batches, its budget and its best point.

use super::round::{Setting, Tally};
use crate::algorithms::host::{Answers, Crew};
use crate::outcome::{EvaluatedPoint, Score};
use crate::problem::Order;
use crate::real::Real;

pub struct Shift<T> {
    /// The most evaluations that it may make, those that it has made, and those of them that had derivatives.
    budget: u64,
    evaluations: u64,
    gradients: u64,
    is_cut_short: bool,
    /// Each crew keeps its own, so that a tie does not depend on who shares a thread.
    bests: Vec<Option<EvaluatedPoint>>,
    /// The batch: how many points each crew has in it, their coordinates, and those as the user's points.
    counts: Vec<usize>,
    coordinates: Vec<f64>,
    pub points: Vec<T>,
    rows: Vec<f64>,
    scores: Vec<Score>,
}

/// Of equal points, the earlier stays.
pub fn keep_better(best: &mut Option<EvaluatedPoint>, other: Option<EvaluatedPoint>) {
    if other.as_ref().is_some_and(|other| best.as_ref().is_none_or(|best| other.score < best.score)) {
        *best = other;
    }
}

impl<T: Real> Shift<T> {
    pub fn new(crews: usize, evaluations_left: Option<u64>) -> Self {
        Shift {
            budget: evaluations_left.unwrap_or(u64::MAX),
            evaluations: 0,
            gradients: 0,
            is_cut_short: false,
            bests: vec![None; crews],
            counts: vec![0; crews],
            coordinates: Vec::new(),
            points: Vec::new(),
            rows: Vec::new(),
            scores: Vec::new(),
        }
    }

    pub fn evaluations_left(&self) -> u64 {
        self.budget - self.evaluations
    }

    /// How many of a batch's points the budget allows. If that is not all, it is the last batch.
    pub fn afford(&mut self, asked: usize) -> usize {
        let allowed = self.evaluations_left().min(asked as u64) as usize;
        self.is_cut_short |= allowed < asked;
        allowed
    }

    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    pub fn count(&mut self, evaluations: u64, order: Order) {
        self.evaluations += evaluations;
        self.gradients += if order == Order::Values { 0 } else { evaluations };
    }

    /// Whether a point of this score would be a crew's best of the round, and better than any before the round.
    pub fn is_beaten_by(&self, score: Score, crew: usize, setting: &Setting<'_, T>) -> bool {
        self.bests[crew].as_ref().map(|best| best.score).or(setting.to_beat).is_none_or(|best| score < best)
    }

    pub fn set_best(&mut self, crew: usize, point: EvaluatedPoint) {
        self.bests[crew] = Some(point);
    }

    /// Gathers the next points of the crews that want this order, and says how many there are.
    pub fn ask(&mut self, crews: &mut [&mut dyn Crew], setting: &Setting<'_, T>, order: Order) -> usize {
        let Setting { space, problem, .. } = *setting;
        self.coordinates.clear();
        for (crew, count) in crews.iter_mut().zip(&mut self.counts) {
            let before = self.coordinates.len();
            if crew.order(space) == order && !self.is_cut_short {
                crew.ask(space, &mut self.coordinates);
            }
            *count = (self.coordinates.len() - before) / space.dims();
        }
        let allowed = self.afford(self.coordinates.len() / space.dims());
        self.count(allowed as u64, order);
        self.coordinates.truncate(allowed * space.dims());
        self.points = space.decode(&problem.domain, &self.coordinates);
        allowed
    }

    /// Takes a row for each of those points.
    pub fn tell(&mut self, crews: &mut [&mut dyn Crew], setting: &Setting<'_, T>, rows: &[T]) {
        let Setting { space, problem, .. } = *setting;
        let (dims, outputs, scorer) = (problem.dims(), problem.outputs().count(), problem.scorer());
        let width = rows.len() / (self.points.len() / dims);
        self.rows.clear();
        self.rows.extend(rows.iter().map(|number| -> f64 { (*number).into() }));
        self.scores.clear();
        self.scores.extend(rows.chunks_exact(width).map(|row| scorer.score(&row[..outputs])));
        let mut answers = Answers { coordinates: &self.coordinates, rows: &self.rows, scores: &self.scores };
        for (number, crew) in crews.iter_mut().enumerate() {
            let first = self.scores.len() - answers.len();
            let count = self.counts[number].min(answers.len());
            if count == 0 {
                continue;
            }
            let own = answers.take(count);
            let leader = own.best();
            if self.is_beaten_by(own.scores[leader], number, setting) {
                let position = &self.points[(first + leader) * dims..][..dims];
                self.bests[number] = Some(problem.evaluated_point(position, &own.row(leader)[..outputs]));
            }
            if !self.is_cut_short {
                crew.tell(space, own);
            }
        }
    }

    pub fn into_tally(self) -> Tally {
        let cut_short = self.is_cut_short.then_some(self.gradients);
        let mut tally = Tally { evaluations: self.evaluations, best: None, cut_short };
        self.bests.into_iter().for_each(|best| keep_better(&mut tally.best, best));
        tally
    }
}
