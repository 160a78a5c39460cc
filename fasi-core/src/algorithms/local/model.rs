//! Quadratic models that interpolate a few points, and whose Hessians change as little as they can (Powell, 2004).

use crate::algorithms::host::matrix::{Lu, Matrix, add_scaled, difference, dot, norm, scale};

/// The interpolation system of some points around one of them.
pub struct Interpolation {
    /// Each point's offset from the centre, over `unit`.
    offsets: Vec<Vec<f64>>,
    unit: f64,
    system: Lu,
}

impl Interpolation {
    /// `None` if the points do not determine a model.
    pub fn new<'a>(points: impl Iterator<Item = &'a [f64]>, centre: &[f64]) -> Option<Interpolation> {
        let mut offsets: Vec<Vec<f64>> = points.map(|point| difference(point, centre)).collect();
        let unit = offsets.iter().map(|offset| norm(offset)).fold(0.0, f64::max);
        offsets.iter_mut().for_each(|offset| scale(offset, unit.recip()));
        let count = offsets.len();
        let size = count + 1 + centre.len();
        let system = Matrix::from_fn(size, size, |a, b| match (a.min(b), a.max(b)) {
            (first, _) if first >= count => 0.0,
            (first, second) if second < count => half_square(dot(&offsets[first], &offsets[second])),
            (_, second) if second == count => 1.0,
            (first, second) => offsets[first][second - count - 1],
        });
        Some(Interpolation { offsets, unit, system: Lu::new(system)? })
    }

    /// Changes a Hessian to fit how much each point is above the centre, and gives the gradient there.
    pub fn fit(&self, hessian: &mut Matrix, rises: impl Iterator<Item = f64>) -> Vec<f64> {
        let count = self.offsets.len();
        let square = self.unit * self.unit;
        let mut misfits: Vec<f64> =
            rises.zip(&self.offsets).map(|(rise, offset)| rise - 0.5 * square * hessian.form(offset)).collect();
        misfits.resize(count + 1 + self.offsets[0].len(), 0.0);
        let weights = self.system.solve(misfits);
        self.offsets
            .iter()
            .zip(&weights)
            .for_each(|(offset, weight)| hessian.add_outer(weight / square, offset, offset));
        weights[count + 1..].iter().map(|slope| slope / self.unit).collect()
    }

    fn features(&self, step: &[f64]) -> Vec<f64> {
        let squares = self.offsets.iter().map(|offset| half_square(dot(offset, step) / self.unit));
        squares.chain([1.0]).chain(step.iter().map(|x| x / self.unit)).collect()
    }

    /// Each point's Lagrange function at a step from the centre, and the share of the step that the points do not account for.
    pub fn lagrange_values(&self, step: &[f64]) -> (Vec<f64>, f64) {
        let features = self.features(step);
        let mut values = self.system.solve(features.clone());
        let own = half_square(dot(step, step) / (self.unit * self.unit));
        let novelty = 1.0 - dot(&features, &values) / own;
        values.truncate(self.offsets.len());
        (values, novelty)
    }

    /// The step of this length that best takes the place of a point. `admit` moves a step into the bounds.
    pub fn replacement(&self, point: usize, length: f64, admit: impl Fn(&mut [f64])) -> Vec<f64> {
        let count = self.offsets.len();
        let mut chosen = vec![0.0; count + 1 + self.offsets[0].len()];
        chosen[point] = 1.0;
        let function = self.system.solve(chosen);
        // A few steps of the power method turn towards the direction in which the function bends most.
        let mut bent = self.offsets[point].clone();
        for _ in 0..4 {
            let mut next = vec![0.0; bent.len()];
            let size = norm(&bent);
            self.offsets
                .iter()
                .zip(&function)
                .for_each(|(offset, weight)| add_scaled(&mut next, weight * dot(offset, &bent) / size, offset));
            bent = next;
        }
        let directions = self.offsets.iter().map(Vec::as_slice).chain([&function[count + 1..], &bent]);
        let steps = directions.filter(|direction| norm(direction).is_normal()).flat_map(|direction| {
            [length, -length].map(|length| {
                let mut step = direction.to_vec();
                scale(&mut step, length / norm(direction));
                admit(&mut step);
                (dot(&self.features(&step), &function).abs(), step)
            })
        });
        steps.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, step)| step).unwrap_or_default()
    }
}

fn half_square(x: f64) -> f64 {
    0.5 * x * x
}
