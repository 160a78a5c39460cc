//! `ld`, `st`, `atom` and `red`.

use super::builder::{Origin, Symbol};
use super::moves::copy;
use super::reader::{Decoded, Reader};
use crate::memory::{AccessKind, Atomic, Semantics};
use crate::program::{Access, Action};
use crate::registers::Uniform;
use crate::syntax::Operand;
use crate::types::{Class, Fit, Space, Type};

const WIDEST_ACCESS: usize = 16;

pub fn load(reader: &mut Reader) -> Decoded<Action> {
    let semantics = load_semantics(reader)?;
    let mut access = Access { semantics, ..transfer(AccessKind::Load, reader)? };
    if !semantics.observes {
        reader.allow(&["ca", "cg", "cs", "lu", "cv"]);
        if access.space == Some(Space::Global) && reader.take("nc") {
            access.kind = AccessKind::NonCoherentLoad;
        }
    }
    let mut declared = access.ty;
    for element in elements(reader.operand()?, access.elements)? {
        declared = reader.write(element, access.ty, Fit::OrWider)?;
    }
    let known_address = address(&mut access, reader)?;
    if let Some(offset) = known_address.and_then(|address| parameter_offset(&access, address, reader)) {
        let parameter = Origin::Uniform(Uniform::Parameter { offset, ty: access.ty });
        reader.reads = vec![reader.builder.preset(declared, parameter)];
        return Ok(Action::Compute(copy(declared)));
    }
    Ok(Action::Access(Box::new(access)))
}

fn load_semantics(reader: &mut Reader) -> Decoded<Semantics> {
    let Some(acquires) = reader.option(&[("relaxed", false), ("acquire", true)]) else {
        let observes = reader.option(&[("weak", false), ("volatile", true)]).unwrap_or(false);
        return Ok(Semantics { observes, ..Semantics::default() });
    };
    reader.require_target(70)?;
    reader.choice(&[("gpu", ()), ("sys", ())])?;
    Ok(Semantics { observes: true, acquires, releases: false })
}

/// Where a load that cannot fail reads a kernel's parameter. Such a load can be done once for the whole launch.
fn parameter_offset(access: &Access, address: u64, reader: &Reader) -> Option<usize> {
    let region = reader.builder.parameters.near(address)?;
    let offset = address.checked_sub(region.address)? as usize;
    let size = access.bytes();
    let is_sound = offset + size <= region.bytes && address.is_multiple_of(size as u64);
    (access.space == Some(Space::Param) && access.elements == 1 && is_sound).then_some(region.stored_at + offset)
}

pub fn store(reader: &mut Reader) -> Decoded<Action> {
    let mut access = transfer(AccessKind::Store, reader)?;
    reader.allow(&["weak", "volatile"]);
    reader.allow(&["wb", "cg", "cs", "wt"]);
    address(&mut access, reader)?;
    if let Some(space @ (Space::Const | Space::Param)) = access.space {
        return Err(format!("this .{space} memory is read-only"));
    }
    for element in elements(reader.operand()?, access.elements)? {
        reader.read(element, access.ty, Fit::OrWider)?;
    }
    Ok(Action::Access(Box::new(access)))
}

/// The modifiers that loads and stores have in common.
fn transfer(kind: AccessKind, reader: &mut Reader) -> Decoded<Access> {
    let space = reader.option(&Space::NAMES);
    let elements = reader.option(&[("v2", 2), ("v4", 4)]).unwrap_or(1);
    let ty = reader.ty(|ty| ty != Type::PREDICATE && ty.bytes() * elements <= WIDEST_ACCESS)?;
    Ok(Access { kind, semantics: Semantics::default(), space, ty, elements, offset: 0 })
}

fn elements<'r>(operand: &'r Operand<'r>, count: usize) -> Decoded<&'r [Operand<'r>]> {
    let elements = if let Operand::Vector(elements) = operand { elements } else { std::slice::from_ref(operand) };
    if elements.len() == count { Ok(elements) } else { Err(format!("expected {count} values")) }
}

pub fn atomic(name: &str, reader: &mut Reader) -> Decoded<Action> {
    let orders = [
        ("relaxed", (false, false)),
        ("release", (false, true)),
        ("acquire", (true, false)),
        ("acq_rel", (true, true)),
    ];
    // `red` reads nothing, so it cannot acquire.
    let observes = name == "atom";
    let order = reader.option(&orders[..if observes { 4 } else { 2 }]);
    if order.is_some() {
        reader.require_target(70)?;
    }
    let (acquires, releases) = order.unwrap_or_default();
    let semantics = Semantics { observes, acquires, releases };
    // `.cta` is left out: such an atomic can race with another block's.
    reader.allow(&["gpu", "sys"]);
    let space = reader.option(&[("global", Space::Global), ("shared", Space::Shared)]);
    if space == Some(Space::Shared) {
        reader.take("cta");
    }
    let operations = [
        ("add", Atomic::Add),
        ("min", Atomic::Min),
        ("max", Atomic::Max),
        ("inc", Atomic::Increment),
        ("dec", Atomic::Decrement),
        ("and", Atomic::And),
        ("or", Atomic::Or),
        ("xor", Atomic::Xor),
        ("exch", Atomic::Exchange),
        ("cas", Atomic::CompareAndSwap),
    ];
    // `red` lacks the last two, which are of no use without a result.
    let operation = reader.choice(&operations[..operations.len() - if name == "red" { 2 } else { 0 }])?;
    let ty = reader.ty(|ty| match operation {
        _ if ty.bits < 32 => false,
        Atomic::Add => ty.class != Class::Bits && !(ty.is_signed() && ty.is_wide()),
        Atomic::Min | Atomic::Max => ty.is_integer(),
        Atomic::Increment | Atomic::Decrement => ty == Type::U32,
        _ => ty.class == Class::Bits,
    })?;
    match name {
        "red" => reader.discard(ty),
        _ => reader.signature(ty, &[])?,
    }
    let mut access = Access { kind: AccessKind::Atomic(operation), semantics, space, ty, elements: 1, offset: 0 };
    address(&mut access, reader)?;
    reader.sources(&[ty; 2][usize::from(operation != Atomic::CompareAndSwap)..])?;
    Ok(Action::Access(Box::new(access)))
}

/// Takes the address operand, and settles the access's space and offset. Gives the address if it is a constant.
fn address(access: &mut Access, reader: &mut Reader) -> Decoded<Option<u64>> {
    let &Operand::Address(base, offset) = reader.operand()? else { return Err("expected an address".into()) };
    access.offset = offset;
    let start = match base.map(|name| reader.builder.find(name)).transpose()? {
        None => 0,
        Some(Symbol::Variable(variable)) if access.space.is_none_or(|space| space == variable.declared) => {
            access.space = Some(variable.stored);
            variable.address
        }
        Some(Symbol::Variable(variable)) => return Err(format!("the variable is in .{}", variable.declared)),
        Some(Symbol::Label(_)) => return Err("a label is not an address".into()),
        Some(Symbol::Register(register)) => {
            let ty = reader.builder.type_of(register);
            let needed = if access.space.is_none_or(|space| space == Space::Global) { 64 } else { 32 };
            if ty.is_float() || ty.bits < needed {
                return Err(format!("a {ty} cannot hold this address"));
            }
            if access.space == Some(Space::Param) && !reader.builder.calls.is_empty() {
                access.space = Some(Space::Local);
            }
            reader.reads.push(register);
            return Ok(None);
        }
    };
    reader.read_literal(Type::U64, start);
    Ok(Some(start.wrapping_add_signed(offset)))
}
