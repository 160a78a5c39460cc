//! The host algorithms as users name them.

use crate::dataflow::{Algorithm, Method};
use crate::order::BuiltIn;
use crate::platform::require;
use crate::settings::Settings;
use crate::{Error, Real};
use serde::{Deserialize, Serialize};

/// Sorting into fronts takes the square of this.
const MOST_IN_NSGA2: usize = 10_000;
/// The most coordinates in a batch.
const MOST_COORDINATES: usize = 1 << 26;

/// The default algorithm, which needs nothing but bounds.
///
/// It restarts CMA-ES with large and with small populations, also on a logarithmic view of the
/// variables, gives part of its time to BFGS, L-SHADE and a search along each variable, and polishes what they find. With no budget it stops
/// once restarts no longer help. For several objectives it is [`Nsga2`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Auto {}

/// Active CMA-ES. Above 100 variables it adapts only each variable's own step.
///
/// ```
/// use fasi_core::{CmaEs, Restarts};
/// let local = CmaEs::default().restarts(Restarts::Never);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CmaEs {
    restarts: Restarts,
}

/// What [`CmaEs`] does when a run has converged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Restarts {
    /// Shares its time between ever larger populations, and small ones with small steps.
    #[default]
    Bipop,
    /// Doubles the population.
    Ipop,
    /// Ends the search.
    Never,
}

/// NSGA-II, for a function that returns several objectives. Its population is 100 by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Nsga2 {}

/// Which host algorithm to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Recipe {
    /// See [`Auto`].
    Auto,
    /// See [`CmaEs`].
    CmaEs(Restarts),
    /// See [`Nsga2`].
    Nsga2,
}

impl CmaEs {
    /// By default [`Restarts::Bipop`].
    #[must_use]
    pub fn restarts(self, restarts: Restarts) -> Self {
        CmaEs { restarts }
    }
}

impl Algorithm for Auto {
    fn built_in(&self) -> Option<BuiltIn> {
        Some(BuiltIn::Auto(*self))
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Recipe::Auto))
    }
}

impl Algorithm for CmaEs {
    fn built_in(&self) -> Option<BuiltIn> {
        Some(BuiltIn::CmaEs(*self))
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Recipe::CmaEs(self.restarts)))
    }
}

impl Algorithm for Nsga2 {
    fn built_in(&self) -> Option<BuiltIn> {
        Some(BuiltIn::Nsga2(*self))
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        Ok(Method::Host(Recipe::Nsga2))
    }
}

impl Recipe {
    /// Checkpoints store it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Recipe::Auto => "auto",
            Recipe::CmaEs(Restarts::Bipop) => "bipop-cma-es",
            Recipe::CmaEs(Restarts::Ipop) => "ipop-cma-es",
            Recipe::CmaEs(Restarts::Never) => "cma-es",
            Recipe::Nsga2 => "nsga-ii",
        }
    }

    pub(crate) fn check<T: Real>(self, settings: &Settings<'_, T>) -> Result<(), Error> {
        let (population, dims) = (settings.population.unwrap_or(64), settings.bounds.dims());
        require!(population >= 4, "a population of {population} is too small: this algorithm needs at least 4");
        require!(
            self != Recipe::Nsga2 || population <= MOST_IN_NSGA2,
            "a population of {population} is too large: NSGA-II's limit is {MOST_IN_NSGA2}"
        );
        require!(
            population.saturating_mul(dims) <= MOST_COORDINATES,
            "a population of {population} in {dims} dimensions is too large for memory: this algorithm's limit is {MOST_COORDINATES} coordinates"
        );
        Ok(())
    }
}
