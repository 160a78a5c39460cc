//! Which objectives are sums of squares, and their Gauss-Newton Hessians.

use crate::subject::{Subject, assert_close, point};
use fasi_lang::derive::{Care, Shape, gauss_newton};
use fasi_lang::passes::Masked;

const TIMES: [f64; 4] = [0.0, 0.5, 1.5, 2.0];
const X: [f64; 3] = [1.5, -0.7, 0.3];

/// The lower triangle, after checking the value and the gradient that come before it.
fn hessian(subject: &Subject, x: &[f64]) -> Vec<f64> {
    let [plain, guarded] = [Care::Plain, Care::Guarded].map(|care| {
        let kernel = gauss_newton(&subject.kernel, subject.shape(x), care).expect("it is a sum of squares");
        Masked::new(&kernel);
        subject.run(&kernel, x, 1 + x.len() * (x.len() + 3) / 2).unwrap()
    });
    assert_eq!(plain, guarded);
    assert_eq!(plain[0], subject.values(x)[0]);
    assert_close(&plain[1..=x.len()], &subject.slopes(x, Care::Plain)[1], 1e-13, "the gradient");
    plain[1 + x.len()..].to_vec()
}

fn twice_gram(jacobian: &[Vec<f64>], scale: f64) -> Vec<f64> {
    let entries = (0..jacobian[0].len()).flat_map(|i| (0..=i).map(move |j| (i, j)));
    entries.map(|(i, j)| jacobian.iter().map(|row| 2.0 * scale * row[i] * row[j]).sum()).collect()
}

#[test]
fn each_way_to_write_a_fit_gives_its_multiple_of_the_gram_matrix() {
    let jacobian = TIMES.map(|t| vec![-(X[1] * t).exp(), -X[0] * t * (X[1] * t).exp(), -1.0]);
    let sum: f64 = TIMES.iter().map(|t| (t - X[0] * (X[1] * t).exp() - X[2]).powi(2)).sum();
    for (body, scale) in [
        ("rs.map(|r| r * r).sum()", 1.0),
        ("rs.map(|r| 3.0 * r * r).sum()", 3.0),
        ("rs.map(|r| r / 5.0 * r).sum()", 0.2),
        ("rs.map(|r| r.powi(2) / 5.0).sum::<f64>() + 1.0", 0.2),
        ("rs.fold(0.0, |sum, r| r.mul_add(r, sum))", 1.0),
        ("rs.map(|r| r.abs().powf(2.0)).sum::<f64>() / t.len() as f64", 0.25),
        ("(rs.map(|r| r * r).sum::<f64>() / t.len() as f64).sqrt()", 0.25 / sum.sqrt()),
        ("rs.map(|r| r * r).sum::<f64>().ln()", 1.0 / sum),
        ("7.0 - rs.map(|r| r * r).sum::<f64>()", -1.0),
        ("let r: Vec<f64> = rs.collect(); (0..r.len()).map(|i| r[i] * r[i]).sum()", 1.0),
        ("let squares: Vec<f64> = rs.map(|r| r * r).collect(); squares.iter().sum()", 1.0),
        ("let mut s = 0.0; for r in rs { if r > 99.0 { return f64::NAN; } s += r * r; } s", 1.0),
    ] {
        let text = format!(
            "fn f(x: &[f64], t: &[f64]) -> f64 {{ let rs = t.iter().map(|t| t - x[0] * (x[1] * t).exp() - x[2]); {body} }}"
        );
        assert_close(&hessian(&Subject::with_data(&text, &[&TIMES]), &X), &twice_gram(&jacobian, scale), 1e-13, body);
    }
}

#[test]
fn a_sum_inside_a_residual_adds_no_curvature_of_its_own() {
    let subject = Subject::of("let s = x[0] * x[0] + x[1] * x[1]; s + (s - 1.0).powi(2)");
    let jacobian = [vec![1.0, 0.0], vec![0.0, 1.0], vec![4.0, 6.0]];
    assert_eq!(hessian(&subject, &[2.0, 3.0]), twice_gram(&jacobian, 1.0));
}

#[test]
fn the_most_variables_fit_whether_residuals_are_sparse_or_dense() {
    let x = point(32);
    let row = |entry: &dyn Fn(usize) -> f64| (0..32).map(entry).collect::<Vec<f64>>();
    let chain: Vec<_> = (1..32).map(|i| row(&|j| f64::from(j == i) - 2.0 * x[j] * f64::from(j + 1 == i))).collect();
    let sparse = Subject::of("x.windows(2).map(|w| (w[1] - w[0] * w[0]).powi(2)).sum()");
    assert_close(&hessian(&sparse, &x), &twice_gram(&chain, 1.0), 1e-13, "sparse");
    let full: Vec<_> = (0..32).map(|i| row(&|j| 1.0 + 2.0 * x[j] * f64::from(j == i))).collect();
    let dense = Subject::of("let s: f64 = x.iter().sum(); x.iter().map(|v| (s + v * v).powi(2)).sum()");
    assert_close(&hessian(&dense, &x), &twice_gram(&full, 1.0), 1e-13, "dense");
    assert!(gauss_newton(&sparse.kernel, Shape { dims: 33, outputs: 1 }, Care::Plain).is_none());
}

#[test]
fn other_objectives_are_refused() {
    for body in [
        "x[0] * x[0] - x[1] * x[1]",
        "x[0] * x[0] + -3.0 * x[1] * x[1]",
        "x[0] * x[0] + x[1]",
        "x[0] * x[1]",
        "x[0] * x[0] * x[0]",
        "x[0] * x[0] / x[1]",
        "x.iter().map(|v| v * v - 10.0 * (6.28 * v).cos()).sum()",
        "let s = (x[0] * x[0] + x[1] * x[1]).recip().powi(3); 4.0 * s * (s - 1.0)",
        "x[0].floor()",
    ] {
        assert!(
            gauss_newton(&Subject::of(body).kernel, Shape { dims: 2, outputs: 1 }, Care::Plain).is_none(),
            "{body}"
        );
    }
}
