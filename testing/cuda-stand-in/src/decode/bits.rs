//! Logic, shifts and bit fields.

use super::reader::{Decoded, Reader};
use crate::machine::lanewise::{binary, scalar, ternary, unary};
use crate::program::Compute;
use crate::types::{Class, Type};

fn is_untyped(ty: Type, smallest: u32) -> bool {
    ty.class == Class::Bits && ty.bits >= smallest
}

pub fn logic(name: &str, reader: &mut Reader) -> Decoded<Compute> {
    let ty = reader.ty(|ty| ty == Type::PREDICATE || is_untyped(ty, 16))?;
    reader.signature(ty, &[ty; 2][usize::from(name == "not")..])?;
    Ok(with_word!(ty, |W| match name {
        "and" => binary(|a: W, b: W| a & b),
        "or" => binary(|a: W, b: W| a | b),
        "xor" => binary(|a: W, b: W| a ^ b),
        _ => unary(|a: W| !a),
    }))
}

/// Unlike on x86, an amount beyond the width shifts everything out.
pub fn shift(name: &str, reader: &mut Reader) -> Decoded<Compute> {
    let ty = reader.ty(|ty| is_untyped(ty, 16) || (name == "shr" && ty.is_integer() && ty.bits >= 16))?;
    reader.signature(ty, &[ty, Type::U32])?;
    Ok(match name {
        "shl" => with_word!(ty, |W| binary(W::unbounded_shl)),
        _ => with_integer!(ty, |T| binary(T::unbounded_shr)),
    })
}

pub fn funnel_shift(reader: &mut Reader) -> Decoded<Compute> {
    let leftwards = reader.choice(&[("l", true), ("r", false)])?;
    let amount_bits = reader.choice(&[("clamp", u32::MAX), ("wrap", 31)])?;
    let ty = reader.ty(|ty| ty == Type::B32)?;
    reader.signature(ty, &[ty, ty, Type::U32])?;
    Ok(ternary(move |low: u32, high: u32, amount: u32| {
        let amount = (amount & amount_bits).min(32);
        let rightwards = if leftwards { 32 - amount } else { amount };
        high.unbounded_shl(32 - rightwards) | low.unbounded_shr(rightwards)
    }))
}

/// `popc`, `clz`, `brev` and `bfind`.
pub fn scan(name: &str, reader: &mut Reader) -> Decoded<Compute> {
    let ty = reader.ty(|ty| if name == "bfind" { ty.is_integer() && ty.bits >= 32 } else { is_untyped(ty, 32) })?;
    reader.signature(if name == "brev" { ty } else { Type::U32 }, &[ty])?;
    let spare = 64 - ty.bits;
    Ok(match name {
        "popc" => scalar(|[a]| a.count_ones().into()),
        "clz" => scalar(move |[a]| (a.leading_zeros() - spare).into()),
        "brev" => scalar(move |[a]| a.reverse_bits() >> spare),
        _ => {
            let as_shift = reader.take("shiftamt");
            scalar(move |[a]| {
                let magnitude = if ty.is_signed() && (ty.extend(a) as i64) < 0 { !ty.extend(a) } else { a };
                let position = magnitude.checked_ilog2().map(|bit| if as_shift { ty.bits - 1 - bit } else { bit });
                position.unwrap_or(u32::MAX).into()
            })
        }
    })
}

/// Only the low byte of a field's position or length counts.
fn field_operand(bits: u64) -> u32 {
    (bits & 0xff) as u32
}

fn low_ones(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

pub fn extract_field(reader: &mut Reader) -> Decoded<Compute> {
    let ty = reader.ty(|ty| ty.is_integer() && ty.bits >= 32)?;
    reader.signature(ty, &[ty, Type::U32, Type::U32])?;
    Ok(scalar(move |[a, position, length]| {
        let position = field_operand(position);
        let length = field_operand(length);
        let inside = low_ones(length.min(ty.bits.saturating_sub(position)));
        let negative =
            ty.is_signed() && length != 0 && a >> (position + length).min(ty.bits).saturating_sub(1) & 1 == 1;
        a.unbounded_shr(position) & inside | if negative { !inside } else { 0 }
    }))
}

pub fn insert_field(reader: &mut Reader) -> Decoded<Compute> {
    let ty = reader.ty(|ty| is_untyped(ty, 32))?;
    reader.signature(ty, &[ty, ty, Type::U32, Type::U32])?;
    Ok(scalar(|[field, into, position, length]| {
        let replaced = low_ones(field_operand(length)).unbounded_shl(field_operand(position));
        into & !replaced | field.unbounded_shl(field_operand(position)) & replaced
    }))
}

/// `prmt` in its general form: each nibble of the selector picks a byte, or with its top bit set that byte's sign.
pub fn permute(reader: &mut Reader) -> Decoded<Compute> {
    let ty = reader.ty(|ty| ty == Type::B32)?;
    reader.signature(ty, &[ty; 3])?;
    Ok(scalar(|[low, high, selector]| {
        let bytes = (high << 32 | low).to_le_bytes();
        let picked = [0, 4, 8, 12].map(|shift| {
            let byte = bytes[(selector >> shift & 7) as usize];
            let wants_sign = selector >> shift & 8 != 0;
            if wants_sign { (byte as i8 >> 7) as u8 } else { byte }
        });
        u32::from_le_bytes(picked).into()
    }))
}
