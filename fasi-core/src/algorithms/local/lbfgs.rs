//! L-BFGS with bounds. A variable that its slope presses against a bound is held there, and steps are projected into the box.

use super::line::{Line, Verdict};
use super::{Frame, Iterate, Need};
use crate::algorithms::host::matrix::{add_scaled, dot, largest, scale};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;

/// The pairs of a step and a change of the gradient that are kept.
const MEMORY: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct Lbfgs {
    pub at: Iterate,
    gradient: Vec<f64>,
    direction: Vec<f64>,
    /// The oldest comes first.
    pairs: VecDeque<Pair>,
    line: Line,
    /// No variable moves further than this in a first try.
    reach: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Pair {
    step: Vec<f64>,
    change: Vec<f64>,
    /// The product of the two.
    curvature: f64,
}

impl Lbfgs {
    pub fn new(start: Vec<f64>, reach: f64) -> Lbfgs {
        Lbfgs {
            at: Iterate::at(start),
            gradient: Vec::new(),
            direction: Vec::new(),
            pairs: VecDeque::new(),
            line: Line::default(),
            reach,
        }
    }

    pub fn tell_value(&mut self, frame: &Frame, value: f64) -> Need {
        if let Some(need) = self.at.begin(value) {
            return need;
        }
        match self.line.judge(value, 0.0) {
            Verdict::Accept => Need::Slopes,
            Verdict::Retry if self.place(frame) => Need::Values,
            // The pairs may be what is wrong.
            _ if !self.pairs.is_empty() => {
                self.pairs.clear();
                self.aim(frame)
            }
            _ => self.at.rest(),
        }
    }

    pub fn tell_gradient(&mut self, frame: &Frame, value: f64, gradient: &[f64]) -> Need {
        if !self.gradient.is_empty() && self.at.trial != self.at.position {
            self.remember(frame, gradient);
        }
        self.at.accept(value);
        self.gradient.clear();
        self.gradient.extend_from_slice(gradient);
        self.at.steepness = largest(gradient);
        self.aim(frame)
    }

    /// Goes on from its position with another function, of which only the curvature is like the last one's.
    pub fn change_function(&mut self, frame: &Frame, value: f64, gradient: &[f64]) -> Need {
        self.at.rest();
        self.tell_gradient(frame, value, gradient)
    }

    fn remember(&mut self, frame: &Frame, gradient: &[f64]) {
        let spare = if self.pairs.len() == MEMORY { self.pairs.pop_front() } else { None };
        let Pair { mut step, mut change, .. } = spare.unwrap_or_default();
        step.clear();
        step.extend(self.at.trial.iter().zip(&self.at.position).map(|(to, from)| to - from));
        change.clear();
        change.extend(gradient.iter().zip(&self.gradient).map(|(to, from)| to - from));
        for dim in frame.on_bounds(&self.at.trial) {
            if step[dim] == 0.0 && frame.is_pinned(dim, self.at.trial[dim], self.gradient[dim]) {
                change[dim] = 0.0;
            }
        }
        self.reach = self.reach.max(2.0 * largest(&step));
        let curvature = dot(&step, &change);
        if curvature.is_normal() && curvature > 1e-10 * -dot(&step, &self.gradient) {
            self.pairs.push_back(Pair { step, change, curvature });
        }
    }

    /// Chooses the next direction, by the two-loop recursion in the variables that are free.
    fn aim(&mut self, frame: &Frame) -> Need {
        let Lbfgs { at, gradient, direction, pairs, .. } = self;
        let on_bounds: Vec<usize> = frame.on_bounds(&at.position).collect();
        direction.clear();
        direction.extend(gradient.iter().map(|slope| -slope));
        for dim in on_bounds.iter().copied().filter(|dim| frame.is_pinned(*dim, at.position[*dim], gradient[*dim])) {
            direction[dim] = 0.0;
        }
        at.residual = largest(direction);
        let mut weights = [0.0; MEMORY];
        for (pair, weight) in pairs.iter().zip(&mut weights).rev() {
            *weight = dot(&pair.step, direction) / pair.curvature;
            add_scaled(direction, -*weight, &pair.change);
        }
        let inverse_curvature = pairs.back().map(|pair| pair.curvature / dot(&pair.change, &pair.change));
        scale(direction, inverse_curvature.unwrap_or(self.reach / at.residual));
        for (pair, weight) in pairs.iter().zip(weights) {
            let excess = weight - dot(&pair.change, direction) / pair.curvature;
            add_scaled(direction, excess, &pair.step);
        }
        for dim in on_bounds {
            if [gradient[dim], -direction[dim]].into_iter().any(|slope| frame.is_pinned(dim, at.position[dim], slope)) {
                direction[dim] = 0.0;
            }
        }
        let slope = dot(gradient, direction);
        let is_downhill = slope < 0.0 && slope.is_finite();
        if !is_downhill && !pairs.is_empty() {
            pairs.clear();
            return self.aim(frame);
        }
        at.expected_gain = -slope;
        let latitude = if frame.has_dear_slopes { 1.5 } else { 6.0 };
        self.line = Line::new((self.reach / largest(direction)).min(1.0), at.value, slope, latitude);
        if self.place(frame) { Need::Values } else { self.at.rest() }
    }

    /// Sets the trial point, and says whether it is worth evaluating.
    fn place(&mut self, frame: &Frame) -> bool {
        let at = &mut self.at;
        frame.place(&mut at.trial, &at.position, self.line.length, &self.direction);
        !frame.is_negligible(self.line.promise(), at.value) && frame.are_apart(&at.position, &at.trial)
    }
}
