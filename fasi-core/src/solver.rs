//! A prepared search, for control loops and fits that follow one another.

use crate::driver::{Callback, Callbacks, Driver};
use crate::frame::Frame;
use crate::platform::{Plan, Platform, Swarm, require};
use crate::search::Settings;
use crate::{Bounds, Error, Objective, Real, Solution};
use std::hash::{BuildHasher, RandomState};

/// A search that can be run again and again with new data, bounds, seed and start.
///
/// [`Search::prepare`](crate::Search::prepare) makes one. A solve compiles nothing, unless it is given
/// another function or is the first on a device, which may tune itself. On one CPU thread, once
/// the first has sized the objective's scratch space, it allocates nothing either.
pub struct Solver<'a, T: Real> {
    settings: Settings<'a, T>,
    /// The population, and its trials in an iteration.
    shape: (usize, u64),
    swarm: Box<dyn Swarm<T>>,
    frame: Frame<T>,
    solution: Solution<T>,
}

impl<'a, T: Real> Solver<'a, T> {
    pub(crate) fn new(mut settings: Settings<'a, T>, plan: &Plan<T>, platform: &impl Platform) -> Result<Self, Error> {
        let frame = Frame::new(&settings.bounds, &settings.start)?;
        settings.objective.check_dims(plan.dims)?;
        let swarm = platform.prepare(plan, &settings.objective.0)?;
        settings.start.centre.reserve(plan.dims);
        let solution = Solution::start(vec![T::default(); plan.dims], 0);
        Ok(Solver { settings, shape: (plan.population, plan.trials), swarm, frame, solution })
    }

    /// The objective, to be replaced or to be given new data with its function's `load`.
    pub fn objective_mut(&mut self) -> &mut Objective<'a, T> {
        &mut self.settings.objective
    }

    /// New bounds for the same number of variables. On an error the old ones stay.
    pub fn set_bounds(&mut self, bounds: &Bounds) -> Result<(), Error> {
        let dims = self.frame.dims();
        require!(
            bounds.dims() == dims,
            "the solver was prepared for {dims} variables, but these bounds have {}",
            bounds.dims()
        );
        self.frame.set_bounds(bounds)
    }

    /// The seed of later solves.
    pub fn set_seed(&mut self, seed: u64) {
        self.settings.seed = Some(seed);
    }

    /// Starts later solves near a point; see [`Search::start`](crate::Search::start).
    pub fn set_start(&mut self, centre: &[T], spread: f64) {
        self.settings.start.set(centre, spread);
    }

    /// Starts later solves all over the bounds.
    pub fn clear_start(&mut self) {
        self.settings.start.spread = None;
    }

    /// Runs the search. It gives what a new search with the same settings would.
    pub fn solve(&mut self) -> Result<&Solution<T>, Error> {
        let Settings { objective, limits, seed, start, step_cap, on_iteration, on_progress, .. } = &mut self.settings;
        objective.check_dims(self.frame.dims())?;
        self.frame.place_start(start)?;
        let seed = seed.unwrap_or_else(fresh_seed);
        self.solution = Solution::start(std::mem::take(&mut self.solution.position), seed);
        let [on_iteration, on_progress] = [on_iteration, on_progress]
            .map(|callback| callback.as_mut().map(|callback| &mut **callback as &mut Callback<'_, T>));
        let mut driver = Driver::new(*limits, self.shape, Callbacks { on_iteration, on_progress }, &mut self.solution);
        self.swarm.run(&self.frame.run(&objective.0, seed, *step_cap), &mut driver)?;
        self.solution.check_found().map(|()| &self.solution)
    }
}

/// A seed of 32 bits, which are easy to copy and survive every JSON reader.
pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) >> 32
}
