//! Fits six of NIST's Statistical Reference Datasets, and compares with their certified residuals.
//!
//! Usage: `cargo run --release -p fasi --example nist -- FOLDER`, the folder holding `Misra1a.dat` and the rest.

mod models;

use fasi::Objective;
use fasi::prelude::*;
use fasi_table::{Content, Table, TableOptions};
use models::residual;
use std::error::Error;
use std::path::Path;

type Model = fn(&[f64], &[f64]) -> Objective<'static, f64>;

/// The relative error at which a fit counts as reaching the certified residual.
const TOLERANCE: f64 = 1e-8;
/// Each parameter is searched from 0 to this many times the larger of NIST's two starting values.
const WIDTH: f64 = 10.0;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("name the folder that holds NIST's .dat files")?;
    fit_all(Path::new(&folder), 10)
}

fn fit_all(folder: &Path, seeds: u64) -> Result<(), Box<dyn Error>> {
    let problems: [(&str, Model); 6] = [
        ("Misra1a", residual::misra1a::objective),
        ("Chwirut2", residual::chwirut2::objective),
        ("Eckerle4", residual::eckerle4::objective),
        ("Rat43", residual::rat43::objective),
        ("Gauss1", residual::gauss1::objective),
        ("Thurber", residual::thurber::objective),
    ];
    let mut missed = Vec::new();
    for (name, model) in problems {
        let path = folder.join(format!("{name}.dat"));
        let table = Table::of(&Content::read(&path)?, &TableOptions::default())?;
        let text = std::fs::read_to_string(&path)?;
        let xs = table.numbers(table.column("x")?)?.values;
        let ys = table.numbers(table.column("y")?)?.values;
        let bounds = wide_bounds(&text);
        let certified = certified_residual(&text)?;
        let mut reached = 0;
        let mut evaluations = 0;
        for seed in 0..seeds {
            let found = fasi::minimize(model(&xs, &ys), bounds.clone()).seed(seed).run(&Cpu::default())?;
            reached += u64::from((found.value() / certified - 1.0).abs() <= TOLERANCE);
            evaluations += found.evaluations();
        }
        println!(
            "{name:9} {reached} of {seeds} seeds reached {certified:e}, and stopped after {} evaluations on average",
            evaluations / seeds
        );
        missed.extend((10 * reached < 9 * seeds).then_some(name));
    }
    if missed.is_empty() { Ok(()) } else { Err(format!("{missed:?} missed in more than a tenth of the seeds").into()) }
}

/// From lines such as `b1 = 500 250 2.3894E+02 2.7070E+00`, which begin with the starting values.
fn wide_bounds(text: &str) -> Bounds {
    let starts = |line: &str| {
        let numbers = line.trim().strip_prefix('b')?.split_once('=')?.1.split_whitespace();
        numbers.take(2).map_while(|number| number.parse().ok()).reduce(f64::max)
    };
    Bounds::new(text.lines().filter_map(starts).map(|start| 0.0..=WIDTH * start))
}

fn certified_residual(text: &str) -> Result<f64, Box<dyn Error>> {
    let line = text.lines().find_map(|line| line.strip_prefix("Residual Sum of Squares:"));
    Ok(line.ok_or("the file gives no certified residual")?.trim().parse()?)
}

#[test]
fn every_fit_reaches_its_certified_residual() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/nist");
    if !folder.is_dir() {
        eprintln!("skipped: ../shared/data/nist is absent");
        return Ok(());
    }
    fit_all(&folder, 1)
}
