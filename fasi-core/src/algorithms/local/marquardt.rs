//! Levenberg-Marquardt with bounds, with Moré's scaling and Nielsen's rule for the damping.

use super::qp::Program;
use super::{Frame, Iterate, Need, Slopes};
use crate::algorithms::host::matrix::{Matrix, difference, dot, largest};
use serde::{Deserialize, Serialize};

const FIRST_DAMPING: f64 = 1e-2;
const LEAST_DAMPING: f64 = 1e-15;
const MOST_DAMPING: f64 = 1e16;
/// A step covers at most this share of the way to a bound, where many models are singular or lose a parameter.
const CAUTION: f64 = 0.9;
/// After so many steps in a row have been held back, the bounds themselves are tried.
const CAUTIOUS_STEPS: u32 = 3;
/// A scale remembers this share of its last value, so that a steep start does not freeze a variable for good.
const SCALE_MEMORY: f64 = 0.5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Marquardt {
    pub at: Iterate,
    gradient: Vec<f64>,
    curvature: Matrix,
    /// What the damping is multiplied by for each variable.
    scales: Vec<f64>,
    damping: f64,
    /// What the damping is multiplied by after the next failure.
    growth: f64,
    predicted_gain: f64,
    held_back: u32,
}

impl Marquardt {
    pub fn new(start: Vec<f64>) -> Marquardt {
        Marquardt {
            scales: vec![0.0; start.len()],
            at: Iterate::at(start),
            gradient: Vec::new(),
            curvature: Matrix::default(),
            damping: FIRST_DAMPING,
            growth: 2.0,
            predicted_gain: 0.0,
            held_back: 0,
        }
    }

    pub fn tell_value(&mut self, frame: &Frame, value: f64) -> Need {
        if let Some(need) = self.at.begin(value) {
            return need;
        }
        let ratio = (self.at.value - value) / self.predicted_gain;
        if ratio > 1e-4 {
            let excess = 2.0 * ratio.min(1.0) - 1.0;
            self.damping = (self.damping * (1.0 - excess * excess * excess).max(0.1)).max(LEAST_DAMPING);
            self.growth = 2.0;
            return Need::Slopes;
        }
        self.damp();
        self.aim(frame)
    }

    pub fn tell_slopes(&mut self, frame: &Frame, value: f64, slopes: Slopes<'_>) -> Need {
        let dims = self.scales.len();
        self.at.accept(value);
        self.gradient.clear();
        self.gradient.extend_from_slice(slopes.gradient);
        self.curvature = Matrix::from_fn(dims, dims, |a, b| slopes.curvature[a.max(b) * (a.max(b) + 1) / 2 + a.min(b)]);
        self.at.steepness = largest(slopes.gradient);
        self.at.residual = frame.free_slope(&self.at.position, slopes.gradient);
        for (dim, scale) in self.scales.iter_mut().enumerate() {
            // The slope's own size keeps the step of a variable with next to no curvature within reason.
            let own = self.curvature.at(dim, dim).abs().max(self.gradient[dim].abs());
            *scale = own.max(SCALE_MEMORY * *scale).max(f64::MIN_POSITIVE.sqrt());
        }
        let need = self.aim(frame);
        // Damping hides much of what there is to gain along a valley.
        self.at.expected_gain = self.predicted_gain * (1.0 + self.damping).max(10.0);
        need
    }

    fn damp(&mut self) {
        self.damping *= self.growth;
        self.growth *= 2.0;
    }

    fn aim(&mut self, frame: &Frame) -> Need {
        let share = if self.held_back < CAUTIOUS_STEPS { CAUTION } else { 1.0 };
        let room = |limits: &[f64]| -> Vec<f64> {
            limits.iter().zip(&self.at.position).map(|(limit, x)| share * (limit - x)).collect()
        };
        let (low, high) = (room(&frame.low), room(&frame.high));
        while self.damping < MOST_DAMPING {
            let damped = self.curvature.plus_diagonal(|dim| self.damping * self.scales[dim]);
            let program = Program { gradient: &self.gradient, low: &low, high: &high, jacobian: &[], limits: &[] };
            let Some(step) = damped.cholesky().and_then(|root| program.solve(&root)).map(|found| found.step) else {
                self.damp();
                continue;
            };
            let is_held = |dim: usize| step[dim] != 0.0 && (step[dim] == low[dim] || step[dim] == high[dim]);
            self.held_back = if (0..step.len()).any(is_held) { self.held_back + 1 } else { 0 };
            let at = &mut self.at;
            frame.place(&mut at.trial, &at.position, 1.0, &step);
            let step = difference(&at.trial, &at.position);
            self.predicted_gain = -dot(&self.gradient, &step) - 0.5 * self.curvature.form(&step);
            if !frame.is_negligible(self.predicted_gain, at.value) && frame.are_apart(&at.position, &at.trial) {
                return Need::Values;
            }
            break;
        }
        self.at.rest()
    }
}
