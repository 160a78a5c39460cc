//! The counter-based generator. This file is both ordinary Rust and kernel-language source.

use crate::math::{cos_f32, cos_f64, ln_f32, ln_f64};

/// Set in the iteration of an objective's generator, to keep its streams from the algorithm's.
pub const OBJECTIVE_STREAMS: u64 = 1 << 63;

/// Set in the iteration of the generator that stays the same through all of an iteration's trials.
pub const LASTING_STREAMS: u64 = 1 << 62;

/// Which trial of its iteration a kernel is running lies in the iteration's bits from this one up.
pub const TRIAL_SHIFT: u32 = 40;

/// Random numbers that repeat on every platform.
///
/// Each word is a pure function of (seed, iteration, member, draw), so no state survives an
/// iteration and no thread shares any. It is not cryptographic.
#[derive(Clone, Debug)]
pub struct Rng {
    counter: u32,
    key: u32,
}

/// 2^64 and 2^32 over the golden ratio: odd steps that keep successive counters far apart.
const GOLDEN_64: u64 = 0x9e37_79b9_7f4a_7c15;
const GOLDEN_32: u32 = 0x9e37_79b9;

/// Stafford's 13th 64-bit finaliser.
fn mix_64(mut x: u64) -> u64 {
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// A keyed permutation of 32-bit words, with the constants of Wellons's `triple32`.
fn mix_32(mut x: u32, key: u32) -> u32 {
    x = (x ^ (x >> 17)).wrapping_mul(0xed5a_d4bb);
    x = (x ^ (x >> 11) ^ key).wrapping_mul(0xac4c_1b51);
    x = (x ^ (x >> 15)).wrapping_mul(0x3184_8bab);
    x ^ (x >> 14)
}

#[inline]
fn stream_of(seed: u64, iteration: u64, member: u32) -> Rng {
    // The 64-bit work is the same for every member, so it costs no lanes.
    let run = mix_64(seed.wrapping_add(GOLDEN_64));
    let shared = mix_64(run.wrapping_add(iteration.wrapping_mul(GOLDEN_64)));
    let low = shared as u32;
    let high = (shared >> 32) as u32;
    // Members of one iteration all get different keys, so their streams cannot overlap.
    let key = member.wrapping_mul(GOLDEN_32).wrapping_add(high);
    Rng { counter: mix_32(key, low), key }
}

impl Rng {
    /// A generator for calling a stochastic objective by hand. A search supplies its own.
    pub fn new(seed: u64) -> Rng {
        Rng::stream(seed, OBJECTIVE_STREAMS, 0)
    }

    /// The stream of one member in one iteration.
    #[doc(hidden)]
    #[inline]
    pub fn stream(seed: u64, iteration: u64, member: u32) -> Rng {
        stream_of(seed, iteration, member)
    }

    /// The next 32 random bits.
    #[inline]
    pub fn u32(&mut self) -> u32 {
        self.counter = self.counter.wrapping_add(GOLDEN_32);
        mix_32(self.counter, self.key)
    }

    /// Uniform on `[0, 1)`, from one word.
    #[inline]
    pub fn f32(&mut self) -> f32 {
        (self.u32() >> 8) as i32 as f32 / 16_777_216.0
    }

    /// Uniform on `[0, 1)`, from two words.
    #[inline]
    pub fn f64(&mut self) -> f64 {
        let high = (self.u32() >> 6) as i32 as f64;
        let low = (self.u32() >> 5) as i32 as f64;
        (high + low / 134_217_728.0) / 67_108_864.0
    }

    /// Standard normal, by the Box-Muller transform.
    pub fn normal_f32(&mut self) -> f32 {
        let radius = (-2.0 * ln_f32(1.0 - self.f32())).sqrt();
        radius * cos_f32(std::f32::consts::TAU * self.f32())
    }

    /// Standard normal, by the Box-Muller transform.
    pub fn normal_f64(&mut self) -> f64 {
        let radius = (-2.0 * ln_f64(1.0 - self.f64())).sqrt();
        radius * cos_f64(std::f64::consts::TAU * self.f64())
    }

    /// An integer below `count`, or 0 if that is 0. Each has its fair chance to within 2^-32.
    #[inline]
    pub fn below(&mut self, count: u32) -> u32 {
        ((self.u32() as u64 * count as u64) >> 32) as u32
    }
}
