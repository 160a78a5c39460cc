//! What is done to a kernel before and after it is differentiated, and the shorthand that both modes use.

use super::Shape;
use super::activity::{OUTPUTS, POINT};
use crate::ir::builder::{Builder, rewrite};
use crate::ir::{Expr, Fault, Kernel, Scalar, Site, SiteInfo, Stmt, Type, Value, Var, walk, walk_mut};
use crate::passes::{Unrolling, compact, hoist_invariants, reduce};
use rustc_hash::FxHashMap;

/// A site for added loops and reservations, none of which can fail.
pub fn own_site(kernel: &mut Kernel) -> Site {
    kernel.sites.push(SiteInfo { file: None, line: 1, column: 1, fault: Fault::ScratchLimit });
    Site(kernel.sites.len() as u32 - 1)
}

/// Emits a loop, whose body is given the counter.
pub fn repeat(b: &mut Builder<'_>, count: Value, body: impl FnOnce(&mut Builder<'_>, Value)) {
    let (counter, site) = (b.kernel.new_value(Type::U64), own_site(b.kernel));
    let body = b.block(|b| body(b, counter));
    b.out.push(Stmt::For { counter, count, body, site });
}

/// Assigns a constant.
pub fn set(b: &mut Builder<'_>, var: Var, constant: impl Into<Scalar>) {
    let value = b.constant(constant);
    b.out.push(Stmt::Set(var, value));
}

/// The objective for just this shape.
pub fn prepared(objective: &Kernel, shape: Shape, unrolling: Unrolling) -> Kernel {
    let mut kernel = objective.clone();
    rewrite(&mut kernel, |b, stmt| match stmt {
        Stmt::Let(value, Expr::Len(array)) if [POINT, OUTPUTS].contains(&b.kernel[array].home) => {
            let len = if b.kernel[array].home == POINT { shape.dims } else { shape.outputs };
            let len = b.constant(len as u64);
            b.alias(value, len);
        }
        _ => b.out.push(stmt),
    });
    reduce(&mut kernel, unrolling);
    hoist_invariants(&mut kernel);
    compact(&mut kernel);
    kernel
}

/// Optimises a derived kernel.
pub fn finished(mut kernel: Kernel) -> Kernel {
    reduce(&mut kernel, Unrolling::NONE);
    while remove_self_assignments(&mut kernel) {
        reduce(&mut kernel, Unrolling::NONE);
    }
    hoist_invariants(&mut kernel);
    kernel.verify_after("`hoist_invariants`");
    sink_single_uses(&mut kernel);
    kernel.verify_after("`sink_single_uses`");
    compact(&mut kernel);
    kernel
}

/// The adjoint of a running sum is written back unchanged in every step, which hides that it is invariant.
///
/// Returns whether anything changed.
fn remove_self_assignments(kernel: &mut Kernel) -> bool {
    let mut has_changed = false;
    walk_mut(&mut kernel.body, &mut |block| {
        let mut contents: FxHashMap<Var, Value> = FxHashMap::default();
        block.retain(|stmt| {
            match *stmt {
                Stmt::Let(value, Expr::Get(var)) => drop(contents.insert(var, value)),
                Stmt::Set(var, value) if contents.get(&var) == Some(&value) => {
                    has_changed = true;
                    return false;
                }
                _ => walk(std::slice::from_ref(stmt), &mut |stmt| {
                    if let Stmt::Set(var, _) = stmt {
                        contents.remove(var);
                    }
                }),
            }
            true
        });
    });
    has_changed
}

/// Moves arithmetic that has one use in its own block to just before that use.
///
/// Forward mode emits all the products of a statement, then all the sums, then all the assignments. Side by side, each
/// such three is one instruction of the CPU's interpreter, and needs no register of its own.
fn sink_single_uses(kernel: &mut Kernel) {
    let mut uses = vec![0usize; kernel.values.len()];
    walk(&kernel.body, &mut |stmt| stmt.operands().into_iter().for_each(|value| uses[value.index()] += 1));
    let mut is_used_here = vec![false; uses.len()];
    walk_mut(&mut kernel.body, &mut |block| {
        let operands: Vec<Value> = block.iter().flat_map(Stmt::operands).collect();
        operands.iter().for_each(|value| is_used_here[value.index()] = true);
        let mut waiting: FxHashMap<Value, Stmt> = FxHashMap::default();
        for stmt in std::mem::take(block) {
            if let Stmt::Let(value, expr) = stmt
                && !matches!(expr, Expr::Get(_) | Expr::Load(..))
                && uses[value.index()] == 1
                && is_used_here[value.index()]
            {
                waiting.insert(value, stmt);
                continue;
            }
            // A chain may be thousands long, which is too deep to recurse through.
            let mut pending = vec![stmt];
            while let Some(next) = pending.last() {
                match next.operands().iter().find_map(|operand| waiting.remove(operand)) {
                    Some(definition) => pending.push(definition),
                    None => block.extend(pending.pop()),
                }
            }
        }
        operands.iter().for_each(|value| is_used_here[value.index()] = false);
    });
}
