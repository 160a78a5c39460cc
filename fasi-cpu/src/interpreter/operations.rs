//! A function for each operation on registers, built for every instruction set.

use super::registers::{Held, Register, Registers, for_each_tile};
use fasi_core::simd::{Cast, F32, F64, I32, I64, Isa, Mask, Token, U32, U64, Vector, vectorised};
use fasi_lang::ir::{BinaryOp, CompareOp, Expr, Type, UnaryOp};

/// Computes the first register from those after it.
pub type Operation = fn(Isa, &mut Registers, &[Register; 4]);

/// Where to find the operations of one instruction set.
#[derive(Clone, Copy)]
pub struct Operations {
    pub single: fn(Expr, Type, Type) -> Operation,
    pub copy: fn(Type) -> Operation,
}

impl Operations {
    pub fn of(isa: Isa) -> Operations {
        fn of<S: Token>(_: S) -> Operations {
            Operations { single: single::<S>, copy: copy::<S> }
        }
        vectorised!(isa, simd => of(simd))
    }
}

macro_rules! operation {
    (|$($operand:ident: $lanes:ident),*| -> $result:ident $body:block) => {
        (|isa: Isa, registers: &mut Registers, operands: &[Register; 4]| {
            let simd = S::of(isa);
            simd.vectorize(#[inline(always)] || {
                let files = registers.shared();
                let &[target, $($operand,)* ..] = operands;
                let target = files.tiles(target);
                $(let $operand = files.tiles($operand);)*
                for_each_tile(files.count, #[inline(always)] |tile| {
                    $(let $operand = $lanes::from_tile(simd, &$operand.get(tile));)*
                    let result: $result<S> = $body;
                    target.set(tile, result.into_tile());
                });
            })
        }) as Operation
    };
}

/// Expands `$make!(Lanes ...)` for the lanes of a type, which must be one of those listed.
macro_rules! by_type {
    ($ty:expr, [$($variant:pat => $lanes:ident),*], $make:ident $arguments:tt) => {
        match $ty {
            $($variant => $make!($lanes $arguments),)*
            #[allow(unreachable_patterns)]
            _ => unreachable!("the front end checks the types of operands"),
        }
    };
    ($ty:expr, floats, $($rest:tt)*) => { by_type!($ty, [Type::F32 => F32, Type::F64 => F64], $($rest)*) };
    ($ty:expr, numbers, $($rest:tt)*) => {
        by_type!($ty, [Type::F32 => F32, Type::F64 => F64, Type::I32 => I32, Type::I64 => I64, Type::U32 | Type::Bool => U32, Type::U64 => U64], $($rest)*)
    };
    ($ty:expr, integers, $($rest:tt)*) => { by_type!($ty, [Type::I32 => I32, Type::I64 => I64, Type::U32 => U32, Type::U64 => U64], $($rest)*) };
    // For what does not depend on an integer's sign.
    ($ty:expr, signless, $($rest:tt)*) => {
        by_type!($ty, [Type::F32 => F32, Type::F64 => F64, Type::I32 | Type::U32 | Type::Bool => U32, Type::I64 | Type::U64 => U64], $($rest)*)
    };
    // For what sees only bits.
    ($ty:expr, words, $($rest:tt)*) => { by_type!($ty.is_wide(), [false => U32, true => U64], $($rest)*) };
}

macro_rules! unary {
    ($lanes:ident ($method:ident)) => {
        operation!(|a: $lanes| -> $lanes { a.$method() })
    };
}
macro_rules! binary {
    ($lanes:ident ($method:ident)) => {
        operation!(|a: $lanes, b: $lanes| -> $lanes { a.$method(b) })
    };
}
macro_rules! compare {
    ($lanes:ident ($method:ident)) => {
        operation!(|a: $lanes, b: $lanes| -> Mask { a.$method(b) })
    };
}
macro_rules! fused {
    ($lanes:ident ()) => {
        operation!(|a: $lanes, b: $lanes, c: $lanes| -> $lanes { a.mul_add(b, c) })
    };
}
macro_rules! select {
    ($lanes:ident ()) => {
        operation!(|mask: Mask, a: $lanes, b: $lanes| -> $lanes { a.where_else(mask, b) })
    };
}
macro_rules! copy {
    ($lanes:ident ()) => {
        operation!(|a: $lanes| -> $lanes { a })
    };
}
macro_rules! cast_to {
    ($to:ident ($from:ident)) => {
        operation!(|a: $from| -> $to { a.cast() })
    };
}
macro_rules! cast_from {
    ($from:ident ($to:expr)) => {
        by_type!($to, numbers, cast_to($from))
    };
}

fn copy<S: Token>(ty: Type) -> Operation {
    by_type!(ty, words, copy())
}

/// The operation for an expression with a result of type `ty`, whose first operand is of type `from`.
fn single<S: Token>(expr: Expr, ty: Type, from: Type) -> Operation {
    match expr {
        Expr::Unary(op, _) => match op {
            UnaryOp::Neg => by_type!(ty, signless, unary(neg)),
            UnaryOp::Not => by_type!(ty, words, unary(not)),
            UnaryOp::Abs => by_type!(ty, floats, unary(abs)),
            UnaryOp::Sqrt => by_type!(ty, floats, unary(sqrt)),
            UnaryOp::Floor => by_type!(ty, floats, unary(floor)),
            UnaryOp::Ceil => by_type!(ty, floats, unary(ceil)),
            UnaryOp::Trunc => by_type!(ty, floats, unary(trunc)),
            UnaryOp::RoundTiesEven => by_type!(ty, floats, unary(round_ties_even)),
            UnaryOp::CountOnes => by_type!(ty, words, unary(count_ones)),
            UnaryOp::LeadingZeros => by_type!(ty, words, unary(leading_zeros)),
        },
        Expr::Binary(op, ..) => match op {
            BinaryOp::Add => by_type!(ty, signless, binary(add)),
            BinaryOp::Sub => by_type!(ty, signless, binary(sub)),
            BinaryOp::Mul => by_type!(ty, signless, binary(mul)),
            BinaryOp::Div => by_type!(ty, numbers, binary(div)),
            BinaryOp::Rem => by_type!(ty, integers, binary(rem)),
            BinaryOp::And => by_type!(ty, words, binary(and)),
            BinaryOp::Or => by_type!(ty, words, binary(or)),
            BinaryOp::Xor => by_type!(ty, words, binary(xor)),
            BinaryOp::Shl => by_type!(ty, words, binary(shl)),
            BinaryOp::Shr => by_type!(ty, integers, binary(shr)),
            BinaryOp::CopySign => by_type!(ty, floats, binary(copysign)),
        },
        Expr::Compare(op, ..) => match op {
            CompareOp::Eq => by_type!(from, signless, compare(is_eq)),
            CompareOp::Ne => by_type!(from, signless, compare(is_ne)),
            CompareOp::Lt => by_type!(from, numbers, compare(is_lt)),
            CompareOp::Le => by_type!(from, numbers, compare(is_le)),
        },
        Expr::Fma(..) => by_type!(ty, floats, fused()),
        Expr::Select(..) => by_type!(ty, words, select()),
        Expr::Cast(_) if from == Type::Bool => cast_from!(Mask(ty)),
        Expr::Cast(_) => by_type!(from, numbers, cast_from(ty)),
        _ => copy::<S>(ty),
    }
}
