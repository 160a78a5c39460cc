//! Turns what an instruction does in one lane into a loop over a warp.

use crate::lanes::{Lanes, PerLane, WARP_SIZE, each, span};
use crate::program::{Compute, Operands};
use crate::registers::{Registers, Word};

/// The only NaN that the device's single-precision arithmetic produces.
pub const CANONICAL_NAN: u32 = 0x7fff_ffff;

/// A type that one lane of a register can be read or written as.
pub trait Value: Copy + 'static {
    type Word: Word;
    const IS_FLOAT: bool;
    fn from_word(word: Self::Word) -> Self;
    fn to_word(self) -> Self::Word;
}

macro_rules! value {
    ($($ty:ty: $word:ty = $from:expr, $to:expr;)*) => {$(
        impl Value for $ty {
            type Word = $word;
            const IS_FLOAT: bool = matches!(stringify!($ty).as_bytes(), b"f32" | b"f64");

            #[inline(always)]
            fn from_word(word: $word) -> Self {
                $from(word)
            }

            #[inline(always)]
            fn to_word(self) -> $word {
                $to(self)
            }
        }
    )*};
}

value! {
    (): u32 = |_| (), |()| 0;
    bool: u32 = |word| word != 0, |truth| u32::from(truth).wrapping_neg();
    u16: u32 = |word| word as u16, u32::from;
    i16: u32 = |word| word as i16, |value| value as u32;
    u32: u32 = u32::from, u32::from;
    i32: u32 = u32::cast_signed, i32::cast_unsigned;
    u64: u64 = u64::from, u64::from;
    i64: u64 = u64::cast_signed, i64::cast_unsigned;
    f32: u32 = f32::from_bits, |value: f32| if value.is_nan() { CANONICAL_NAN } else { value.to_bits() };
    f64: u64 = f64::from_bits, f64::to_bits;
}

/// Runs `body` compiled for AVX2 and FMA where the host has them. It must be `#[inline(always)]` to benefit.
#[inline(always)]
pub fn with_host_vectors<R>(body: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = fearless_simd::Level::new().as_avx2() {
        return fearless_simd::Simd::vectorize(avx2, body);
    }
    body()
}

pub fn unary<A: Value, D: Value>(lane: impl Fn(A) -> D + Copy + Send + Sync + 'static) -> Compute {
    ternary(move |a, (), ()| lane(a))
}

pub fn binary<A: Value, B: Value, D: Value>(lane: impl Fn(A, B) -> D + Copy + Send + Sync + 'static) -> Compute {
    ternary(move |a, b, ()| lane(a, b))
}

/// For cheap operations, where computing idle lanes too, as vectors, beats picking out the active ones.
pub fn ternary<A: Value, B: Value, C: Value, D: Value>(
    lane: impl Fn(A, B, C) -> D + Copy + Send + Sync + 'static,
) -> Compute {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = fearless_simd::Level::new().as_avx2() {
        return Box::new(move |registers, operands, lanes| {
            fearless_simd::Simd::vectorize(
                avx2,
                #[inline(always)]
                move || all_lanes(registers, operands, lanes, lane),
            );
        });
    }
    Box::new(move |registers, operands, lanes| active_lanes(registers, operands, lanes, lane))
}

#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
#[inline(always)]
fn all_lanes<A: Value, B: Value, C: Value, D: Value>(
    registers: &mut Registers,
    operands: &Operands,
    lanes: Lanes,
    compute: impl Fn(A, B, C) -> D,
) {
    let [a, b, c, ..] = operands.reads;
    let a = registers.row::<A::Word>(a);
    let b = registers.row::<B::Word>(b);
    let c = registers.row::<C::Word>(c);
    let mut results = [D::Word::default(); WARP_SIZE];
    for lane in span(lanes) {
        results[lane] = compute(operand(a, lanes, lane), operand(b, lanes, lane), operand(c, lanes, lane)).to_word();
    }
    registers.write(operands.writes[0], &results, lanes);
}

/// Idle lanes get zero for a float: a stale integer there would be a subnormal, which costs the host 100 cycles.
#[inline(always)]
fn operand<T: Value>(row: &PerLane<T::Word>, lanes: Lanes, lane: usize) -> T {
    T::from_word(if T::IS_FLOAT { row[lane] & Word::membership(lanes, lane) } else { row[lane] })
}

fn active_lanes<A: Value, B: Value, C: Value, D: Value>(
    registers: &mut Registers,
    operands: &Operands,
    lanes: Lanes,
    compute: impl Fn(A, B, C) -> D,
) {
    let [a, b, c, ..] = operands.reads;
    for lane in each(lanes) {
        let a = A::from_word(registers.row(a)[lane]);
        let b = B::from_word(registers.row(b)[lane]);
        let c = C::from_word(registers.row(c)[lane]);
        registers.row_mut(operands.writes[0])[lane] = compute(a, b, c).to_word();
    }
}

/// For rare or costly operations: only active lanes are computed, from the raw bits of `N` registers of any width.
pub fn scalar<const N: usize>(compute: impl Fn([u64; N]) -> u64 + Send + Sync + 'static) -> Compute {
    boxed_scalar(Box::new(compute))
}

fn boxed_scalar<const N: usize>(compute: Box<dyn Fn([u64; N]) -> u64 + Send + Sync>) -> Compute {
    Box::new(move |registers, operands, lanes| {
        let sources: [_; N] = std::array::from_fn(|index| registers.read_any(operands.reads[index], lanes));
        let mut results = [0; WARP_SIZE];
        for lane in each(lanes) {
            results[lane] = compute(std::array::from_fn(|index| sources[index][lane]));
        }
        registers.write_any(operands.writes[0], &results, lanes);
    })
}
