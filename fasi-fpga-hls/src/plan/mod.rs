//! Picks the quickest design that fits the board.

mod estimate;
mod hardware;
pub mod operators;

pub use estimate::{ASSUMED_STEPS, Estimate};

use crate::design::{AlgorithmNeeds, Code, Design, Form, Problem, Settings};
use crate::lane::{Folded, Lengths, Role, Straight};
use crate::observer::LoopSteps;
use crate::refusal;
use fasi_core::platform::{BoundKernel, Plan, Reads, Stage, require};
use fasi_core::{Error, Real};
use fasi_lang::ir::Kernel;
use fasi_lang::passes::size;
use fasi_lang::stage::{Shared, Sizes};
use std::sync::Arc;

const MOST_LANES: usize = 64;
/// Vitis refuses to partition an array further.
const MOST_BANKS: usize = 1024;
/// Past this many operations in one pipeline, Vitis takes hours or gives up.
const MOST_UNROLLED: usize = 100_000;
/// The share of each resource that the planner's own choice may take, since a full chip does not route.
const COMFORTABLE: f64 = 0.8;
/// A card's shell takes its part too.
const COMFORTABLE_ON_A_CARD: f64 = 0.6;
/// The most numbers that one call of an evaluating kernel takes, or gives, and the most points.
const POINT_NUMBERS: usize = 16_384;
const MOST_POINTS: usize = 256;

/// The source of a design's code.
struct Sources<'a> {
    /// The scatter and the move.
    stages: Option<[&'a Kernel; 2]>,
    /// The lengths of their data columns.
    stage_columns: Vec<usize>,
    objective: &'a Kernel,
}

/// What no design keeps: these need the bests of other members.
pub const UNSUPPORTED_READS: &[Reads] = &[Reads::RingBest, Reads::Everyone];

fn problem<T: Real>(
    objective: &BoundKernel<T>,
    dims: usize,
    population: usize,
    algorithm: Option<AlgorithmNeeds>,
) -> Problem {
    let columns = objective.data.iter().map(|column| (column.ty(), column.len())).collect();
    Problem { real: T::TYPE, dims, outputs: objective.outputs.count(), population, columns, algorithm }
}

pub fn for_search<T: Real>(settings: &Settings, plan: &Plan<T>, objective: &BoundKernel<T>) -> Result<Design, Error> {
    let reads = plan.dataflow.map_dimension.reads;
    if let Some(refused) = reads.iter().find(|reads| UNSUPPORTED_READS.contains(reads)) {
        let pattern = match refused {
            Reads::RingBest => "the ring neighbourhood, in which a member reads the banks of other groups",
            _ => "reading any other member, as DE, the GA, and SOMA's all-to-rand and all-to-all do",
        };
        return Err(refusal(format!(
            "an FPGA cannot pipeline {pattern}; use QPSO, PSO with its global topology, or all-to-one SOMA"
        )));
    }
    let needs = AlgorithmNeeds {
        settings: plan.dataflow.settings.len(),
        has_state: reads.contains(&Reads::State),
        has_mean: reads.contains(&Reads::Mean),
        runners_up: plan.dataflow.map_dimension.runners_up,
    };
    let stages = [&plan.scatter, &plan.dataflow.map_dimension].map(|stage: &Stage<T>| {
        let with_table = stage.for_fpga_with_log_table.as_ref().filter(|_| settings.has_log_table);
        with_table.or(stage.for_fpga.as_ref()).expect("this crate turns on the feature `fpga-stages`").kernel()
    });
    let sizes = Sizes {
        dims: plan.dims,
        population: plan.population,
        // The scatter has a setting of its own, even if the algorithm has none.
        settings: needs.settings.max(1),
        runners_up: needs.runners_up,
        reads,
    };
    let stage_columns = Shared::ALL.map(|column| column.array().len_in(sizes)).into();
    let sources = Sources { stages: Some(stages), stage_columns, objective: objective.program.kernel() };
    choose(settings, problem(objective, plan.dims, plan.population, Some(needs)), &sources)
}

pub fn for_evaluation<T: Real>(settings: &Settings, objective: &BoundKernel<T>, dims: usize) -> Result<Design, Error> {
    // The points arrive a word at a time, so more lanes would only wait.
    let settings = Settings { lanes: settings.lanes.or(Some(1)), ..settings.clone() };
    let points = (POINT_NUMBERS / dims.max(objective.outputs.count())).clamp(1, MOST_POINTS);
    choose(
        &settings,
        problem(objective, dims, points, None),
        &Sources { stages: None, stage_columns: Vec::new(), objective: objective.program.kernel() },
    )
}

struct Candidate {
    design: Design,
    clocks: f64,
    /// Its scarcest resource: the name, what it takes and what there is.
    scarcest: (&'static str, u64, u64),
}

impl Candidate {
    fn new(design: Design) -> Candidate {
        // The data's values may change after the bitstream is built, so they have no say in the design.
        let estimate = Estimate::of(&design, &LoopSteps::default());
        let used = estimate.hardware.area(1000.0 / design.settings.clock_mhz).0.named();
        let all = used
            .into_iter()
            .zip(design.settings.board.part().resources.named())
            .map(|((name, used), (_, there))| (name, used, there));
        let scarcest = all.max_by(|a, b| share(a).total_cmp(&share(b))).expect("there are four");
        Candidate { design, clocks: estimate.trial + estimate.reduction, scarcest }
    }

    fn share(&self) -> f64 {
        share(&self.scarcest)
    }
}

fn share(&(_, used, there): &(&str, u64, u64)) -> f64 {
    if used == 0 { 0.0 } else { used as f64 / there as f64 }
}

/// The first of the quickest that take no more than this share of anything.
fn quickest(candidates: &[Candidate], most: f64) -> Option<Design> {
    let fitting = candidates.iter().filter(|candidate| candidate.share() <= most);
    fitting.min_by(|a, b| a.clocks.total_cmp(&b.clocks)).map(|candidate| candidate.design.clone())
}

fn choose(settings: &Settings, problem: Problem, sources: &Sources<'_>) -> Result<Design, Error> {
    let &Settings { ref board, lanes: wanted, clock_mhz, vec_capacity, .. } = settings;
    require!((1.0..=1000.0).contains(&clock_mhz), "the clock must be from 1 to 1000 MHz, not {clock_mhz}");
    require!(wanted.is_none_or(|lanes| (1..=MOST_LANES).contains(&lanes)), "lanes must be from 1 to {MOST_LANES}");
    require!(vec_capacity != Some(0), "vec_capacity must be at least 1");
    let Problem { dims, outputs, population, .. } = problem;
    let of_stage = |role| Lengths { role, dims, outputs: 0, columns: sources.stage_columns.clone() };
    let of_objective = Lengths {
        role: Role::Objective,
        dims,
        outputs,
        columns: problem.columns.iter().map(|(_, len)| *len).collect(),
    };
    let scatter = sources.stages.map(|[scatter, _]| Arc::new(Folded::new(scatter, &of_stage(Role::Scatter), None)));
    let candidate = |lanes, form| {
        Candidate::new(Design {
            settings: settings.clone(),
            problem: problem.clone(),
            lanes,
            form,
            scatter: scatter.clone(),
        })
    };
    let comfortable = if wanted.is_some() {
        1.0
    } else if board.is_card() {
        COMFORTABLE_ON_A_CARD
    } else {
        COMFORTABLE
    };

    // In a pipeline, each lane has a bank for each coordinate in one array, and for each output in another.
    let banks = dims.max(outputs);
    let straighten = || {
        let map_particle = Straight::new(sources.objective, &of_objective).filter(|_| banks <= MOST_BANKS)?;
        let map_dimension =
            sources.stages.map_or(Some(None), |[_, stage]| Straight::new(stage, &of_stage(Role::Move)).map(Some))?;
        Some(Arc::new(Code { map_dimension, map_particle }))
    };
    let mut pipelined = Vec::new();
    if let Some(code) = straighten() {
        let operations: usize = code.each().map(|lane| size(&lane.kernel.body)).sum();
        let most = MOST_LANES.min(MOST_BANKS / banks).min(MOST_UNROLLED / operations);
        let all = (1..=most).map(|lanes| candidate(lanes, Form::Pipelined(code.clone())));
        // More lanes have shallower banks, which can take fewer block RAMs, so one misfit settles nothing.
        pipelined.extend(all.take(wanted.unwrap_or(population).max(1)));
        if let (Some(lanes), Some(fitting)) = (wanted, pipelined.iter().rfind(|candidate| candidate.share() <= 1.0)) {
            let fit = fitting.design.lanes;
            return match pipelined.get(lanes - 1) {
                _ if fit == lanes => Ok(fitting.design.clone()),
                Some(asked) => Err(misfit(asked, &format!("{fit} would fit"))),
                None => Err(refusal(format!("{lanes} lanes would be more than Vitis can unroll; {fit} would fit"))),
            };
        }
        if let Some(design) = quickest(&pipelined, comfortable) {
            return Ok(design);
        }
    }

    let map_dimension = sources.stages.map(|[_, stage]| Folded::new(stage, &of_stage(Role::Move), None));
    let code =
        Arc::new(Code { map_dimension, map_particle: Folded::new(sources.objective, &of_objective, vec_capacity) });
    let widths = wanted.map_or_else(|| vec![1, 2, 3, 4, 6, 8, 12, 16], |lanes| vec![lanes]);
    let shapes = widths.iter().map(|lanes| (*lanes, 1)).chain([2, 4, 8, 16, 64].map(|sharing| (widths[0], sharing)));
    let mut folded = Vec::new();
    for (lanes, sharing) in shapes {
        let groups = population.div_ceil(lanes);
        let mut choices = [4, 16, 64, 256, 512].map(|most| groups.div_ceil(groups.div_ceil(most))).to_vec();
        choices.dedup();
        folded.extend(
            choices.into_iter().map(|slots| candidate(lanes, Form::Folded { code: code.clone(), slots, sharing })),
        );
    }
    if let Some(design) = quickest(&folded, comfortable) {
        return Ok(design);
    }
    let all = pipelined.into_iter().filter(|_| wanted.is_none()).chain(folded);
    let smallest = all.min_by(|a, b| a.share().total_cmp(&b.share())).expect("there is always a folded design");
    let advice = match smallest.scarcest.0 {
        "BRAM" => {
            "use fewer members or variables, less data, a lower vec_capacity if it has a `Vec`, or a larger board"
        }
        _ => "simplify the objective, or use f32 or a larger board",
    };
    if smallest.share() <= 1.0 {
        Ok(smallest.design)
    } else {
        Err(misfit(&smallest, &format!("no other design needs less, so {advice}")))
    }
}

fn misfit(Candidate { design, scarcest: (name, used, there), .. }: &Candidate, advice: &str) -> Error {
    let board = design.settings.board.name();
    let lanes = design.lanes;
    let plural = if lanes == 1 { "" } else { "s" };
    refusal(format!(
        "the design does not fit {board}: with {lanes} lane{plural} it is predicted to need {used} {name}, of {there}; {advice}"
    ))
}
