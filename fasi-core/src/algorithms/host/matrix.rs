//! The little linear algebra that CMA-ES and the local solvers need. A crate for it would be a quarter of a cold build.

pub use crate::algorithms::portable::matrix::Matrix;
pub use crate::algorithms::portable::vectors::{add_scaled, dot, largest, norm, scale};
use crate::stored::{portfolio as stored, stored_as};

pub fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

stored_as!(struct Matrix => stored::Matrix { rows, cells });

impl Matrix {
    /// `cell` takes a row and a column.
    pub fn from_fn(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Matrix {
        let mut cells = Vec::with_capacity(rows * columns);
        (0..columns).for_each(|column| cells.extend((0..rows).map(|row| cell(row, column))));
        Matrix { rows, cells }
    }

    pub fn diagonal(size: usize, value: f64) -> Matrix {
        let mut cells = vec![0.0; size * size];
        cells.iter_mut().step_by(size + 1).for_each(|cell| *cell = value);
        Matrix { rows: size, cells }
    }

    #[inline]
    pub fn columns(&self) -> std::slice::ChunksExact<'_, f64> {
        self.cells.chunks_exact(self.rows)
    }

    pub fn scale(&mut self, factor: f64) {
        scale(&mut self.cells, factor);
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.rows];
        self.multiply(vector, &mut product);
        product
    }

    /// The sum of this matrix and a diagonal one.
    pub fn plus_diagonal(&self, entry: impl Fn(usize) -> f64) -> Matrix {
        let mut sum = self.clone();
        (0..self.rows).for_each(|index| *sum.at_mut(index, index) += entry(index));
        sum
    }

    pub fn add_scaled(&mut self, factor: f64, other: &Matrix) {
        add_scaled(&mut self.cells, factor, &other.cells);
    }

    pub fn times_matrix(&self, other: &Matrix) -> Matrix {
        Matrix { rows: self.rows, cells: other.columns().flat_map(|column| self.times(column)).collect() }
    }

    /// The lower triangle `L` for which `L Lᵀ` is this matrix, if it is positive definite.
    pub fn cholesky(mut self) -> Option<Matrix> {
        self.factorise().then_some(self)
    }
}

/// The factors of a square matrix, by Gaussian elimination with partial pivoting.
pub struct Lu {
    factors: Matrix,
    pivots: Vec<usize>,
}

impl Lu {
    /// `None` if the matrix is singular.
    pub fn new(mut factors: Matrix) -> Option<Lu> {
        let size = factors.rows;
        let mut pivots = Vec::with_capacity(size);
        for index in 0..size {
            let magnitude = |row: &usize| factors.at(*row, index).abs();
            let pivot = (index..size).max_by(|a, b| magnitude(a).total_cmp(&magnitude(b)))?;
            pivots.push(pivot);
            factors.cells.chunks_exact_mut(size).for_each(|column| column.swap(index, pivot));
            let (done, rest) = factors.cells.split_at_mut((index + 1) * size);
            let (above, below) = done[index * size..].split_at_mut(index + 1);
            scale(below, Some(above[index].recip()).filter(|factor| factor.is_normal())?);
            for column in rest.chunks_exact_mut(size) {
                let factor = -column[index];
                add_scaled(&mut column[index + 1..], factor, below);
            }
        }
        Some(Lu { factors, pivots })
    }

    pub fn solve(&self, mut vector: Vec<f64>) -> Vec<f64> {
        self.pivots.iter().enumerate().for_each(|(index, pivot)| vector.swap(index, *pivot));
        for (index, column) in self.factors.columns().enumerate() {
            let factor = -vector[index];
            add_scaled(&mut vector[index + 1..], factor, &column[index + 1..]);
        }
        for (index, column) in self.factors.columns().enumerate().rev() {
            vector[index] /= column[index];
            let factor = -vector[index];
            add_scaled(&mut vector[..index], factor, column);
        }
        vector
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_factor_multiplies_back() {
        let size = 9;
        let mut rng = fasi_lang::random::Rng::stream(1, 0, 0);
        let mut matrix = Matrix::diagonal(size, 1e-3);
        for column in Matrix::from_fn(size, size, |_, _| rng.f64() - 0.5).columns() {
            matrix.add_outer(1.0, column, column);
        }
        let lower = matrix.clone().cholesky().unwrap();
        let product = lower.times_matrix(&Matrix::from_fn(size, size, |row, column| lower.at(column, row)));
        approx::assert_abs_diff_eq!(product.cells[..], matrix.cells[..], epsilon = 1e-14);
    }

    #[test]
    fn elimination_solves_a_system_that_needs_pivots() {
        let mut rng = fasi_lang::random::Rng::stream(2, 0, 0);
        let matrix = Matrix::from_fn(11, 11, |row, column| if row == column { 0.0 } else { rng.f64() - 0.5 });
        let known: Vec<f64> = (0..11).map(f64::from).collect();
        let found = Lu::new(matrix.clone()).unwrap().solve(matrix.times(&known));
        approx::assert_abs_diff_eq!(found[..], known[..], epsilon = 1e-10);
        assert!(Lu::new(Matrix::from_fn(2, 2, |_, _| 1.0)).is_none());
    }

    #[test]
    fn only_a_positive_definite_matrix_has_a_factor() {
        for off_diagonal in [1.0, 2.0, f64::NAN, f64::INFINITY] {
            assert!(
                Matrix::from_fn(2, 2, |row, column| if row == column { 1.0 } else { off_diagonal })
                    .cholesky()
                    .is_none()
            );
        }
    }
}
