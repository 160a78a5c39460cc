//! Searches the whole range of each variable by itself, through one point, and then joins the winners.
//!
//! That solves a problem whose variables do not interact, however rugged. Each line is searched by STEP
//! (Swarzberg, Seront and Bersini, 1994), which halves the gap that most easily hides a new best.

use crate::algorithms::host::Axis;
use crate::outcome::Score;
use crate::stored::{portfolio as stored, stored_as};

/// The points on each line, and those after which a search that has found nothing gives up.
const POINTS: usize = 300;
const POINTS_ON_TRIAL: usize = 50;
const LEAST_BATCHES: usize = 8;
/// A new best must be lower by this share of the rise to the line's lower quartile.
const MARGIN: f64 = 1e-4;

#[derive(Clone)]
pub struct CoordinateSearch {
    origin: Vec<f64>,
    score: Score,
    /// The points of each line, in order along it.
    lines: Vec<Vec<(f64, Score)>>,
    /// How many points a batch adds to each line.
    stride: usize,
}

stored_as!(struct CoordinateSearch => stored::CoordinateSearch { origin, score, lines, stride });

impl CoordinateSearch {
    pub fn new(origin: Vec<f64>, score: Score, least_batch: usize) -> CoordinateSearch {
        let lines = origin.iter().map(|coordinate| vec![(*coordinate, score)]).collect();
        CoordinateSearch { stride: least_batch.div_ceil(origin.len()).max(2), origin, score, lines }
    }

    pub fn batch(&self) -> usize {
        self.stride * self.origin.len() + 1
    }

    /// The new points of each line in turn, and last the joined winners.
    pub fn ask(&self, axes: &[Axis]) -> Vec<f64> {
        let mut points = self.origin.repeat(self.batch() - 1);
        for (dim, (line, axis)) in self.lines.iter().zip(axes).enumerate() {
            let evenly = |index: usize| axis.low + axis.width() * index as f64 / (self.stride - 1) as f64;
            let places = if line.len() == 1 { (0..self.stride).map(evenly).collect() } else { midpoints(line, axis) };
            for (index, place) in places.into_iter().take(self.stride).enumerate() {
                points[(dim * self.stride + index) * axes.len() + dim] = place;
            }
        }
        points.extend(self.lines.iter().map(|line| winner(line).0));
        points
    }

    pub fn tell(&mut self, points: &[f64], scores: &[Score]) {
        let dims = self.origin.len();
        for (dim, line) in self.lines.iter_mut().enumerate() {
            line.extend(
                (dim * self.stride..).take(self.stride).map(|index| (points[index * dims + dim], scores[index])),
            );
            line.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }

    pub fn is_over(&self, axes: &[Axis]) -> bool {
        let has_found_a_basin = self.lines.iter().zip(axes).zip(&self.origin).any(|((line, axis), origin)| {
            let (place, score) = winner(line);
            score < self.score && (place - origin).abs() > 1e-3 * axis.width()
        });
        self.lines[0].len() > if has_found_a_basin { POINTS } else { POINTS_ON_TRIAL }.max(LEAST_BATCHES * self.stride)
    }
}

fn winner(line: &[(f64, Score)]) -> (f64, Score) {
    *line.iter().min_by(|a, b| a.1.order(&b.1)).expect("a line has its origin")
}

/// The middle of each gap, first those where the flattest parabola reaches a new best.
fn midpoints(line: &[(f64, Score)], axis: &Axis) -> Vec<f64> {
    let best = winner(line).1;
    let mut rises: Vec<f64> =
        line.iter().map(|(_, score)| score.distance(best)).filter(|rise| rise.is_normal()).collect();
    rises.sort_by(f64::total_cmp);
    let (quartile, highest) = rises.last().map_or((1.0, 1.0), |highest| (rises[rises.len() / 4], *highest));
    let root = |score: Score| (score.distance(best).min(highest) + MARGIN * quartile).sqrt();
    let narrowest = if axis.is_integer { 1.0 } else { 1e-6 * axis.width() };
    let gap = |ends: &[(f64, Score)]| {
        let width = ends[1].0 - ends[0].0;
        (
            if width > narrowest { (root(ends[0].1) + root(ends[1].1)) / width } else { f64::INFINITY },
            ends[0].0 + width / 2.0,
        )
    };
    let mut gaps: Vec<(f64, f64)> = line.windows(2).map(gap).collect();
    gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
    gaps.into_iter().map(|(_, middle)| middle).collect()
}
