//! Weibull accelerated-life likelihood of bearings, some still running when the test ended.

#[fasi::fitness]
pub mod model {
    const BOLTZMANN_EV: f64 = 8.617_333e-5;
    const REFERENCE_KELVIN: f64 = 273.15 + 40.0;

    #[derive(Clone, Copy)]
    pub struct Trial {
        pub hours: f64,
        pub celsius: i16,
        pub failed: bool,
    }

    pub fn cost(p: &[f64; 3], trials: &[Trial]) -> f64 {
        let shape = p[0];
        let life = 10f64.powf(p[1]);
        let activation = p[2] / BOLTZMANN_EV;

        -trials
            .iter()
            .map(|trial| {
                let kelvin = f64::from(trial.celsius) + 273.15;
                let scale = life * f64::exp(activation * (kelvin.recip() - 1.0 / REFERENCE_KELVIN));
                let z = trial.hours / scale;
                let log_hazard = match trial {
                    Trial { failed: true, .. } => (shape / scale).ln() + (shape - 1.0) * z.ln(),
                    _ => 0.0,
                };
                log_hazard - z.powf(shape)
            })
            .sum::<f64>()
    }
}

case! {
    bounds: [0.6..=3.0, 3.0..=4.5, 0.05..=0.4],
    data: { trials: &trials() },
    exact: false,
}

fn trials() -> Vec<model::Trial> {
    (0..24)
        .map(|i: i16| {
            let hours = f64::from(1500 + i * 617 % 5200) / f64::from(1 + i % 3);
            model::Trial { hours: hours.min(4000.0), celsius: 40 + 25 * (i % 3), failed: hours < 4000.0 }
        })
        .collect()
}
