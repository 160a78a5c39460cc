//! How many operations QPSO does in a cycle.

use crate::measure::{Outcome, Rounds};
use fasi::Algorithm;
use fasi::builtins::sphere;
use fasi::prelude::*;
use fasi_core::platform::Method;
use fasi_lang::ir::{Expr, Kernel, Stmt, walk};
use fasi_lang::passes::Masked;
use std::hint::black_box;
use std::time::Instant;

/// Keeping the better position is a blend, and its share of the mean an addition.
const TO_KEEP_AND_SUM: usize = 2;

pub fn run() -> Outcome<()> {
    let Method::Swarm(qpso) = Qpso::default().method::<f32>()? else { return Err("QPSO is a swarm algorithm".into()) };
    let to_move = operations(qpso.map_dimension.program.kernel());
    let to_evaluate = operations(sphere::objective().body().kernel()?.program.kernel());
    println!(
        "a coordinate takes {to_move} operations to move, {to_evaluate} to evaluate and {TO_KEEP_AND_SUM} to keep and sum\n"
    );
    println!("| swarm | GHz | cycles a coordinate | operations a cycle |\n| --- | --- | --- | --- |");
    for (members, dims, iterations) in [(48000, 4, 100), (1024, 32, 300), (4096, 1000, 20)] {
        let search =
            || fasi::minimize(sphere::objective(), Bounds::uniform(dims, -100.0..=100.0)).algorithm(Qpso::default());
        let rounds = Rounds::<2>::interleave(21, |contender| match contender {
            0 => Ok(hertz()),
            _ => Ok(search()
                .population(members)
                .iterations(iterations)
                .seed(1)
                .run(&Cpu::default().threads(1))?
                .evaluations_per_second()),
        })?;
        let cycles = rounds.median(|[hertz, speed]| hertz / speed) / dims as f64;
        let rate = (to_move + to_evaluate + TO_KEEP_AND_SUM) as f64 / cycles;
        println!("| sphere {members}x{dims} | {:.2} | {cycles:.2} | {rate:.1} |", rounds.median(|both| both[0]) / 1e9);
    }
    Ok(())
}

/// The arithmetic that differs between members in a kernel's loop over coordinates. An `fma` is one.
fn operations(kernel: &Kernel) -> usize {
    let masked = Masked::new(kernel);
    let mut count = 0;
    walk(&masked.kernel.body, &mut |outer| {
        let Stmt::For { body, .. } = outer else { return };
        walk(body, &mut |stmt| {
            if let Stmt::Let(
                value,
                Expr::Unary(..)
                | Expr::Binary(..)
                | Expr::Compare(..)
                | Expr::Fma(..)
                | Expr::Select(..)
                | Expr::Cast(_),
            ) = stmt
            {
                count += usize::from(masked.varying.value(*value));
            }
        });
    });
    count
}

/// The clock, from a chain of multiplications: each waits three cycles for the last, on Intel's and AMD's processors.
fn hertz() -> f64 {
    const STEPS: u32 = 10_000_000;
    let started = Instant::now();
    black_box((0..black_box(STEPS)).fold(black_box(3u64), |x, _| x.wrapping_mul(x)));
    3.0 * f64::from(STEPS) / started.elapsed().as_secs_f64()
}
