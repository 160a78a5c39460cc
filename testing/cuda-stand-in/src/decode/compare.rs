//! Instructions that produce predicates.

use std::num::FpCategory;

use super::reader::{Decoded, Reader};
use crate::lanes::{ALL_LANES, Lanes};
use crate::machine::lanewise::{Value, binary, scalar};
use crate::program::Compute;
use crate::types::{Class, Type};

// A comparison is the set of outcomes for which it holds.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

const EQUALITIES: [(&str, u8); 2] = [("eq", EQUAL), ("ne", LESS | GREATER)];
const ORDERINGS: [(&str, u8); 4] = [("lt", LESS), ("le", LESS | EQUAL), ("gt", GREATER), ("ge", GREATER | EQUAL)];
const UNSIGNED_ONLY: [(&str, u8); 4] = [("lo", LESS), ("ls", LESS | EQUAL), ("hi", GREATER), ("hs", GREATER | EQUAL)];
const FLOAT_ONLY: [(&str, u8); 8] = [
    ("equ", EQUAL | UNORDERED),
    ("neu", LESS | GREATER | UNORDERED),
    ("ltu", LESS | UNORDERED),
    ("leu", LESS | EQUAL | UNORDERED),
    ("gtu", GREATER | UNORDERED),
    ("geu", GREATER | EQUAL | UNORDERED),
    ("num", LESS | EQUAL | GREATER),
    ("nan", UNORDERED),
];

type Combine = fn(Lanes, Lanes) -> Lanes;

pub fn set_predicate(reader: &mut Reader) -> Decoded<Compute> {
    let ty = reader.ty(|ty| ty.bits >= 16)?;
    let outcomes = match ty.class {
        Class::Signed => reader.option(&ORDERINGS),
        Class::Unsigned => reader.option(&ORDERINGS).or_else(|| reader.option(&UNSIGNED_ONLY)),
        Class::Float => reader.option(&ORDERINGS).or_else(|| reader.option(&FLOAT_ONLY)),
        Class::Bits | Class::Predicate => None,
    };
    let outcomes = outcomes.or_else(|| reader.option(&EQUALITIES)).ok_or_else(|| format!("no comparison of {ty}"))?;
    let compare = match ty.class {
        Class::Float => with_float!(ty, |F| comparison::<F>(outcomes)),
        _ => with_integer!(ty, |T| comparison::<T>(outcomes)),
    };
    let combine = reader.option::<Combine>(&[("and", |a, b| a & b), ("or", |a, b| a | b), ("xor", |a, b| a ^ b)]);
    let has_complement = reader.destination_pair(Type::PREDICATE)?;
    reader.sources(&[ty, ty])?;
    if combine.is_none() && !has_complement {
        return Ok(compare);
    }
    let flip = if combine.is_some() && reader.negatable_predicate()? { ALL_LANES } else { 0 };
    let combine = combine.unwrap_or(|compared, _| compared);
    Ok(Box::new(move |registers, operands, lanes| {
        let other = registers.true_lanes(operands.reads[2], lanes) ^ flip;
        compare(registers, operands, lanes);
        let compared = registers.true_lanes(operands.writes[0], lanes);
        registers.write_predicate(operands.writes[0], combine(compared, other), lanes);
        if has_complement {
            registers.write_predicate(operands.writes[1], combine(!compared, other), lanes);
        }
    }))
}

fn comparison<T: Value + PartialOrd>(outcomes: u8) -> Compute {
    // A comparison that holds for NaN is the negation of one that does not.
    let negated = outcomes & UNORDERED != 0;
    let ordered = if negated { !outcomes } else { outcomes };
    let [less, equal, greater, flip] =
        [ordered & LESS != 0, ordered & EQUAL != 0, ordered & GREATER != 0, negated].map(bool::to_word);
    binary(move |a: T, b: T| {
        ((a < b).to_word() & less | (a == b).to_word() & equal | (a > b).to_word() & greater) ^ flip
    })
}

pub fn test_float(reader: &mut Reader) -> Decoded<Compute> {
    use FpCategory::{Infinite, Nan, Normal, Subnormal, Zero};
    let categories = reader.choice::<&[FpCategory]>(&[
        ("finite", &[Zero, Subnormal, Normal]),
        ("infinite", &[Infinite]),
        ("number", &[Zero, Subnormal, Normal, Infinite]),
        ("notanumber", &[Nan]),
        ("normal", &[Zero, Normal]),
        ("subnormal", &[Subnormal]),
    ])?;
    let ty = reader.ty(Type::is_float)?;
    reader.signature(Type::PREDICATE, &[ty])?;
    Ok(scalar(move |[a]| {
        let category = if ty.is_wide() { f64::from_bits(a).classify() } else { f32::from_bits(a as u32).classify() };
        categories.contains(&category).to_word().into()
    }))
}
