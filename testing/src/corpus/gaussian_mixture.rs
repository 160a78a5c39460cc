//! Negative log-likelihood of a one-dimensional mixture of normal distributions.

#[fasi::fitness]
pub mod model {
    use std::f64::consts::PI;

    struct Component {
        logit: f64,
        mean: f64,
        sd: f64,
    }

    impl Component {
        fn log_density(&self, y: f64) -> f64 {
            let z = (y - self.mean) / self.sd;
            -0.5 * z.powi(2) - (self.sd * (2.0 * PI).sqrt()).ln()
        }
    }

    fn log_sum_exp(terms: impl Iterator<Item = f64> + Clone) -> f64 {
        let top = terms.clone().fold(f64::NEG_INFINITY, f64::max);
        top + terms.map(|t| (t - top).exp()).sum::<f64>().ln()
    }

    pub fn cost(x: &[f64], sample: &[f64]) -> f64 {
        let mut parts = Vec::with_capacity(x.len() / 3);
        for p in x.chunks(3) {
            parts.push(Component { logit: p[0], mean: p[1], sd: p[2].exp2() });
        }
        let norm = log_sum_exp(parts.iter().map(|c| c.logit));
        let mut nll = 0.0;
        for &y in sample {
            nll -= log_sum_exp(parts.iter().map(|c| c.logit - norm + c.log_density(y)));
        }
        // Break the label symmetry by preferring ascending means.
        let ordered = parts.windows(2).all(|w| w[0].mean <= w[1].mean);
        if ordered { nll } else { nll + 10.0 }
    }
}

case! {
    bounds: (0..3).flat_map(|_| [-2.0..=2.0, -5.0..=5.0, -1.5..=1.5]),
    data: { sample: &sample() },
    exact: false,
}

fn sample() -> Vec<f64> {
    (0..45).map(|i| [-3.0, 0.5, 2.8][i % 3] + (i * 7 % 19) as f64 / 12.0 - 0.75).collect()
}
