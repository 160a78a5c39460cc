//! Turns a sum of squares into a kernel that lists what is squared.

use super::activity::{Activity, OUTPUTS, arrays_at};
use super::rules::number;
use super::squares::Squares;
use super::tidy::{own_site, set};
use crate::ir::BinaryOp::{Add, Div, Mul, Or, Sub};
use crate::ir::builder::{Builder, prepend, rewrite};
use crate::ir::{Array, BinaryOp, CompareOp, Expr, Fault, Kernel, MathFn, Stmt, Type, UnaryOp, Value, Var, walk};
use rustc_hash::FxHashMap;

const NOT_PLAIN: &str = "the value is not just the sum of its squares, so return the residuals in a `Vec` instead";

/// A term of the sum. It is the square of `root`, multiplied or divided by each of the weights.
struct Term {
    root: Value,
    weights: Vec<(BinaryOp, Value)>,
}

/// How the values of a kernel are defined and used.
struct Uses<'a> {
    activity: &'a Activity,
    definitions: FxHashMap<Value, Expr>,
    users: FxHashMap<Value, Vec<&'a Stmt>>,
}

/// What has been listed so far.
struct List {
    outputs: Array,
    real: Type,
    count: Var,
    sum: Var,
}

pub fn list(source: &Kernel, activity: &Activity, squares: &Squares) -> Option<Kernel> {
    let uses = Uses::of(source, activity);
    let terms: FxHashMap<Value, Term> =
        squares.factors.iter().map(|(square, factors)| uses.term(*square, *factors)).collect();
    let mut kernel = source.clone();
    let outputs = arrays_at(&kernel, OUTPUTS).next()?;
    let real = kernel[outputs].ty;
    let list = List { outputs, real, count: kernel.new_var(Type::U64), sum: kernel.new_var(real) };
    rewrite(&mut kernel, |b, stmt| match stmt {
        Stmt::Store { array, value, .. } if array == outputs => list.close(b, uses.sum_within(value, &terms)),
        Stmt::Let(value, _) => {
            b.out.push(stmt);
            terms.get(&value).into_iter().for_each(|term| list.append(b, term));
        }
        _ => b.out.push(stmt),
    });
    prepend(&mut kernel, |b| {
        set(b, list.count, 0u64);
        let zero = number(b, real, 0.0);
        b.out.push(Stmt::Set(list.sum, zero));
    });
    kernel.verify_after("listing the residuals");
    Some(kernel)
}

impl<'a> Uses<'a> {
    fn of(kernel: &'a Kernel, activity: &'a Activity) -> Self {
        let mut uses = Uses { activity, definitions: FxHashMap::default(), users: FxHashMap::default() };
        walk(&kernel.body, &mut |stmt| {
            if let Stmt::Let(value, expr) = stmt {
                uses.definitions.insert(*value, *expr);
            }
            stmt.operands().into_iter().for_each(|operand| uses.users.entry(operand).or_default().push(stmt));
        });
        uses
    }

    /// What an expression scales, and by which weight, if that is all it does.
    fn scaling(&self, expr: Expr) -> Option<(Value, (BinaryOp, Value))> {
        match expr {
            Expr::Binary(op @ (Mul | Div), scaled, weight) if !self.activity.value(weight) => {
                Some((scaled, (op, weight)))
            }
            Expr::Binary(Mul, weight, scaled) if !self.activity.value(weight) => Some((scaled, (Mul, weight))),
            _ => None,
        }
    }

    /// A square with the weights on its factors and after it, and the value that has the last of those.
    fn term(&self, square: Value, factors: [Value; 2]) -> (Value, Term) {
        let mut weights = Vec::new();
        let [root, _] = factors.map(|mut factor| {
            while factors[0] != factors[1]
                && let Some((scaled, weight)) = self.definitions.get(&factor).and_then(|expr| self.scaling(*expr))
            {
                weights.push(weight);
                factor = scaled;
            }
            factor
        });
        let mut last = square;
        while !matches!(self.definitions[&square], Expr::Fma(..))
            && let Some([Stmt::Let(user, expr)]) = self.users.get(&last).map(Vec::as_slice)
            && let Some((_, weight)) = self.scaling(*expr)
        {
            weights.push(weight);
            last = *user;
        }
        (last, Term { root, weights })
    }

    /// The sum inside a result such as a mean or a root mean square, which has the same minimum.
    fn sum_within(&self, mut result: Value, terms: &FxHashMap<Value, Term>) -> Value {
        while let Some(expr) = self.definitions.get(&result).filter(|_| !terms.contains_key(&result)) {
            result = match (*expr, self.scaling(*expr)) {
                (Expr::Unary(UnaryOp::Sqrt | UnaryOp::Neg, inner) | Expr::Math(MathFn::Ln, inner, _), _) => inner,
                (_, Some((inner, _))) => inner,
                _ => break,
            };
        }
        result
    }
}

impl List {
    fn as_real(&self, b: &mut Builder<'_>, value: Value) -> Value {
        if b.ty(value) == self.real { value } else { b.define(self.real, Expr::Cast(value)) }
    }

    fn magnitude(&self, b: &mut Builder<'_>, value: Value) -> Value {
        b.define(self.real, Expr::Unary(UnaryOp::Abs, value))
    }

    fn append(&self, b: &mut Builder<'_>, Term { root, weights }: &Term) {
        let mut weight = number(b, self.real, 1.0);
        for (op, factor) in weights {
            let factor = self.as_real(b, *factor);
            weight = b.op(*op, weight, factor);
        }
        let weight = self.magnitude(b, weight);
        let weight = b.define(self.real, Expr::Unary(UnaryOp::Sqrt, weight));
        let root = self.as_real(b, *root);
        let residual = b.op(Mul, root, weight);

        let count = b.get(self.count);
        let one = b.constant(1u64);
        let index = b.op(Add, count, one);
        b.out.push(Stmt::Set(self.count, index));
        let room = b.define(Type::U64, Expr::Len(self.outputs));
        let fits = b.test(CompareOp::Lt, index, room);
        b.when(fits, Stmt::Store { array: self.outputs, index, value: residual, mask: None });

        let square = b.op(Mul, residual, residual);
        let sum = b.get(self.sum);
        let sum = b.op(Add, sum, square);
        b.out.push(Stmt::Set(self.sum, sum));
    }

    /// Writes the count, after checking that the residuals account for the objective's own sum.
    fn close(&self, b: &mut Builder<'_>, own_sum: Value) {
        let [share, floor] = if self.real == Type::F32 { [1e-2, 1e-30] } else { [1e-6, 1e-300] };
        let [share, floor] = [share, floor].map(|constant| number(b, self.real, constant));
        let own_sum = self.as_real(b, own_sum);
        let own_sum = self.magnitude(b, own_sum);
        let sum = b.get(self.sum);
        let difference = b.op(Sub, own_sum, sum);
        let difference = self.magnitude(b, difference);
        let tolerance = b.define(self.real, Expr::Fma(share, own_sum, floor));
        let differs = b.test(CompareOp::Lt, tolerance, difference);
        let agrees = b.define(Type::Bool, Expr::Unary(UnaryOp::Not, differs));
        // An objective may return a penalty before it has squared anything.
        let count = b.get(self.count);
        let zero = b.constant(0u64);
        let is_empty = b.test(CompareOp::Eq, count, zero);
        let holds = b.op(Or, agrees, is_empty);
        let site = own_site(b.kernel);
        b.kernel[site].fault = Fault::Panic(NOT_PLAIN.to_owned());
        b.out.push(Stmt::Check { holds, site });
        let value = b.define(self.real, Expr::Cast(count));
        b.out.push(Stmt::Store { array: self.outputs, index: zero, value, mask: None });
    }
}
