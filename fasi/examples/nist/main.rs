//! Fits four of NIST's Statistical Reference Datasets, and compares with their certified residuals.
//!
//! Usage: `cargo run --release --example nist -- FOLDER`, the folder holding `Misra1a.dat` and the rest.

mod models;

use fasi::Objective;
use fasi::prelude::*;
use fasi_table::Table;
use models::residual;
use std::error::Error;
use std::path::Path;

type Model = fn(&[f64], &[f64]) -> Objective<'static, f64>;

/// The relative error at which a fit counts as reaching the certified residual.
const TOLERANCE: f64 = 1e-8;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("name the folder that holds NIST's .dat files")?;
    fit_all(Path::new(&folder))
}

fn fit_all(folder: &Path) -> Result<(), Box<dyn Error>> {
    let problems: [(&str, Model, Bounds); 4] = [
        ("Misra1a", residual::misra1a::objective, Bounds::new([0.0..=1000.0, 0.0..=0.01])),
        ("Chwirut2", residual::chwirut2::objective, Bounds::uniform(3, 0.0..=1.0)),
        ("Eckerle4", residual::eckerle4::objective, Bounds::new([0.0..=20.0, 0.1..=20.0, 400.0..=500.0])),
        ("Rat43", residual::rat43::objective, Bounds::new([0.0..=1000.0, 0.0..=20.0, 0.0..=5.0, 0.1..=10.0])),
    ];
    for (name, model, bounds) in problems {
        let path = folder.join(format!("{name}.dat"));
        let table = Table::read(&path)?;
        let (xs, ys) = (table.numbers(table.column("x")?)?.values, table.numbers(table.column("y")?)?.values);
        let found = fasi::minimize(model(&xs, &ys), bounds).seed(1).run(&Cpu::default())?;
        let error = (found.value() / certified_residual(&path)? - 1.0).abs();
        println!(
            "{name:9} residual {:.10e}, off by {error:.0e}, in {:.0?} at {:?}",
            found.value(),
            found.elapsed(),
            found.position()
        );
        if error > TOLERANCE {
            return Err(format!("{name} missed its certified residual").into());
        }
    }
    Ok(())
}

fn certified_residual(path: &Path) -> Result<f64, Box<dyn Error>> {
    let text = std::fs::read_to_string(path)?;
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
    fit_all(&folder)
}
