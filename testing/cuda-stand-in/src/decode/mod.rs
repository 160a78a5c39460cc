//! Checks parsed PTX and turns each `.entry` into a [`DecodedEntry`].

/// Evaluates `$body` with `$alias` standing for the Rust integer that matches a PTX type of 16 bits or more.
macro_rules! with_integer {
    ($ty:expr, |$alias:ident| $body:expr) => {
        match ($ty.is_signed(), $ty.bits) {
            (false, 16) => with_type!($alias = u16, $body),
            (true, 16) => with_type!($alias = i16, $body),
            (false, 32) => with_type!($alias = u32, $body),
            (true, 32) => with_type!($alias = i32, $body),
            (false, _) => with_type!($alias = u64, $body),
            (true, _) => with_type!($alias = i64, $body),
        }
    };
}

/// As `with_integer`, for operations that need only the width of the type's row.
macro_rules! with_word {
    ($ty:expr, |$alias:ident| $body:expr) => {
        if $ty.is_wide() { with_type!($alias = u64, $body) } else { with_type!($alias = u32, $body) }
    };
}

/// As `with_integer`, for `.f32` and `.f64`.
macro_rules! with_float {
    ($ty:expr, |$alias:ident| $body:expr) => {
        if $ty.is_wide() { with_type!($alias = f64, $body) } else { with_type!($alias = f32, $body) }
    };
}

macro_rules! with_type {
    ($alias:ident = $ty:ty, $body:expr) => {{
        type $alias = $ty;
        $body
    }};
}

mod access;
mod approximate;
mod bits;
mod builder;
mod call;
mod compare;
mod control;
mod convert;
mod float;
mod integer;
mod moves;
mod placement;
mod reader;
mod rounding;
mod waits;

use std::collections::HashMap;
use std::sync::Arc;

use self::builder::{Builder, ModuleScope, Variable};
use self::reader::{Decoded, Reader};
use crate::fault::LoadError;
use crate::program::{Action, Constants, DecodedEntry};
use crate::syntax::{self, Declaration};
use crate::types::Space;

pub const CONSTANT_BYTES: usize = 64 << 10;
/// The most that a kernel can declare, and that a block can have without opting in to more.
pub const SHARED_BYTES: usize = 48 << 10;

/// Decodes a module's kernels. `globals` holds the address of each of its `.global` variables.
pub fn kernels(
    source: &str,
    module: &syntax::Module,
    globals: &HashMap<&str, u64>,
) -> Result<Vec<DecodedEntry>, LoadError> {
    let mut constants = Constants::default();
    let mut variables = HashMap::new();
    for declaration in &module.variables {
        let (space, address) = match declaration.space {
            Some(Space::Global) => (Space::Global, globals[declaration.name]),
            Some(Space::Const) => (Space::Const, add_constant(&mut constants, declaration)?),
            _ => continue,
        };
        variables.insert(declaration.name, Variable::new(declaration, space, address));
    }
    let mut functions = HashMap::new();
    for function in &module.functions {
        if functions.insert(function.name, function).is_some() {
            return Err(LoadError::new(function.line, format!("`{}` is defined twice", function.name)));
        }
    }
    let shared = module.variables.iter().filter(|declaration| declaration.space == Some(Space::Shared));
    let shared = shared.map(|declaration| (declaration.name, declaration)).collect();
    let scope = ModuleScope {
        source: source.into(),
        target: module.target,
        constants: Arc::new(constants),
        variables,
        shared,
        functions,
    };
    module.functions.iter().filter(|function| function.is_entry).map(|entry| Builder::kernel(&scope, entry)).collect()
}

fn add_constant(constants: &mut Constants, declaration: &Declaration) -> Result<u64, LoadError> {
    let region = constants.layout.add(declaration.bytes(), declaration.align);
    if constants.layout.bytes() > CONSTANT_BYTES {
        return Err(LoadError::new(declaration.line, format!("more than {CONSTANT_BYTES} bytes of constants")));
    }
    constants.bytes.resize(region.stored_at, 0);
    constants.bytes.extend(initial_bytes(declaration)?);
    Ok(region.address)
}

/// What a `.global` or `.const` variable holds at first: its initialiser, then zeros.
pub fn initial_bytes(declaration: &Declaration) -> Result<Vec<u8>, LoadError> {
    let ty = declaration.ty;
    let mut bytes = Vec::new();
    for literal in &declaration.initialiser {
        let bits =
            literal.bits_as(ty).ok_or_else(|| LoadError::new(declaration.line, format!("a value is no {ty}")))?;
        bytes.extend(&bits.to_le_bytes()[..ty.bytes()]);
    }
    bytes.resize(declaration.bytes(), 0);
    Ok(bytes)
}

fn action(name: &str, reader: &mut Reader) -> Decoded<Action> {
    let compute = match name {
        "ld" | "ldu" => return access::load(reader),
        "st" => return access::store(reader),
        "atom" | "red" => return access::atomic(name, reader),
        "bra" | "ret" | "exit" | "trap" => return control::transfer(name, reader),
        "bar" | "barrier" => return control::barrier(name, reader),
        "membar" | "fence" => return control::fence(name, reader),
        "shfl" => return control::shuffle(reader),
        "vote" => return control::vote(reader),
        "redux" => return control::reduce(reader),
        "ex2" | "rsqrt" => approximate::function(name, reader),
        "mov" => moves::mov(reader),
        "selp" => moves::select(reader),
        "cvta" => moves::convert_address(reader),
        "cvt" => convert::convert(reader),
        "setp" => compare::set_predicate(reader),
        "testp" => compare::test_float(reader),
        "and" | "or" | "xor" | "not" => bits::logic(name, reader),
        "shl" | "shr" => bits::shift(name, reader),
        "shf" => bits::funnel_shift(reader),
        "popc" | "clz" | "brev" | "bfind" => bits::scan(name, reader),
        "bfe" => bits::extract_field(reader),
        "bfi" => bits::insert_field(reader),
        "prmt" => bits::permute(reader),
        "fma" | "sqrt" | "rcp" | "copysign" => float::arithmetic(name, reader),
        "add" | "sub" | "mul" | "mad" | "div" | "abs" | "neg" | "min" | "max" if reader.is_float() => {
            float::arithmetic(name, reader)
        }
        "mul" | "mad" => integer::multiply(name, reader),
        "div" | "rem" => integer::divide(name, reader),
        "add" | "sub" | "abs" | "neg" | "min" | "max" => integer::arithmetic(name, reader),
        _ => Err(format!("unknown instruction `{name}`")),
    };
    compute.map(Action::Compute)
}
