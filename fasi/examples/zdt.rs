//! NSGA-II on ZDT1 to ZDT3: the hypervolume up to (1.1, 1.1) after 25,000 evaluations. `benches/zdt.py` gives pymoo's.

use fasi::Tradeoff;
use fasi::prelude::*;

const SEEDS: u64 = 10;
const CORNER: f64 = 1.1;

#[fasi::fitness]
fn zdt(x: &[f64], number: u32) -> [f64; 2] {
    let g = 1.0 + 9.0 * x[1..].iter().sum::<f64>() / (x.len() - 1) as f64;
    let ratio = x[0] / g;
    let shape = match number {
        1 => ratio.sqrt(),
        2 => ratio * ratio,
        _ => ratio.sqrt() + ratio * (10.0 * std::f64::consts::PI * x[0]).sin(),
    };
    [x[0], g * (1.0 - shape)]
}

/// The front comes sorted by its first objective, so each point adds a strip below the last.
fn hypervolume(front: &[Tradeoff<f64>]) -> f64 {
    let ceilings = [CORNER].into_iter().chain(front.iter().map(|point| point.values[1].min(CORNER)));
    front
        .iter()
        .zip(ceilings)
        .map(|(point, ceiling)| (CORNER - point.values[0]) * (ceiling - point.values[1]).max(0.0))
        .sum()
}

fn volume(number: u32, seed: u64) -> Result<f64, fasi::Error> {
    let search = fasi::minimize(zdt::objective(number), Bounds::uniform(30, 0.0..=1.0)).algorithm(Nsga2::default());
    Ok(hypervolume(search.evaluations(25_000).seed(seed).run(&Cpu::default())?.front()))
}

fn main() -> Result<(), fasi::Error> {
    for number in 1..=3 {
        let total = (0..SEEDS).map(|seed| volume(number, seed)).sum::<Result<f64, _>>()?;
        println!("ZDT{number} {:.5}", total / SEEDS as f64);
    }
    Ok(())
}

#[test]
fn the_fronts_are_within_two_percent_of_the_true_ones() {
    for (number, exact) in [(1, 0.21 + 2.0 / 3.0), (2, 0.21 + 1.0 / 3.0), (3, 1.3318)] {
        let share = volume(number, 0).unwrap() / exact;
        assert!((0.98..=1.0).contains(&share), "ZDT{number}: {share}");
    }
}
