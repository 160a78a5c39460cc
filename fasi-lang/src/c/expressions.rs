//! Expressions and constants. C leaves signed overflow and out-of-range conversion undefined, and Rust does not.

use super::{Conversions, Dialect, var_name};
use crate::ir::{BinaryOp, CompareOp, Expr, Kernel, Primitive, Scalar, Type, UnaryOp, Value};

/// A constant that can stand as any operand.
pub fn literal(dialect: &dyn Dialect, scalar: Scalar) -> String {
    let Scalar { ty, bits } = scalar;
    let text = match ty {
        Type::F32 if f32::from_word(bits).is_finite() => format!("{scalar}f"),
        Type::F64 if f64::from_word(bits).is_finite() => scalar.to_string(),
        Type::F32 | Type::F64 => dialect.bitcast(&literal(dialect, Scalar { ty: ty.unsigned(), bits }), ty),
        Type::U32 | Type::U64 => {
            let digits = if bits < 1 << 16 { bits.to_string() } else { format!("{bits:#x}") };
            digits + "u" + if ty.is_wide() { dialect.wide_suffix() } else { "" }
        }
        // The least integer has no literal: its magnitude does not fit.
        Type::I32 if bits == 1 << 31 => format!("{} - 1", i32::MIN + 1),
        Type::I64 if bits == 1 << 63 => format!("{}{} - 1", i64::MIN + 1, dialect.wide_suffix()),
        Type::I64 => format!("{scalar}{}", dialect.wide_suffix()),
        Type::I32 | Type::Bool => scalar.to_string(),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

/// An element of a table's initialiser, where a bit cast will not do.
fn table_element(dialect: &dyn Dialect, scalar: Scalar) -> String {
    let number = f64::from_bits(scalar.cast(Type::F64).bits);
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let name = if number.is_nan() { "NAN" } else { "INFINITY" };
    if number.is_finite() { literal(dialect, scalar) } else { format!("{sign}{name}") }
}

/// The initialiser of a table, in its braces.
pub fn table(dialect: &dyn Dialect, ty: Type, words: &[u64]) -> String {
    let line = |words: &[u64]| {
        words.iter().map(|bits| table_element(dialect, Scalar { ty, bits: *bits })).collect::<Vec<_>>().join(", ")
    };
    format!("{{\n    {}\n}}", words.chunks(8).map(line).collect::<Vec<_>>().join(",\n    "))
}

/// Prints expressions, for anything that can name their operands.
pub trait Expressions<'a> {
    /// The language.
    fn dialect(&self) -> &'a dyn Dialect;
    /// The code that the values belong to.
    fn kernel(&self) -> &'a Kernel;
    /// Where the conversions that the text calls are gathered.
    fn conversions(&mut self) -> &mut Conversions;
    /// A value as an operand, in brackets if it needs them.
    fn operand(&mut self, value: Value) -> String;
    /// A value where it needs no brackets.
    fn whole(&mut self, value: Value) -> String {
        self.operand(value)
    }

    /// The text that computes a value. It must not read an array.
    fn expression(&mut self, value: Value, expr: Expr) -> String {
        let kernel = self.kernel();
        let ty = kernel[value].ty;
        let name = self.dialect().type_name(ty);
        let unsigned = self.dialect().type_name(ty.unsigned());
        match expr {
            Expr::Unary(UnaryOp::Not, a) => format!("{}{}", if ty == Type::Bool { '!' } else { '~' }, self.operand(a)),
            Expr::Unary(UnaryOp::Neg, a) if ty.is_signed() => format!("({name})-({unsigned}){}", self.operand(a)),
            Expr::Unary(UnaryOp::Neg, a) => format!("-{}", self.operand(a)),
            Expr::Unary(op, _) => self.call(self.dialect().unary_function(op, ty), expr),
            Expr::Binary(BinaryOp::CopySign, ..) => self.call("copysign", expr),
            Expr::Binary(op, a, b) => {
                let sign = binary_sign(op);
                let a = self.operand(a);
                let b = self.operand(b);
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
            Expr::Bitcast(a) => self.dialect().bitcast(&self.whole(a), ty),
            Expr::Math(function, ..) => self.call(&function.symbol(ty), expr),
            Expr::Get(var) => var_name(var),
            Expr::Input(input) => self.dialect().input(input),
            Expr::Load(..) | Expr::Len(_) | Expr::Lanes(_) => unreachable!("linking removes these"),
        }
    }

    /// A call with the expression's operands.
    fn call(&mut self, function: &str, expr: Expr) -> String {
        format!("{function}({})", expr.operands().map(|operand| self.whole(operand)).collect::<Vec<_>>().join(", "))
    }

    /// The name of the function for Rust's `as`, which is now among the conversions.
    fn saturating_conversion(&mut self, from: Type, to: Type) -> String {
        let name = format!("{}_as_{}", from.name(), to.name());
        let dialect = self.dialect();
        let [least, greatest] = [f64::NEG_INFINITY, f64::INFINITY].map(|limit| Scalar::from(limit).cast(to));
        // The greatest may round up to a power of two, which is then the first float that does not fit.
        let [least, low, greatest, high] =
            [least, least.cast(from), greatest, greatest.cast(from)].map(|scalar| literal(dialect, scalar));
        let from = dialect.type_name(from);
        let to = dialect.type_name(to);
        self.conversions().0.insert(format!(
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
