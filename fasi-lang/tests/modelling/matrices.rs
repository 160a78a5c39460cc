//! `nalgebra`.

use crate::refusal;
use crate::subject::Subject;
use fasi_lang::derive::{Care, gauss_newton};

#[test]
fn small_products_have_the_crates_bits() {
    agrees! { 4, 0.0,
        use nalgebra::{Matrix2, Matrix2x3, Matrix3, RowVector2, SMatrix, SVector, Vector2, Vector3};
        fn turned(v: &Vector3<f64>, by: Matrix3<f64>) -> Vector3<f64> { by * v }
        fn f(x: &[f64]) -> [f64; 16] {
            let a = Matrix2::new(1.0, x[0], x[1], 4.0);
            let wide = Matrix2x3::new(x[0], 2.0, x[1], -1.0, x[2], x[3]);
            let mut v = Vector3::new(x[1], x[2], 0.5);
            let mut m = wide.transpose() * a * wide + Matrix3::identity() * 2.0;
            m[(0, 2)] += x[3];
            m.m21 = -m[5];
            m *= Matrix3::from_diagonal(&v);
            m /= 3.0;
            v.y -= 1.0;
            v += 2.0 * turned(&v, -m) - Vector3::z();
            let grid = SMatrix::<f64, 2, 3>::from_fn(|i, j| x[i + j]) - wide;
            let long: SVector<f64, 4> = SVector::from_column_slice(x);
            let sum: Vector2<f64> = x.iter().map(|x| Vector2::new(*x, x * x)).sum();
            let mut columns = Matrix2::from_columns(&[sum, Vector2::from([x[0], 1.0])]);
            columns.set_row(1, &RowVector2::new(x[3], x[2]));
            [
                (a * Vector2::new(x[2], x[3])).norm(), a.determinant(), m.determinant(), m.trace(), v.x, v[1], v.z,
                v.cross(&m.column(1)).dot(&v.normalize()), grid.norm_squared(), long[3] * long.max(), sum.perp(&a.column(0)),
                (columns.row(0) * a)[1], grid.iter().enumerate().map(|(k, item)| k as f64 * item).sum(),
                m.fixed_view::<2, 2>(1, 0).determinant(), a.component_mul(&columns).as_slice()[1], v.mean(),
            ]
        }
    }
}

macro_rules! solutions {
    ($real:ident, $size:literal, $tolerance:expr) => {
        agrees! { 4, $tolerance,
            use nalgebra as na;
            type Square = na::SMatrix<$real, $size, $size>;
            fn f(x: &[$real]) -> [$real; 7] {
                // The largest items are off the diagonal, so the rows must be exchanged.
                let a = Square::from_fn(|i, j| x[(i + 2 * j) % 4] / (1 + i + j) as $real + if (i + 1) % $size == j { 3.0 } else { 0.0 });
                let b = na::SVector::<$real, $size>::from_fn(|i, _| x[i % 4] + i as $real);
                let solved = a.lu().solve(&b).unwrap();
                let Some(factors) = (a.transpose() * a).cholesky() else { return [0.0; 7] };
                let inverse = a.try_inverse().unwrap_or_else(Square::zeros);
                [solved[0], solved[$size - 1], a.determinant() / 100.0, inverse[(1, 0)], factors.solve(&b)[1], factors.l()[(1, 0)], factors.ln_determinant()]
            }
        }
    };
}

#[test]
fn systems_are_solved() {
    solutions!(f64, 2, 1e-13);
    solutions!(f32, 3, 1e-5);
    solutions!(f64, 4, 1e-13);
    solutions!(f64, 7, 1e-13);
}

#[test]
fn sizes_may_be_known_only_at_run_time() {
    agrees! { 5, 1e-13,
        use nalgebra::{DMatrix, DVector};
        fn f(x: &[f64]) -> [f64; 5] {
            let n = x.len();
            let mut stiffness = DMatrix::<f64>::zeros(n, n);
            for i in 0..n {
                stiffness[(i, (i + 2) % n)] += 3.0 + x[i];
                stiffness[(i, i)] -= x[(i + 1) % n];
            }
            let load = DVector::from_column_slice(x) + DVector::from_element(n, 0.5);
            let moved = stiffness.clone().lu().solve(&load).expect("it is regular");
            let wide = DMatrix::from_row_slice(2, 2, &x[1..]) * DMatrix::identity(2, 3);
            let pulled = &stiffness * DVector::from_fn(n, |i, _| i as f64);
            [moved[0], moved.rows(1, 3).norm(), stiffness.determinant() / 100.0, wide[(0, 1)] + wide.ncols() as f64, pulled.dot(&load)]
        }
    }
}

#[test]
fn items_may_be_visited_and_changed_in_place() {
    agrees! { 4, 1e-14,
        use nalgebra::{Matrix2, Matrix3x2};
        fn f(x: &[f64]) -> [f64; 4] {
            let mut tall = Matrix3x2::from_fn(|i, j| x[i + j]);
            tall.iter_mut().enumerate().for_each(|(k, item)| *item += k as f64);
            let norm = tall.normalize_mut();
            let mut nested = 0.0;
            for item in &tall {
                nested = 0.5 * nested + item;
            }
            let product: Matrix2<f64> = x.iter().map(|x| Matrix2::new(1.0, *x, x * x, 0.5)).product();
            [norm, nested, Matrix2::from_row_slice(x).pow(5).m12, product.m21]
        }
    }
}

#[test]
fn items_may_be_complex() {
    agrees! { 4, 1e-13,
        use nalgebra::{Complex, Matrix2, Vector2};
        fn f(x: &[f64]) -> [f64; 4] {
            let mut stack: Matrix2<Complex<f64>> = Matrix2::identity();
            stack += Matrix2::<Complex<f64>>::zeros();
            for phase in x {
                let (cos, sin) = (Complex::from(phase.cos()), Complex::i() * phase.sin());
                stack *= Matrix2::new(cos, sin / 1.5, sin * 1.5, cos);
            }
            let field = Vector2::new(Complex::new(1.0, x[0]), Complex::from(2.0));
            let solved = (stack * Complex::new(0.5, 1.0)).lu().solve(&field).unwrap();
            [(stack * field).norm(), solved.x.im, (stack.adjoint() + stack).determinant().re, field.dotc(&solved).re]
        }
    }
}

#[test]
fn a_singular_matrix_has_no_solution() {
    agrees! { 2, 0.0,
        use nalgebra::*;
        fn f(x: &[f64]) -> [f64; 4] {
            let flat = Matrix2::new(x[0], x[1], 2.0 * x[0], 2.0 * x[1]);
            let empty = Matrix4::from_diagonal(&Vector4::new(x[0], 0.0, x[1], 1.0));
            let count = |found: bool| x[0] + f64::from(u8::from(found));
            [
                count(flat.try_inverse().is_some()), count(empty.lu().solve(&Vector4::repeat(1.0)).is_some()),
                empty.determinant(), count(Matrix2::new(x[0], 0.0, 0.0, x[1]).cholesky().is_some()),
            ]
        }
    }
}

#[test]
fn a_norm_is_a_sum_of_squares() {
    for method in ["norm", "norm_squared"] {
        let subject = Subject::of(&format!("nalgebra::Vector3::new(x[0] * x[1], x[1].exp(), 1.0).{method}()"));
        assert!(gauss_newton(&subject.kernel, subject.shape(&[0.0; 2]), Care::Plain).is_some(), "{method}");
    }
}

#[test]
fn the_macros_list_rows() {
    let subject = Subject::of(
        "use nalgebra::matrix; (matrix![1.0, x[0], 3.0; 4.0, 5.0, 6.0;] * nalgebra::vector![1.0, 10.0, 100.0]).x",
    );
    assert_eq!(subject.values(&[2.0]), [321.0]);
    let error = refusal("fn f(x: &[f64]) -> f64 { nalgebra::matrix![1.0, 2.0; x[0]].norm() }");
    assert!(error.contains("the first row has 2 items"), "{error}");
    let error = refusal("use nalgebra::Vector2; fn f(x: &[f64]) -> f64 { vector![x[0]].norm() }");
    assert!(error.contains("cannot be expanded"), "{error}");
}

#[test]
fn wrong_sizes_are_errors() {
    for (body, cause) in [
        ("Vector2::new(x[0], 1.0).z", "index out of range"),
        ("Matrix2::new(x[0], 1.0, 2.0, 3.0)[(2, 0)]", "index out of range"),
        ("Vector3::new(x[0], 1.0).norm()", "number of items"),
        ("(Matrix3::identity() * Vector2::new(x[0], 1.0)).norm()", "do not agree"),
        ("(DVector::zeros(3) + DVector::from_column_slice(x)).norm()", "do not agree"),
        ("DMatrix::from_element(2, 3, x[0]).determinant()", "not square"),
        ("Matrix2::repeat(x[0]).column(2).norm()", "outside the matrix"),
    ] {
        let subject = Subject::of(&format!("use nalgebra::*; {body}"));
        let fault = subject.run(&subject.kernel, &[1.0], 1).unwrap_err().fault.to_string();
        assert!(fault.contains(cause), "{body}: {fault}");
    }
    let error = refusal("fn f(x: &[f64], m: &nalgebra::DMatrix<f64>) -> f64 { x[0] }");
    assert!(error.contains("pass a slice"), "{error}");
    let error = refusal("fn f(x: &[f64]) -> f64 { nalgebra::Matrix2::repeat(x[0]).svd(true, true).rank(0.0) }");
    assert!(error.contains("`svd` is not one that FASI has"), "{error}");
}
