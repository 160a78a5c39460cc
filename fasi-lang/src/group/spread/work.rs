//! Estimates how much of an evaluation several threads could share.

use super::plan::{Part, plan};
use crate::Column;
use crate::ir::{Array, BinaryOp, Expr, Home, Kernel, Scalar, Stmt, UnaryOp, Value, walk};
use rustc_hash::FxHashMap;

/// Costs, in simple instructions.
const MATHS: f64 = 25.0;
const DIVISION: f64 = 10.0;
const LOAD: f64 = 3.0;
/// What a divided loop costs its owner in barriers and in waiting for memory.
const DIVIDED_LOOP: f64 = 20.0;
/// The steps that a loop is taken to have if only running it could tell.
const UNKNOWN_STEPS: f64 = 16.0;

/// The work of one evaluation, in simple instructions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parallelism {
    /// What one thread must do in order.
    pub ordered: f64,
    /// What threads can share.
    pub shared: f64,
    /// The steps of the loops that have that work, as a mean weighted by it.
    pub steps: f64,
}

impl Parallelism {
    /// That of an objective, or of its derivatives, with this many variables and this data.
    pub fn of(objective: &Kernel, dims: usize, data: &[Column]) -> Parallelism {
        let typical = typical_values(objective, dims, data);
        let steps = |count: Value| typical.get(&count).map_or(UNKNOWN_STEPS, |count| count.bits as f64);
        let mut total = Parallelism::default();
        total.add(&plan(&mut objective.clone(), &objective.body, &[], false), 1.0, &steps);
        Parallelism { steps: total.steps / total.shared.max(1.0), ..total }
    }

    fn add(&mut self, parts: &[Part], times: f64, steps: &dyn Fn(Value) -> f64) {
        for part in parts {
            match part {
                Part::Common(value, expr) => self.ordered += times * cost(&[Stmt::Let(*value, *expr)], steps),
                Part::Owned(stmt) => self.ordered += times * cost(std::slice::from_ref(stmt), steps),
                Part::Divided(head, division) => {
                    let count = steps(head.count);
                    let each = cost(&division.ordered, steps) + division.handed.len() as f64;
                    let shared = times * count * cost(&division.terms, steps);
                    self.ordered += times * (DIVIDED_LOOP + count * each);
                    self.shared += shared;
                    self.steps += shared * count;
                }
                Part::Loop(head, parts) => self.add(parts, times * steps(head.count), steps),
                Part::Branch(_, arms) => arms.iter().for_each(|arm| self.add(arm, times, steps)),
                Part::Block(_, parts) => self.add(parts, times, steps),
            }
        }
    }

    /// The work of all the threads together.
    pub fn total(&self) -> f64 {
        self.ordered + self.shared
    }
}

/// `steps` gives the steps of a `for` loop from its count.
pub fn cost(block: &[Stmt], steps: &dyn Fn(Value) -> f64) -> f64 {
    let of_one = |stmt: &Stmt| match stmt {
        Stmt::Set(..) | Stmt::Let(_, Expr::Get(_) | Expr::Bitcast(_)) => 0.0,
        Stmt::Let(_, Expr::Math(..)) => MATHS,
        Stmt::Let(_, Expr::Binary(BinaryOp::Div | BinaryOp::Rem, ..) | Expr::Unary(UnaryOp::Sqrt, _)) => DIVISION,
        Stmt::Let(_, Expr::Load(..)) | Stmt::Store { .. } => LOAD,
        Stmt::For { count, body, .. } if stmt.exits().is_empty() => steps(*count) * cost(body, steps),
        Stmt::For { body, .. } | Stmt::Loop { body, .. } => UNKNOWN_STEPS * cost(body, steps),
        _ => 1.0 + stmt.blocks().map(|nested| cost(nested, steps)).sum::<f64>(),
    };
    block.iter().map(of_one).sum()
}

/// The values that follow from the lengths and the data, with each loop half way through.
fn typical_values(kernel: &Kernel, dims: usize, data: &[Column]) -> FxHashMap<Value, Scalar> {
    let constants =
        (0..kernel.values.len() as u32).map(Value).filter_map(|value| Some((value, kernel.constant(value)?)));
    let mut known: FxHashMap<Value, Scalar> = constants.collect();
    walk(&kernel.body, &mut |stmt| {
        let column = |array: Array| if let Home::Data(column) = kernel[array].home { data.get(column) } else { None };
        let (value, scalar) = match *stmt {
            Stmt::For { counter, count, .. } => (counter, known.get(&count).map(|count| (count.bits / 2).into())),
            Stmt::Let(value, Expr::Len(array)) => {
                (value, Some((column(array).map_or(dims, Column::len) as u64).into()))
            }
            Stmt::Let(value, Expr::Load(array, index)) => {
                let element = column(array).zip(known.get(&index)).map(|(column, index)| column.get(index.bits));
                (value, element.filter(|element| element.ty == kernel[value].ty))
            }
            Stmt::Let(value, expr) => (value, expr.eval(kernel[value].ty, |operand| known.get(&operand).copied())),
            _ => return,
        };
        known.extend(scalar.map(|scalar| (value, scalar)));
    });
    known
}
