//! Rewrites of the IR. None changes a result: arithmetic is never reordered or contracted.
//!
//! Each is followed by [`Kernel::verify_after`], so that a test names the pass that broke a kernel.

mod arms;
mod compact;
mod constant_arrays;
mod dead_code;
mod fuse;
mod hoist;
mod identities;
mod inline_maths;
mod masks;
mod scalarise;
mod simplify;
mod specialise;
mod step_cap;
mod structure;
mod terms;
mod total;
mod trial;
mod uniformity;
mod unroll;

pub use arms::assign_before_branches;
pub(crate) use compact::compact;
pub use dead_code::remove_dead_code;
pub use fuse::{Decoding, Ranking, fuse};
pub(crate) use hoist::hoist_invariants;
pub use inline_maths::inline_maths;
pub use masks::Masked;
pub use specialise::specialise;
#[cfg(feature = "printers")]
pub(crate) use step_cap::ENDLESS;
pub use terms::terms_in_lanes;
pub use total::make_total;
pub use trial::Trial;
pub use uniformity::Uniformity;
pub use unroll::Unrolling;

use crate::ir::{BinaryOp, Expr, Kernel, Stmt, UnaryOp, walk};

/// Each round can unroll loops, which frees arrays, which makes more counts constant.
const MOST_ROUNDS: usize = 6;

/// Turns what the front end emitted into the kernel that platforms get.
pub fn optimise(kernel: &mut Kernel, cap_loops: bool) {
    reduce(kernel, Unrolling::LANES);
    hoist_invariants(kernel);
    kernel.verify_after("`hoist_invariants`");
    if cap_loops {
        step_cap::cap_loops(kernel);
        kernel.verify_after("`cap_loops`");
    }
    compact::compact(kernel);
}

/// Simplifies without hoisting, which on a device would cost registers. Sites keep their numbers.
#[track_caller]
pub fn reduce(kernel: &mut Kernel, unrolling: Unrolling) {
    kernel.verify_after("the code that called `reduce`");
    for round in 0..MOST_ROUNDS {
        let before = size(&kernel.body);
        structure::remove_tail_breaks(kernel);
        kernel.verify_after("`remove_tail_breaks`");
        simplify::simplify(kernel, unrolling);
        kernel.verify_after("`simplify`");
        let forwarded = constant_arrays::forward_constant_arrays(kernel);
        kernel.verify_after("`forward_constant_arrays`");
        let scalarised = scalarise::scalarise(kernel);
        kernel.verify_after("`scalarise`");
        dead_code::remove_dead_code(kernel);
        if round > 0 && !forwarded && !scalarised && size(&kernel.body) == before {
            break;
        }
    }
}

/// The number of statements, nested ones included.
pub fn size(block: &[Stmt]) -> usize {
    let mut count = 0;
    walk(block, &mut |_| count += 1);
    count
}

/// A rough cost in simple instructions, or `None` unless the block only computes and assigns.
fn straight_line_cost(block: &[Stmt]) -> Option<usize> {
    let cost = |stmt: &Stmt| match stmt {
        Stmt::Set(..) | Stmt::Let(_, Expr::Get(_) | Expr::Bitcast(_)) => Some(0),
        Stmt::Let(_, Expr::Math(..)) => None,
        Stmt::Let(_, Expr::Binary(BinaryOp::Div | BinaryOp::Rem, ..) | Expr::Unary(UnaryOp::Sqrt, _)) => Some(5),
        Stmt::Let(_, Expr::Load(..)) => Some(3),
        Stmt::Let(..) => Some(1),
        _ => None,
    };
    block.iter().map(cost).sum()
}
