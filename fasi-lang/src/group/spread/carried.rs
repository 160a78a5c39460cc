//! Frees a loop's steps of the variables that they need not pass on: those that never change, those that count, and
//! those that only remember something of the step before.

use super::terms::{Uses, written_arrays};
use crate::ir::builder::Builder;
use crate::ir::{Array, BinaryOp, CompareOp, Expr, Kernel, Scalar, Stmt, Value, Var, walk, walk_mut};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Rewrites a loop's body, and gives the statements that must then come before the loop.
pub fn free_variables(kernel: &mut Kernel, counter: Value, body: &mut Vec<Stmt>, uses: &Uses) -> Vec<Stmt> {
    let mut before = Vec::new();
    let read_elsewhere = uses.read_outside(body);
    read_unchanged_once(&mut Builder { kernel, out: &mut before }, body);
    // What is remembered may follow from a count, which must be freed first.
    for _ in 0..2 {
        for (var, last) in assigned_after_every_read(body) {
            let mut reads = Vec::new();
            let steps = Steps::of(counter, body);
            let first = kernel.new_value(kernel[var]);
            let builder = &mut Builder { kernel, out: &mut reads };
            let Some(content) = steps.counted(builder, var, last, first).or_else(|| steps.lagged(builder, last, first))
            else {
                continue;
            };
            before.push(Stmt::Let(first, Expr::Get(var)));
            body.retain_mut(|stmt| {
                match stmt {
                    Stmt::Let(_, expr) if *expr == Expr::Get(var) => *expr = Expr::Bitcast(content),
                    Stmt::Set(assigned, _) if *assigned == var => return read_elsewhere.contains(&var),
                    _ => {}
                }
                true
            });
            body.splice(..0, reads);
        }
    }
    before
}

fn read_unchanged_once(before: &mut Builder<'_>, body: &mut Vec<Stmt>) {
    let mut assigned = FxHashSet::default();
    walk(body, &mut |stmt| {
        if let Stmt::Set(var, _) = stmt {
            assigned.insert(*var);
        }
    });
    let mut contents = FxHashMap::default();
    walk_mut(body, &mut |block| {
        for stmt in block {
            if let Stmt::Let(value, Expr::Get(var)) = *stmt
                && !assigned.contains(&var)
            {
                *stmt = Stmt::Let(value, Expr::Bitcast(*contents.entry(var).or_insert_with(|| before.get(var))));
            }
        }
    });
}

/// The variables that every step reads and then assigns, outside any branch, each with what it is left holding.
fn assigned_after_every_read(body: &[Stmt]) -> BTreeMap<Var, Value> {
    let mut read = FxHashSet::default();
    let mut assigned = BTreeMap::new();
    let mut irregular = FxHashSet::default();
    for stmt in body {
        match *stmt {
            Stmt::Let(_, Expr::Get(var)) if !assigned.contains_key(&var) => drop(read.insert(var)),
            Stmt::Set(var, value) => drop(assigned.insert(var, value)),
            _ => walk(std::slice::from_ref(stmt), &mut |stmt| {
                if let Stmt::Set(var, _) | Stmt::Let(_, Expr::Get(var)) = stmt {
                    irregular.insert(*var);
                }
            }),
        }
    }
    assigned.retain(|var, _| read.contains(var) && !irregular.contains(var));
    assigned
}

/// What every step of a loop computes.
struct Steps {
    counter: Value,
    definitions: FxHashMap<Value, Expr>,
    written: FxHashSet<Array>,
}

impl Steps {
    fn of(counter: Value, body: &[Stmt]) -> Steps {
        let definition = |stmt: &Stmt| if let Stmt::Let(value, expr) = *stmt { Some((value, expr)) } else { None };
        Steps { counter, definitions: body.iter().filter_map(definition).collect(), written: written_arrays(body) }
    }

    fn is_invariant(&self, value: Value) -> bool {
        value != self.counter && !self.definitions.contains_key(&value)
    }

    /// An integer's content as a step begins, if each step adds the same to it.
    fn counted(&self, builder: &mut Builder<'_>, var: Var, mut last: Value, first: Value) -> Option<Value> {
        let ty = builder.kernel[var];
        let mut increments = Vec::new();
        loop {
            match *self.definitions.get(&last)? {
                Expr::Get(read) if read == var => break,
                Expr::Binary(BinaryOp::Add, a, b) if !ty.is_float() => {
                    let (rest, increment) = if self.is_invariant(b) { (a, b) } else { (b, a) };
                    increments.push(self.is_invariant(increment).then_some(increment)?);
                    last = rest;
                }
                _ => return None,
            }
        }
        let stride = increments.into_iter().reduce(|sum, increment| builder.op(BinaryOp::Add, sum, increment))?;
        let steps = builder.define(ty, Expr::Cast(self.counter));
        let gain = builder.op(BinaryOp::Mul, steps, stride);
        Some(builder.op(BinaryOp::Add, first, gain))
    }

    /// A variable's content as a step begins, if what the step before left in it can be computed again.
    fn lagged(&self, builder: &mut Builder<'_>, last: Value, first: Value) -> Option<Value> {
        let mut needed = FxHashSet::default();
        let mut pending = vec![last];
        while let Some(value) = pending.pop() {
            match self.definitions.get(&value) {
                Some(Expr::Get(_)) => return None,
                Some(Expr::Load(array, _)) if self.written.contains(array) => return None,
                Some(expr) if needed.insert(value) => pending.extend(expr.operands()),
                _ => {}
            }
        }
        let [zero, one] = [0u64, 1].map(|number| builder.constant(Scalar::from(number)));
        let mut earlier = FxHashMap::from_iter([(self.counter, builder.op(BinaryOp::Sub, self.counter, one))]);
        let mut pending = vec![last];
        while let Some(&value) = pending.last() {
            let is_missing = |value: &Value| needed.contains(value) && !earlier.contains_key(value);
            let Some(expr) = self.definitions.get(&value).filter(|_| is_missing(&value)) else {
                pending.pop();
                continue;
            };
            if let Some(operand) = expr.operands().find(is_missing) {
                pending.push(operand);
                continue;
            }
            let expr = expr.map(|operand| *earlier.get(&operand).unwrap_or(&operand));
            earlier.insert(value, builder.define(builder.ty(value), expr));
        }
        let is_first = builder.test(CompareOp::Eq, self.counter, zero);
        Some(builder.select(is_first, first, *earlier.get(&last).unwrap_or(&last)))
    }
}
