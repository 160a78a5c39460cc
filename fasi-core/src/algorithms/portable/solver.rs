//! What local solvers have in common. Each minimises, and names one trial point at a time, so that many can share a batch.

use super::{Frame, Numbers, Qp, Shelf, Size, Store, Stow};
use serde::{Deserialize, Serialize};

/// One run of a local solver.
pub trait Solver {
    fn iterate(&self) -> &Iterate;

    /// Takes the value and the rows at the trial point, from [`Workspace::outputs`].
    fn tell_values(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need;

    /// Takes the slopes at the trial point, with its values once more.
    fn tell_slopes(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need;

    /// Follows [`Need::Step`].
    fn choose_step(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need;
}

/// What a solver needs next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// The values at its trial point.
    Values,
    /// The slopes at its trial point, whose values it has just been told.
    Slopes,
    /// To choose its next step.
    Step,
    /// Nothing, since it can get no further. It may still be told better slopes at its position.
    Nothing,
}

/// Memory that holds nothing from one step to the next, so that descents can share it.
#[derive(Clone)]
pub struct Workspace {
    /// The value and the rows. The value is infinite if any of them is not finite.
    pub outputs: Numbers,
    /// A gradient for each output. All are finite.
    pub slopes: Numbers,
    /// The lower triangle of the Gauss-Newton matrix, row by row, if the value is a sum of squares.
    pub curvature: Numbers,
    pub step: Numbers,
    pub change: Numbers,
    pub expected: Numbers,
    pub qp: Qp,
}

/// The gradients of the value and of the rows.
#[derive(Clone, Copy)]
pub struct Slopes<'a> {
    pub gradient: &'a [f64],
    pub jacobian: &'a [f64],
}

impl Workspace {
    /// Only a solver that `is_dense` needs room for matrices.
    pub fn blank(size: Size, is_dense: bool, store: &mut Store) -> Workspace {
        let dense = if is_dense { size } else { Size { dims: 0, rows: 0 } };
        Workspace {
            outputs: store.take(1 + size.rows),
            slopes: store.take((1 + size.rows) * size.dims),
            curvature: store.take(dense.dims * (dense.dims + 1) / 2),
            step: store.take(dense.dims),
            change: store.take(dense.dims),
            expected: store.take(dense.dims),
            qp: Qp::blank(dense.dims + dense.rows, dense.rows, store),
        }
    }
}

impl<'a> Slopes<'a> {
    pub fn of(slopes: &'a [f64], dims: usize) -> Slopes<'a> {
        let (gradient, jacobian) = slopes.split_at(dims);
        Slopes { gradient, jacobian }
    }
}

/// Where a solver stands.
#[derive(Clone, Serialize, Deserialize)]
pub struct Iterate {
    pub position: Numbers,
    /// This is NaN until the start has been evaluated.
    pub value: f64,
    /// The point to evaluate next.
    pub trial: Numbers,
    /// What it expects to gain by going on, with any violation counted in.
    pub expected_gain: f64,
    /// The largest slope that neither a bound nor a constraint balances. It is 0 at a point that meets the KKT conditions.
    pub residual: f64,
    /// The largest slope of the value.
    pub steepness: f64,
    /// How much lower the value could be if each equality used up its tolerance.
    pub leeway: f64,
}

impl Iterate {
    /// At a start that has yet to be evaluated, which both lists hold.
    pub fn new(position: Numbers, trial: Numbers) -> Iterate {
        Iterate {
            position,
            value: f64::NAN,
            trial,
            expected_gain: f64::INFINITY,
            residual: f64::INFINITY,
            steepness: 0.0,
            leeway: 0.0,
        }
    }

    /// What follows the values at the start, if those are what has been told.
    pub fn begin(&self, value: f64) -> Option<Need> {
        self.value.is_nan().then_some(if value.is_finite() { Need::Slopes } else { Need::Nothing })
    }

    pub fn accept(&mut self, value: f64) {
        self.position.copy_from_slice(&self.trial);
        self.value = value;
    }

    /// Sets the trial point along a direction, and says whether it is worth evaluating for the gain that it promises.
    pub fn try_step(&mut self, frame: &Frame, length: f64, direction: &[f64], promise: f64) -> bool {
        frame.place(&mut self.trial, &self.position, length, direction);
        !frame.is_negligible(promise, self.value) && frame.are_apart(&self.position, &self.trial)
    }

    /// Ends the descent at its position.
    pub fn rest(&mut self) -> Need {
        self.trial.copy_from_slice(&self.position);
        Need::Nothing
    }
}

impl Stow for Iterate {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        shelf.numbers(&mut self.position);
        shelf.numbers(&mut self.trial);
        shelf.number(&mut self.value);
        shelf.number(&mut self.expected_gain);
        shelf.number(&mut self.residual);
        shelf.number(&mut self.steepness);
        shelf.number(&mut self.leeway);
    }
}
