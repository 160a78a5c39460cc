//! The host's loop: lets the device run a stretch of iterations, and then tells the drivers.
//!
//! A search is a pure function of its seed. So when a `Vec` outgrows its space or the shape
//! changes, the swarms simply start again, and the drivers hear nothing until they have caught up.

use crate::accelerator::Accelerator;
use crate::errors::failure;
use crate::layout::Layout;
use crate::pools::Fault;
use crate::shape::{Chooser, Wishes};
use crate::swarms::Swarms;
use crate::tuning;
use fasi_core::platform::{BoundKernel, Driver, IN_MOVE, Job, Plan, Run, Snapshot, Swarm};
use fasi_core::{DeviceReport, Error, Real};
use fasi_lang::group::Parallelism;
use fasi_lang::ir::Site;
use std::mem::take;
use std::time::{Duration, Instant};

/// A search that is this many iterations old has shown whether it is worth tuning.
const SETTLED: u64 = 8;
/// The threads that the runs of a batch may have between them. More would gain nothing.
const MOST_SLOTS: usize = 1 << 22;
/// Runs that share their launches end together, so a small device is given no more than keeps it busy.
const SLOTS_PER_UNIT: usize = 1 << 14;

pub struct DeviceSwarm<T: Real> {
    swarms: Swarms<T>,
    /// How long building the kernels took, until it is settled whether to tune them.
    untuned: Option<Duration>,
    initialisation: Duration,
}

/// Where the device reports one of its runs: to its driver, or as its failure.
struct RunProgress<'j, 'd, T: Real> {
    driver: &'j mut Driver<'d, T>,
    failure: &'j mut Option<Error>,
}

/// What a visit to the device shows must happen next.
#[derive(PartialEq)]
enum Next {
    GoOn,
    StartAgain,
}

impl<T: Real> DeviceSwarm<T> {
    pub fn new(
        accelerator: &Accelerator,
        plan: &Plan<T>,
        objective: &BoundKernel<T>,
        runs: usize,
    ) -> Result<Self, Error> {
        let started = Instant::now();
        let swarms = Swarms::new(accelerator, plan, objective, runs)?;
        let mut swarm = DeviceSwarm { swarms, untuned: None, initialisation: Duration::ZERO };
        swarm.settle_in(started).map(|()| swarm)
    }

    /// Follows the building of new kernels, which began at `started`.
    fn settle_in(&mut self, started: Instant) -> Result<(), Error> {
        let knobs = self.swarms.plan.knobs;
        let is_open = knobs.group_size.is_none() && knobs.threads_per_member.is_none();
        let may_tune = is_open && knobs.tune != Some(false) && !tuning::recall(&mut self.swarms)?;
        self.untuned = may_tune.then(|| started.elapsed());
        self.initialisation += started.elapsed() + take(&mut self.swarms.accelerator.memory().unreported);
        Ok(())
    }

    fn search(&mut self, runs: &[Run<'_, T>], progress: &mut [RunProgress<'_, '_, T>]) -> Result<(), Error> {
        let objective = runs[0].objective.kernel()?;
        if !objective.program.is(&self.swarms.objective) {
            let started = Instant::now();
            self.swarms.set_objective(objective)?;
            self.settle_in(started)?;
        }
        progress.iter_mut().for_each(|run| run.driver.restart_clock());
        while self.attempt(runs, progress)? == Next::StartAgain {}
        let mut report = DeviceReport::default();
        report.initialisation = take(&mut self.initialisation);
        report.group_size = self.swarms.kernels.layout.shape.width;
        report.transfer = take(&mut self.swarms.buffers.transfer);
        report.kernel = take(&mut self.swarms.kernel_time);
        progress.iter_mut().for_each(|run| run.driver.report_device(report));
        self.untuned = None;
        Ok(())
    }

    fn attempt(&mut self, runs: &[Run<'_, T>], progress: &mut [RunProgress<'_, '_, T>]) -> Result<Next, Error> {
        self.swarms.start(runs)?;
        let mut next = runs[0].resume.map_or(0, |snapshot| snapshot.iteration + 1);
        if let Some(snapshot) = runs[0].resume {
            self.swarms.restore(snapshot, progress[0].driver.rules(next))?;
        }
        while let Some((driver, allowed)) = progress
            .iter()
            .filter(|run| run.failure.is_none())
            .find_map(|run| Some((&*run.driver, run.driver.next_stretch()?)))
        {
            // Swarms that have started again must be given each horizon that they had.
            let end = allowed.end.min(driver.next_change_of_rules(next));
            let launch_time = self.swarms.accelerator.properties().launch_time;
            let span = driver.longest_stretch().map_or(launch_time, |longest| longest.min(launch_time));
            let stretch = next..end.min(next.saturating_add(self.swarms.iterations_in(next, span)));
            let count = stretch.end - stretch.start;
            if count == 0 {
                let name = &self.swarms.accelerator.properties().name;
                return Err(failure(format!("{name} lost count of its iterations; `fasi selftest` may show why")));
            }
            let each = self.swarms.advance(stretch.clone(), driver.rules(next))?.div_f64(count as f64);
            // Iteration 0 is not like the rest, and a driver may do its compiling in the first launch.
            let untuned = self.untuned.filter(|_| next > 0);
            let is_forced = self.swarms.plan.knobs.tune == Some(true);
            let tunes = untuned
                .is_some_and(|building| is_forced || tuning::pays(building, each, driver.certain_duration(each)));
            next = stretch.end;
            if self.visit(runs, progress)? == Next::StartAgain {
                return Ok(Next::StartAgain);
            }
            if tunes {
                let started = Instant::now();
                let times = (self.swarms.kernel_time, self.swarms.buffers.transfer);
                tuning::tune(&mut self.swarms, runs, each)?;
                (self.swarms.kernel_time, self.swarms.buffers.transfer) = times;
                self.initialisation += started.elapsed();
                self.untuned = None;
                return Ok(Next::StartAgain);
            }
            if untuned.is_some() && count >= SETTLED {
                self.untuned = None;
            }
        }
        Ok(Next::GoOn)
    }

    fn visit(&mut self, runs: &[Run<'_, T>], progress: &mut [RunProgress<'_, '_, T>]) -> Result<Next, Error> {
        let statuses = self.swarms.statuses()?;
        let slots = self.swarms.slots();
        let mut next = Next::GoOn;
        for ((status, run), RunProgress { driver, failure }) in statuses.iter().zip(runs).zip(&mut *progress) {
            let Some(awaited) = driver.next_stretch().filter(|_| failure.is_none()) else { continue };
            match self.swarms.pools.fault(status.fault) {
                Some(Fault::Trap(trap)) if trap.site.0 & IN_MOVE != 0 => {
                    let stage = &self.swarms.plan.dataflow.map_dimension;
                    **failure = Some(stage.failure(&stage.program.kernel()[Site(trap.site.0 & !IN_MOVE)]))
                }
                Some(Fault::Trap(trap)) => {
                    **failure = Some(run.objective.kernel()?.failure(trap, Some(status.position)))
                }
                Some(Fault::Outgrown(extent, wanted)) => {
                    match self.swarms.pools.grow(extent, wanted, slots, &self.swarms.buffers) {
                        Ok(()) => next = Next::StartAgain,
                        Err(error) => **failure = Some(error),
                    }
                }
                None if status.iteration < awaited.start => {}
                None => driver.report_stretch(status.iteration, status.last_improved, status.value, status.position),
            }
        }
        let mut running =
            progress.iter_mut().filter(|run| run.failure.is_none() && run.driver.next_stretch().is_some());
        if let Some(first) = running.next() {
            running.for_each(|run| run.driver.keep_pace_with(first.driver));
        }
        Ok(next)
    }
}

impl<T: Real> Swarm<T> for DeviceSwarm<T> {
    fn run(&mut self, run: &Run<'_, T>, driver: &mut Driver<'_, T>) -> Result<(), Error> {
        let mut failure = None;
        self.search(&[*run], &mut [RunProgress { driver, failure: &mut failure }])?;
        failure.map_or(Ok(()), Err)
    }

    fn snapshot(&mut self) -> Result<Snapshot<T>, Error> {
        self.swarms.snapshot()
    }
}

/// The runs that have the same function share their launches.
pub fn run_together<T: Real>(accelerator: &Accelerator, plan: &Plan<T>, jobs: &mut [Job<'_, T>]) -> Result<(), Error> {
    let mut by_function: Vec<(&BoundKernel<T>, Vec<&mut Job<'_, T>>)> = Vec::new();
    for job in jobs {
        match job.run.objective.kernel() {
            Ok(bound) => match by_function.iter_mut().find(|(first, _)| first.program.is(&bound.program)) {
                Some((_, jobs)) => jobs.push(job),
                None => by_function.push((bound, vec![job])),
            },
            Err(error) => job.failure = Some(error),
        }
    }
    for (first, jobs) in by_function {
        let mut swarm = DeviceSwarm::new(accelerator, plan, first, jobs.len())?;
        let (runs, mut progress): (Vec<_>, Vec<_>) =
            jobs.into_iter().map(|Job { run, driver, failure }| (*run, RunProgress { driver, failure })).unzip();
        swarm.search(&runs, &mut progress)?;
    }
    Ok(())
}

/// How many runs may share launches. Half of the memory is left for data and scratch space.
pub fn most_runs<T: Real>(accelerator: &Accelerator, plan: &Plan<T>) -> usize {
    let device = accelerator.properties();
    // Whatever shape so many runs get, their places and their posts are about these.
    let chooser = Chooser { plan, runs: MOST_SLOTS, objective: Parallelism::default(), device };
    let layout = Layout::new(plan, MOST_SLOTS, chooser.choose(Wishes::of(plan)), device);
    let sizes = || layout.needs(plan, 1).into_iter().map(|need| need.bytes);
    let by_memory = u128::from(device.memory) / 2 / sizes().sum::<u128>();
    let by_buffer = u128::from(device.largest_buffer) / sizes().max().unwrap_or(1);
    let by_threads =
        (MOST_SLOTS.min(device.units as usize * SLOTS_PER_UNIT) / layout.slots()).min(i32::MAX as usize / plan.dims);
    (by_memory.min(by_buffer).min(by_threads as u128) as usize).max(1)
}
