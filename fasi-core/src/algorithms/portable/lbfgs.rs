//! L-BFGS with bounds. A variable that its slope presses against a bound is held there, and steps are projected into the box.

use super::line::{Line, Verdict};
use super::vectors::{add_scaled, dot, largest, nth, nth_mut, scale, subtract};
use super::{Frame, Iterate, Need, Numbers, Shelf, Solver, Store, Stow, Workspace};
use serde::{Deserialize, Serialize};

/// The pairs of a step and a change of the gradient that are kept.
const PAIRS: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct Lbfgs {
    pub at: Iterate,
    line: Line,
    /// No variable moves further than this in a first try.
    reach: f64,
    gradient: Numbers,
    direction: Numbers,
    /// The pairs lie in a ring, each with the product of its two vectors.
    oldest: u64,
    pairs: u64,
    curvatures: Numbers,
    steps: Numbers,
    changes: Numbers,
}

impl Lbfgs {
    pub fn new(at: Iterate, reach: f64, store: &mut Store) -> Lbfgs {
        let dims = at.position.len();
        Lbfgs {
            at,
            line: Line::default(),
            reach,
            gradient: store.take(dims),
            direction: store.take(dims),
            oldest: 0,
            pairs: 0,
            curvatures: store.take(PAIRS),
            steps: store.take(PAIRS * dims),
            changes: store.take(PAIRS * dims),
        }
    }

    pub fn tell_value(&mut self, frame: &Frame, value: f64) -> Need {
        if let Some(need) = self.at.begin(value) {
            return need;
        }
        match self.line.judge(value, 0.0) {
            Verdict::Accept => Need::Slopes,
            Verdict::Retry if self.try_step(frame) => Need::Values,
            // The pairs may be what is wrong.
            _ if self.pairs > 0 => {
                self.pairs = 0;
                Need::Step
            }
            _ => self.at.rest(),
        }
    }

    /// A step must be chosen next.
    pub fn tell_gradient(&mut self, frame: &Frame, value: f64, gradient: &[f64]) {
        if self.at.trial != self.at.position {
            self.remember(frame, gradient);
        }
        self.at.accept(value);
        self.gradient.copy_from_slice(gradient);
        self.at.steepness = largest(gradient);
    }

    /// Where a pair lies, counted from the oldest.
    fn slot(&self, pair: usize) -> usize {
        (self.oldest as usize + pair) % PAIRS
    }

    fn remember(&mut self, frame: &Frame, gradient: &[f64]) {
        if self.pairs == PAIRS as u64 {
            self.oldest += 1;
            self.pairs -= 1;
        }
        let slot = self.slot(self.pairs as usize);
        let step = nth_mut(&mut self.steps, gradient.len(), slot);
        let change = nth_mut(&mut self.changes, gradient.len(), slot);
        subtract(step, &self.at.trial, &self.at.position);
        subtract(change, gradient, &self.gradient);
        for dim in frame.on_bounds(&self.at.trial) {
            if step[dim] == 0.0 && frame.is_pinned(dim, self.at.trial[dim], self.gradient[dim]) {
                change[dim] = 0.0;
            }
        }
        self.reach = self.reach.max(2.0 * largest(step));
        let curvature = dot(step, change);
        if curvature.is_normal() && curvature > 1e-10 * -dot(step, &self.gradient) {
            self.curvatures[slot] = curvature;
            self.pairs += 1;
        }
    }

    /// Chooses the next direction and the first try along it.
    pub fn aim(&mut self, frame: &Frame) -> Need {
        let slope = loop {
            self.find_direction(frame);
            let slope = dot(&self.gradient, &self.direction);
            if (slope < 0.0 && slope.is_finite()) || self.pairs == 0 {
                break slope;
            }
            self.pairs = 0;
        };
        self.at.expected_gain = -slope;
        let latitude = if frame.has_dear_slopes { 1.5 } else { 6.0 };
        self.line = Line::new((self.reach / largest(&self.direction)).min(1.0), self.at.value, slope, latitude);
        if self.try_step(frame) { Need::Values } else { self.at.rest() }
    }

    /// The two-loop recursion, in the variables that are free.
    fn find_direction(&mut self, frame: &Frame) {
        let dims = self.gradient.len();
        let pairs = self.pairs as usize;
        self.direction.iter_mut().zip(&self.gradient).for_each(|(direction, slope)| *direction = -slope);
        let mut is_on_a_bound = false;
        for dim in frame.on_bounds(&self.at.position) {
            is_on_a_bound = true;
            if frame.is_pinned(dim, self.at.position[dim], self.gradient[dim]) {
                self.direction[dim] = 0.0;
            }
        }
        self.at.residual = largest(&self.direction);
        let mut weights = [0.0; PAIRS];
        for pair in (0..pairs).rev() {
            let slot = self.slot(pair);
            weights[slot] = dot(nth(&self.steps, dims, slot), &self.direction) / self.curvatures[slot];
            add_scaled(&mut self.direction, -weights[slot], nth(&self.changes, dims, slot));
        }
        let inverse_curvature = if pairs == 0 {
            self.reach / self.at.residual
        } else {
            let newest = self.slot(pairs - 1);
            let change = nth(&self.changes, dims, newest);
            self.curvatures[newest] / dot(change, change)
        };
        scale(&mut self.direction, inverse_curvature);
        for pair in 0..pairs {
            let slot = self.slot(pair);
            let excess = weights[slot] - dot(nth(&self.changes, dims, slot), &self.direction) / self.curvatures[slot];
            add_scaled(&mut self.direction, excess, nth(&self.steps, dims, slot));
        }
        if is_on_a_bound {
            for dim in frame.on_bounds(&self.at.position) {
                let x = self.at.position[dim];
                if frame.is_pinned(dim, x, self.gradient[dim]) || frame.is_pinned(dim, x, -self.direction[dim]) {
                    self.direction[dim] = 0.0;
                }
            }
        }
    }

    fn try_step(&mut self, frame: &Frame) -> bool {
        self.at.try_step(frame, self.line.length, &self.direction, self.line.promise())
    }
}

impl Solver for Lbfgs {
    fn iterate(&self) -> &Iterate {
        &self.at
    }

    fn tell_values(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need {
        self.tell_value(frame, workspace.outputs[0])
    }

    fn tell_slopes(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need {
        self.tell_gradient(frame, workspace.outputs[0], &workspace.slopes);
        Need::Step
    }

    fn choose_step(&mut self, frame: &mut Frame, _: &mut Workspace) -> Need {
        self.aim(frame)
    }
}

impl Stow for Lbfgs {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        self.at.stow(shelf);
        self.line.stow(shelf);
        shelf.number(&mut self.reach);
        shelf.numbers(&mut self.gradient);
        shelf.numbers(&mut self.direction);
        shelf.count(&mut self.oldest);
        shelf.count(&mut self.pairs);
        shelf.numbers(&mut self.curvatures);
        shelf.numbers(&mut self.steps);
        shelf.numbers(&mut self.changes);
    }
}
