//! Moves computations that are the same in every step out of their loop.

use crate::ir::{Expr, Kernel, Stmt, Value, walk, walk_mut};
use rustc_hash::FxHashSet;

pub fn hoist_invariants(kernel: &mut Kernel) {
    walk_mut(&mut kernel.body, &mut |block| {
        for mut stmt in std::mem::take(block) {
            match &mut stmt {
                Stmt::For { counter, body, .. } => hoist(body, FxHashSet::from_iter([*counter]), block),
                Stmt::Loop { body, .. } => hoist(body, FxHashSet::default(), block),
                _ => {}
            }
            block.push(stmt);
        }
    });
}

fn hoist(body: &mut Vec<Stmt>, mut changing: FxHashSet<Value>, before: &mut Vec<Stmt>) {
    let mut vars = FxHashSet::default();
    let mut arrays = FxHashSet::default();
    walk(body, &mut |stmt| match stmt {
        Stmt::Set(var, _) => drop(vars.insert(*var)),
        Stmt::Store { array, .. } | Stmt::Reserve { array, .. } => drop(arrays.insert(*array)),
        _ => {}
    });
    body.retain(|stmt| {
        let Stmt::Let(value, expr) = *stmt else { return true };
        let stays = match expr {
            Expr::Get(var) => vars.contains(&var),
            Expr::Load(array, _) if arrays.contains(&array) => true,
            _ => expr.operands().any(|operand| changing.contains(&operand)),
        };
        if stays {
            changing.insert(value);
        } else {
            before.push(stmt.clone());
        }
        stays
    });
}
