//! Has a platform run some of a batch, in the way that suits them.

use super::{BYTES_PER_VARIABLE, BatchRun, Results, bytes_of_data};
use crate::adapt::{Rewritten, adapt};
use crate::driver::Driver;
use crate::frame::Frame;
use crate::order::{Order, Variation, WholeRuns};
use crate::platform::{Job, Plan, Platform};
use crate::search::{Callbacks, Search};
use crate::settings::{Course, Settings};
use crate::tally::{Tally, Watchers};
use crate::{Error, Real, Solution};

/// A run that has been checked, with its position in the batch.
pub(crate) struct Entry<'a, T: Real> {
    pub index: usize,
    pub run: BatchRun<'a, T>,
    pub frame: Frame<T>,
}

/// What the waves of a batch share.
pub(super) struct Runner<'s, 'a, T: Real> {
    settings: &'s Settings<'a, T>,
    course: &'s Course<T>,
    seed: u64,
    rewritten: Rewritten<T>,
}

impl<'s, 'a, T: Real> Runner<'s, 'a, T> {
    pub fn new(settings: &'s Settings<'a, T>, course: &'s Course<T>, seed: u64) -> Self {
        Runner { settings, course, seed, rewritten: None }
    }

    /// About how much memory a run holds while it waits in a wave.
    pub fn bytes_of(&self, run: &BatchRun<'a, T>, frame: &Frame<T>) -> usize {
        let is_adapted = self.settings.is_maximised || !frame.scales().is_empty();
        let has_adapted_copy = is_adapted && matches!(self.course, Course::Swarm(_));
        let copies = usize::from(run.objective.is_some()) + usize::from(has_adapted_copy);
        frame.dims() * BYTES_PER_VARIABLE + copies * bytes_of_data(run.objective_in(self.settings))
    }

    pub fn run(
        &mut self,
        wave: &[Entry<'a, T>],
        platform: &impl Platform,
        results: &dyn Results<T>,
    ) -> Result<(), Error> {
        let settings = self.settings;
        if wave.is_empty() {
            return Ok(());
        }
        if let Some(order) = platform.is_remote().then(|| Order::of(settings, self.seed)).flatten()
            && let Some(runs) = wave
                .iter()
                .map(|Entry { run, .. }| Some((run.objective_in(settings).0.kernel().ok()?, Variation::of(run))))
                .collect()
        {
            return platform.run_whole(WholeRuns { order, runs, interrupt: settings.interrupt.as_deref() }, results);
        }
        match self.course {
            Course::Swarm(plan) if !platform.is_remote() && !wave.iter().any(|entry| self.needs_the_host(entry)) => {
                self.together(plan, wave, platform, results)
            }
            _ => self.apart(wave, platform, results),
        }
    }

    fn needs_the_host(&self, Entry { run, frame, .. }: &Entry<'a, T>) -> bool {
        let objective = run.objective_in(self.settings);
        let is_noisy = super::is_noisy(self.settings.noise, objective);
        let has_scaled_centre = run.start_in(self.settings).spread.is_some() && !frame.scales().is_empty();
        is_noisy || has_scaled_centre || !self.settings.start_points.is_empty() || objective.0.outputs().count() > 1
    }

    /// Each run is a search of its own.
    fn apart(&self, wave: &[Entry<'a, T>], platform: &impl Platform, results: &dyn Results<T>) -> Result<(), Error> {
        let shared = self.settings;
        platform.side_by_side(wave.len(), &|place, platform| {
            if !results.wants_more() {
                return;
            }
            let run = wave[place].run.clone();
            let mut settings = shared.clone();
            settings.objective = run.objective.unwrap_or(settings.objective);
            settings.bounds = run.bounds.unwrap_or(settings.bounds);
            settings.seed = run.seed.or(settings.seed);
            settings.start = run.start.unwrap_or(settings.start);
            results.take(place, Search { settings, callbacks: Callbacks::default() }.run(platform));
        })
    }

    /// The swarms share their kernels, and on a device their launches.
    fn together(
        &mut self,
        plan: &Plan<T>,
        wave: &[Entry<'a, T>],
        platform: &impl Platform,
        results: &dyn Results<T>,
    ) -> Result<(), Error> {
        let Settings { is_maximised, limits, step_cap, keeps_history, ref interrupt, .. } = *self.settings;
        let mut held = Vec::new();
        for Entry { run, frame, .. } in wave {
            let adapted = adapt(&run.objective_in(self.settings).0, frame, is_maximised, &mut self.rewritten);
            let seed = run.seed.unwrap_or(self.seed);
            held.push((adapted, Solution::start(vec![T::default(); plan.dims], seed, is_maximised)));
        }
        let mut jobs = Vec::new();
        for (place, (Entry { run, frame, .. }, (adapted, solution))) in wave.iter().zip(&mut held).enumerate() {
            let objective = adapted.as_ref().map_or(&run.objective_in(self.settings).0, |adapted| &adapted.body);
            let view = adapted.as_ref().map(|adapted| &adapted.view);
            let watchers = Watchers { interrupt: interrupt.as_deref(), keeps_history, ..Watchers::default() };
            let run = frame.run(objective, solution.seed, step_cap);
            let driver = Driver::new(Tally::new(limits, watchers, solution), plan, view);
            jobs.push(Job { run, driver, failure: None, place, results });
        }
        platform.run_batch(plan, &mut jobs)
    }
}
