//! Quantum-behaved particle swarm optimisation.

use super::definition::{Definition, Method, Options};
use crate::backend::Dataflow;
use crate::outcome::{Error, ErrorDetail, require};
use crate::real::Real;
use serde::{Deserialize, Serialize};

/// Quantum-behaved particle swarm optimisation.
///
/// Each coordinate `x` moves to `g + φ(p - g) ± β|m - x| ln(1/u)`, where `p` is the member's best
/// position, `g` the swarm's, `m` the mean of all `p`, and `φ` and `u` are uniform on (0, 1).
///
/// ```
/// let cautious = fasi_core::Qpso::default().beta_end(0.7);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Qpso {
    beta_start: f64,
    beta_end: f64,
}

impl Default for Qpso {
    fn default() -> Self {
        Qpso { beta_start: 1.0, beta_end: 0.5 }
    }
}

impl Qpso {
    /// `β` at the start, by default 1. Above about 1.78 the swarm spreads out instead of closing in.
    #[must_use]
    pub fn beta_start(self, beta_start: f64) -> Self {
        Qpso { beta_start, ..self }
    }

    /// `β` at the search's horizon and after it, by default 0.5. It changes linearly until then.
    #[must_use]
    pub fn beta_end(self, beta_end: f64) -> Self {
        Qpso { beta_end, ..self }
    }
}

impl Definition for Qpso {
    fn presets() -> Vec<(&'static [&'static str], Self)> {
        vec![(&["qpso"], Qpso::default())]
    }

    fn configure(self, options: &mut dyn Options) -> Result<Self, Error> {
        Ok(Qpso {
            beta_start: options.number("beta_start")?.unwrap_or(self.beta_start),
            beta_end: options.number("beta_end")?.unwrap_or(self.beta_end),
        })
    }

    fn method<T: Real>(&self) -> Result<Method<T>, Error> {
        for (name, beta) in [("beta_start", self.beta_start), ("beta_end", self.beta_end)] {
            require!(ErrorDetail::setting(name) => beta.is_finite() && beta > 0.0, "QPSO's {name} must be a finite number above 0, not {beta}");
        }
        Ok(Method::Swarm(Dataflow::new(stages::qpso(), vec![self.beta_start, self.beta_end])))
    }
}

#[fasi_macros::stages(log_table)]
mod stages {
    pub fn qpso(
        #[position] x: Real,
        #[best] best: Real,
        #[leader] leader: Real,
        #[mean] mean: Real,
        #[setting] beta_start: Real,
        #[setting] beta_end: Real,
        #[progress] progress: Real,
        #[word] word: u32,
        #[word(jump_of)] jump: f32,
    ) -> Real {
        // One word serves the coordinate: its low half is φ, and its high half decides the jump.
        let phi = if IS_FPGA {
            // The same number, with no multiplier.
            f32::from_bits(0x3f80_0040 | (word & 0xffff) << 7) - 1.0
        } else {
            ((word & 0xffff) as i32 as f32).mul_add(1.0 / 65536.0, 0.5 / 65536.0)
        };
        let attractor = (phi as Real).mul_add(best - leader, leader);
        let beta = beta_start + (beta_end - beta_start) * progress;
        // The jump's sign is random, so the distance needs no `abs`.
        (jump as Real).mul_add(beta * (mean - x), attractor)
    }

    fn jump_of(word: u32) -> f32 {
        if HAS_LOG_TABLE { laplace_from_table(word) } else { laplace(word) }
    }

    fn laplace_from_table(word: u32) -> f32 {
        f32::from_bits(LOG_TABLE[(word >> 16) as usize & 255].to_bits() | word & 1 << 31)
    }

    /// `±ln(1/u)` to within 1e-4, taking the word as a signed fraction `±u`.
    pub(in super::super) fn laplace(word: u32) -> f32 {
        const LN_2: f32 = std::f32::consts::LN_2;
        let signed = (word | 1) as i32 as f32;
        let bits = signed.to_bits();
        let exponent = (bits & 0x7f80_0000) as i32 as f32;
        let m = f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000);
        // A quartic for -ln m on [1, 2], plus the logarithm of the exponent's bias and of 2^31.
        let series = m.mul_add(0.056_570_85, -0.447_179_55).mul_add(m, 1.469_956_8).mul_add(m, -2.821_202_6);
        let whole = exponent.mul_add(-LN_2 / 8_388_608.0, 1.741_793_9 + 158.0 * LN_2);
        f32::from_bits(series.mul_add(m, whole).to_bits() ^ bits & 1 << 31)
    }
}

#[cfg(test)]
mod tests {
    use super::stages::plain::laplace;
    use approx::assert_abs_diff_eq;

    #[test]
    fn the_short_logarithm_is_within_its_bound() {
        for word in (0..=u32::MAX).step_by(4099).chain([0, 1, 1 << 31, u32::MAX]) {
            let u = f64::from((word | 1) as i32) / 2f64.powi(31);
            assert_abs_diff_eq!(f64::from(laplace(word)), -u.abs().ln() * u.signum(), epsilon = 1e-4);
        }
    }
}
