//! The types of random programs.

use super::Generator;
use std::fmt;

/// All but `Vec` are `Copy`, and a `Vec` is never part of another type, so nothing is ever moved.
#[derive(Clone, PartialEq)]
pub enum Ty {
    Bool,
    Int(&'static str),
    Float(u32),
    Array(Box<Ty>, usize),
    Pair(Box<[Ty; 2]>),
    Struct(String, Box<[Ty; 2]>),
    Option(Box<Ty>),
    Vec(Box<Ty>),
}

pub const USIZE: Ty = Ty::Int("usize");
pub const U32: Ty = Ty::Int("u32");
pub const I32: Ty = Ty::Int("i32");

impl Ty {
    pub fn is_number(&self) -> bool {
        matches!(self, Ty::Int(_) | Ty::Float(_))
    }

    pub fn is_signed_integer(&self) -> bool {
        matches!(self, Ty::Int(name) if name.starts_with('i'))
    }

    /// The type of the items of an array or `Vec`.
    pub fn item(&self) -> Option<&Ty> {
        if let Ty::Array(item, _) | Ty::Vec(item) = self { Some(item) } else { None }
    }

    /// The name and type of each field of a pair or struct.
    pub fn fields(&self) -> Vec<(&'static str, &Ty)> {
        match self {
            Ty::Pair(fields) => vec![("0", &fields[0]), ("1", &fields[1])],
            Ty::Struct(_, fields) => vec![("left", &fields[0]), ("right", &fields[1])],
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Bool => write!(f, "bool"),
            Ty::Int(name) => write!(f, "{name}"),
            Ty::Float(bits) => write!(f, "f{bits}"),
            Ty::Array(item, len) => write!(f, "[{item}; {len}]"),
            Ty::Pair(fields) => write!(f, "({}, {})", fields[0], fields[1]),
            Ty::Struct(name, _) => write!(f, "{name}"),
            Ty::Option(payload) => write!(f, "Option<{payload}>"),
            Ty::Vec(item) => write!(f, "Vec<{item}>"),
        }
    }
}

impl Generator {
    pub fn choose_favourites(&mut self) {
        let more = [self.integer_type(), self.any_number_type()];
        self.favourites.extend(more);
    }

    pub fn integer_type(&mut self) -> Ty {
        Ty::Int(self.word("i8 u8 i16 u16 i32 u32 i64 u64 isize usize"))
    }

    pub fn float_type(&mut self) -> Ty {
        Ty::Float(self.pick(&[32, 64]))
    }

    fn any_number_type(&mut self) -> Ty {
        if self.one_in(4) { self.float_type() } else { self.integer_type() }
    }

    pub fn number_type(&mut self) -> Ty {
        if self.one_in(5) { self.any_number_type() } else { self.pick(&self.favourites.clone()) }
    }

    /// A `Copy` type, nested at most `depth` deep.
    pub fn copy_type(&mut self, depth: u32) -> Ty {
        match self.below(if depth == 0 { 7 } else { 13 }) {
            0 => Ty::Bool,
            1..=6 => self.number_type(),
            7..=9 => Ty::Array(Box::new(self.copy_type(depth - 1)), 1 + self.below(4)),
            10 => Ty::Option(Box::new(self.copy_type(depth - 1))),
            11 => Ty::Pair(Box::new([self.copy_type(depth - 1), self.copy_type(0)])),
            _ => {
                let name = self.fresh("Record");
                let left = self.copy_type(0);
                let right = self.copy_type(depth - 1);
                self.items += &format!("#[derive(Clone, Copy)]\nstruct {name} {{ left: {left}, right: {right} }}\n");
                Ty::Struct(name, Box::new([left, right]))
            }
        }
    }

    pub fn variable_type(&mut self) -> Ty {
        if self.one_in(6) { Ty::Vec(Box::new(self.copy_type(1))) } else { self.copy_type(2) }
    }
}
