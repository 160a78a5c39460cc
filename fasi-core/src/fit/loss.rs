//! What a fit minimises, and the statistics of the robust losses.

use super::templates::double::{CAUCHY, HUBER, POISSON, SOFT_L1, SQUARES};
use std::fmt;

/// The median magnitude of a normal variate, in standard deviations.
const MEDIAN_DEVIATION: f64 = 0.674_489_750_196_081_7;

/// What each row adds to the value that a fit minimises. Below, `r` is the row's residual over its sigma.
///
/// The three robust losses are `r²` for small residuals, and grow more slowly beyond a
/// [scale](super::Fitter::loss_scale) `s`, so that outliers count for less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// `r²`.
    #[default]
    LeastSquares,
    /// `r²` up to `s`, and `2s|r| - s²` beyond it.
    Huber,
    /// `2s²(√(1 + r²/s²) - 1)`.
    SoftL1,
    /// `s² ln(1 + r²/s²)`, which all but ignores a far outlier.
    Cauchy,
    /// The deviance of a count `y` whose mean is `m`, which is `2(m - y + y ln(y/m))`.
    Poisson,
}

/// How the scatter of the residuals turns the shape of the loss into uncertainties.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    /// The covariance is this times the inverse of `JᵀJ`.
    pub variance: f64,
    /// How much the loss rises when a parameter is one standard error from its best value.
    pub rise: f64,
}

impl Loss {
    /// Its number in the kernels.
    pub(super) fn number(self) -> u32 {
        match self {
            Loss::LeastSquares => SQUARES,
            Loss::Huber => HUBER,
            Loss::SoftL1 => SOFT_L1,
            Loss::Cauchy => CAUCHY,
            Loss::Poisson => POISSON,
        }
    }

    pub(super) fn is_robust(self) -> bool {
        matches!(self, Loss::Huber | Loss::SoftL1 | Loss::Cauchy)
    }

    /// The scale at which it has 95% of the efficiency of least squares, if these residuals are mostly normal.
    ///
    /// A fit can make a residual zero for each of its free parameters, so all but one of that many are left out.
    pub(super) fn scale_for(self, residuals: impl Iterator<Item = f64>, free: usize) -> f64 {
        let mut sizes: Vec<f64> = residuals.map(f64::abs).collect();
        sizes.sort_by(f64::total_cmp);
        let sizes = &sizes[free.saturating_sub(1).min(sizes.len() - 1)..];
        let median = sizes[(sizes.len() - 1) / 2].midpoint(sizes[sizes.len() / 2]);
        let tuning = match self {
            Loss::Huber => 1.345,
            Loss::SoftL1 => 1.287,
            _ => 2.385,
        };
        tuning * median / MEDIAN_DEVIATION
    }

    /// Huber's estimate for a robust fit, whose `JᵀJ` has each row's last weight in it.
    pub(super) fn robust_noise(
        self,
        residuals: impl Iterator<Item = f64>,
        scale: f64,
        degrees_of_freedom: f64,
    ) -> Noise {
        let [mut weights, mut influences, mut curvatures, mut rows] = [0.0; 4];
        for residual in residuals {
            let excess = (residual / scale).powi(2);
            let (weight, curvature) = match self {
                Loss::Huber if excess <= 1.0 => (1.0, 1.0),
                Loss::Huber => (excess.sqrt().recip(), 0.0),
                Loss::SoftL1 => ((1.0 + excess).sqrt().recip(), (1.0 + excess).sqrt().recip() / (1.0 + excess)),
                _ => ((1.0 + excess).recip(), (1.0 - excess) / (1.0 + excess).powi(2)),
            };
            weights += weight;
            influences += (weight * residual).powi(2);
            curvatures += curvature;
            rows += 1.0;
        }
        let rise = if curvatures > 0.0 { influences / degrees_of_freedom * rows / curvatures } else { f64::NAN };
        Noise { variance: rise * weights / curvatures, rise }
    }
}

impl fmt::Display for Loss {
    /// Its name on the command line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Loss::LeastSquares => "least-squares",
            Loss::Huber => "huber",
            Loss::SoftL1 => "soft-l1",
            Loss::Cauchy => "cauchy",
            Loss::Poisson => "poisson",
        })
    }
}
