//! What one point of a fit costs when it is evaluated alone, as it is by a single descent.

use crate::measure::{Outcome, Rounds};
use fasi::{Cpu, Engine, Platform};
use fasi_core::platform::DEFAULT_STEP_CAP;
use fasi_lang::Inputs;
use std::time::Instant;

const ROUNDS: usize = 21;
const ROWS: u32 = 10_000;
const CALLS: u32 = 20;
const INPUTS: Inputs = Inputs { seed: 0, iteration: 0, step_cap: DEFAULT_STEP_CAP, member: 0 };

#[fasi::fitness]
fn ringing(p: &[f64; 3], ts: &[f64], ys: &[f64]) -> f64 {
    ts.iter().zip(ys).map(|(t, y)| (p[0] * (-p[1] * t).exp() * (p[2] * t).cos() - y).powi(2)).sum()
}

pub fn run() -> Outcome<()> {
    let ts = Vec::from_iter((0..ROWS).map(|row| f64::from(row) / 1e3));
    let objective = ringing::objective(&ts, &ts);
    // Two points take the narrowest form that has a point in each lane.
    let contenders = [
        ("compiled, with its terms in the lanes", Engine::Jit, 1),
        ("compiled, in one register", Engine::Jit, 2),
        ("the macro's code", Engine::Macro, 1),
        ("the interpreter", Engine::Interpreter, 1),
    ];
    let rounds = Rounds::<4>::interleave(ROUNDS, |contender| {
        let (_, engine, count) = contenders[contender];
        let mut evaluator =
            Cpu::default().threads(1).engine(engine).backend().compute().evaluator(objective.body(), 3)?;
        let (points, mut values) = ([1.0, 0.3, 2.0].repeat(count), vec![0.0; count]);
        let mut evaluate = || evaluator.evaluate(objective.body(), &points, INPUTS, &mut values);
        evaluate()?;
        let started = Instant::now();
        (0..CALLS).try_for_each(|_| evaluate())?;
        Ok(1e9 * started.elapsed().as_secs_f64() / f64::from(CALLS * ROWS))
    })?;
    println!("| how | ns a row | times the first |\n| --- | --- | --- |");
    for (contender, (name, ..)) in contenders.into_iter().enumerate() {
        println!(
            "| {name} | {:.1} | {:.1} |",
            rounds.median(|ns| ns[contender]),
            rounds.median(|ns| ns[contender] / ns[0])
        );
    }
    Ok(())
}
