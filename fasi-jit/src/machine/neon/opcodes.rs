//! The vector instructions, with their register fields clear.

use crate::code::{Shift, Size, VectorOp};
use fasi_lang::ir::{CompareOp, Type, UnaryOp};

pub const OR: u32 = 0x4ea0_1c00;
pub const XOR: u32 = 0x6e20_1c00;
pub const NOT: u32 = 0x6e20_5800;
/// These three select bits, and overwrite the mask, what a false lane takes, and what a true one takes.
pub const BSL: u32 = 0x6e60_1c00;
pub const BIT: u32 = 0x6ea0_1c00;
pub const BIF: u32 = 0x6ee0_1c00;
/// Keeps the lower half of each 64-bit lane.
pub const NARROW_INTEGERS: u32 = 0x0ea1_2800;
pub const WIDEN_INTEGERS: u32 = 0x0f20_a400;
/// Keeps four bits of each byte.
pub const NARROW_MASK: u32 = 0x0f0c_8400;

/// The form for lanes of this size, given that for 32 bits.
fn sized(word: u32, size: Size) -> u32 {
    word | (size as u32) << 22
}

pub fn negate(size: Size) -> u32 {
    sized(0x6ea0_b800, size)
}

/// The one instruction of an operation, or the main one. A comparison is `>` or `>=`, so its sources change places.
pub fn of(operation: VectorOp) -> u32 {
    let by_domain =
        |ty: Type, of_floats, of_integers| sized(if ty.is_float() { of_floats } else { of_integers }, Size::of(ty));
    match operation {
        VectorOp::Add(ty) => by_domain(ty, 0x4e20_d400, 0x4ea0_8400),
        VectorOp::Sub(ty) => by_domain(ty, 0x4ea0_d400, 0x6ea0_8400),
        VectorOp::Mul(ty) => by_domain(ty, 0x6e20_dc00, 0x4ea0_9c00),
        VectorOp::And(_) => 0x4e20_1c00,
        VectorOp::Or(_) => OR,
        VectorOp::Xor(_) => XOR,
        VectorOp::MulHalves => 0x2ea0_c000,
        VectorOp::Div(size) => sized(0x6e20_fc00, size),
        VectorOp::Sqrt(size) => sized(0x6ea1_f800, size),
        VectorOp::Fma(size) => sized(0x4e20_cc00, size),
        VectorOp::Select(_) => BSL,
        VectorOp::Compare { op: CompareOp::Eq | CompareOp::Ne, size, .. } => sized(0x4e20_e400, size),
        VectorOp::Compare { op: CompareOp::Le, size, .. } => sized(0x6e20_e400, size),
        VectorOp::Compare { op: CompareOp::Lt, size, .. } | VectorOp::Min(size) | VectorOp::Max(size) => {
            sized(0x6ea0_e400, size)
        }
        VectorOp::Equal(size) => sized(0x6ea0_8c00, size),
        VectorOp::Greater(size) => sized(0x4ea0_3400, size),
        VectorOp::Round(UnaryOp::Floor, size) => sized(0x4e21_9800, size),
        VectorOp::Round(UnaryOp::Ceil, size) => sized(0x4ea1_8800, size),
        VectorOp::Round(UnaryOp::Trunc, size) => sized(0x4ea1_9800, size),
        VectorOp::Round(_, size) => sized(0x4e21_8800, size),
        VectorOp::Shift(shift, size, distance) => {
            let (bits, distance) = (8 * size.bytes() as u32, u32::from(distance));
            match shift {
                Shift::Left => 0x4f00_5400 | (bits + distance) << 16,
                Shift::Right => 0x6f00_0400 | (2 * bits - distance) << 16,
                Shift::Signed => 0x4f00_0400 | (2 * bits - distance) << 16,
            }
        }
        // These shift to the right by a negative distance.
        VectorOp::ShiftEach(Shift::Signed, size) => sized(0x4ea0_4400, size),
        VectorOp::ShiftEach(_, size) => sized(0x6ea0_4400, size),
        VectorOp::RepeatLower => 0x4e80_2800,
        VectorOp::Pair => 0x4e80_1800,
        VectorOp::UnpairFirst => 0x4e80_3800,
        VectorOp::UnpairSecond => 0x4e80_7800,
        VectorOp::Permute => 0x4e00_0000,
        VectorOp::Convert(from, to) => {
            let (word, integer) = if to.is_float() { (0x4e21_d800, from) } else { (0x4ea1_b800, to) };
            sized(word, Size::of(to)) | u32::from(!integer.is_signed()) << 29
        }
        VectorOp::TruncateToI32 => unreachable!("NEON converts as Rust does"),
        VectorOp::Widen(Type::F32) => 0x0e61_7800,
        VectorOp::Widen(_) => of(VectorOp::Convert(Type::I64, Type::F64)),
        VectorOp::Narrow => 0x0e61_6800,
    }
}
