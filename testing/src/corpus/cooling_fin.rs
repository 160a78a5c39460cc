//! Heat shed by a tapered cooling fin, from a tridiagonal finite-volume solve.

#[fasi::fitness]
pub mod model {
    const CELLS: usize = 20;
    const LENGTH: f64 = 0.06;

    /// Linear interpolation in a table spread evenly over `0..=1`.
    fn interpolate(table: &[f64], s: f64) -> f64 {
        let at = s * (table.len() - 1) as f64;
        match table[at.trunc() as usize..] {
            [a, b, ..] => a + (b - a) * at.fract(),
            [last] => last,
            [] => 0.0,
        }
    }

    // Thomas algorithm; the solution overwrites d.
    fn tridiag(a: &[f64], b: &mut [f64], c: &[f64], d: &mut [f64]) {
        let n = d.len();
        let mut i = 1;
        while i < n {
            let m = a[i] / b[i - 1];
            b[i] -= m * c[i - 1];
            d[i] -= m * d[i - 1];
            i += 1;
        }
        i -= 1;
        d[i] /= b[i];
        while i > 0 {
            i -= 1;
            d[i] = (d[i] - c[i] * d[i + 1]) / b[i];
        }
    }

    pub fn cost(profile_mm: &[f64], conductivity: f64, film: f64) -> f64 {
        let dx = LENGTH / CELLS as f64;
        let face = |i: usize| conductivity * 1e-3 * interpolate(profile_mm, i as f64 / CELLS as f64) / dx;
        let mut lower = vec![0.0; CELLS];
        let mut upper = lower.clone();
        let mut diag = vec![2.0 * film * dx; CELLS];
        let mut theta = [0.0; CELLS];
        for i in 0..CELLS {
            lower[i] = -face(i);
            if i + 1 != CELLS {
                upper[i] = -face(i + 1);
            }
            diag[i] -= lower[i] + upper[i];
        }
        theta[0] = 60.0 * face(0);
        tridiag(&lower, &mut diag, &upper, &mut theta);

        let watts = 2.0 * film * dx * theta.iter().sum::<f64>();
        let metal: f64 = profile_mm.windows(2).map(|w| 0.5 * (w[0] + w[1])).sum();
        8.0 * metal - watts
    }
}

case! {
    bounds: vec![0.2..=4.0; 6],
    data: { conductivity: 205.0, film: 45.0 },
    exact: true,
}
