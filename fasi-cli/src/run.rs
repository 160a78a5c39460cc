//! `fasi run`.

use crate::arguments::{AlgorithmName, Run};
use crate::eval::json_number;
use crate::failure::{Failure, bad_input, tell};
use crate::objective::Problem;
use crate::progress;
use crate::settings::Settings;
use fasi::{Bounds, Knobs, Pso, Qpso, Real, Search, Solution, Topology};
use serde_json::json;
use std::time::Duration;

const BUILTIN_DIMS: usize = 30;

/// Runs the search and gives what is to be printed.
pub fn run<T: Real>(run: &Run, problem: Problem<T>, mut settings: Settings) -> Result<String, Failure> {
    let bounds = bounds(run, &problem)?;
    let mut search = with_algorithm(fasi::minimize(problem.objective, bounds), run.algorithm, &mut settings)?;
    let time_limit = run.seconds.map(|seconds| {
        Duration::try_from_secs_f64(seconds)
            .map_err(|_| Failure::input(format!("--seconds {seconds} is not a length of time")))
    });
    search = given(search, run.population, Search::population);
    search = given(search, run.iterations, Search::iterations);
    search = given(search, run.evaluations, Search::evaluations);
    search = given(search, time_limit.transpose()?, Search::time_limit);
    search = given(search, run.target, Search::target);
    search = given(search, run.seed, Search::seed);
    search = given(search, settings.count("stall")?, Search::stall);
    search = given(search, settings.count("horizon")?, Search::horizon);
    search = given(search, settings.count("step_cap")?, Search::step_cap);
    search = given(search, progress::bar(run), Search::on_iteration);
    let mut knobs = Knobs::default();
    (knobs.group_size, knobs.reducers) = (settings.count("group_size")?, settings.count("reducers")?);
    let cpu = given(settings.cpu()?, run.threads, fasi::Cpu::threads);
    settings.finish("--set")?;
    let found = search.knobs(knobs).run(&cpu)?;
    Ok(report(&found, run))
}

fn given<B, V>(builder: B, value: Option<V>, set: impl FnOnce(B, V) -> B) -> B {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}

fn bounds<T: Real>(run: &Run, problem: &Problem<T>) -> Result<Bounds, Failure> {
    let dims = run.dims.or(problem.objective.dims());
    Ok(match (run.bounds.as_slice(), problem.builtin) {
        ([], None) => bad_input!("a .rs file needs --bounds LO:HI[,LO:HI...]"),
        ([], Some(builtin)) => Bounds::uniform(dims.unwrap_or(BUILTIN_DIMS), builtin.range()),
        ([range], None) if dims.is_none() => {
            tell("warning", "searching one variable; add --dims D to use this range for D of them");
            Bounds::new([range.clone()])
        }
        ([range], _) => Bounds::uniform(dims.unwrap_or(BUILTIN_DIMS), range.clone()),
        (ranges, _) => match run.dims {
            Some(dims) if dims != ranges.len() => {
                bad_input!("--dims is {dims}, but --bounds has {} ranges", ranges.len())
            }
            _ => Bounds::new(ranges.iter().cloned()),
        },
    })
}

fn with_algorithm<'a, T: Real>(
    search: Search<'a, T>,
    name: AlgorithmName,
    settings: &mut Settings,
) -> Result<Search<'a, T>, Failure> {
    if name == AlgorithmName::Qpso {
        let qpso = given(Qpso::default(), settings.number("beta_start")?, Qpso::beta_start);
        return Ok(search.algorithm(given(qpso, settings.number("beta_end")?, Qpso::beta_end)));
    }
    let mut pso = given(Pso::default(), (name == AlgorithmName::PsoRing).then_some(Topology::Ring), Pso::topology);
    pso = given(pso, settings.number("inertia")?, Pso::inertia);
    pso = given(pso, settings.number("cognitive")?, Pso::cognitive);
    pso = given(pso, settings.number("social")?, Pso::social);
    if name == AlgorithmName::Pso {
        let topologies = [("global", Topology::Global), ("ring", Topology::Ring)];
        pso = given(pso, settings.choice("topology", &topologies)?, Pso::topology);
    }
    Ok(search.algorithm(pso))
}

fn report<T: Real>(found: &Solution<T>, run: &Run) -> String {
    let (seconds, speed) = (found.elapsed().as_secs_f64(), found.evaluations_per_second());
    if run.common.json {
        // As f64, an f32 reads back exactly whichever of the two the reader parses it as.
        let (value, position): (f64, Vec<f64>) =
            (json_number(found.value()), found.position().iter().map(|x| (*x).into()).collect());
        let object = json!({
            "value": value, "position": position, "evaluations": found.evaluations(), "iterations": found.iterations(),
            "seconds": seconds, "evals_per_second": speed, "seed": found.seed(), "stop": found.stop().to_string(),
            "platform": run.common.platform.name(),
        });
        return object.to_string();
    }
    let position: Vec<_> = found.position().iter().map(|x| format!("{x:?}")).collect();
    let lines = [
        format!("value        {:?}", found.value()),
        format!("position     {}", position.join(",")),
        format!("stopped by   {}, after {} iterations", found.stop(), found.iterations()),
        format!("evaluations  {} in {seconds:.3} s ({speed:.3e} a second)", found.evaluations()),
        format!("seed         {}", found.seed()),
    ];
    lines.join("\n")
}
