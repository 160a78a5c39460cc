//! What an evaluation costs as the population, the dimensions and the data grow.

use crate::measure::{Outcome, Rounds};
use fasi::builtins::rastrigin;
use fasi::prelude::*;

/// Coordinates or rows in each run.
const WORK: usize = 100_000_000;
const FACTORS: [usize; 3] = [1, 10, 100];

#[fasi::fitness]
fn decay(b: &[f32; 2], ts: &[f32], ys: &[f32]) -> f32 {
    ts.iter().zip(ys).map(|(t, y)| (y - b[0] * (-b[1] * t).exp()).powi(2)).sum()
}

pub fn run() -> Outcome<()> {
    println!("| what grows | from | ns an evaluation | 10 times | 100 times |\n| --- | --- | --- | --- | --- |");
    let swarm = |members, dims| nanoseconds(rastrigin::objective(), dims, members, dims);
    row("population | rastrigin 1024x32", |factor| swarm(1024 * factor, 32))?;
    row("dimensions | rastrigin 1024x32", |factor| swarm(1024, 32 * factor))?;
    row("data | 200 rows with `exp`, 1024x2", |factor| {
        let ts: Vec<f32> = (0..200 * factor).map(|row| row as f32 / (200 * factor) as f32).collect();
        let ys: Vec<f32> = ts.iter().map(|t| 2.0 * (-t).exp()).collect();
        nanoseconds(decay::objective(&ts, &ys), 2, 1024, ts.len())
    })
}

fn row(name: &str, cost: impl Fn(usize) -> Outcome<f64>) -> Outcome<()> {
    let rounds = Rounds::<3>::interleave(7, |step| cost(FACTORS[step]))?;
    let [ten, hundred] = [1, 2].map(|step| rounds.median(|costs| costs[step] / costs[0]));
    println!("| {name} | {:.1} | {ten:.2}x | {hundred:.2}x |", rounds.median(|costs| costs[0]));
    Ok(())
}

fn nanoseconds(objective: fasi::Objective<'_, f32>, dims: usize, members: usize, work_of_one: usize) -> Outcome<f64> {
    let search = fasi::minimize(objective, Bounds::uniform(dims, -5.12..=5.12)).algorithm(Qpso::default());
    let search = search.population(members).iterations((WORK / members / work_of_one) as u64).seed(1);
    Ok(1e9 / search.run(&Cpu::default().threads(1))?.evaluations_per_second())
}
