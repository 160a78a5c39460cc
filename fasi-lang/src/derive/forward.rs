//! Forward mode: each statement is followed by the same statement for every tangent that it carries.

use super::activity::{Node, OUTPUTS, POINT};
use super::directions::{Directions, Seeds};
use super::rules::{Partial, Signed, carriers, number, partial};
use super::tidy::repeat;
use super::{Care, Shape};
use crate::ir::BinaryOp::{Add, Mul};
use crate::ir::builder::Builder;
use crate::ir::{Array, CompareOp, Expr, Kernel, Stmt, Type, Value, Var};
use rustc_hash::FxHashMap;

pub fn derive(source: &Kernel, directions: &Directions, shape: Shape, care: Care) -> Kernel {
    let mut kernel = Kernel { body: Vec::new(), ..source.clone() };
    let mut body = Vec::new();
    let b = &mut Builder { kernel: &mut kernel, out: &mut body };
    let pass = |b: &mut Builder<'_>, first| {
        let (tangents, vars, arrays) = Default::default();
        Pass { directions, shape, care, first, tangents, vars, arrays }.block(b, &source.body);
    };
    match directions.seeds {
        Seeds::All(_) => {
            let first = b.constant(0u64);
            pass(b, first);
        }
        Seeds::Group(width) => {
            let [groups, last, width] =
                [shape.dims.div_ceil(width), shape.dims - width, width].map(|count| b.constant(count as u64));
            repeat(b, groups, |b, group| {
                // The last group overlaps the one before it, so that all are full.
                let start = b.op(Mul, group, width);
                let fits = b.test(CompareOp::Lt, start, last);
                let first = b.select(fits, start, last);
                pass(b, first);
            });
        }
    }
    kernel.body = body;
    kernel.verify_after("forward differentiation");
    kernel
}

struct Pass<'a> {
    directions: &'a Directions,
    shape: Shape,
    care: Care,
    /// The variable of direction 0.
    first: Value,
    /// What is absent is zero.
    tangents: FxHashMap<(Value, usize), Signed>,
    vars: FxHashMap<(Var, usize), Var>,
    arrays: FxHashMap<(Array, usize), Array>,
}

impl Pass<'_> {
    fn block(&mut self, b: &mut Builder<'_>, block: &[Stmt]) {
        for stmt in block {
            let mut copy = stmt.clone();
            for nested in copy.blocks_mut() {
                let source = std::mem::take(nested);
                self.block(&mut Builder { kernel: b.kernel, out: nested }, &source);
            }
            b.out.push(copy);
            self.follow(b, stmt);
        }
    }

    fn var(&mut self, b: &mut Builder<'_>, var: Var, direction: usize) -> Var {
        *self.vars.entry((var, direction)).or_insert_with(|| b.kernel.new_var(b.kernel[var]))
    }

    fn array(&mut self, b: &mut Builder<'_>, array: Array, direction: usize) -> Array {
        *self.arrays.entry((array, direction)).or_insert_with(|| b.kernel.new_scratch(b.kernel[array].ty))
    }

    fn tangent(&self, value: Value, direction: usize) -> Option<Signed> {
        self.tangents.get(&(value, direction)).copied()
    }

    /// A tangent with its sign applied, or zero.
    fn stored(&self, b: &mut Builder<'_>, value: Value, direction: usize) -> Value {
        match self.tangent(value, direction) {
            Some(tangent) => tangent.resolved(b),
            None => number(b, b.ty(value), 0.0),
        }
    }

    fn follow(&mut self, b: &mut Builder<'_>, stmt: &Stmt) {
        match *stmt {
            Stmt::Let(value, expr) => self.define(b, value, expr),
            Stmt::Set(var, value) => {
                for direction in self.directions.at(Node::Var(var)).iter() {
                    let set = Stmt::Set(self.var(b, var, direction), self.stored(b, value, direction));
                    b.out.push(set);
                }
            }
            Stmt::Store { array, index, value, .. } if b.kernel[array].home == OUTPUTS => {
                self.write_row(b, array, index, value);
            }
            Stmt::Store { array, index, value, mask } => {
                for direction in self.directions.at(Node::Array(array)).iter() {
                    let (array, value) = (self.array(b, array, direction), self.stored(b, value, direction));
                    b.out.push(Stmt::Store { array, index, value, mask });
                }
            }
            Stmt::Reserve { array, len, site } => {
                for direction in self.directions.at(Node::Array(array)).iter() {
                    let array = self.array(b, array, direction);
                    b.out.push(Stmt::Reserve { array, len, site });
                }
            }
            _ => {}
        }
    }

    /// Writes the derivatives of the output with this index.
    fn write_row(&mut self, b: &mut Builder<'_>, array: Array, output: Value, value: Value) {
        let seeds = self.directions.seeds.count();
        let dims = b.constant(self.shape.dims as u64);
        let row = b.op(Mul, output, dims);
        let start = b.op(Add, row, self.first);
        for direction in 0..seeds + self.directions.entries.len() {
            let offset = b.constant((self.shape.outputs + direction) as u64);
            let index = b.op(Add, start, offset);
            let tangent = self.stored(b, value, direction);
            let value = if direction < seeds { tangent } else { b.op(Add, tangent, tangent) };
            b.out.push(Stmt::Store { array, index, value, mask: None });
        }
    }

    fn define(&mut self, b: &mut Builder<'_>, value: Value, expr: Expr) {
        let ty = b.ty(value);
        let is_active = |value| self.directions.at(Node::Value(value)).iter().next().is_some();
        if !is_active(value) {
            return;
        }
        let partials: Vec<(usize, Value, Partial)> = carriers(b.kernel, value, expr)
            .into_iter()
            .filter(|(_, operand)| is_active(*operand))
            .map(|(position, operand)| (position, operand, partial(b, value, expr, position)))
            .collect();
        for direction in self.directions.at(Node::Value(value)).iter() {
            let tangent = match expr {
                Expr::Load(array, index) if b.kernel[array].home == POINT => Some(self.seed(b, ty, index, direction)),
                Expr::Load(array, index) => {
                    let shadow = self.array(b, array, direction);
                    Some(b.define(ty, Expr::Load(shadow, index)).into())
                }
                Expr::Get(var) => {
                    let shadow = self.var(b, var, direction);
                    Some(b.define(ty, Expr::Get(shadow)).into())
                }
                Expr::Select(condition, yes, no) => {
                    let [yes, no] = [yes, no].map(|arm| self.stored(b, arm, direction));
                    Some(b.select(condition, yes, no).into())
                }
                _ => self.chain(b, value, &partials, direction),
            };
            self.tangents.extend(tangent.map(|tangent| ((value, direction), tangent)));
        }
    }

    /// One if the index is that of the direction's variable, and otherwise zero.
    fn seed(&self, b: &mut Builder<'_>, ty: Type, index: Value, direction: usize) -> Signed {
        let offset = b.constant(direction as u64);
        let variable = b.op(Add, self.first, offset);
        let is_it = b.test(CompareOp::Eq, index, variable);
        let [one, zero] = [1.0, 0.0].map(|constant| number(b, ty, constant));
        b.select(is_it, one, zero).into()
    }

    /// The chain rule. An entry of the Hessian takes nothing from the curvature of a residual.
    fn chain(
        &self,
        b: &mut Builder<'_>,
        value: Value,
        partials: &[(usize, Value, Partial)],
        direction: usize,
    ) -> Option<Signed> {
        let entry = direction.checked_sub(self.directions.seeds.count()).map(|entry| self.directions.entries[entry]);
        let square = entry.zip(self.directions.factors(value));
        let mut sum = square.and_then(|([row, column], [first, second])| {
            Some(self.tangent(first, row)?.times(b, self.tangent(second, column)?, self.care))
        });
        for (position, operand, partial) in partials {
            let is_residual = square.is_some() && *position < 2;
            if let Some(tangent) = self.tangent(*operand, direction).filter(|_| !is_residual) {
                let term = partial.apply(b, tangent, b.ty(value), self.care);
                sum = Some(sum.map_or(term, |sum| sum.plus(b, term)));
            }
        }
        sum
    }
}
