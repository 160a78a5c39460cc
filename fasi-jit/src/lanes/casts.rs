//! Rust's `as` on lanes, where a machine has no one instruction for it. AVX2 converts only signed 32-bit integers, and
//! x86 does not saturate.

use super::{Builder, Lanes};
use crate::code::Size::{self, Bits32, Bits64};
use crate::code::{Shift, VectorOp as Do};
use fasi_lang::ir::Type::{self, Bool, F32, F64, I32, I64, U32, U64};
use fasi_lang::ir::{CompareOp, Scalar, UnaryOp};

const TWO_31: f64 = (1u64 << 31) as f64;
const TWO_32: f64 = (1u64 << 32) as f64;
/// The lower half of an `f64` of this size counts ones, and that of the next counts 2^32.
const TWO_52: f64 = (1u64 << 52) as f64;
const TWO_84: f64 = TWO_52 * TWO_32;
const LOWER_HALF: u64 = 0xffff_ffff;

impl Builder {
    pub fn cast(&mut self, from: Type, to: Type, a: Lanes) -> Lanes {
        match (from, to) {
            (Bool, _) => {
                let mask = self.paired(to, a);
                self.apply_with(Do::And(to), mask, Scalar::from(true).cast(to))
            }
            (_, Bool) => unreachable!("nothing is cast to `bool`"),
            (I32 | U32, I32 | U32) | (I64 | U64, I64 | U64) | (F32, F32) | (F64, F64) => a,
            _ if from.is_wide() == to.is_wide() && (self.layout.machine.converts)(from, to) => {
                self.apply(Do::Convert(from, to), [a])
            }
            (I64 | U64, I32 | U32) => self.lower_halves(a),
            (U32, I64 | U64) => {
                let a = self.unpaired(from, a);
                self.apply_with(Do::And(U64), a, LOWER_HALF)
            }
            (I32, I64 | U64) => {
                let a = self.unpaired(from, a);
                let signs = self.shifted(Shift::Signed, Bits32, a, 31);
                self.join(signs, a)
            }
            (I32, F32) => unreachable!("every machine converts these"),
            (U32, F32) => {
                let upper = self.shifted(Shift::Right, Bits32, a, 16);
                let lower = self.apply_with(Do::And(U32), a, 0xffff_u32);
                let [upper, lower] = [upper, lower].map(|half| self.apply(Do::Convert(I32, F32), [half]));
                let unit = self.constant(65536f32);
                self.apply(Do::Fma(Bits32), [upper, unit, lower])
            }
            (I32 | F32, F64) => {
                let packed = self.packed(a);
                self.apply(Do::Widen(from), [packed])
            }
            (F64, F32) => {
                let packed = self.apply(Do::Narrow, [a]);
                self.unpacked(packed)
            }
            (U32, F64) => {
                let a = self.unpaired(from, a);
                let raised = self.lower_half_plus_two_52(a);
                self.apply_with(Do::Sub(F64), raised, TWO_52)
            }
            (I64 | U64, F64) => self.wide_to_f64(from, a),
            (F32, I32) => self.f32_to_i32(a),
            (F32, U32) => self.f32_to_u32(a),
            (F32, I64 | U64) => {
                let wide = self.cast(F32, F64, a);
                self.cast(F64, to, wide)
            }
            (F64, I32 | U32 | I64 | U64) => self.f64_to_integer(to, a),
            (I64 | U64, F32) => {
                let short = self.within_53_bits(from, a);
                let exact = self.cast(from, F64, short);
                self.cast(F64, F32, exact)
            }
        }
    }

    /// Folds the lowest 11 bits of a large integer into the next one. An `f64` then holds it, and it gives the same `f32`.
    fn within_53_bits(&mut self, ty: Type, a: Lanes) -> Lanes {
        const LOWEST: u64 = 0x7ff;
        let lowest = self.apply_with(Do::And(ty), a, LOWEST);
        let carry = self.apply_with(Do::Add(ty), lowest, LOWEST);
        let sticky = self.apply(Do::Or(ty), [a, carry]);
        let short = self.apply_with(Do::And(ty), sticky, !LOWEST);
        let raised = self.apply_with(Do::Add(ty), a, u64::from(ty.is_signed()) << 52);
        let [upper, zero] = [self.shifted(Shift::Right, Bits64, raised, 53), self.constant(0u64)];
        let is_small = self.apply(Do::Equal(Bits64), [upper, zero]);
        self.select(ty, is_small, [a, short])
    }

    /// A 64-bit lane of the lower halves of these two.
    fn join(&mut self, upper: Lanes, lower: Lanes) -> Lanes {
        let upper = self.shifted(Shift::Left, Bits64, upper, 32);
        let lower = self.apply_with(Do::And(U64), lower, LOWER_HALF);
        self.apply(Do::Or(U64), [upper, lower])
    }

    fn lower_half_plus_two_52(&mut self, a: Lanes) -> Lanes {
        let lower = self.apply_with(Do::And(U64), a, LOWER_HALF);
        self.apply_with(Do::Or(U64), lower, TWO_52)
    }

    /// Each half converts exactly, so only their sum rounds.
    fn wide_to_f64(&mut self, from: Type, a: Lanes) -> Lanes {
        let bias = if from.is_signed() { TWO_31 * TWO_32 } else { 0.0 };
        let upper = self.shifted(Shift::Right, Bits64, a, 32);
        let upper = self.apply_with(Do::Xor(U64), upper, TWO_84 + bias);
        let upper = self.apply_with(Do::Sub(F64), upper, TWO_84 + bias + TWO_52);
        let lower = self.lower_half_plus_two_52(a);
        self.apply(Do::Add(F64), [upper, lower])
    }

    /// The mask lies as the numbers do.
    fn is_at_least(&mut self, a: Lanes, limit: impl Into<Scalar>) -> Lanes {
        let limit = limit.into();
        let lanes = self.constant(limit);
        self.apply(Do::Compare { op: CompareOp::Le, size: Size::of(limit.ty), is_negated: false }, [lanes, a])
    }

    fn zero_for_nan(&mut self, ty: Type, a: Lanes) -> Lanes {
        let is_a_number = self.apply(Do::Compare { op: CompareOp::Eq, size: Size::of(ty), is_negated: false }, [a, a]);
        self.apply(Do::And(ty), [a, is_a_number])
    }

    fn f32_to_i32(&mut self, a: Lanes) -> Lanes {
        let a = self.zero_for_nan(F32, a);
        let whole = self.apply(Do::TruncateToI32, [a]);
        let is_too_large = self.is_at_least(a, TWO_31 as f32);
        self.apply(Do::Xor(U32), [whole, is_too_large])
    }

    fn f32_to_u32(&mut self, a: Lanes) -> Lanes {
        let a = self.apply_with(Do::Max(Bits32), a, 0f32);
        let excess = self.apply_with(Do::Sub(F32), a, TWO_31 as f32);
        let [small, excess] = [a, excess].map(|part| self.apply(Do::TruncateToI32, [part]));
        // Where it does not fit, `small` is just the top bit, and the excess gives the rest.
        let is_large = self.shifted(Shift::Signed, Bits32, small, 31);
        let excess = self.apply(Do::And(U32), [excess, is_large]);
        let whole = self.apply(Do::Or(U32), [small, excess]);
        let is_too_large = self.is_at_least(a, TWO_32 as f32);
        self.apply(Do::Or(U32), [whole, is_too_large])
    }

    fn f64_to_integer(&mut self, to: Type, a: Lanes) -> Lanes {
        let [least, most] = [f64::MIN, f64::MAX].map(|end| Scalar::from(end).cast(to));
        // The maximum with 0 is 0 for NaN too.
        let numbers = if to.is_signed() { self.zero_for_nan(F64, a) } else { a };
        let raised = self.apply_with(Do::Max(Bits64), numbers, least.cast(F64));
        let clamped = self.apply_with(Do::Min(Bits64), raised, most.cast(F64));
        let whole = self.apply(Do::Round(UnaryOp::Trunc, Bits64), [clamped]);
        // Adding this leaves a small whole number in the lower half, in two's complement.
        let in_lower_half = |builder: &mut Builder, small| builder.apply_with(Do::Add(F64), small, 1.5 * TWO_52);
        if !to.is_wide() {
            let lower = in_lower_half(self, whole);
            return self.lower_halves(lower);
        }
        let upper = self.apply_with(Do::Mul(F64), whole, 1.0 / TWO_32);
        let upper = self.apply(Do::Round(UnaryOp::Floor, Bits64), [upper]);
        let unit = self.constant(-TWO_32);
        let lower = self.apply(Do::Fma(Bits64), [upper, unit, whole]);
        let [upper, lower] = [upper, lower].map(|half| in_lower_half(self, half));
        let joined = self.join(upper, lower);
        // The upper limit was rounded up by 1, and a true lane is -1.
        let is_too_large = self.is_at_least(whole, most.cast(F64));
        self.apply(Do::Add(U64), [joined, is_too_large])
    }
}
