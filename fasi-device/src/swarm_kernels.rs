//! Compiles a swarm's kernels, in the best layout that turns out to fit the device.

use crate::accelerator::Accelerator;
use crate::errors::failure;
use crate::launch::CompiledKernel;
use crate::layout::{Layout, Schedule};
use crate::programs;
use crate::shape::{Chooser, Wishes};
use fasi_core::platform::Program;
use fasi_core::{Error, Real};
use fasi_lang::group::Packed;

/// No device has less, so a kernel that still does not fit never will.
const LEAST_GROUP_MEMORY: usize = 1 << 10;

pub struct SwarmKernels {
    pub layout: Layout,
    pub scatter: CompiledKernel,
    pub map_particle: CompiledKernel,
    /// Only a swarm that goes step by step has one.
    pub reduce_global: Option<CompiledKernel>,
}

impl SwarmKernels {
    /// Only compiling shows what a kernel needs. If that is too much, this chooses again as if the device had less.
    pub fn build<T: Real>(
        accelerator: &Accelerator,
        chooser: &Chooser<'_, T>,
        objective: &Program<T>,
        wishes: Wishes,
    ) -> Result<(SwarmKernels, Packed), Error> {
        let Chooser { plan, runs, .. } = *chooser;
        let mut device = chooser.device.clone();
        while device.most_threads > 0 && device.group_memory >= LEAST_GROUP_MEMORY {
            let layout = Layout::new(plan, runs, Chooser { device: &device, ..*chooser }.choose(wishes), &device);
            let packed = programs::pack(objective, &layout);
            let map_particle = programs::map_particle(plan, &layout, &packed, &device);
            if map_particle.group_bytes() > chooser.device.group_memory {
                device.group_memory = device.group_memory * 3 / 4;
                continue;
            }
            let reduce_global = programs::reduce_global(plan, &layout, &device);
            let kernels = SwarmKernels {
                layout,
                scatter: accelerator.compile(&programs::scatter(plan, &device))?,
                map_particle: accelerator.compile(&map_particle)?,
                reduce_global: reduce_global.map(|program| accelerator.compile(&program)).transpose()?,
            };
            if let Some(most) = kernels.exceeded_limit() {
                device.most_threads = most;
            } else if layout.schedule == Schedule::Cooperative && kernels.map_particle.most_groups() < layout.groups {
                device.is_cooperative = false;
            } else {
                return Ok((kernels, packed));
            }
        }
        Err(failure(format!("the objective is too large for {} to run", device.name)))
    }

    /// The most threads that a kernel allows in a group, if it is to be given more.
    fn exceeded_limit(&self) -> Option<usize> {
        let Layout { shape, merge, .. } = self.layout;
        let launched = [(Some(&self.map_particle), shape.width), (self.reduce_global.as_ref(), merge.width)];
        launched
            .into_iter()
            .filter_map(|(kernel, width)| Some(kernel?.most_threads()).filter(|most| *most < width))
            .min()
    }
}
