//! A Nelson-Siegel yield curve fitted to coupon bond prices.

#[fasi::fitness]
pub mod model {
    pub struct Bond {
        pub maturity: f64,
        pub coupon: f64,
        pub payments_per_year: u8,
        pub price: f64,
    }

    impl Bond {
        fn present_value(&self, discount: impl Fn(f64) -> f64) -> f64 {
            let period = 1.0 / self.payments_per_year as f64;
            let coupons: f64 =
                (0..).map(|k| self.maturity - k as f64 * period).take_while(|&t| t > 1e-9).map(&discount).sum();
            self.coupon * period * coupons + 100.0 * discount(self.maturity)
        }
    }

    pub fn cost(beta: &[f64; 4], bonds: &[Bond]) -> f64 {
        let [level, slope, hump, tau] = beta;
        let rate = |t: f64| {
            let s = t / tau;
            let loading = -(-s).exp_m1() / s;
            level + slope * loading + hump * (loading - (-s).exp())
        };
        let mut sse = 0.;
        for bond in bonds {
            let error = bond.present_value(|t| (-rate(t) * t).exp()) - bond.price;
            sse += error.powi(2) / bond.maturity;
        }
        (sse / bonds.len() as f64).sqrt()
    }
}

case! {
    bounds: [0.0..=0.1, -0.05..=0.05, -0.08..=0.08, 0.3..=6.0],
    data: { bonds: &bonds() },
    exact: false,
}

fn bonds() -> Vec<model::Bond> {
    [
        (0.75, 2.0, 2, 99.4),
        (2.0, 3.5, 1, 100.7),
        (3.25, 1.5, 4, 94.3),
        (5.0, 4.0, 2, 101.8),
        (10.0, 4.25, 2, 102.1),
        (20.0, 3.0, 1, 83.9),
    ]
    .into_iter()
    .map(|(maturity, coupon, payments_per_year, price)| model::Bond { maturity, coupon, payments_per_year, price })
    .collect()
}
