//! The standard test functions: the paper's eight, and Rosenbrock's. Each has its minimum at 0.

use crate::problem::Objective;
use fasi_macros::fitness;
use std::ops::RangeInclusive;

pub use functions::*;

#[fitness]
mod functions {
    use std::f32::consts::{E, TAU};

    /// `Σ x²`.
    pub fn sphere(x: &[f32]) -> f32 {
        x.iter().map(|v| v * v).sum()
    }

    /// `Σ |x| + Π |x|`.
    pub fn schwefel_2_22(x: &[f32]) -> f32 {
        x.iter().map(|v| v.abs()).sum::<f32>() + x.iter().map(|v| v.abs()).product::<f32>()
    }

    /// `-20 exp(-0.2 √mean(x²)) - exp(mean(cos 2πx)) + 20 + e`.
    pub fn ackley(x: &[f32]) -> f32 {
        let dims = x.len() as f32;
        let waves: f32 = x.iter().map(|v| (TAU * v).cos()).sum();
        -20.0 * (-0.2 * (sphere(x) / dims).sqrt()).exp() - (waves / dims).exp() + 20.0 + E
    }

    /// `Σ x² / 4000 - Π cos(x / √i) + 1`.
    pub fn griewank(x: &[f32]) -> f32 {
        let waves: f32 = x.iter().zip(1..).map(|(v, i)| (v / (i as f32).sqrt()).cos()).product();
        sphere(x) / 4000.0 - waves + 1.0
    }

    /// `Σ (x² - 10 cos 2πx + 10)`.
    pub fn rastrigin(x: &[f32]) -> f32 {
        x.iter().map(|v| v * v - 10.0 * (TAU * v).cos() + 10.0).sum()
    }

    /// `418.9829 D - Σ x sin √|x|`, least where every `x` is 420.9687. Rounding can take it just below 0.
    pub fn schwefel_2_26(x: &[f32]) -> f32 {
        // Term by term, since a sum in the thousands would round away the last digits.
        x.iter().map(|v| 418.982_88 - v * v.abs().sqrt().sin()).sum()
    }

    /// `Σ |x sin x + 0.1x|`.
    pub fn alpine(x: &[f32]) -> f32 {
        x.iter().map(|v| (v * v.sin() + 0.1 * v).abs()).sum()
    }

    /// `1 - cos 2π‖x‖ + 0.1‖x‖`.
    pub fn salomon(x: &[f32]) -> f32 {
        let radius = sphere(x).sqrt();
        1.0 - (TAU * radius).cos() + 0.1 * radius
    }

    /// `Σ (100 (xᵢ₊₁ - xᵢ²)² + (1 - xᵢ)²)`, least where every `x` is 1.
    pub fn rosenbrock(x: &[f32]) -> f32 {
        x.windows(2).map(|pair| 100.0 * (pair[1] - pair[0] * pair[0]).powi(2) + (1.0 - pair[0]).powi(2)).sum()
    }
}

/// A test function by name, with its usual bounds.
#[derive(Clone, Debug)]
pub struct Builtin {
    name: &'static str,
    range: RangeInclusive<f64>,
    objective: fn() -> Objective<'static, f32>,
}

static ALL: [Builtin; 9] = [
    Builtin::new("sphere", -100.0..=100.0, sphere::objective),
    Builtin::new("schwefel-2.22", -10.0..=10.0, schwefel_2_22::objective),
    Builtin::new("ackley", -32.0..=32.0, ackley::objective),
    Builtin::new("griewank", -600.0..=600.0, griewank::objective),
    Builtin::new("rastrigin", -5.12..=5.12, rastrigin::objective),
    Builtin::new("schwefel-2.26", -500.0..=500.0, schwefel_2_26::objective),
    Builtin::new("alpine", -10.0..=10.0, alpine::objective),
    Builtin::new("salomon", -100.0..=100.0, salomon::objective),
    Builtin::new("rosenbrock", -5.0..=10.0, rosenbrock::objective),
];

impl Builtin {
    const fn new(
        name: &'static str,
        range: RangeInclusive<f64>,
        objective: fn() -> Objective<'static, f32>,
    ) -> Builtin {
        Builtin { name, range, objective }
    }

    /// Every one.
    pub fn all() -> &'static [Builtin] {
        &ALL
    }

    /// The one with this name, such as `schwefel-2.26`.
    pub fn named(name: &str) -> Option<&'static Builtin> {
        ALL.iter().find(|builtin| builtin.name == name)
    }

    /// Its name on the command line.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The usual range of each variable.
    pub fn range(&self) -> RangeInclusive<f64> {
        self.range.clone()
    }

    /// The objective, for any number of variables.
    pub fn objective(&self) -> Objective<'static, f32> {
        (self.objective)()
    }
}
