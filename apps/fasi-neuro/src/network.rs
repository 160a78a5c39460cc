//! A network of tanh layers with a linear last one, and the rows that it learns from.

use fasi_core::Rng;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// The widths, from the inputs to the outputs.
    pub sizes: Vec<usize>,
    /// Layer after layer: a row for each of its inputs, and then a row of biases.
    pub weights: Vec<f32>,
}

/// One matrix of weights.
#[derive(Clone, Copy)]
pub struct Layer {
    pub inputs: usize,
    pub outputs: usize,
    pub start: usize,
}

impl Layer {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + (self.inputs + 1) * self.outputs
    }

    /// Glorot's bound on an initial weight.
    pub fn limit(self) -> f32 {
        (6.0 / (self.inputs + self.outputs) as f32).sqrt()
    }
}

pub fn layers(sizes: &[usize]) -> Vec<Layer> {
    let next = |start: &mut usize, pair: &[usize]| {
        let layer = Layer { inputs: pair[0], outputs: pair[1], start: *start };
        *start = layer.span().end;
        Some(layer)
    };
    sizes.windows(2).scan(0, next).collect()
}

pub fn connections(sizes: &[usize]) -> usize {
    sizes.windows(2).map(|pair| pair[0] * pair[1]).sum()
}

impl Network {
    pub fn random(sizes: &[usize], rng: &mut Rng) -> Network {
        let mut weights = Vec::new();
        for layer in layers(sizes) {
            weights.extend((0..layer.inputs * layer.outputs).map(|_| layer.limit() * (2.0 * rng.f32() - 1.0)));
            weights.resize(layer.span().end, 0.0);
        }
        Network { sizes: sizes.to_vec(), weights }
    }

    /// The median slope of the first layer's units, per standard deviation of the inputs.
    pub fn median_slope(&self) -> f32 {
        let first = layers(&self.sizes)[0];
        let slope = |unit: usize| {
            let weights = self.weights[unit..].iter().step_by(first.outputs).take(first.inputs);
            weights.map(|weight| weight * weight).sum::<f32>().sqrt()
        };
        let mut slopes: Vec<f32> = (0..first.outputs).map(slope).collect();
        slopes.sort_by(f32::total_cmp);
        slopes[slopes.len() / 2]
    }
}

/// Every layer's activations for one row, in `f64` and with the exact tanh.
pub fn activations<W: Copy + Into<f64>>(sizes: &[usize], weights: &[W], inputs: &[f32]) -> Vec<Vec<f64>> {
    let mut all = vec![inputs.iter().map(|input| f64::from(*input)).collect::<Vec<_>>()];
    for (index, layer) in layers(sizes).into_iter().enumerate() {
        let mut sums = vec![0.0; layer.outputs];
        for (row, input) in weights[layer.span()].chunks(layer.outputs).zip(all[index].iter().chain(&[1.0])) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += input * (*weight).into());
        }
        all.push(if index + 2 < sizes.len() { sums.into_iter().map(f64::tanh).collect() } else { sums });
    }
    all
}

pub fn softmax(scores: &[f64]) -> Vec<f64> {
    let highest = scores.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = scores.iter().map(|score| (score - highest).exp()).sum();
    scores.iter().map(|score| (score - highest).exp() / total).collect()
}

/// The first of the largest.
pub fn winner<S: PartialOrd>(scores: &[S]) -> usize {
    (0..scores.len()).fold(0, |best, index| if scores[index] > scores[best] { index } else { best })
}

/// Encoded rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Samples {
    pub width: usize,
    pub inputs: Vec<f32>,
    pub outputs: usize,
    /// A class is 1 in its own place and 0 in the others.
    pub targets: Vec<f32>,
    pub has_classes: bool,
}

impl Samples {
    /// Rows that are their own targets.
    pub fn to_replicate(width: usize, inputs: Vec<f32>) -> Samples {
        Samples { width, outputs: width, targets: inputs.clone(), inputs, has_classes: false }
    }

    pub fn count(&self) -> usize {
        self.inputs.len() / self.width
    }

    #[inline(always)]
    pub fn input(&self, row: u32) -> &[f32] {
        &self.inputs[row as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn target(&self, row: u32) -> &[f32] {
        &self.targets[row as usize * self.outputs..][..self.outputs]
    }

    pub fn sizes(&self, [first, second]: [usize; 2]) -> [usize; 4] {
        [self.width, first, second, self.outputs]
    }

    /// The cross-entropy or the mean squared error of one row's outputs.
    pub fn loss(&self, row: u32, outputs: &[f32]) -> f64 {
        let target = self.target(row);
        if self.has_classes {
            let highest = outputs[winner(outputs)];
            f64::from(
                outputs.iter().map(|score| (score - highest).exp()).sum::<f32>().ln() + highest
                    - outputs[winner(target)],
            )
        } else {
            outputs.iter().zip(target).map(|(output, target)| f64::from(output - target).powi(2)).sum::<f64>()
                / self.outputs as f64
        }
    }
}

pub fn shuffle<E>(items: &mut [E], rng: &mut Rng) {
    (1..items.len()).for_each(|index| items.swap(index, rng.below(index as u32 + 1) as usize));
}

pub fn squared_distance(from: &[f32], to: &[f32]) -> f32 {
    from.iter().zip(to).map(|(from, to)| (to - from).powi(2)).sum()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
