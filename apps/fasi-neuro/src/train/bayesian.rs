//! Bayesian regularisation: Levenberg-Marquardt on `β·E_D + α·E_W`, with MacKay's estimates of `α` and `β`.

use crate::network::{Network, Samples, activations, layers};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::solvers::{Llt, Solve};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Col, ColRef, Mat, MatRef, Par, Side};

const MOST_STEPS: usize = 60;
/// The rows of the Jacobian that are held at once.
const BLOCK: usize = 256;
/// A class's score is fitted to this, and the others' to its opposite, so that their softmax is about right.
const CLASS_SCORE: f64 = 2.0;

/// About the operations of one step.
pub fn work(network: &Network, samples: &Samples, rows: usize) -> f64 {
    (network.weights.len() as f64).powi(2) * (rows * samples.outputs + network.weights.len()) as f64
}

struct Fit<'a> {
    sizes: &'a [usize],
    samples: &'a Samples,
    rows: &'a [u32],
}

impl Fit<'_> {
    fn residual(&self, row: u32, output: usize, activations: &[Vec<f64>]) -> f64 {
        let target = f64::from(self.samples.target(row)[output]);
        activations[self.sizes.len() - 1][output]
            - if self.samples.has_classes { CLASS_SCORE * (2.0 * target - 1.0) } else { target }
    }

    /// `E_D` and `E_W`.
    fn errors(&self, weights: &[f64]) -> [f64; 2] {
        let of_row = |row: &u32| {
            let activations = activations(self.sizes, weights, self.samples.input(*row));
            (0..self.samples.outputs).map(|output| self.residual(*row, output, &activations).powi(2)).sum::<f64>()
        };
        [self.rows.iter().map(of_row).sum(), weights.iter().map(|weight| weight * weight).sum()]
    }

    /// The lower half of `JᵀJ`, and `Jᵀr`.
    fn normal_equations(&self, weights: &[f64]) -> (Mat<f64>, Col<f64>) {
        let (count, outputs) = (weights.len(), self.samples.outputs);
        let (mut curvature, mut gradient, mut slopes) = (Mat::zeros(count, count), Col::zeros(count), Vec::new());
        for rows in self.rows.chunks(BLOCK.div_ceil(outputs)) {
            slopes.resize(count * rows.len() * outputs, 0.0);
            for (row, slopes) in rows.iter().zip(slopes.chunks_mut(count * outputs)) {
                let activations = activations(self.sizes, weights, self.samples.input(*row));
                for (output, slopes) in slopes.chunks_mut(count).enumerate() {
                    differentiate(self.sizes, weights, &activations, output, slopes);
                    gradient += self.residual(*row, output, &activations) * ColRef::from_slice(slopes);
                }
            }
            let (block, whole) =
                (MatRef::from_column_major_slice(&slopes, count, rows.len() * outputs), BlockStructure::Rectangular);
            matmul(
                &mut curvature,
                BlockStructure::TriangularLower,
                Accum::Add,
                block,
                whole,
                block.transpose(),
                whole,
                1.0,
                Par::Seq,
            );
        }
        (curvature, gradient)
    }
}

/// The slope of one output by each weight.
pub fn differentiate(sizes: &[usize], weights: &[f64], activations: &[Vec<f64>], output: usize, slopes: &mut [f64]) {
    let mut deltas: Vec<f64> = (0..sizes[sizes.len() - 1]).map(|index| f64::from(index == output)).collect();
    for (layer, inputs) in layers(sizes).into_iter().zip(activations).rev() {
        for (slopes, input) in slopes[layer.span()].chunks_mut(layer.outputs).zip(inputs.iter().chain(&[1.0])) {
            slopes.iter_mut().zip(&deltas).for_each(|(slope, delta)| *slope = input * delta);
        }
        let back = |(row, input): (&[f64], &f64)| {
            (1.0 - input * input) * row.iter().zip(&deltas).map(|(weight, delta)| weight * delta).sum::<f64>()
        };
        deltas = weights[layer.span()].chunks(layer.outputs).zip(inputs).map(back).collect();
    }
}

/// Factorises `curvature + shift·I`.
fn factorise(curvature: &Mat<f64>, shift: f64) -> Option<Llt<f64>> {
    let mut shifted = curvature.clone();
    (0..shifted.nrows()).for_each(|index| shifted[(index, index)] += shift);
    shifted.llt(Side::Lower).ok()
}

/// `γ = W − α·tr(H⁻¹)`, where `ratio` is `α / β`.
fn effective_weights(curvature: &Mat<f64>, ratio: f64) -> Option<f64> {
    let mut inverse = Mat::<f64>::zeros(curvature.nrows(), curvature.nrows());
    invert_lower_triangular(inverse.as_mut(), factorise(curvature, ratio)?.L(), Par::Seq);
    Some(curvature.nrows() as f64 - ratio * inverse.squared_norm_l2())
}

/// Gives the network, and its effective number of weights. Only the ratio of `α` to `β` moves the minimum.
/// The noise's variance is taken as at least `least_noise`, or a network that learns its rows by heart would find none.
pub fn train(start: &Network, samples: &Samples, rows: &[u32], least_noise: f64) -> (Network, f64) {
    let (fit, residuals) = (Fit { sizes: &start.sizes, samples, rows }, (rows.len() * samples.outputs) as f64);
    let mut weights: Vec<f64> = start.weights.iter().map(|weight| f64::from(*weight)).collect();
    let (mut errors, mut ratio, mut damping, mut effective) = (fit.errors(&weights), 0.01, 1.0, weights.len() as f64);
    for _ in 0..MOST_STEPS {
        let (curvature, gradient) = fit.normal_equations(&weights);
        effective = effective_weights(&curvature, ratio).unwrap_or(effective);
        let noise = (errors[0] / (residuals - effective).max(1.0)).max(least_noise);
        ratio = (effective / errors[1] * noise).clamp(1e-9, 1e9);
        let (gradient, objective) =
            (gradient + ratio * ColRef::from_slice(&weights), |errors: [f64; 2]| errors[0] + ratio * errors[1]);
        let tries = std::iter::successors(Some(damping / 3.0), |damping| Some(damping * 5.0)).take(20);
        let mut moves = tries.filter_map(|damping| {
            let change = factorise(&curvature, ratio + damping)?.solve(&gradient);
            let moved: Vec<f64> = weights.iter().zip(change.iter()).map(|(weight, change)| weight - change).collect();
            Some((fit.errors(&moved), moved, damping))
        });
        let Some(better) = moves.find(|(moved, ..)| objective(*moved) < objective(errors)) else { break };
        (errors, weights, damping) = better;
    }
    (
        Network { sizes: start.sizes.clone(), weights: weights.into_iter().map(|weight| weight as f32).collect() },
        effective,
    )
}
