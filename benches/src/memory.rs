//! A search's peak resident memory beyond the swarm's own arrays. Linux only.

use crate::measure::{Outcome, output_of, peak_megabytes};
use fasi::builtins::rastrigin;
use fasi::prelude::*;
use std::process::Command;

/// Members, dimensions, and a short run; each is run again for a hundred times as long.
const SHAPES: [[usize; 3]; 3] = [[64, 10, 10_000], [1_000_000, 4, 10], [4096, 1000, 10]];

pub fn run() -> Outcome<()> {
    println!(
        "| swarm | its arrays, MB | more than that, MB | after 100 times the iterations, MB |\n| --- | --- | --- | --- |"
    );
    for [population, dims, iterations] in SHAPES {
        // Positions and best positions, and a best value for each member.
        let arrays = (population * (2 * dims + 1) * size_of::<f32>()) as f64 / 1e6;
        // A peak never falls, so each run gets a process of its own.
        let beyond = |iterations: usize| -> Outcome<f64> {
            let shape = [population, dims, iterations].map(|number| number.to_string());
            Ok(output_of(Command::new(std::env::current_exe()?).arg("memory").args(shape))?.trim().parse::<f64>()?
                - arrays)
        };
        println!(
            "| {population}x{dims} | {arrays:.1} | {:.1} | {:.1} |",
            beyond(iterations)?,
            beyond(100 * iterations)?
        );
    }
    Ok(())
}

/// Runs one search and prints the process's peak in MB.
pub fn run_one(population: usize, dims: usize, iterations: u64) -> Outcome<()> {
    let search = fasi::minimize(rastrigin::objective(), Bounds::uniform(dims, -5.12..=5.12)).algorithm(Qpso::default());
    search.population(population).iterations(iterations).seed(1).run(&Cpu::default())?;
    println!("{}", peak_megabytes()?);
    Ok(())
}
