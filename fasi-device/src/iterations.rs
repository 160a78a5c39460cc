//! Launches a swarm's iterations: many in one launch or one graph if they are short, and each in pieces if it is long.

use crate::kernels;
use crate::launch::Launch;
use crate::layout::{Layout, Schedule};
use crate::swarms::{Recording, Swarms};
use fasi_core::platform::Rules;
use fasi_core::{Error, Real};
use fasi_lang::group::handle::Scalars;
use std::ops::Range;
use std::time::{Duration, Instant};

/// The iterations in a graph, and the fewest for which it is worth the launches past them, which do nothing.
const GRAPH_ITERATIONS: u64 = 64;
const FEWEST_FOR_A_GRAPH: u64 = 8;

impl<T: Real> Swarms<T> {
    fn all_groups(&self) -> u64 {
        (self.runs * self.kernels.layout.groups) as u64
    }

    /// The work of an iteration, for [`Pace`](crate::pace::Pace).
    fn units(&self, iteration: u64) -> u64 {
        self.all_groups().saturating_mul(if iteration == 0 { 1 } else { self.plan.trials })
    }

    /// How many iterations from this one on may be trusted to end within some time, but at least one.
    pub fn iterations_in(&self, first: u64, span: Duration) -> u64 {
        let count = if first == 0 { 1 } else { (self.pace.units_in(span) / self.units(first)).max(1) };
        if count > GRAPH_ITERATIONS { count - count % GRAPH_ITERATIONS } else { count }
    }

    fn scalars(&self, rules: Rules<T>) -> Scalars<T> {
        (self.kernels.layout.scalars())
            .with(kernels::FIRST_GROUP, 0)
            .with(kernels::ITERATIONS, 1)
            .with(kernels::TRIALS, self.plan.trials)
            .with(kernels::FIRST_TRIAL, 0)
            .with(kernels::END_TRIAL, self.plan.trials)
            .with(kernels::SLOTS, self.slots())
            .with(kernels::STEP_CAP, self.step_cap)
            .with(kernels::BUDGET, rules.budget)
            .with(kernels::HORIZON, rules.horizon)
            .with(kernels::TARGET, rules.target)
            .with(kernels::STALL, rules.stall)
    }

    /// Runs the next iterations, or fewer for a run that the rules stop. Gives the time that they took.
    pub fn advance(&mut self, iterations: Range<u64>, rules: Rules<T>) -> Result<Duration, Error> {
        let started = Instant::now();
        let scalars = self.scalars(rules);
        let units = self.units(iterations.start);
        let count = iterations.end - iterations.start;
        if units > self.pace.units_in(self.accelerator.properties().launch_time) {
            iterations.into_iter().try_for_each(|iteration| self.run_in_pieces(iteration, &scalars))?;
        } else {
            self.run_whole(iterations, &scalars)?;
            self.accelerator.device().finish()?;
            self.pace.observe(units * count, started.elapsed());
        }
        let taken = started.elapsed();
        self.kernel_time += taken;
        Ok(taken)
    }

    fn run_whole(&mut self, iterations: Range<u64>, scalars: &Scalars<T>) -> Result<(), Error> {
        let count = iterations.end - iterations.start;
        if self.kernels.layout.schedule != Schedule::Stepwise {
            let mut map_particle = self.kernels.map_particle.bind(&self.buffers, scalars);
            map_particle.set(kernels::ITERATIONS, count);
            return map_particle.enqueue(self.all_groups() as usize, self.kernels.layout.shape.width);
        }
        // Rules that have just changed may change again, so a graph is recorded only for those that have stood.
        let Recording { graph, scalars: recorded, allocations } = &mut self.recording;
        if (&*recorded, *allocations) != (scalars, self.buffers.allocations()) {
            (*graph, *recorded, *allocations) = (None, scalars.clone(), self.buffers.allocations());
        } else if graph.is_none() && count >= FEWEST_FOR_A_GRAPH {
            let graph = self.accelerator.device().record(&|| self.enqueue_steps(GRAPH_ITERATIONS, scalars))?;
            self.recording.graph = graph;
        }
        if self.recording.graph.is_none() || count < FEWEST_FOR_A_GRAPH {
            self.pause_at(u64::MAX)?;
            return self.enqueue_steps(count, scalars);
        }
        self.pause_at(if count.is_multiple_of(GRAPH_ITERATIONS) { u64::MAX } else { iterations.end })?;
        let launches = count.div_ceil(GRAPH_ITERATIONS);
        self.recording.graph.iter().try_for_each(|graph| (0..launches).try_for_each(|_| graph.launch()))
    }

    fn pause_at(&mut self, iteration: u64) -> Result<(), Error> {
        if self.pause.replace(iteration) == Some(iteration) {
            Ok(())
        } else {
            self.buffers.write(kernels::PAUSE, &[iteration])
        }
    }

    fn enqueue_steps(&self, count: u64, scalars: &Scalars<T>) -> Result<(), Error> {
        let map_particle = self.kernels.map_particle.bind(&self.buffers, scalars);
        let reduce_global = self.kernels.reduce_global.as_ref().map(|kernel| kernel.bind(&self.buffers, scalars));
        (0..count).try_for_each(|_| {
            map_particle.enqueue(self.all_groups() as usize, self.kernels.layout.shape.width)?;
            reduce_global.iter().try_for_each(|launch| self.enqueue_merge(launch))
        })
    }

    fn enqueue_merge(&self, reduce_global: &Launch<'_, T>) -> Result<(), Error> {
        let Layout { dims, merge, .. } = self.kernels.layout;
        reduce_global.enqueue(self.runs * dims.div_ceil(merge.dims), merge.width)
    }

    /// Runs one iteration, some groups and some trials at a time.
    fn run_in_pieces(&mut self, iteration: u64, scalars: &Scalars<T>) -> Result<(), Error> {
        self.pause_at(u64::MAX)?;
        let span = self.accelerator.properties().launch_time;
        let all_groups = self.all_groups();
        let trials = self.units(iteration) / all_groups;
        let mut map_particle = self.kernels.map_particle.bind(&self.buffers, scalars);
        let mut trial = 0;
        while trial < trials {
            let trial_count = (self.pace.units_in(span) / all_groups).clamp(1, trials - trial);
            map_particle.set(kernels::FIRST_TRIAL, trial);
            trial += trial_count;
            map_particle.set(kernels::END_TRIAL, if trial == trials { self.plan.trials } else { trial });
            let mut group = 0;
            while group < all_groups {
                let started = Instant::now();
                let group_count = self.pace.units_in(span).min(all_groups - group);
                map_particle.set(kernels::FIRST_GROUP, group as u32);
                map_particle.enqueue(group_count as usize, self.kernels.layout.shape.width)?;
                self.accelerator.device().finish()?;
                self.pace.observe(group_count * trial_count, started.elapsed());
                group += group_count;
            }
        }
        self.kernels
            .reduce_global
            .iter()
            .try_for_each(|kernel| self.enqueue_merge(&kernel.bind(&self.buffers, scalars)))?;
        self.accelerator.device().finish()
    }
}
