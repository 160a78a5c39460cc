//! NSGA-II (Deb and others, 2002), with the crowded points removed one at a time.

use super::definition::{Definition, Method};
use super::host::{Axis, Batch, BatchRng, HostAlgorithm, Initial, Optimizer, Scaling, Space, check_population};
use crate::outcome::{Error, ErrorDetail, EvaluatedPoint, require};
use crate::real::Real;
use crate::stored::{Store, checkpoint as stored, stored_as};
use fasi_lang::math::pow_f64 as pow;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const USUAL_SIZE: usize = 100;
/// Sorting into fronts takes the square of the population.
const LARGEST_SIZE: usize = 10_000;
const CROSSOVER_CHANCE: f64 = 0.9;
/// The distribution indices of simulated binary crossover and of polynomial mutation.
const CROSSOVER_INDEX: f64 = 15.0;
const MUTATION_INDEX: f64 = 20.0;

/// NSGA-II, for a function that returns several objectives. Its population is 100 by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Nsga2 {}

impl Definition for Nsga2 {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["nsga2", "nsga-ii"], Nsga2::default())]
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Arc::new(*self)))
    }
}

impl HostAlgorithm for Nsga2 {
    fn name(&self) -> String {
        "nsga-ii".to_owned()
    }

    fn check(&self, population: Option<usize>, dims: usize) -> Result<(), Error> {
        let population = self.front_size(population);
        require!(
            ErrorDetail::setting("population") => population <= LARGEST_SIZE,
            "a population of {population} is too large: NSGA-II's limit is {LARGEST_SIZE}"
        );
        check_population(population, 4, dims, dims)
    }

    fn start(&self, _: &Space, initial: Initial) -> Box<dyn Optimizer> {
        Box::new(Population::new(self.front_size(initial.population), initial.is_maximised, initial.points))
    }

    fn restore(&self, _: &Space, stored: stored::Optimizer) -> Option<Box<dyn Optimizer>> {
        let stored::Optimizer::Population(population) = stored else { return None };
        Some(Box::new(Population::load(population)))
    }

    fn for_several_objectives(&self) -> Option<Arc<dyn HostAlgorithm>> {
        Some(Arc::new(*self))
    }

    fn front_size(&self, population: Option<usize>) -> usize {
        population.unwrap_or(USUAL_SIZE)
    }
}

/// The feasible points that no other dominates, best in the first objective first.
pub fn pareto_front(points: Vec<EvaluatedPoint>, is_maximised: bool) -> Vec<EvaluatedPoint> {
    let size = points.len();
    let members = points.into_iter().map(|point| (Vec::new(), point)).collect();
    Population::new(size, is_maximised, members).front().into_iter().cloned().collect()
}

pub(super) struct Population {
    size: usize,
    is_maximised: bool,
    /// Best first: by front, and within one the least crowded first.
    members: Vec<Member>,
}

#[derive(Clone)]
struct Member {
    coordinates: Vec<f64>,
    point: EvaluatedPoint,
    is_in_front: bool,
}

stored_as!(struct Population => stored::Population { size, is_maximised, members });
stored_as!(struct Member => stored::Member { coordinates, point, is_in_front });

impl Optimizer for Population {
    fn ask(&mut self, space: &Space, rng: &mut BatchRng) -> Vec<f64> {
        let axes = space.axes(Scaling::Linear);
        let mut points = Vec::new();
        while points.len() < self.size * axes.len() {
            if self.members.len() < self.size {
                points.extend(axes.iter().map(|axis| axis.low + rng.uniform() * axis.width()));
                continue;
            }
            let mut children =
                [(); 2].map(|()| self.members[rng.below(self.size).min(rng.below(self.size))].coordinates.clone());
            let parents = children.clone();
            if rng.uniform() < CROSSOVER_CHANCE {
                for (dim, axis) in axes.iter().enumerate() {
                    [children[0][dim], children[1][dim]] = cross([parents[0][dim], parents[1][dim]], axis, rng);
                }
            }
            for (child, parent) in children.iter_mut().zip(&parents) {
                // A copy of its parent would waste an evaluation.
                let forced = (child == parent).then(|| rng.below(axes.len()));
                for (dim, axis) in axes.iter().enumerate() {
                    if forced == Some(dim) || rng.uniform() * (axes.len().max(2) as f64) < 1.0 {
                        child[dim] = mutate(child[dim], axis, rng);
                    }
                }
            }
            points.extend(children.concat());
        }
        points.truncate(self.size * axes.len());
        points
    }

    fn tell(&mut self, space: &Space, batch: &Batch<'_>, _: &mut BatchRng) {
        self.tell_last(space, batch);
    }

    fn tell_last(&mut self, space: &Space, batch: &Batch<'_>) {
        let coordinates = batch.coordinates.chunks(space.dims()).map(<[f64]>::to_vec);
        self.select(coordinates.zip((0..batch.scores.len()).map(batch.point)).collect());
    }

    fn save(&self) -> stored::Optimizer {
        stored::Optimizer::Population(self.store())
    }

    fn largest_batch(&self, _: &Space) -> usize {
        self.size
    }

    fn members(&self) -> Vec<&EvaluatedPoint> {
        self.members.iter().map(|member| &member.point).collect()
    }

    fn front(&self) -> Vec<&EvaluatedPoint> {
        let mut front: Vec<_> =
            self.members.iter().filter(|member| member.is_in_front).map(|member| &member.point).collect();
        front.sort_by(|a, b| a.score.order(&b.score));
        front
    }
}

impl Population {
    pub(super) fn new(size: usize, is_maximised: bool, starts: Vec<(Vec<f64>, EvaluatedPoint)>) -> Population {
        let mut population = Population { size, is_maximised, members: Vec::new() };
        population.select(starts);
        population
    }

    /// The points of the front with their coordinates, the least crowded first.
    pub(super) fn leaders(&self) -> impl Iterator<Item = (&[f64], &EvaluatedPoint)> {
        self.members.iter().filter(|member| member.is_in_front).map(|member| (&member.coordinates[..], &member.point))
    }

    /// Keeps the best of the members and their children.
    pub(super) fn select(&mut self, children: Vec<(Vec<f64>, EvaluatedPoint)>) {
        let mut all = std::mem::take(&mut self.members);
        all.extend(children.into_iter().map(|(coordinates, point)| Member { coordinates, point, is_in_front: false }));
        let sign = if self.is_maximised { -1.0 } else { 1.0 };
        let costs: Vec<Vec<f64>> =
            all.iter().map(|member| member.point.values.iter().map(|value| sign * value).collect()).collect();
        // In this order, a point can be dominated only by those before it.
        let (mut order, mut infeasible): (Vec<usize>, Vec<usize>) =
            (0..all.len()).partition(|index| all[*index].point.score.violation == 0.0);
        order.sort_by(|a, b| costs[*a].partial_cmp(&costs[*b]).expect("none is NaN"));
        let mut fronts: Vec<Vec<usize>> = Vec::new();
        for index in order {
            // A repeat goes to the next front, so that it crowds nothing out.
            let is_dominated = |front: &Vec<usize>| {
                front.iter().rev().any(|other| costs[*other].iter().zip(&costs[index]).all(|(a, b)| a <= b))
            };
            match fronts.partition_point(is_dominated) {
                rank if rank < fronts.len() => fronts[rank].push(index),
                _ => fronts.push(vec![index]),
            }
        }
        for (rank, front) in fronts.into_iter().enumerate() {
            for index in least_crowded(front, &costs, self.size - self.members.len()) {
                self.members.push(Member { is_in_front: rank == 0, ..all[index].clone() });
            }
        }
        let room = self.size - self.members.len();
        // The newest first among equals, so that a population with no values keeps moving.
        infeasible.reverse();
        infeasible.sort_by(|a, b| all[*a].point.score.order(&all[*b].point.score));
        self.members
            .extend(infeasible.into_iter().take(room).map(|index| Member { is_in_front: false, ..all[index].clone() }));
    }
}

/// At most `room` of a front's points, the least crowded first.
fn least_crowded(front: Vec<usize>, costs: &[Vec<f64>], room: usize) -> Vec<usize> {
    let Some(first) = front.first().filter(|_| room > 0) else { return Vec::new() };
    let sorted = |objective: usize| {
        let mut line = front.clone();
        line.sort_by(|a, b| costs[*a][objective].total_cmp(&costs[*b][objective]));
        line
    };
    let mut lines: Vec<_> = (0..costs[*first].len()).map(sorted).collect();
    let mut kept = front.clone();
    let mut distances = vec![0.0; costs.len()];
    loop {
        kept.iter().for_each(|index| distances[*index] = 0.0);
        for (objective, line) in lines.iter().enumerate() {
            let ends = [line[0], line[line.len() - 1]];
            let cost = |index: usize| costs[index][objective];
            let span = cost(ends[1]) - cost(ends[0]);
            if span.is_normal() {
                line.windows(3).for_each(|three| distances[three[1]] += (cost(three[2]) - cost(three[0])) / span);
            }
            ends.into_iter().for_each(|end| distances[end] = f64::INFINITY);
        }
        if kept.len() <= room {
            kept.sort_by(|a, b| distances[*b].total_cmp(&distances[*a]));
            return kept;
        }
        let worst = kept.iter().copied().min_by(|a, b| distances[*a].total_cmp(&distances[*b]));
        lines.iter_mut().chain([&mut kept]).for_each(|list| list.retain(|index| Some(*index) != worst));
    }
}

/// Simulated binary crossover of half the coordinates, in the form that stays within the bounds.
fn cross([a, b]: [f64; 2], axis: &Axis, rng: &mut BatchRng) -> [f64; 2] {
    let low = a.min(b);
    let high = a.max(b);
    let chance = rng.uniform();
    if rng.uniform() < 0.5 || high - low <= f64::EPSILON * axis.width() {
        return [a, b];
    }
    let reach = |room: f64| {
        let mass = chance * (2.0 - pow(1.0 + 2.0 * room / (high - low), -CROSSOVER_INDEX - 1.0));
        0.5 * (high - low) * pow(if mass <= 1.0 { mass } else { 1.0 / (2.0 - mass) }, 1.0 / (CROSSOVER_INDEX + 1.0))
    };
    let middle = 0.5 * (low + high);
    let [lower, upper] =
        [middle - reach(low - axis.low), middle + reach(axis.high - high)].map(|x| x.clamp(axis.low, axis.high));
    if rng.uniform() < 0.5 { [lower, upper] } else { [upper, lower] }
}

fn mutate(x: f64, axis: &Axis, rng: &mut BatchRng) -> f64 {
    let chance = rng.uniform();
    let goes_down = rng.uniform() < 0.5;
    let room = if goes_down { x - axis.low } else { axis.high - x } / axis.width();
    let share =
        1.0 - pow(chance + (1.0 - chance) * pow(1.0 - room, MUTATION_INDEX + 1.0), 1.0 / (MUTATION_INDEX + 1.0));
    // An integer must have a fair chance of reaching its neighbour.
    let step = if axis.is_integer { (share * axis.width()).max(rng.uniform()) } else { share * axis.width() };
    (if goes_down { x - step } else { x + step }).clamp(axis.low, axis.high)
}
