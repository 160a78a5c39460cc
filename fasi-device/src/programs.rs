//! Links the kernels of a search.

use crate::kernels::{self, entry};
use crate::layout::{Layout, Schedule};
use crate::link::link;
use crate::shape::{Chooser, Residence, Wishes, room_for_terms};
use crate::wants::WANTS_NOTHING;
use fasi_core::platform::device::Properties;
use fasi_core::platform::{BoundKernel, IN_MOVE, LocalSolver, Plan, Reads, Stage, inspect};
use fasi_core::{Error, Real, Search};
use fasi_lang::group::handle::{Code, Scalars};
use fasi_lang::group::{Lane, Packed, Parallelism, Program, Team};
use fasi_lang::ir::Kernel;
use fasi_lang::random::TRIAL_SHIFT;
use fasi_lang::stage::PerMember;

/// With a position of more bytes than this in registers, `ptxas` would take so many more that too few threads could run.
const LONG_MEMBER: usize = 64;
const REGISTERS_FOR_A_LONG_MEMBER: u32 = 128;

/// Whose points a kernel evaluates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Points {
    OneRun,
    SeveralRuns,
    DescentsThatWant(u32),
}

fn stage<T: Real>(stage: &Stage<T>, team: Option<Team>) -> (Code, Lane<'_>) {
    let (kernel, can_fail) = (stage.program.kernel(), stage.file.is_some());
    (kernels::STAGE, Lane { kernel, buffers: PerMember::ALL.len(), can_fail, common_buffers: &[], team })
}

pub fn objective(packed: &Packed, team: Option<Team>) -> (Code, Lane<'_>) {
    let common_buffers = &Packed::COMMON_BUFFERS;
    (
        kernels::OBJECTIVE,
        Lane { kernel: &packed.kernel, buffers: Packed::BUFFERS, can_fail: true, common_buffers, team },
    )
}

/// `None` if each member has one thread.
pub fn team(members: usize, threads: usize, device: &Properties) -> Option<Team> {
    (threads > 1).then(|| Team { members, threads, room: room_for_terms(members * threads, device) })
}

/// How much of an objective's work threads could share, with the data that it has now.
pub fn parallelism<T: Real>(objective: &BoundKernel<T>, dims: usize) -> Parallelism {
    Parallelism::of(objective.program.kernel(), dims, &objective.data)
}

/// The objective as the kernels of a layout call it.
pub fn pack<T: Real>(objective: &fasi_core::platform::Program<T>, layout: &Layout) -> Packed {
    let dims = (layout.shape.residence != Residence::Global).then_some(layout.dims);
    Packed::new(objective.kernel(), dims, layout.shape.slices > 1)
}

/// For a kernel that finds the members and the vectors where they are stored.
fn in_place<T: Real>() -> Scalars<T> {
    Scalars::default().with(kernels::SLICES, 1).with(kernels::IS_IN_REGISTERS, false).with(kernels::IS_IN_GROUP, false)
}

pub fn scatter<T: Real>(plan: &Plan<T>, device: &Properties) -> Program {
    let constants = in_place::<T>()
        .with(kernels::READS_STATE, plan.dataflow.map_dimension.reads.contains(&Reads::State))
        .with(kernels::READS_RING, false)
        .with(kernels::RUNNERS, 0)
        .with(kernels::MOVE_CAN_FAIL, false);
    link(entry::SCATTER, device, None, &constants, &[stage(&plan.scatter, None)])
}

pub fn map_particle<T: Real>(plan: &Plan<T>, layout: &Layout, packed: &Packed, device: &Properties) -> Program {
    let map_dimension = &plan.dataflow.map_dimension;
    let reads = |wanted: Reads| map_dimension.reads.contains(&wanted);
    let Layout { shape, schedule, merge, .. } = *layout;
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
        .with(kernels::WIDTH, shape.width)
        .with(kernels::SLICES, shape.slices)
        .with(kernels::TILE, shape.tile())
        .with(kernels::TILES, layout.tiles)
        .with(kernels::SUM_RUN, layout.sum_run)
        .with(kernels::ROWS, layout.rows)
        .with(kernels::REDUCERS, merge.reducers)
        .with(kernels::MERGED_DIMS, merge.dims)
        .with(kernels::IS_ALONE, schedule == Schedule::Alone)
        .with(kernels::IS_LOOPING, schedule != Schedule::Stepwise)
        .with(kernels::IS_IN_REGISTERS, shape.residence == Residence::Registers)
        .with(kernels::IS_IN_GROUP, shape.residence == Residence::Group);
    if schedule != Schedule::Stepwise {
        constants = constants.with(kernels::GROUPS, layout.groups).with(kernels::LEAVES, merge.leaves);
    }
    if shape.residence != Residence::Global {
        constants = constants.with(kernels::DIMS, layout.dims);
    }
    if plan.trials == 1 {
        constants = constants.with(kernels::TRIALS, 1).with(kernels::FIRST_TRIAL, 0).with(kernels::END_TRIAL, 1);
    }
    let team = team(shape.tile(), shape.slices, device);
    let code = [stage(map_dimension, team), objective(packed, team)];
    let is_long = shape.residence == Residence::Registers && layout.dims * size_of::<T>() > LONG_MEMBER;
    let most_registers = is_long.then_some(REGISTERS_FOR_A_LONG_MEMBER);
    Program { most_registers, ..link(entry::MAP_PARTICLE, device, Some(shape.width), &constants, &code) }
}

/// `None` if the groups of `map_particle` merge for themselves.
pub fn reduce_global<T: Real>(plan: &Plan<T>, layout: &Layout, device: &Properties) -> Option<Program> {
    let map_dimension = &plan.dataflow.map_dimension;
    let constants = in_place::<T>()
        .with(kernels::READS_MEAN, map_dimension.reads.contains(&Reads::Mean))
        .with(kernels::RUNNERS, map_dimension.runners_up)
        .with(kernels::WIDTH, layout.merge.width)
        .with(kernels::MERGED_DIMS, layout.merge.dims)
        .with(kernels::REDUCERS, layout.merge.reducers);
    let link = || link(entry::REDUCE_GLOBAL, device, Some(layout.merge.width), &constants, &[]);
    (layout.schedule == Schedule::Stepwise).then(link)
}

/// The kernel that gives all of an objective's outputs at given points, with so many threads to each.
pub fn evaluate<T: Real>(
    packed: &Packed,
    outputs: usize,
    points: Points,
    threads: usize,
    device: &Properties,
) -> Program {
    let constants = Scalars::<T>::default()
        .with(kernels::HAS_RUNS, points != Points::OneRun)
        .with(kernels::SERVED, if let Points::DescentsThatWant(want) = points { want } else { WANTS_NOTHING })
        .with(kernels::OUTPUTS, outputs)
        .with(kernels::SLICES, threads)
        .with(kernels::EXTENT_WORDS, 2 * packed.extents.len());
    let team = team(1, threads, device);
    link(entry::EVALUATE, device, team.map(|_| threads), &constants, &[objective(packed, team)])
}

/// The kernel that takes a step of a solver's descents, with so many in a group. It is the same for every objective.
pub fn descend<T: Real>(solver: LocalSolver, interleaved: usize, device: &Properties) -> Program {
    let encoded: &[u8] = match solver {
        LocalSolver::Lbfgs => include_bytes!(concat!(env!("OUT_DIR"), "/lbfgs")),
        LocalSolver::Marquardt => include_bytes!(concat!(env!("OUT_DIR"), "/marquardt")),
        LocalSolver::Sqp => include_bytes!(concat!(env!("OUT_DIR"), "/sqp")),
    };
    let kernel = &Kernel::decode(encoded).expect("the build script wrote it");
    // The host runs the same code with its bounds checks, and they depend only on sizes.
    let lane = Lane { kernel, buffers: 4, can_fail: false, common_buffers: &[], team: None };
    let constants =
        Scalars::<T>::default().with(kernels::SOLVER, solver as u32).with(kernels::INTERLEAVED, interleaved);
    link(entry::DESCEND, device, Some(interleaved), &constants, &[(kernels::DESCENT, lane)])
}

/// The kernels that copy descents' states out of their slots, and into them.
pub fn parcels<T: Real>(device: &Properties) -> [Program; 2] {
    [entry::PACK_DESCENTS, entry::UNPACK_DESCENTS].map(|entry| link(entry, device, None, &Scalars::<T>::default(), &[]))
}

/// Every kernel that a search or an evaluation would use on such a device, which need not be there.
pub fn programs_of<T: Real>(search: Search<'_, T>, device: &Properties) -> Result<Vec<Program>, Error> {
    let (plan, objective) = &inspect(search, |plan, run, _| Ok((plan.clone(), run.objective.kernel()?.clone())))?;
    let chooser = Chooser { plan, runs: 1, objective: parallelism(objective, plan.dims), device };
    let layout = Layout::new(plan, 1, chooser.choose(Wishes::of(plan)), device);
    let packed = pack(&objective.program, &layout);
    let mut programs = vec![scatter(plan, device), map_particle(plan, &layout, &packed, device)];
    programs.extend(reduce_global(plan, &layout, device));
    let packed = Packed::new(objective.program.kernel(), None, false);
    programs.push(evaluate::<T>(&packed, objective.outputs.count(), Points::OneRun, 1, device));
    Ok(programs)
}
