//! The swarms of one or more runs on a device: their kernels and their memory. `iterations.rs` moves them.

use crate::accelerator::Accelerator;
use crate::buffers::Buffers;
use crate::layout::{Layout, STATUS_WORDS};
use crate::pace::Pace;
use crate::pools::Pools;
use crate::shape::{Chooser, Wishes};
use crate::swarm_kernels::SwarmKernels;
use crate::{kernels, programs};
use fasi_core::platform::device::Graph;
use fasi_core::platform::{BoundKernel, Plan, Program, Run};
use fasi_core::{Error, Real};
use fasi_lang::group::Parallelism;
use fasi_lang::group::handle::Scalars;
use std::time::{Duration, Instant};

/// The threads in a group of `scatter`.
const SCATTER_WIDTH: usize = 128;

/// The graph of a swarm that goes step by step, with all that was fixed when it was recorded.
#[derive(Default)]
pub struct Recording<T> {
    pub graph: Option<Box<dyn Graph>>,
    pub scalars: Scalars<T>,
    pub allocations: u64,
}

pub struct Swarms<T: Real> {
    pub accelerator: Accelerator,
    pub plan: Plan<T>,
    pub objective: Program<T>,
    pub work: Parallelism,
    /// It goes before the kernels and the buffers that it names.
    pub recording: Recording<T>,
    pub kernels: SwarmKernels,
    pub pools: Pools,
    pub buffers: Buffers<T>,
    /// How many runs are on the device.
    pub runs: usize,
    /// The time spent launching and waiting.
    pub kernel_time: Duration,
    pub pace: Pace,
    /// What the buffer of that name holds, once it has been written.
    pub pause: Option<u64>,
    pub step_cap: u64,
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

impl<T: Real> Swarms<T> {
    pub fn new(
        accelerator: &Accelerator,
        plan: &Plan<T>,
        objective: &BoundKernel<T>,
        runs: usize,
    ) -> Result<Self, Error> {
        let work = programs::parallelism(objective, plan.dims);
        let chooser = Chooser { plan, runs, objective: work, device: accelerator.properties() };
        let buffers = Buffers::new(accelerator.device());
        // Compiling can take seconds, so this comes first.
        let layout = Layout::new(plan, runs, chooser.choose(Wishes::of(plan)), chooser.device);
        buffers.check_fits(&layout.needs(plan, runs), || purpose(plan))?;
        let (kernels, packed) = SwarmKernels::build(accelerator, &chooser, &objective.program, Wishes::of(plan))?;
        let mut swarms = Swarms {
            accelerator: accelerator.clone(),
            plan: plan.clone(),
            objective: objective.program.clone(),
            work,
            recording: Recording::default(),
            kernels,
            pools: Pools { packed },
            buffers,
            runs,
            kernel_time: Duration::ZERO,
            pace: Pace::new(1),
            pause: None,
            step_cap: 0,
        };
        swarms.reserve().map(|()| swarms)
    }

    pub fn chooser(&self) -> Chooser<'_, T> {
        Chooser { plan: &self.plan, runs: self.runs, objective: self.work, device: self.accelerator.properties() }
    }

    fn reserve(&mut self) -> Result<(), Error> {
        self.buffers.reserve(&self.kernels.layout.needs(&self.plan, self.runs), || purpose(&self.plan))
    }

    /// Changes the shape, after which the runs must `start` again.
    pub fn set_shape(&mut self, wishes: Wishes) -> Result<(), Error> {
        self.recording = Recording::default();
        (self.kernels, self.pools.packed) =
            SwarmKernels::build(&self.accelerator, &self.chooser(), &self.objective, wishes)?;
        self.reserve()
    }

    /// Changes the objective's function.
    pub fn set_objective(&mut self, objective: &BoundKernel<T>) -> Result<(), Error> {
        let work = programs::parallelism(objective, self.plan.dims);
        let chooser = Chooser { objective: work, ..self.chooser() };
        let built = SwarmKernels::build(&self.accelerator, &chooser, &objective.program, Wishes::of(&self.plan))?;
        self.recording = Recording::default();
        (self.kernels, self.pools.packed) = built;
        self.objective = objective.program.clone();
        self.work = work;
        self.reserve()
    }

    pub fn slots(&self) -> usize {
        self.runs * self.kernels.layout.slots()
    }

    /// Copies the runs to the device and scatters their swarms.
    pub fn start(&mut self, runs: &[Run<'_, T>]) -> Result<(), Error> {
        let layout = self.kernels.layout;
        self.step_cap = runs[0].step_cap;
        // New data may have made iterations much longer.
        self.pace = Pace::new(self.accelerator.properties().wave(layout.shape.width).min(self.runs * layout.groups));
        self.buffers.clear(kernels::ARRIVALS)?;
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
        let scalars = layout.scalars().with(kernels::SLOTS, self.slots());
        let width = SCATTER_WIDTH.min(self.kernels.scatter.most_threads());
        self.kernels.scatter.bind(&self.buffers, &scalars).enqueue(self.slots().div_ceil(width), width)?;
        self.accelerator.device().finish()?;
        self.kernel_time += started.elapsed();
        Ok(())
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
