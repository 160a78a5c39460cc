//! Makes indices and their guards cheap. A GPU takes two instructions for arithmetic on 64 bits, and most indices need 32.

use crate::ir::builder::{Builder, rewrite};
use crate::ir::{BinaryOp, CompareOp, Expr, Input, Kernel, Launch, Scalar, Stmt, Type, Value, walk};
use rustc_hash::{FxHashMap, FxHashSet};

const NARROW: u64 = u32::MAX as u64;

/// Makes shifts and masks of unsigned divisions by powers of two, which `ptxas` would work out in full.
pub fn shift_for_powers_of_two(kernel: &mut Kernel) {
    rewrite(kernel, |builder, stmt| match stmt {
        Stmt::Let(value, Expr::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), a, b))
            if matches!(builder.ty(a), Type::U32 | Type::U64) =>
        {
            let Some(divisor) = builder.kernel[b].constant.filter(|divisor| divisor.is_power_of_two()) else {
                return builder.out.push(stmt);
            };
            let (op, bits) = if op == BinaryOp::Div {
                (BinaryOp::Shr, divisor.ilog2().into())
            } else {
                (BinaryOp::And, divisor - 1)
            };
            let operand = builder.constant(Scalar { ty: builder.ty(a), bits });
            builder.out.push(Stmt::Let(value, Expr::Binary(op, a, operand)));
        }
        _ => builder.out.push(stmt),
    });
    kernel.verify_after("`shift_for_powers_of_two`");
}

/// Takes a condition as true within its branch, and after a branch that leaves unless it holds.
pub fn trust_conditions(kernel: &mut Kernel) {
    fn trust(block: &mut [Stmt], truth: Value, known: &mut FxHashSet<Value>) {
        let mut learnt = Vec::new();
        for stmt in block {
            stmt.map_operands(|value| if known.contains(&value) { truth } else { value });
            if let Stmt::If { condition, then, otherwise } = stmt {
                trust(otherwise, truth, known);
                known.insert(*condition);
                trust(then, truth, known);
                match otherwise.last() {
                    Some(Stmt::Break(_)) => learnt.push(*condition),
                    _ => _ = known.remove(condition),
                }
            } else {
                stmt.blocks_mut().for_each(|nested| trust(nested, truth, known));
            }
        }
        learnt.iter().for_each(|condition| _ = known.remove(condition));
    }
    let truth = kernel.new_constant(true.into());
    trust(&mut kernel.body, truth, &mut FxHashSet::default());
    kernel.verify_after("`trust_conditions`");
}

/// Drops the guards that must hold, and does in `u32` what cannot overflow it. A thread's number is below `threads`.
pub fn narrow_indices(kernel: &mut Kernel, threads: u32) {
    let bounds = Bounds::of(kernel, threads);
    let mut narrowed = Vec::new();
    walk(&kernel.body, &mut |stmt| match *stmt {
        Stmt::Let(value, expr) if kernel[value].ty == Type::U64 && bounds.suit_u32(kernel, value, expr) => {
            narrowed.push(value);
        }
        _ => {}
    });
    let twins: FxHashMap<Value, Value> =
        narrowed.into_iter().map(|value| (value, kernel.new_value(Type::U32))).collect();
    let in_u32 = |builder: &mut Builder<'_>, expr: Expr| {
        expr.map(|operand| match twins.get(&operand) {
            Some(twin) => *twin,
            None if builder.ty(operand) == Type::U64 => builder.define(Type::U32, Expr::Cast(operand)),
            None => operand,
        })
    };
    rewrite(kernel, |builder, stmt| match stmt {
        Stmt::Let(value, expr) if twins.contains_key(&value) => {
            let expr = in_u32(builder, expr);
            builder.out.extend([Stmt::Let(twins[&value], expr), Stmt::Let(value, Expr::Cast(twins[&value]))]);
        }
        Stmt::Let(value, expr @ Expr::Compare(op, a, b)) if builder.ty(a) == Type::U64 => {
            let [most_a, most_b] = [a, b].map(|operand| bounds.most(builder.kernel, operand));
            let expr = match builder.kernel[b].constant {
                Some(limit) if op == CompareOp::Lt && most_a < limit => Expr::Bitcast(builder.constant(true)),
                _ if most_a.max(most_b) <= NARROW => in_u32(builder, expr),
                _ => expr,
            };
            builder.out.push(Stmt::Let(value, expr));
        }
        _ => builder.out.push(stmt),
    });
    kernel.verify_after("`narrow_indices`");
}

/// The most that some unsigned values can be.
struct Bounds(FxHashMap<Value, u64>);

impl Bounds {
    fn of(kernel: &Kernel, threads: u32) -> Bounds {
        let mut bounds = Bounds(FxHashMap::default());
        let mut comparisons = FxHashMap::default();
        walk(&kernel.body, &mut |stmt| {
            let most = |value: Value| bounds.most(kernel, value);
            let (value, bound) = match *stmt {
                Stmt::For { counter, count, .. } => (counter, Some(most(count).saturating_sub(1))),
                Stmt::Let(value, Expr::Compare(CompareOp::Lt | CompareOp::Le, a, b)) => {
                    comparisons.insert(value, (a, b));
                    return;
                }
                Stmt::Let(value, _) if !matches!(kernel[value].ty, Type::U32 | Type::U64) => return,
                Stmt::Let(value, Expr::Input(Input::Launch(Launch::Thread))) => (value, Some(u64::from(threads) - 1)),
                Stmt::Let(value, Expr::Cast(a)) => (value, Some(most(a))),
                Stmt::Let(value, Expr::Select(condition, a, b)) => {
                    let is_minimum = comparisons.get(&condition) == Some(&(a, b));
                    (value, Some(if is_minimum { most(a).min(most(b)) } else { most(a).max(most(b)) }))
                }
                Stmt::Let(value, Expr::Binary(op, a, b)) => (value, bound_of(op, most(a), most(b), kernel[b].constant)),
                _ => return,
            };
            bounds.0.extend(bound.filter(|bound| *bound < most(value)).map(|bound| (value, bound)));
        });
        bounds
    }

    /// A signed integer or a float may become any `u64`.
    fn most(&self, kernel: &Kernel, value: Value) -> u64 {
        let largest = match kernel[value].ty {
            Type::Bool => 1,
            Type::U32 => NARROW,
            Type::U64 => u64::MAX,
            _ => return u64::MAX,
        };
        kernel[value].constant.or_else(|| self.0.get(&value).copied()).unwrap_or(largest)
    }

    /// Whether an expression gives the same from the low halves of its operands.
    fn suit_u32(&self, kernel: &Kernel, value: Value, expr: Expr) -> bool {
        let fits = |value: Value| self.most(kernel, value) <= NARROW;
        fits(value)
            && match expr {
                Expr::Binary(BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..) => true,
                Expr::Binary(BinaryOp::Div | BinaryOp::Rem, a, b) => fits(a) && fits(b),
                Expr::Binary(BinaryOp::Shr, a, b) => fits(a) && self.most(kernel, b) < 32,
                Expr::Select(..) => true,
                Expr::Cast(a) => kernel[a].ty == Type::U32,
                _ => false,
            }
    }
}

fn bound_of(op: BinaryOp, a: u64, b: u64, constant_b: Option<u64>) -> Option<u64> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::Div => a.checked_div(constant_b.unwrap_or(1)),
        BinaryOp::Rem => Some(a.min(b.saturating_sub(1))),
        BinaryOp::And => Some(a.min(b)),
        BinaryOp::Or | BinaryOp::Xor => u64::MAX.checked_shr((a | b).leading_zeros()),
        BinaryOp::Shr => a.checked_shr(constant_b.unwrap_or(0) as u32),
        BinaryOp::Sub | BinaryOp::Shl | BinaryOp::CopySign => None,
    }
}
