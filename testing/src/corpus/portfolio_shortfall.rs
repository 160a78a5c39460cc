//! Expected shortfall of a long-only portfolio over historical scenarios, net of its mean return.

#[fasi::fitness]
pub mod model {
    pub const ASSETS: usize = 6;
    const MIN_HOLDING: f64 = 0.15;

    fn dot<const N: usize>(a: &[f64; N], b: &[f64; N]) -> f64 {
        a.iter().zip(b).fold(0.0, |acc, (x, y)| x.mul_add(*y, acc))
    }

    fn normalise(weights: &mut [f64]) -> bool {
        let total: f64 = weights.iter().sum();
        if total <= f64::EPSILON {
            return false;
        }
        weights.iter_mut().for_each(|w| *w /= total);
        true
    }

    pub fn cost(x: &[f64; ASSETS], scenarios: &[[f64; ASSETS]], confidence: f64) -> f64 {
        assert!(!scenarios.is_empty() && confidence < 1.0);
        let mut weights = x.map(|w| if w < MIN_HOLDING { 0.0 } else { w });
        if !normalise(&mut weights) {
            return f64::MAX;
        }
        let mut losses = scenarios.iter().map(|s| -dot(s, &weights)).collect::<Vec<_>>();
        losses.sort_by(|a, b| b.total_cmp(a));

        let n = losses.len() as f64;
        let tail = ((1.0 - confidence) * n).ceil() as usize;
        let shortfall = losses[..tail].iter().sum::<f64>() / tail as f64;
        shortfall + 2.0 * losses.into_iter().sum::<f64>() / n
    }
}

case! {
    bounds: vec![0.0..=1.0; 6],
    data: { scenarios: &scenarios(), confidence: 0.9 },
    exact: true,
}

fn scenarios() -> Vec<[f64; 6]> {
    (0..40)
        .map(|t| {
            let market = (t * 29 % 41) as f64 / 400.0 - 0.045;
            std::array::from_fn(|a| {
                let own = ((t + 3) * (a + 5) * 13 % 23) as f64 / 500.0 - 0.02;
                0.3 * a as f64 * market + own
            })
        })
        .collect()
}
