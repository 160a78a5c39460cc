// What we support of `nalgebra`. The items of a matrix may be real or complex. A view of one is a copy here.
//
// A matrix has its sizes in its type, or in fields. `Dense` has what both kinds share, and is built on their own
// `nrows`, `ncols`, `at`, `at_mut` and `shaped`.

pub mod nalgebra {
    // The fields are those of `nalgebra`, so that the macro can copy such a matrix as data.
    pub struct SMatrix<T, const R: usize, const C: usize> {
        data: Columns<T, R, C>,
    }

    struct Columns<T, const R: usize, const C: usize>([[T; R]; C]);

    pub struct DMatrix<T> {
        rows: usize,
        columns: usize,
        items: Vec<T>,
    }

    pub type DVector<T> = DMatrix<T>;
    pub type SVector<T, const R: usize> = SMatrix<T, R, 1usize>;
    pub type Vector1<T> = SMatrix<T, 1usize, 1usize>;
    pub type Vector2<T> = SMatrix<T, 2usize, 1usize>;
    pub type Vector3<T> = SMatrix<T, 3usize, 1usize>;
    pub type Vector4<T> = SMatrix<T, 4usize, 1usize>;
    pub type Vector5<T> = SMatrix<T, 5usize, 1usize>;
    pub type Vector6<T> = SMatrix<T, 6usize, 1usize>;
    pub type RowVector1<T> = SMatrix<T, 1usize, 1usize>;
    pub type RowVector2<T> = SMatrix<T, 1usize, 2usize>;
    pub type RowVector3<T> = SMatrix<T, 1usize, 3usize>;
    pub type RowVector4<T> = SMatrix<T, 1usize, 4usize>;
    pub type RowVector5<T> = SMatrix<T, 1usize, 5usize>;
    pub type RowVector6<T> = SMatrix<T, 1usize, 6usize>;
    pub type Matrix1<T> = SMatrix<T, 1usize, 1usize>;
    pub type Matrix1x2<T> = SMatrix<T, 1usize, 2usize>;
    pub type Matrix1x3<T> = SMatrix<T, 1usize, 3usize>;
    pub type Matrix1x4<T> = SMatrix<T, 1usize, 4usize>;
    pub type Matrix1x5<T> = SMatrix<T, 1usize, 5usize>;
    pub type Matrix1x6<T> = SMatrix<T, 1usize, 6usize>;
    pub type Matrix2x1<T> = SMatrix<T, 2usize, 1usize>;
    pub type Matrix2<T> = SMatrix<T, 2usize, 2usize>;
    pub type Matrix2x3<T> = SMatrix<T, 2usize, 3usize>;
    pub type Matrix2x4<T> = SMatrix<T, 2usize, 4usize>;
    pub type Matrix2x5<T> = SMatrix<T, 2usize, 5usize>;
    pub type Matrix2x6<T> = SMatrix<T, 2usize, 6usize>;
    pub type Matrix3x1<T> = SMatrix<T, 3usize, 1usize>;
    pub type Matrix3x2<T> = SMatrix<T, 3usize, 2usize>;
    pub type Matrix3<T> = SMatrix<T, 3usize, 3usize>;
    pub type Matrix3x4<T> = SMatrix<T, 3usize, 4usize>;
    pub type Matrix3x5<T> = SMatrix<T, 3usize, 5usize>;
    pub type Matrix3x6<T> = SMatrix<T, 3usize, 6usize>;
    pub type Matrix4x1<T> = SMatrix<T, 4usize, 1usize>;
    pub type Matrix4x2<T> = SMatrix<T, 4usize, 2usize>;
    pub type Matrix4x3<T> = SMatrix<T, 4usize, 3usize>;
    pub type Matrix4<T> = SMatrix<T, 4usize, 4usize>;
    pub type Matrix4x5<T> = SMatrix<T, 4usize, 5usize>;
    pub type Matrix4x6<T> = SMatrix<T, 4usize, 6usize>;
    pub type Matrix5x1<T> = SMatrix<T, 5usize, 1usize>;
    pub type Matrix5x2<T> = SMatrix<T, 5usize, 2usize>;
    pub type Matrix5x3<T> = SMatrix<T, 5usize, 3usize>;
    pub type Matrix5x4<T> = SMatrix<T, 5usize, 4usize>;
    pub type Matrix5<T> = SMatrix<T, 5usize, 5usize>;
    pub type Matrix5x6<T> = SMatrix<T, 5usize, 6usize>;
    pub type Matrix6x1<T> = SMatrix<T, 6usize, 1usize>;
    pub type Matrix6x2<T> = SMatrix<T, 6usize, 2usize>;
    pub type Matrix6x3<T> = SMatrix<T, 6usize, 3usize>;
    pub type Matrix6x4<T> = SMatrix<T, 6usize, 4usize>;
    pub type Matrix6x5<T> = SMatrix<T, 6usize, 5usize>;
    pub type Matrix6<T> = SMatrix<T, 6usize, 6usize>;

    fn fixed(rows: _, columns: _, make: _) {
        SMatrix { data: Columns(new_array(columns, |j| new_array(rows, |i| make(i, j)))) }
    }

    fn sized(rows: usize, columns: usize, make: _) {
        let mut items = vec![];
        for j in 0..columns {
            for i in 0..rows { items.push(make(i, j)); }
        }
        DMatrix { rows, columns, items }
    }

    fn require_count(items: _, count: _) {
        assert!(length(items) == count, "the number of items is not that of the matrix");
    }

    fn require_size(expected: usize, found: usize) { assert!(expected == found, "the sizes of the matrices do not agree"); }
    fn require_square(matrix: _) { assert!(matrix.nrows() == matrix.ncols(), "the matrix is not square"); }

    // Zero and one, of the type of an item.
    fn nought(like: _) { default_like(like) }
    fn unit(like: _) { nought(like) + 1.0 }
    fn diagonal_item(i: _, j: _, value: _) { if i == j { value } else { nought(value) } }

    fn conjugate(item: _) { if is_number(item) { item } else { item.conj() } }
    fn real_part(item: _) { if is_number(item) { item } else { item.re } }
    fn square(item: _) { if is_number(item) { item * item } else { item.norm_sqr() } }
    fn magnitude(item: _) { if is_number(item) { item.abs() } else { item.l1_norm() } }
    fn total(count: _, term: _) { (0..count).map(term).sum() }

    fn times(left: _, right: _) {
        if is_scalar(right) {
            left.scale(right)
        } else {
            require_size(left.ncols(), right.nrows());
            let entry = |i, j| total(left.ncols(), |k| left.at(i, k) * right.at(k, j));
            if right.is_fixed() { left.shaped(left.nrows(), right.ncols(), entry) } else { sized(left.nrows(), right.ncols(), entry) }
        }
    }

    // An index is a row and a column, or a position in the columns laid end to end.
    fn located(matrix: _, index: _) {
        let (i, j) = if is_number(index) { (index % matrix.nrows().max(1), index / matrix.nrows().max(1)) } else { index };
        assert!((i < matrix.nrows()) & (j < matrix.ncols()), "index out of range");
        (i, j)
    }

    fn window_of(matrix: _, top: usize, left: usize, rows: _, columns: _) {
        let fits = (top <= matrix.nrows()) & (rows <= matrix.nrows() - top) & (left <= matrix.ncols()) & (columns <= matrix.ncols() - left);
        assert!(fits, "this part lies outside the matrix");
        |i, j| matrix.at(top + i, left + j)
    }

    impl<T, const R: usize, const C: usize> SMatrix<T, R, C> {
        fn from_fn(make: _) -> Self { fixed(R, C, make) }
        fn from_element(value: _) -> Self { fixed(R, C, |_, _| value) }
        fn repeat(value: _) -> Self { fixed(R, C, |_, _| value) }
        fn zeros() -> Self { fixed(R, C, |_, _| T::default()) }
        fn identity() -> Self { Self::from_diagonal_element(unit(T::default())) }
        fn from_diagonal_element(value: _) -> Self { fixed(R, C, |i, j| diagonal_item(i, j, value)) }
        fn from_row_slice(items: _) -> Self { require_count(items, R * C); fixed(R, C, |i, j| items[i * C + j]) }
        fn from_column_slice(items: _) -> Self { require_count(items, R * C); fixed(R, C, |i, j| items[j * R + i]) }
        fn from_vec(items: _) -> Self { Self::from_column_slice(&items) }
        fn from_iterator(items: _) -> Self { Self::from_vec(items.into_iter().take(R * C).collect()) }
        fn from_row_iterator(items: _) -> Self { Self::from_row_slice(&items.into_iter().take(R * C).collect()) }
        fn x() -> Self { fixed(R, C, |i, _| diagonal_item(i, 0, unit(T::default()))) }
        fn y() -> Self { fixed(R, C, |i, _| diagonal_item(i, 1, unit(T::default()))) }
        fn z() -> Self { fixed(R, C, |i, _| diagonal_item(i, 2, unit(T::default()))) }

        fn new(items: _, ...) -> Self { Self::from_row_slice(&items) }

        // An array of items, or of columns.
        fn from(items: _) -> Self {
            if is_scalar(items[0]) { Self::from_column_slice(&items) } else { SMatrix { data: Columns(items) } }
        }

        fn from_diagonal(items: _) -> Self { fixed(items.nrows(), items.nrows(), |i, j| diagonal_item(i, j, items[i])) }
        fn from_columns(columns: _) -> Self { require_count(columns, C); fixed(R, C, |i, j| columns[j][i]) }
        fn from_rows(rows: _) -> Self { require_count(rows, R); fixed(R, C, |i, j| rows[i][j]) }
        fn sum_of(items: _) { items.map(|item| item.clone_owned()).reduce(|a, b| a + b).unwrap_or_default() }

        fn product_of(items: _) {
            let product = items.map(|item| item.clone_owned()).reduce(|a, b| a * b);
            product.unwrap_or(identity_like(&product.unwrap_or_default()))
        }

        fn is_fixed(&self) { true }
        fn nrows(&self) { length(item(&self.data.0, 0)) }
        fn ncols(&self) { length(self.data.0) }
        fn at(&self, i: _, j: _) { *item(item(&self.data.0, j), i) }
        fn at_mut(&mut self, i: _, j: _) { item(item(&mut self.data.0, j), i) }
        fn shaped(&self, rows: _, columns: _, make: _) { fixed(rows, columns, make) }
    }

    // A vector's constructors take one size, and a matrix's two.
    impl<T> DMatrix<T> {
        fn zeros(rows: usize, columns: usize) -> Self { sized(rows, columns, |_, _| T::default()) }
        fn zeros(rows: usize) -> Self { Self::zeros(rows, 1) }
        fn identity(rows: usize, columns: usize) -> Self { Self::from_diagonal_element(rows, columns, unit(T::default())) }
        fn from_diagonal_element(rows: usize, columns: usize, value: _) -> Self { sized(rows, columns, |i, j| diagonal_item(i, j, value)) }
        fn from_diagonal(items: _) -> Self { sized(items.nrows(), items.nrows(), |i, j| diagonal_item(i, j, items[i])) }
        fn from_fn(rows: usize, columns: usize, make: _) -> Self { sized(rows, columns, make) }
        fn from_fn(rows: usize, make: _) -> Self { sized(rows, 1, make) }
        fn from_element(rows: usize, columns: usize, value: _) -> Self { sized(rows, columns, |_, _| value) }
        fn from_element(rows: usize, value: _) -> Self { sized(rows, 1, |_, _| value) }
        fn from_row_slice(rows: usize, columns: usize, items: _) -> Self { Self::from_column_slice(columns, rows, items).transpose() }
        fn from_row_slice(items: _) -> Self { Self::from_column_slice(items) }
        fn from_column_slice(items: _) -> Self { Self::from_column_slice(length(items), 1, items) }
        fn from_vec(rows: usize, columns: usize, items: _) -> Self { Self::from_column_slice(rows, columns, &items) }
        fn from_vec(items: _) -> Self { Self::from_column_slice(&items) }
        fn from_iterator(rows: usize, columns: usize, items: _) -> Self { Self::from_vec(rows, columns, items.into_iter().take(rows * columns).collect()) }
        fn from_iterator(rows: usize, items: _) -> Self { Self::from_iterator(rows, 1, items) }
        fn from(items: _) -> Self { Self::from_vec(items) }

        fn from_column_slice(rows: usize, columns: usize, items: _) -> Self {
            require_count(items, rows * columns);
            DMatrix { rows, columns, items: items.to_vec() }
        }

        fn is_fixed(&self) { false }
        fn nrows(&self) { self.rows }
        fn ncols(&self) { self.columns }
        fn at(&self, i: _, j: _) { *item(&self.items, j * self.rows + i) }
        fn at_mut(&mut self, i: _, j: _) { item(&mut self.items, j * self.rows + i) }
        fn shaped(&self, rows: _, columns: _, make: _) { sized(rows, columns, make) }
    }

    fn identity_like(matrix: _) { matrix.map_with_location(|i, j, item| diagonal_item(i, j, unit(item))) }

    trait Dense {
        fn shape(&self) { (self.nrows(), self.ncols()) }
        fn len(&self) { self.nrows() * self.ncols() }
        fn iter(&self) { counted(self.len(), true, |k| &self.at(k % self.nrows().max(1), k / self.nrows().max(1))) }
        fn iter_mut(&mut self) { counted(self.len(), true, |k| self.at_mut(k % self.nrows().max(1), k / self.nrows().max(1))) }
        fn into_iter(&self) { self.iter() }
        fn as_slice(&self) { &self.iter().copied().collect() }
        fn clone_owned(&self) { self.clone() }
        fn into_owned(self) { self }

        fn index(&self, index: _) {
            let (i, j) = located(self, index);
            &self.at(i, j)
        }

        fn index_mut(&mut self, index: _) {
            let (i, j) = located(self, index);
            self.at_mut(i, j)
        }

        fn map(&self, f: _) { self.map_with_location(|_, _, item| f(item)) }
        fn map_with_location(&self, f: _) { self.shaped(self.nrows(), self.ncols(), |i, j| f(i, j, self.at(i, j))) }

        fn zip_map(&self, other: _, f: _) {
            require_size(self.nrows(), other.nrows());
            require_size(self.ncols(), other.ncols());
            self.map_with_location(|i, j, item| f(item, other.at(i, j)))
        }

        fn scale(&self, factor: _) { self.map(|item| item * factor) }
        fn unscale(&self, divisor: _) { self.map(|item| item / divisor) }
        fn add_scalar(&self, term: _) { self.map(|item| item + term) }
        fn abs(&self) { self.map(|item| item.abs()) }
        fn component_mul(&self, other: _) { self.zip_map(other, |a, b| a * b) }
        fn component_div(&self, other: _) { self.zip_map(other, |a, b| a / b) }
        fn conjugate(&self) { self.map(conjugate) }
        fn transpose(&self) { self.shaped(self.ncols(), self.nrows(), |i, j| self.at(j, i)) }
        fn adjoint(&self) { self.transpose().conjugate() }
        fn tr_mul(&self, other: _) { self.transpose() * other }
        fn diagonal(&self) { require_square(self); self.shaped(self.nrows(), 1usize, |i, _| self.at(i, i)) }
        fn row(&self, i: usize) { self.shaped(1usize, self.ncols(), window_of(self, i, 0, 1, self.ncols())) }
        fn column(&self, j: usize) { self.shaped(self.nrows(), 1usize, window_of(self, 0, j, self.nrows(), 1)) }
        fn fixed_view<const R: usize, const C: usize>(&self, top: _, left: _) { fixed(R, C, window_of(self, top, left, R, C)) }
        fn fixed_rows<const R: usize>(&self, top: _) { self.shaped(R, self.ncols(), window_of(self, top, 0, R, self.ncols())) }
        fn view(&self, (top, left): _, (rows, columns): _) { sized(rows, columns, window_of(self, top, left, rows, columns)) }
        fn rows(&self, top: _, count: _) { self.view((top, 0), (count, self.ncols())) }

        fn fill(&mut self, value: _) { *self = self.map(|_| value); }
        fn normalize_mut(&mut self) { let norm = self.norm(); *self /= norm; norm }
        fn set_row(&mut self, i: usize, row: _) { require_size(self.ncols(), row.len()); for j in 0..self.ncols() { self[(i, j)] = row[j]; } }
        fn set_column(&mut self, j: usize, column: _) { require_size(self.nrows(), column.len()); for i in 0..self.nrows() { self[(i, j)] = column[i]; } }

        fn sum(&self) { total(self.ncols(), |j| total(self.nrows(), |i| self.at(i, j))) }
        fn mean(&self) { self.sum() / converted(self.len().max(1)) }
        fn trace(&self) { self.diagonal().sum() }
        fn max(&self) { self.iter().copied().reduce(|a, b| a.max(b)).unwrap_or_default() }
        fn min(&self) { self.iter().copied().reduce(|a, b| a.min(b)).unwrap_or_default() }
        fn amax(&self) { self.abs().max() }
        fn dot(&self, other: _) { self.component_mul(other).sum() }
        fn dotc(&self, other: _) { self.conjugate().dot(other) }
        fn norm_squared(&self) { total(self.ncols(), |j| total(self.nrows(), |i| square(self.at(i, j)))) }
        fn norm(&self) { self.norm_squared().sqrt() }
        fn magnitude_squared(&self) { self.norm_squared() }
        fn magnitude(&self) { self.norm() }
        fn normalize(&self) { self.unscale(self.norm()) }
        fn metric_distance(&self, other: _) { (self - other).norm() }
        fn perp(&self, other: _) { require_size(2, self.len()); require_size(2, other.len()); self[0] * other[1] - self[1] * other[0] }

        fn cross(&self, other: _) {
            require_size(3, self.len());
            require_size(3, other.len());
            self.map_with_location(|i, j, _| {
                let (next, last) = ((i + j + 1) % 3, (i + j + 2) % 3);
                self[next] * other[last] - self[last] * other[next]
            })
        }

        fn pow(&self, exponent: u32) {
            require_square(self);
            let mut power = identity_like(self);
            let mut square = self.clone();
            for bit in 0..32 - exponent.leading_zeros() {
                if exponent >> bit & 1 == 1 { power *= &square; }
                square = &square * &square;
            }
            power
        }

        // The formulas for small sizes have the right slopes at a singular matrix too.
        fn determinant(&self) {
            require_square(self);
            if self.nrows() == 2 {
                minor(self, 0, 1, 0, 1)
            } else if self.nrows() == 3 {
                self.at(0, 0) * minor(self, 1, 2, 1, 2) - self.at(0, 1) * minor(self, 1, 2, 0, 2) + self.at(0, 2) * minor(self, 1, 2, 0, 1)
            } else {
                self.lu().determinant()
            }
        }

        fn try_inverse(&self) {
            // Rounding in the elimination could hide a singular matrix that the formula finds.
            if (self.nrows() <= 3) && magnitude(self.determinant()) == 0.0 { None } else { self.lu().try_inverse() }
        }

        fn solve_lower_triangular(&self, right: _) { some_if(has_pivots(self), substituted(self, right, true, false)) }
        fn solve_upper_triangular(&self, right: _) { some_if(has_pivots(self), substituted(self, right, false, false)) }

        // Gaussian elimination, with the largest item of each column as its pivot.
        fn lu(&self) {
            require_square(self);
            let size = self.nrows();
            let mut factors = self.clone();
            let mut order = self.shaped(size, 1usize, |i, _| i);
            let mut is_odd = false;
            for step in 0..size {
                let mut best = step;
                let mut largest = magnitude(factors.at(step, step));
                for i in step + 1..size {
                    let candidate = magnitude(factors.at(i, step));
                    if candidate > largest { (best, largest) = (i, candidate); }
                }
                for i in step + 1..size {
                    swap_rows_if(&mut factors, i == best, step, i);
                    swap_rows_if(&mut order, i == best, step, i);
                }
                is_odd ^= best != step;
                let pivot = if largest == 0.0 { unit(factors.at(step, step)) } else { factors.at(step, step) };
                for i in step + 1..size {
                    let share = factors.at(i, step) / pivot;
                    *factors.at_mut(i, step) = share;
                    for j in step + 1..size { *factors.at_mut(i, j) = factors.at(i, j) - share * factors.at(step, j); }
                }
            }
            LU { factors, order, is_odd }
        }

        // Only the lower triangle is read.
        fn cholesky(&self) {
            require_square(self);
            let mut lower = self.map(nought);
            let mut is_definite = true;
            for j in 0..self.nrows() {
                let rest = |lower, i| self.at(i, j) - total(j, |k| lower.at(i, k) * conjugate(lower.at(j, k)));
                let square = real_part(rest(&lower, j));
                is_definite &= square > 0.0;
                *lower.at_mut(j, j) = nought(self.at(j, j)) + square.sqrt();
                for i in j + 1..self.nrows() { *lower.at_mut(i, j) = rest(&lower, i) / square.sqrt(); }
            }
            some_if(is_definite, Cholesky { lower })
        }
    }

    fn minor(m: _, top: _, bottom: _, left: _, right: _) { m.at(top, left) * m.at(bottom, right) - m.at(bottom, left) * m.at(top, right) }
    fn has_pivots(matrix: _) { (0..matrix.nrows()).fold(true, |all, i| all & (magnitude(matrix.at(i, i)) != 0.0)) }

    // No index depends on the candidate, so the items of a small matrix can stay in registers.
    fn swap_rows_if(matrix: _, holds: _, a: _, b: _) {
        for j in 0..matrix.ncols() {
            let (first, second) = (matrix.at(a, j), matrix.at(b, j));
            *matrix.at_mut(a, j) = if holds { second } else { first };
            *matrix.at_mut(b, j) = if holds { first } else { second };
        }
    }

    // Solves with the lower or the upper triangle of a matrix, whose diagonal may be taken as ones.
    fn substituted(matrix: _, right: _, is_lower: _, has_unit_diagonal: _) {
        require_square(matrix);
        require_size(matrix.nrows(), right.nrows());
        let size = matrix.nrows();
        let nth = |step| if is_lower { step } else { size - 1 - step };
        let mut solution = right.clone();
        for j in 0..right.ncols() {
            for step in 0..size {
                let i = nth(step);
                let mut rest = solution.at(i, j);
                for earlier in 0..step { rest = rest - matrix.at(i, nth(earlier)) * solution.at(nth(earlier), j); }
                *solution.at_mut(i, j) = if has_unit_diagonal { rest } else { rest / matrix.at(i, i) };
            }
        }
        solution
    }

    fn diagonal_product(matrix: _) { (0..matrix.nrows()).map(|i| matrix.at(i, i)).product() }

    // Both triangles are in `factors`, and `order` says which row of the matrix each of its rows came from.
    pub struct LU {
        factors: _,
        order: _,
        is_odd: bool,
    }

    impl LU {
        fn new(matrix: _) { matrix.lu() }
        fn is_invertible(&self) { has_pivots(&self.factors) }
        fn try_inverse(&self) { self.solve(&identity_like(&self.factors)) }
        fn l(&self) { self.factors.map_with_location(|i, j, item| if i > j { item } else { diagonal_item(i, j, unit(item)) }) }
        fn u(&self) { self.factors.map_with_location(|i, j, item| if i > j { nought(item) } else { item }) }

        fn determinant(&self) {
            let product = diagonal_product(&self.factors);
            if self.is_odd { -product } else { product }
        }

        fn solve(&self, right: _) {
            require_size(self.factors.nrows(), right.nrows());
            let ordered = right.map_with_location(|i, j, _| right.at(self.order.at(i, 0), j));
            let halfway = substituted(&self.factors, &ordered, true, true);
            self.factors.solve_upper_triangular(&halfway)
        }
    }

    pub struct Cholesky {
        lower: _,
    }

    impl Cholesky {
        fn new(matrix: _) { matrix.cholesky() }
        fn l(&self) { self.lower.clone() }
        fn unpack(self) { self.lower }
        fn inverse(&self) { self.solve(&identity_like(&self.lower)) }
        fn determinant(&self) { square(diagonal_product(&self.lower)) }
        fn ln_determinant(&self) { total(self.lower.nrows(), |i| square(self.lower.at(i, i)).ln()) }
        fn solve(&self, right: _) { substituted(&self.lower.adjoint(), &substituted(&self.lower, right, true, false), false, false) }
    }

    impl Dense for SMatrix {}
    impl Neg for SMatrix { fn neg(self) { self.map(|item| -item) } }
    impl Add for SMatrix { fn add(&self, other: _) { self.zip_map(other, |a, b| a + b) } }
    impl Sub for SMatrix { fn sub(&self, other: _) { self.zip_map(other, |a, b| a - b) } }
    impl Mul for SMatrix { fn mul(&self, other: _) { times(self, other) } }
    impl Div for SMatrix { fn div(&self, divisor: _) { self.unscale(divisor) } }
    impl Mul for number { fn mul(self, matrix: SMatrix) { matrix.scale(self) } }
    impl AddAssign for SMatrix { fn add_assign(&mut self, other: _) { *self = &*self + other; } }
    impl SubAssign for SMatrix { fn sub_assign(&mut self, other: _) { *self = &*self - other; } }
    impl MulAssign for SMatrix { fn mul_assign(&mut self, other: _) { *self = &*self * other; } }
    impl DivAssign for SMatrix { fn div_assign(&mut self, other: _) { *self = &*self / other; } }

    impl Dense for DMatrix {}
    impl Neg for DMatrix { fn neg(self) { self.map(|item| -item) } }
    impl Add for DMatrix { fn add(&self, other: _) { self.zip_map(other, |a, b| a + b) } }
    impl Sub for DMatrix { fn sub(&self, other: _) { self.zip_map(other, |a, b| a - b) } }
    impl Mul for DMatrix { fn mul(&self, other: _) { times(self, other) } }
    impl Div for DMatrix { fn div(&self, divisor: _) { self.unscale(divisor) } }
    impl Mul for number { fn mul(self, matrix: DMatrix) { matrix.scale(self) } }
    impl AddAssign for DMatrix { fn add_assign(&mut self, other: _) { *self = &*self + other; } }
    impl SubAssign for DMatrix { fn sub_assign(&mut self, other: _) { *self = &*self - other; } }
    impl MulAssign for DMatrix { fn mul_assign(&mut self, other: _) { *self = &*self * other; } }
    impl DivAssign for DMatrix { fn div_assign(&mut self, other: _) { *self = &*self / other; } }
}
