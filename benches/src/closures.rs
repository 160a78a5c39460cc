//! Whole searches on one thread: an annotated function beside the same function as a closure.

use crate::measure::{Outcome, Rounds};
use fasi::prelude::*;
use fasi::{Objective, Real};

const ROUNDS: usize = 11;

macro_rules! cases {
    ($module:ident, $real:ident) => {
        mod $module {
            use super::{Bounds, Outcome, compare};

            #[fasi::fitness]
            mod model {
                /// Two decaying exponentials over a baseline.
                pub fn least_squares(p: &[$real; 5], times: &[$real], readings: &[$real]) -> $real {
                    let model = |t: $real| p[0] * (-p[1] * t).exp() + p[2] * (-p[3] * t).exp() + p[4];
                    times.iter().zip(readings).map(|(&t, y)| (y - model(t)).powi(2)).sum()
                }

                /// Predators and prey by fourth-order Runge-Kutta, against a wanted final state.
                pub fn ode(rates: &[$real; 4]) -> $real {
                    let slope = |[prey, predators]: [$real; 2]| {
                        [prey * (rates[0] - rates[1] * predators), predators * (rates[2] * prey - rates[3])]
                    };
                    let along = |state: [$real; 2], slope: [$real; 2], dt: $real| {
                        [state[0] + dt * slope[0], state[1] + dt * slope[1]]
                    };
                    let mut state = [2.0, 1.0];
                    let dt = 0.02;
                    for _ in 0..200 {
                        let k1 = slope(state);
                        let k2 = slope(along(state, k1, dt / 2.0));
                        let k3 = slope(along(state, k2, dt / 2.0));
                        let k4 = slope(along(state, k3, dt));
                        for i in 0..2 {
                            state[i] += dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
                        }
                    }
                    (state[0] - 1.5).powi(2) + (state[1] - 0.8).powi(2)
                }

                /// The Lennard-Jones energy of a cluster of atoms.
                pub fn all_pairs(x: &[$real]) -> $real {
                    let mut energy = 0.0;
                    for i in 0..x.len() / 3 {
                        for j in 0..i {
                            let squared: $real = (0..3).map(|axis| (x[3 * i + axis] - x[3 * j + axis]).powi(2)).sum();
                            let attraction = 1.0 / (squared * squared * squared);
                            energy += 4.0 * (attraction * attraction - attraction);
                        }
                    }
                    energy
                }
            }

            pub fn run() -> Outcome<()> {
                let times: Vec<$real> = (0..200).map(|step| step as $real * 0.05).collect();
                let readings: Vec<_> = times
                    .iter()
                    .map(|t| 3.0 * (-0.4 * t).exp() + (-2.5 * t).exp() + 0.5 + 0.01 * (9.0 * t).sin())
                    .collect();
                let fit = fasi::from_fn(|p: &[$real]| {
                    model::least_squares(p.try_into().expect("five bounds"), &times, &readings)
                });
                compare(
                    "least squares with `exp`, 200 rows",
                    model::least_squares::objective(&times, &readings),
                    fit,
                    Bounds::uniform(5, 0.0..=5.0),
                )?;
                let ode = fasi::from_fn(|rates: &[$real]| model::ode(rates.try_into().expect("four bounds")));
                compare("ODE, 200 Runge-Kutta steps", model::ode::objective(), ode, Bounds::uniform(4, 0.1..=2.0))?;
                compare(
                    "all-pairs energy, 20 atoms",
                    model::all_pairs::objective(),
                    fasi::from_fn(model::all_pairs),
                    Bounds::uniform(60, -2.0..=2.0),
                )
            }
        }
    };
}

cases!(single, f32);
cases!(double, f64);

pub fn run() -> Outcome<()> {
    println!("| objective | type | M evaluations/s | over the closure |\n| --- | --- | --- | --- |");
    single::run()?;
    double::run()
}

fn compare<T: Real>(name: &str, annotated: Objective<'_, T>, closure: Objective<'_, T>, bounds: Bounds) -> Outcome<()> {
    let objectives = [annotated, closure];
    let rounds = Rounds::<2>::interleave(ROUNDS, |contender| {
        let search = fasi::minimize(objectives[contender].clone(), bounds.clone())
            .algorithm(Qpso::default())
            .population(1024)
            .iterations(100)
            .seed(1);
        Ok(search.run(&Cpu::default().threads(1))?.evaluations_per_second())
    })?;
    let speed = rounds.median(|speeds| speeds[0]);
    let ratio = rounds.median(|speeds| speeds[0] / speeds[1]);
    println!("| {name} | {} | {:.1} | {ratio:.1} |", std::any::type_name::<T>(), speed / 1e6);
    Ok(())
}
