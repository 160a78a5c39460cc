//! What linking promises the printers.

use super::Routine;
use crate::ir::verify::{Verdict, ensure};
use crate::ir::{Effect, Expr, Input, Launch, Stmt, Value};

impl Routine {
    /// As [`Kernel::verify_after`](crate::ir::Kernel::verify_after), for a routine that should be ready to print.
    #[track_caller]
    pub(super) fn verify_linked_after(&self, pass: &str) {
        self.kernel.verify_after_with(pass, |stmt| self.printable(stmt));
    }

    fn printable(&self, stmt: &Stmt) -> Verdict {
        match stmt {
            Stmt::Let(_, Expr::Load(..) | Expr::Len(_)) | Stmt::Store { .. } | Stmt::Reserve { .. } => {
                Err("an array is left")
            }
            Stmt::Check { .. } => Err("a check is left"),
            Stmt::Let(_, Expr::Input(Input::Launch(Launch::HasShuffles)))
            | Stmt::Effect { effect: Effect::Size | Effect::Call, .. } => Err("something for the linker is left"),
            Stmt::Let(_, Expr::Input(Input::Launch(_))) => Ok(()),
            Stmt::Let(_, Expr::Input(_) | Expr::Lanes(_)) => {
                Err("lane code's input, or an operation across lanes, is left")
            }
            Stmt::Effect { effect: Effect::Load { .. } | Effect::Atomic(_), result: Some(element), operands } => {
                self.holds(operands[0], *element)
            }
            Stmt::Effect { effect: Effect::Store { .. }, operands, .. } => self.holds(operands[0], operands[3]),
            _ => Ok(()),
        }
    }

    fn holds(&self, memory: Value, element: Value) -> Verdict {
        let number = self.kernel[memory].constant.ok_or("a memory is not named by a constant")?;
        let memory = self.memories.get(number as usize).ok_or("there is no such memory")?;
        ensure(memory.ty == self.kernel[element].ty, "a memory holds another type")
    }
}
