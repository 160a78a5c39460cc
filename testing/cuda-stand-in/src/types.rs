//! PTX's scalar types and state spaces.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Bits,
    Unsigned,
    Signed,
    Float,
    Predicate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub class: Class,
    pub bits: u32,
}

impl Type {
    pub const PREDICATE: Self = Self { class: Class::Predicate, bits: 1 };
    pub const B32: Self = Self::untyped(32);
    pub const U32: Self = Self { class: Class::Unsigned, bits: 32 };
    pub const U64: Self = Self { class: Class::Unsigned, bits: 64 };
    pub const F32: Self = Self { class: Class::Float, bits: 32 };
    pub const F64: Self = Self { class: Class::Float, bits: 64 };

    pub const fn untyped(bits: u32) -> Self {
        Self { class: Class::Bits, bits }
    }

    /// Reads a name such as `u32`, without its dot.
    pub fn parse(name: &str) -> Option<Self> {
        if name == "pred" {
            return Some(Self::PREDICATE);
        }
        let (letter, digits) = name.split_at_checked(1)?;
        let class = match letter {
            "b" => Class::Bits,
            "u" => Class::Unsigned,
            "s" => Class::Signed,
            "f" => Class::Float,
            _ => return None,
        };
        let bits = match digits {
            "8" if class != Class::Float => 8,
            "16" if class != Class::Float => 16,
            "32" => 32,
            "64" => 64,
            _ => return None,
        };
        Some(Self { class, bits })
    }

    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    pub fn is_wide(self) -> bool {
        self.bits == 64
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class, Class::Signed | Class::Unsigned)
    }

    /// Keeps this type's bits of `value`, and fills the rest with its sign or with zeros.
    #[inline(always)]
    pub fn extend(self, value: u64) -> u64 {
        let spare = 64 - self.bits;
        if self.is_signed() { ((value << spare) as i64 >> spare) as u64 } else { value << spare >> spare }
    }

    /// Whether an instruction of this type may name a register declared as `register`.
    pub fn accepts(self, register: Self, fit: Fit) -> bool {
        let kinds_agree = self.class == register.class
            || (self.is_integer() && register.is_integer())
            || (self != Self::PREDICATE && register.class == Class::Bits)
            || (register != Self::PREDICATE && self.class == Class::Bits);
        let may_be_wider = fit == Fit::OrWider && !(self.is_float() && register.is_float());
        kinds_agree && (register.bits == self.bits || (may_be_wider && register.bits > self.bits))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.class {
            Class::Bits => write!(out, ".b{}", self.bits),
            Class::Unsigned => write!(out, ".u{}", self.bits),
            Class::Signed => write!(out, ".s{}", self.bits),
            Class::Float => write!(out, ".f{}", self.bits),
            Class::Predicate => write!(out, ".pred"),
        }
    }
}

/// How a register's size must relate to the instruction's type. Only `ld`, `st` and `cvt` take wider ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Exact,
    OrWider,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Shared,
    Local,
    Const,
    Param,
}

impl Space {
    pub const NAMES: [(&str, Self); 5] = [
        ("global", Self::Global),
        ("shared", Self::Shared),
        ("local", Self::Local),
        ("const", Self::Const),
        ("param", Self::Param),
    ];
    const WINDOW_BITS: u32 = 40;

    /// Where this space begins among generic addresses.
    pub fn window(self) -> u64 {
        (self as u64) << Self::WINDOW_BITS
    }

    /// The space that a generic address points into.
    pub fn of_generic(address: u64) -> Self {
        Self::NAMES.get((address >> Self::WINDOW_BITS) as usize).map_or(Self::Global, |&(_, space)| space)
    }
}

impl fmt::Display for Space {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(Self::NAMES[*self as usize].0)
    }
}
