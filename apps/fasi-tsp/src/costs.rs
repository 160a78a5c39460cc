//! Distances as whole numbers, so that sums are exact and a local search cannot go round in circles.

use crate::instance::{Distances, Instance};
use crate::metric::{Metric, Point};

pub type Cost = i64;

pub const GREATEST: Cost = 1 << 30;
/// Past this, a matrix is further from the cache than a square root is long.
const MOST_TABULATED: usize = 1200;
const MOST_TABULATED_ON_THE_GLOBE: usize = 4000;

/// Between some of an instance's cities, which have new numbers here. They are from 0 to [`GREATEST`].
pub struct Costs {
    pub len: usize,
    matrix: Vec<u32>,
    pub points: Option<(Vec<Point>, Metric)>,
    scale: f64,
}

impl Costs {
    pub fn new(instance: &Instance, cities: &[usize]) -> Costs {
        let len = cities.len();
        match &instance.distances {
            Distances::Between(all, metric) => {
                let points: Vec<Point> = cities.iter().map(|city| all[*city]).collect();
                let scale = scale_for(metric.diameter(&points), metric.is_whole());
                let mut costs = Costs { len, matrix: Vec::new(), points: Some((points, *metric)), scale };
                if len <= if metric.is_on_the_globe() { MOST_TABULATED_ON_THE_GLOBE } else { MOST_TABULATED } {
                    costs.matrix = costs.matrix();
                }
                costs
            }
            Distances::Matrix { entries, .. } => {
                let edges =
                    || entries.iter().enumerate().filter(|(index, _)| index % (len + 1) != 0).map(|(_, entry)| *entry);
                // The same amount on every edge changes no tour's rank.
                let least = edges().fold(0.0, f64::min);
                let cap = useful_limit(instance, edges().map(|entry| entry - least), least);
                let scale = scale_for(cap, edges().all(|entry| entry == entry.trunc()));
                let matrix = entries.iter().map(|entry| ((entry - least).min(cap) * scale + 0.5) as u32).collect();
                Costs { len, matrix, points: None, scale }
            }
        }
    }

    #[inline]
    pub fn between(&self, from: usize, to: usize) -> Cost {
        match &self.points {
            Some((points, metric)) if self.matrix.is_empty() => {
                (metric.distance(&points[from], &points[to]) * self.scale + 0.5) as Cost
            }
            _ => self.matrix[from * self.len + to].into(),
        }
    }

    pub fn matrix(&self) -> Vec<u32> {
        (0..self.len).flat_map(|from| (0..self.len).map(move |to| self.between(from, to) as u32)).collect()
    }

    /// The tour that always goes on to the nearest city.
    pub fn nearest_neighbour_length(&self) -> Cost {
        let order = nearest_neighbour_tour(self.len, |from, to| self.between(from, to) as f64);
        (0..self.len).map(|place| self.between(order[place], order[(place + 1) % self.len])).sum()
    }
}

fn scale_for(greatest: f64, is_whole: bool) -> f64 {
    if (is_whole && greatest <= GREATEST as f64) || !greatest.is_normal() {
        1.0
    } else {
        (GREATEST as f64 / greatest).min(f64::MAX)
    }
}

/// A length past which edges need not be told apart, so that filler such as 1e99 does not cost the rest their digits.
fn useful_limit(instance: &Instance, edges: impl Iterator<Item = f64> + Clone, least: f64) -> f64 {
    let cities = instance.cities() as f64;
    let greatest_below = |limit: f64| edges.clone().filter(|edge| *edge < limit).fold(0.0, f64::max);
    let greatest = greatest_below(f64::INFINITY);
    let next = greatest_below(greatest / 2.0);
    // If one of the longest edges outweighs any tour of the others, they are filler.
    let longest_tour = cities * if next > 0.0 && greatest > 1e3 * cities * next { next } else { greatest };
    let known = instance.length(&nearest_neighbour_tour(instance.cities(), |from, to| instance.distance(from, to)))
        - cities * least;
    let enough = if instance.fixed.edges.is_empty() && known > 0.0 { longest_tour.min(known) } else { longest_tour };
    let limit = if enough > 0.0 { 2.0 * enough.min(f64::MAX / 4.0) } else { 1.0 };
    if edges.clone().all(|edge| edge <= limit) { greatest } else { limit }
}

fn nearest_neighbour_tour(len: usize, distance: impl Fn(usize, usize) -> f64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    for place in 1..len {
        let here = order[place - 1];
        let nearest =
            (place..len).map(|other| (distance(here, order[other]), other)).min_by(|a, b| a.0.total_cmp(&b.0));
        order.swap(place, nearest.map_or(place, |(_, other)| other));
    }
    order
}
