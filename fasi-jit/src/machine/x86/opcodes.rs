//! The vector instructions, with the fields that volume 2 of Intel's manual gives for their VEX and EVEX forms.

use crate::code::{Shift, Size, VectorOp};
use fasi_lang::ir::{CompareOp, Type, UnaryOp};

#[derive(Clone, Copy, Debug)]
pub struct Opcode {
    pub prefix: Prefix,
    /// 1 for `0F`, 2 for `0F 38`, and 3 for `0F 3A`.
    pub map: u8,
    pub byte: u8,
    pub w: W,
    pub shape: Shape,
    pub immediate: Option<u8>,
}

#[derive(Clone, Copy, Debug)]
pub enum Prefix {
    None,
    X66,
    XF3,
    XF2,
}

/// The bit that says that lanes have 64 bits. VEX needs it only where the opcode does not say so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum W {
    Clear,
    SetInEvex,
    Set,
}

/// Which fields the operands go into.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Unary,
    Binary,
    Commuting,
    /// Its one source goes into both fields.
    Twice,
    /// By an immediate distance, with this extension of the opcode.
    Shift(u8),
    /// The sources are the mask, what a true lane takes, and what a false one takes.
    Blend,
}

use Prefix::{X66, XF2, XF3};
use Shape::{Binary, Blend, Commuting, Twice, Unary};

impl Opcode {
    pub const fn with(self, immediate: u8) -> Opcode {
        Opcode { immediate: Some(immediate), ..self }
    }

    /// For lanes of a size that only `W` tells.
    pub fn sized(self, size: Size) -> Opcode {
        Opcode { w: if size == Size::Bits64 { W::Set } else { W::Clear }, ..self }
    }
}

const fn op(prefix: Prefix, map: u8, byte: u8, shape: Shape) -> Opcode {
    Opcode { prefix, map, byte, w: W::Clear, shape, immediate: None }
}

/// One of two instructions, for lanes of 32 and of 64 bits.
fn either(size: Size, narrow: Opcode, wide: Opcode) -> Opcode {
    if size == Size::Bits64 { Opcode { w: W::SetInEvex, ..wide } } else { narrow }
}

/// The `ps` or the `pd` form.
fn floats(size: Size, byte: u8, shape: Shape) -> Opcode {
    either(size, op(Prefix::None, 1, byte, shape), op(X66, 1, byte, shape))
}

fn by_byte(size: Size, map: u8, [narrow, wide]: [u8; 2], shape: Shape) -> Opcode {
    either(size, op(X66, map, narrow, shape), op(X66, map, wide, shape))
}

pub fn of(operation: VectorOp) -> Opcode {
    // Bits stay on the processor's paths for floats, if they are a float's.
    let by_domain = |ty: Type, of_floats: u8, of_integers: [u8; 2], shape| match ty.is_float() {
        true => floats(Size::of(ty), of_floats, shape),
        false => by_byte(Size::of(ty), 1, of_integers, shape),
    };
    match operation {
        VectorOp::Add(ty) => by_domain(ty, 0x58, [0xfe, 0xd4], Commuting),
        VectorOp::Sub(ty) => by_domain(ty, 0x5c, [0xfa, 0xfb], Binary),
        VectorOp::And(ty) => by_domain(ty, 0x54, [0xdb; 2], Commuting),
        VectorOp::Or(ty) => by_domain(ty, 0x56, [0xeb; 2], Commuting),
        VectorOp::Xor(ty) => by_domain(ty, 0x57, [0xef; 2], Commuting),
        VectorOp::Mul(ty) if ty.is_float() => floats(Size::of(ty), 0x59, Commuting),
        VectorOp::Mul(_) => op(X66, 2, 0x40, Commuting),
        VectorOp::MulHalves => Opcode { w: W::SetInEvex, ..op(X66, 1, 0xf4, Commuting) },
        VectorOp::Div(size) => floats(size, 0x5e, Binary),
        VectorOp::Sqrt(size) => floats(size, 0x51, Unary),
        VectorOp::Min(size) => floats(size, 0x5d, Binary),
        VectorOp::Max(size) => floats(size, 0x5f, Binary),
        VectorOp::Fma(size) => FMA_213.sized(size),
        VectorOp::Select(size) => by_byte(size, 3, [0x4a, 0x4b], Blend),
        VectorOp::Compare { op, size, is_negated } => {
            let predicate = match op {
                CompareOp::Eq => 0x00,
                CompareOp::Ne => 0x04,
                CompareOp::Lt => 0x11,
                CompareOp::Le => 0x12,
            };
            floats(size, 0xc2, Binary).with(predicate ^ if is_negated { 4 } else { 0 })
        }
        VectorOp::Equal(size) => either(size, op(X66, 1, 0x76, Commuting), op(X66, 2, 0x29, Commuting)),
        VectorOp::Greater(size) => either(size, op(X66, 1, 0x66, Binary), op(X66, 2, 0x37, Binary)),
        VectorOp::Round(rounding, size) => by_byte(size, 3, [0x08, 0x09], Unary).with(match rounding {
            UnaryOp::Floor => 9,
            UnaryOp::Ceil => 10,
            UnaryOp::Trunc => 11,
            _ => 8,
        }),
        VectorOp::Shift(shift, size, distance) => {
            let extension = match shift {
                Shift::Left => 6,
                Shift::Right => 2,
                Shift::Signed => 4,
            };
            by_byte(size, 1, [0x72, 0x73], Shape::Shift(extension)).with(distance)
        }
        VectorOp::ShiftEach(Shift::Left, size) => op(X66, 2, 0x47, Binary).sized(size),
        VectorOp::ShiftEach(Shift::Right, size) => op(X66, 2, 0x45, Binary).sized(size),
        VectorOp::ShiftEach(Shift::Signed, _) => op(X66, 2, 0x46, Binary),
        VectorOp::RepeatLower => op(X66, 1, 0x70, Unary).with(0xa0),
        VectorOp::Pair => op(Prefix::None, 1, 0xc6, Binary).with(0x88),
        VectorOp::UnpairFirst => op(Prefix::None, 1, 0x14, Twice),
        VectorOp::UnpairSecond => op(Prefix::None, 1, 0x15, Twice),
        VectorOp::Permute => op(X66, 2, 0x36, Binary),
        VectorOp::Convert(Type::I32, Type::F32) => op(Prefix::None, 1, 0x5b, Unary),
        VectorOp::Convert(Type::U32, Type::F32) => op(XF2, 1, 0x7a, Unary),
        VectorOp::Convert(Type::I64, _) => op(XF3, 1, 0xe6, Unary).sized(Size::Bits64),
        VectorOp::Convert(..) => op(XF3, 1, 0x7a, Unary).sized(Size::Bits64),
        VectorOp::TruncateToI32 => op(XF3, 1, 0x5b, Unary),
        VectorOp::Widen(Type::F32) => op(Prefix::None, 1, 0x5a, Unary),
        VectorOp::Widen(_) => op(XF3, 1, 0xe6, Unary),
        VectorOp::Narrow => floats(Size::Bits64, 0x5a, Unary),
    }
}

/// The digits say which operands are multiplied and which is added. The first is also the target.
pub const FMA_132: Opcode = op(X66, 2, 0x98, Binary);
pub const FMA_213: Opcode = op(X66, 2, 0xa8, Binary);
pub const FMA_231: Opcode = op(X66, 2, 0xb8, Binary);

pub const MOVE: Opcode = op(Prefix::None, 1, 0x10, Unary);
pub const STORE: Opcode = op(Prefix::None, 1, 0x11, Unary);
pub const FROM_SCALAR: Opcode = op(X66, 1, 0x6e, Unary);
pub const TO_SCALAR: Opcode = op(X66, 1, 0x7e, Unary);
pub const SIGN_BITS: Opcode = op(Prefix::None, 1, 0x50, Unary);
pub const GATHER: Opcode = op(X66, 2, 0x91, Binary);

pub fn store_first(size: Size) -> Opcode {
    either(size, op(XF3, 1, 0x11, Unary), op(XF2, 1, 0x11, Unary))
}

pub fn broadcast(size: Size) -> Opcode {
    by_byte(size, 2, [0x18, 0x19], Unary)
}

/// From a 64-bit integer.
pub fn float_from_scalar(size: Size) -> Opcode {
    op(if size == Size::Bits64 { XF2 } else { XF3 }, 1, 0x2a, Binary).sized(Size::Bits64)
}

/// AVX-512's moves between a mask register and a vector or a general register, and its function of three bits.
pub const MASK_TO_VECTOR: Opcode = op(XF3, 2, 0x38, Unary);
pub const VECTOR_TO_MASK: Opcode = op(XF3, 2, 0x39, Unary);
pub const MASK_TO_SCALAR: Opcode = op(Prefix::None, 1, 0x93, Unary);
pub const TERNARY: Opcode = op(X66, 3, 0x25, Binary);

/// BMI2's shifts of a general register, which have a VEX prefix too.
pub const SHLX: Opcode = op(X66, 2, 0xf7, Binary);
pub const SHRX: Opcode = op(XF2, 2, 0xf7, Binary);
pub const SARX: Opcode = op(XF3, 2, 0xf7, Binary);
