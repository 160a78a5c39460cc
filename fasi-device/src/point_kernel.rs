//! The kernel that evaluates one objective at given points, with its data and its scratch space.

use crate::accelerator::Accelerator;
use crate::buffers::{Buffers, Need};
use crate::launch::{CompiledKernel, Launch};
use crate::pools::{Fault, Pools};
use crate::programs::Points;
use crate::{kernels, programs};
use fasi_core::platform::BoundKernel;
use fasi_core::{Error, Real};
use fasi_lang::Inputs;
use fasi_lang::group::Packed;
use fasi_lang::group::handle::Scalars;
use std::ops::Range;

/// The points in a group, where each has one thread.
const POINTS_A_GROUP: usize = 128;

pub struct PointKernel<T: Real> {
    kernel: CompiledKernel,
    /// One for each run.
    objectives: Vec<BoundKernel<T>>,
    pools: Pools,
    buffers: Buffers<T>,
    /// The threads in a group, and its points.
    width: usize,
    points_a_group: usize,
    /// The points that the device can work on at once.
    pub wave: usize,
    /// The points that the scratch space is laid out for.
    slots: usize,
    /// Whether the device has the data, and scratch space for that many points at its present capacities.
    is_uploaded: bool,
}

/// The buffers that such a kernel reads and writes, for so many points.
pub fn point_needs<T: Real>(count: usize, dims: usize, outputs: usize) -> [Need<T>; 4] {
    let count = count as u128;
    [
        Need::of(kernels::POINTS, count * dims as u128),
        Need::of(kernels::VALUES, count * outputs as u128),
        Need::of(kernels::FAULTS, count),
        Need::of(kernels::RUNS, count),
    ]
}

pub fn point_scalars<T: Real>(count: usize, dims: usize, inputs: Inputs) -> Scalars<T> {
    Scalars::default()
        .with(kernels::COUNT, count)
        .with(kernels::FIRST_POINT, 0)
        .with(kernels::END_POINT, count)
        .with(kernels::DIMS, dims)
        .with(kernels::STEP_CAP, inputs.step_cap)
        .with(kernels::GIVEN_SEED, inputs.seed)
        .with(kernels::GIVEN_ITERATION, inputs.iteration)
        .with(kernels::FIRST_MEMBER, inputs.member)
}

impl<T: Real> PointKernel<T> {
    /// With so many threads to a point, or with one if that many do not fit the device.
    pub fn new(
        accelerator: &Accelerator,
        objectives: &[BoundKernel<T>],
        points: Points,
        threads: usize,
    ) -> Result<Self, Error> {
        let device = accelerator.properties();
        let pools = Pools { packed: Packed::new(objectives[0].program.kernel(), None, threads > 1) };
        let program = programs::evaluate::<T>(&pools.packed, objectives[0].outputs.count(), points, threads, device);
        let fits = program.group_bytes() <= device.group_memory;
        let compiled = fits.then(|| accelerator.compile(&program)).transpose()?;
        let Some(kernel) = compiled.filter(|kernel| threads == 1 || threads <= kernel.most_threads()) else {
            return PointKernel::new(accelerator, objectives, points, 1);
        };
        let points_a_group = if threads == 1 { POINTS_A_GROUP.min(kernel.most_threads()) } else { 1 };
        let width = points_a_group * threads;
        Ok(PointKernel {
            kernel,
            objectives: objectives.to_vec(),
            pools,
            buffers: Buffers::new(accelerator.device()),
            width,
            points_a_group,
            wave: device.wave(width) * points_a_group,
            slots: 0,
            is_uploaded: false,
        })
    }

    /// Gets ready for so many points.
    pub fn prepare(&mut self, count: usize) -> Result<(), Error> {
        if count > self.slots || !self.is_uploaded {
            self.slots = count.max(self.slots);
            self.is_uploaded = false;
            self.pools.upload(&self.objectives.iter().collect::<Vec<_>>(), self.slots, &mut self.buffers)?;
            self.is_uploaded = true;
        }
        Ok(())
    }

    /// `points` has the buffers of [`point_needs`].
    pub fn bind<'a>(&'a self, points: &'a Buffers<T>, scalars: &Scalars<T>) -> Launch<'a, T> {
        self.kernel.bind_several(&[points, &self.buffers], &scalars.clone().with(kernels::SLOTS, self.slots))
    }

    pub fn enqueue(&self, launch: &mut Launch<'_, T>, points: &Range<usize>) -> Result<(), Error> {
        launch.set(kernels::FIRST_POINT, points.start);
        launch.set(kernels::END_POINT, points.end);
        launch.enqueue(points.len().div_ceil(self.points_a_group), self.width)
    }

    /// Why a point has no value. With no error it must be evaluated again, after `prepare`, since a `Vec` now has more room.
    pub fn mend(&mut self, fault: u64, run: usize, point: &[T]) -> Result<(), Error> {
        match self.pools.fault(fault) {
            Some(Fault::Trap(trap)) => Err(self.objectives[run].failure(trap, Some(point))),
            Some(Fault::Outgrown(extent, wanted)) => {
                self.is_uploaded = false;
                self.pools.grow(extent, wanted, self.slots, &self.buffers)
            }
            None => Ok(()),
        }
    }
}
