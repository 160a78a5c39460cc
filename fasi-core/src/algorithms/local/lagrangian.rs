//! The augmented Lagrangian of Powell, Hestenes and Rockafellar, minimised by L-BFGS. A step is linear in the Jacobian's size.

use crate::algorithms::host::matrix::{add_scaled, difference, dot, largest};
use crate::algorithms::portable::rows::{Row, magnitude};
use crate::algorithms::portable::{Frame, Iterate, Lbfgs, Need, Slopes, Store};
use serde::{Deserialize, Serialize};

const MOST_UPDATES: u32 = 80;
/// Updates in a row after which the inner solver could take no step.
const MOST_IDLE_UPDATES: u32 = 8;
const MOST_RESTORATIONS: u32 = 8;
/// A step towards the constraints projects onto each in turn, at most this many times over.
const MOST_SWEEPS: usize = 100;
/// The penalty grows unless an update has cut the violation to this share.
const ENOUGH_PROGRESS: f64 = 0.25;
/// At first, a violation of one long step pulls this many times as hard as the objective.
const FIRST_PENALTY: f64 = 10.0;
const PENALTY_GROWTH: f64 = 5.0;
/// The multipliers are updated once the slope has fallen to this share of what it was after the last update.
const INNER_PROGRESS: f64 = 0.02;

#[derive(Clone, Serialize, Deserialize)]
pub struct Lagrangian {
    pub at: Iterate,
    inner: Lbfgs,
    /// All that is known at the position.
    known: Sample,
    multipliers: Vec<f64>,
    /// The reciprocal of each row's squared slope, which makes violations distances.
    weights: Vec<f64>,
    penalty: f64,
    /// How far the multipliers were from settled at the last update, as a distance.
    last_miss: f64,
    /// The slope at which the next update is due.
    due_at: f64,
    /// The multiple of a row's rounding that it must be met by.
    margin: f64,
    updates: u32,
    /// The steps at its end that only seek to meet the constraints.
    restorations: u32,
}

/// The outputs and slopes at a point, with each band unfolded into its `h`.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Sample {
    value: f64,
    gradient: Vec<f64>,
    values: Vec<f64>,
    jacobian: Vec<f64>,
    limits: Vec<[f64; 2]>,
    is_feasible: bool,
}

impl Lagrangian {
    pub fn new(at: Iterate, reach: f64) -> Lagrangian {
        Lagrangian {
            inner: Lbfgs::new(at.clone(), reach, &mut Store::default()),
            at,
            known: Sample::default(),
            multipliers: Vec::new(),
            weights: Vec::new(),
            penalty: 0.0,
            last_miss: f64::INFINITY,
            due_at: 0.0,
            margin: 16.0,
            updates: 0,
            restorations: 0,
        }
    }

    /// It needs slopes to tell which side of a band a point is on.
    pub fn tell_value(&mut self, frame: &Frame, value: f64) -> Need {
        if value.is_finite() {
            return Need::Slopes;
        }
        if self.restorations > 0 {
            return self.at.rest();
        }
        let need = self.tell_inner_value(frame, value);
        if self.at.value.is_nan() { need } else { self.follow(frame, need) }
    }

    pub fn tell_slopes(&mut self, frame: &Frame, outputs: &[f64], slopes: &[f64]) -> Need {
        let (value, values) = (outputs[0], &outputs[1..]);
        let sample = self.unfolded(frame, value, values, Slopes::of(slopes, frame.low.len()));
        if self.restorations > 0 {
            self.at.accept(value);
            self.known = sample;
            return self.restore(frame);
        }
        let is_start = self.at.value.is_nan();
        if is_start {
            self.multipliers = vec![0.0; values.len()];
            self.weights = vec![f64::INFINITY; values.len()];
            self.weigh(&sample.jacobian);
            self.penalty =
                FIRST_PENALTY * Some(largest(&sample.gradient)).filter(|slope| slope.is_normal()).unwrap_or(1.0);
        }
        let (merit, gradient) = self.merit(&sample);
        let mut need =
            if self.at.trial == self.at.position { Need::Slopes } else { self.tell_inner_value(frame, merit) };
        if need == Need::Slopes {
            self.at.accept(value);
            self.at.steepness = largest(&sample.gradient);
            self.known = sample;
            self.inner.tell_gradient(frame, merit, &gradient);
            need = self.inner.aim(frame);
        }
        if is_start {
            self.due_at = INNER_PROGRESS * self.inner.at.residual.min(self.at.steepness);
        }
        self.follow(frame, need)
    }

    fn tell_inner_value(&mut self, frame: &Frame, merit: f64) -> Need {
        match self.inner.tell_value(frame, merit) {
            Need::Step => self.inner.aim(frame),
            need => need,
        }
    }

    fn unfolded(&self, frame: &Frame, value: f64, values: &[f64], slopes: Slopes<'_>) -> Sample {
        let dims = slopes.gradient.len();
        let mut sample = Sample {
            value,
            gradient: slopes.gradient.to_vec(),
            values: values.to_vec(),
            jacobian: slopes.jacobian.to_vec(),
            limits: Vec::new(),
            is_feasible: frame.rows.are_met(values),
        };
        for (index, normal) in sample.jacobian.chunks_exact_mut(dims).enumerate() {
            let margin = self.margin * frame.epsilon * magnitude(normal, &self.at.position);
            let mut limits = frame.rows.at(index).limits(margin);
            if let Row::Band(half) = frame.rows.at(index) {
                limits = limits.map(|limit| limit + half);
                sample.values[index] += half;
                if self.known.jacobian.chunks_exact(dims).nth(index).is_some_and(|old| dot(normal, old) < 0.0) {
                    sample.values[index] *= -1.0;
                    normal.iter_mut().for_each(|slope| *slope = -*slope);
                }
            }
            sample.limits.push(limits);
        }
        sample
    }

    /// A weight only falls, since a row may be nearly flat at the start.
    fn weigh(&mut self, jacobian: &[f64]) {
        for (weight, normal) in self.weights.iter_mut().zip(jacobian.chunks_exact(self.at.position.len())) {
            *weight = weight.min(Some(dot(normal, normal).recip()).filter(|weight| weight.is_normal()).unwrap_or(1.0));
        }
    }

    /// What a row's multiplier would become at a point.
    fn pull(&self, sample: &Sample, index: usize) -> f64 {
        let stiffness = self.penalty * self.weights[index];
        let shifted = sample.values[index] + self.multipliers[index] / stiffness;
        let [low, high] = sample.limits[index];
        stiffness * (shifted - shifted.max(low).min(high))
    }

    fn merit(&self, sample: &Sample) -> (f64, Vec<f64>) {
        let mut merit = sample.value;
        let mut gradient = sample.gradient.clone();
        for (index, normal) in sample.jacobian.chunks_exact(gradient.len()).enumerate() {
            let (pull, multiplier) = (self.pull(sample, index), self.multipliers[index]);
            merit += (pull - multiplier) * (pull + multiplier) / (2.0 * self.penalty * self.weights[index]);
            if pull != 0.0 {
                add_scaled(&mut gradient, pull, normal);
            }
        }
        (if merit.is_nan() { f64::INFINITY } else { merit }, gradient)
    }

    /// Updates the multipliers for as long as the inner solver has done its part, and passes on its trial point.
    fn follow(&mut self, frame: &Frame, mut need: Need) -> Need {
        let mut idle_updates = 0;
        while need == Need::Nothing || (self.inner.at.residual < self.due_at && !frame.rows.is_empty()) {
            let pulls: Vec<f64> = (0..frame.rows.len()).map(|index| self.pull(&self.known, index)).collect();
            let misses = (0..pulls.len())
                .map(|index| (pulls[index] - self.multipliers[index]) / (self.penalty * self.weights[index]));
            let misses: Vec<f64> = misses.collect();
            let at_stake: f64 = misses.iter().zip(&pulls).map(|(miss, pull)| (miss * pull).abs()).sum();
            let miss =
                misses.iter().zip(&self.weights).map(|(miss, weight)| miss.abs() * weight.sqrt()).fold(0.0, f64::max);
            self.at.residual = self.inner.at.residual;
            self.at.expected_gain = at_stake + self.inner.at.expected_gain;
            let size = self.at.value.abs() + magnitude(&self.known.gradient, &self.at.position);
            // Its values are less exact than those of SQP, and that must not make them different minima.
            let inexactness = frame.epsilon.sqrt() * size;
            self.at.leeway = if at_stake < 100.0 * inexactness { frame.rows.leeway(&pulls) + inexactness } else { 0.0 };
            let is_stationary = need == Need::Nothing || self.at.residual < frame.epsilon.sqrt() * self.at.steepness;
            let is_settled = is_stationary && frame.is_negligible(1e-5 * at_stake, size);
            idle_updates += u32::from(need == Need::Nothing);
            if is_settled || self.updates >= MOST_UPDATES || idle_updates > MOST_IDLE_UPDATES {
                return self.restore(frame);
            }
            // Near the end, a miss is mostly rounding, and a stiffer penalty would only magnify that.
            if miss > (ENOUGH_PROGRESS * self.last_miss).max(frame.epsilon.sqrt() * largest(&self.at.position)) {
                self.penalty *= PENALTY_GROWTH;
            }
            self.last_miss = miss;
            self.multipliers = pulls;
            self.weigh(&self.known.jacobian.clone());
            self.updates += 1;
            let (merit, gradient) = self.merit(&self.known);
            // It goes on from its position with another function, whose curvature is like the last one's.
            self.inner.at.rest();
            self.inner.tell_gradient(frame, merit, &gradient);
            need = self.inner.aim(frame);
            self.due_at = INNER_PROGRESS * self.inner.at.residual.min(self.at.steepness);
        }
        self.at.trial.copy_from_slice(&self.inner.at.trial);
        need
    }

    /// Meets the tangents by Kaczmarz's method. The last misses are too small to show in the rounded merit.
    fn restore(&mut self, frame: &Frame) -> Need {
        if self.known.is_feasible || self.restorations >= MOST_RESTORATIONS {
            return self.at.rest();
        }
        self.restorations += 1;
        self.margin *= 4.0;
        let Sample { values, jacobian, limits, .. } = &self.known;
        let position = &self.at.position;
        let mut normals = jacobian.clone();
        for dim in frame.on_bounds(position) {
            normals.iter_mut().skip(dim).step_by(position.len()).for_each(|slope| *slope = 0.0);
        }
        let mut step = vec![0.0; position.len()];
        for _ in 0..MOST_SWEEPS {
            let before = step.clone();
            for ((normal, value), [low, high]) in normals.chunks_exact(position.len()).zip(values).zip(limits) {
                let reached = value + dot(normal, &step);
                let length = (reached.max(*low).min(*high) - reached) / dot(normal, normal);
                if length.is_normal() {
                    add_scaled(&mut step, length, normal);
                }
            }
            if largest(&difference(&step, &before)) <= 1e-4 * largest(&step) {
                break;
            }
        }
        frame.place(&mut self.at.trial, position, 1.0, &step);
        Need::Values
    }
}
