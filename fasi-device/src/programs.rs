//! Links the kernels of a search.

use crate::device::Properties;
use crate::launch::size;
use crate::layout::{Layout, USUAL_WIDTH};
use fasi_core::platform::{IN_MOVE, Plan, Reads, Stage, inspect};
use fasi_core::{Error, Real, Search};
use fasi_lang::group::{Lane, Linker, Maths, Packed, Program, Template};
use fasi_lang::ir::{Scalar, Type};
use fasi_lang::random::TRIAL_SHIFT;
use std::sync::LazyLock;

/// The member buffers of a stage.
const STAGE_BUFFERS: usize = 4;

macro_rules! built {
    ($decode:path, $name:literal) => {
        LazyLock::new(|| {
            $decode(include_bytes!(concat!(env!("OUT_DIR"), "/", $name))).expect("the build script wrote it")
        })
    };
}

static SINGLE: LazyLock<Vec<Template>> = built!(Template::decode, "f32");
static DOUBLE: LazyLock<Vec<Template>> = built!(Template::decode, "f64");
static MATHS: LazyLock<Maths> = built!(Maths::decode, "maths");

/// The maths library, for a [`Linker`].
pub fn maths() -> &'static Maths {
    &MATHS
}

/// An application's kernels, as its build script encoded them.
pub struct Templates(Vec<Template>);

impl Templates {
    /// Panics unless the bytes are from [`Template::encode`].
    pub fn decode(bytes: &[u8]) -> Templates {
        Templates(Template::decode(bytes).expect("the build script wrote it"))
    }

    /// Links one of them, for groups of one size.
    pub fn link(
        &self,
        name: &str,
        device: &Properties,
        group_size: usize,
        constants: &[(&'static str, Scalar)],
    ) -> Program {
        let (constants, group_size) = (constants.to_vec(), Some(group_size as u32));
        let linker =
            Linker { constants, code: Vec::new(), group_size, has_shuffles: device.has_shuffles, maths: maths() };
        linker.link(self.0.iter().find(|template| template.name == name).expect("`kernels/` has it"))
    }
}

/// Links one of the functions in `kernels/`.
pub fn link(
    (name, real): (&str, Type),
    device: &Properties,
    group_size: Option<usize>,
    constants: &[(&'static str, Scalar)],
    code: &[(&'static str, Lane<'_>)],
) -> Program {
    let templates = if real == Type::F32 { &*SINGLE } else { &*DOUBLE };
    let linker = Linker {
        constants: constants.to_vec(),
        code: code.to_vec(),
        group_size: group_size.map(|size| size as u32),
        has_shuffles: device.has_shuffles,
        maths: maths(),
    };
    linker.link(templates.iter().find(|template| template.name == name).expect("`kernels/` has it"))
}

fn stage<T: Real>(stage: &Stage<T>) -> (&'static str, Lane<'_>) {
    ("map_dimension", Lane { kernel: stage.program.kernel(), buffers: STAGE_BUFFERS, can_fail: stage.file.is_some() })
}

fn objective(packed: &Packed) -> (&'static str, Lane<'_>) {
    ("objective", Lane { kernel: &packed.kernel, buffers: Packed::BUFFERS, can_fail: true })
}

fn reads<T: Real>(stage: &Stage<T>, name: &'static str, wanted: Reads) -> (&'static str, Scalar) {
    (name, stage.reads.contains(&wanted).into())
}

pub fn scatter<T: Real>(plan: &Plan<T>, device: &Properties) -> Program {
    let constants = [
        reads(&plan.dataflow.map_dimension, "reads_state", Reads::State),
        ("reads_ring", false.into()),
        ("runners", size(0)),
        ("move_can_fail", false.into()),
    ];
    link(("scatter", T::TYPE), device, None, &constants, &[stage(&plan.scatter)])
}

pub fn map_particle<T: Real>(plan: &Plan<T>, layout: &Layout, packed: &Packed, device: &Properties) -> Program {
    let map_dimension = &plan.dataflow.map_dimension;
    let mut constants = vec![
        reads(map_dimension, "reads_state", Reads::State),
        ("runners", size(map_dimension.runners_up)),
        reads(map_dimension, "reads_mean", Reads::Mean),
        reads(map_dimension, "reads_ring", Reads::RingBest),
        reads(map_dimension, "reads_everyone", Reads::Everyone),
        ("setting_count", size(plan.dataflow.settings.len())),
        ("extent_words", size(2 * packed.extents.len())),
        ("trial_shift", TRIAL_SHIFT.into()),
        ("move_can_fail", map_dimension.file.is_some().into()),
        ("in_move", IN_MOVE.into()),
        ("width", size(layout.width)),
        ("most_threads", size(layout.width)),
        ("sum_run", size(layout.sum_run)),
        ("rows", size(layout.rows)),
        ("is_alone", layout.is_alone().into()),
        ("is_resident", layout.is_resident.into()),
        // A run is one group, or a launch is one iteration.
        (if layout.is_alone() { "groups" } else { "iterations" }, size(1)),
    ];
    constants.extend(layout.is_resident.then(|| ("dims", size(layout.dims))));
    constants.extend((plan.trials == 1).then(|| ("trials", size(1))));
    link(("map_particle", T::TYPE), device, Some(layout.width), &constants, &[stage(map_dimension), objective(packed)])
}

pub fn reduce_global<T: Real>(plan: &Plan<T>, layout: &Layout, device: &Properties) -> Program {
    let reads_mean = reads(&plan.dataflow.map_dimension, "reads_mean", Reads::Mean);
    let constants = [
        reads_mean,
        ("runners", size(plan.dataflow.map_dimension.runners_up)),
        ("most_threads", size(layout.most_reducers)),
        ("rows", size(1)),
    ];
    link(("reduce_global", T::TYPE), device, None, &constants, &[])
}

pub fn evaluate(real: Type, packed: &Packed, device: &Properties) -> Program {
    link(("evaluate", real), device, None, &[], &[objective(packed)])
}

/// The group size of `evaluate`.
pub fn evaluation_width(most_threads: usize) -> usize {
    USUAL_WIDTH.min(most_threads)
}

/// Every kernel that a search or an evaluation would use on such a device, which need not be there.
pub fn programs_of<T: Real>(search: Search<'_, T>, device: &Properties) -> Result<Vec<Program>, Error> {
    let (plan, objective) =
        inspect(search, |plan, run, _| Ok((plan.clone(), run.objective.kernel()?.program.clone())))?;
    let (plan, kernel, layout) = (&plan, objective.kernel(), Layout::new(&plan, plan.knobs.group_size, device));
    let packed = Packed::new(kernel, layout.is_resident.then_some(plan.dims));
    let mut programs = vec![scatter(plan, device), map_particle(plan, &layout, &packed, device)];
    programs.extend((!layout.is_alone()).then(|| reduce_global(plan, &layout, device)));
    programs.push(evaluate(T::TYPE, &Packed::new(kernel, None), device));
    Ok(programs)
}
