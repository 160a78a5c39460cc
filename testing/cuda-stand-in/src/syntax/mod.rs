//! PTX as it is written: names are not resolved yet, and opcodes are only text.

mod body;
mod lexer;
mod parser;

pub use parser::parse;

use crate::types::{Space, Type};

#[derive(Default)]
pub struct Module<'a> {
    /// The number in `.target`.
    pub target: u32,
    pub variables: Vec<Declaration<'a>>,
    pub functions: Vec<Function<'a>>,
}

pub struct Function<'a> {
    pub name: &'a str,
    pub line: u32,
    pub is_entry: bool,
    pub results: Vec<Declaration<'a>>,
    pub parameters: Vec<Declaration<'a>>,
    /// From `.maxntid`.
    pub largest_block: Option<[u32; 3]>,
    /// From `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    pub body: Vec<Statement<'a>>,
}

pub struct Declaration<'a> {
    pub name: &'a str,
    pub line: u32,
    /// `None` for a register.
    pub space: Option<Space>,
    pub ty: Type,
    pub align: usize,
    pub shape: Shape,
    pub initialiser: Vec<Literal>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// So many elements: one for a scalar.
    Elements(usize),
    /// `name[]` with no initialiser, which the launch sizes.
    Unsized,
    /// `name<N>`: registers `name0` onwards.
    Numbered(usize),
}

impl Declaration<'_> {
    pub fn bytes(&self) -> usize {
        match self.shape {
            Shape::Elements(count) => count * self.ty.bytes(),
            Shape::Unsized | Shape::Numbered(_) => 0,
        }
    }
}

pub enum Statement<'a> {
    Declaration(Declaration<'a>),
    Label { name: &'a str, line: u32 },
    Instruction(Instruction<'a>),
    Scope(Vec<Statement<'a>>),
}

pub struct Instruction<'a> {
    pub line: u32,
    /// A `Name` or a `Negated` name.
    pub guard: Option<Operand<'a>>,
    /// With its modifiers, as in `ld.global.f32`.
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

#[derive(Clone)]
pub enum Operand<'a> {
    Name(&'a str),
    /// `!p`
    Negated(&'a str),
    /// `d|p`
    Pair(&'a str, &'a str),
    /// `variable+8`
    Displaced(&'a str, i64),
    Literal(Literal),
    /// `[base+8]`, or `[8]`
    Address(Option<&'a str>, i64),
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `(a, b)`, in a call
    List(Vec<Operand<'a>>),
}

#[derive(Clone, Copy)]
pub enum Literal {
    Integer(u64),
    /// The bits of an `f32`, from `0fXXXXXXXX`.
    Single(u32),
    /// The bits of an `f64`.
    Double(u64),
}

impl Literal {
    /// The literal's bits as a value of `ty`, if it can be one.
    pub fn bits_as(self, ty: Type) -> Option<u64> {
        match (self, ty) {
            (Self::Integer(value), Type::PREDICATE) => Some(if value == 0 { 0 } else { u32::MAX.into() }),
            (Self::Integer(value), _) if !ty.is_float() => Some(ty.extend(value)),
            (Self::Single(bits), Type::F32 | Type::B32) => Some(bits.into()),
            (Self::Single(bits), Type::F64) => Some(f64::from(f32::from_bits(bits)).to_bits()),
            (Self::Double(bits), Type::F32) => Some((f64::from_bits(bits) as f32).to_bits().into()),
            (Self::Double(bits), _) if ty.is_wide() && !ty.is_integer() => Some(bits),
            _ => None,
        }
    }
}
