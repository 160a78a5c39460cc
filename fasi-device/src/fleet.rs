//! Descents that stay on the device. A step is one launch that evaluates their points, and one that moves them.

use crate::accelerator::Accelerator;
use crate::buffers::{Buffers, Need};
use crate::evaluate::Evaluator;
use crate::launch::CompiledKernel;
use crate::pace::Pace;
use crate::point_kernel::{PointKernel, point_needs, point_scalars};
use crate::programs::Points;
use crate::wants::{IS_HELD_UP, WANTS_A_POINT, WANTS_NOTHING, WANTS_SLOPES, WANTS_TAPELESS};
use crate::{kernels, programs};
use fasi_core::platform::{BoundKernel, Failure, Fleet, FleetPlan, LocalSolver, Task};
use fasi_core::{Error, Real};
use fasi_lang::Inputs;
use fasi_lang::group::WARP;
use fasi_lang::group::handle::Scalars;
use std::ops::Range;

/// Up to this many to a multiprocessor, each descent has a warp of its own, so that none waits for another's branches.
const WARPS_A_UNIT: usize = 32;

pub struct DeviceFleet<T: Real> {
    accelerator: Accelerator,
    plan: FleetPlan<T>,
    /// The descents in a group.
    interleaved: usize,
    buffers: Buffers<T>,
    /// The kernel of the derivatives, and the one without a tape once that has been needed.
    evaluators: Vec<PointKernel<T>>,
    pace: Pace,
    /// For the points of the algorithms that stay on the host.
    values: Evaluator<T>,
    pack: CompiledKernel,
    unpack: CompiledKernel,
}

fn narrowed(numbers: impl Iterator<Item = usize>) -> Vec<u32> {
    numbers.map(|number| number as u32).collect()
}

fn derived_kernel<T: Real>(
    accelerator: &Accelerator,
    plan: &FleetPlan<T>,
    objectives: &[BoundKernel<T>],
    want: u32,
) -> Result<PointKernel<T>, Error> {
    let work = programs::parallelism(&objectives[0], plan.size.user_dims);
    let threads = accelerator.threads_for_a_point(work, objectives.len() * plan.size.lanes);
    PointKernel::new(accelerator, objectives, Points::DescentsThatWant(want), threads)
}

impl<T: Real> DeviceFleet<T> {
    /// `None` if the descents would take more than half of the device's memory.
    pub fn new(accelerator: &Accelerator, plan: FleetPlan<T>) -> Result<Option<Self>, Error> {
        let device = accelerator.properties();
        let size = &plan.size;
        let slots = plan.objectives.len() * size.lanes;
        let has_room_for_warps = device.is_cpu || slots <= device.units as usize * WARPS_A_UNIT;
        let interleaved = if has_room_for_warps { 1 } else { WARP as usize };
        let rows = slots.next_multiple_of(interleaved) as u128;
        let mut needs = point_needs(slots, size.user_dims, size.row_words()).to_vec();
        needs.extend([
            Need::of(kernels::DESCENTS, rows * size.state_words as u128),
            Need::of(kernels::WORKSPACES, rows * work_words(&plan) as u128),
        ]);
        let sizes = || needs.iter().map(|need| need.bytes);
        if 2 * sizes().sum::<u128>() > device.memory.into() || sizes().any(|bytes| bytes > device.largest_buffer.into())
        {
            return Ok(None);
        }
        let mut buffers = Buffers::new(accelerator.device());
        buffers.reserve(&needs, || format!("{slots} descents"))?;
        buffers.store(kernels::CHARTS, &plan.charts)?;
        let derived = derived_kernel(accelerator, &plan, &plan.derived(), WANTS_SLOPES)?;
        let [pack, unpack] = programs::parcels::<T>(device).map(|program| accelerator.compile(&program));
        Ok(Some(DeviceFleet {
            accelerator: accelerator.clone(),
            interleaved,
            buffers,
            pace: Pace::new(derived.wave.min(device.units as usize * WARPS_A_UNIT * interleaved)),
            evaluators: vec![derived],
            values: Evaluator::new(accelerator, plan.objectives.clone(), size.user_dims),
            pack: pack?,
            unpack: unpack?,
            plan,
        }))
    }

    fn inputs(&self) -> Inputs {
        Inputs { seed: 0, iteration: 0, step_cap: self.plan.step_cap, member: 0 }
    }

    /// Launches one of the kernels that copy between the parcel and some slots.
    fn move_parcel(&self, kernel: &CompiledKernel, slots: usize, words: Range<usize>) -> Result<(), Error> {
        let scalars = Scalars::default()
            .with(kernels::INTERLEAVED, self.interleaved)
            .with(kernels::STATE_WORDS, self.plan.size.state_words)
            .with(kernels::FIRST_WORD, words.start)
            .with(kernels::PARCEL_WORDS, words.len());
        kernel.bind(&self.buffers, &scalars).enqueue(slots, kernel.most_threads().min(WARP as usize))
    }

    /// Queues so many steps of every task, and waits for them.
    fn launch(&mut self, tasks: &[Task], rival_words: usize, steps: u32) -> Result<(), Error> {
        let size = &self.plan.size;
        let scalars = point_scalars(tasks.len(), size.user_dims, self.inputs())
            .with(kernels::FREE_DIMS, size.dims)
            .with(kernels::OWN_OUTPUTS, size.outputs)
            .with(kernels::OUTPUTS, size.row_words())
            .with(kernels::STATE_WORDS, size.state_words)
            .with(kernels::WORK_WORDS, work_words(&self.plan))
            .with(kernels::RIVAL_WORDS, rival_words)
            .with(kernels::CHART_WORDS, self.plan.charts.len() / self.plan.objectives.len())
            .with(kernels::HAS_TAPE, self.plan.has_tape())
            .with(kernels::HAS_TAPELESS, self.evaluators.len() > 1);
        self.evaluators.iter_mut().try_for_each(|kernel| kernel.prepare(tasks.len().next_power_of_two()))?;
        let solvers = [LocalSolver::Lbfgs, LocalSolver::Marquardt, LocalSolver::Sqp].into_iter();
        let solvers = solvers.filter(|solver| tasks.iter().any(|task| task.solver == *solver));
        let solvers = solvers.map(|solver| self.accelerator.solver::<T>(solver, self.interleaved));
        let solvers = solvers.collect::<Result<Vec<_>, _>>()?;
        let mut descents: Vec<_> = solvers.iter().map(|kernel| kernel.bind(&self.buffers, &scalars)).collect();
        let mut evaluations: Vec<_> =
            self.evaluators.iter().map(|kernel| kernel.bind(&self.buffers, &scalars)).collect();
        let step = |piece: &Range<usize>| {
            self.evaluators
                .iter()
                .zip(&mut evaluations)
                .try_for_each(|(kernel, launch)| kernel.enqueue(launch, piece))?;
            descents.iter_mut().try_for_each(|launch| {
                launch.set(kernels::FIRST_POINT, piece.start);
                launch.set(kernels::END_POINT, piece.end);
                launch.enqueue(piece.len().div_ceil(self.interleaved), self.interleaved)
            })
        };
        self.pace.in_pieces(tasks.len(), steps, &self.accelerator, step)
    }

    /// Looks at the tasks that a fault has held up. Each then has failed, or can go on.
    fn release(&mut self, tasks: &[Task], wants: &mut [u32], steps_left: &[u32]) -> Result<Vec<Failure>, Error> {
        let faults = self.buffers.read(kernels::FAULTS, tasks.len())?;
        let points = self.buffers.read(kernels::POINTS, tasks.len() * self.plan.size.user_dims)?;
        let mut failures = Vec::new();
        for (index, want) in wants.iter_mut().enumerate().filter(|(_, want)| **want & IS_HELD_UP != 0) {
            *want -= IS_HELD_UP;
            let kernel = &mut self.evaluators[usize::from(*want == WANTS_TAPELESS)];
            let point: Vec<T> = points[index..].iter().step_by(tasks.len()).copied().collect();
            if let Err(error) = kernel.mend(faults[index], tasks[index].run, &point) {
                failures.push(Failure { index, step: tasks[index].steps - u64::from(steps_left[index]), error });
                *want = WANTS_NOTHING;
            }
        }
        Ok(failures)
    }
}

/// A step's memory has the objective's row, the next point, and the solver's workspace.
fn work_words<T: Real>(FleetPlan { size, .. }: &FleetPlan<T>) -> usize {
    size.row_words() + size.user_dims + size.workspace_words
}

impl<T: Real> Fleet<T> for DeviceFleet<T> {
    fn send(&mut self, slots: &[usize], numbers: &[f64]) -> Result<(), Error> {
        self.buffers.store(kernels::PARCEL_SLOTS, &narrowed(slots.iter().copied()))?;
        self.buffers.store(kernels::PARCEL, numbers)?;
        self.move_parcel(&self.unpack, slots.len(), 0..numbers.len() / slots.len())
    }

    fn advance(&mut self, tasks: &[Task], rivals: &[f64]) -> Result<Vec<Failure>, Error> {
        let column = |of: fn(&Task) -> usize| narrowed(tasks.iter().map(of));
        let mut steps_left = column(|task| task.steps as usize);
        let mut wants = vec![WANTS_A_POINT; tasks.len()];
        self.buffers.write(kernels::RUNS, &column(|task| task.run))?;
        self.buffers.store(kernels::TASK_SLOTS, &column(|task| task.slot))?;
        self.buffers.store(kernels::TASK_SOLVERS, &column(|task| task.solver as usize))?;
        self.buffers.store(kernels::STEPS_LEFT, &steps_left)?;
        self.buffers.store(kernels::RIVALS, rivals)?;
        let mut failures = Vec::new();
        // This goes round again only after a fault, or for slopes that had to be found twice.
        loop {
            let going = steps_left.iter().zip(&wants).filter(|(_, want)| **want != WANTS_NOTHING);
            let Some(steps) = going.map(|(steps, want)| steps + u32::from(*want == WANTS_A_POINT)).max() else {
                return Ok(failures);
            };
            if wants.contains(&WANTS_TAPELESS) && self.evaluators.len() == 1 {
                self.evaluators.push(derived_kernel(
                    &self.accelerator,
                    &self.plan,
                    &self.plan.tapeless(),
                    WANTS_TAPELESS,
                )?);
            }
            self.buffers.store(kernels::WANTS, &wants)?;
            self.launch(tasks, rivals.len() / tasks.len(), steps)?;
            wants = self.buffers.read(kernels::WANTS, tasks.len())?;
            if wants.iter().any(|want| *want != WANTS_NOTHING) {
                steps_left = self.buffers.read(kernels::STEPS_LEFT, tasks.len())?;
                failures.extend(self.release(tasks, &mut wants, &steps_left)?);
            }
        }
    }

    fn fetch(&mut self, slots: &[usize], words: Range<usize>) -> Result<Vec<f64>, Error> {
        if slots.is_empty() {
            return Ok(Vec::new());
        }
        let count = slots.len() * words.len();
        self.buffers.store(kernels::PARCEL_SLOTS, &narrowed(slots.iter().copied()))?;
        self.buffers.reserve(&[Need::of(kernels::PARCEL, count as u128)], || "the descents' results".to_owned())?;
        self.move_parcel(&self.pack, slots.len(), words)?;
        self.buffers.read(kernels::PARCEL, count)
    }

    fn evaluate(&mut self, runs: &[usize], points: &[T], outputs: &mut [T]) -> Result<Vec<Failure>, Error> {
        self.values.evaluate_runs(runs, points, self.inputs(), outputs)
    }
}
