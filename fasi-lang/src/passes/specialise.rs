//! Makes constants of the lengths that only run time knows.

use super::{Unrolling, hoist_invariants, reduce};
use crate::ir::builder::rewrite;
use crate::ir::{Expr, Home, Kernel, Stmt};

/// Fixes the length of each array for which `length` gives one, and optimises again if that was news.
pub fn specialise(kernel: &mut Kernel, length: impl Fn(&Home) -> Option<usize>) {
    if fix_lengths(kernel, length) {
        optimise_again(kernel, Unrolling::LANES);
    }
}

/// Returns whether anything changed.
pub(super) fn fix_lengths(kernel: &mut Kernel, length: impl Fn(&Home) -> Option<usize>) -> bool {
    let mut has_changed = false;
    rewrite(kernel, |builder, stmt| {
        if let Stmt::Let(value, Expr::Len(array)) = stmt
            && let Some(length) = length(&builder.kernel[array].home)
        {
            let length = builder.constant(length as u64);
            has_changed = true;
            return builder.alias(value, length);
        }
        builder.out.push(stmt);
    });
    has_changed
}

/// Sites keep their numbers.
pub(super) fn optimise_again(kernel: &mut Kernel, unrolling: Unrolling) {
    reduce(kernel, unrolling);
    hoist_invariants(kernel);
    kernel.verify_after("`hoist_invariants`");
}
