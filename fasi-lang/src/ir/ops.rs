//! The operations of the IR. `eval.rs` gives their meaning.

use super::{Primitive, Scalar, Type};
use serde::{Deserialize, Serialize};

/// An operation on one value, named after Rust's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "named after Rust's operations")]
pub enum UnaryOp {
    Neg,
    Not,
    /// Floats only, like the five after it.
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    RoundTiesEven,
    /// Integers only, like the one after it. The result has the operand's type.
    CountOnes,
    LeadingZeros,
}

/// An operation on two values of one type, named after Rust's. Integers wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "named after Rust's operations")]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// An integer divided by zero is zero.
    Div,
    /// Integers only; zero for a zero divisor.
    Rem,
    And,
    Or,
    Xor,
    /// The distance is taken modulo the width, here and in `Shr`.
    Shl,
    Shr,
    CopySign,
}

/// A comparison. Greater-than is less-than with the operands swapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "named after Rust's operations")]
pub enum CompareOp {
    Eq,
    Ne,
    Lt,
    Le,
}

macro_rules! math_functions {
    ($($variant:ident $name:literal $single:ident $double:ident ($($arg:ident),*);)*) => {
        /// A function of [`crate::math`], for `f32` and `f64`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[allow(missing_docs, reason = "named after the functions")]
        pub enum MathFn {
            $($variant),*
        }

        impl MathFn {
            /// Every function.
            pub const ALL: &[MathFn] = &[$(MathFn::$variant),*];

            /// The name in [`crate::math`], less the type's suffix.
            pub fn name(self) -> &'static str {
                match self {
                    $(MathFn::$variant => $name),*
                }
            }

            /// The number of arguments.
            pub fn arity(self) -> usize {
                match self {
                    $(MathFn::$variant => [$(stringify!($arg)),*].len()),*
                }
            }

            /// Calls the function; one of a single argument ignores `y`.
            pub fn eval(self, x: Scalar, y: Scalar) -> Scalar {
                let words = [x.bits, y.bits];
                match self {
                    $(MathFn::$variant => {
                        let [$($arg,)* ..] = words;
                        match x.ty {
                            Type::F32 => crate::math::$single($(f32::from_word($arg)),*).into(),
                            _ => crate::math::$double($(f64::from_word($arg)),*).into(),
                        }
                    })*
                }
            }
        }
    };
}

math_functions! {
    Sin "sin" sin_f32 sin_f64 (x);
    Cos "cos" cos_f32 cos_f64 (x);
    Tan "tan" tan_f32 tan_f64 (x);
    Asin "asin" asin_f32 asin_f64 (x);
    Acos "acos" acos_f32 acos_f64 (x);
    Atan "atan" atan_f32 atan_f64 (x);
    Sinh "sinh" sinh_f32 sinh_f64 (x);
    Cosh "cosh" cosh_f32 cosh_f64 (x);
    Tanh "tanh" tanh_f32 tanh_f64 (x);
    Asinh "asinh" asinh_f32 asinh_f64 (x);
    Acosh "acosh" acosh_f32 acosh_f64 (x);
    Atanh "atanh" atanh_f32 atanh_f64 (x);
    Exp "exp" exp_f32 exp_f64 (x);
    Exp2 "exp2" exp2_f32 exp2_f64 (x);
    ExpM1 "exp_m1" exp_m1_f32 exp_m1_f64 (x);
    Ln "ln" ln_f32 ln_f64 (x);
    Log2 "log2" log2_f32 log2_f64 (x);
    Log10 "log10" log10_f32 log10_f64 (x);
    Ln1p "ln_1p" ln_1p_f32 ln_1p_f64 (x);
    Cbrt "cbrt" cbrt_f32 cbrt_f64 (x);
    Pow "pow" pow_f32 pow_f64 (x, y);
    Atan2 "atan2" atan2_f32 atan2_f64 (y, x);
    Hypot "hypot" hypot_f32 hypot_f64 (x, y);
    Fmod "fmod" fmod_f32 fmod_f64 (x, y);
    SinLarge "sin_large" sin_large_f32 sin_large_f64 (x);
    CosLarge "cos_large" cos_large_f32 cos_large_f64 (x);
    TanLarge "tan_large" tan_large_f32 tan_large_f64 (x);
}

impl MathFn {
    /// Whether this is a rare path that is not worth vectorising.
    pub fn is_cold(self) -> bool {
        matches!(self, MathFn::SinLarge | MathFn::CosLarge | MathFn::TanLarge)
    }

    /// The function's full name in [`crate::math`].
    pub fn symbol(self, ty: Type) -> String {
        format!("{}_{}", self.name(), ty.name())
    }
}
