//! What a reverse gradient costs beside an evaluation, both compiled at run time.

use crate::measure::{Outcome, Rounds};
use fasi::{Cpu, Engine, Objective, Platform, Rng};
use fasi_core::platform::{Body, BoundKernel, DEFAULT_STEP_CAP, Outputs, Program};
use fasi_lang::Inputs;
use fasi_lang::derive::{Care, Shape, reverse};
use std::sync::Arc;
use std::time::{Duration, Instant};

const ROUNDS: usize = 11;
const DIMS: [usize; 2] = [10, 1000];
const POINTS: usize = 128;
const SHORTEST_TIMING: Duration = Duration::from_millis(20);
const INPUTS: Inputs = Inputs { seed: 0, iteration: 0, step_cap: DEFAULT_STEP_CAP, member: 0 };

#[fasi::fitness]
mod model {
    pub fn sphere(x: &[f64]) -> f64 {
        x.iter().map(|v| v * v).sum()
    }

    pub fn rosenbrock(x: &[f64]) -> f64 {
        x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
    }

    pub fn rastrigin(x: &[f64]) -> f64 {
        x.iter().map(|v| v * v - 10.0 * (std::f64::consts::TAU * v).cos() + 10.0).sum()
    }

    /// The product needs a tape.
    pub fn griewank(x: &[f64]) -> f64 {
        let product: f64 = x.iter().enumerate().map(|(i, v)| (v / (i as f64 + 1.0).sqrt()).cos()).product();
        sphere(x) / 4000.0 - product + 1.0
    }

    /// A pendulum that is steered by one variable in each step.
    pub fn control(x: &[f64]) -> f64 {
        let (mut angle, mut speed, mut cost) = (1.0f64, 0.0, 0.0);
        for torque in x {
            speed += 0.01 * (torque - angle.sin());
            angle += 0.01 * speed;
            cost += angle * angle + 0.1 * torque * torque;
        }
        cost
    }

    /// Lennard-Jones atoms in a plane.
    pub fn cluster(x: &[f64]) -> f64 {
        let mut energy = 0.0;
        for i in 0..x.len() / 2 {
            for j in 0..i {
                let square = (x[2 * i] - x[2 * j]).powi(2) + (x[2 * i + 1] - x[2 * j + 1]).powi(2);
                let sixth = square.recip().powi(3);
                energy += 4.0 * sixth * (sixth - 1.0);
            }
        }
        energy
    }
}

/// The median seconds of an evaluation, and the median ratio of a gradient's time to it.
fn measure(objective: &Objective<'_, f64>, dims: usize) -> Outcome<(f64, f64)> {
    let bound = objective.body().kernel()?;
    let kernel = reverse(bound.program.kernel(), Shape { dims, outputs: 1 }, Care::Plain);
    let outputs = Outputs { objectives: 1 + dims, ..Outputs::VALUE };
    let derived = BoundKernel { program: Program::Translated(Arc::new(kernel)), outputs, ..bound.clone() };
    let bodies = [bound.clone(), derived].map(Body::Kernel);
    let platform = Cpu::default().threads(1).engine(Engine::Jit).backend();
    let mut evaluators =
        [platform.compute().evaluator(&bodies[0], dims)?, platform.compute().evaluator(&bodies[1], dims)?];
    let mut rng = Rng::new(1);
    let points: Vec<f64> = (0..POINTS * dims).map(|_| 4.0 * rng.f64() - 2.0).collect();
    let rounds = Rounds::<2>::interleave(ROUNDS, |which| {
        let mut rows = vec![0.0f64; POINTS * bodies[which].outputs().count()];
        let (started, mut calls) = (Instant::now(), 0);
        while started.elapsed() < SHORTEST_TIMING {
            evaluators[which].evaluate(&bodies[which], &points, INPUTS, &mut rows)?;
            calls += 1;
        }
        let seconds = started.elapsed().as_secs_f64();
        if rows.iter().any(|number| number.is_nan()) {
            return Err("a slope is NaN, so the reverse sweep may have been skipped".into());
        }
        Ok(seconds / (calls * POINTS) as f64)
    })?;
    Ok((rounds.median(|seconds| seconds[0]), rounds.median(|seconds| seconds[1] / seconds[0])))
}

pub fn run() -> Outcome<()> {
    println!("| objective | variables | ns an evaluation | gradient / evaluation |\n| --- | --- | --- | --- |");
    for (name, objective) in [
        ("sphere", model::sphere::objective()),
        ("Rosenbrock", model::rosenbrock::objective()),
        ("Rastrigin", model::rastrigin::objective()),
        ("Griewank", model::griewank::objective()),
        ("optimal control", model::control::objective()),
        ("atoms in a plane", model::cluster::objective()),
    ] {
        for dims in DIMS {
            let (seconds, ratio) = measure(&objective, dims)?;
            println!("| {name} | {dims} | {:.0} | {ratio:.1} |", seconds * 1e9);
        }
    }
    Ok(())
}
