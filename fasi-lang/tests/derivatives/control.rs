//! Branches, loops and memory. Short loops unroll, so each is tried in few variables and in many.

use crate::subject::{MODES, Subject, point};
use fasi_lang::derive::Care;

/// The last is more than forward mode takes in one pass, and no multiple of its groups.
const DIMS: [usize; 3] = [4, 37, 70];

fn check(body: &str) {
    let subject = Subject::of(body);
    DIMS.into_iter().for_each(|dims| subject.check(&point(dims)));
}

#[test]
fn branches() {
    check("x.iter().map(|&v| if v < 0.5 { v.sin() } else if v < 0.9 { v.exp() * x[0] } else { 2.0 }).sum()");
    check("let mut a = x[0]; if x[1] < x[2] { a = a.sin() * a; if a < x[3] { a = a.exp(); } } a * a");
}

#[test]
fn recurrences() {
    check("x.iter().map(|v| v + 0.3).product()");
    check("let (mut a, mut b) = (x[0], x[1]); for v in x { (a, b) = ((b * v).sin(), a + 0.1 * b); } a * b");
    check(
        "let mut s = 0.0; for i in 0..x.len() { let mut p = 1.0; for v in &x[..i] { p = (p * v).cos(); } s += p; } s",
    );
}

#[test]
fn loops_of_unknown_length() {
    check("let mut y = x[0]; while y < 50.0 { y = y * y + x[1]; } y.ln()");
    check("let mut s = 0.0; for v in x { let mut y = *v; while y < 9.0 { y *= 1.0 + v; } s += y; } s");
    check("let mut s = 1.0; for i in 0..(x[0] * 5.0) as usize { s = s * x[i] + 1.0; } s");
}

#[test]
fn breaks_continues_and_returns() {
    check("let mut s = 1.0; for v in x { s *= 1.0 + v; if s > 40.0 { break; } s += v.sin(); } s");
    check("let mut s = 1.0; for v in x { if *v < 0.5 { continue; } s = (s * v).exp().ln_1p(); } s");
    check("let mut s = 1.0; for v in x { s += v * s.sqrt(); if s > 30.0 { return s * v; } s += v * v; } -s");
    check(
        "let mut s = 1.0; for v in x { if *v > 0.5 { s += v * s.sqrt(); if s > 9.0 { break; } s += v; } s *= 1.01; } s",
    );
    check(
        "let mut s = x[0];
         'outer: for a in x {
             for b in x {
                 s += (s * a).sin() * 0.01 + b * 0.1;
                 if a + b > 2.0 { continue 'outer; }
                 if s > 20.0 { break 'outer; }
                 s += 0.01 * a * b;
                 if a * b < 0.1 { break; }
                 s *= 1.001;
             }
             s += a.cos() / s;
         }
         s",
    );
}

#[test]
fn arrays_updated_in_place() {
    check("let mut a = x.to_vec(); for i in 1..a.len() { a[i] = (a[i] * a[i - 1]).sin() + a[i]; } a.iter().sum()");
    check("let mut a = x.to_vec(); a.sort_by(f64::total_cmp); a.windows(2).map(|w| w[0] * w[0] * w[1]).sum()");
    check(
        "let mut s = 0.0;
         for v in x { let mut t = vec![*v; x.len()]; t[1] *= t[0]; t[2] = 3.0; s += t.iter().map(|u| u * u).sum::<f64>(); }
         s",
    );
}

#[test]
fn indices_that_depend_on_the_point() {
    check("let mut bins = [1.0; 3]; for v in x { bins[(v * 2.0) as usize] *= 0.4 + v; } bins[0] + bins[1] * bins[2]");
    check("x.iter().map(|v| v * x[(v * 3.0) as usize]).sum()");
}

#[test]
fn nested_vecs() {
    check(
        "let mut rows: Vec<Vec<f64>> = Vec::new();
         for pair in x.chunks(3) { rows.push(pair.iter().map(|v| v * pair[0]).collect()); }
         let last = rows.pop().unwrap();
         rows.iter().map(|row| row.iter().product::<f64>() * last[0]).sum()",
    );
}

#[test]
fn data_and_several_outputs() {
    let text = "fn f(x: &[f64], t: &[f64]) -> (f64, [f64; 3]) {
        let p: f64 = t.iter().zip(x.iter().cycle()).map(|(t, v)| (t * v).cos() + 0.4).product();
        (p, [p * x[0], 2.0, x.iter().map(|v| v * v).sum()])
    }";
    let subject = Subject::with_data(text, &[&point(9)]);
    DIMS.into_iter().for_each(|dims| subject.check(&point(dims)));
}

/// The load of `x[at]` leaves the loop, which has no steps, and its index is then one before the first.
#[test]
fn a_load_that_never_ran_touches_no_result() {
    let subject = Subject::of(
        "let steps = x[0] as usize; let at = steps.wrapping_sub(1); let mut s = x[1];
         for _ in 0..steps { s += x[at].ln(); }
         s",
    );
    assert_eq!(subject.slopes(&[0.5, 2.0], Care::Plain), [[0.0, 1.0]; 2]);
}

#[test]
fn a_derived_kernel_fails_where_the_objective_does() {
    for body in ["x[0] * x[(x[1] * 9.0) as usize]", "let mut y = x[0]; while y > 0.0 { y += x[1]; } y"] {
        let (subject, x) = (Subject::of(body), [1.0, 1.0]);
        let fault = subject.run(&subject.kernel, &x, 1).unwrap_err();
        for derive in MODES {
            let kernel = derive(&subject.kernel, subject.shape(&x), Care::Plain);
            assert_eq!(subject.run(&kernel, &x, 3), Err(fault.clone()));
        }
    }
}
