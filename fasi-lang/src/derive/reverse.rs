//! Reverse mode: one forward sweep, and then a reverse sweep for each output, which carries its adjoint back to the point.

use super::activity::{Activity, OUTPUTS, POINT, arrays_at};
use super::rules::{Signed, carriers, number, partial};
use super::sweep::{Sweeper, Sweeps};
use super::tape::Tape;
use super::tidy::{own_site, repeat, set};
use super::{Care, Shape};
use crate::ir::BinaryOp::{Add, Mul};
use crate::ir::builder::{Builder, rewrite_block};
use crate::ir::{Array, CompareOp, Expr, Kernel, Stmt, Type, Value, Var, walk};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub fn derive(source: &Kernel, activity: &Activity, shape: Shape, care: Care) -> Kernel {
    let mut kernel = Kernel { body: Vec::new(), ..source.clone() };
    let mut tape = Tape::new(&mut kernel);
    let mut adjoints = Adjoints {
        care,
        dims: shape.dims as u64,
        results: arrays_at(source, OUTPUTS).next().expect("an objective writes its outputs"),
        output: kernel.new_value(Type::U64),
        row: kernel.new_value(Type::U64),
        greatest: greatest_indices(source),
        values: FxHashMap::default(),
        vars: BTreeMap::new(),
        arrays: BTreeMap::new(),
    };
    let Sweeps { mut forward, reverse } = Sweeper::run(&mut kernel, &source.body, activity, &mut adjoints, &mut tape);
    adjoints.measure_arrays(&mut kernel, &mut forward);

    let mut body = Vec::new();
    let b = &mut Builder { kernel: &mut kernel, out: &mut body };
    tape.clear(b);
    b.out.append(&mut forward);
    let [dims, outputs, slopes] =
        [shape.dims, shape.outputs, shape.dims * shape.outputs].map(|count| b.constant(count as u64));
    let then = b.block(|b| {
        repeat(b, outputs, |b, output| {
            b.alias(adjoints.output, output);
            let before = b.op(Mul, output, dims);
            b.out.push(Stmt::Let(adjoints.row, Expr::Binary(Add, before, outputs)));
            fill(b, adjoints.results, adjoints.row, dims, 0.0);
            adjoints.clear_state(b);
            tape.seek_end(b);
            b.out.extend(reverse);
        });
    });
    let otherwise = b.block(|b| fill(b, adjoints.results, outputs, slopes, f64::NAN));
    let condition = tape.fits(b);
    body.push(Stmt::If { condition, then, otherwise });
    kernel.body = body;
    kernel.verify_after("reverse differentiation");
    kernel
}

fn fill(b: &mut Builder<'_>, array: Array, start: Value, count: Value, content: f64) {
    let value = number(b, b.kernel[array].ty, content);
    repeat(b, count, |b, offset| {
        let index = b.op(Add, start, offset);
        b.out.push(Stmt::Store { array, index, value, mask: None });
    });
}

/// The most that each index can be, where loops of known length make that plain.
fn greatest_indices(kernel: &Kernel) -> FxHashMap<Value, u64> {
    let mut greatest: FxHashMap<Value, u64> = FxHashMap::default();
    walk(&kernel.body, &mut |stmt| {
        let of = |value: Value| kernel[value].constant.or_else(|| greatest.get(&value).copied());
        let found = match *stmt {
            Stmt::For { counter, count, .. } => of(count).map(|count| (counter, count.saturating_sub(1))),
            Stmt::Let(value, Expr::Binary(op @ (Add | Mul), a, b)) if kernel[value].ty == Type::U64 => {
                let combine = if op == Add { u64::checked_add } else { u64::checked_mul };
                of(a).zip(of(b)).and_then(|(a, b)| combine(a, b)).map(|most| (value, most))
            }
            _ => None,
        };
        greatest.extend(found);
    });
    greatest
}

/// Where the reverse sweep sums the slope of the output by each active node.
///
/// Each sum starts as a negative zero, which `simplify` knows to be neutral, so most never reach a variable.
pub struct Adjoints {
    care: Care,
    dims: u64,
    /// Buffer 1, in which the point's adjoints are summed.
    results: Array,
    /// The output that this sweep is for, and where its slopes begin.
    output: Value,
    row: Value,
    greatest: FxHashMap<Value, u64>,
    /// Each value's adjoint, and whether that holds its negative, which it does if its first term was one.
    values: FxHashMap<Value, (Var, bool)>,
    vars: BTreeMap<Var, Var>,
    /// Each array's adjoint, and the greatest length that the array has had.
    arrays: BTreeMap<Array, (Array, Var)>,
}

impl Adjoints {
    fn var(&mut self, b: &mut Builder<'_>, var: Var) -> Var {
        *self.vars.entry(var).or_insert_with(|| b.kernel.new_var(b.kernel[var]))
    }

    fn array(&mut self, b: &mut Builder<'_>, array: Array) -> Array {
        let ty = b.kernel[array].ty;
        self.arrays.entry(array).or_insert_with(|| (b.kernel.new_scratch(ty), b.kernel.new_var(Type::U64))).0
    }

    fn add_to_value(&mut self, b: &mut Builder<'_>, value: Value, term: Signed) {
        let (adjoint, is_negated) =
            *self.values.entry(value).or_insert_with(|| (b.kernel.new_var(b.ty(value)), term.is_negated));
        add_to_var(b, adjoint, Signed { is_negated: term.is_negated != is_negated, ..term });
    }

    /// Starts a value's adjoint, if any use has added to it.
    pub fn clear_value(&self, b: &mut Builder<'_>, value: Value) {
        self.values.get(&value).into_iter().for_each(|(adjoint, _)| clear(b, *adjoint));
    }

    /// Starts the adjoints of variables and arrays.
    fn clear_state(&self, b: &mut Builder<'_>) {
        self.vars.values().for_each(|adjoint| clear(b, *adjoint));
        for &(array, longest) in self.arrays.values() {
            let (start, len, site) = (b.constant(0u64), b.get(longest), own_site(b.kernel));
            b.out.push(Stmt::Reserve { array, len, site });
            fill(b, array, start, len, -0.0);
        }
    }

    /// Has the forward sweep note how long each array with an adjoint gets.
    fn measure_arrays(&self, kernel: &mut Kernel, forward: &mut Vec<Stmt>) {
        rewrite_block(kernel, forward, |b, stmt| {
            if let Stmt::Reserve { array, len, .. } = stmt
                && let Some(&(_, longest)) = self.arrays.get(&array)
            {
                let before = b.get(longest);
                let grows = b.test(CompareOp::Lt, before, len);
                let after = b.select(grows, len, before);
                b.out.push(Stmt::Set(longest, after));
            }
            b.out.push(stmt);
        });
        let mut start = Vec::new();
        self.arrays.values().for_each(|(_, longest)| set(&mut Builder { kernel, out: &mut start }, *longest, 0u64));
        forward.splice(..0, start);
    }

    /// Emits the reverse of an active statement that has no blocks, in terms of the forward sweep's values.
    pub fn undo(&mut self, b: &mut Builder<'_>, activity: &Activity, stmt: &Stmt) {
        let (value, adjoint) = match *stmt {
            Stmt::Let(value, expr) => return self.undo_definition(b, activity, value, expr),
            Stmt::Set(var, value) => {
                let shadow = self.var(b, var);
                let adjoint = b.get(shadow);
                clear(b, shadow);
                (value, adjoint)
            }
            Stmt::Store { array, index, value, .. } if b.kernel[array].home == OUTPUTS => {
                let is_it = b.test(CompareOp::Eq, index, self.output);
                let [one, zero] = [1.0, -0.0].map(|constant| number(b, b.ty(value), constant));
                (value, b.select(is_it, one, zero))
            }
            Stmt::Store { array, index, value, .. } => {
                let array = self.array(b, array);
                let (adjoint, zero) = (b.load(array, index), number(b, b.ty(value), -0.0));
                b.out.push(Stmt::Store { array, index, value: zero, mask: None });
                (value, adjoint)
            }
            _ => unreachable!("no other statement has a target"),
        };
        if activity.value(value) {
            self.add_to_value(b, value, adjoint.into());
        }
    }

    fn undo_definition(&mut self, b: &mut Builder<'_>, activity: &Activity, value: Value, expr: Expr) {
        let Some(&(sum, is_negated)) = self.values.get(&value) else { return };
        let adjoint = Signed { value: b.get(sum), is_negated };
        match expr {
            Expr::Get(var) => {
                let shadow = self.var(b, var);
                add_to_var(b, shadow, adjoint);
            }
            Expr::Load(array, index) if b.kernel[array].home == POINT => {
                let place = self.place_of_slope(b, index);
                add_to_element(b, self.results, place, adjoint);
            }
            Expr::Load(array, index) => {
                let shadow = self.array(b, array);
                add_to_element(b, shadow, index, adjoint);
            }
            _ => {
                for (position, operand) in carriers(b.kernel, value, expr) {
                    if activity.value(operand) {
                        let term = partial(b, value, expr, position).apply(b, adjoint, b.ty(operand), self.care);
                        self.add_to_value(b, operand, term);
                    }
                }
            }
        }
    }

    /// A load that was moved ahead of its check may have any index, and must not then touch another result.
    fn place_of_slope(&self, b: &mut Builder<'_>, index: Value) -> Value {
        let place = b.op(Add, self.row, index);
        let greatest = b.kernel[index].constant.or_else(|| self.greatest.get(&index).copied());
        if greatest.is_some_and(|greatest| greatest < self.dims) {
            return place;
        }
        let [dims, nowhere] = [self.dims, u64::MAX].map(|constant| b.constant(constant));
        let is_inside = b.test(CompareOp::Lt, index, dims);
        b.select(is_inside, place, nowhere)
    }
}

fn clear(b: &mut Builder<'_>, adjoint: Var) {
    let zero = number(b, b.kernel[adjoint], -0.0);
    b.out.push(Stmt::Set(adjoint, zero));
}

fn add_to_var(b: &mut Builder<'_>, var: Var, term: Signed) {
    let sum = Signed::from(b.get(var)).plus(b, term).value;
    b.out.push(Stmt::Set(var, sum));
}

fn add_to_element(b: &mut Builder<'_>, array: Array, index: Value, term: Signed) {
    let value = Signed::from(b.load(array, index)).plus(b, term).value;
    b.out.push(Stmt::Store { array, index, value, mask: None });
}
