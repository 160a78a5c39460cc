//! Descents that take their steps on a device.
//!
//! Each has a *slot* there, which holds its state as a row of numbers from one round to the next.
//! `algorithms/portable` defines those rows, and is the code that the device runs.

use crate::outcome::Error;
use crate::problem::{BoundKernel, Derivatives, Mode, Order};
use crate::real::Real;
use fasi_lang::derive::Care;
use std::ops::Range;
use std::sync::Arc;

/// The local solvers that a device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LocalSolver {
    /// L-BFGS.
    Lbfgs,
    /// Levenberg-Marquardt.
    Marquardt,
    /// Sequential quadratic programming.
    Sqp,
}

/// What one run's descents need of a device. Runs can share a fleet if this and their function are the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FleetSize {
    /// The variables that are searched.
    pub dims: usize,
    /// The variables with those that are fixed.
    pub user_dims: usize,
    /// The objective's outputs.
    pub outputs: usize,
    /// What the descents are given with each value.
    pub order: Order,
    /// The most descents at once.
    pub lanes: usize,
    /// The most numbers in a descent's state.
    pub state_words: usize,
    /// The most numbers that it needs besides during a step.
    pub workspace_words: usize,
}

/// All that a fleet is made from.
pub struct FleetPlan<T: Real> {
    /// What each run needs.
    pub size: FleetSize,
    /// Each run's objective. They differ only in their data.
    pub objectives: Vec<BoundKernel<T>>,
    /// Each run's chart, one after another.
    pub charts: Vec<f64>,
    /// The step cap.
    pub step_cap: u64,
    pub(crate) derivatives: Arc<Derivatives<T>>,
}

/// What one descent is to do.
pub struct Task {
    /// Its run.
    pub run: usize,
    /// Its slot, counted over all the runs.
    pub slot: usize,
    /// Its solver.
    pub solver: LocalSolver,
    /// The most steps that it takes.
    pub steps: u64,
}

/// An evaluation that has failed.
pub struct Failure {
    /// Which task or point it was.
    pub index: usize,
    /// The steps that the task had taken before it.
    pub step: u64,
    /// Why.
    pub error: Error,
}

/// A device's code and memory for the descents of some runs.
pub trait Fleet<T: Real>: Send {
    /// Replaces the states of some slots. Each has as many of the numbers as any other, and zeros after them.
    fn send(&mut self, slots: &[usize], numbers: &[f64]) -> Result<(), Error>;

    /// Has some descents take their steps, or fewer if they end or fail. `rivals` has as many numbers for each.
    fn advance(&mut self, tasks: &[Task], rivals: &[f64]) -> Result<Vec<Failure>, Error>;

    /// One part of each of some slots' states.
    fn fetch(&mut self, slots: &[usize], words: Range<usize>) -> Result<Vec<f64>, Error>;

    /// Writes the outputs at some points, each of which belongs to one of the runs.
    fn evaluate(&mut self, runs: &[usize], points: &[T], outputs: &mut [T]) -> Result<Vec<Failure>, Error>;
}

impl FleetSize {
    /// How many numbers a point gets from a derived kernel.
    pub fn row_words(&self) -> usize {
        self.order.width(self.user_dims, self.outputs)
    }
}

impl<T: Real> FleetPlan<T> {
    /// Each run's kernel for its outputs with their derivatives.
    pub fn derived(&self) -> Vec<BoundKernel<T>> {
        self.bind(self.derivatives.mode_for(self.size.order))
    }

    /// Whether that kernel has a tape. If that overflows, every slope of the point is NaN.
    pub fn has_tape(&self) -> bool {
        self.derivatives.mode_for(self.size.order) == Mode::Reverse
    }

    /// Each run's kernel for such a point.
    pub fn tapeless(&self) -> Vec<BoundKernel<T>> {
        self.bind(Mode::Forward)
    }

    /// A guarded kernel gives the plain one's numbers wherever those are numbers, so a device needs no other.
    fn bind(&self, mode: Mode) -> Vec<BoundKernel<T>> {
        let bind = |bound| self.derivatives.bind(bound, mode, Care::Guarded).expect("the order was chosen for it");
        self.objectives.iter().map(bind).collect()
    }
}
