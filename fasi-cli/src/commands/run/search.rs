//! Turns the flags of `fasi run` into a search.

use super::{AlgorithmName, Run};
use crate::failure::{Failure, tell};
use crate::input::variables::Variables;
use crate::settings::{Settings, given};
use crate::values::count;
use fasi::prelude::*;
use fasi::{Knobs, Objective, Real, Schedule, Search};
use std::time::Duration;

#[derive(clap::Args)]
pub struct Noise {
    /// The objective is noisy: distrust lucky draws, and report the mean of N fresh ones; `off` trusts every value [default: noisy if the function draws from its Rng]
    #[arg(long, value_name = "N|off", num_args = 0..=1, require_equals = true, default_missing_value = "32", value_parser = noisy)]
    noisy: Option<Noisy>,
}

#[derive(Clone, Copy)]
enum Noisy {
    Samples(usize),
    Off,
}

fn noisy(text: &str) -> Result<Noisy, &'static str> {
    if text.trim().eq_ignore_ascii_case("off") {
        return Ok(Noisy::Off);
    }
    count(text).map(Noisy::Samples).map_err(|_| "expected a number of samples, or `off`")
}

pub fn describe<T: Real>(
    run: &Run,
    objective: Objective<'static, T>,
    variables: &Variables,
    settings: &mut Settings,
) -> Result<Search<'static, T>, Failure> {
    let mut search = if run.maximize { fasi::maximize } else { fasi::minimize }(objective, variables.bounds.clone());
    if let Some(name) = run.algorithm {
        search = with_algorithm(search, name, settings)?;
    }
    for start in &variables.starts {
        search = search.start_at(&start.iter().map(|x| T::nearest(*x)).collect::<Vec<_>>());
    }
    search = given(search, run.noise.noisy, |search, noisy| match noisy {
        Noisy::Samples(samples) => search.noisy(samples),
        Noisy::Off => search.ignore_noise(),
    });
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
    search = given(search, schedule(settings)?, Search::schedule);
    search = given(search, settings.count("step_cap")?, Search::step_cap);
    let mut knobs = Knobs::default();
    (knobs.group_size, knobs.reducers) = (settings.count("group_size")?, settings.count("reducers")?);
    knobs.tune = settings.switch("tune")?;
    Ok(search.knobs(knobs))
}

fn schedule(settings: &mut Settings) -> Result<Option<Schedule>, Failure> {
    let parse = |text: String| text.parse().map_err(|error| Failure::input(format!("--set schedule={text}: {error}")));
    settings.take("schedule").map(parse).transpose()
}

fn with_algorithm<'a, T: Real>(
    search: Search<'a, T>,
    name: AlgorithmName,
    settings: &mut Settings,
) -> Result<Search<'a, T>, Failure> {
    Ok(match name {
        AlgorithmName::Auto => search.algorithm(Auto::default()),
        AlgorithmName::CmaEs => {
            let restarts = [("bipop", Restarts::Bipop), ("ipop", Restarts::Ipop), ("never", Restarts::Never)];
            search.algorithm(given(CmaEs::default(), settings.choice("restarts", &restarts)?, CmaEs::restarts))
        }
        AlgorithmName::Nsga2 => search.algorithm(Nsga2::default()),
        AlgorithmName::De => search.algorithm(given(De::default(), settings.count("tournament")?, De::tournament)),
        AlgorithmName::Ga => {
            let ga = given(
                given(Ga::default(), settings.count("tournament")?, Ga::tournament),
                settings.number("crossover")?,
                Ga::crossover,
            );
            search.algorithm(given(ga, settings.number("mutations")?, Ga::mutations))
        }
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
