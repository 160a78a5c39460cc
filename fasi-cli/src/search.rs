//! Turns the flags of `fasi run` into a search.

use crate::arguments::{AlgorithmName, Run};
use crate::failure::{Failure, bad_input, tell};
use crate::objective::Problem;
use crate::settings::{Settings, given};
use fasi::{Bounds, Knobs, Migration, Objective, Pso, Qpso, Real, Search, Soma, Topology};
use std::time::Duration;

const BUILTIN_DIMS: usize = 30;

pub fn describe<T: Real>(
    run: &Run,
    objective: Objective<'static, T>,
    bounds: Bounds,
    settings: &mut Settings,
) -> Result<Search<'static, T>, Failure> {
    let mut search = with_algorithm(fasi::minimize(objective, bounds), run.algorithm, settings)?;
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
    let mut knobs = Knobs::default();
    (knobs.group_size, knobs.reducers) = (settings.count("group_size")?, settings.count("reducers")?);
    knobs.tune = settings.switch("tune")?;
    Ok(search.knobs(knobs))
}

pub fn bounds<T: Real>(run: &Run, problem: &Problem<T>) -> Result<Bounds, Failure> {
    let dims = run.dims.or(problem.dims());
    Ok(match (run.bounds.as_slice(), problem.builtin()) {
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
    Ok(match name {
        AlgorithmName::Qpso => {
            let qpso = given(Qpso::default(), settings.number("beta_start")?, Qpso::beta_start);
            search.algorithm(given(qpso, settings.number("beta_end")?, Qpso::beta_end))
        }
        AlgorithmName::Pso => {
            let topologies = [("global", Topology::Global), ("ring", Topology::Ring)];
            search.algorithm(given(pso(settings)?, settings.choice("topology", &topologies)?, Pso::topology))
        }
        AlgorithmName::PsoRing => search.algorithm(pso(settings)?.topology(Topology::Ring)),
        AlgorithmName::Soma => search.algorithm(soma(settings)?),
        AlgorithmName::SomaAllToRand => search.algorithm(soma(settings)?.migration(Migration::AllToRand)),
        AlgorithmName::SomaAllToAll => search.algorithm(soma(settings)?.migration(Migration::AllToAll)),
    })
}

fn pso(settings: &mut Settings) -> Result<Pso, Failure> {
    let mut pso = given(Pso::default(), settings.number("inertia")?, Pso::inertia);
    pso = given(pso, settings.number("cognitive")?, Pso::cognitive);
    Ok(given(pso, settings.number("social")?, Pso::social))
}

fn soma(settings: &mut Settings) -> Result<Soma, Failure> {
    let mut soma = given(Soma::default(), settings.number("path_length")?, Soma::path_length);
    soma = given(soma, settings.number("step")?, Soma::step);
    if soma.lands_on_guide() {
        tell("warning", "this step divides 1, so members land on their guide's coordinates; the default 0.11 does not");
    }
    Ok(given(soma, settings.number("prt")?, Soma::prt))
}
