//! Levenberg-Marquardt with bounds, with Moré's scaling and Nielsen's rule for the damping.

use super::matrix::Matrix;
use super::vectors::{dot, largest, subtract};
use super::{Frame, Iterate, Need, Numbers, Shelf, Solver, Store, Stow, Workspace};
use serde::{Deserialize, Serialize};

const FIRST_DAMPING: f64 = 1e-2;
const LEAST_DAMPING: f64 = 1e-15;
const MOST_DAMPING: f64 = 1e16;
/// A step covers at most this share of the way to a bound, where many models are singular or lose a parameter.
const CAUTION: f64 = 0.9;
/// After so many steps in a row have been held back, the bounds themselves are tried.
const CAUTIOUS_STEPS: u64 = 3;
/// A scale remembers this share of its last value, so that a steep start does not freeze a variable for good.
const SCALE_MEMORY: f64 = 0.5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Marquardt {
    at: Iterate,
    damping: f64,
    /// What the damping is multiplied by after the next failure.
    growth: f64,
    predicted_gain: f64,
    held_back: u64,
    gradient: Numbers,
    curvature: Matrix,
    /// What the damping is multiplied by for each variable.
    scales: Numbers,
    /// Whether the step that is to be chosen is the first from its position.
    is_first_try: bool,
}

impl Marquardt {
    pub fn new(at: Iterate, store: &mut Store) -> Marquardt {
        let dims = at.position.len();
        Marquardt {
            at,
            damping: FIRST_DAMPING,
            growth: 2.0,
            predicted_gain: 0.0,
            held_back: 0,
            gradient: store.take(dims),
            curvature: Matrix::blank(dims, store),
            scales: store.take(dims),
            is_first_try: false,
        }
    }

    fn damp(&mut self) {
        self.damping *= self.growth;
        self.growth *= 2.0;
    }

    fn aim(&mut self, frame: &Frame, Workspace { qp, step, .. }: &mut Workspace) -> Need {
        let dims = self.gradient.len();
        let share = if self.held_back < CAUTIOUS_STEPS { CAUTION } else { 1.0 };
        for (dim, x) in self.at.position.iter().enumerate() {
            qp.gradient[dim] = self.gradient[dim];
            qp.low[dim] = share * (frame.low[dim] - x);
            qp.high[dim] = share * (frame.high[dim] - x);
        }
        loop {
            if self.damping >= MOST_DAMPING {
                return self.at.rest();
            }
            qp.root.set_to(&self.curvature);
            (0..dims).for_each(|dim| *qp.root.at_mut(dim, dim) += self.damping * self.scales[dim]);
            if qp.root.factorise() && qp.solve() {
                break;
            }
            self.damp();
        }
        let is_held = |dim: usize| qp.step[dim] != 0.0 && (qp.step[dim] == qp.low[dim] || qp.step[dim] == qp.high[dim]);
        self.held_back = if (0..dims).any(is_held) { self.held_back + 1 } else { 0 };
        let at = &mut self.at;
        frame.place(&mut at.trial, &at.position, 1.0, &qp.step);
        subtract(step, &at.trial, &at.position);
        self.predicted_gain = -dot(&self.gradient, step) - 0.5 * self.curvature.form(step);
        let is_worth_trying =
            !frame.is_negligible(self.predicted_gain, at.value) && frame.are_apart(&at.position, &at.trial);
        if is_worth_trying { Need::Values } else { at.rest() }
    }
}

impl Solver for Marquardt {
    fn iterate(&self) -> &Iterate {
        &self.at
    }

    fn tell_values(&mut self, _: &mut Frame, workspace: &mut Workspace) -> Need {
        let value = workspace.outputs[0];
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
        self.is_first_try = false;
        Need::Step
    }

    fn tell_slopes(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need {
        self.at.accept(workspace.outputs[0]);
        self.gradient.copy_from_slice(&workspace.slopes);
        self.at.steepness = largest(&self.gradient);
        self.at.residual = frame.free_slope(&self.at.position, &self.gradient);
        for dim in 0..self.gradient.len() {
            for other in 0..dim + 1 {
                let entry = workspace.curvature[dim * (dim + 1) / 2 + other];
                *self.curvature.at_mut(dim, other) = entry;
                *self.curvature.at_mut(other, dim) = entry;
            }
            // The slope's own size keeps the step of a variable with next to no curvature within reason.
            let own = self.curvature.at(dim, dim).abs().max(self.gradient[dim].abs());
            self.scales[dim] = own.max(SCALE_MEMORY * self.scales[dim]).max(f64::MIN_POSITIVE.sqrt());
        }
        self.is_first_try = true;
        Need::Step
    }

    fn choose_step(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need {
        let need = self.aim(frame, workspace);
        if self.is_first_try {
            // Damping hides much of what there is to gain along a valley.
            self.at.expected_gain = self.predicted_gain * (1.0 + self.damping).max(10.0);
        }
        need
    }
}

impl Stow for Marquardt {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        self.at.stow(shelf);
        shelf.number(&mut self.damping);
        shelf.number(&mut self.growth);
        shelf.number(&mut self.predicted_gain);
        shelf.count(&mut self.held_back);
        shelf.numbers(&mut self.gradient);
        shelf.numbers(&mut self.curvature.cells);
        shelf.numbers(&mut self.scales);
    }
}
