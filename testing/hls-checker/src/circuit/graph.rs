//! Values, and the operations that make them. Integer constants are folded, and equal operations are shared.

use super::number::{Binary, Builtin, Scalar};
use std::collections::{BTreeMap, HashMap};
use std::ops::Index;

/// A value's place in the [`Graph`]. Operands always come before their users.
pub type Node = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant(i128),
    /// A value of which nothing is known, which takes no time.
    Unknown,
    /// What a variable holds when a pass of a loop begins.
    Entry,
    Binary(Binary),
    Builtin(Builtin),
    Convert,
    /// The second operand if the first is true, and otherwise the third.
    Select,
    /// A function of its operands that takes no time, such as a bit cast or a multiplexer.
    Wiring,
    /// Its operands are the indices, and the stores of the same pass that it may see.
    Load {
        memory: usize,
        pass: Node,
    },
    Store,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Operation {
    pub op: Op,
    pub ty: Scalar,
    pub operands: Vec<Node>,
}

impl Operation {
    /// The integer that it gives, if `value_of` knows the operands that matter.
    pub fn evaluate(&self, value_of: impl Fn(Node) -> Option<i128>) -> Option<i128> {
        let operand = |index: usize| value_of(self.operands[index]);
        let value = match self.op {
            _ if self.ty.is_float() => return None,
            Op::Constant(value) => value,
            Op::Binary(operator) => operator.apply(operand(0)?, operand(1)?)?,
            Op::Convert => operand(0)?,
            Op::Select => operand(if operand(0)? != 0 { 1 } else { 2 })?,
            _ => return None,
        };
        Some(self.ty.wrap(value))
    }
}

/// An integer as a constant plus multiples of values.
#[derive(Default)]
pub struct Linear {
    pub constant: i128,
    pub terms: BTreeMap<Node, i128>,
}

#[derive(Default)]
pub struct Graph {
    operations: Vec<Operation>,
    shared: HashMap<Operation, Node>,
    /// The stages of the operations that `bind_op` pins.
    pub pinned_stages: HashMap<Node, u64>,
}

impl Index<Node> for Graph {
    type Output = Operation;

    fn index(&self, node: Node) -> &Operation {
        &self.operations[node]
    }
}

impl Graph {
    /// The node that will be made next.
    pub fn end(&self) -> Node {
        self.operations.len()
    }

    /// A node that is shared with no other.
    pub fn fresh(&mut self, op: Op, ty: Scalar, operands: &[Node]) -> Node {
        self.operations.push(Operation { op, ty, operands: operands.to_vec() });
        self.end() - 1
    }

    pub fn unknown(&mut self, ty: Scalar) -> Node {
        self.fresh(Op::Unknown, ty, &[])
    }

    pub fn add(&mut self, op: Op, ty: Scalar, operands: &[Node]) -> Node {
        let mut operation = Operation { op, ty, operands: operands.to_vec() };
        if let Some(value) = operation.evaluate(|operand| self.value(operand)) {
            operation = Operation { op: Op::Constant(value), ty, operands: Vec::new() };
        }
        *self.shared.entry(operation).or_insert_with_key(|operation| {
            self.operations.push(operation.clone());
            self.operations.len() - 1
        })
    }

    pub fn constant(&mut self, value: i128, ty: Scalar) -> Node {
        self.add(Op::Constant(value), ty, &[])
    }

    pub fn truth(&mut self, holds: bool) -> Node {
        self.constant(holds.into(), Scalar::Bool)
    }

    /// The integer that a node always is.
    pub fn value(&self, node: Node) -> Option<i128> {
        if let Op::Constant(value) = self[node].op { Some(value) } else { None }
    }

    pub fn convert(&mut self, node: Node, ty: Scalar) -> Node {
        if self[node].ty == ty { node } else { self.add(Op::Convert, ty, &[node]) }
    }

    /// Applies an operator, with C++'s conversions.
    pub fn binary(&mut self, operator: Binary, a: Node, b: Node) -> Node {
        let is_shift = matches!(operator, Binary::ShiftLeft | Binary::ShiftRight);
        let ty = self[a].ty.common(if is_shift { Scalar::INT } else { self[b].ty });
        let operands = [self.convert(a, ty), self.convert(b, ty)];
        self.add(Op::Binary(operator), if operator.is_comparison() { Scalar::Bool } else { ty }, &operands)
    }

    pub fn select(&mut self, condition: Node, then: Node, otherwise: Node) -> Node {
        match self.value(condition) {
            Some(0) => otherwise,
            None if then != otherwise => self.add(Op::Select, self[then].ty, &[condition, then, otherwise]),
            _ => then,
        }
    }

    pub fn not(&mut self, condition: Node) -> Node {
        let yes = self.truth(true);
        self.add(Op::Binary(Binary::Xor), Scalar::Bool, &[condition, yes])
    }

    pub fn and(&mut self, a: Node, b: Node) -> Node {
        if self.value(b).is_some() { self.select(b, a, b) } else { self.select(a, b, a) }
    }

    pub fn or(&mut self, a: Node, b: Node) -> Node {
        if self.value(b).is_some() { self.select(b, b, a) } else { self.select(a, a, b) }
    }

    /// Takes it that arithmetic on 32 bits or more does not wrap, as an index cannot.
    pub fn linear(&self, node: Node) -> Linear {
        let mut sum = Linear::default();
        let mut pending = BTreeMap::from([(node, 1i128)]);
        while let Some((node, factor)) = pending.pop_last() {
            let Operation { op, ty, ref operands } = self[node];
            let mut expand = |operand: Node, by: i128| {
                let total = pending.entry(operand).or_default();
                *total = total.wrapping_add(factor.wrapping_mul(by));
            };
            let constant = |index: usize| operands.get(index).and_then(|operand| self.value(*operand));
            match (op, constant(0), constant(1)) {
                _ if factor == 0 => {}
                (Op::Constant(value), ..) => sum.constant = sum.constant.wrapping_add(factor.wrapping_mul(value)),
                _ if ty.is_float() || ty.bits() < 32 => _ = sum.terms.insert(node, factor),
                (Op::Convert, ..) if !self[operands[0]].ty.is_float() => expand(operands[0], 1),
                (Op::Binary(operator @ (Binary::Add | Binary::Subtract)), ..) => {
                    expand(operands[0], 1);
                    expand(operands[1], if operator == Binary::Add { 1 } else { -1 });
                }
                (Op::Binary(Binary::Multiply), Some(by), _) => expand(operands[1], by),
                (Op::Binary(Binary::Multiply), _, Some(by)) => expand(operands[0], by),
                _ => _ = sum.terms.insert(node, factor),
            }
        }
        sum
    }

    /// Whether two indices of one pass are certainly not equal.
    pub fn differ(&self, a: Node, b: Node) -> bool {
        match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => a != b,
            _ if a == b => false,
            _ => {
                let a = self.linear(a);
                let b = self.linear(b);
                a.terms == b.terms && a.constant != b.constant
            }
        }
    }
}
