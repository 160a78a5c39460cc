//! The objectives. They are small, so that what is printed for them stays readable.

use fasi::{Bounds, Rng};

#[fasi::fitness]
pub fn sphere(x: &[f32]) -> f32 {
    x.iter().map(|v| v * v).sum()
}

pub const TIMES: [f64; 3] = [0.5, 1.0, 2.0];
pub const LEVELS: [f64; 3] = [2.4, 1.8, 1.1];

/// The Huber loss of an exponential decay.
#[fasi::fitness]
pub fn decay(x: &[f64; 2], times: &[f64], levels: &[f64]) -> f64 {
    let mut loss = 0.0;
    for (time, level) in times.iter().zip(levels) {
        let miss = (x[0] * (-x[1] * time).exp() - level).abs();
        loss += if miss < 1.0 { 0.5 * miss * miss } else { miss - 0.5 };
    }
    loss
}

/// The length of some shelves, which must neither sag nor take too much timber.
#[fasi::fitness]
pub fn shelves(x: &[f32; 3]) -> (f32, [f32; 2]) {
    let [count, thickness, span] = *x;
    let sag = 2e-8 * span.powi(4) / thickness.powi(3);
    let timber = count * thickness * span;
    (count * span, [sag - 0.003, timber - 0.1])
}

pub fn shelf_bounds() -> Bounds {
    Bounds::new([1.0..=8.0, 0.001..=0.1, 0.2..=3.0]).integer(0).log(1)
}

/// Two objectives and a constraint, with a loop that candidates leave at different times.
#[fasi::fitness]
pub fn halvings(x: &[f32; 2]) -> ([f32; 2], [f32; 1]) {
    let mut rest = x[0];
    let mut steps = 0.0;
    while rest > x[1] {
        rest *= 0.5;
        steps += 1.0;
    }
    ([steps, rest], [x[1] - x[0]])
}

#[fasi::fitness]
pub fn noisy_bowl(x: &[f64; 2], rng: &mut Rng) -> f64 {
    (x[0] - 1.0).powi(2) + x[1] * x[1] + 0.1 * rng.normal_f64()
}
