//! The weights that a training starts from.

use crate::network::{Layer, Network, Samples, layers, squared_distance};
use fasi_core::Rng;
use serde::{Deserialize, Serialize};

/// With more inputs than this no two rows are near, and a unit between them is no steeper than Glorot's.
pub const MOST_INPUTS_FOR_SAMPLING: usize = 6;
/// The pairs of rows from which the first layer's units are drawn.
const CANDIDATES: usize = 30_000;
/// The targets of so many nearest pairs differ by noise, and a pair's must differ by some times that, in squares.
const NEAREST: usize = 100;
const NOISE_MARGIN: f32 = 4.0;
/// In standard deviations. It bounds a unit's slope.
const LEAST_DISTANCE: f32 = 0.005;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Initialisation {
    /// Every unit is nearly linear across the rows, which suits a trend and resists noise.
    Glorot,
    /// Each unit of the first layer rises from one row to another whose target differs. Units are then steep where
    /// the target is, as a wave or a peak needs, and as gradient descent would take very long to make them.
    Sampled,
}

impl Initialisation {
    /// Only `rows` are looked at.
    pub fn network(self, sizes: &[usize], samples: &Samples, rows: &[u32], rng: &mut Rng) -> Network {
        let mut network = Network::random(sizes, rng);
        if self == Initialisation::Glorot {
            return network;
        }
        let Layer { inputs, outputs: units, .. } = layers(sizes)[0];
        for (unit, pair) in steep_pairs(samples, rows, units, rng).into_iter().enumerate() {
            let [from, to] = pair.map(|row| samples.input(row));
            // The unit's sum goes from -1 to 1.
            let gain = 2.0 / squared_distance(from, to);
            let mut bias = 0.0;
            for (input, (from, to)) in from.iter().zip(to).enumerate() {
                let weight = gain * (to - from);
                network.weights[input * units + unit] = weight;
                bias -= weight * (from + to) / 2.0;
            }
            network.weights[inputs * units + unit] = bias;
        }
        network
    }
}

/// Draws up to `count` pairs of rows, favouring those that are near and whose targets differ.
fn steep_pairs(samples: &Samples, rows: &[u32], count: usize, rng: &mut Rng) -> Vec<[u32; 2]> {
    let distance = |[from, to]: [u32; 2]| squared_distance(samples.input(from), samples.input(to)).sqrt();
    let rise = |[from, to]: [u32; 2]| squared_distance(samples.target(from), samples.target(to));
    let pairs = (0..CANDIDATES).map(|_| [(); 2].map(|()| rows[rng.below(rows.len() as u32) as usize]));
    let mut pairs: Vec<_> = pairs.filter(|[from, to]| from != to).map(|pair| (distance(pair), pair)).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let noise = pairs.iter().take(NEAREST).map(|(_, pair)| rise(*pair)).sum::<f32>() / NEAREST as f32;
    // Near pairs are rare by this power of their distance, so dividing by it gives every scale its chance.
    let dimension = samples.width.min(2) as i32;
    let timed = |(distance, pair): (f32, [u32; 2])| {
        let weight = (rise(pair) - NOISE_MARGIN * noise) / distance.powi(dimension);
        // The earliest of exponential times, each at its weight's rate, are a weighted draw.
        (distance >= LEAST_DISTANCE && weight > 0.0).then(|| (-(1.0 - rng.f32()).ln() / weight, pair))
    };
    let mut timed: Vec<_> = pairs.into_iter().filter_map(timed).collect();
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut drawn: Vec<[u32; 2]> = Vec::new();
    for (_, pair) in timed {
        if drawn.len() == count {
            break;
        } else if !drawn.iter().any(|other| are_alike(samples, pair, *other)) {
            drawn.push(pair);
        }
    }
    drawn
}

/// Whether two pairs have about the same middle. Units would otherwise crowd on some slopes by chance, and miss others.
fn are_alike(samples: &Samples, first: [u32; 2], second: [u32; 2]) -> bool {
    let [a, b] = first.map(|row| samples.input(row));
    let [c, d] = second.map(|row| samples.input(row));
    let between_middles: f32 = (0..samples.width).map(|i| ((a[i] + b[i] - c[i] - d[i]) / 2.0).powi(2)).sum();
    between_middles < squared_distance(a, b).min(squared_distance(c, d)) / 4.0
}
