//! Seeded inputs. They are made as `f64`, and rounded by the caller for `f32`.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, SQRT_2};

/// Zeros, infinities, NaN, the ends of both formats, and the points where a method changes or a
/// result overflows, with both signs.
pub fn special() -> Vec<f64> {
    #[rustfmt::skip]
    let magnitudes = [
        0.0, f64::INFINITY, f64::NAN, 5e-324, f64::MIN_POSITIVE, f64::MAX, 1e-160, 1e160,
        1e-45, f32::MIN_POSITIVE as f64, f32::MAX as f64, 1e-20, 1e20,
        0.5, 0.75, 1.0, 1.0f64.next_down(), 1.0f64.next_up(), 1.5, 2.0, 3.0, FRAC_PI_2,
        86.0, 87.0, 88.72283, 88.72284, 89.41598, 89.416, 103.9, 104.0, 126.0, 128.0, 149.0, 150.0,
        707.0, 708.0, 709.782712893384, 709.7827128933841, 710.4758600739439, 710.475860073944,
        745.1, 745.2, 1022.0, 1024.0, 1074.0, 1075.0, 4096.0, 131072.0, 1073741824.0,
        // The largest odd integers.
        16777215.0, 9007199254740991.0,
        // Very close to multiples of pi/2.
        252.89820861816406, 7.729178919452354e28, 45.553093477052, 5.319372648326541e255,
    ];
    magnitudes.iter().flat_map(|&x| [x, -x]).collect()
}

/// A stream of inputs for one format.
pub struct Inputs {
    state: u64,
    single: bool,
}

impl Inputs {
    pub fn for_f32() -> Self {
        Self { state: 32, single: true }
    }

    pub fn for_f64() -> Self {
        Self { state: 64, single: false }
    }

    /// SplitMix64, so that these tests do not depend on FASI's own generator.
    fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    fn within(&mut self, limit: f64) -> f64 {
        self.bits() as i64 as f64 / i64::MAX as f64 * limit
    }

    /// Reaches a little past the arguments for which `e^x` is finite and not zero.
    fn exponent(&mut self) -> f64 {
        self.within(if self.single { 106.0 } else { 750.0 })
    }

    /// Any bit pattern, an ordinary number, or one near 0, 1 or a multiple of pi/2.
    pub fn one(&mut self) -> f64 {
        let small = self.within(1.0) * (-self.within(54.0).abs()).exp2();
        match self.bits() % 10 {
            0 | 1 if self.single => f32::from_bits(self.bits() as u32) as f64,
            0 | 1 => f64::from_bits(self.bits()),
            2 | 3 => self.within(1.0),
            4 => self.within(4.0),
            5 => self.within(40.0),
            6 => self.exponent() * [1.0, 1.5][self.bits() as usize % 2],
            7 => small,
            8 => 1.0 + small,
            _ => self.within(36.0).abs().exp2().round() * FRAC_PI_2 + small,
        }
    }

    /// Two arguments: unrelated, of like size, or a base with an exponent that keeps it in range.
    pub fn pair(&mut self) -> (f64, f64) {
        let x = self.one();
        match self.bits() % 6 {
            0 | 1 => (x, self.one()),
            2 => (x, x * self.within(3.0)),
            3 => (x, self.within(20.0).round()),
            4 => (x.abs(), self.exponent() / x.abs().ln()),
            _ => {
                // Where the series for the logarithm is at its worst.
                let x = [SQRT_2, FRAC_1_SQRT_2][self.bits() as usize % 2] + self.within(0.01);
                (x, self.exponent() / x.ln())
            }
        }
    }
}
