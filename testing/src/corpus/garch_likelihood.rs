//! Negative log-likelihood of a GJR-GARCH(1,1) model of daily returns.

#[fasi::fitness]
pub mod model {
    use std::f64::consts;

    pub fn cost(theta: &[f64], returns: &[f64], burn_in: usize) -> f64 {
        let (mu, omega, alpha, gamma, beta) = (theta[0], theta[1], theta[2], theta[3], theta[4]);
        let persistence = alpha + gamma / 2.0 + beta;
        if !(0.0..0.999).contains(&persistence) {
            return 1e4 * persistence;
        }
        returns
            .iter()
            .map(|r| r - mu)
            .scan(omega / (1.0 - persistence), |variance, shock| {
                let h = *variance;
                let leverage = gamma * f64::from(u8::from(shock < 0.0));
                *variance = omega + (alpha + leverage) * shock * shock + beta * h;
                Some(0.5 * ((consts::TAU * h).ln() + shock * shock / h))
            })
            .skip(burn_in)
            .sum()
    }
}

case! {
    bounds: [-0.2..=0.2, 0.02..=0.5, 0.0..=0.2, 0.0..=0.2, 0.4..=0.92],
    data: { returns: &returns(), burn_in: 10 },
    exact: false,
}

fn returns() -> Vec<f64> {
    (0..160)
        .map(|t| {
            let scale = if t / 40 % 2 == 0 { 1.0 } else { 2.5 };
            scale * (f64::from((t * t * 31 + t * 17) % 101) / 50.0 - 1.0)
        })
        .collect()
}
