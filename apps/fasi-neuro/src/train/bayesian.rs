//! Bayesian regularisation: Levenberg-Marquardt on `β·E_D + α·E_W`, with MacKay's estimates of `α` and `β`.

use super::{Monitor, Trainer};
use crate::network::{Network, Samples, activations, layers};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::solvers::{Llt, Solve};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Col, ColRef, Mat, MatRef, Par, Side};

const USUAL_STEPS: usize = 60;
/// A regression goes on past those while its error falls by this factor in so many steps, within both limits.
const FALL: f64 = 0.8;
const FALL_STEPS: usize = 10;
const MOST_STEPS: usize = 300;
const MOST_TOTAL_WORK: f64 = 3e11;
/// The rows of the Jacobian that are held at once, where there are more of them than weights.
const BLOCK: usize = 256;
/// A class's score is fitted to this, and the others' to its opposite, so that their softmax is about right.
const CLASS_SCORE: f64 = 2.0;
/// A mean squared error below this share of the target's variance is not worth a cheap step. A dearer one must have more to gain.
const NEGLIGIBLE_ERROR: f64 = 1e-9;
const CHEAP_STEP: f64 = 1e7;

/// About the operations of one step.
pub fn work(network: &Network, samples: &Samples, rows: usize) -> f64 {
    let weights = network.weights.len() as f64;
    let residuals = (rows * samples.outputs) as f64;
    weights.min(residuals).powi(2) * (weights + residuals)
}

struct Fit<'a> {
    sizes: &'a [usize],
    samples: &'a Samples,
    rows: &'a [u32],
    monitor: &'a Monitor,
    /// Each weight is fitted, and penalised, in multiples of its scale.
    scales: &'a [f64],
}

/// The residuals `r` and their Jacobian `J` at some weights, in whichever form is smaller.
struct Linearised {
    /// The lower half of `JᵀJ` or of `JJᵀ`. Their eigenvalues are the same, but for zeros.
    gram: Mat<f64>,
    space: Space,
}

enum Space {
    /// With `Jᵀr`.
    Weights { gradient: Col<f64> },
    /// With `Jᵀ`, column after column, and `r`.
    Rows { slopes: Vec<f64>, residuals: Vec<f64> },
}

impl Fit<'_> {
    fn unscaled(&self, weights: &[f64]) -> Vec<f64> {
        weights.iter().zip(self.scales).map(|(weight, scale)| weight * scale).collect()
    }

    fn residual(&self, row: u32, output: usize, activations: &[Vec<f64>]) -> f64 {
        let target = f64::from(self.samples.target(row)[output]);
        activations[self.sizes.len() - 1][output]
            - if self.samples.has_classes { CLASS_SCORE * (2.0 * target - 1.0) } else { target }
    }

    /// `E_D` and `E_W`.
    fn errors(&self, weights: &[f64]) -> [f64; 2] {
        let unscaled = self.unscaled(weights);
        let of_row = |row: &u32| {
            let activations = activations(self.sizes, &unscaled, self.samples.input(*row));
            (0..self.samples.outputs).map(|output| self.residual(*row, output, &activations).powi(2)).sum::<f64>()
        };
        [self.rows.iter().map(of_row).sum(), weights.iter().map(|weight| weight * weight).sum()]
    }

    /// Puts the columns of `Jᵀ` for some rows into `slopes`, and gives their residuals.
    fn differentiate(&self, weights: &[f64], rows: &[u32], slopes: &mut Vec<f64>) -> Vec<f64> {
        let weights = &self.unscaled(weights);
        let per_row = weights.len() * self.samples.outputs;
        let mut residuals = Vec::new();
        slopes.resize(per_row * rows.len(), 0.0);
        for (row, slopes) in rows.iter().zip(slopes.chunks_mut(per_row)) {
            let activations = activations(self.sizes, weights, self.samples.input(*row));
            for (output, slopes) in slopes.chunks_mut(weights.len()).enumerate() {
                differentiate(self.sizes, weights, &activations, output, slopes);
                slopes.iter_mut().zip(self.scales).for_each(|(slope, scale)| *slope *= scale);
                residuals.push(self.residual(*row, output, &activations));
            }
        }
        residuals
    }

    /// `None` if it is interrupted.
    fn linearise(&self, weights: &[f64]) -> Option<Linearised> {
        let count = weights.len();
        let size = count.min(self.rows.len() * self.samples.outputs);
        let mut gram = Mat::zeros(size, size);
        let mut slopes = Vec::new();
        if size < count {
            let residuals = self.differentiate(weights, self.rows, &mut slopes);
            add_square(&mut gram, MatRef::from_row_major_slice(&slopes, size, count));
            return Some(Linearised { gram, space: Space::Rows { slopes, residuals } });
        }
        let mut gradient = Col::zeros(count);
        for rows in self.rows.chunks(BLOCK.div_ceil(self.samples.outputs)) {
            self.monitor.check().ok()?;
            let residuals = self.differentiate(weights, rows, &mut slopes);
            let block = MatRef::from_column_major_slice(&slopes, count, residuals.len());
            add_square(&mut gram, block);
            gradient += block * ColRef::from_slice(&residuals);
        }
        Some(Linearised { gram, space: Space::Weights { gradient } })
    }
}

/// Adds the lower half of `factor·factorᵀ`.
fn add_square(sum: &mut Mat<f64>, factor: MatRef<'_, f64>) {
    let whole = BlockStructure::Rectangular;
    matmul(sum, BlockStructure::TriangularLower, Accum::Add, factor, whole, factor.transpose(), whole, 1.0, Par::Seq);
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

/// In each method, `ratio` is `α / β`.
impl Linearised {
    /// Factorises `gram + shift·I`.
    fn factorise(&self, shift: f64) -> Option<Llt<f64>> {
        let mut shifted = self.gram.clone();
        (0..shifted.nrows()).for_each(|index| shifted[(index, index)] += shift);
        shifted.llt(Side::Lower).ok()
    }

    /// `γ = W − α·tr(H⁻¹)`, to which a zero eigenvalue adds nothing.
    fn effective_weights(&self, ratio: f64) -> Option<f64> {
        let size = self.gram.nrows();
        let mut inverse = Mat::<f64>::zeros(size, size);
        invert_lower_triangular(inverse.as_mut(), self.factorise(ratio)?.L(), Par::Seq);
        Some(size as f64 - ratio * inverse.squared_norm_l2())
    }

    /// The weights after a step, which is `−(JᵀJ + (ratio + damping)·I)⁻¹ (Jᵀr + ratio·w)`.
    fn step(&self, weights: &[f64], ratio: f64, damping: f64) -> Option<Vec<f64>> {
        let weights = ColRef::from_slice(weights);
        let factors = self.factorise(ratio + damping)?;
        let change = match &self.space {
            Space::Weights { gradient } => factors.solve(gradient + ratio * weights),
            // The same, by Woodbury's identity.
            Space::Rows { slopes, residuals } => {
                let jacobian = MatRef::from_row_major_slice(slopes, residuals.len(), weights.nrows());
                let shrinkage = ratio / (ratio + damping) * weights;
                jacobian.transpose() * factors.solve(ColRef::from_slice(residuals) - jacobian * &shrinkage) + shrinkage
            }
        };
        Some((weights - change).iter().copied().collect())
    }
}

/// `history` has the error after each step.
fn has_settled(history: &[f64], samples: &Samples, work: f64) -> bool {
    let steps = history.len();
    steps >= USUAL_STEPS
        && (samples.has_classes
            || steps as f64 * work > MOST_TOTAL_WORK
            || history[steps - 1] > FALL * history[steps - 1 - FALL_STEPS])
}

/// Gives the network, and its effective number of weights. Only the ratio of `α` to `β` moves the minimum.
/// The noise's variance is taken as at least `least_noise`, or a network that learns its rows by heart would find none.
/// The first layer's weights are expected to be of the size of `slope`, if that is above 1.
/// Every step is a gain, so an interruption only ends it sooner.
pub fn train(trainer: Trainer<'_>, start: &Network, rows: &[u32], least_noise: f64, slope: f32) -> (Network, f64) {
    let Trainer { samples, monitor, .. } = trainer;
    let mut scales = vec![1.0; start.weights.len()];
    scales[layers(&start.sizes)[0].span()].fill(slope.max(1.0).into());
    let fit = Fit { sizes: &start.sizes, samples, rows, monitor, scales: &scales };
    let residuals = (rows.len() * samples.outputs) as f64;
    let mut weights: Vec<f64> =
        start.weights.iter().zip(&scales).map(|(weight, scale)| f64::from(*weight) / scale).collect();
    let mut errors = fit.errors(&weights);
    let work = work(start, samples, rows.len());
    let mut history = Vec::new();
    let mut ratio = 0.01;
    let mut damping = 1.0;
    let mut effective = residuals.min(weights.len() as f64);
    for _ in 0..MOST_STEPS {
        let Some(linearised) = fit.linearise(&weights) else { break };
        effective = linearised.effective_weights(ratio).unwrap_or(effective);
        let noise = (errors[0] / (residuals - effective).max(1.0)).max(least_noise);
        ratio = (effective / errors[1] * noise).clamp(1e-9, 1e9);
        let objective = |errors: [f64; 2]| errors[0] + ratio * errors[1];
        let tries = std::iter::successors(Some(damping / 3.0), |damping| Some(damping * 5.0)).take(20);
        let mut moves = tries.take_while(|_| !monitor.is_interrupted()).filter_map(|damping| {
            let moved = linearised.step(&weights, ratio, damping)?;
            Some((fit.errors(&moved), moved, damping))
        });
        let Some(better) = moves.find(|(moved, ..)| objective(*moved) < objective(errors)) else { break };
        (errors, weights, damping) = better;
        history.push(errors[0]);
        if errors[0] < NEGLIGIBLE_ERROR * residuals * (work / CHEAP_STEP).max(1.0)
            || has_settled(&history, samples, work)
        {
            break;
        }
    }
    let weights = fit.unscaled(&weights).into_iter().map(|weight| weight as f32).collect();
    (Network { sizes: start.sizes.clone(), weights }, effective)
}

#[cfg(test)]
mod tests {
    use super::*;
    use fasi_core::Rng;

    #[test]
    fn a_step_is_the_same_in_the_space_of_the_rows() {
        let rng = &mut Rng::new(1);
        let sizes = [2, 4, 3, 2];
        let samples = &Samples::to_replicate(2, (0..14).map(|_| rng.normal_f32()).collect());
        let rows: Vec<u32> = (0..7).collect();
        let weights: Vec<f64> = Network::random(&sizes, rng).weights.into_iter().map(f64::from).collect();
        let scales = &vec![1.0; weights.len()];
        let by_rows = Fit { sizes: &sizes, samples, rows: &rows, monitor: &Monitor::default(), scales }
            .linearise(&weights)
            .unwrap();
        let Space::Rows { slopes, residuals } = &by_rows.space else { panic!("there are fewer rows than weights") };
        let jacobian = MatRef::from_row_major_slice(slopes, residuals.len(), weights.len());
        let gradient = jacobian.transpose() * ColRef::from_slice(residuals);
        let by_weights = Linearised { gram: jacobian.transpose() * jacobian, space: Space::Weights { gradient } };
        let [ours, theirs] = [&by_rows, &by_weights].map(|form| {
            [form.step(&weights, 0.02, 0.3).unwrap(), vec![form.effective_weights(0.02).unwrap()]].concat()
        });
        assert!(ours.iter().zip(&theirs).all(|(ours, theirs)| (ours - theirs).abs() < 1e-9), "{ours:?} {theirs:?}");
    }
}
