//! Compares an objective's derivatives between modes, between engines, and with central differences.

use crate::case::{Case, INPUTS};
use fasi::{Cpu, Engine, Objective, Real};
use fasi_core::platform::{BoundKernel, Outputs, Program};
use fasi_lang::derive::{Care, Shape, forward, gauss_newton, reverse};
use fasi_lang::ir::Kernel;
use fasi_selftest::same_bits;
use std::iter::Sum;
use std::sync::Arc;

/// More than one tile, and not a whole number of them.
const POINTS: usize = 19;

/// How many slopes were looked at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// All of them.
    pub slopes: usize,
    /// Those that are not zero, and that differences confirm.
    pub confirmed: usize,
    /// Those from which differences at two step sizes depart together, as they do over a fine staircase.
    pub contradicted: usize,
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Tally>>(tallies: I) -> Tally {
        tallies.fold(Tally::default(), |a, b| Tally {
            slopes: a.slopes + b.slopes,
            confirmed: a.confirmed + b.confirmed,
            contradicted: a.contradicted + b.contradicted,
        })
    }
}

/// A kernel with the data of an objective, at the points of a case.
struct Trial<'a, T: Real> {
    case: &'a Case,
    bound: &'a BoundKernel<T>,
    points: Vec<T>,
}

impl Case {
    /// Panics unless the modes and the engines agree on the objective's kernel, as `adapt` leaves it.
    pub fn check_gradients<T: Real>(&self, objective: &Objective<'_, T>, adapt: fn(&mut Kernel)) -> Tally {
        let dims = self.bounds.len();
        let bound = objective.body().kernel().expect("a case has a kernel");
        let trial = Trial { case: self, bound, points: self.points::<T>()[..POINTS * dims].to_vec() };
        let mut kernel = bound.program.kernel().clone();
        adapt(&mut kernel);
        let shape = Shape { dims, outputs: 1 };
        let values = trial.run(&kernel, 1, &trial.points, Engine::Jit);
        let gradients = trial.derived(&values, 1 + dims, |care| forward(&kernel, shape, care));
        trial.assert_close(&gradients, &trial.derived(&values, 1 + dims, |care| reverse(&kernel, shape, care)));
        if gauss_newton(&kernel, shape, Care::Plain).is_some() {
            let derive = |care| gauss_newton(&kernel, shape, care).expect("care does not change what is recognised");
            trial.assert_close(&gradients, &trial.derived(&values, 1 + dims * (dims + 3) / 2, derive));
        }
        let tally = (0..dims).map(|variable| trial.differences(&kernel, &values, &gradients, variable)).sum();
        println!("{}: {tally:?}", self.name);
        tally
    }
}

fn epsilon<T: Real>() -> f64 {
    if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON }
}

impl<T: Real> Trial<'_, T> {
    fn run(&self, kernel: &Kernel, width: usize, points: &[T], engine: Engine) -> Vec<T> {
        let program = Program::Translated(Arc::new(kernel.clone()));
        let outputs = Outputs { objectives: width, ..Outputs::VALUE };
        Objective::from(BoundKernel { program, outputs, ..self.bound.clone() })
            .evaluate_batch(points, self.case.bounds.len(), INPUTS, &Cpu::default().threads(1).engine(engine))
            .unwrap_or_else(|error| panic!("{}: {error}", self.case.name))
    }

    /// The guarded gradient at each point. Its bits must be the reference's, and the plain kernel's where those are numbers.
    fn derived(&self, values: &[T], width: usize, derive: impl Fn(Care) -> Kernel) -> Vec<Vec<f64>> {
        let (name, guarded) = (self.case.name, derive(Care::Guarded));
        let [found, defined] =
            [Engine::Jit, Engine::Reference].map(|engine| self.run(&guarded, width, &self.points, engine));
        let plain = self.run(&derive(Care::Plain), width, &self.points, Engine::Jit);
        for (place, found) in found.iter().enumerate() {
            let is_same = |other: T| same_bits(*found + T::default(), other + T::default());
            assert!(is_same(defined[place]), "{name}, number {place}: {found} is {} in the IR", defined[place]);
            let plain = plain[place];
            assert!(is_same(plain) || plain.into().is_nan(), "{name}, number {place}: {found} is {plain} unguarded");
        }
        let gradient = |(row, value): (&[T], &T)| {
            assert!(same_bits(row[0], *value), "{name}: the value {value} has become {}", row[0]);
            row[1..=self.case.bounds.len()].iter().map(|slope| (*slope).into()).collect()
        };
        found.chunks(width).zip(values).map(gradient).collect()
    }

    /// An overflow on the way, which the modes meet in different places, leaves nothing to compare.
    fn assert_close(&self, first: &[Vec<f64>], second: &[Vec<f64>]) {
        for (a, b) in first.iter().zip(second).filter(|(a, b)| a.iter().chain(*b).all(|slope| slope.is_finite())) {
            let tolerance = epsilon::<T>().sqrt() * a.iter().fold(1e-3, |most: f64, slope| most.max(slope.abs()));
            let is_close = a.iter().zip(b).all(|(a, b)| (a - b).abs() <= tolerance);
            assert!(is_close, "{}: one mode gives {a:?}, and another {b:?}", self.case.name);
        }
    }

    fn differences(&self, kernel: &Kernel, values: &[T], gradients: &[Vec<f64>], variable: usize) -> Tally {
        let (dims, range) = (self.case.bounds.len(), &self.case.bounds[variable]);
        let step = epsilon::<T>().cbrt() * (range.end() - range.start()) / 8.0;
        // The bounds may be all that keeps an index in range.
        let side = |step: f64| {
            let mut points = self.points.clone();
            for x in points.iter_mut().skip(variable).step_by(dims) {
                let moved = (*x).into() + step;
                *x = if range.contains(&moved) { T::nearest(moved) } else { *x };
            }
            let values = self.run(kernel, 1, &points, Engine::Jit);
            points
                .chunks(dims)
                .zip(values)
                .map(|(x, value)| [x[variable].into(), value.into()])
                .collect::<Vec<[f64; 2]>>()
        };
        let [far_below, below, above, far_above] = [-3.0, -1.0, 1.0, 3.0].map(|steps| side(steps * step));
        let judge = |point: usize| {
            let slope = |low: [f64; 2], high: [f64; 2]| (high[1] - low[1]) / (high[0] - low[0]);
            let (near, far) = (slope(below[point], above[point]), slope(far_below[point], far_above[point]));
            let (value, exact) = (values[point].into(), gradients[point][variable]);
            let centre = [self.points[point * dims + variable].into(), value];
            let tolerance = epsilon::<T>().powf(0.25) * near.abs();
            // Central differences agree across a kink, and when both are lost in the value's rounding.
            let is_smooth = (slope(below[point], centre) - slope(centre, above[point])).abs() < 10.0 * tolerance;
            let is_clear = 10.0 * epsilon::<T>() * value.abs() / step < tolerance;
            let is_usable = is_smooth && is_clear && (near - far).abs() < tolerance;
            let agrees = (exact - near).abs() < 4.0 * tolerance;
            if is_usable && !agrees {
                println!("{}, point {point}, variable {variable}: {exact} against {near}", self.case.name);
            }
            Tally { slopes: 1, confirmed: (is_usable && agrees).into(), contradicted: (is_usable && !agrees).into() }
        };
        (0..POINTS).map(judge).sum()
    }
}
