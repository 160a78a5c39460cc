//! Matrices, and what can be done to them in place. `host/matrix.rs` has what allocates.

use super::vectors::{add_scaled, dot, nth, nth_mut, scale};
use super::{Numbers, Store};
use serde::{Deserialize, Serialize};

/// The cells lie column by column. A square one may have more cells than it uses.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Matrix {
    pub rows: usize,
    pub cells: Numbers,
}

impl Matrix {
    pub fn blank(size: usize, store: &mut Store) -> Matrix {
        Matrix { rows: size, cells: store.take(size * size) }
    }

    #[inline]
    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.cells[column * self.rows + row]
    }

    #[inline]
    pub fn at_mut(&mut self, row: usize, column: usize) -> &mut f64 {
        &mut self.cells[column * self.rows + row]
    }

    #[inline]
    pub fn column(&self, column: usize) -> &[f64] {
        nth(&self.cells, self.rows, column)
    }

    #[inline]
    pub fn column_mut(&mut self, column: usize) -> &mut [f64] {
        nth_mut(&mut self.cells, self.rows, column)
    }

    /// Becomes a multiple of the identity.
    pub fn set_diagonal(&mut self, size: usize, value: f64) {
        self.rows = size;
        self.cells[..size * size].fill(0.0);
        (0..size).for_each(|index| *self.at_mut(index, index) = value);
    }

    /// Becomes a copy of a square matrix.
    pub fn set_to(&mut self, other: &Matrix) {
        self.rows = other.rows;
        let len = other.rows * other.rows;
        self.cells[..len].copy_from_slice(&other.cells[..len]);
    }

    pub fn multiply(&self, vector: &[f64], product: &mut [f64]) {
        product.fill(0.0);
        vector.iter().enumerate().for_each(|(index, x)| add_scaled(product, *x, self.column(index)));
    }

    /// `vᵀ M v`.
    pub fn form(&self, vector: &[f64]) -> f64 {
        vector.iter().enumerate().map(|(index, x)| x * dot(self.column(index), vector)).sum()
    }

    pub fn largest_on_diagonal(&self) -> f64 {
        (0..self.rows).map(|index| self.at(index, index)).fold(0.0, f64::max)
    }

    /// Applies a plane rotation to a column and the one after it.
    #[inline]
    pub fn rotate_columns(&mut self, first: usize, [cos, sin]: [f64; 2]) {
        let (left, right) = self.cells[first * self.rows..][..2 * self.rows].split_at_mut(self.rows);
        for (a, b) in left.iter_mut().zip(right) {
            (*a, *b) = (cos * *a + sin * *b, cos * *b - sin * *a);
        }
    }

    /// Adds `factor a bᵀ`.
    pub fn add_outer(&mut self, factor: f64, a: &[f64], b: &[f64]) {
        b.iter().enumerate().for_each(|(index, b)| add_scaled(self.column_mut(index), factor * b, a));
    }

    /// Becomes the lower triangle `L` for which `L Lᵀ` was this matrix. Gives false if that was not positive definite.
    pub fn factorise(&mut self) -> bool {
        let size = self.rows;
        for index in 0..size {
            let (done, rest) = self.cells.split_at_mut(index * size);
            rest[..index].fill(0.0);
            let column = &mut rest[index..size];
            for earlier in 0..index {
                let earlier = &nth(done, size, earlier)[index..];
                add_scaled(column, -earlier[0], earlier);
            }
            let pivot = column[0].sqrt();
            if !pivot.is_normal() {
                return false;
            }
            scale(column, pivot.recip());
        }
        true
    }

    /// Solves `L x = b` in place, for a lower triangle.
    pub fn solve_lower(&self, vector: &mut [f64]) {
        for index in 0..self.rows {
            let column = self.column(index);
            vector[index] /= column[index];
            let (known, rest) = vector.split_at_mut(index + 1);
            add_scaled(rest, -known[index], &column[index + 1..]);
        }
    }

    /// Solves `Lᵀ x = b` in place, for a lower triangle. A short vector stands for one that goes on with zeros.
    pub fn solve_transposed(&self, vector: &mut [f64]) {
        for index in (0..vector.len()).rev() {
            let column = self.column(index);
            vector[index] = (vector[index] - dot(&vector[index + 1..], &column[index + 1..])) / column[index];
        }
    }
}
