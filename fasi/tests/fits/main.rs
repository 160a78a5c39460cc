//! Fits of models to data.

mod batches;
mod errors;
mod losses;
mod refusals;
mod searches;

use fasi::{Cpu, Fit, Fitter, Rng};

#[fasi::model]
mod models {
    pub fn line(&[slope, offset]: &[f64; 2], x: f64) -> f64 {
        slope * x + offset
    }

    pub fn decay(b: &[f64; 3], t: f64) -> f64 {
        let [height, rate, floor] = *b;
        height * (-rate * t).exp() + floor
    }

    /// The same decay, from each time to the next.
    pub fn stepped_decay(b: &[f64; 3], ts: &[f64]) -> Vec<f64> {
        let mut level = b[0];
        let mut last = 0.0;
        let mut levels = Vec::new();
        for t in ts {
            level *= (-b[1] * (t - last)).exp();
            last = *t;
            levels.push(level + b[2]);
        }
        levels
    }

    pub fn polynomial(b: &[f64], x: f64) -> f64 {
        b.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
    }

    pub fn power_law(&[scale, exponent]: &[f64; 2], x: f64) -> f64 {
        scale * x.powf(exponent)
    }

    pub fn wave(&[height, frequency, phase]: &[f64; 3], t: f64) -> f64 {
        height * (frequency * t + phase).sin()
    }
}

const TRUTH: [f64; 3] = [3.0, 0.7, 0.5];
const START: [f64; 3] = [1.0, 1.0, 0.0];

fn times(count: u32) -> Vec<f64> {
    (0..count).map(|step| 8.0 * f64::from(step) / f64::from(count)).collect()
}

fn noisy(xs: &[f64], curve: impl Fn(f64) -> f64, sigma: f64, seed: u64) -> Vec<f64> {
    let mut rng = Rng::new(seed);
    xs.iter().map(|x| curve(*x) + sigma * rng.normal_f64()).collect()
}

fn readings(ts: &[f64], seed: u64) -> Vec<f64> {
    noisy(ts, |t| models::decay(&TRUTH, t), 0.05, seed)
}

fn run(fitter: Fitter<f64, fasi::DataSet<'_, f64>>) -> Fit<f64> {
    fitter.seed(1).run(&Cpu::default().threads(1)).unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], share: f64) {
    let is_close = |(a, b): (&f64, &f64)| (a - b).abs() <= share * b.abs();
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_close),
        "{found:?} against {expected:?}"
    );
}
