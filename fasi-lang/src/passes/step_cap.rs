//! Makes every loop that might not end count its steps, as ordinary IR that all platforms run.

use super::Uniformity;
use crate::ir::{BinaryOp, CompareOp, Expr, Input, Kernel, Stmt, Type, walk, walk_mut};
use rustc_hash::FxHashSet;

/// A `for` loop this short, by its constant count, needs no counting.
const PLAINLY_FINITE: u64 = 1 << 16;

/// A count above this, as of `0..` or `cycle`, is one that no loop will finish.
pub const ENDLESS: u64 = 1 << 48;

pub fn cap_loops(kernel: &mut Kernel) {
    let uniformity = Uniformity::of(kernel);
    let mut body = std::mem::take(&mut kernel.body);
    let mut lengths = FxHashSet::default();
    walk(&body, &mut |stmt| {
        if let Stmt::Let(len, Expr::Len(_)) = stmt {
            lengths.insert(*len);
        }
    });
    let mut start = Vec::new();
    let mut cap = None;
    walk_mut(&mut body, &mut |block| {
        for mut owned in std::mem::take(block) {
            let stmt = &mut owned;
            let may_run_on = match *stmt {
                Stmt::For { count, .. } if kernel[count].constant.is_some_and(|count| count <= PLAINLY_FINITE) => false,
                // With a shared count and no way out, a loop runs as long as its author asked.
                Stmt::For { count, .. } => uniformity.value(count) || !stmt.exits().is_empty(),
                _ => true,
            };
            if let (Stmt::For { count, site, .. }, false) = (&*stmt, may_run_on)
                && !lengths.contains(count)
                && kernel[*count].constant.is_none_or(|count| count > ENDLESS)
            {
                let endless = kernel.new_constant(ENDLESS.into());
                let holds = kernel.define(block, Type::Bool, Expr::Compare(CompareOp::Le, *count, endless));
                block.push(Stmt::Check { holds, site: *site });
            }
            block.push(owned);
            let Some(Stmt::For { body, site, .. } | Stmt::Loop { body, site }) =
                block.last_mut().filter(|_| may_run_on)
            else {
                continue;
            };
            let cap = *cap.get_or_insert_with(|| kernel.define(&mut start, Type::U64, Expr::Input(Input::StepCap)));
            // The count spans the whole evaluation, so that nested loops cannot multiply the cap.
            let steps = kernel.new_var(Type::U64);
            start.push(Stmt::Set(steps, kernel.new_constant(0u64.into())));
            let mut counting = Vec::new();
            let taken = kernel.define(&mut counting, Type::U64, Expr::Get(steps));
            let holds = kernel.define(&mut counting, Type::Bool, Expr::Compare(CompareOp::Lt, taken, cap));
            let one = kernel.new_constant(1u64.into());
            let next = kernel.define(&mut counting, Type::U64, Expr::Binary(BinaryOp::Add, taken, one));
            counting.extend([Stmt::Check { holds, site: *site }, Stmt::Set(steps, next)]);
            body.splice(..0, counting);
        }
    });
    start.append(&mut body);
    kernel.body = start;
}
