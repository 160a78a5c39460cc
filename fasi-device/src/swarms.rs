//! The swarms of one or more runs on a device: their kernels, their memory, and the launches that move them.

use crate::accelerator::Accelerator;
use crate::buffers::Buffers;
use crate::errors::failure;
use crate::launch::CompiledKernel;
use crate::layout::{Layout, STATUS_WORDS};
use crate::pools::Pools;
use crate::{kernels, programs};
use fasi_core::platform::{Plan, Program, Rules, Run, Snapshot};
use fasi_core::{Error, Real};
use fasi_lang::group::Packed;
use std::ops::Range;
use std::time::{Duration, Instant};

pub struct Swarms<T: Real> {
    pub accelerator: Accelerator,
    pub plan: Plan<T>,
    pub objective: Program<T>,
    pub layout: Layout,
    pub pools: Pools,
    pub buffers: Buffers<T>,
    /// How many runs are on the device.
    pub runs: usize,
    /// The time spent launching and waiting.
    pub kernel_time: Duration,
    step_cap: u64,
    kernels: Kernels,
}

struct Kernels {
    scatter: CompiledKernel,
    map_particle: CompiledKernel,
    /// A swarm that is one group has none.
    reduce_global: Option<CompiledKernel>,
}

/// How far a run has got.
pub struct Status<'a, T> {
    pub iteration: u64,
    pub last_improved: u64,
    /// For [`Pools::fault`]. If there is one, the position is the one that failed.
    pub fault: u64,
    pub value: T,
    pub position: &'a [T],
}

/// What was last read from the device.
pub struct Statuses<T> {
    words: Vec<u64>,
    values: Vec<T>,
    positions: Vec<T>,
}

impl<T: Real> Statuses<T> {
    pub fn iter(&self) -> impl Iterator<Item = Status<'_, T>> {
        let leaders = self.values.iter().zip(self.positions.chunks(self.positions.len() / self.values.len()));
        let (words, _) = self.words.as_chunks::<STATUS_WORDS>();
        words.iter().zip(leaders).map(|(&[iteration, last_improved, fault, _], (&value, position))| Status {
            iteration,
            last_improved,
            fault,
            value,
            position,
        })
    }
}

impl Kernels {
    /// With the groups that are wanted, or the largest that the compiled kernels allow.
    fn build<T: Real>(
        accelerator: &Accelerator,
        plan: &Plan<T>,
        packed: &Packed,
        width: Option<usize>,
    ) -> Result<(Kernels, Layout), Error> {
        let mut device = accelerator.properties().clone();
        loop {
            let layout = Layout::new(plan, width, &device);
            let reduce_global = (!layout.is_alone()).then(|| programs::reduce_global(plan, &layout, &device));
            let kernels = Kernels {
                scatter: accelerator.compile(&programs::scatter(plan, &device))?,
                map_particle: accelerator.compile(&programs::map_particle(plan, &layout, packed, &device))?,
                reduce_global: reduce_global.map(|program| accelerator.compile(&program)).transpose()?,
            };
            let launched = [(&kernels.scatter, layout.width), (&kernels.map_particle, layout.width)];
            let launched =
                launched.into_iter().chain(kernels.reduce_global.iter().map(|kernel| (kernel, layout.reducers)));
            let limits =
                launched.filter_map(|(kernel, threads)| Some(kernel.most_threads()).filter(|most| *most < threads));
            match limits.min() {
                None => return Ok((kernels, layout)),
                Some(0) => return Err(failure(format!("the objective is too large for {} to run", device.name))),
                Some(most) => device.most_threads = most,
            }
        }
    }
}

impl<T: Real> Swarms<T> {
    pub fn new(accelerator: &Accelerator, plan: &Plan<T>, objective: &Program<T>, runs: usize) -> Result<Self, Error> {
        let layout = Layout::new(plan, plan.knobs.group_size, accelerator.properties());
        let buffers = Buffers::new(accelerator.device());
        // Compiling can take seconds, so this comes first.
        buffers.check_fits(&layout.needs(plan, runs), || purpose(plan))?;
        let pools = Pools { packed: Packed::new(objective.kernel(), layout.is_resident.then_some(plan.dims)) };
        let (kernels, layout) = Kernels::build(accelerator, plan, &pools.packed, plan.knobs.group_size)?;
        let accelerator = accelerator.clone();
        let plan = plan.clone();
        let objective = objective.clone();
        let kernel_time = Duration::ZERO;
        let mut swarms =
            Swarms { accelerator, plan, objective, layout, pools, buffers, runs, kernel_time, step_cap: 0, kernels };
        swarms.reserve().map(|()| swarms)
    }

    fn reserve(&mut self) -> Result<(), Error> {
        self.buffers.reserve(&self.layout.needs(&self.plan, self.runs), || purpose(&self.plan))
    }

    /// Changes the group size, after which the runs must `start` again.
    pub fn set_width(&mut self, width: usize) -> Result<(), Error> {
        (self.kernels, self.layout) = Kernels::build(&self.accelerator, &self.plan, &self.pools.packed, Some(width))?;
        self.reserve()
    }

    /// Changes the objective's function.
    pub fn set_objective(&mut self, objective: &Program<T>) -> Result<(), Error> {
        let packed = Packed::new(objective.kernel(), self.layout.is_resident.then_some(self.plan.dims));
        (self.kernels, self.layout) =
            Kernels::build(&self.accelerator, &self.plan, &packed, self.plan.knobs.group_size)?;
        self.objective = objective.clone();
        self.pools = Pools { packed };
        self.reserve()
    }

    pub fn slots(&self) -> usize {
        self.runs * self.layout.slots()
    }

    /// Copies the runs to the device and scatters their swarms.
    pub fn start(&mut self, runs: &[Run<'_, T>]) -> Result<(), Error> {
        self.runs = runs.len();
        self.step_cap = runs[0].step_cap;
        self.reserve()?;
        if runs[0].is_saved && runs[0].resume.is_none() {
            self.upload(&Snapshot::default())?;
        }
        let objectives = runs.iter().map(|run| run.objective.kernel()).collect::<Result<Vec<_>, _>>()?;
        self.pools.upload(&objectives, self.slots(), &mut self.buffers)?;
        let mut frames: Vec<T> = Vec::new();
        for Run { bounds, start, centre, .. } in runs {
            let sides = [&bounds.low, &bounds.high, &start.low, &start.high, centre.unwrap_or(&start.low)];
            frames.extend(sides.into_iter().flatten().chain([&T::nearest(centre.is_some().into())]));
        }
        let settings: Vec<T> = self.plan.dataflow.settings.iter().map(|setting| T::nearest(*setting)).collect();
        self.buffers.write(kernels::FRAME, &frames)?;
        self.buffers.write(kernels::SETTINGS, &settings)?;
        self.buffers.write(kernels::SEED, &runs.iter().map(|run| run.seed).collect::<Vec<_>>())?;
        let started = Instant::now();
        let Layout { groups, width, .. } = self.layout;
        self.kernels.scatter.bind(&self.buffers, &self.layout.scalars()).enqueue(self.runs * groups, width)?;
        self.wait(started).map(drop)
    }

    /// Runs some iterations, or fewer for a run that the rules stop. Gives the time that they took.
    pub fn advance(&mut self, iterations: Range<u64>, rules: Rules<T>) -> Result<Duration, Error> {
        let started = Instant::now();
        let Layout { groups, width, dims, reducers, .. } = self.layout;
        let scalars = self
            .layout
            .scalars::<T>()
            .with(kernels::FIRST, iterations.start)
            .with(kernels::ITERATIONS, iterations.end - iterations.start)
            .with(kernels::TRIALS, self.plan.trials)
            .with(kernels::SLOTS, self.slots())
            .with(kernels::STEP_CAP, self.step_cap)
            .with(kernels::BUDGET, rules.budget)
            .with(kernels::HORIZON, rules.horizon)
            .with(kernels::TARGET, rules.target)
            .with(kernels::STALL, rules.stall);
        let mut map_particle = self.kernels.map_particle.bind(&self.buffers, &scalars);
        match self.kernels.reduce_global.as_ref().map(|kernel| kernel.bind(&self.buffers, &scalars)) {
            None => map_particle.enqueue(self.runs, width)?,
            Some(mut reduce_global) => {
                for iteration in iterations {
                    map_particle.set(kernels::FIRST, iteration);
                    reduce_global.set(kernels::FIRST, iteration);
                    map_particle.enqueue(self.runs * groups, width)?;
                    reduce_global.enqueue(self.runs * dims, reducers)?;
                }
            }
        }
        self.wait(started)
    }

    fn wait(&mut self, since: Instant) -> Result<Duration, Error> {
        self.accelerator.device().finish()?;
        let taken = since.elapsed();
        self.kernel_time += taken;
        Ok(taken)
    }

    /// How far each run has got, once an iteration has been run.
    pub fn statuses(&mut self) -> Result<Statuses<T>, Error> {
        Ok(Statuses {
            words: self.buffers.read(kernels::STATUS, self.runs * STATUS_WORDS)?,
            values: self.buffers.read(kernels::LEADER_VALUE, self.runs)?,
            positions: self.buffers.read(kernels::LEADER, self.runs * self.plan.dims)?,
        })
    }
}

fn purpose<T: Real>(plan: &Plan<T>) -> String {
    format!("a population of {} in {} dimensions", plan.population, plan.dims)
}
