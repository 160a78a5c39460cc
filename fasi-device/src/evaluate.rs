//! Evaluates points that the host has chosen.

use crate::accelerator::Accelerator;
use crate::buffers::{Buffers, Need};
use crate::launch::CompiledKernel;
use crate::pools::{Fault, Pools};
use crate::{kernels, programs};
use fasi_core::platform::{Body, BoundKernel, Evaluate};
use fasi_core::{Error, Real};
use fasi_lang::Inputs;
use fasi_lang::group::Packed;
use fasi_lang::group::handle::Scalars;

pub struct Evaluator<T> {
    kernel: CompiledKernel,
    pools: Pools,
    buffers: Buffers<T>,
    dims: usize,
    /// The points that the scratch space is laid out for.
    slots: usize,
    /// Whether the device has the data, and scratch space for that many points at its present capacities.
    is_uploaded: bool,
}

impl<T: Real> Evaluator<T> {
    pub fn new(accelerator: &Accelerator, objective: &BoundKernel<T>, dims: usize) -> Result<Self, Error> {
        let pools = Pools { packed: Packed::new(objective.program.kernel(), None) };
        let program = programs::evaluate::<T>(&pools.packed, objective.outputs.count(), accelerator.properties());
        let kernel = accelerator.compile(&program)?;
        Ok(Evaluator { kernel, pools, buffers: Buffers::new(accelerator.device()), dims, slots: 0, is_uploaded: false })
    }

    /// Launches the kernel once. Gives false if it must be launched again, because a `Vec` has been given more room.
    fn attempt(&mut self, objective: &BoundKernel<T>, positions: &[T], inputs: Inputs) -> Result<bool, Error> {
        if !self.is_uploaded {
            self.pools.upload(&[objective], self.slots, &mut self.buffers)?;
            self.is_uploaded = true;
        }
        let count = positions.len() / self.dims;
        let scalars = Scalars::default()
            .with(kernels::COUNT, count)
            .with(kernels::SLOTS, self.slots)
            .with(kernels::DIMS, self.dims)
            .with(kernels::STEP_CAP, inputs.step_cap)
            .with(kernels::GIVEN_SEED, inputs.seed)
            .with(kernels::GIVEN_ITERATION, inputs.iteration)
            .with(kernels::FIRST_MEMBER, inputs.member);
        let width = programs::evaluation_width(self.kernel.most_threads());
        self.kernel.bind(&self.buffers, &scalars).enqueue(count.div_ceil(width), width)?;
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
        let needs = [
            Need::of(kernels::POINTS, positions.len() as u128),
            Need::of(kernels::VALUES, value_count as u128),
            Need::of(kernels::FAULTS, count as u128),
        ];
        self.buffers.reserve(&needs, || format!("{count} points in {dims} dimensions"))?;
        if count > self.slots {
            self.slots = count;
            self.is_uploaded = false;
        }
        self.buffers.write(kernels::POINTS, &transposed(positions, dims).collect::<Vec<T>>())?;
        while !self.attempt(objective, positions, inputs)? {}
        let values = self.buffers.read(kernels::VALUES, value_count)?;
        outputs.iter_mut().zip(transposed(&values, count)).for_each(|(place, value)| *place = value);
        Ok(())
    }
}

/// The columns of a matrix whose rows are this wide. On a device, neighbouring threads want neighbouring elements.
fn transposed<T: Copy>(rows: &[T], width: usize) -> impl Iterator<Item = T> {
    (0..width).flat_map(move |column| rows.chunks_exact(width).map(move |row| row[column]))
}
