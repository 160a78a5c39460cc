//! A quadratic program that borrows its parts, for a solver that poses many at each step.

use crate::algorithms::host::matrix::Matrix;
use crate::algorithms::portable::{Qp, Store};

/// Minimise `gradient·d + dᵀ H d / 2` for `d` from `low` to `high`, with each row of `jacobian d` within its limits.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub gradient: &'a [f64],
    pub low: &'a [f64],
    pub high: &'a [f64],
    pub jacobian: &'a [f64],
    pub limits: &'a [[f64; 2]],
}

pub struct Minimiser {
    pub step: Vec<f64>,
    /// One for each row: above 0 at its upper limit, and below 0 at its lower.
    pub multipliers: Vec<f64>,
}

impl Program<'_> {
    /// `root` is the Cholesky factor of `H`. `None` means that the limits contradict each other.
    pub fn solve(&self, root: &Matrix) -> Option<Minimiser> {
        self.minimiser(self.posed(root, 0))
    }

    /// As [`Qp::make_elastic`] has it.
    pub fn solve_elastic(&self, root: &Matrix, weight: f64) -> Option<Minimiser> {
        let mut qp = self.posed(root, self.limits.len());
        qp.make_elastic(weight);
        self.minimiser(qp)
    }

    fn posed(&self, root: &Matrix, spare_variables: usize) -> Qp {
        let dims = self.gradient.len();
        let mut qp = Qp::blank(dims + spare_variables, self.limits.len(), &mut Store::default());
        qp.root.set_to(root);
        qp.gradient[..dims].copy_from_slice(self.gradient);
        qp.low[..dims].copy_from_slice(self.low);
        qp.high[..dims].copy_from_slice(self.high);
        qp.jacobian[..self.jacobian.len()].copy_from_slice(self.jacobian);
        (qp.floors, qp.ceilings) = self.limits.iter().map(|[floor, ceiling]| (floor, ceiling)).unzip();
        qp
    }

    fn minimiser(&self, mut qp: Qp) -> Option<Minimiser> {
        qp.solve().then(|| Minimiser { step: qp.step[..self.gradient.len()].to_vec(), multipliers: qp.multipliers })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algorithms::host::matrix::{add_scaled, dot};
    use fasi_lang::random::Rng;

    #[test]
    fn random_programs_are_solved_to_their_kkt_conditions() {
        let mut rng = Rng::new(1);
        let mut active_rows = 0;
        for _ in 0..300 {
            let dims = 1 + rng.below(7) as usize;
            let rows = rng.below(9) as usize;
            let mut draw = |count: usize| -> Vec<f64> { (0..count).map(|_| 2.0 * rng.f64() - 1.0).collect() };
            let mut hessian = Matrix::diagonal(dims, 1e-3);
            draw(dims * dims).chunks(dims).for_each(|column| hessian.add_outer(1.0, column, column));
            let (gradient, jacobian, inside) = (draw(dims), draw(rows * dims), draw(dims));
            // The first row is an equality, and `inside` meets every limit.
            let around =
                |(row, normal): (usize, &[f64])| [-0.1, 0.02].map(|side| dot(normal, &inside) + side * row as f64);
            let limits: Vec<[f64; 2]> = jacobian.chunks(dims).enumerate().map(around).collect();
            let (low, high) = (vec![-1.0; dims], vec![1.0; dims]);
            let program = Program { gradient: &gradient, low: &low, high: &high, jacobian: &jacobian, limits: &limits };
            let Minimiser { step, multipliers } = program.solve(&hessian.clone().cholesky().unwrap()).unwrap();
            let mut slope = hessian.times(&step);
            add_scaled(&mut slope, 1.0, &gradient);
            for ((normal, [low, high]), multiplier) in jacobian.chunks(dims).zip(limits).zip(multipliers) {
                let value = dot(normal, &step);
                assert!((low - 1e-9..=high + 1e-9).contains(&value));
                assert!(multiplier * (value - if multiplier > 0.0 { high } else { low }) > -1e-9);
                add_scaled(&mut slope, multiplier, normal);
                active_rows += usize::from(multiplier != 0.0);
            }
            for (x, slope) in step.iter().zip(slope) {
                assert!(x.abs() <= 1.0 && (slope.abs() < 1e-8 || *x == -slope.signum()), "{x} {slope}");
            }
        }
        assert!(active_rows > 300);
    }

    #[test]
    fn limits_that_contradict_each_other_are_met_half_way_if_they_are_elastic() {
        let limits = [[1.0, f64::INFINITY], [f64::NEG_INFINITY, -3.0]];
        let program = Program { gradient: &[0.0], low: &[-9.0], high: &[9.0], jacobian: &[1.0, 1.0], limits: &limits };
        let root = Matrix::diagonal(1, 1.0);
        assert!(program.solve(&root).is_none());
        approx::assert_abs_diff_eq!(program.solve_elastic(&root, 1e8).unwrap().step[0], -1.0, epsilon = 1e-6);
    }
}
