//! The scalar types and their values.

use serde::{Deserialize, Serialize};

/// The type of a value. Narrower integers live in 32 bits, and `usize` is `u64` everywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "named after Rust's types")]
pub enum Type {
    Bool,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Type {
    /// Whether this is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Whether this takes 64 bits.
    pub fn is_wide(self) -> bool {
        matches!(self, Type::I64 | Type::U64 | Type::F64)
    }

    /// Whether this is `i32` or `i64`.
    pub fn is_signed(self) -> bool {
        matches!(self, Type::I32 | Type::I64)
    }

    /// The room that it takes in memory, where a `bool` is a `u32`.
    #[inline]
    pub fn bytes(self) -> usize {
        if self.is_wide() { 8 } else { 4 }
    }

    /// The unsigned integer of the same size.
    pub fn unsigned(self) -> Type {
        if self.is_wide() { Type::U64 } else { Type::U32 }
    }

    /// Rust's name for the type.
    pub fn name(self) -> &'static str {
        match self {
            Type::Bool => "bool",
            Type::I32 => "i32",
            Type::U32 => "u32",
            Type::I64 => "i64",
            Type::U64 => "u64",
            Type::F32 => "f32",
            Type::F64 => "f64",
        }
    }
}

/// A number or a truth value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    /// The type.
    pub ty: Type,
    /// The bits, extended with zeros.
    pub bits: u64,
}

impl Scalar {
    /// Zero, or false.
    pub fn zero(ty: Type) -> Scalar {
        Scalar { ty, bits: 0 }
    }
}

impl<T: Primitive> From<T> for Scalar {
    #[inline(always)]
    fn from(value: T) -> Scalar {
        Scalar { ty: T::TYPE, bits: value.to_word() }
    }
}

/// The Rust type behind a [`Type`].
pub trait Primitive: Copy + Default + PartialOrd + Send + Sync + 'static {
    /// The IR's name for it.
    const TYPE: Type;
    /// Its bits, extended with zeros.
    fn to_word(self) -> u64;
    /// Undoes [`Primitive::to_word`].
    fn from_word(word: u64) -> Self;
}

macro_rules! primitives {
    ($($rust:ty, $ty:ident, |$value:ident| $to:expr, |$word:ident| $from:expr;)*) => {$(
        impl Primitive for $rust {
            const TYPE: Type = Type::$ty;
            #[inline(always)]
            fn to_word(self) -> u64 {
                let $value = self;
                $to
            }
            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }
        }
    )*};
}

primitives! {
    bool, Bool, |v| v.into(), |w| w != 0;
    i32, I32, |v| (v as u32).into(), |w| w as i32;
    u32, U32, |v| v.into(), |w| w as u32;
    i64, I64, |v| v as u64, |w| w as i64;
    u64, U64, |v| v, |w| w;
    f32, F32, |v| v.to_bits().into(), |w| f32::from_bits(w as u32);
    f64, F64, |v| v.to_bits(), |w| f64::from_bits(w);
}

/// Runs `$body` with `$t` naming the Rust type of `$ty`, which is one of the listed types.
#[macro_export]
macro_rules! with_type {
    ($ty:expr, $t:ident in integers => $body:expr) => {
        $crate::with_type!($ty, $t in [I32 i32, U32 u32, I64 i64, U64 u64] => $body)
    };
    ($ty:expr, $t:ident in floats => $body:expr) => {
        $crate::with_type!($ty, $t in [F32 f32, F64 f64] => $body)
    };
    ($ty:expr, $t:ident in numbers => $body:expr) => {
        $crate::with_type!($ty, $t in [I32 i32, U32 u32, I64 i64, U64 u64, F32 f32, F64 f64] => $body)
    };
    ($ty:expr, $t:ident in all => $body:expr) => {
        $crate::with_type!(
            $ty, $t in [Bool bool, I32 i32, U32 u32, I64 i64, U64 u64, F32 f32, F64 f64] => $body
        )
    };
    ($ty:expr, $t:ident in [$($variant:ident $rust:ty),*] => $body:expr) => {
        match $ty {
            $($crate::ir::Type::$variant => {
                type $t = $rust;
                $body
            })*
            #[allow(unreachable_patterns)]
            _ => unreachable!("the front end checks the types of operands"),
        }
    };
}
