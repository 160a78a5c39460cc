//! Other crates' types and results in a `Vec`, under the macro.

use fasi::prelude::*;
use nalgebra as na;
use nalgebra::{Matrix2, SMatrix};
use num_complex::Complex64;

const TARGET: Complex64 = Complex64::new(0.5, -1.0);

#[fasi::fitness]
fn impedance(x: &[f64; 2], measured: &[Complex64], mixing: &Matrix2<f64>) -> f64 {
    let mixed = mixing * na::Vector2::new(x[0], x[1]) + SMatrix::<f64, 2, 1>::repeat(0.25);
    let target: Complex64 = TARGET;
    measured.iter().map(|z| (Complex64::new(mixed.x, mixed.y) / z - target).norm_sqr()).sum()
}

#[fasi::fitness]
mod survival {
    pub struct Patient {
        #[allow(dead_code, reason = "that is what is tested")]
        pub record: Option<std::path::PathBuf>,
        pub days: f32,
    }

    pub fn deviance(x: &[f32; 2], patients: &[Patient]) -> f32 {
        patients.iter().map(|patient| libm::lgammaf(x[0] + patient.days) - libm::erfcf(x[1] / patient.days).ln()).sum()
    }
}

#[fasi::fitness]
fn floors(x: &[f64], floors: &[f64]) -> (f64, Vec<f64>, [f64; 1]) {
    (x.iter().map(|x| x * x).sum(), floors.iter().zip(x).map(|(floor, x)| floor - x).collect(), [x[2] - 0.5])
}

#[test]
fn types_from_outside_the_item_are_the_crates() {
    let (measured, mixing) = ([Complex64::new(1.0, 2.0), Complex64::new(-0.3, 0.7)], Matrix2::new(1.0, 2.0, 3.0, 4.0));
    let value = impedance::objective(&measured, &mixing).evaluate(&[0.3, -1.7], &Cpu::default()).unwrap();
    assert_eq!(value, impedance(&[0.3, -1.7], &measured, &mixing));
}

#[test]
fn special_functions_agree_with_libm() {
    let patients = [2.0, 11.5].map(|days| survival::Patient { record: None, days });
    let value = survival::deviance::objective(&patients).evaluate(&[0.7, 3.0], &Cpu::default()).unwrap();
    assert!((value / survival::deviance(&[0.7, 3.0], &patients) - 1.0).abs() < 1e-6, "{value}");
}

#[test]
fn a_vec_of_constraints_keeps_the_length_that_it_was_prepared_with() {
    let cpu = Cpu::default().threads(1);
    assert_eq!(
        floors::objective(&[1.0]).jacobian(&[3.0, 5.0, 7.0], &cpu).unwrap()[1..],
        [[-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]
    );
    let search =
        || fasi::minimize(floors::objective(&[1.0, 2.0]), Bounds::uniform(3, -5.0..=5.0)).seed(1).evaluations(3000);
    let swarm = search().algorithm(Qpso::default()).run(&cpu).unwrap();
    let (value, constraints, equalities) = floors(swarm.position(), &[1.0, 2.0]);
    assert_eq!((swarm.value(), swarm.constraints(), swarm.equalities()), (value, &constraints[..], &equalities[..]));

    let mut solver = search().prepare(&cpu).unwrap();
    assert!((solver.solve().unwrap().value() - 5.25).abs() < 1e-4);
    floors::load(solver.objective_mut(), &[3.0, -1.0]);
    assert!((solver.solve().unwrap().value() - 9.25).abs() < 1e-4);
    floors::load(solver.objective_mut(), &[3.0]);
    let error = solver.solve().unwrap_err().to_string();
    assert!(error.contains("the number of constraints or equalities has changed"), "{error}");
}
