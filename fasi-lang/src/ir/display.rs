//! A readable listing of a kernel, and the wording of its faults.

use super::{Expr, Fault, Kernel, Primitive, SCRATCH_LIMIT, Scalar, Stmt, Value};
use crate::with_type;
use std::fmt::{self, Display, Formatter};

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Index => f.write_str("index out of range"),
            Fault::Division => f.write_str("integer division by zero, or one that overflows"),
            Fault::StepCap => {
                f.write_str("this loop ran past the step cap; raise `step_cap` if it is meant to run that long")
            }
            Fault::ScratchLimit => write!(f, "an array or Vec needs more than {SCRATCH_LIMIT} elements"),
            Fault::Length { .. } => f.write_str(
                "the number of constraints or equalities has changed: a `Vec` of them must keep the length that it had when the search was prepared",
            ),
            Fault::Panic(message) => f.write_str(message),
        }
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        with_type!(self.ty, T in all => write!(f, "{:?}", T::from_word(self.bits)))
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.list(f, &self.body, 0)
    }
}

impl Kernel {
    fn show(&self, value: Value) -> String {
        self.constant(value).map_or_else(|| format!("v{}", value.0), |scalar| scalar.to_string())
    }

    fn list(&self, f: &mut Formatter<'_>, block: &[Stmt], indent: usize) -> fmt::Result {
        for stmt in block {
            let head = match stmt {
                Stmt::Let(value, expr) => {
                    format!("v{}: {} = {}", value.0, self[*value].ty.name(), self.mnemonic(*expr))
                }
                Stmt::Set(var, _) => format!("set r{}", var.0),
                Stmt::Store { array, .. } => format!("store a{}", array.0),
                Stmt::Reserve { array, .. } => format!("reserve a{}", array.0),
                Stmt::Check { .. } => "check".to_owned(),
                Stmt::If { .. } => "if".to_owned(),
                Stmt::For { counter, .. } => format!("for v{} below", counter.0),
                Stmt::Loop { .. } => "loop".to_owned(),
                Stmt::Block { label, .. } => format!("block b{}", label.0),
                Stmt::Break(label) => format!("break b{}", label.0),
                Stmt::Effect { effect, result: Some(value), .. } => format!("v{} = {effect:?}", value.0),
                Stmt::Effect { effect, .. } => format!("{effect:?}"),
            };
            write!(f, "{:indent$}{head}", "")?;
            stmt.operands().into_iter().try_for_each(|value| write!(f, " {}", self.show(value)))?;
            writeln!(f)?;
            for (position, nested) in stmt.blocks().enumerate() {
                if position > 0 && !nested.is_empty() {
                    writeln!(f, "{:indent$}else", "")?;
                }
                self.list(f, nested, indent + 2)?;
            }
        }
        Ok(())
    }

    fn mnemonic(&self, expr: Expr) -> String {
        let name = match expr {
            Expr::Unary(op, _) => format!("{op:?}"),
            Expr::Binary(op, ..) => format!("{op:?}"),
            Expr::Compare(op, ..) => format!("{op:?}"),
            Expr::Math(function, ..) => function.name().to_owned(),
            Expr::Get(var) => format!("get r{}", var.0),
            Expr::Load(array, _) => format!("load a{}", array.0),
            Expr::Len(array) => format!("len a{}", array.0),
            Expr::Input(input) => format!("{input:?}"),
            Expr::Lanes(op) => format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
            _ => format!("{expr:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        };
        name.to_lowercase()
    }
}
