//! The kernels of a fit, as templates into which `fasi_lang::derive::link` inlines a model.
//!
//! A descent is Levenberg-Marquardt. It never forms `JᵀJ`, which would square the condition number. It rotates each row
//! of the Jacobian into a triangle instead, by Gentleman's Givens rotations without square roots.

pub use kernels::*;

#[fasi_macros::lane_kernels(templates)]
#[allow(dead_code, reason = "the host calls only some of this as plain Rust")]
#[allow(clippy::too_many_arguments, reason = "each is a buffer or a column of the kernel")]
#[allow(
    clippy::needless_range_loop,
    clippy::manual_memcpy,
    reason = "counted loops unroll, and then the arrays are registers"
)]
mod kernels {
    /// The numbers of the losses.
    pub const SQUARES: u32 = 0;
    pub const HUBER: u32 = 1;
    pub const SOFT_L1: u32 = 2;
    pub const CAUCHY: u32 = 3;
    pub const POISSON: u32 = 4;

    /// A descent's record begins with its point, and a scale for each parameter, which is infinite if that is held.
    /// These follow. A launch reads the record up to `VALUE`, and writes all of it.
    pub const DAMPING: usize = 0;
    pub const GROWTH: usize = 1;
    pub const LOSS_SCALE: usize = 2;
    pub const VALUE: usize = 3;
    pub const TRIALS: usize = 4;
    pub const ENDING: usize = 5;
    /// How much the value could change if each parameter moved by its rounding error.
    pub const ROUNDING: usize = 6;
    /// The sum over the parameters of `(x ∂r/∂x)²`.
    pub const SENSITIVITY: usize = 7;
    pub const TRIANGLE: usize = 8;

    pub const RUNNING: Real = 0.0;
    pub const CONVERGED: Real = 1.0;
    /// It can get no further, although there is a slope.
    pub const STALLED: Real = 2.0;
    /// The model has no value at the start.
    pub const UNDEFINED: Real = 3.0;
    /// A slope was not a number. Only a kernel that is not guarded ends so, and the guarded one must repeat the launch.
    pub const UNGUARDED: Real = 4.0;

    pub const FIRST_DAMPING: Real = 1e-3;
    /// The growth of the damping after a step that succeeded. It doubles with each that fails.
    pub const FIRST_GROWTH: Real = 2.0;

    const IS_DOUBLE: bool = Real::MANTISSA_DIGITS > 24;
    /// A descent ends once a step would be shorter than a ten-thousandth of a standard error, which gains this share of
    /// what one row adds to the value. It also ends at a gain below the second share of the whole value.
    const TOLERANCES: [Real; 2] = [1e-8, if IS_DOUBLE { 1e-12 } else { 1e-6 }];
    /// A descent that ends where one parameter could still gain this share has not converged.
    const STALL: Real = if IS_DOUBLE { 1e-4 } else { 1e-2 };
    /// What a descent's diagonal begins as. With the range of `f64` this is far below any slope's square, and it spares
    /// each rotation the test for a pivot that is still zero. In `f32` the product is zero.
    pub const RIDGE: Real = 1e-38 * 1e-38 * 1e-38 * 1e-38;
    /// With less, rounding errors would drive parameters that the data do not determine.
    const LEAST_DAMPING: Real = if IS_DOUBLE { 1e-20 } else { 1e-8 };
    /// A count of zero would have its mean fall without end. Below this, its deviance is a steep parabola instead,
    /// along which a descent can slide as it could not along a wall.
    pub const LEAST_MEAN: Real = if IS_DOUBLE { 1e-6 } else { 1e-3 };
    const MOST_DAMPING: Real = 1e20;
    /// Many models lose a parameter at a bound. So until the damping is this low, a step goes only part of the way to one.
    const BOLD_DAMPING: Real = 2e-5;
    const CAUTION: Real = 0.9;

    /// The index of a triangle's entry. Its diagonal holds `D`, and above that is the unit triangle `U`, where
    /// `JᵀJ = UᵀDU`. One more column holds `z`, so that the Gauss-Newton step solves `U step = z`.
    pub(crate) fn cell(row: usize, column: usize) -> usize {
        column * (column + 1) / 2 + row
    }

    /// Rotates a row, which ends with its residual and is zero before `first`, into a triangle.
    pub(crate) fn include(triangle: &mut [Real], row: &mut [Real], weight: Real, first: usize) {
        rotate(triangle, row, weight, first, true);
    }

    fn rotate(triangle: &mut [Real], row: &mut [Real], mut weight: Real, first: usize, may_be_empty: bool) {
        let dims = row.len() - 1;
        for pivot in first..dims {
            let leading = row[pivot];
            let weighted = weight * leading;
            let old = triangle[cell(pivot, pivot)];
            let new = weighted.mul_add(leading, old);
            let is_empty = may_be_empty & (new < Real::MIN_POSITIVE);
            let inverse = 1.0 / new;
            let kept = if is_empty { 1.0 } else { old * inverse };
            let taken = if is_empty { 0.0 } else { weighted * inverse };
            triangle[cell(pivot, pivot)] = new;
            weight *= kept;
            for column in pivot + 1..dims + 1 {
                let entry = triangle[cell(pivot, column)];
                triangle[cell(pivot, column)] = kept.mul_add(entry, taken * row[column]);
                row[column] = (-leading).mul_add(entry, row[column]);
            }
        }
    }

    /// The entries of `JᵀJ`'s diagonal and of `Jᵀr` for one parameter.
    pub(crate) fn norm_and_pull(triangle: &[Real], dim: usize, dims: usize) -> (Real, Real) {
        let mut norm = triangle[cell(dim, dim)];
        let mut pull = norm * triangle[cell(dim, dims)];
        for row in 0..dim {
            let scaled = triangle[cell(row, row)] * triangle[cell(row, dim)];
            norm += scaled * triangle[cell(row, dim)];
            pull += scaled * triangle[cell(row, dims)];
        }
        (norm, pull)
    }

    /// What a row adds to the value, and the factor on its weight in the next step.
    fn penalty(loss: u32, observed: Real, predicted: Real, weight: Real, scale: Real) -> (Real, Real) {
        let residual = (observed - predicted) * weight;
        let square = residual * residual;
        let limit = scale * scale;
        if loss == SQUARES {
            (square, 1.0)
        } else if loss == HUBER {
            let size = square.sqrt();
            if square <= limit { (square, 1.0) } else { (2.0 * scale * size - limit, scale / size) }
        } else if loss == SOFT_L1 {
            let root = (1.0 + square / limit).sqrt();
            (2.0 * limit * (root - 1.0), 1.0 / root)
        } else if loss == CAUCHY {
            (limit * (square / limit).ln_1p(), 1.0 / (1.0 + square / limit))
        } else if observed > 0.0 {
            let deviance = 2.0 * (predicted - observed + observed * (observed / predicted).ln());
            (deviance, 1.0 / predicted)
        } else if predicted < LEAST_MEAN {
            (LEAST_MEAN + predicted * predicted / LEAST_MEAN, 1.0 / LEAST_MEAN)
        } else {
            (2.0 * predicted, 1.0 / predicted)
        }
    }

    /// Has the model take up the point. Gives the value of no rows, which is NaN unless it has a prediction for each.
    fn begin(count: &mut [Real], rows: usize) -> Real {
        count[0] = rows as Real;
        if count[0] == rows as Real { 0.0 } else { Real::NAN }
    }

    /// The loss at the point in the input, as an objective for a search.
    pub fn total(
        _input: &[Real],
        output: &mut [Real],
        _point: &[Real],
        model: &mut [Real],
        count: &mut [Real],
        observed: &[Real],
        weights: &[Real],
        loss: u32,
        loss_scale: Real,
    ) {
        let mut value = begin(count, observed.len());
        for index in 0..observed.len() {
            model[index] = 0.0;
            let (term, _) = penalty(loss, observed[index], model[0], weights[index], loss_scale);
            value += if weights[index] == 0.0 { 0.0 } else { term };
        }
        output[0] = value;
    }

    /// How many predictions the model has at the point in the input, and then each row's, with any slopes.
    pub fn predict(
        _input: &[Real],
        output: &mut [Real],
        _point: &[Real],
        model: &mut [Real],
        count: &mut [Real],
        observed: &[Real],
    ) {
        count[0] = observed.len() as Real;
        output[0] = count[0];
        for index in 0..observed.len() {
            model[index] = 0.0;
            for part in 0..model.len() {
                output[1 + index * model.len() + part] = model[part];
            }
        }
    }

    /// A point, with the model's slopes there.
    struct Iterate {
        point: Vec<Real>,
        value: Real,
        triangle: Vec<Real>,
        norms: Vec<Real>,
        pulls: Vec<Real>,
        scales: Vec<Real>,
    }

    impl Iterate {
        /// Works out the norms and the pulls, and lets each scale keep this share of what it was.
        fn update(&mut self, memory: Real, dims: usize) {
            for dim in 0..dims {
                let (norm, pull) = norm_and_pull(&self.triangle, dim, dims);
                let remembered = memory * self.scales[dim];
                self.norms[dim] = norm;
                self.pulls[dim] = pull;
                self.scales[dim] = if norm < remembered { remembered } else { norm };
            }
        }

        fn sensitivity(&self, dims: usize) -> Real {
            (0..dims).map(|dim| self.norms[dim] * self.point[dim] * self.point[dim]).sum()
        }

        /// What a step with no damping and no bounds would gain.
        fn most_gain(&self, dims: usize) -> Real {
            (0..dims).map(|dim| self.triangle[cell(dim, dim)] * self.triangle[cell(dim, dims)].powi(2)).sum()
        }

        fn gain_at(&self, trial: &[Real], dims: usize) -> Real {
            let mut gain = 0.0;
            for row in 0..dims {
                let mut moved = trial[row] - self.point[row];
                for column in row + 1..dims {
                    moved += self.triangle[cell(row, column)] * (trial[column] - self.point[column]);
                }
                gain += self.triangle[cell(row, row)] * moved * (2.0 * self.triangle[cell(row, dims)] - moved);
            }
            gain
        }

        /// The damped step. A parameter whose pin is not NaN is to go there.
        fn step(&self, pins: &[Real], damping: Real, dims: usize) -> Vec<Real> {
            let mut system = vec![0.0; cell(dims, dims)];
            copy(&mut system, 0, &self.triangle, 0, cell(dims, dims));
            for dim in 0..dims {
                // This keeps the step of a parameter that has next to no effect in proportion to its size.
                let modest = (self.pulls[dim] / self.point[dim]).abs();
                let scale =
                    if (self.scales[dim] < modest) & (modest < Real::INFINITY) { modest } else { self.scales[dim] };
                let is_free = pins[dim].is_nan();
                let mut row = vec![0.0; dims + 1];
                row[dim] = 1.0;
                row[dims] = if is_free { 0.0 } else { pins[dim] - self.point[dim] };
                include(
                    &mut system,
                    &mut row,
                    if is_free { damping * scale } else { self.norms[dim] / Real::EPSILON },
                    dim,
                );
            }
            let mut step = vec![0.0; dims];
            for row in (0..dims).rev() {
                let mut rest = system[cell(row, dims)];
                for column in row + 1..dims {
                    rest -= system[cell(row, column)] * step[column];
                }
                step[row] = rest;
            }
            step
        }

        /// Chooses the next point to try. If the step crosses bounds, it is worked out again with those parameters pinned.
        fn aim(&self, trial: &mut [Real], damping: Real, is_bounded: bool, low: &[Real], high: &[Real]) {
            let dims = trial.len();
            let mut pins = vec![0.0; dims];
            for dim in 0..dims {
                let x = self.point[dim];
                let is_pressed = if self.pulls[dim] < 0.0 { x <= low[dim] } else { x >= high[dim] };
                let is_held = self.scales[dim] == Real::INFINITY;
                pins[dim] = if is_held | (is_bounded & is_pressed) { x } else { Real::NAN };
            }
            let is_bold = damping < BOLD_DAMPING;
            for _ in 0..1 + is_bounded as usize {
                let step = self.step(&pins, damping, dims);
                for dim in 0..dims {
                    let x = self.point[dim];
                    let wanted = if pins[dim].is_nan() { x + step[dim] } else { pins[dim] };
                    // The least positive number stands for a bound of zero that must never be reached.
                    let may_reach = is_bold & (low[dim] != Real::MIN_POSITIVE);
                    let floor = if may_reach { low[dim] } else { x + CAUTION * (low[dim] - x) };
                    let ceiling = if is_bold { high[dim] } else { x + CAUTION * (high[dim] - x) };
                    let is_below = is_bounded & (wanted < floor);
                    let is_above = is_bounded & (wanted > ceiling);
                    trial[dim] = if is_below {
                        floor
                    } else if is_above {
                        ceiling
                    } else {
                        wanted
                    };
                    pins[dim] = if is_below | is_above { trial[dim] } else { pins[dim] };
                }
            }
        }

        /// Whether any one parameter could gain more than this within its bounds.
        fn has_slope(&self, least_gain: Real, low: &[Real], high: &[Real], dims: usize) -> bool {
            let mut has_slope = false;
            for dim in 0..dims {
                let step = self.pulls[dim] / self.norms[dim];
                let wanted = self.point[dim] + step;
                let is_free = (self.scales[dim] < Real::INFINITY) & (low[dim] < wanted) & (wanted < high[dim]);
                has_slope |= is_free & (step * self.pulls[dim] > least_gain);
            }
            has_slope
        }
    }

    fn copy(to: &mut [Real], at: usize, from: &[Real], start: usize, len: usize) {
        for index in 0..len {
            to[at + index] = from[start + index];
        }
    }

    /// The loss at the model's point, whose slopes go into the triangle.
    fn linearise(
        triangle: &mut [Real],
        model: &mut [Real],
        count: &mut [Real],
        observed: &[Real],
        weights: &[Real],
        loss: u32,
        loss_scale: Real,
        is_guarded: bool,
    ) -> Real {
        let dims = model.len() - 1;
        for dim in 0..dims {
            triangle[cell(dim, dim)] = RIDGE;
        }
        let mut value = begin(count, observed.len());
        for index in 0..observed.len() {
            model[index] = 0.0;
            let weight = weights[index];
            let is_counted = weight != 0.0;
            let (term, trust) = penalty(loss, observed[index], model[0], weight, loss_scale);
            let mut row = vec![0.0; dims + 1];
            for dim in 0..dims {
                // An infinite slope, as of a root at zero, says nothing of a step that has any length.
                let slope = model[1 + dim] * weight;
                row[dim] = if is_counted & (!is_guarded | (slope.abs() < Real::INFINITY)) { slope } else { 0.0 };
            }
            row[dims] = if is_counted { (observed[index] - model[0]) * weight } else { 0.0 };
            rotate(triangle, &mut row, if is_counted { trust } else { 0.0 }, 0, !IS_DOUBLE);
            value += if is_counted { term } else { 0.0 };
        }
        value
    }

    /// Goes on with a descent for at most `iteration` evaluations. The first is at the point that it had reached, so the
    /// result does not depend on how the steps are divided among launches.
    pub fn descend(
        input: &[Real],
        output: &mut [Real],
        point: &mut [Real],
        model: &mut [Real],
        count: &mut [Real],
        observed: &[Real],
        weights: &[Real],
        loss: u32,
        is_guarded: bool,
        is_bounded: bool,
        low: &[Real],
        high: &[Real],
        iteration: u64,
    ) {
        let dims = point.len();
        let cells = cell(dims, dims);
        let mut at = Iterate {
            point: vec![0.0; dims],
            value: Real::INFINITY,
            triangle: vec![0.0; cells],
            norms: vec![0.0; dims],
            pulls: vec![0.0; dims],
            scales: vec![0.0; dims],
        };
        copy(&mut at.point, 0, input, 0, dims);
        copy(&mut at.scales, 0, input, dims, dims);
        copy(point, 0, input, 0, dims);
        let mut damping = input[2 * dims + DAMPING];
        let mut growth = input[2 * dims + GROWTH];
        let loss_scale = input[2 * dims + LOSS_SCALE];
        let mut gain = 0.0;
        let mut rounding = 0.0;
        let mut trials = 0.0;
        let mut ending = RUNNING;
        for evaluation in 0..iteration {
            let mut triangle = vec![0.0; cells];
            let value = linearise(&mut triangle, model, count, observed, weights, loss, loss_scale, is_guarded);
            let trace: Real = (0..dims).map(|dim| triangle[cell(dim, dim)]).sum();
            let is_better = (value <= at.value) & (value < Real::INFINITY);
            let is_accepted = is_better & (trace < Real::INFINITY);
            if is_better & !is_accepted & !is_guarded {
                ending = UNGUARDED;
                break;
            }
            if evaluation > 0 {
                // Nielsen's rule.
                let excess = 2.0 * ((at.value - value) / gain).clamp(0.0, 1.0) - 1.0;
                let relaxed = (damping * (1.0 - excess * excess * excess).max(0.1)).max(LEAST_DAMPING);
                damping = if is_accepted { relaxed } else { damping * growth };
                growth = if is_accepted { FIRST_GROWTH } else { 2.0 * growth };
                trials += 1.0;
            } else if !is_accepted {
                ending = UNDEFINED;
                break;
            }
            if is_accepted {
                at.value = value;
                copy(&mut at.point, 0, point, 0, dims);
                copy(&mut at.triangle, 0, &triangle, 0, cells);
            }
            // A scale forgets, so that a steep start does not freeze its parameter for good.
            at.update(if is_accepted & (evaluation > 0) { 0.5 } else { 1.0 }, dims);

            let floor = 4.0 * Real::EPSILON * Real::EPSILON * at.sensitivity(dims);
            rounding = floor + floor.sqrt() * (at.value / observed.len() as Real).sqrt();
            let negligible = (TOLERANCES[0] / observed.len() as Real).max(TOLERANCES[1]) * at.value + rounding;
            // Damping hides what there is to gain along a narrow valley, so it is lowered before the descent may end.
            let may_relax = (growth == FIRST_GROWTH) & (at.most_gain(dims) > negligible);
            loop {
                at.aim(point, damping, is_bounded, low, high);
                gain = at.gain_at(point, dims);
                if (gain.abs() > negligible) | !may_relax | (damping <= LEAST_DAMPING) {
                    break;
                }
                damping = (1e-4 * damping).max(LEAST_DAMPING);
            }
            if !((gain.abs() > negligible) & (gain.abs() < Real::INFINITY) & (damping < MOST_DAMPING)) {
                let least_gain = STALL * at.value + 100.0 * rounding;
                ending = if at.has_slope(least_gain, low, high, dims) { STALLED } else { CONVERGED };
                break;
            }
        }
        copy(output, 0, &at.point, 0, dims);
        copy(output, dims, &at.scales, 0, dims);
        output[2 * dims + DAMPING] = damping;
        output[2 * dims + GROWTH] = growth;
        output[2 * dims + LOSS_SCALE] = loss_scale;
        output[2 * dims + VALUE] = at.value;
        output[2 * dims + TRIALS] = trials;
        output[2 * dims + ENDING] = ending;
        output[2 * dims + ROUNDING] = rounding;
        output[2 * dims + SENSITIVITY] = at.sensitivity(dims);
        copy(output, 2 * dims + TRIANGLE, &at.triangle, 0, cells);
    }
}
