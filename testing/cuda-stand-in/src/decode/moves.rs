//! Instructions that move bits without computing: `mov`, `selp` and `cvta`.

use super::builder::{Symbol, Variable};
use super::reader::{Decoded, Reader};
use crate::lanes::{Lanes, WARP_SIZE, span};
use crate::machine::lanewise::{binary, scalar, ternary, unary, with_host_vectors};
use crate::program::{Compute, Operands};
use crate::registers::Registers;
use crate::syntax::Operand;
use crate::types::{Class, Fit, Space, Type};

pub fn copy(ty: Type) -> Compute {
    with_word!(ty, |W| unary(|word: W| word))
}

pub fn mov(reader: &mut Reader) -> Decoded<Compute> {
    let ty = reader.ty(|ty| ty.bits != 8)?;
    let destination = reader.operand()?;
    let source = reader.operand()?;
    if let Operand::Vector(parts) = destination {
        return unpack(reader, ty, parts, source);
    }
    reader.write(destination, ty, Fit::Exact)?;
    if let Operand::Vector(parts) = source {
        return pack(reader, ty, parts);
    }
    match named_variable(reader, source) {
        Some((variable, address)) => {
            let needed = if variable.stored == Space::Global { 64 } else { 32 };
            if ty.is_float() || ty.bits < needed {
                return Err(format!("the address is no {ty}"));
            }
            reader.read_literal(ty, address);
        }
        None => _ = reader.read_or_special(source, ty, Fit::Exact)?,
    }
    Ok(copy(ty))
}

/// The variable that an operand names, and the address that the operand means.
fn named_variable(reader: &mut Reader, operand: &Operand) -> Option<(Variable, u64)> {
    let (name, offset) = match *operand {
        Operand::Name(name) => (name, 0),
        Operand::Displaced(name, offset) => (name, offset),
        _ => return None,
    };
    let Ok(Symbol::Variable(variable)) = reader.builder.find(name) else { return None };
    Some((variable, variable.address.wrapping_add_signed(offset)))
}

fn part_type(whole: Type, parts: &[Operand]) -> Decoded<Type> {
    if whole.class != Class::Bits || !matches!((parts.len(), whole.bits), (2, _) | (4, 32..)) {
        return Err(format!("a {whole} cannot be made of {} parts", parts.len()));
    }
    Ok(Type::untyped(whole.bits / parts.len() as u32))
}

fn pack(reader: &mut Reader, whole: Type, parts: &[Operand]) -> Decoded<Compute> {
    let ty = part_type(whole, parts)?;
    for part in parts {
        reader.read(part, ty, Fit::Exact)?;
    }
    let join = move |parts: &[u64]| parts.iter().rev().fold(0, |high, &low| high << ty.bits | ty.extend(low));
    Ok(match parts.len() {
        2 if whole.is_wide() => binary(|low: u32, high: u32| u64::from(high) << 32 | u64::from(low)),
        2 => scalar::<2>(move |parts| join(&parts)),
        _ => scalar::<4>(move |parts| join(&parts)),
    })
}

fn unpack(reader: &mut Reader, whole: Type, parts: &[Operand], source: &Operand) -> Decoded<Compute> {
    let ty = part_type(whole, parts)?;
    let count = parts.len();
    for part in parts {
        reader.write(part, ty, Fit::Exact)?;
    }
    reader.read(source, whole, Fit::Exact)?;
    if (whole.bits, count) == (64, 2) {
        return Ok(Box::new(split_in_halves));
    }
    Ok(Box::new(move |registers, operands, lanes| {
        let whole = registers.read_any(operands.reads[0], lanes);
        for (part, &slot) in (0..).zip(&operands.writes[..count]) {
            registers.write_any(slot, &whole.map(|bits| bits >> (part * ty.bits)), lanes);
        }
    }))
}

fn split_in_halves(registers: &mut Registers, operands: &Operands, lanes: Lanes) {
    with_host_vectors(
        #[inline(always)]
        || {
            let whole = registers.row::<u64>(operands.reads[0]);
            let mut low = [0; WARP_SIZE];
            let mut high = [0; WARP_SIZE];
            for lane in span(lanes) {
                low[lane] = whole[lane] as u32;
                high[lane] = (whole[lane] >> 32) as u32;
            }
            registers.write(operands.writes[0], &low, lanes);
            registers.write(operands.writes[1], &high, lanes);
        },
    );
}

pub fn select(reader: &mut Reader) -> Decoded<Compute> {
    let ty = reader.ty(|ty| ty.bits >= 16)?;
    reader.signature(ty, &[ty, ty, Type::PREDICATE])?;
    Ok(with_word!(ty, |W| ternary(|a: W, b: W, first: bool| b ^ (a ^ b) & W::from(first).wrapping_neg())))
}

pub fn convert_address(reader: &mut Reader) -> Decoded<Compute> {
    let from_generic = reader.take("to");
    let space = reader.choice(&Space::NAMES)?;
    let ty = reader.ty(|ty| ty == Type::U64)?;
    reader.signature(ty, &[])?;
    let source = reader.operand()?;
    match named_variable(reader, source) {
        Some((variable, address)) if variable.stored == space && !from_generic => reader.read_literal(ty, address),
        Some(_) => return Err(format!("the variable is not in .{space}")),
        None => _ = reader.read(source, ty, Fit::Exact)?,
    }
    let shift = if from_generic { space.window().wrapping_neg() } else { space.window() };
    Ok(unary(move |address: u64| address.wrapping_add(shift)))
}
