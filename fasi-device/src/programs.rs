//! Links the kernels of a search.

use crate::kernels::{self, entry};
use crate::layout::{Layout, USUAL_WIDTH};
use crate::link::link;
use fasi_core::platform::device::Properties;
use fasi_core::platform::{IN_MOVE, Plan, Reads, Stage, inspect};
use fasi_core::{Error, Real, Search};
use fasi_lang::group::handle::{Code, Scalars};
use fasi_lang::group::{Lane, Packed, Program};
use fasi_lang::random::TRIAL_SHIFT;
use fasi_lang::stage::PerMember;

fn stage<T: Real>(stage: &Stage<T>) -> (Code, Lane<'_>) {
    let lane = Lane { kernel: stage.program.kernel(), buffers: PerMember::ALL.len(), can_fail: stage.file.is_some() };
    (kernels::STAGE, lane)
}

fn objective(packed: &Packed) -> (Code, Lane<'_>) {
    (kernels::OBJECTIVE, Lane { kernel: &packed.kernel, buffers: Packed::BUFFERS, can_fail: true })
}

pub fn scatter<T: Real>(plan: &Plan<T>, device: &Properties) -> Program {
    let constants = Scalars::<T>::default()
        .with(kernels::READS_STATE, plan.dataflow.map_dimension.reads.contains(&Reads::State))
        .with(kernels::READS_RING, false)
        .with(kernels::RUNNERS, 0)
        .with(kernels::MOVE_CAN_FAIL, false);
    link(entry::SCATTER, device, None, &constants, &[stage(&plan.scatter)])
}

pub fn map_particle<T: Real>(plan: &Plan<T>, layout: &Layout, packed: &Packed, device: &Properties) -> Program {
    let map_dimension = &plan.dataflow.map_dimension;
    let reads = |wanted: Reads| map_dimension.reads.contains(&wanted);
    let mut constants = Scalars::<T>::default()
        .with(kernels::READS_STATE, reads(Reads::State))
        .with(kernels::READS_MEAN, reads(Reads::Mean))
        .with(kernels::READS_RING, reads(Reads::RingBest))
        .with(kernels::READS_EVERYONE, reads(Reads::Everyone))
        .with(kernels::RUNNERS, map_dimension.runners_up)
        .with(kernels::SETTING_COUNT, plan.dataflow.settings.len())
        .with(kernels::EXTENT_WORDS, 2 * packed.extents.len())
        .with(kernels::TRIAL_SHIFT, TRIAL_SHIFT)
        .with(kernels::MOVE_CAN_FAIL, map_dimension.file.is_some())
        .with(kernels::IN_MOVE, IN_MOVE)
        .with(kernels::WIDTH, layout.width)
        .with(kernels::MOST_THREADS, layout.width)
        .with(kernels::SUM_RUN, layout.sum_run)
        .with(kernels::ROWS, layout.rows)
        .with(kernels::IS_ALONE, layout.is_alone())
        .with(kernels::IS_RESIDENT, layout.is_resident);
    // A run is one group, or a launch is one iteration.
    constants =
        if layout.is_alone() { constants.with(kernels::GROUPS, 1) } else { constants.with(kernels::ITERATIONS, 1) };
    if layout.is_resident {
        constants = constants.with(kernels::DIMS, layout.dims);
    }
    if plan.trials == 1 {
        constants = constants.with(kernels::TRIALS, 1);
    }
    link(entry::MAP_PARTICLE, device, Some(layout.width), &constants, &[stage(map_dimension), objective(packed)])
}

pub fn reduce_global<T: Real>(plan: &Plan<T>, layout: &Layout, device: &Properties) -> Program {
    let map_dimension = &plan.dataflow.map_dimension;
    let constants = Scalars::<T>::default()
        .with(kernels::READS_MEAN, map_dimension.reads.contains(&Reads::Mean))
        .with(kernels::RUNNERS, map_dimension.runners_up)
        .with(kernels::MOST_THREADS, layout.most_reducers)
        .with(kernels::ROWS, 1);
    link(entry::REDUCE_GLOBAL, device, None, &constants, &[])
}

/// The kernel that gives all of an objective's outputs, at points that the host has chosen.
pub fn evaluate<T: Real>(packed: &Packed, outputs: usize, device: &Properties) -> Program {
    let entry = if outputs == 1 { entry::EVALUATE } else { entry::EVALUATE_OUTPUTS };
    link(entry, device, None, &Scalars::<T>::default().with(kernels::OUTPUTS, outputs), &[objective(packed)])
}

/// The group size of `evaluate`.
pub fn evaluation_width(most_threads: usize) -> usize {
    USUAL_WIDTH.min(most_threads)
}

/// Every kernel that a search or an evaluation would use on such a device, which need not be there.
pub fn programs_of<T: Real>(search: Search<'_, T>, device: &Properties) -> Result<Vec<Program>, Error> {
    let (plan, objective) = &inspect(search, |plan, run, _| Ok((plan.clone(), run.objective.kernel()?.clone())))?;
    let kernel = objective.program.kernel();
    let layout = Layout::new(plan, plan.knobs.group_size, device);
    let packed = Packed::new(kernel, layout.is_resident.then_some(plan.dims));
    let mut programs = vec![scatter(plan, device), map_particle(plan, &layout, &packed, device)];
    programs.extend((!layout.is_alone()).then(|| reduce_global(plan, &layout, device)));
    programs.push(evaluate::<T>(&Packed::new(kernel, None), objective.outputs.count(), device));
    Ok(programs)
}
