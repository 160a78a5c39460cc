//! Recognises a sum of squares, by walking back from the output until every active leaf is a square.

use super::activity::{Activity, Node, OUTPUTS, arrays_at, sources, target};
use crate::ir::BinaryOp::{Add, Div, Mul, Sub};
use crate::ir::{Expr, Home, Kernel, MathFn, Stmt, Type, UnaryOp, Value, walk};
use rustc_hash::{FxHashMap, FxHashSet};

/// How deep two expressions are compared, to see whether they are one residual written twice.
const DEEPEST_MATCH: usize = 4;

/// The part of a kernel that lies between its squares and its output.
pub struct Squares {
    /// The two factors of each square. They differ at most by a weight that is not active.
    pub factors: FxHashMap<Value, [Value; 2]>,
    /// The squares, and all that they pass through.
    pub sums: FxHashSet<Node>,
}

impl Squares {
    pub fn of(kernel: &Kernel, activity: &Activity) -> Option<Squares> {
        let mut writers: FxHashMap<Node, Vec<&Stmt>> = FxHashMap::default();
        walk(&kernel.body, &mut |stmt| {
            if let Some(node) = target(stmt) {
                writers.entry(node).or_default().push(stmt);
            }
        });
        let mut search = Search {
            kernel,
            activity,
            writers: &writers,
            pending: arrays_at(kernel, OUTPUTS).map(|array| (Node::Array(array), false)).collect(),
            factors: FxHashMap::default(),
            signs: FxHashSet::default(),
        };
        let mut seen = FxHashSet::default();
        while let Some((node, is_negated)) = search.pending.pop() {
            if activity.has(node) && seen.insert((node, is_negated)) {
                // Only the point has no writer, and a term that is linear in it is no square.
                writers.get(&node)?.iter().try_for_each(|stmt| search.visit(stmt, is_negated))?;
            }
        }
        let sums = seen.into_iter().map(|(node, _)| node).collect();
        (search.signs.len() == 1).then_some(Squares { factors: search.factors, sums })
    }
}

struct Search<'a> {
    kernel: &'a Kernel,
    activity: &'a Activity,
    writers: &'a FxHashMap<Node, Vec<&'a Stmt>>,
    /// Terms still to look at, and whether the output falls as each rises.
    pending: Vec<(Node, bool)>,
    factors: FxHashMap<Value, [Value; 2]>,
    /// The same of the squares that have been found. A difference of squares has both.
    signs: FxHashSet<bool>,
}

impl Search<'_> {
    fn follow(&mut self, term: Value, is_negated: bool) {
        self.pending.push((Node::Value(term), is_negated));
    }

    fn visit(&mut self, stmt: &Stmt, is_negated: bool) -> Option<()> {
        let is_active = |value| self.activity.value(value);
        if let Stmt::Let(value, expr) = *stmt {
            match expr {
                Expr::Binary(Mul, a, b) => return self.product(value, a, b, is_negated),
                Expr::Fma(a, b, c) => {
                    self.follow(c, is_negated);
                    return self.product(value, a, b, is_negated);
                }
                Expr::Binary(Div, a, b) if !is_active(b) => self.follow(a, is_negated != self.is_negative(b)),
                Expr::Binary(Sub, a, b) => {
                    self.follow(a, is_negated);
                    self.follow(b, !is_negated);
                }
                Expr::Unary(UnaryOp::Neg, a) => self.follow(a, !is_negated),
                Expr::Binary(Add, ..)
                | Expr::Unary(UnaryOp::Sqrt, _)
                | Expr::Math(MathFn::Ln | MathFn::Ln1p, ..)
                | Expr::Select(..)
                | Expr::Cast(_)
                | Expr::Bitcast(_)
                | Expr::Get(_)
                | Expr::Load(..) => self.follow_all(stmt, is_negated),
                _ => return None,
            }
        } else {
            self.follow_all(stmt, is_negated);
        }
        Some(())
    }

    fn follow_all(&mut self, stmt: &Stmt, is_negated: bool) {
        self.pending.extend(sources(self.kernel, stmt).into_iter().map(|node| (node, is_negated)));
    }

    fn product(&mut self, result: Value, a: Value, b: Value, is_negated: bool) -> Option<()> {
        if !self.activity.value(a) || !self.activity.value(b) {
            self.follow(a, is_negated != self.is_negative(b));
            self.follow(b, is_negated != self.is_negative(a));
            return Some(());
        }
        let [(first, first_sign), (second, second_sign)] = [a, b].map(|factor| self.unweighted(factor));
        self.signs.insert(is_negated ^ first_sign ^ second_sign);
        self.factors.insert(result, [a, b]);
        self.are_alike(first, second, DEEPEST_MATCH).then_some(())
    }

    /// A weight that comes from data is taken to be positive.
    fn is_negative(&self, weight: Value) -> bool {
        self.kernel.constant(weight).is_some_and(|scalar| f64::from_bits(scalar.cast(Type::F64).bits) < 0.0)
    }

    fn definition(&self, value: Value) -> Option<Expr> {
        match self.writers.get(&Node::Value(value))?[0] {
            Stmt::Let(_, expr) => Some(*expr),
            _ => None,
        }
    }

    /// What a factor is a multiple of, and whether it is a negative one.
    fn unweighted(&self, mut factor: Value) -> (Value, bool) {
        let mut is_negated = false;
        loop {
            let (inner, flips) = match self.definition(factor) {
                Some(Expr::Unary(UnaryOp::Neg, a)) => (a, true),
                Some(Expr::Binary(Mul | Div, a, weight)) if !self.activity.value(weight) => {
                    (a, self.is_negative(weight))
                }
                Some(Expr::Binary(Mul, weight, a)) if !self.activity.value(weight) => (a, self.is_negative(weight)),
                _ => return (factor, is_negated),
            };
            factor = inner;
            is_negated ^= flips;
        }
    }

    /// Loads from a scratch array are never shared, so `r[i] * r[i]` has two values for one number.
    fn are_alike(&self, a: Value, b: Value, depth: usize) -> bool {
        if a == b {
            return true;
        }
        let Some((first, second)) = self.definition(a).zip(self.definition(b)).filter(|_| depth > 0) else {
            return false;
        };
        match first {
            Expr::Get(_) => false,
            Expr::Load(array, _) if self.kernel[array].home == Home::Scratch => first == second,
            _ => {
                first.map(|_| a) == second.map(|_| a)
                    && first.operands().zip(second.operands()).all(|(a, b)| self.are_alike(a, b, depth - 1))
            }
        }
    }
}
