//! The clocks that each operation takes.
//!
//! The stages of the float operators are those in published Vitis reports. A period between two published ones gets
//! the stages of the shorter, and one below them all gets the most that have been seen.

use super::Pipeline;
use crate::circuit::{Binary, Builtin, Node, Op, Scalar};

const COMPARE_STAGES: u64 = 2;

impl Pipeline<'_> {
    pub(super) fn clocks(&self, node: Node) -> u64 {
        let operation = &self.graph[node];
        let operand = operation.operands.first().map_or(operation.ty, |first| self.graph[*first].ty);
        let is_double = [operation.ty, operand].contains(&Scalar::Double);
        let stages = |single: &[(f64, u64)], double: &[(f64, u64)]| {
            let choices = if is_double { double } else { single };
            let allowed = choices.iter().find(|(least_ns, _)| self.period_ns >= *least_ns);
            allowed.or(choices.last()).map_or(0, |(_, stages)| *stages)
        };
        let adder = || stages(&[(4.0, 5), (3.33, 7), (0.0, 10)], &[(4.3, 5), (0.0, 8)]);
        if let Some(pinned) = self.graph.pinned_stages.get(&node) {
            return *pinned;
        }
        match operation.op {
            Op::Load { memory, .. } => self.memories[memory].load_clocks,
            Op::Store => 1,
            _ if !operation.ty.is_float() && !operand.is_float() => 0,
            Op::Binary(operator) if operator.is_comparison() => COMPARE_STAGES,
            Op::Convert if operation.ty == Scalar::Bool => COMPARE_STAGES,
            Op::Binary(Binary::Multiply) => stages(&[(3.33, 4), (0.0, 5)], &[(4.3, 6), (0.0, 8)]),
            Op::Binary(Binary::Divide) => stages(&[(4.0, 10), (0.0, 12)], &[(0.0, 31)]),
            Op::Builtin(Builtin::SquareRoot) => stages(&[(0.0, 12)], &[(0.0, 30)]),
            Op::Binary(_) => adder(),
            // These have no published figure. An adder also shifts and rounds, so it stands in for them.
            Op::Convert | Op::Builtin(Builtin::Round) => adder(),
            _ => 0,
        }
    }
}
