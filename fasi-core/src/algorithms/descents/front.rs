//! The default algorithm for several objectives: NSGA-II, with descents beside it if there are constraints.
//!
//! Crossover and mutation seldom land on an equality. So each descent minimises one objective with the others held to limits,
//! and gives the population a point of the front that meets every constraint.

use super::choice::solver_for;
use super::descent::Descent;
use super::smooth::Workspaces;
use super::starts::{Move, Start};
use crate::algorithms::host::{Answers, Batch, BatchRng, HostAlgorithm, Initial, Optimizer, Space, Terrain};
use crate::algorithms::nsga2::{Nsga2, Population};
use crate::algorithms::portable::Rivals;
use crate::outcome::{Error, EvaluatedPoint, Score};
use crate::stored::Store;
use crate::stored::checkpoint::{self as stored, Transient};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Raise this with any change to the fields of [`Saved`] or of what it holds, or to their meaning.
const LAYOUT: u32 = 2;
/// The descents begin this many times for each member of the population, and then leave the search to it.
const DESCENTS_A_MEMBER: usize = 4;

pub struct FrontSearch(pub Nsga2);

impl HostAlgorithm for FrontSearch {
    fn name(&self) -> String {
        self.0.name()
    }

    fn check(&self, population: Option<usize>, dims: usize) -> Result<(), Error> {
        self.0.check(population, dims)
    }

    fn start(&self, space: &Space, initial: Initial) -> Box<dyn Optimizer> {
        if !space.is_constrained || space.terrain.continuous.is_empty() || initial.is_noisy {
            return self.0.start(space, initial);
        }
        let size = self.front_size(initial.population);
        let population = Population::new(size, initial.is_maximised, initial.points);
        Box::new(Front::new(space, population, Vec::new(), DESCENTS_A_MEMBER * size))
    }

    fn restore(&self, space: &Space, stored: stored::Optimizer) -> Option<Box<dyn Optimizer>> {
        let stored::Optimizer::Transient(state) = stored else { return self.0.restore(space, stored) };
        let Saved { population, lanes, starts_left } = state.open(LAYOUT)?;
        Some(Box::new(Front::new(space, Population::load(population), lanes, starts_left)))
    }

    fn for_several_objectives(&self) -> Option<Arc<dyn HostAlgorithm>> {
        Some(Arc::new(FrontSearch(self.0)))
    }

    fn front_size(&self, population: Option<usize>) -> usize {
        self.0.front_size(population)
    }
}

struct Front {
    population: Population,
    lanes: Vec<Lane>,
    starts_left: usize,
    /// The problem as a descent sees it: one value, and a limit on each objective before the user's constraints.
    terrain: Terrain,
    workspace: Workspaces,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    population: stored::Population,
    lanes: Vec<Lane>,
    starts_left: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Lane {
    descent: Descent,
    /// What each objective counts for in the value, and the most that it may be.
    weights: Vec<f64>,
    limits: Vec<Option<f64>>,
    /// The best point that it has evaluated, by its own measure.
    best: Option<(Score, Vec<f64>, crate::stored::Point)>,
    #[serde(skip)]
    asked: usize,
}

impl Front {
    fn new(space: &Space, population: Population, lanes: Vec<Lane>, starts_left: usize) -> Front {
        let mut terrain = space.terrain.clone();
        let outputs = &mut terrain.scorer.outputs;
        let objectives = std::mem::replace(&mut outputs.objectives, 1);
        outputs.constraints += objectives;
        terrain.insight.bands.splice(..0, vec![None; objectives]);
        terrain.scorer.is_maximised = false;
        Front { population, lanes, starts_left, terrain, workspace: Workspaces::default() }
    }

    /// Aims at an end of the front, or at a gap in it.
    fn new_lane(&self, space: &Space, rng: &mut BatchRng) -> Lane {
        let objectives = space.terrain.scorer.outputs.objectives;
        let front: Vec<(&[f64], Vec<f64>)> = (self.population.leaders())
            .map(|(coordinates, point)| {
                (coordinates, point.values.iter().map(|value| space.terrain.sign() * value).collect())
            })
            .collect();
        let span = |objective: usize| {
            let values = front.iter().map(|(_, costs)| costs[objective]);
            Some(values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min)).filter(|span| *span > 0.0)
        };
        let spans: Vec<Option<f64>> = (0..objectives).map(span).collect();
        let chosen = self.starts_left % objectives;
        // A little of the others keeps the point from being dominated.
        let weight = |objective: usize| match spans[objective].zip(spans[chosen]) {
            _ if objective == chosen => 1.0,
            Some((span, unit)) => 1e-6 * unit / span,
            None => 0.0,
        };
        let mut limits = vec![None; objectives];
        let mut start = Start::fresh(&self.terrain, Move::Even, rng);
        if front.len() > 1 && rng.uniform() < 0.85 {
            // The front comes with its least crowded points first.
            let (from, costs) = &front[rng.below(front.len()).min(rng.below(front.len()))];
            let other = &front[rng.below(front.len())].1;
            let share = rng.uniform();
            limits = (0..objectives)
                .map(|index| (index != chosen).then(|| costs[index] + share * (other[index] - costs[index])))
                .collect();
            if rng.uniform() < 0.8 {
                start.point = from.iter().zip(&self.terrain.extents).map(|(x, extent)| extent.nearest(*x)).collect();
            }
        }
        let descent = Descent::new(&self.terrain, solver_for(&self.terrain, None, 1.0), start);
        Lane { descent, weights: (0..objectives).map(weight).collect(), limits, best: None, asked: 0 }
    }

    /// The descents take about as many evaluations as the population does.
    fn most_lanes(&self, space: &Space) -> usize {
        (self.population.largest_batch(space) / (space.dims() / 2 + 1)).clamp(1, 32)
    }
}

impl Optimizer for Front {
    fn ask(&mut self, space: &Space, rng: &mut BatchRng) -> Vec<f64> {
        let mut coordinates = self.population.ask(space, rng);
        while self.lanes.len() < self.most_lanes(space) && self.starts_left > 0 {
            self.lanes.push(self.new_lane(space, rng));
            self.starts_left -= 1;
        }
        for lane in &mut self.lanes {
            let before = coordinates.len();
            lane.descent.ask(&self.terrain, rng, &mut coordinates);
            lane.asked = (coordinates.len() - before) / space.dims();
        }
        coordinates
    }

    fn tell(&mut self, space: &Space, batch: &Batch<'_>, _: &mut BatchRng) {
        let mut next = self.population.largest_batch(space);
        let mut answers = Answers { coordinates: batch.coordinates, rows: batch.outputs, scores: batch.scores };
        let children = answers.take(next);
        let mut newcomers: Vec<_> =
            (0..next).map(|index| (children.point(index).to_vec(), (batch.point)(index))).collect();
        self.lanes.retain_mut(|lane| {
            let own = answers.take(lane.asked);
            let mut rows = Vec::new();
            for index in 0..own.len() {
                let (values, constraints) = own.row(index).split_at(lane.weights.len());
                let costs = values.iter().map(|value| space.terrain.sign() * value);
                rows.push(costs.clone().zip(&lane.weights).map(|(cost, weight)| cost * weight).sum());
                rows.extend(costs.zip(&lane.limits).map(|(cost, limit)| limit.map_or(-1.0, |limit| cost - limit)));
                rows.extend(constraints);
            }
            let scores: Vec<Score> =
                rows.chunks(self.terrain.outputs()).map(|row| self.terrain.scorer.score(row)).collect();
            let own = Answers { rows: &rows, scores: &scores, ..own };
            let leader = own.best();
            if lane.best.as_ref().is_none_or(|(best, ..)| scores[leader] < *best) {
                lane.best = Some((scores[leader], own.point(leader).to_vec(), (batch.point)(next + leader).store()));
            }
            next += own.len();
            let has_ended = lane.descent.tell(&self.terrain, own, &Rivals::NONE, &mut self.workspace);
            newcomers.extend(
                lane.best.take_if(|_| has_ended).map(|(_, coordinates, point)| (coordinates, Store::load(point))),
            );
            !has_ended
        });
        self.population.select(newcomers);
    }

    fn tell_last(&mut self, space: &Space, batch: &Batch<'_>) {
        self.population.tell_last(space, batch);
    }

    fn save(&self) -> stored::Optimizer {
        // A population alone is a format that every later FASI can go on from.
        if self.lanes.is_empty() && self.starts_left == 0 {
            return self.population.save();
        }
        let saved =
            Saved { population: self.population.store(), lanes: self.lanes.clone(), starts_left: self.starts_left };
        stored::Optimizer::Transient(Transient::of(LAYOUT, &saved))
    }

    fn largest_batch(&self, space: &Space) -> usize {
        self.population.largest_batch(space) + self.most_lanes(space) * Descent::largest_batch(&self.terrain)
    }

    fn members(&self) -> Vec<&EvaluatedPoint> {
        self.population.members()
    }

    fn front(&self) -> Vec<&EvaluatedPoint> {
        self.population.front()
    }
}
