//! Quantiles of Student's t distribution.

use fasi_lang::math::{exp_f64, ln_1p_f64, sin_f64, tan_f64};
use std::f64::consts::FRAC_PI_2;

/// So many degrees of freedom stand for the normal distribution.
pub const ENDLESS: usize = 1 << 30;
const PANELS: usize = 256;

/// The `t` for which `|T| <= t` has this probability.
///
/// With `t = √ν tan θ`, the density of `θ` is in proportion to `cos^(ν-1) θ`, which is smooth enough for Simpson's rule.
pub fn quantile(probability: f64, degrees_of_freedom: usize) -> f64 {
    let freedom = degrees_of_freedom as f64;
    let density = |angle: f64| match degrees_of_freedom {
        1 => 1.0,
        _ => exp_f64(0.5 * (freedom - 1.0) * ln_1p_f64(-sin_f64(angle).powi(2))),
    };
    let mass =
        |from: f64, to: f64| (to - from) / 6.0 * (density(from) + 4.0 * density(from.midpoint(to)) + density(to));
    // Beyond ten standard deviations there is nothing left.
    let width = FRAC_PI_2.min(10.0 / freedom.sqrt()) / PANELS as f64;
    let masses: Vec<f64> = (0..PANELS).map(|panel| mass(panel as f64 * width, (panel + 1) as f64 * width)).collect();
    let mut wanted = probability * masses.iter().sum::<f64>();
    let mut panel = 0;
    while panel + 1 < PANELS && masses[panel] < wanted {
        wanted -= masses[panel];
        panel += 1;
    }
    let from = panel as f64 * width;
    let [mut low, mut high] = [from, from + width];
    for _ in 0..40 {
        let middle = low.midpoint(high);
        if mass(from, middle) < wanted { low = middle } else { high = middle }
    }
    freedom.sqrt() * tan_f64(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_agree_with_closed_forms_and_with_tables() {
        for probability in [0.5, 0.6827, 0.95, 0.999] {
            approx::assert_relative_eq!(quantile(probability, 1), (FRAC_PI_2 * probability).tan(), max_relative = 1e-7);
            let of_two = probability * (2.0 / (1.0 - probability * probability)).sqrt();
            approx::assert_relative_eq!(quantile(probability, 2), of_two, max_relative = 1e-7);
        }
        for (freedom, known) in [(5, 2.570_582), (30, 2.042_272), (120, 1.979_930), (ENDLESS, 1.959_964)] {
            approx::assert_abs_diff_eq!(quantile(0.95, freedom), known, epsilon = 1e-6);
        }
    }
}
