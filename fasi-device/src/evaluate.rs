//! Evaluates points that the host has chosen.

use crate::accelerator::Accelerator;
use crate::buffers::{Buffers, Need};
use crate::launch::CompiledKernel;
use crate::pace::Pace;
use crate::pools::{Fault, Pools};
use crate::{kernels, programs};
use fasi_core::platform::{Body, BoundKernel, Evaluate};
use fasi_core::{Error, Real};
use fasi_lang::Inputs;
use fasi_lang::group::handle::Scalars;
use fasi_lang::group::{Packed, Parallelism};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Instant;

/// The points in a group, where each has one thread.
const POINTS_A_GROUP: usize = 128;

pub struct Evaluator<T> {
    accelerator: Accelerator,
    dims: usize,
    work: Parallelism,
    /// By the threads that a point has.
    forms: HashMap<usize, Form<T>>,
}

/// The kernel for one number of threads to a point, with its memory.
struct Form<T> {
    accelerator: Accelerator,
    kernel: CompiledKernel,
    pools: Pools,
    buffers: Buffers<T>,
    dims: usize,
    /// The threads in a group, and its points.
    width: usize,
    points_a_group: usize,
    pace: Pace,
    /// The points that the scratch space is laid out for.
    slots: usize,
    /// Whether the device has the data, and scratch space for that many points at its present capacities.
    is_uploaded: bool,
}

impl<T: Real> Evaluator<T> {
    pub fn new(accelerator: &Accelerator, objective: &BoundKernel<T>, dims: usize) -> Result<Self, Error> {
        let work = programs::parallelism(objective, dims);
        let mut evaluator = Evaluator { accelerator: accelerator.clone(), dims, work, forms: HashMap::new() };
        evaluator.form(objective, 1)?;
        Ok(evaluator)
    }

    fn form(&mut self, objective: &BoundKernel<T>, count: usize) -> Result<&mut Form<T>, Error> {
        let threads = self.accelerator.threads_for_a_point(self.work, count);
        Ok(match self.forms.entry(threads) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Form::new(&self.accelerator, objective, self.dims, threads)?),
        })
    }
}

impl<T: Real> Form<T> {
    fn new(accelerator: &Accelerator, objective: &BoundKernel<T>, dims: usize, threads: usize) -> Result<Self, Error> {
        let device = accelerator.properties();
        let pools = Pools { packed: Packed::new(objective.program.kernel(), None, threads > 1) };
        let program = programs::evaluate::<T>(&pools.packed, objective.outputs.count(), threads, device);
        let fitting =
            (program.group_bytes() <= device.group_memory).then(|| accelerator.compile(&program)).transpose()?;
        let Some(kernel) = fitting.filter(|kernel| threads == 1 || threads <= kernel.most_threads()) else {
            return Form::new(accelerator, objective, dims, 1);
        };
        let points_a_group = if threads == 1 { POINTS_A_GROUP.min(kernel.most_threads()) } else { 1 };
        let width = points_a_group * threads;
        Ok(Form {
            accelerator: accelerator.clone(),
            buffers: Buffers::new(accelerator.device()),
            pace: Pace::new(device.wave(width)),
            kernel,
            pools,
            dims,
            width,
            points_a_group,
            slots: 0,
            is_uploaded: false,
        })
    }

    fn launch(&mut self, count: usize, inputs: Inputs) -> Result<(), Error> {
        let scalars = Scalars::default()
            .with(kernels::COUNT, count)
            .with(kernels::FIRST_POINT, 0)
            .with(kernels::SLOTS, self.slots)
            .with(kernels::DIMS, self.dims)
            .with(kernels::STEP_CAP, inputs.step_cap)
            .with(kernels::GIVEN_SEED, inputs.seed)
            .with(kernels::GIVEN_ITERATION, inputs.iteration)
            .with(kernels::FIRST_MEMBER, inputs.member);
        let mut launch = self.kernel.bind(&self.buffers, &scalars);
        let mut first = 0;
        while first < count {
            let started = Instant::now();
            let most = self.pace.units_in(self.accelerator.properties().launch_time) as usize;
            let groups = (count - first).div_ceil(self.points_a_group).min(most);
            launch.set(kernels::FIRST_POINT, first);
            launch.enqueue(groups, self.width)?;
            self.accelerator.device().finish()?;
            self.pace.observe(groups as u64, started.elapsed());
            first += groups * self.points_a_group;
        }
        Ok(())
    }

    /// Evaluates each point once. Gives false if that must be done again, because a `Vec` has been given more room.
    fn attempt(&mut self, objective: &BoundKernel<T>, positions: &[T], inputs: Inputs) -> Result<bool, Error> {
        if !self.is_uploaded {
            self.pools.upload(&[objective], self.slots, &mut self.buffers)?;
            self.is_uploaded = true;
        }
        let count = positions.len() / self.dims;
        self.launch(count, inputs)?;
        let mut is_whole = true;
        for (word, point) in self.buffers.read(kernels::FAULTS, count)?.into_iter().zip(positions.chunks(self.dims)) {
            match self.pools.fault(word) {
                // An earlier point that was cut short may yet fail.
                Some(Fault::Trap(trap)) if is_whole => return Err(objective.failure(trap, Some(point))),
                Some(Fault::Outgrown(extent, wanted)) => {
                    self.is_uploaded = false;
                    self.pools.grow(extent, wanted, self.slots, &self.buffers)?;
                    is_whole = false;
                }
                _ => {}
            }
        }
        Ok(is_whole)
    }
}

impl<T: Real> Evaluate<T> for Evaluator<T> {
    fn evaluate(
        &mut self,
        objective: &Body<'_, T>,
        positions: &[T],
        inputs: Inputs,
        outputs: &mut [T],
    ) -> Result<(), Error> {
        if positions.is_empty() {
            return Ok(());
        }
        let objective = objective.kernel()?;
        let dims = self.dims;
        let count = positions.len() / dims;
        let value_count = count * objective.outputs.count();
        let form = self.form(objective, count)?;
        let needs = [
            Need::of(kernels::POINTS, positions.len() as u128),
            Need::of(kernels::VALUES, value_count as u128),
            Need::of(kernels::FAULTS, count as u128),
        ];
        form.buffers.reserve(&needs, || format!("{count} points in {dims} dimensions"))?;
        if count > form.slots {
            form.slots = count;
            form.is_uploaded = false;
        }
        form.buffers.write(kernels::POINTS, &transposed(positions, dims).collect::<Vec<T>>())?;
        while !form.attempt(objective, positions, inputs)? {}
        let values = form.buffers.read(kernels::VALUES, value_count)?;
        outputs.iter_mut().zip(transposed(&values, count)).for_each(|(place, value)| *place = value);
        Ok(())
    }
}

/// The columns of a matrix whose rows are this wide. On a device, neighbouring threads want neighbouring elements.
fn transposed<T: Copy>(rows: &[T], width: usize) -> impl Iterator<Item = T> {
    (0..width).flat_map(move |column| rows.chunks_exact(width).map(move |row| row[column]))
}
