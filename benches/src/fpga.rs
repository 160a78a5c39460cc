//! The planner's predictions for the paper's FPGA designs, beside the paper's figures.

use crate::measure::Outcome;
use fasi::builtins::Builtin;
use fasi::prelude::*;

/// Each function, with the paper's lanes and its pipeline's depth.
pub const PAPER: [(&str, usize, u64); 8] = [
    ("sphere", 12, 160),
    ("schwefel-2.22", 12, 164),
    ("ackley", 6, 260),
    ("griewank", 6, 211),
    ("rastrigin", 6, 227),
    ("schwefel-2.26", 6, 235),
    ("alpine", 6, 207),
    ("salomon", 6, 255),
];
const GROUPS: usize = 4000;

pub fn run() -> Outcome<()> {
    println!("| function | lanes | depth | LUT | FF | DSP | BRAM | G evaluations/s | the planner's own lanes |");
    println!("| --- | --- | --- | --- | --- | --- | --- | --- | --- |");
    for (name, paper_lanes, paper_depth) in PAPER {
        let builtin = Builtin::named(name).ok_or("no such built-in")?;
        let fpga = Fpga::simulated(Board::Kcu105).clock_mhz(400.0);
        let search = |lanes| {
            fasi::minimize(builtin.objective(), Bounds::uniform(4, builtin.range()))
                .population(lanes * GROUPS)
                .evaluations(1)
        };
        let project = (1..=paper_lanes)
            .rev()
            .find_map(|lanes| fpga.clone().lanes(lanes).project(search(lanes)).ok())
            .ok_or("no lane fits")?;
        let prediction = project.prediction();
        let own = fpga.project(search(paper_lanes))?.prediction().lanes;
        let used = prediction.used;
        let there = prediction.available;
        let shares = [(used.lut, there.lut), (used.ff, there.ff), (used.dsp, there.dsp), (used.bram, there.bram)];
        println!(
            "| {name} | {} ({paper_lanes}) | {} ({paper_depth}) | {} | {:.2} | {own} |",
            prediction.lanes,
            prediction.depth,
            shares.map(|(used, there)| format!("{:.0}%", 100.0 * used as f64 / there as f64)).join(" | "),
            prediction.evals_per_second / 1e9
        );
    }
    Ok(())
}
