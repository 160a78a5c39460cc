//! Strictly convex quadratic programs, by the dual active-set method of Goldfarb and Idnani (1983).

use super::matrix::Matrix;
use super::vectors::{add_scaled, dot, largest, norm, nth, nth_mut};
use super::{Numbers, Store};
use fasi_lang::math::hypot_f64;

/// A limit is met if it is missed by less than this share of the terms that make it up.
const TOLERANCE: f64 = 1e-14;
/// A normal with less than this share of its squared length outside the active ones depends on them.
const DEPENDENT: f64 = 1e-22;
/// An equality that all but depends on the active limits repeats them, as the last of a network's balances does.
/// It is let be if it is missed by less than this share of the step, and this much of a long one: the errors of slopes and of values.
const REPEATING: f64 = 1e-12;
const REPEATING_MISS: [f64; 2] = [1e-6, 1e-13];

/// Minimise `gradient·d + dᵀ H d / 2` for `d` from `low` to `high`, with each row of `jacobian d` within its limits.
///
/// There are as many variables as `root` has rows, and lists may be longer.
#[derive(Clone)]
pub struct Qp {
    /// The Cholesky factor of `H`.
    pub root: Matrix,
    pub gradient: Numbers,
    pub low: Numbers,
    pub high: Numbers,
    pub jacobian: Numbers,
    pub floors: Numbers,
    pub ceilings: Numbers,
    /// The answer, and a multiplier for each row: above 0 at its ceiling, and below 0 at its floor.
    pub step: Numbers,
    pub multipliers: Numbers,
    /// The length of each row, and 1 for each that repeats others.
    lengths: Numbers,
    repeating: Numbers,
    /// A limit's normal in the active basis, and how the active multipliers shift as it is enforced.
    normal: Numbers,
    shifts: Numbers,
    active: ActiveSet,
}

/// One limit, as `sign * (row · d) >= sign * limit`. The variables are the first rows.
#[derive(Clone, Copy)]
struct Limit {
    row: usize,
    sign: f64,
}

/// The active limits with their factors: `basisᵀ normals = [triangle; 0]`, and `basis basisᵀ` is the inverse of `H`.
#[derive(Clone)]
struct ActiveSet {
    len: usize,
    rows: Numbers,
    signs: Numbers,
    multipliers: Numbers,
    basis: Matrix,
    triangle: Matrix,
}

impl Qp {
    /// With room for so many variables, elastic ones among them.
    pub fn blank(size: usize, rows: usize, store: &mut Store) -> Qp {
        Qp {
            root: Matrix::blank(size, store),
            gradient: store.take(size),
            low: store.take(size),
            high: store.take(size),
            jacobian: store.take(rows * size),
            floors: store.take(rows),
            ceilings: store.take(rows),
            step: store.take(size),
            multipliers: store.take(rows),
            lengths: store.take(rows),
            repeating: store.take(rows),
            normal: store.take(size),
            shifts: store.take(size),
            active: ActiveSet {
                len: 0,
                rows: store.take(size),
                signs: store.take(size),
                multipliers: store.take(size),
                basis: Matrix::blank(size, store),
                triangle: Matrix::blank(size, store),
            },
        }
    }

    fn size(&self) -> usize {
        self.root.rows
    }

    /// Gives false if the limits contradict each other.
    pub fn solve(&mut self) -> bool {
        let size = self.size();
        let step = &mut self.step[..size];
        step.iter_mut().zip(&self.gradient).for_each(|(step, slope)| *step = -slope);
        self.root.solve_lower(step);
        self.root.solve_transposed(step);
        for row in 0..self.lengths.len() {
            self.lengths[row] = norm(nth(&self.jacobian, size, row));
            self.multipliers[row] = 0.0;
            self.repeating[row] = 0.0;
        }
        self.active.len = 0;
        let mut turns = 0;
        let mut is_refined = true;
        loop {
            match self.most_missed() {
                None if is_refined => break,
                None => {
                    self.refine();
                    is_refined = true;
                }
                Some(limit) => {
                    if turns == 0 {
                        self.active.begin(&self.root);
                    }
                    turns += 1;
                    if turns > 8 * (size + self.lengths.len()) || !self.enforce(limit) {
                        return false;
                    }
                    is_refined = false;
                }
            }
        }
        for index in 0..self.active.len {
            let limit = self.active.limit(index);
            if limit.row < size {
                self.step[limit.row] = self.end(limit);
            } else {
                self.multipliers[limit.row - size] = -limit.sign * self.active.multipliers[index];
            }
        }
        self.step[..size].iter().all(|x| x.is_finite())
    }

    /// Lets each row that `d = 0` misses go on missing, at `weight` times half the square of the distance.
    pub fn make_elastic(&mut self, weight: f64) {
        let dims = self.size();
        let rows = self.lengths.len();
        let size = dims + (0..rows).filter(|row| self.is_missed_at_zero(*row)).count();
        spread_out(&mut self.root.cells, dims, dims, size);
        spread_out(&mut self.jacobian, rows, dims, size);
        self.root.rows = size;
        let mut added = dims;
        for row in 0..rows {
            if self.is_missed_at_zero(row) {
                let normal = nth_mut(&mut self.jacobian, size, row);
                let length = norm(&normal[..dims]);
                // A row with no slope cannot be helped, and must not stand in the way of the others.
                normal[added] = if length.is_normal() { length } else { 1.0 };
                self.root.column_mut(added).fill(0.0);
                *self.root.at_mut(added, added) = weight.sqrt();
                self.gradient[added] = 0.0;
                self.low[added] = f64::NEG_INFINITY;
                self.high[added] = f64::INFINITY;
                added += 1;
            }
        }
    }

    fn is_missed_at_zero(&self, row: usize) -> bool {
        self.floors[row] > 0.0 || self.ceilings[row] < 0.0
    }

    #[inline]
    fn end(&self, Limit { row, sign }: Limit) -> f64 {
        match (row < self.size(), sign < 0.0) {
            (true, false) => self.low[row],
            (true, true) => self.high[row],
            (false, false) => self.floors[row - self.size()],
            (false, true) => self.ceilings[row - self.size()],
        }
    }

    #[inline]
    fn times(&self, row: usize, vector: &[f64]) -> f64 {
        let size = self.size();
        if row < size { vector[row] } else { dot(nth(&self.jacobian, size, row - size), vector) }
    }

    /// By how much the step falls short of a limit.
    fn shortfall(&self, limit: Limit) -> f64 {
        limit.sign * (self.end(limit) - self.times(limit.row, &self.step))
    }

    /// The limit that is furthest away. A row with two limits goes before the others, since it seldom has to be dropped again.
    fn most_missed(&self) -> Option<Limit> {
        let size = self.size();
        let longest = largest(&self.step[..size]);
        let mut worst = None;
        let mut furthest = (false, 0.0);
        let mut consider = |row: usize, value: f64, [low, high]: [f64; 2], length: f64, is_repeating: bool| {
            let (sign, miss) = if value < low { (1.0, low - value) } else { (-1.0, value - high) };
            if miss > TOLERANCE * longest * length {
                let urgency = (row >= size && (high - low).is_finite(), miss / length);
                let is_let_be = is_repeating && miss <= allowed_miss(longest) * length;
                if urgency > furthest && !is_let_be && !self.active.has(row) {
                    furthest = urgency;
                    worst = Some(Limit { row, sign });
                }
            }
        };
        for (row, length) in self.lengths.iter().enumerate() {
            let value = dot(nth(&self.jacobian, size, row), &self.step);
            consider(size + row, value, [self.floors[row], self.ceilings[row]], *length, self.repeating[row] != 0.0);
        }
        (0..size).for_each(|row| consider(row, self.step[row], [self.low[row], self.high[row]], 1.0, false));
        worst
    }

    /// Whether a limit is an equality that the step all but meets.
    fn may_repeat(&self, limit: Limit, shortfall: f64) -> bool {
        limit.row.checked_sub(self.size()).is_some_and(|row| {
            self.floors[row] == self.ceilings[row]
                && shortfall <= allowed_miss(largest(&self.step[..self.size()])) * self.lengths[row]
        })
    }

    /// Moves the step until it meets a limit, and drops the active limits that no longer hold it back.
    /// Gives false if it cannot be met.
    fn enforce(&mut self, limit: Limit) -> bool {
        let size = self.size();
        let mut multiplier = 0.0;
        let at_first = self.active.len;
        loop {
            let count = self.active.len;
            for index in 0..size {
                self.normal[index] = limit.sign * self.times(limit.row, self.active.basis.column(index));
            }
            let normal = &self.normal[..size];
            let freedom = dot(&normal[count..], &normal[count..]);
            let whole = dot(normal, normal);
            let shortfall = self.shortfall(limit);
            if count == at_first && freedom <= REPEATING * whole && self.may_repeat(limit, shortfall) {
                self.repeating[limit.row - size] = 1.0;
                return true;
            }
            let shifts = &mut self.shifts[..count];
            shifts.copy_from_slice(&normal[..count]);
            self.active.solve(shifts);
            let is_free = freedom > DEPENDENT * whole;
            let mut length = if is_free { shortfall / freedom } else { f64::INFINITY };
            let mut blocking = None;
            for (index, shift) in shifts.iter().enumerate() {
                let room = self.active.multipliers[index] / shift;
                if *shift > 0.0 && room < length {
                    length = room;
                    blocking = Some(index);
                }
            }
            if !length.is_finite() {
                return false;
            }
            if is_free {
                for (index, part) in normal.iter().enumerate().skip(count) {
                    add_scaled(&mut self.step, length * part, self.active.basis.column(index));
                }
            }
            self.active.multipliers.iter_mut().zip(&*shifts).for_each(|(other, shift)| *other -= length * shift);
            multiplier += length;
            match blocking {
                Some(index) => self.active.remove(index),
                None => {
                    self.active.add(limit, multiplier, &mut self.normal[..size]);
                    return true;
                }
            }
        }
    }

    /// Takes out the rounding that a long way from the free minimum has left in the active limits.
    fn refine(&mut self) {
        for index in 0..self.active.len {
            let column = self.active.triangle.column(index);
            let shortfall = self.shortfall(self.active.limit(index));
            self.shifts[index] = (shortfall - dot(&self.shifts[..index], column)) / column[index];
        }
        for index in 0..self.active.len {
            add_scaled(&mut self.step, self.shifts[index], self.active.basis.column(index));
        }
    }
}

/// Lengthens each of some vectors that lie one after another, with zeros.
fn spread_out(vectors: &mut [f64], count: usize, old_len: usize, new_len: usize) {
    for vector in (0..count).rev() {
        for index in (0..new_len).rev() {
            vectors[vector * new_len + index] = if index < old_len { vectors[vector * old_len + index] } else { 0.0 };
        }
    }
}

/// How far an equality that repeats others may be missed, over the length of its normal.
fn allowed_miss(longest_step: f64) -> f64 {
    REPEATING_MISS[0] * longest_step + REPEATING_MISS[1]
}

/// The cosine and sine that rotate `b` into `a`.
fn rotation(a: f64, b: f64) -> [f64; 2] {
    let square = a * a + b * b;
    let length = if square.is_normal() { square.sqrt() } else { hypot_f64(a, b) };
    [a / length, b / length]
}

fn rotate(vector: &mut [f64], first: usize, [cos, sin]: [f64; 2]) {
    let (a, b) = (vector[first], vector[first + 1]);
    vector[first] = cos * a + sin * b;
    vector[first + 1] = cos * b - sin * a;
}

impl ActiveSet {
    fn begin(&mut self, root: &Matrix) {
        self.triangle.rows = root.rows;
        self.basis.set_diagonal(root.rows, 1.0);
        (0..root.rows).for_each(|column| root.solve_transposed(&mut self.basis.column_mut(column)[..=column]));
    }

    fn limit(&self, index: usize) -> Limit {
        Limit { row: self.rows[index] as usize, sign: self.signs[index] }
    }

    fn has(&self, row: usize) -> bool {
        self.rows[..self.len].contains(&(row as f64))
    }

    fn solve(&self, vector: &mut [f64]) {
        for index in (0..self.len).rev() {
            let column = self.triangle.column(index);
            vector[index] /= column[index];
            let factor = -vector[index];
            add_scaled(&mut vector[..index], factor, column);
        }
    }

    /// `normal` is the limit's, in the basis.
    fn add(&mut self, limit: Limit, multiplier: f64, normal: &mut [f64]) {
        for index in (self.len..normal.len() - 1).rev() {
            if normal[index + 1] != 0.0 {
                let turn = rotation(normal[index], normal[index + 1]);
                rotate(normal, index, turn);
                self.basis.rotate_columns(index, turn);
            }
        }
        self.rows[self.len] = limit.row as f64;
        self.signs[self.len] = limit.sign;
        self.multipliers[self.len] = multiplier;
        self.triangle.column_mut(self.len).copy_from_slice(normal);
        self.len += 1;
    }

    fn remove(&mut self, removed: usize) {
        self.len -= 1;
        for index in removed..self.len {
            self.rows[index] = self.rows[index + 1];
            self.signs[index] = self.signs[index + 1];
            self.multipliers[index] = self.multipliers[index + 1];
            (0..self.triangle.rows)
                .for_each(|row| *self.triangle.at_mut(row, index) = self.triangle.at(row, index + 1));
        }
        for index in removed..self.len {
            let turn = rotation(self.triangle.at(index, index), self.triangle.at(index + 1, index));
            (index..self.len).for_each(|column| rotate(self.triangle.column_mut(column), index, turn));
            self.basis.rotate_columns(index, turn);
        }
    }
}
