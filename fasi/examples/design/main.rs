//! Solves three constrained design problems with nothing but their bounds, and compares with the published optima.

mod models;

use fasi::prelude::*;
use models::cost;
use std::error::Error;

const SEEDS: u64 = 10;
/// The published figures have seven digits.
const TOLERANCE: f64 = 1e-6;

fn main() -> Result<(), Box<dyn Error>> {
    let vessel = Bounds::new([1.0..=99.0, 1.0..=99.0, 10.0..=200.0, 10.0..=200.0]).integer(0).integer(1);
    let reducer =
        Bounds::new([2.6..=3.6, 0.7..=0.8, 17.0..=28.0, 7.3..=8.3, 7.3..=8.3, 2.9..=3.9, 5.0..=5.5]).integer(2);
    let problems = [
        ("pressure vessel", cost::pressure_vessel::objective(), vessel, 6059.714),
        ("spring", cost::spring::objective(), Bounds::new([0.05..=2.0, 0.25..=1.3, 2.0..=15.0]), 0.012_665_23),
        ("speed reducer", cost::speed_reducer::objective(), reducer, 2994.471),
    ];
    for (name, objective, bounds, published) in problems {
        let mut reached = 0;
        for seed in 0..SEEDS {
            let found = fasi::minimize(objective.clone(), bounds.clone()).seed(seed).run(&Cpu::default())?;
            reached += u64::from(found.is_feasible() && (found.value() / published - 1.0).abs() <= TOLERANCE);
        }
        println!("{name}: {reached} of {SEEDS} seeds reached {published}");
        if reached < SEEDS - 1 {
            return Err(format!("the {name} missed in more than one seed").into());
        }
    }
    Ok(())
}

#[test]
fn the_published_optima_are_reached() -> Result<(), Box<dyn Error>> {
    main()
}
