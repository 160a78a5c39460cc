//! What each operation means. Constant folding and both interpreters call this.

use super::{BinaryOp, CompareOp, Expr, Primitive, Scalar, Type, UnaryOp, Value};
use crate::with_type;

impl UnaryOp {
    /// Applies the operation.
    #[inline(always)]
    pub fn eval(self, a: Scalar) -> Scalar {
        match a.ty {
            Type::Bool => (a.bits == 0).into(),
            Type::F32 | Type::F64 => with_type!(a.ty, T in floats => {
                let a = T::from_word(a.bits);
                Scalar::from(match self {
                    UnaryOp::Neg => -a,
                    UnaryOp::Abs => a.abs(),
                    UnaryOp::Sqrt => a.sqrt(),
                    UnaryOp::Floor => a.floor(),
                    UnaryOp::Ceil => a.ceil(),
                    UnaryOp::Trunc => a.trunc(),
                    UnaryOp::RoundTiesEven => a.round_ties_even(),
                    _ => unreachable!("{self:?} of a float"),
                })
            }),
            _ => with_type!(a.ty, T in integers => {
                let a = T::from_word(a.bits);
                Scalar::from(match self {
                    UnaryOp::Neg => a.wrapping_neg(),
                    UnaryOp::Not => !a,
                    UnaryOp::CountOnes => a.count_ones() as T,
                    UnaryOp::LeadingZeros => a.leading_zeros() as T,
                    _ => unreachable!("{self:?} of an integer"),
                })
            }),
        }
    }
}

impl BinaryOp {
    /// Applies the operation.
    #[inline(always)]
    pub fn eval(self, a: Scalar, b: Scalar) -> Scalar {
        let ty = a.ty;
        match self {
            BinaryOp::And => Scalar { ty, bits: a.bits & b.bits },
            BinaryOp::Or => Scalar { ty, bits: a.bits | b.bits },
            BinaryOp::Xor => Scalar { ty, bits: a.bits ^ b.bits },
            _ if ty.is_float() => with_type!(ty, T in floats => {
                let a = T::from_word(a.bits);
                let b = T::from_word(b.bits);
                Scalar::from(match self {
                    BinaryOp::Add => a + b,
                    BinaryOp::Sub => a - b,
                    BinaryOp::Mul => a * b,
                    BinaryOp::Div => a / b,
                    BinaryOp::CopySign => a.copysign(b),
                    _ => unreachable!("{self:?} of floats"),
                })
            }),
            _ => with_type!(ty, T in integers => {
                let distance = b.bits as u32;
                let a = T::from_word(a.bits);
                let b = T::from_word(b.bits);
                Scalar::from(match self {
                    BinaryOp::Add => a.wrapping_add(b),
                    BinaryOp::Sub => a.wrapping_sub(b),
                    BinaryOp::Mul => a.wrapping_mul(b),
                    BinaryOp::Div | BinaryOp::Rem if b == 0 => 0,
                    BinaryOp::Div => a.wrapping_div(b),
                    BinaryOp::Rem => a.wrapping_rem(b),
                    BinaryOp::Shl => a.wrapping_shl(distance),
                    BinaryOp::Shr => a.wrapping_shr(distance),
                    _ => unreachable!("{self:?} of integers"),
                })
            }),
        }
    }
}

impl CompareOp {
    /// Applies the comparison.
    #[inline(always)]
    pub fn eval(self, a: Scalar, b: Scalar) -> bool {
        fn compare<T: PartialOrd>(op: CompareOp, a: T, b: T) -> bool {
            match op {
                CompareOp::Eq => a == b,
                CompareOp::Ne => a != b,
                CompareOp::Lt => a < b,
                CompareOp::Le => a <= b,
            }
        }
        with_type!(a.ty, T in all => compare(self, T::from_word(a.bits), T::from_word(b.bits)))
    }
}

impl Scalar {
    /// Rust's `as`, to any type but `bool`.
    #[inline(always)]
    pub fn cast(self, to: Type) -> Scalar {
        let from = if self.ty == Type::Bool { Type::U32 } else { self.ty };
        with_type!(from, A in numbers => {
            with_type!(to, B in numbers => Scalar::from(A::from_word(self.bits) as B))
        })
    }

    /// `self * b + c`, rounded once.
    #[inline(always)]
    pub fn fma(self, b: Scalar, c: Scalar) -> Scalar {
        with_type!(self.ty, T in floats => {
            T::from_word(self.bits).mul_add(T::from_word(b.bits), T::from_word(c.bits)).into()
        })
    }
}

impl Expr {
    /// The result, of type `ty`, if it depends on the operands alone and `operand` knows them all.
    #[inline(always)]
    pub fn eval(self, ty: Type, operand: impl Fn(Value) -> Option<Scalar>) -> Option<Scalar> {
        Some(match self {
            Expr::Unary(op, a) => op.eval(operand(a)?),
            Expr::Binary(op, a, b) => op.eval(operand(a)?, operand(b)?),
            Expr::Compare(op, a, b) => op.eval(operand(a)?, operand(b)?).into(),
            Expr::Fma(a, b, c) => operand(a)?.fma(operand(b)?, operand(c)?),
            Expr::Select(condition, a, b) => operand(if operand(condition)?.bits != 0 { a } else { b })?,
            Expr::Cast(a) => operand(a)?.cast(ty),
            Expr::Bitcast(a) => Scalar { ty, bits: operand(a)?.bits },
            Expr::Math(function, x, y) => function.eval(operand(x)?, operand(y.unwrap_or(x))?),
            Expr::Get(_) | Expr::Load(..) | Expr::Len(_) | Expr::Input(_) | Expr::Lanes(_) => return None,
        })
    }
}
