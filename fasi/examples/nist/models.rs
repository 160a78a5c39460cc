//! Six of NIST's nonlinear regression models. `fasi run` reads this file as it is.

#[fasi::fitness]
pub mod residual {
    fn squares(xs: &[f64], ys: &[f64], model: impl Fn(f64) -> f64) -> f64 {
        xs.iter().zip(ys).map(|(&x, y)| (y - model(x)).powi(2)).sum()
    }

    pub fn misra1a(b: &[f64; 2], xs: &[f64], ys: &[f64]) -> f64 {
        squares(xs, ys, |x| b[0] * (1.0 - (-b[1] * x).exp()))
    }

    pub fn chwirut2(b: &[f64; 3], xs: &[f64], ys: &[f64]) -> f64 {
        squares(xs, ys, |x| (-b[0] * x).exp() / (b[1] + b[2] * x))
    }

    pub fn eckerle4(b: &[f64; 3], xs: &[f64], ys: &[f64]) -> f64 {
        squares(xs, ys, |x| b[0] / b[1] * (-0.5 * ((x - b[2]) / b[1]).powi(2)).exp())
    }

    pub fn rat43(b: &[f64; 4], xs: &[f64], ys: &[f64]) -> f64 {
        squares(xs, ys, |x| b[0] / (1.0 + (b[1] - b[2] * x).exp()).powf(1.0 / b[3]))
    }

    pub fn gauss1(b: &[f64; 8], xs: &[f64], ys: &[f64]) -> f64 {
        let peak = |x: f64, height: f64, centre: f64, width: f64| height * (-((x - centre) / width).powi(2)).exp();
        squares(xs, ys, |x| b[0] * (-b[1] * x).exp() + peak(x, b[2], b[3], b[4]) + peak(x, b[5], b[6], b[7]))
    }

    pub fn thurber(b: &[f64; 7], xs: &[f64], ys: &[f64]) -> f64 {
        squares(xs, ys, |x| (b[0] + x * (b[1] + x * (b[2] + x * b[3]))) / (1.0 + x * (b[4] + x * (b[5] + x * b[6]))))
    }
}
