//! Upper bounds on indices, which spare most loads and stores a test of their own.

use super::Lowering;
use fasi_lang::ir::{Array, BinaryOp, CompareOp, Expr, LaneOp, Type, Value};

impl Lowering<'_> {
    /// The most that a `u64` can be, in any lane.
    pub(super) fn most(&self, value: Value) -> u64 {
        self.known[value.index()].unwrap_or(self.most[value.index()])
    }

    pub(super) fn note_bound(&mut self, value: Value, expr: Expr) {
        if self.kernel[value].ty != Type::U64 {
            return;
        }
        let most = |operand: Value| self.most(operand);
        let bound = match expr {
            Expr::Binary(BinaryOp::Add, a, b) => most(a).checked_add(most(b)),
            Expr::Binary(BinaryOp::Mul, a, b) => most(a).checked_mul(most(b)),
            Expr::Binary(BinaryOp::Shl, a, b) if most(b) < 64 => most(a).checked_mul(1 << most(b)),
            Expr::Binary(BinaryOp::Shr | BinaryOp::Div, a, _) => Some(most(a)),
            // The remainder by 0 is 0.
            Expr::Binary(BinaryOp::Rem, _, b) => Some(most(b).saturating_sub(1)),
            Expr::Binary(BinaryOp::And, a, b) => Some(most(a).min(most(b))),
            Expr::Select(_, a, b) => Some(most(a).max(most(b))),
            Expr::Lanes(LaneOp::Splat(a) | LaneOp::Largest(a)) => Some(most(a)),
            Expr::Bitcast(a) if self.kernel[a].ty == Type::U64 => Some(most(a)),
            _ => None,
        };
        self.most[value.index()] = bound.unwrap_or(u64::MAX);
    }

    pub(super) fn is_surely_within(&self, array: Array, index: Value) -> bool {
        self.most(index) < self.least_lengths[array.index()]
    }

    /// Whether a condition is a test of an index that cannot fail.
    pub(super) fn surely_holds(&self, condition: Value) -> bool {
        let Some(Expr::Compare(op @ (CompareOp::Lt | CompareOp::Le), a, b)) = self.definitions[condition.index()]
        else {
            return false;
        };
        let holds = |limit: u64| self.most(a) < limit || (op == CompareOp::Le && self.most(a) == limit);
        self.kernel[a].ty == Type::U64 && self.known[b.index()].is_some_and(holds)
    }
}
