//! One run of active CMA-ES, with the parameters of Hansen's tutorial (arXiv 1604.00772).
//!
//! The covariance is kept as a correlation matrix and a step for each variable, so variables of very
//! different sizes do not make it ill-conditioned. Draws are correlated by its Cholesky factor, which costs
//! far less than its eigenvectors.

use crate::algorithms::host::matrix::{Matrix, add_scaled, dot, norm, scale};
use crate::algorithms::host::{Axis, BatchRng};
use crate::outcome::Score;
use crate::stored::{portfolio as stored, stored_as};
use fasi_lang::math::{exp_f64 as exp, ln_f64 as ln, pow_f64 as pow};

/// With more variables than this, factorising would take longer than most objectives.
const MOST_CORRELATED: usize = 100;
const WORST_CONDITION: f64 = 1e14;
/// A wider step would only fold back on itself.
const WIDEST_STEP: f64 = 0.6;

#[derive(Clone)]
pub struct Cma {
    pub lambda: usize,
    pub generation: u64,
    mean: Vec<f64>,
    /// Each variable's step.
    scale: Vec<f64>,
    /// The step below which a variable near zero counts as converged.
    finest: Vec<f64>,
    path_sigma: Vec<f64>,
    path_c: Vec<f64>,
    shape: Option<Shape>,
    rates: Rates,
    /// The draws of the batch that is being evaluated, before and after they were correlated.
    draws: Option<(Matrix, Matrix)>,
}

#[derive(Clone)]
struct Shape {
    covariance: Matrix,
    /// Its Cholesky factor, as of `factorised`.
    root: Matrix,
    factorised: u64,
    /// A lower bound, from the least pivot.
    condition: f64,
}

#[derive(Clone)]
struct Rates {
    /// Best first. Those of the worse half are negative.
    weights: Vec<f64>,
    effective: f64,
    c_sigma: f64,
    damping: f64,
    c_c: f64,
    c_one: f64,
    c_mu: f64,
}

stored_as!(struct Cma => stored::Cma { lambda, generation, mean, scale, finest, path_sigma, path_c, shape, rates; draws });
stored_as!(struct Shape => stored::Shape { covariance, root, factorised, condition });
stored_as!(struct Rates => stored::Rates { weights, effective, c_sigma, damping, c_c, c_one, c_mu });

impl Rates {
    fn new(dims: usize, lambda: usize) -> Rates {
        let n = dims as f64;
        let raw: Vec<f64> = (1..=lambda).map(|rank| ln((lambda as f64 + 1.0) / 2.0 / rank as f64)).collect();
        let (good, bad) = raw.split_at(lambda / 2);
        let mass =
            |part: &[f64]| part.iter().sum::<f64>().powi(2) / part.iter().map(|weight| weight * weight).sum::<f64>();
        let effective = mass(good);
        // A diagonal has far fewer numbers to learn.
        let boost = if dims > MOST_CORRELATED { (n + 2.0) / 3.0 } else { 1.0 };
        let c_one = boost * 2.0 / ((n + 1.3).powi(2) + effective);
        let c_mu =
            (boost * 2.0 * (effective - 1.75 + 1.0 / effective) / ((n + 2.0).powi(2) + effective)).min(1.0 - c_one);
        let negative = (1.0 + c_one / c_mu)
            .min(1.0 + 2.0 * mass(bad) / (effective + 2.0))
            .min((1.0 - c_one - c_mu) / (n * c_mu))
            .max(0.0);
        let good_sum = good.iter().sum::<f64>();
        let bad_sum = -bad.iter().sum::<f64>();
        let c_sigma = (effective + 2.0) / (n + effective + 3.0);
        Rates {
            weights: raw
                .iter()
                .map(|weight| if *weight > 0.0 { weight / good_sum } else { negative * weight / bad_sum })
                .collect(),
            effective,
            c_sigma,
            damping: 1.0 + c_sigma + 2.0 * (((effective - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0),
            c_c: (4.0 + effective / n) / (n + 4.0 + 2.0 * effective / n),
            c_one,
            c_mu,
        }
    }
}

impl Cma {
    pub fn usual_lambda(dims: usize) -> usize {
        4 + (3.0 * ln(dims as f64)) as usize
    }

    /// The mean and the steps are along the axes, before they are folded into their ranges.
    pub fn new(lambda: usize, mean: Vec<f64>, steps: Vec<f64>, epsilon: f64) -> Cma {
        let dims = mean.len();
        let scale = steps.iter().map(|step| step.max(f64::MIN_POSITIVE)).collect::<Vec<_>>();
        let identity = || Matrix::diagonal(dims, 1.0);
        Cma {
            lambda,
            generation: 0,
            mean,
            finest: scale.iter().map(|step| step * 1e-4 * epsilon).collect(),
            scale,
            path_sigma: vec![0.0; dims],
            path_c: vec![0.0; dims],
            shape: (dims <= MOST_CORRELATED).then(|| Shape {
                covariance: identity(),
                root: identity(),
                factorised: 0,
                condition: 1.0,
            }),
            rates: Rates::new(dims, lambda),
            draws: None,
        }
    }

    /// Goes on with another population, and all that it has learnt.
    pub fn set_lambda(&mut self, lambda: usize) {
        self.lambda = lambda;
        self.rates = Rates::new(self.mean.len(), lambda);
    }

    pub fn centre(&self, axes: &[Axis]) -> Vec<f64> {
        axes.iter().zip(&self.mean).map(|(axis, mean)| axis.coordinate(axis.fold(*mean))).collect()
    }

    pub fn ask(&mut self, axes: &[Axis], rng: &mut BatchRng) -> Vec<f64> {
        let normal = Matrix::from_fn(axes.len(), self.lambda, |_, _| rng.normal());
        let shaped = self.shape.as_ref().map_or_else(|| normal.clone(), |shape| shape.root.times_matrix(&normal));
        let mut points = Vec::with_capacity(axes.len() * self.lambda);
        for step in shaped.columns() {
            let coordinate =
                |(dim, axis): (usize, &Axis)| axis.coordinate(axis.fold(self.mean[dim] + self.scale[dim] * step[dim]));
            points.extend(axes.iter().enumerate().map(coordinate));
        }
        self.draws = Some((normal, shaped));
        points
    }

    /// `order` lists the batch's points, best first.
    pub fn tell(&mut self, axes: &[Axis], order: &[usize]) {
        let (normal, shaped) = self.draws.take().expect("a batch is asked for first");
        let n = axes.len() as f64;
        let Rates { ref weights, effective, c_sigma, damping, c_c, c_one, c_mu } = self.rates;
        let mut positive = vec![0.0; self.lambda];
        let mut signed = vec![0.0; self.lambda];
        let lengths: Vec<f64> = normal.columns().map(|draw| dot(draw, draw)).collect();
        for (point, weight) in order.iter().zip(weights) {
            positive[*point] = weight.max(0.0);
            // Long bad steps would otherwise make the covariance indefinite.
            signed[*point] = if *weight > 0.0 { *weight } else { weight * n / lengths[*point] };
        }
        let step = shaped.times(&positive);
        (0..step.len()).for_each(|dim| self.mean[dim] += step[dim] * self.scale[dim]);
        self.generation += 1;

        scale(&mut self.path_sigma, 1.0 - c_sigma);
        add_scaled(&mut self.path_sigma, (c_sigma * (2.0 - c_sigma) * effective).sqrt(), &normal.times(&positive));
        let relative_length = norm(&self.path_sigma) / (n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n)));
        let warm_up = (1.0 - pow(1.0 - c_sigma, 2.0 * self.generation as f64)).sqrt();
        let is_steady = relative_length / warm_up < 1.4 + 2.0 / (n + 1.0);
        scale(&mut self.path_c, 1.0 - c_c);
        add_scaled(&mut self.path_c, if is_steady { (c_c * (2.0 - c_c) * effective).sqrt() } else { 0.0 }, &step);
        scale(&mut self.scale, exp((c_sigma / damping * (relative_length - 1.0)).min(1.0)));

        let kept =
            1.0 - c_one - c_mu * weights.iter().sum::<f64>() + if is_steady { 0.0 } else { c_one * c_c * (2.0 - c_c) };
        match &mut self.shape {
            Some(Shape { covariance, factorised, .. }) => {
                covariance.scale(kept);
                shaped
                    .columns()
                    .zip(&signed)
                    .for_each(|(step, weight)| covariance.add_outer(c_mu * weight, step, step));
                covariance.add_outer(c_one, &self.path_c, &self.path_c);
                if (self.generation - *factorised) as f64 * (c_one + c_mu) * n > 0.5 {
                    self.factorise();
                }
            }
            None => {
                let squares =
                    Matrix::from_fn(axes.len(), self.lambda, |dim, point| shaped.at(dim, point).powi(2)).times(&signed);
                let deviation =
                    |(square, path): (&f64, &f64)| (kept + c_mu * square + c_one * path * path).max(0.1).sqrt();
                self.take_into_scale(&squares.iter().zip(&self.path_c).map(deviation).collect::<Vec<_>>());
            }
        }
        for (scale, axis) in self.scale.iter_mut().zip(axes) {
            // An integer whose step falls far below 1 would never change again.
            let least = if axis.is_integer { (self.rates.effective / n).min(0.2) } else { 0.0 };
            *scale = scale.min(WIDEST_STEP * axis.width()).max(least);
        }
    }

    fn take_into_scale(&mut self, deviations: &[f64]) {
        for (dim, deviation) in deviations.iter().enumerate() {
            self.scale[dim] *= deviation;
            self.path_c[dim] /= deviation;
        }
    }

    fn factorise(&mut self) {
        let Some(mut shape) = self.shape.take() else { return };
        let dims = self.mean.len();
        let deviations: Vec<f64> = (0..dims).map(|dim| shape.covariance.at(dim, dim).max(1e-20).sqrt()).collect();
        self.take_into_scale(&deviations);
        shape.covariance = Matrix::from_fn(dims, dims, |row, column| {
            shape.covariance.at(row, column) / (deviations[row] * deviations[column])
        });
        shape.factorised = self.generation;
        shape.condition = f64::INFINITY;
        if let Some(root) = shape.covariance.clone().cholesky() {
            shape.condition = (0..dims).map(|dim| root.at(dim, dim).powi(-2)).fold(1.0, f64::max);
            shape.root = root;
        }
        self.shape = Some(shape);
    }

    /// Whether its steps no longer change any variable but the integers.
    pub fn has_converged(&self, axes: &[Axis], epsilon: f64) -> bool {
        let mut continuous = (0..axes.len()).filter(|dim| !axes[*dim].is_integer).peekable();
        continuous.peek().is_some()
            && continuous.all(|dim| self.scale[dim] < self.finest[dim].max(epsilon * self.mean[dim].abs()))
    }

    pub fn is_degenerate(&self) -> bool {
        self.shape.as_ref().is_some_and(|shape| shape.condition > WORST_CONDITION)
            || !self.mean.iter().chain(&self.scale).all(|x| x.is_finite())
    }
}

/// The positions of some scores, best first.
pub fn ranking(scores: &[Score]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|a, b| scores[*a].order(&scores[*b]));
    order
}
