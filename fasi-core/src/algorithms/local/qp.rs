//! Strictly convex quadratic programs, by the dual active-set method of Goldfarb and Idnani (1983).

use crate::algorithms::host::matrix::{Matrix, add_scaled, dot, largest, norm};

/// A limit is met if it is missed by less than this share of the terms that make it up.
const TOLERANCE: f64 = 1e-14;
/// A normal with less than this share of its squared length outside the active ones depends on them.
const DEPENDENT: f64 = 1e-22;
/// An equality that all but depends on the active limits repeats them, as the last of a network's balances does.
/// It is let be if it is missed by less than this share of the step, and this much of a long one: the errors of slopes and of values.
const REPEATING: f64 = 1e-12;
const REPEATING_MISS: [f64; 2] = [1e-6, 1e-13];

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

/// One limit, as `sign * (row · d) >= sign * limit`. The variables are the first rows.
#[derive(Clone, Copy)]
struct Limit {
    row: usize,
    sign: f64,
    multiplier: f64,
}

/// The active limits with their factors: `basisᵀ normals = [triangle; 0]`, and `basis basisᵀ` is the inverse of `H`.
struct ActiveSet {
    limits: Vec<Limit>,
    basis: Matrix,
    /// Column by column, each as long as the variables are many.
    triangle: Vec<Vec<f64>>,
}

impl Program<'_> {
    /// `root` is the Cholesky factor of `H`. `None` means that the limits contradict each other.
    pub fn solve(&self, root: &Matrix) -> Option<Minimiser> {
        let dims = self.gradient.len();
        let mut step: Vec<f64> = self.gradient.iter().map(|slope| -slope).collect();
        root.solve_lower(&mut step);
        root.solve_transposed(&mut step);
        let mut multipliers = vec![0.0; self.limits.len()];
        let lengths: Vec<f64> = self.jacobian.chunks_exact(dims).map(norm).collect();
        let mut repeating = Vec::new();
        let mut missed = self.most_missed(&step, &lengths, &[], &repeating);
        if missed.is_some() {
            let mut active = ActiveSet::new(root, dims);
            let mut shifts = Vec::with_capacity(dims);
            for _ in 0..8 * (dims + self.limits.len()) {
                let Some(limit) = missed else { break };
                if self.repeats(&limit, &active, &step, &lengths) {
                    repeating.push(limit.row);
                } else {
                    self.enforce(limit, &mut active, &mut step, &mut shifts)?;
                }
                missed = self.most_missed(&step, &lengths, &active.limits, &repeating).or_else(|| {
                    self.refine(&active, &mut step);
                    self.most_missed(&step, &lengths, &active.limits, &repeating)
                });
            }
            for limit in active.limits {
                match limit.row.checked_sub(dims) {
                    Some(row) => multipliers[row] = -limit.sign * limit.multiplier,
                    None => step[limit.row] = self.ends(limit.row)[usize::from(limit.sign < 0.0)],
                }
            }
        }
        (missed.is_none() && step.iter().all(|x| x.is_finite())).then_some(Minimiser { step, multipliers })
    }

    /// Lets each row that `d = 0` misses go on missing, at `weight` times half the square of the distance.
    pub fn solve_elastic(&self, root: &Matrix, weight: f64) -> Option<Minimiser> {
        let dims = self.gradient.len();
        let is_missed = |row: &usize| self.limits[*row][0] > 0.0 || self.limits[*row][1] < 0.0;
        let elastic: Vec<usize> = (0..self.limits.len()).filter(is_missed).collect();
        let size = dims + elastic.len();
        let root = Matrix::from_fn(size, size, |row, column| match row.max(column) < dims {
            true => root.at(row, column),
            false => f64::from(row == column) * weight.sqrt(),
        });
        let extended = |part: &[f64], rest: f64| [part, &vec![rest; elastic.len()]].concat();
        let mut jacobian = Vec::with_capacity(size * self.limits.len());
        for (row, normal) in self.jacobian.chunks_exact(dims).enumerate() {
            // A row with no slope cannot be helped, and must not stand in the way of the others.
            let length = Some(norm(normal)).filter(|length| length.is_normal()).unwrap_or(1.0);
            jacobian.extend(normal);
            jacobian.extend(elastic.iter().map(|other| f64::from(*other == row) * length));
        }
        let program = Program {
            gradient: &extended(self.gradient, 0.0),
            low: &extended(self.low, f64::NEG_INFINITY),
            high: &extended(self.high, f64::INFINITY),
            jacobian: &jacobian,
            limits: self.limits,
        };
        let mut found = program.solve(&root)?;
        found.step.truncate(dims);
        Some(found)
    }

    #[inline]
    fn ends(&self, row: usize) -> [f64; 2] {
        row.checked_sub(self.gradient.len()).map_or_else(|| [self.low[row], self.high[row]], |row| self.limits[row])
    }

    #[inline]
    fn times(&self, row: usize, vector: &[f64]) -> f64 {
        let dims = vector.len();
        row.checked_sub(dims).map_or_else(|| vector[row], |row| dot(vector, &self.jacobian[row * dims..]))
    }

    /// By how much a step falls short of a limit.
    fn shortfall(&self, limit: &Limit, step: &[f64]) -> f64 {
        limit.sign * (self.ends(limit.row)[usize::from(limit.sign < 0.0)] - self.times(limit.row, step))
    }

    /// The limit that is furthest away. A row with two limits goes before the others, since it seldom has to be dropped again.
    fn most_missed(&self, step: &[f64], lengths: &[f64], active: &[Limit], repeating: &[usize]) -> Option<Limit> {
        let dims = step.len();
        let tolerance = TOLERANCE * largest(step);
        let mut worst = None;
        let mut furthest = (false, 0.0);
        let mut consider = |row: usize, value: f64, [low, high]: [f64; 2], length: f64| {
            let (sign, miss) = if value < low { (1.0, low - value) } else { (-1.0, value - high) };
            if miss > tolerance * length {
                let urgency = (row >= dims && (high - low).is_finite(), miss / length);
                let is_let_be = || repeating.contains(&row) && miss <= allowed_miss(step) * length;
                if urgency > furthest && active.iter().all(|limit| limit.row != row) && !is_let_be() {
                    furthest = urgency;
                    worst = Some(Limit { row, sign, multiplier: 0.0 });
                }
            }
        };
        for (row, ((normal, limits), length)) in
            self.jacobian.chunks_exact(dims).zip(self.limits).zip(lengths).enumerate()
        {
            consider(dims + row, dot(normal, step), *limits, *length);
        }
        for (row, ((x, low), high)) in step.iter().zip(self.low).zip(self.high).enumerate() {
            consider(row, *x, [*low, *high], 1.0);
        }
        worst
    }

    /// Whether a limit is an equality that the active ones already hold, but for rounding.
    fn repeats(&self, limit: &Limit, active: &ActiveSet, step: &[f64], lengths: &[f64]) -> bool {
        let [low, high] = self.ends(limit.row);
        let is_near = |row: usize| self.shortfall(limit, step) <= allowed_miss(step) * lengths[row];
        if low != high || !limit.row.checked_sub(step.len()).is_some_and(is_near) {
            return false;
        }
        let normal: Vec<f64> = active.basis.columns().map(|column| self.times(limit.row, column)).collect();
        let free = &normal[active.limits.len()..];
        dot(free, free) <= REPEATING * dot(&normal, &normal)
    }

    /// Moves the step until it meets a limit, and drops the active limits that no longer hold it back.
    fn enforce(&self, mut limit: Limit, active: &mut ActiveSet, step: &mut [f64], shifts: &mut Vec<f64>) -> Option<()> {
        loop {
            let count = active.limits.len();
            let normal: Vec<f64> =
                active.basis.columns().map(|column| limit.sign * self.times(limit.row, column)).collect();
            shifts.clear();
            shifts.extend(&normal[..count]);
            active.solve(shifts);
            let freedom = dot(&normal[count..], &normal[count..]);
            let is_free = freedom > DEPENDENT * dot(&normal, &normal);
            let full = if is_free { self.shortfall(&limit, step) / freedom } else { f64::INFINITY };
            let blocking = (0..count).filter(|index| shifts[*index] > 0.0);
            let blocking = blocking.map(|index| (index, active.limits[index].multiplier / shifts[index]));
            let blocking = blocking.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, length)| *length < full);
            let length = Some(blocking.map_or(full, |(_, length)| length)).filter(|length| length.is_finite())?;
            if is_free {
                (count..step.len())
                    .for_each(|index| add_scaled(step, length * normal[index], active.basis.column(index)));
            }
            active.limits.iter_mut().zip(&*shifts).for_each(|(other, shift)| other.multiplier -= length * shift);
            limit.multiplier += length;
            match blocking {
                Some((index, _)) => active.remove(index),
                None => {
                    active.add(limit, normal);
                    return Some(());
                }
            }
        }
    }

    /// Takes out the rounding that a long way from the free minimum has left in the active limits.
    fn refine(&self, active: &ActiveSet, step: &mut [f64]) {
        let mut weights: Vec<f64> = Vec::with_capacity(active.limits.len());
        for (limit, column) in active.limits.iter().zip(&active.triangle) {
            weights.push((self.shortfall(limit, step) - dot(&weights, column)) / column[weights.len()]);
        }
        weights.iter().zip(active.basis.columns()).for_each(|(weight, column)| add_scaled(step, *weight, column));
    }
}

/// How far an equality that repeats others may be missed, over the length of its normal.
fn allowed_miss(step: &[f64]) -> f64 {
    REPEATING_MISS[0] * largest(step) + REPEATING_MISS[1]
}

/// The cosine and sine that rotate `b` into `a`.
fn rotation(a: f64, b: f64) -> [f64; 2] {
    let square = a * a + b * b;
    let length = if square.is_normal() { square.sqrt() } else { fasi_lang::math::hypot_f64(a, b) };
    [a / length, b / length]
}

fn rotate(vector: &mut [f64], first: usize, [cos, sin]: [f64; 2]) {
    let (a, b) = (vector[first], vector[first + 1]);
    vector[first] = cos * a + sin * b;
    vector[first + 1] = cos * b - sin * a;
}

impl ActiveSet {
    fn new(root: &Matrix, dims: usize) -> ActiveSet {
        let mut basis = Matrix::diagonal(dims, 1.0);
        (0..dims).for_each(|column| root.solve_transposed(&mut basis.column_mut(column)[..=column]));
        ActiveSet { limits: Vec::with_capacity(dims), basis, triangle: Vec::with_capacity(dims) }
    }

    fn solve(&self, vector: &mut [f64]) {
        for (index, column) in self.triangle.iter().enumerate().rev() {
            vector[index] /= column[index];
            let factor = -vector[index];
            add_scaled(&mut vector[..index], factor, column);
        }
    }

    /// `normal` is the limit's, in the basis.
    fn add(&mut self, limit: Limit, mut normal: Vec<f64>) {
        for index in (self.limits.len()..normal.len() - 1).rev() {
            if normal[index + 1] != 0.0 {
                let turn = rotation(normal[index], normal[index + 1]);
                rotate(&mut normal, index, turn);
                self.basis.rotate_columns(index, turn);
            }
        }
        self.limits.push(limit);
        self.triangle.push(normal);
    }

    fn remove(&mut self, removed: usize) {
        self.limits.remove(removed);
        self.triangle.remove(removed);
        for index in removed..self.limits.len() {
            let turn = rotation(self.triangle[index][index], self.triangle[index][index + 1]);
            self.triangle[index..].iter_mut().for_each(|column| rotate(column, index, turn));
            self.basis.rotate_columns(index, turn);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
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
