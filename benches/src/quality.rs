//! QPSO's and SOMA's final errors on the FASI paper's functions. The search is in f32, and its answer is judged in f64.

use crate::measure::{Outcome, median};
use fasi::Platform;
use fasi::builtins::Builtin;
use fasi::prelude::*;
use std::f64::consts::{E, TAU};

const SEEDS: u64 = 11;

type Plain = fasi::Search<'static, f32>;
type Exact = fn(&[f64]) -> f64;

fn sum(x: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    x.iter().map(|v| term(*v)).sum()
}

fn mean(x: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    sum(x, term) / x.len() as f64
}

/// Each function, with its population in four dimensions.
const FUNCTIONS: [(&str, usize, Exact); 8] = [
    ("sphere", 6000, |x| sum(x, |v| v * v)),
    ("schwefel-2.22", 6000, |x| sum(x, f64::abs) + x.iter().product::<f64>().abs()),
    ("ackley", 3000, |x| {
        20.0 + E - 20.0 * (-0.2 * mean(x, |v| v * v).sqrt()).exp() - mean(x, |v| (TAU * v).cos()).exp()
    }),
    ("griewank", 3000, |x| {
        sum(x, |v| v * v) / 4000.0 + 1.0
            - x.iter().zip(1..).map(|(v, i)| (v / f64::from(i).sqrt()).cos()).product::<f64>()
    }),
    ("rastrigin", 3000, |x| sum(x, |v| v * v - 10.0 * (TAU * v).cos() + 10.0)),
    ("schwefel-2.26", 3000, |x| sum(x, |v| 418.982_887_272_433_7 - v * v.abs().sqrt().sin())),
    ("alpine", 3000, |x| sum(x, |v| (v * v.sin() + 0.1 * v).abs())),
    ("salomon", 3000, |x| {
        let radius = sum(x, |v| v * v).sqrt();
        1.0 - (TAU * radius).cos() + 0.1 * radius
    }),
];

pub fn run(platform: &impl Platform) -> Outcome<()> {
    println!("| function | 4 dimensions | 30 dimensions | SOMA in 30 |\n| --- | --- | --- | --- |");
    for (name, population, exact) in FUNCTIONS {
        let builtin = Builtin::named(name).ok_or("no such built-in")?;
        println!(
            "| {name} | {} | {} | {} |",
            errors(platform, builtin, exact, 4, |search| search.population(population).iterations(2000))?,
            errors(platform, builtin, exact, 30, |search| search.population(64).iterations(5000))?,
            errors(platform, builtin, exact, 30, |search| search
                .algorithm(Soma::default())
                .population(50)
                .evaluations(320_000))?
        );
    }
    Ok(())
}

/// The median error, and the worst.
fn errors(
    platform: &impl Platform,
    builtin: &Builtin,
    exact: Exact,
    dims: usize,
    settings: impl Fn(Plain) -> Plain,
) -> Outcome<String> {
    let mut errors = Vec::new();
    for seed in 1..=SEEDS {
        let search =
            fasi::minimize(builtin.objective(), Bounds::uniform(dims, builtin.range())).algorithm(Qpso::default());
        let found = settings(search).seed(seed).run(platform)?;
        errors.push(exact(&found.position().iter().map(|x| f64::from(*x)).collect::<Vec<_>>()).abs());
    }
    let show = |error: f64| if error < 1e-38 { "0".to_owned() } else { format!("{error:.1e}") };
    Ok(format!("{} ({})", show(median(errors.clone())), show(errors.into_iter().fold(0.0, f64::max))))
}
