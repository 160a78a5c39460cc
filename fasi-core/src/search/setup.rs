//! A search that has been checked against its platform.

use super::checkpoint::Checkpoint;
use super::settings::Settings;
use super::strategy::Strategy;
use super::survey::DerivativeCache;
use crate::backend::Capabilities;
use crate::outcome::{Error, require};
use crate::problem::{Bounds, Domain, Objective, Problem, Start, equality_tolerance};
use crate::real::Real;
use fasi_lang::Outputs;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// What every solve of a solver, and every run of a batch, has in common. Each has a [`Problem`] of its own.
pub struct Setup<T: Real> {
    pub settings: Settings,
    pub strategy: Strategy<T>,
    pub capabilities: Capabilities,
    pub dims: usize,
    /// Those of the search's own objective, whose lengths a `Vec` of constraints or equalities must keep.
    pub outputs: Outputs,
    pub derivatives: DerivativeCache<T>,
    pub checkpoint: Option<Checkpoint>,
    pub interrupt: Option<Arc<AtomicBool>>,
}

impl<T: Real> Setup<T> {
    /// Checks one run's objective, bounds and start.
    pub fn problem<'a>(
        &self,
        mut objective: Objective<'a, T>,
        bounds: &Bounds,
        start: Start,
    ) -> Result<Problem<'a, T>, Error> {
        require!(
            bounds.dims() == self.dims,
            "the search has {} variables, but this run's bounds have {}",
            self.dims,
            bounds.dims()
        );
        let domain = Domain::new(bounds, &start)?;
        objective.expect_lengths(self.outputs);
        self.strategy.check(&objective, self.dims)?;
        let equality_tolerance = equality_tolerance::<T>(self.settings.equality_tolerance)?;
        Ok(Problem { objective, domain, start, is_maximised: self.settings.is_maximised, equality_tolerance })
    }
}
