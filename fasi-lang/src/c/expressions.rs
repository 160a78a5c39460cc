//! Expressions and constants. C leaves signed overflow and out-of-range conversion undefined, and Rust does not.

use super::{Dialect, Printer, var_name};
use crate::ir::{BinaryOp, CompareOp, Expr, Primitive, Scalar, Type, UnaryOp, Value};

/// A constant that can stand as any operand.
pub fn literal(dialect: &dyn Dialect, scalar: Scalar) -> String {
    let Scalar { ty, bits } = scalar;
    let text = match ty {
        Type::F32 if f32::from_word(bits).is_finite() => format!("{scalar}f"),
        Type::F64 if f64::from_word(bits).is_finite() => scalar.to_string(),
        Type::F32 | Type::F64 => dialect.bitcast(&literal(dialect, Scalar { ty: ty.unsigned(), bits }), ty),
        Type::U32 | Type::U64 => {
            let digits = if bits < 1 << 16 { bits.to_string() } else { format!("{bits:#x}") };
            digits + if ty.is_wide() { "ul" } else { "u" }
        }
        // The least integer has no literal: its magnitude does not fit.
        Type::I32 if bits == 1 << 31 => format!("{} - 1", i32::MIN + 1),
        Type::I64 if bits == 1 << 63 => format!("{}l - 1", i64::MIN + 1),
        Type::I64 => format!("{scalar}l"),
        Type::I32 | Type::Bool => scalar.to_string(),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

impl Printer<'_> {
    pub(super) fn expression(&mut self, value: Value, expr: Expr) -> String {
        let kernel = &self.routine.kernel;
        let ty = kernel[value].ty;
        let (name, unsigned) = (self.dialect.type_name(ty), self.dialect.type_name(ty.unsigned()));
        match expr {
            Expr::Unary(UnaryOp::Not, a) => format!("{}{}", if ty == Type::Bool { '!' } else { '~' }, self.operand(a)),
            Expr::Unary(UnaryOp::Neg, a) if ty.is_signed() => format!("({name})-({unsigned}){}", self.operand(a)),
            Expr::Unary(UnaryOp::Neg, a) => format!("-{}", self.operand(a)),
            Expr::Unary(op, _) => self.call(self.dialect.unary_function(op, ty), expr),
            Expr::Binary(BinaryOp::CopySign, ..) => self.call("copysign", expr),
            Expr::Binary(op, a, b) => {
                let (sign, a, b) = (binary_sign(op), self.operand(a), self.operand(b));
                if ty.is_signed() && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl) {
                    format!("({name})(({unsigned}){a} {sign} ({unsigned}){b})")
                } else {
                    format!("{a} {sign} {b}")
                }
            }
            Expr::Compare(op, a, b) => format!("{} {} {}", self.operand(a), comparison_sign(op), self.operand(b)),
            Expr::Fma(..) => self.call("fma", expr),
            Expr::Select(condition, a, b) => {
                format!("{} ? {} : {}", self.operand(condition), self.operand(a), self.operand(b))
            }
            Expr::Cast(a) if kernel[a].ty.is_float() && !ty.is_float() => {
                let function = self.saturating_conversion(kernel[a].ty, ty);
                self.call(&function, expr)
            }
            Expr::Cast(a) => format!("({name}){}", self.operand(a)),
            Expr::Bitcast(a) => self.dialect.bitcast(&self.whole(a), ty),
            Expr::Math(function, ..) => self.call(&function.symbol(ty), expr),
            Expr::Get(var) => var_name(var),
            Expr::Input(input) => self.dialect.input(input),
            Expr::Load(..) | Expr::Len(_) | Expr::Lanes(_) => unreachable!("linking removes these"),
        }
    }

    fn call(&mut self, function: &str, expr: Expr) -> String {
        format!("{function}({})", expr.operands().map(|operand| self.whole(operand)).collect::<Vec<_>>().join(", "))
    }

    /// The name of the function for Rust's `as`, which is now among the conversions.
    fn saturating_conversion(&mut self, from: Type, to: Type) -> String {
        let (name, dialect) = (format!("{}_as_{}", from.name(), to.name()), self.dialect);
        let [least, greatest] = [f64::NEG_INFINITY, f64::INFINITY].map(|limit| Scalar::from(limit).cast(to));
        // The greatest may round up to a power of two, which is then the first float that does not fit.
        let [least, low, greatest, high] =
            [least, least.cast(from), greatest, greatest.cast(from)].map(|scalar| literal(dialect, scalar));
        let (from, to) = (dialect.type_name(from), dialect.type_name(to));
        self.conversions.0.insert(format!(
            "{to} {name}({from} x) {{\n    return x != x ? 0 : x <= {low} ? {least} : x >= {high} ? {greatest} : ({to})x;\n}}\n\n"
        ));
        name
    }
}

fn binary_sign(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::Rem => "%",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
        BinaryOp::Shl => "<<",
        BinaryOp::Shr => ">>",
        BinaryOp::CopySign => unreachable!("it is a function"),
    }
}

fn comparison_sign(op: CompareOp) -> &'static str {
    match op {
        CompareOp::Eq => "==",
        CompareOp::Ne => "!=",
        CompareOp::Lt => "<",
        CompareOp::Le => "<=",
    }
}
