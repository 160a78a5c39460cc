//! One run of BFGS on finite differences. On a smooth function it reaches the bottom of a basin several times sooner than CMA-ES.

use super::matrix::{Matrix, dot, norm, scale};
use crate::algorithms::host::Axis;
use crate::outcome::Score;
use crate::stored::{portfolio as stored, stored_as};

/// The length of the first step, with each range as 1.
const FIRST_STEP: f64 = 0.1;
/// A batch of the line search has three steps, each this many times the last.
const RATIO: f64 = 3.0;
const MOST_LINE_BATCHES: u32 = 4;
/// A run that gains less than this share of its lag in so many steps will not catch up.
const HOPELESS: f64 = 0.05;
const MEMORY: usize = 3;

#[derive(Clone)]
pub struct Bfgs {
    /// This and every other length here is a share of its range.
    position: Vec<f64>,
    /// The score after each step.
    scores: Vec<Score>,
    /// The width of a finite difference.
    nudge: f64,
    inverse_hessian: Option<Matrix>,
    /// Where the gradient was last measured, and what it was.
    slope: Option<(Vec<f64>, Vec<f64>)>,
    line: Option<LineSearch>,
    is_stuck: bool,
}

#[derive(Clone)]
struct LineSearch {
    step: Vec<f64>,
    batches: u32,
    best: Option<(Vec<f64>, Score)>,
}

stored_as!(struct Bfgs => stored::Bfgs { position, scores, nudge, inverse_hessian, slope, line, is_stuck });
stored_as!(struct LineSearch => stored::LineSearch { step, batches, best });

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

impl Bfgs {
    pub fn new(position: Vec<f64>, epsilon: f64) -> Bfgs {
        let nudge = 2.0 * epsilon.sqrt();
        Bfgs { position, scores: Vec::new(), nudge, inverse_hessian: None, slope: None, line: None, is_stuck: false }
    }

    /// The three steps of the line search, or else a nudge of each variable, and at first the start.
    fn batch(&self) -> Vec<Vec<f64>> {
        if let Some(LineSearch { step, .. }) = &self.line {
            let along = |factor: f64| {
                self.position.iter().zip(step).map(|(x, step)| (x + step * factor).clamp(0.0, 1.0)).collect()
            };
            return [1.0 / RATIO, 1.0, RATIO].map(along).into();
        }
        let nudged = |dim: usize| {
            let mut point = self.position.clone();
            point[dim] += self.nudge_of(point[dim]);
            point
        };
        (0..self.position.len()).map(nudged).chain(self.scores.is_empty().then(|| self.position.clone())).collect()
    }

    fn nudge_of(&self, x: f64) -> f64 {
        self.nudge.copysign(0.5 - x)
    }

    pub fn ask(&self, axes: &[Axis]) -> Vec<f64> {
        self.batch()
            .iter()
            .flat_map(|point| point.iter().zip(axes).map(|(x, axis)| axis.low + x * axis.width()))
            .collect()
    }

    pub fn tell(&mut self, scores: &[Score]) {
        let points = self.batch();
        if self.scores.is_empty() {
            self.scores.extend(scores.last());
        }
        match self.line.take() {
            Some(line) => self.continue_line_search(line, points, scores),
            None => self.begin_line_search(scores),
        }
    }

    fn score(&self) -> Score {
        *self.scores.last().expect("the first batch has the start")
    }

    fn begin_line_search(&mut self, nudged: &[Score]) {
        let here = self.score();
        let dims = self.position.len();
        let slope_along = |(dim, &x): (usize, &f64)| {
            let rise = if nudged[dim] < here { -1.0 } else { 1.0 } * nudged[dim].distance(here) / self.nudge_of(x);
            let is_blocked = (x == 0.0 && rise > 0.0) || (x == 1.0 && rise < 0.0);
            if rise.is_finite() && !is_blocked { rise } else { 0.0 }
        };
        let gradient: Vec<f64> = self.position.iter().enumerate().map(slope_along).collect();
        if let Some((earlier, its_gradient)) = self.slope.replace((self.position.clone(), gradient.clone())) {
            let moved = difference(&self.position, &earlier);
            let bent = difference(&gradient, &its_gradient);
            let curvature = dot(&moved, &bent);
            if curvature > 0.0 {
                let inverse =
                    self.inverse_hessian.get_or_insert_with(|| Matrix::diagonal(dims, curvature / dot(&bent, &bent)));
                let expected = inverse.times(&bent);
                inverse.add_outer((1.0 + dot(&bent, &expected) / curvature) / curvature, &moved, &moved);
                inverse.add_outer(-1.0 / curvature, &expected, &moved);
                inverse.add_outer(-1.0 / curvature, &moved, &expected);
            } else {
                self.inverse_hessian = None;
            }
        }
        let (factor, mut step) = match &self.inverse_hessian {
            Some(inverse) => (-1.0, inverse.times(&gradient)),
            None => (-FIRST_STEP / norm(&gradient), gradient),
        };
        scale(&mut step, factor);
        self.is_stuck = !norm(&step).is_normal();
        self.line = Some(LineSearch { step, batches: 0, best: None });
    }

    fn continue_line_search(&mut self, mut line: LineSearch, mut points: Vec<Vec<f64>>, scores: &[Score]) {
        let (index, score) =
            scores.iter().copied().enumerate().min_by(|a, b| a.1.order(&b.1)).expect("a batch has a point");
        let gains = score < line.best.as_ref().map_or(self.score(), |best| best.1);
        if gains {
            line.best = Some((points.swap_remove(index), score));
        }
        line.batches += 1;
        let is_too_short = gains && index == 2 && (line.batches == 1 || norm(&line.step) > FIRST_STEP);
        if line.batches < MOST_LINE_BATCHES && (is_too_short || line.best.is_none()) {
            scale(&mut line.step, RATIO.powi(if is_too_short { 3 } else { -3 }));
            self.line = Some(line);
        } else if let Some((position, score)) = line.best {
            self.position = position;
            self.scores.push(score);
        } else {
            self.is_stuck = true;
        }
    }

    /// `rival` is the best score of any run.
    pub fn is_over(&self, rival: Score) -> bool {
        let now = self.score();
        let steps = self.scores.len();
        let is_hopeless =
            steps > MEMORY && self.scores[steps - 1 - MEMORY].distance(now) < HOPELESS * now.distance(rival);
        self.is_stuck || is_hopeless || steps > 100 + 10 * self.position.len()
    }
}
