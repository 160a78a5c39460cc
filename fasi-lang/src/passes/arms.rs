//! Simplifies branches whose two arms assign the same variable, which is how `let x = if ..` arrives.
//!
//! In lanes, an arm blends its value into what the variable held. That would keep the old content alive for nothing.

use crate::ir::builder::rewrite;
use crate::ir::{Expr, Kernel, Scalar, Stmt, Var, walk};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;

/// Assigns such a variable before its branch. An arm that does nothing else is moved there whole.
pub fn assign_before_branches(kernel: &mut Kernel) {
    rewrite(kernel, |builder, mut stmt| {
        let has_no_exit = matches!(stmt, Stmt::If { .. }) && stmt.exits().is_empty();
        if let (true, Stmt::If { then, otherwise, .. }) = (has_no_exit, &mut stmt) {
            let mut overwritten = &assigned(then) & &assigned(otherwise);
            if !overwritten.is_empty() {
                let read = read([then, otherwise]);
                overwritten.retain(|var| !read.contains(var));
            }
            let only_assigns = |arm: &&mut Vec<Stmt>| {
                !arm.is_empty() && arm.iter().all(|stmt| matches!(stmt, Stmt::Set(var, _) if overwritten.contains(var)))
            };
            match [otherwise, then].into_iter().find(only_assigns) {
                Some(arm) => builder.out.append(arm),
                None => overwritten.into_iter().for_each(|var| {
                    let zero = builder.constant(Scalar::zero(builder.kernel[var]));
                    builder.out.push(Stmt::Set(var, zero));
                }),
            }
        }
        builder.out.push(stmt);
    });
    kernel.verify_after("`assign_before_branches`");
}

/// The variables that an arm with no exit is sure to assign.
fn assigned(arm: &[Stmt]) -> BTreeSet<Var> {
    arm.iter().filter_map(|stmt| if let Stmt::Set(var, _) = stmt { Some(*var) } else { None }).collect()
}

fn read(arms: [&[Stmt]; 2]) -> FxHashSet<Var> {
    let mut read = FxHashSet::default();
    for arm in arms {
        walk(arm, &mut |stmt| {
            if let Stmt::Let(_, Expr::Get(var)) = stmt {
                read.insert(*var);
            }
        });
    }
    read
}
