//! The builder that describes a search.

use crate::state::{Limits, SearchState};
use crate::{AntSystem, Instance, Tour, ant_system, exhaustive, mmas};
use fasi_core::platform::{fresh_seed, require};
use fasi_core::{Error, Platform, Stop};
use fasi_device::Site;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// With no budget, a search has this long, and ends sooner if this many ants for each city find nothing better.
const USUAL_TIME: Duration = Duration::from_secs(10);
const PATIENCE: u64 = 300;

/// Describes a search for the shortest tour.
pub fn shortest(instance: &Instance) -> Search<'_> {
    Search { instance, limits: Limits::default(), seed: None, ant_system: None }
}

/// A search that has not started. It is MAX-MIN Ant System with local search, unless [`Search::ant_system`] says otherwise.
///
/// It ends at the first of its limits. With none on iterations or time, it ends when it stalls, or after ten seconds
/// with [`Stop::Effort`].
#[must_use = "a search does nothing until it is run"]
pub struct Search<'a> {
    instance: &'a Instance,
    limits: Limits<'a>,
    seed: Option<u64>,
    ant_system: Option<AntSystem>,
}

impl fmt::Debug for Search<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search").field("seed", &self.seed).field("ant_system", &self.ant_system).finish_non_exhaustive()
    }
}

impl<'a> Search<'a> {
    /// Uses plain Ant System, which runs wholly on a device but finds longer tours.
    pub fn ant_system(self, settings: AntSystem) -> Self {
        Search { ant_system: Some(settings), ..self }
    }

    /// Stops after the colony has gone out this many times. The result is then the same on any number of threads.
    pub fn iterations(mut self, iterations: u64) -> Self {
        self.limits.iterations = Some(iterations);
        self
    }

    /// Stops after about this long, or as soon after as there is a tour.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.limits.time = Some(limit);
        self
    }

    /// Stops at a tour of this length or less.
    pub fn target(mut self, length: f64) -> Self {
        self.limits.target = Some(length);
        self
    }

    /// The seed. Without one, each search draws its own and reports it.
    pub fn seed(self, seed: u64) -> Self {
        Search { seed: Some(seed), ..self }
    }

    /// Ends the search once `flag` is set, as a handler of Ctrl-C might.
    pub fn interrupt_with(mut self, flag: Arc<AtomicBool>) -> Self {
        self.limits.interrupt = Some(flag);
        self
    }

    /// Calls `callback` with the best tour so far, at most ten times a second. [`ControlFlow::Break`] ends the search.
    pub fn on_progress(mut self, callback: impl FnMut(&Tour) -> ControlFlow<()> + Send + 'a) -> Self {
        self.limits.on_progress = Some(Box::new(callback));
        self
    }

    /// Runs the search. On a device, the default algorithm takes only its first tour from there.
    pub fn run(self, platform: &impl Platform) -> Result<Tour, Error> {
        let Search { instance, limits, seed, ant_system } = self;
        require!(!limits.target.is_some_and(f64::is_nan), "the target is NaN");
        let site = Site::of(platform)?;
        let device = site.device.as_ref();
        ant_system.map(|settings| settings.check(instance, device.is_some())).transpose()?;
        let mut state = SearchState::new(instance, limits, seed.unwrap_or_else(fresh_seed));
        if state.limits.iterations.is_none() && state.limits.time.is_none() {
            state.limits.time = Some(USUAL_TIME);
            state.patience = Some(PATIENCE * instance.cities() as u64);
        }
        let cities = mmas::Cities::of(instance);
        if cities.distinct.len() <= exhaustive::MOST_CITIES {
            state.offer(cities.with_their_twins(exhaustive::best_order(instance, cities.distinct.clone())));
            state.end_as_optimal();
            return Ok(state.best);
        }
        site.threads.install(|| match ant_system {
            Some(settings) => ant_system::run(settings, device, &mut state),
            None => {
                let start = device.map(|device| ant_system::first_tour(device, &state)).transpose()?.flatten();
                mmas::run(cities, start, &mut state);
                Ok(())
            }
        })?;
        debug_assert_ne!(state.best.stop(), Stop::Running);
        Ok(state.best)
    }
}
