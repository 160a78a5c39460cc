//! C++'s numbers and the operators on them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Integer { bits: u8, is_signed: bool },
    Float,
    Double,
}

impl Scalar {
    pub const INT: Scalar = Scalar::Integer { bits: 32, is_signed: true };

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::Float | Scalar::Double)
    }

    pub fn bits(self) -> u8 {
        match self {
            Scalar::Bool => 8,
            Scalar::Integer { bits, .. } => bits,
            Scalar::Float => 32,
            Scalar::Double => 64,
        }
    }

    /// The type that both operands of an arithmetic operator are converted to.
    pub fn common(self, other: Scalar) -> Scalar {
        let rank = |ty: &Scalar| (ty.is_float(), ty.bits(), matches!(ty, Scalar::Integer { is_signed: false, .. }));
        [Scalar::INT, self, other].into_iter().max_by_key(rank).unwrap_or(self)
    }

    /// An integer converted to this type.
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - self.bits();
        match self {
            Scalar::Bool => i128::from(value != 0),
            Scalar::Integer { is_signed: false, .. } => ((value as u128) << spare >> spare) as i128,
            _ => value << spare >> spare,
        }
    }

    /// What `bind_op` puts before the name of an operation on this type.
    pub fn bind_prefix(self) -> &'static str {
        match self {
            Scalar::Float => "f",
            Scalar::Double => "d",
            _ => "",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Binary {
    pub fn is_comparison(self) -> bool {
        use Binary::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
        matches!(self, Equal | Unequal | Less | AtMost | Greater | AtLeast)
    }

    /// Its name in `bind_op`, without the prefix for the type.
    pub fn bind_name(self) -> Option<&'static str> {
        match self {
            Binary::Add => Some("add"),
            Binary::Subtract => Some("sub"),
            Binary::Multiply => Some("mul"),
            Binary::Divide => Some("div"),
            _ => None,
        }
    }

    /// The result on two integers, before it is wrapped. `None` where C++ leaves it undefined.
    pub fn apply(self, a: i128, b: i128) -> Option<i128> {
        let shift = u32::try_from(b).ok().filter(|shift| *shift < 64);
        Some(match self {
            Binary::Add => a + b,
            Binary::Subtract => a - b,
            Binary::Multiply => a.wrapping_mul(b),
            Binary::Divide => a.checked_div(b)?,
            Binary::Remainder => a.checked_rem(b)?,
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::ShiftLeft => a << shift?,
            Binary::ShiftRight => a >> shift?,
            Binary::Equal => (a == b).into(),
            Binary::Unequal => (a != b).into(),
            Binary::Less => (a < b).into(),
            Binary::AtMost => (a <= b).into(),
            Binary::Greater => (a > b).into(),
            Binary::AtLeast => (a >= b).into(),
        })
    }
}

/// The library functions whose results are exact, and so the same on a chip as on a processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// Changes only a float's sign bit.
    Sign,
    Round,
    SquareRoot,
    CountBits,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Builtin> {
        let name = name.trim_start_matches("std::");
        match name.strip_suffix('f').or(name.strip_suffix("ll")).unwrap_or(name) {
            "fabs" | "copysign" => Some(Builtin::Sign),
            "floor" | "ceil" | "trunc" | "rint" => Some(Builtin::Round),
            "sqrt" => Some(Builtin::SquareRoot),
            "__builtin_clz" | "__builtin_ctz" | "__builtin_popcount" => Some(Builtin::CountBits),
            _ => None,
        }
    }
}
