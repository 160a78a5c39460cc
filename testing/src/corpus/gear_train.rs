//! Tooth counts of a compound gear train that hit a ratio while wearing evenly.

#[fasi::fitness]
pub mod model {
    fn gcd(mut a: u32, mut b: u32) -> u32 {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    }

    pub fn cost(x: &[f64; 4], ratio: f64, coaxial: bool) -> f64 {
        let teeth = x.map(|t| t.round() as u32);
        let [a, b, c, d] = teeth;
        let error = ratio.recip() - f64::from(a * c) / f64::from(b * d);

        // Meshing gears with a common factor meet the same teeth again and again.
        let wear = match (gcd(a, b), gcd(c, d)) {
            (1, 1) => 0.0,
            (1, n) | (n, 1) => 1e-4 * n as f64,
            (m, n) => 1e-3 * m.max(n) as f64,
        };
        let offset = if coaxial { (a + b).abs_diff(c + d) } else { 0 };
        let undercut = teeth.iter().filter(|&&t| t < 17).count();
        error * error + wear + 1e-3 * offset as f64 + 0.01 * undercut as f64
    }
}

case! {
    bounds: vec![12.0..=60.0; 4],
    data: { ratio: 6.931, coaxial: true },
    exact: true,
}
