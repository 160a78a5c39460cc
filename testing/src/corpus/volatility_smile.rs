//! Calibration of the SVI volatility smile to bid and ask quotes.

#[fasi::fitness]
pub mod model {
    pub struct Quote {
        pub strike: f64,
        pub bid: f64,
        pub ask: f64,
        pub volume: u32,
    }

    pub fn cost(params: &[f64], quotes: &[Quote], forward: f64, expiry: f64) -> f64 {
        let &[a, b, rho, m, sigma] = params else {
            panic!("SVI has five parameters");
        };
        // Lee's moment formula bounds the slope of the wings.
        if b * (1.0 + rho.abs()) > 2.0 {
            return 1e3 * b;
        }
        let vol = |strike: f64| {
            let k = (strike / forward).ln() - m;
            ((a + b * (rho * k + k.hypot(sigma))) / expiry).sqrt()
        };
        let (misses, weights): (Vec<f64>, Vec<f64>) = quotes
            .iter()
            .filter(|q| q.volume > 0 && q.bid < q.ask)
            .map(|&Quote { strike, bid, ask, volume }| {
                let v = vol(strike);
                let outside = v - v.clamp(bid, ask);
                let miss = outside.abs() + 0.1 * (v - bid.midpoint(ask)).abs();
                (miss, f64::from(volume).ln_1p())
            })
            .unzip();
        let total: f64 = weights.iter().sum();
        misses.iter().zip(&weights).map(|(e, w)| e * w / total).sum()
    }
}

case! {
    bounds: [0.001..=0.1, 0.01..=1.3, -0.9..=0.9, -0.3..=0.3, 0.05..=0.6],
    data: { quotes: &quotes(), forward: 101.5, expiry: 0.5 },
    exact: false,
}

fn quotes() -> Vec<model::Quote> {
    (0..15)
        .map(|i| {
            let strike = 65.0 + 5.0 * f64::from(i);
            let k = strike / 100.0 - 1.0;
            let mid = 0.22 - 0.15 * k + 0.6 * k * k;
            model::Quote { strike, bid: mid - 0.006, ask: mid + 0.006, volume: i * 53 % 7 * 40 }
        })
        .collect()
}
