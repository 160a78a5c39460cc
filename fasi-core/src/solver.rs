//! A prepared search, for control loops and batches of fits.

use crate::driver::{Callback, Driver};
use crate::platform::{Plan, Platform, Region, Run, Swarm, require};
use crate::search::Settings;
use crate::{Bounds, Error, ErrorKind, Objective, Real, Solution};
use std::hash::{BuildHasher, RandomState};

/// A search that can be run again and again with new data, bounds, seed and start.
///
/// [`Search::prepare`](crate::Search::prepare) makes one. A solve compiles nothing. On one thread, once
/// the first has sized the objective's scratch space, it allocates nothing either.
pub struct Solver<'a, T: Real> {
    settings: Settings<'a, T>,
    population: usize,
    swarm: Box<dyn Swarm<T>>,
    bounds: Region<T>,
    start: Region<T>,
    centre: Vec<T>,
    solution: Solution<T>,
}

impl<'a, T: Real> Solver<'a, T> {
    pub(crate) fn new(settings: Settings<'a, T>, plan: &Plan<T>, platform: &impl Platform) -> Result<Self, Error> {
        let mut bounds = Region::default();
        settings.bounds.round_into(&mut bounds)?;
        settings.objective.check_dims(plan.dims)?;
        let swarm = platform.prepare(plan, &settings.objective.0)?;
        let (start, centre) = (bounds.clone(), bounds.low.clone());
        let mut solver = Solver {
            solution: Solution::start(centre.clone(), 0),
            settings,
            population: plan.population,
            swarm,
            bounds,
            start,
            centre,
        };
        solver.settings.start.centre.reserve(plan.dims);
        solver.place_start()?;
        Ok(solver)
    }

    /// The objective, to be replaced or to be given new data with its function's `load`.
    pub fn objective_mut(&mut self) -> &mut Objective<'a, T> {
        &mut self.settings.objective
    }

    /// New bounds for the same number of variables. On an error the old ones stay.
    pub fn set_bounds(&mut self, bounds: &Bounds) -> Result<(), Error> {
        let dims = self.centre.len();
        require!(
            bounds.dims() == dims,
            "the solver was prepared for {dims} variables, but these bounds have {}",
            bounds.dims()
        );
        // The start region is worked out again at each solve, so its memory is free to use.
        bounds.round_into(&mut self.start)?;
        std::mem::swap(&mut self.bounds, &mut self.start);
        Ok(())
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
        self.settings.objective.check_dims(self.centre.len())?;
        self.place_start()?;
        let Settings { objective, limits, seed, start, step_cap, callback, .. } = &mut self.settings;
        // 32 bits are easy to copy, and survive every JSON reader.
        let seed = seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        self.solution = Solution::start(std::mem::take(&mut self.solution.position), seed);
        let centre = start.spread.map(|_| self.centre.as_slice());
        let run = Run {
            objective: &objective.0,
            bounds: &self.bounds,
            start: &self.start,
            centre,
            seed,
            step_cap: *step_cap,
        };
        let callback = callback.as_mut().map(|callback| &mut **callback as &mut Callback<'_, T>);
        self.swarm.run(&run, &mut Driver::new(*limits, self.population, callback, &mut self.solution))?;
        let Solution { value, evaluations, .. } = self.solution;
        if value.into() < f64::INFINITY {
            return Ok(&self.solution);
        }
        let values = if value.into().is_nan() { "NaN" } else { "infinite or NaN" };
        Err(Error::new(
            ErrorKind::NothingFound,
            format!("nothing was found: the objective was {values} at all {evaluations} points tried (seed {seed})"),
        ))
    }

    fn place_start(&mut self) -> Result<(), Error> {
        let (wanted, dims) = (&self.settings.start, self.centre.len());
        let Some(spread) = wanted.spread else {
            self.start.low.clone_from(&self.bounds.low);
            self.start.high.clone_from(&self.bounds.high);
            return Ok(());
        };
        require!(
            wanted.centre.len() == dims,
            "the start has {} coordinates, but the bounds have {dims}",
            wanted.centre.len()
        );
        require!(spread.is_finite() && spread >= 0.0, "the start's spread must be finite and at least 0, not {spread}");
        self.start.clear();
        for (dim, centre) in wanted.centre.iter().enumerate() {
            let (centre, low, high): (f64, f64, f64) =
                ((*centre).into(), self.bounds.low[dim].into(), self.bounds.high[dim].into());
            require!(!centre.is_nan(), "coordinate {} of the start is NaN", dim + 1);
            let (centre, reach) = (centre.clamp(low, high), spread * (high / 2.0 - low / 2.0) * 2.0);
            self.centre[dim] = T::nearest(centre);
            self.start.push(T::nearest((centre - reach).max(low)), T::nearest((centre + reach).min(high)));
        }
        Ok(())
    }
}
