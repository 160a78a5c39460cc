//! Volatility and dividend yield implied by American put prices on a binomial tree.

#[fasi::fitness]
pub mod model {
    #[derive(Clone, Copy)]
    pub struct Market {
        pub spot: f64,
        pub rate: f64,
        pub years: f64,
    }

    fn put(m: Market, strike: f64, vol: f64, dividend: f64, steps: usize) -> f64 {
        let dt = m.years / steps as f64;
        let jump = vol * dt.sqrt();
        let up = jump.exp();
        let p = (((m.rate - dividend) * dt).exp() - 1.0 / up) / (2.0 * jump.sinh());
        let discount = (-m.rate * dt).exp();
        let exercise = |step: usize, ups: usize| strike - m.spot * up.powi(2 * ups as i32 - step as i32);

        let mut values: Vec<f64> = (0..=steps).map(|j| exercise(steps, j).max(0.0)).collect();
        for step in (0..steps).rev() {
            for j in 0..=step {
                let hold = discount * (p * values[j + 1] + (1.0 - p) * values[j]);
                values[j] = hold.max(exercise(step, j));
            }
            values.pop();
        }
        values[0]
    }

    pub fn cost(x: &[f64; 3], market: &Market, quotes: &[[f64; 2]], steps: u32) -> f64 {
        assert_ne!(steps, 0);
        // A prior keeps the skew and the yield small.
        let mut total = 1.0 + x[1].abs() + 10.0 * x[2];
        for &[strike, price] in quotes {
            let vol = x[0] + x[1] * (strike / market.spot).log2().atan();
            let error = put(*market, strike, vol, x[2], steps as usize) - price;
            total += (0.25 * error).asinh().powi(2);
        }
        total
    }
}

case! {
    bounds: [0.12..=0.6, -0.3..=0.1, 0.0..=0.05],
    data: { market: &market(), quotes: &[[90.0, 3.4], [100.0, 7.1], [110.0, 13.0]], steps: 16 },
    exact: false,
}

fn market() -> model::Market {
    model::Market { spot: 100.0, rate: 0.04, years: 0.75 }
}
