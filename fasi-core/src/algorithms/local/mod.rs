//! Every local solver, as one type. Those that devices can run too are in [`portable`](super::portable).

mod lagrangian;
mod model;
mod program;
mod trust_region;

use super::portable::{Frame, Iterate, Lbfgs, Marquardt, Need, Shelf, Solver, Sqp, Store, Stow, Workspace};
use crate::backend::LocalSolver;
use lagrangian::Lagrangian;
use serde::{Deserialize, Serialize};
use trust_region::TrustRegion;

/// Which solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Lbfgs,
    Marquardt,
    Sqp,
    Lagrangian,
    TrustRegion,
}

impl Kind {
    /// Whether it needs the matrices of a [`Workspace`].
    pub fn is_dense(self) -> bool {
        matches!(self, Kind::Marquardt | Kind::Sqp)
    }

    pub fn on_a_device(self) -> Option<LocalSolver> {
        match self {
            Kind::Lbfgs => Some(LocalSolver::Lbfgs),
            Kind::Marquardt => Some(LocalSolver::Marquardt),
            Kind::Sqp => Some(LocalSolver::Sqp),
            Kind::Lagrangian | Kind::TrustRegion => None,
        }
    }

    /// The steps that a descent may take unless it is ahead.
    pub fn patience(self, dims: usize) -> u64 {
        (if self.is_dense() { 60 + 10 * dims } else { 200 + 40 * dims }) as u64
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum AnySolver {
    Lbfgs(Lbfgs),
    Marquardt(Marquardt),
    Sqp(Sqp),
    Lagrangian(Lagrangian),
    TrustRegion(TrustRegion),
}

impl AnySolver {
    /// `reach` is about the length of the first step.
    pub fn new(kind: Kind, frame: &Frame, start: Vec<f64>, reach: f64) -> AnySolver {
        let at = Iterate::new(start.clone(), start);
        let store = &mut Store::default();
        match kind {
            Kind::Lbfgs => AnySolver::Lbfgs(Lbfgs::new(at, reach, store)),
            Kind::Marquardt => AnySolver::Marquardt(Marquardt::new(at, store)),
            Kind::Sqp => AnySolver::Sqp(Sqp::new(at, frame.rows.len(), reach, store)),
            Kind::Lagrangian => AnySolver::Lagrangian(Lagrangian::new(at, reach)),
            Kind::TrustRegion => AnySolver::TrustRegion(TrustRegion::new(frame, at, reach)),
        }
    }
}

impl Solver for AnySolver {
    fn iterate(&self) -> &Iterate {
        match self {
            AnySolver::Lbfgs(solver) => solver.iterate(),
            AnySolver::Marquardt(solver) => solver.iterate(),
            AnySolver::Sqp(solver) => solver.iterate(),
            AnySolver::Lagrangian(solver) => &solver.at,
            AnySolver::TrustRegion(solver) => &solver.at,
        }
    }

    fn tell_values(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need {
        match self {
            AnySolver::Lbfgs(solver) => solver.tell_values(frame, workspace),
            AnySolver::Marquardt(solver) => solver.tell_values(frame, workspace),
            AnySolver::Sqp(solver) => solver.tell_values(frame, workspace),
            AnySolver::Lagrangian(solver) => solver.tell_value(frame, workspace.outputs[0]),
            AnySolver::TrustRegion(solver) => solver.tell_values(frame, workspace.outputs[0], &workspace.outputs[1..]),
        }
    }

    fn tell_slopes(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need {
        match self {
            AnySolver::Lbfgs(solver) => solver.tell_slopes(frame, workspace),
            AnySolver::Marquardt(solver) => solver.tell_slopes(frame, workspace),
            AnySolver::Sqp(solver) => solver.tell_slopes(frame, workspace),
            AnySolver::Lagrangian(solver) => solver.tell_slopes(frame, &workspace.outputs, &workspace.slopes),
            AnySolver::TrustRegion(_) => Need::Nothing,
        }
    }

    fn choose_step(&mut self, frame: &mut Frame, workspace: &mut Workspace) -> Need {
        match self {
            AnySolver::Lbfgs(solver) => solver.choose_step(frame, workspace),
            AnySolver::Marquardt(solver) => solver.choose_step(frame, workspace),
            AnySolver::Sqp(solver) => solver.choose_step(frame, workspace),
            AnySolver::Lagrangian(_) | AnySolver::TrustRegion(_) => unreachable!("it chooses as it is told"),
        }
    }
}

impl Stow for AnySolver {
    fn stow(&mut self, shelf: &mut impl Shelf) {
        match self {
            AnySolver::Lbfgs(solver) => solver.stow(shelf),
            AnySolver::Marquardt(solver) => solver.stow(shelf),
            AnySolver::Sqp(solver) => solver.stow(shelf),
            AnySolver::Lagrangian(_) | AnySolver::TrustRegion(_) => unreachable!("it stays on the host"),
        }
    }
}
