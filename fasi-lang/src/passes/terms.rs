//! Puts the terms of a loop in the lanes, for a member that is evaluated alone.
//!
//! A *term* is a value that depends on the loop's counter, and on nothing that the loop changes. Expressions are total, so
//! the terms of several steps can be computed at once and early. Everything else then runs a step at a time, as it did.
//! Sums therefore keep their order, and checks theirs.

use crate::ir::builder::{Builder, rewrite};
use crate::ir::{BinaryOp, CompareOp, Expr, Home, Kernel, LaneOp, Site, Stmt, Type, UnaryOp, Value, walk};
use rustc_hash::{FxHashMap, FxHashSet};

/// Costs, in simple instructions: a call of the maths library, a division or a root, and loads into lanes.
const MATHS: usize = 25;
const DIVISION: usize = 5;
const CONSECUTIVE_LOAD: usize = 1;
const SCATTERED_LOAD: usize = 8;
/// Handing a term from its lane to the ordered part.
const HANDOVER: usize = 2;
/// What the terms must cost beyond all that, to pay for the second loop.
const LEAST_GAIN: usize = 4;

/// Splits each loop that gains by it, and says whether there was one. `lanes` is a power of two.
pub fn terms_in_lanes(kernel: &mut Kernel, lanes: u64) -> bool {
    let mut has_changed = false;
    rewrite(kernel, |builder, stmt| {
        if let Stmt::For { counter, count, ref body, site } = stmt
            && builder.kernel[count].constant.is_none_or(|count| count >= lanes / 2)
            && let Some(terms) = Terms::of(builder.kernel, counter, body)
        {
            has_changed = true;
            return terms.emit(builder, count, lanes, site);
        }
        builder.out.push(stmt);
    });
    kernel.verify_after("`terms_in_lanes`");
    has_changed
}

/// A loop's body, divided.
struct Terms<'a> {
    counter: Value,
    body: &'a [Stmt],
    /// The terms that are computed only in lanes. Indices and loads are cheaper to compute again than to hand over.
    dear: FxHashSet<Value>,
    /// Those of them that the ordered part reads, and every term that goes into one.
    handed_over: FxHashSet<Value>,
    needed: FxHashSet<Value>,
}

fn definitions(body: &[Stmt]) -> impl DoubleEndedIterator<Item = (Value, Expr)> {
    body.iter().filter_map(|stmt| if let Stmt::Let(value, expr) = *stmt { Some((value, expr)) } else { None })
}

impl<'a> Terms<'a> {
    /// `None` if lanes would gain too little.
    fn of(kernel: &Kernel, counter: Value, body: &'a [Stmt]) -> Option<Terms<'a>> {
        let mut written = FxHashSet::default();
        walk(body, &mut |stmt| {
            if let Stmt::Store { array, .. } | Stmt::Reserve { array, .. } = stmt {
                written.insert(*array);
            }
        });
        let mut terms = FxHashSet::from_iter([counter]);
        let mut ordered = FxHashSet::default();
        let mut dear = FxHashSet::default();
        for (value, expr) in definitions(body) {
            let reads_a_change = matches!(expr, Expr::Load(array, _) if written.contains(&array));
            let reads = |values: &FxHashSet<Value>| expr.operands().any(|operand| values.contains(&operand));
            if reads_a_change || reads(&ordered) || !reads(&terms) {
                ordered.insert(value);
                continue;
            }
            if reads(&dear) || (kernel[value].ty.is_float() && !matches!(expr, Expr::Load(..))) {
                dear.insert(value);
            }
            terms.insert(value);
        }
        let mut handed_over = FxHashSet::default();
        walk(body, &mut |stmt| {
            if !matches!(stmt, Stmt::Let(value, _) if dear.contains(value)) {
                handed_over.extend(stmt.operands().into_iter().filter(|operand| dear.contains(operand)));
            }
        });
        let mut needed = handed_over.clone();
        let (mut saved, mut spent) = (0, HANDOVER * handed_over.len() + LEAST_GAIN);
        for (value, expr) in definitions(body).rev() {
            if !needed.contains(&value) {
                continue;
            }
            needed.extend(expr.operands());
            match expr {
                Expr::Load(array, index) if index == counter && matches!(kernel[array].home, Home::Data(_)) => {
                    spent += CONSECUTIVE_LOAD;
                }
                Expr::Load(..) => spent += SCATTERED_LOAD,
                _ if !dear.contains(&value) => {}
                Expr::Math(..) => saved += MATHS,
                Expr::Binary(BinaryOp::Div, ..) | Expr::Unary(UnaryOp::Sqrt, _) => saved += DIVISION,
                _ => saved += 1,
            }
        }
        (saved >= spent).then_some(Terms { counter, body, dear, handed_over, needed })
    }

    /// A loop over stretches of `lanes` steps. It computes a stretch's terms, and then takes its steps one by one.
    fn emit(&self, builder: &mut Builder<'_>, count: Value, lanes: u64, site: Site) {
        let [zero, shift, spare, lanes] =
            [0, lanes.ilog2().into(), lanes - 1, lanes].map(|number| builder.constant(number));
        let whole = builder.op(BinaryOp::Shr, count, shift);
        let remainder = builder.op(BinaryOp::And, count, spare);
        let has_remainder = builder.test(CompareOp::Ne, remainder, zero);
        let partial = builder.define(Type::U64, Expr::Cast(has_remainder));
        let stretches = builder.op(BinaryOp::Add, whole, partial);
        let [stretch, lane] = [(); 2].map(|()| builder.kernel.new_value(Type::U64));
        let body = builder.block(|builder| {
            let first = builder.op(BinaryOp::Shl, stretch, shift);
            let in_lanes = self.in_lanes(builder, first);
            let is_whole = builder.test(CompareOp::Lt, stretch, whole);
            let count = builder.select(is_whole, lanes, remainder);
            let mut body = vec![Stmt::Let(self.counter, Expr::Binary(BinaryOp::Add, first, lane))];
            body.extend(self.body.iter().filter_map(|stmt| match *stmt {
                Stmt::Let(value, _) if self.handed_over.contains(&value) => {
                    Some(Stmt::Let(value, Expr::Lanes(LaneOp::Pick(in_lanes[&value], lane))))
                }
                Stmt::Let(value, _) if self.dear.contains(&value) => None,
                _ => Some(stmt.clone()),
            }));
            builder.out.push(Stmt::For { counter: lane, count, body, site });
        });
        builder.out.push(Stmt::For { counter: stretch, count: stretches, body, site });
    }

    /// Computes the terms of the steps from `first` on, and gives the new value of each.
    fn in_lanes(&self, builder: &mut Builder<'_>, first: Value) -> FxHashMap<Value, Value> {
        let number = builder.define(Type::U64, Expr::Lanes(LaneOp::Number));
        let mut copies = FxHashMap::from_iter([(self.counter, builder.op(BinaryOp::Add, first, number))]);
        for (value, expr) in definitions(self.body).filter(|(value, _)| self.needed.contains(value)) {
            let copy = builder.define(builder.ty(value), expr.map(|operand| *copies.get(&operand).unwrap_or(&operand)));
            copies.insert(value, copy);
        }
        copies
    }
}
