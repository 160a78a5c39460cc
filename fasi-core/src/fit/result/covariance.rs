//! The inverse of `JᵀJ`, kept as its factors, and which parameters it can say nothing of.

use crate::fit::templates::double::{cell, include, norm_and_pull};
use fasi_lang::math::pow_f64;

/// A variance that falls by more than this share under four times the ridge comes from the ridge, and not from the data.
const FROM_THE_RIDGE: f64 = 0.1;

/// `JᵀJ = UᵀDU` for the parameters that move. One that does not has an infinite entry in `D`, and so no variance.
#[derive(Clone)]
pub struct Factors {
    dims: usize,
    cells: Vec<f64>,
}

impl Factors {
    pub fn new(dims: usize, triangle: impl Iterator<Item = f64>) -> Factors {
        Factors { dims, cells: triangle.collect() }
    }

    /// A parameter's entries in the diagonal of `JᵀJ` and in `Jᵀr`.
    pub fn norm_and_pull(&self, dim: usize) -> (f64, f64) {
        norm_and_pull(&self.cells, dim, self.dims)
    }

    /// Takes out the parameters that do not move.
    pub fn hold(&mut self, is_held: impl Fn(usize) -> bool) {
        let dims = self.dims;
        let whole = std::mem::replace(&mut self.cells, vec![0.0; cell(dims, dims)]);
        for pivot in 0..dims {
            let entry = |column: usize| match column {
                _ if column < pivot || column == dims || is_held(column) => 0.0,
                _ if column == pivot => 1.0,
                _ => whole[cell(pivot, column)],
            };
            include(&mut self.cells, &mut Vec::from_iter((0..=dims).map(entry)), whole[cell(pivot, pivot)], pivot);
        }
        (0..dims).filter(|dim| is_held(*dim)).for_each(|dim| self.cells[cell(dim, dim)] = f64::INFINITY);
    }

    /// The same with this share added to each entry of the diagonal.
    fn with_ridge(&self, share: f64, norms: &[f64]) -> Factors {
        let mut ridged = self.clone();
        let held: Vec<usize> = (0..self.dims).filter(|dim| self.cells[cell(*dim, *dim)].is_infinite()).collect();
        held.iter().for_each(|dim| ridged.cells[cell(*dim, *dim)] = 0.0);
        for (dim, norm) in norms.iter().enumerate().filter(|(dim, _)| !held.contains(dim)) {
            let mut row = vec![0.0; self.dims + 1];
            row[dim] = 1.0;
            include(&mut ridged.cells, &mut row, share * norm, dim);
        }
        held.iter().for_each(|dim| ridged.cells[cell(*dim, *dim)] = f64::INFINITY);
        ridged
    }

    /// Solves `Uᵀw = slopes` in place, for slopes that are zero before `first`.
    fn whiten(&self, slopes: &mut [f64], first: usize) {
        for column in first + 1..self.dims {
            let above = &self.cells[cell(first, column)..cell(column, column)];
            slopes[column] -= above.iter().zip(&slopes[first..column]).map(|(entry, known)| entry * known).sum::<f64>();
        }
    }

    fn product(&self, a: &[f64], b: &[f64], first: usize) -> f64 {
        (first..self.dims).map(|dim| a[dim] * b[dim] / self.cells[cell(dim, dim)]).sum()
    }

    /// The variance of a quantity that has these slopes, which are overwritten.
    pub fn variance_of(&self, slopes: &mut [f64]) -> f64 {
        self.whiten(slopes, 0);
        self.product(slopes, slopes, 0)
    }

    /// The variance of each parameter.
    pub fn variances(&self) -> Vec<f64> {
        // Each solve needs only the entries from its own on, so the results can take the places before them.
        let mut numbers = vec![0.0; self.dims];
        for dim in 0..self.dims {
            numbers[dim..].fill(0.0);
            numbers[dim] = 1.0;
            self.whiten(&mut numbers, dim);
            numbers[dim] = self.product(&numbers, &numbers, dim);
        }
        numbers
    }

    /// The whole inverse.
    pub fn inverse(&self) -> Vec<Vec<f64>> {
        let whitened = |dim: usize| {
            let mut unit = vec![0.0; self.dims];
            unit[dim] = 1.0;
            self.whiten(&mut unit, dim);
            unit
        };
        let rows: Vec<_> = (0..self.dims).map(whitened).collect();
        rows.iter().map(|a| rows.iter().map(|b| self.product(a, b, 0)).collect()).collect()
    }

    /// Gives each parameter's variance, which is infinite if others can make up for any change in it.
    ///
    /// `JᵀJ` is then singular, and gains a ridge just above its rounding errors, so that the other variances hold.
    pub fn settle(&mut self, norms: &[f64], epsilon: f64) -> Vec<f64> {
        let variances = self.variances();
        if variances.iter().zip(norms).all(|(variance, norm)| variance * norm * epsilon < 1.0) {
            return variances;
        }
        let share = pow_f64(epsilon, 1.6);
        let stiffer = self.with_ridge(4.0 * share, norms).variances();
        *self = self.with_ridge(share, norms);
        let judged = |(variance, stiffer): (f64, f64)| {
            if stiffer >= (1.0 - FROM_THE_RIDGE) * variance { variance } else { f64::INFINITY }
        };
        self.variances().into_iter().zip(stiffer).map(judged).collect()
    }
}
