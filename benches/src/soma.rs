//! SOMA on the three functions of its OpenCL paper, beside a plain sequential one.

use crate::measure::{Outcome, Rounds};
use fasi::builtins::{griewank, schwefel_2_26, sphere};
use fasi::prelude::*;
use fasi::{Objective, Platform};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use std::hint::black_box;
use std::time::Instant;

const POPULATION: usize = 2100;
const DIMS: usize = 100;
const MIGRATIONS: u64 = 20;
const ROUNDS: usize = 11;
/// FASI's defaults, for a path of length 3.
const STEP: f32 = 0.11;
const STEPS: usize = 27;
const PRT: f32 = 0.1;

pub fn run() -> Outcome<()> {
    let device = OpenCl::open(0)?;
    println!("OpenCL is {}.\n", device.name());
    println!("| function | plain, M evaluations/s | one thread | two threads | OpenCL | best value, plain and FASI |");
    println!("| --- | --- | --- | --- | --- | --- |");
    compare("De Jong", sphere, sphere::objective(), 5.12, &device)?;
    compare("Schwefel", schwefel_2_26, schwefel_2_26::objective(), 500.0, &device)?;
    compare("Griewank", griewank, griewank::objective(), 600.0, &device)
}

fn compare(
    name: &str,
    function: impl Fn(&[f32]) -> f32,
    objective: Objective<'static, f32>,
    limit: f32,
    device: &OpenCl,
) -> Outcome<()> {
    let mut values = [0.0; 4];
    let rounds = Rounds::<4>::interleave(ROUNDS, |contender| {
        let (speed, value) = match contender {
            0 => plain(&function, limit),
            1 | 2 => with_fasi(&objective, limit, &Cpu::default().threads(contender))?,
            _ => with_fasi(&objective, limit, device)?,
        };
        values[contender] = value;
        Ok(speed)
    })?;
    if values[2..] != [values[1]; 2] {
        return Err(format!("the platforms disagree: {values:?}").into());
    }
    let ratios = [1, 2, 3].map(|contender| format!("{:.1}x", rounds.median(|speeds| speeds[contender] / speeds[0])));
    println!(
        "| {name} | {:.2} | {} | {:.4}, {:.4} |",
        rounds.median(|speeds| speeds[0]) / 1e6,
        ratios.join(" | "),
        values[0],
        values[1]
    );
    Ok(())
}

/// Evaluations a second, and the best value.
fn with_fasi(objective: &Objective<'static, f32>, limit: f32, platform: &impl Platform) -> Outcome<(f64, f32)> {
    let search = fasi::minimize(objective.clone(), Bounds::uniform(DIMS, f64::from(-limit)..=limit.into()));
    let found =
        search.algorithm(Soma::default()).population(POPULATION).iterations(MIGRATIONS).seed(1).run(platform)?;
    Ok((found.evaluations_per_second(), found.value()))
}

/// All-to-one SOMA as a textbook has it.
fn plain(function: impl Fn(&[f32]) -> f32, limit: f32) -> (f64, f32) {
    let started = Instant::now();
    let mut rng = SmallRng::seed_from_u64(1);
    let scatter = |_| {
        let position: Vec<f32> = (0..black_box(DIMS)).map(|_| rng.random_range(-limit..limit)).collect();
        (function(&position), position)
    };
    let mut members: Vec<(f32, Vec<f32>)> = (0..POPULATION).map(scatter).collect();
    let best_of =
        |members: &[(f32, Vec<f32>)]| members.iter().min_by(|a, b| a.0.total_cmp(&b.0)).cloned().unwrap_or_default();
    let mut start = vec![0.0; DIMS];
    let mut trial = vec![0.0; DIMS];
    for _ in 0..MIGRATIONS {
        let (_, leader) = best_of(&members);
        for (value, position) in &mut members {
            start.copy_from_slice(position);
            for step in 1..=STEPS {
                for ((x, start), leader) in trial.iter_mut().zip(&start).zip(&leader) {
                    *x = if rng.random::<f32>() < PRT { start + step as f32 * STEP * (leader - start) } else { *start };
                    if x.abs() > limit {
                        *x = rng.random_range(-limit..limit);
                    }
                }
                let tried = function(&trial);
                if tried < *value {
                    *value = tried;
                    position.copy_from_slice(&trial);
                }
            }
        }
    }
    let evaluations = POPULATION * (1 + STEPS * MIGRATIONS as usize);
    (evaluations as f64 / started.elapsed().as_secs_f64(), best_of(&members).0)
}
