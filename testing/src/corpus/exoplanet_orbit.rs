//! Chi-squared of a Keplerian orbit against a star's radial velocities.

#[fasi::fitness]
pub mod model {
    use std::f64::consts::TAU;

    fn eccentric_anomaly(mean: f64, e: f64) -> f64 {
        let mut anomaly = mean + e * mean.sin();
        let mut iterations = 0;
        loop {
            let step = (anomaly - e * anomaly.sin() - mean) / (1.0 - e * anomaly.cos());
            anomaly -= step;
            iterations += 1;
            if step.abs() < 1e-12 || iterations >= 20 {
                break anomaly;
            }
        }
    }

    /// Each observation is a time, a velocity and its standard error.
    pub fn cost(orbit: &[f64; 6], observations: &[[f64; 3]]) -> f64 {
        let [period, amplitude, e, periastron, phase, systemic] = *orbit;
        assert!((0.0..1.0).contains(&e), "the orbit must be bound");
        let omega = periastron.to_radians();
        observations
            .iter()
            .map(|[t, v, sigma]| {
                let mean = TAU * (t / period - phase).rem_euclid(1.0);
                let big_e = eccentric_anomaly(mean, e);
                let nu = ((1.0 - e * e).sqrt() * big_e.sin()).atan2(big_e.cos() - e);
                let predicted = systemic + amplitude * ((nu + omega).cos() + e * omega.cos());
                ((v - predicted) / sigma).powi(2)
            })
            .sum()
    }
}

case! {
    bounds: [8.0..=30.0, 5.0..=80.0, 0.0..=0.6, 0.0..=360.0, 0.0..=1.0, -10.0..=10.0],
    data: { observations: &observations() },
    exact: false,
}

fn observations() -> Vec<[f64; 3]> {
    (0..20)
        .map(|i| {
            let t = 2.3 * f64::from(i) + 0.2 * f64::from(i % 4);
            let v = 38.0 * (0.37 * t).cos() + 7.0 * (0.74 * t + 0.5).cos();
            [t, v, 2.0 + f64::from(i % 3)]
        })
        .collect()
}
