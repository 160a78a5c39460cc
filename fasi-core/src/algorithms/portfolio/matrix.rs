//! The little linear algebra that CMA-ES and BFGS need. A crate for it would be a quarter of a cold build.

use crate::stored::{portfolio as stored, stored_as};

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

pub fn scale(vector: &mut [f64], factor: f64) {
    vector.iter_mut().for_each(|x| *x *= factor);
}

pub fn add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, x)| *sum += factor * x);
}

/// The cells lie column by column.
#[derive(Clone)]
pub struct Matrix {
    rows: usize,
    cells: Vec<f64>,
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
        Matrix::from_fn(size, size, |row, column| if row == column { value } else { 0.0 })
    }

    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.cells[column * self.rows + row]
    }

    pub fn columns(&self) -> std::slice::ChunksExact<'_, f64> {
        self.cells.chunks_exact(self.rows)
    }

    pub fn scale(&mut self, factor: f64) {
        scale(&mut self.cells, factor);
    }

    pub fn times(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.rows];
        self.columns().zip(vector).for_each(|(column, x)| add_scaled(&mut product, *x, column));
        product
    }

    pub fn times_matrix(&self, other: &Matrix) -> Matrix {
        Matrix { rows: self.rows, cells: other.columns().flat_map(|column| self.times(column)).collect() }
    }

    /// Adds `factor a bᵀ`.
    pub fn add_outer(&mut self, factor: f64, a: &[f64], b: &[f64]) {
        self.cells.chunks_exact_mut(self.rows).zip(b).for_each(|(column, b)| add_scaled(column, factor * b, a));
    }

    /// The lower triangle `L` for which `L Lᵀ` is this matrix, if it is positive definite.
    pub fn cholesky(&self) -> Option<Matrix> {
        let size = self.rows;
        let mut lower =
            Matrix::from_fn(size, size, |row, column| if row < column { 0.0 } else { self.at(row, column) });
        for index in 0..size {
            let (done, rest) = lower.cells.split_at_mut(index * size);
            let column = &mut rest[index..size];
            done.chunks_exact(size).for_each(|earlier| add_scaled(column, -earlier[index], &earlier[index..]));
            let pivot = Some(column[0].sqrt()).filter(|pivot| pivot.is_normal())?;
            scale(column, pivot.recip());
        }
        Some(lower)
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
        let lower = matrix.cholesky().unwrap();
        let product = lower.times_matrix(&Matrix::from_fn(size, size, |row, column| lower.at(column, row)));
        approx::assert_abs_diff_eq!(product.cells[..], matrix.cells[..], epsilon = 1e-14);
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
