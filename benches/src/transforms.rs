//! What a maximum, a log scale and a constraint cost a swarm, beside the plain search of the same function.

use crate::measure::{Outcome, Rounds};
use crate::throughput::{Case, cases};
use fasi::Objective;
use fasi::prelude::*;

const ROUNDS: usize = 21;
const VARIANTS: [&str; 5] = ["plain", "`maximize`", "one log scale", "all log scales", "a constraint"];

/// The optimum is at 1 in each variable, so that the same bounds suit a log scale.
#[fasi::fitness]
mod shifted {
    pub fn sphere(x: &[f32]) -> f32 {
        x.iter().map(|v| (v - 1.0) * (v - 1.0)).sum()
    }

    pub fn negated_sphere(x: &[f32]) -> f32 {
        -sphere(x)
    }

    pub fn constrained_sphere(x: &[f32]) -> (f32, [f32; 1]) {
        (sphere(x), [x[0] + x[1] - 4.0])
    }

    pub fn rastrigin(x: &[f32]) -> f32 {
        x.iter().map(|v| v - 1.0).map(|v| v * v - 10.0 * (std::f32::consts::TAU * v).cos() + 10.0).sum()
    }

    pub fn negated_rastrigin(x: &[f32]) -> f32 {
        -rastrigin(x)
    }

    pub fn constrained_rastrigin(x: &[f32]) -> (f32, [f32; 1]) {
        (rastrigin(x), [x[0] + x[1] - 4.0])
    }
}

/// The function as it is, negated, and with a constraint.
fn objectives(case: Case) -> [Objective<'static, f32>; 3] {
    use shifted::*;
    match case.function {
        "sphere" => [sphere::objective(), negated_sphere::objective(), constrained_sphere::objective()],
        _ => [rastrigin::objective(), negated_rastrigin::objective(), constrained_rastrigin::objective()],
    }
}

fn speed(case: Case, variant: usize) -> Outcome<f64> {
    let [plain, negated, constrained] = objectives(case);
    let bounds = Bounds::uniform(case.dims, 0.1..=5.12);
    let search = match variant {
        0 => fasi::minimize(plain, bounds),
        1 => fasi::maximize(negated, bounds),
        2 => fasi::minimize(plain, bounds.log(0)),
        3 => fasi::minimize(plain, (0..case.dims).fold(bounds, Bounds::log)),
        _ => fasi::minimize(constrained, bounds),
    };
    let search = search.algorithm(Qpso::default()).population(case.members).iterations(case.iterations as u64);
    Ok(search.seed(1).run(&Cpu::default().threads(1))?.evaluations_per_second())
}

pub fn run() -> Outcome<()> {
    println!("| case | M evaluations/s | {} |\n| --- |{}", VARIANTS[1..].join(" | "), " --- |".repeat(VARIANTS.len()));
    for case in cases() {
        let rounds = Rounds::<{ VARIANTS.len() }>::interleave(ROUNDS, |variant| speed(case, variant))?;
        let ratio = |variant: usize| format!("{:.2}", rounds.median(|speeds| speeds[variant] / speeds[0]));
        let ratios: Vec<String> = (1..VARIANTS.len()).map(ratio).collect();
        println!("| {case} | {:.1} | {} |", rounds.median(|speeds| speeds[0]) / 1e6, ratios.join(" | "));
    }
    Ok(())
}
