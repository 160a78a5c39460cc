//! Replaces a call of lane code with that code, its arrays having become views of memories.

use super::Memory;
use super::link::Lane;
use super::spread::{Call, spread};
use crate::ir::builder::{Builder, absorb, rewrite_block};
use crate::ir::{Array, BinaryOp, CompareOp, Effect, Expr, Home, Input, Kernel, Scalar, Stmt, Value, Var, walk_mut};

/// The operands of an [`Effect::Call`] that come before its views.
const INPUTS: usize = 6;

#[derive(Clone, Copy)]
struct View {
    memory: Value,
    start: Value,
    stride: Value,
    len: Value,
}

pub fn inline(
    builder: &mut Builder<'_>,
    memories: &mut Vec<Memory>,
    code: u32,
    lane: &Lane<'_>,
    result: Value,
    operands: &[Value],
) {
    let first_var = builder.kernel.vars.len() as u32;
    let first_site = builder.kernel.sites.len() as u32;
    let mut body = absorb(builder.kernel, lane.kernel);
    let fault = builder.kernel.new_var(builder.ty(result));
    let exit = builder.kernel.new_label();
    builder.effect(Effect::Begin(code), None, &[]);
    for var in (first_var..=fault.0).map(Var) {
        let zero = builder.constant(Scalar::zero(builder.kernel[var]));
        builder.out.push(Stmt::Set(var, zero));
    }
    if !lane.can_fail {
        walk_mut(&mut body, &mut |block| block.retain(|stmt| !matches!(stmt, Stmt::Check { .. })));
    }
    let is_wanted = operands[INPUTS - 1];
    let mut body = match lane.team {
        Some(team) => {
            let call = Call { team, common_buffers: lane.common_buffers, is_wanted, fault, first_site, memories };
            builder.block(|builder| spread(builder, &body, call))
        }
        None => vec![Stmt::If { condition: is_wanted, then: body, otherwise: Vec::new() }],
    };
    let view_of = |kernel: &Kernel, array: Array| {
        let position = match kernel[array].home {
            Home::Member(buffer) => buffer,
            Home::Data(column) => lane.buffers + column,
            Home::Table(_) | Home::Scratch => return None,
        };
        let [memory, start, stride, len] = std::array::from_fn(|part| operands[INPUTS + 4 * position + part]);
        Some(View { memory, start, stride, len })
    };
    rewrite_block(builder.kernel, &mut body, |builder, mut stmt| {
        let view = stmt.array_mut().and_then(|array| view_of(builder.kernel, *array));
        match (stmt, view) {
            (Stmt::Let(value, Expr::Len(_)), Some(view)) => builder.alias(value, view.len),
            (Stmt::Let(value, Expr::Load(_, index)), Some(view)) => {
                let place = view.place(builder, index);
                builder.effect(Effect::Load { offset: 0 }, Some(value), &place);
            }
            (Stmt::Store { index, value, .. }, Some(view)) => {
                let [memory, index, guard] = view.place(builder, index);
                builder.effect(Effect::Store { offset: 0 }, None, &[memory, index, guard, value]);
            }
            (Stmt::Let(value, Expr::Input(input)), _) if !matches!(input, Input::Launch(_)) => {
                let inputs = [Input::Seed, Input::Iteration, Input::StepCap, Input::Member];
                let position = inputs.iter().position(|known| *known == input).expect("lane code has only these");
                builder.alias(value, operands[1 + position]);
            }
            (Stmt::Check { holds, site }, _) => {
                let otherwise = vec![Stmt::Set(fault, builder.constant(site.0 - first_site + 1)), Stmt::Break(exit)];
                builder.out.push(Stmt::If { condition: holds, then: Vec::new(), otherwise });
            }
            (stmt, _) => builder.out.push(stmt),
        }
    });
    builder.out.extend([Stmt::Block { label: exit, body }, Stmt::Let(result, Expr::Get(fault))]);
    builder.effect(Effect::End(code), None, &[]);
}

impl View {
    /// The memory, the index and the guard of an element.
    fn place(self, builder: &mut Builder<'_>, index: Value) -> [Value; 3] {
        let guard = match builder.kernel[self.len].constant {
            Some(u64::MAX) => builder.constant(true),
            _ => builder.test(CompareOp::Lt, index, self.len),
        };
        let distance = builder.op(BinaryOp::Mul, index, self.stride);
        [self.memory, builder.op(BinaryOp::Add, self.start, distance), guard]
    }
}
