//! Spells out what devices lack or leave undefined, so that each printer need not.

use super::hoist::hoist_dear_invariants;
use super::indices::{narrow_indices, shift_for_powers_of_two, trust_conditions};
use super::{Memory, Program, Routine, Space, WARP};
use crate::ir::builder::{prepend, rewrite};
use crate::ir::{
    Array, BinaryOp, CompareOp, Effect, Expr, Home, Input, Kernel, Launch, Scalar, Site, Stmt, Type, UnaryOp, Value,
    walk,
};
use crate::passes::{Unrolling, compact, make_total, reduce};
use std::collections::{BTreeMap, HashMap};

/// The most threads that any device allows in a group.
const LARGEST_GROUP: u32 = 1024;
/// Larger constants stay in the index, since an address's own offset has few bits.
const LARGEST_OFFSET: u64 = 1 << 19;

/// Leaves no table or scratch array, no division by 0 or -1, and no shift by the width or more.
pub fn legalise(routine: &mut Routine, group_size: Option<u32>) {
    place_arrays(routine);
    make_total(&mut routine.kernel);
    reduce(&mut routine.kernel, Unrolling::NONE);
    shift_for_powers_of_two(&mut routine.kernel);
    trust_conditions(&mut routine.kernel);
    reduce(&mut routine.kernel, Unrolling::NONE);
    fold_offsets(&mut routine.kernel);
    narrow_indices(&mut routine.kernel, group_size.unwrap_or(LARGEST_GROUP));
    hoist_dear_invariants(&mut routine.kernel);
    reduce(&mut routine.kernel, Unrolling::NONE);
    compact(&mut routine.kernel);
}

/// Gives each table and scratch array a memory, and guards every access to it.
fn place_arrays(Routine { name, kernel, memories }: &mut Routine) {
    let is_own = |kernel: &Kernel, array: Array| matches!(kernel[array].home, Home::Table(_) | Home::Scratch);
    let mut lengths: BTreeMap<Array, (u64, Option<Site>)> = BTreeMap::new();
    walk(&kernel.body, &mut |stmt| match *stmt {
        Stmt::Reserve { array, len, site } => {
            let len = kernel[len].constant.expect("scratch of a size that is not constant has been packed");
            let known = lengths.entry(array).or_default();
            *known = (known.0.max(len), Some(site));
        }
        Stmt::Let(_, Expr::Load(array, _)) | Stmt::Store { array, .. } if is_own(kernel, array) => {
            lengths.entry(array).or_default();
        }
        _ => {}
    });
    let mut places = HashMap::new();
    prepend(kernel, |builder| {
        for (array, (reserved, site)) in lengths {
            let ty = builder.kernel[array].ty;
            let id = memories.len() as u32;
            let (len, name, space) = match &builder.kernel[array].home {
                Home::Table(bits) => (bits.len() as u64, format!("{name}_table{id}"), Space::Constant(bits.clone())),
                _ => (reserved, format!("array{id}"), Space::Private(reserved)),
            };
            let memory = builder.constant(id);
            let count = builder.constant(len);
            if let (Space::Private(1..), Some(site)) = (&space, site) {
                // A load may be computed early, before anything has been stored.
                let counter = builder.kernel.new_value(Type::U64);
                let always = builder.constant(true);
                let operands = vec![memory, counter, always, builder.constant(Scalar::zero(ty))];
                let clear = Stmt::Effect { effect: Effect::Store { offset: 0 }, result: None, operands };
                builder.out.push(Stmt::For { counter, count, body: vec![clear], site });
            }
            memories.push(Memory { name, ty, space });
            places.extend((len > 0).then_some((array, (memory, count))));
        }
    });
    rewrite(kernel, |builder, stmt| match stmt {
        Stmt::Let(value, Expr::Load(array, index)) if is_own(builder.kernel, array) => match places.get(&array) {
            Some(&(memory, len)) => {
                let guard = builder.test(CompareOp::Lt, index, len);
                builder.effect(Effect::Load { offset: 0 }, Some(value), &[memory, index, guard]);
            }
            None => {
                let zero = builder.constant(Scalar::zero(builder.ty(value)));
                builder.alias(value, zero);
            }
        },
        Stmt::Store { array, index, value, .. } if is_own(builder.kernel, array) => {
            if let Some(&(memory, len)) = places.get(&array) {
                let guard = builder.test(CompareOp::Lt, index, len);
                builder.effect(Effect::Store { offset: 0 }, None, &[memory, index, guard, value]);
            }
        }
        Stmt::Reserve { .. } => {}
        _ => builder.out.push(stmt),
    });
    kernel.verify_after("`place_arrays`");
}

/// Moves the constant terms of indices into the accesses, so that a row's elements share one address.
fn fold_offsets(kernel: &mut Kernel) {
    let mut sums = HashMap::new();
    walk(&kernel.body, &mut |stmt| {
        if let Stmt::Let(sum, Expr::Binary(BinaryOp::Add, a, b)) = *stmt {
            let term = |(rest, term): (Value, Value)| Some((rest, kernel[term].constant?));
            sums.extend([(a, b), (b, a)].into_iter().find_map(term).map(|parts| (sum, parts)));
        }
    });
    rewrite(kernel, |builder, mut stmt| {
        if let Stmt::Effect { effect: Effect::Load { offset } | Effect::Store { offset }, operands, .. } = &mut stmt {
            while let Some(&(rest, term)) = sums.get(&operands[1])
                && term <= LARGEST_OFFSET - u64::from(*offset)
            {
                operands[1] = rest;
                *offset += term as u32;
            }
        }
        builder.out.push(stmt);
    });
    kernel.verify_after("`fold_offsets`");
}

/// Sends shuffles through group memory. The whole group must then reach each of them.
pub fn emulate_shuffles(Routine { kernel, memories, .. }: &mut Routine, group_size: Option<u32>) {
    let mut exchanges = HashMap::new();
    rewrite(kernel, |builder, stmt| {
        let Stmt::Effect { effect: Effect::Shuffle, result: Some(result), operands } = &stmt else {
            return builder.out.push(stmt);
        };
        let ty = builder.ty(*result);
        let id = *exchanges.entry(ty).or_insert_with(|| {
            let space = Space::Group(group_size.unwrap_or(LARGEST_GROUP).into());
            memories.push(Memory { name: format!("shuffled_{}", ty.name()), ty, space });
            memories.len() as u32 - 1
        });
        let memory = builder.constant(id);
        let always = builder.constant(true);
        let thread = builder.define(Type::U32, Expr::Input(Input::Launch(Launch::Thread)));
        let [warp, lane] = [(thread, !(WARP - 1)), (operands[1], WARP - 1)].map(|(value, bits)| {
            let bits = builder.constant(bits);
            builder.op(BinaryOp::And, value, bits)
        });
        let source = builder.op(BinaryOp::Or, warp, lane);
        let [own, source] = [thread, source].map(|index| builder.define(Type::U64, Expr::Cast(index)));
        builder.effect(Effect::Store { offset: 0 }, None, &[memory, own, always, operands[0]]);
        builder.effect(Effect::Barrier, None, &[]);
        builder.effect(Effect::Load { offset: 0 }, Some(*result), &[memory, source, always]);
        builder.effect(Effect::Barrier, None, &[]);
    });
    kernel.verify_after("`emulate_shuffles`");
}

impl Program {
    /// Takes `f32` quotients and square roots in `f64`, which has so many more bits that rounding twice does no harm.
    pub fn divide_in_f64(&mut self) {
        for routine in self.functions.iter_mut().map(|function| &mut function.routine).chain([&mut self.entry]) {
            rewrite(&mut routine.kernel, |builder, stmt| match stmt {
                Stmt::Let(value, expr @ (Expr::Binary(BinaryOp::Div, ..) | Expr::Unary(UnaryOp::Sqrt, _)))
                    if builder.ty(value) == Type::F32 =>
                {
                    let widened = expr.map(|operand| builder.define(Type::F64, Expr::Cast(operand)));
                    let result = builder.define(Type::F64, widened);
                    builder.out.push(Stmt::Let(value, Expr::Cast(result)));
                }
                _ => builder.out.push(stmt),
            });
            routine.verify_linked_after("`divide_in_f64`");
        }
    }
}
