//! Evaluates expressions.

use super::Elaborator;
use super::names::Type;
use super::storage::{Object, Place};
use crate::circuit::{Binary, Node, Op, Scalar};
use crate::finding::{At, Checked, Rule};
use crate::syntax::{Expr, ExprKind, TypeName};

pub enum Value {
    Nothing,
    Number(Node),
    Place(Place),
}

fn is_double_literal(expr: &Expr<'_>) -> bool {
    match expr.kind {
        ExprKind::Float(ty) => ty == Scalar::Double,
        ExprKind::Negate | ExprKind::Binary(_) => expr.operands.iter().any(is_double_literal),
        _ => false,
    }
}

impl<'a> Elaborator<'a, '_> {
    pub(super) fn number(&mut self, expr: &'a Expr<'a>) -> Checked<Node> {
        let value = self.evaluate(expr)?;
        self.as_number(value, expr.at)
    }

    pub(super) fn as_number(&mut self, value: Value, at: At) -> Checked<Node> {
        match value {
            Value::Nothing => at.unreadable("this has no value"),
            Value::Number(node) => Ok(node),
            Value::Place(place) => self.read(&place, at),
        }
    }

    pub(super) fn condition(&mut self, expr: &'a Expr<'a>) -> Checked<Node> {
        let number = self.number(expr)?;
        Ok(self.graph.convert(number, Scalar::Bool))
    }

    pub(super) fn place(&mut self, expr: &'a Expr<'a>) -> Checked<Place> {
        match self.evaluate(expr)? {
            Value::Place(place) => Ok(place),
            _ => expr.at.unreadable("expected a variable"),
        }
    }

    pub(super) fn evaluate(&mut self, expr: &'a Expr<'a>) -> Checked<Value> {
        let at = expr.at;
        let operands = &expr.operands[..];
        Ok(Value::Number(match &expr.kind {
            ExprKind::Integer(value, ty) => self.graph.constant(*value, *ty),
            ExprKind::Float(ty) => self.graph.unknown(*ty),
            ExprKind::Name(name) => return self.named(name, at).map(Value::Place),
            ExprKind::Negate => self.invert(&operands[0], Binary::Subtract, 0)?,
            ExprKind::Complement => self.invert(&operands[0], Binary::Xor, -1)?,
            ExprKind::Not => {
                let operand = self.condition(&operands[0])?;
                self.graph.not(operand)
            }
            ExprKind::Binary(operator) => {
                let values = [self.number(&operands[0])?, self.number(&operands[1])?];
                self.check_precision(operands, &values);
                self.graph.binary(*operator, values[0], values[1])
            }
            ExprKind::ShortCircuit { is_and } => self.short_circuit(*is_and, operands)?,
            ExprKind::Conditional => return self.conditional(operands),
            ExprKind::Assign(None) => {
                let place = self.place(&operands[0])?;
                let value = self.initialise(&place, &operands[1])?;
                if let (Some(name), Value::Number(node)) = (operands[0].variable(), &value) {
                    self.pin_latency(name, *node);
                }
                return Ok(value);
            }
            ExprKind::Assign(Some(operator)) => self.update(*operator, operands)?.1,
            ExprKind::Postfix(operator) => self.update(*operator, operands)?.0,
            ExprKind::Index => {
                let mut place = self.place(&operands[0])?;
                if matches!(place.object, Object::Cell(..)) || self.scalar_at(&place).is_some() {
                    return at.unreadable("a number is used as an array");
                }
                place.indices.push(self.number(&operands[1])?);
                return Ok(Value::Place(place));
            }
            ExprKind::Field(name) => {
                let place = self.place(&operands[0])?;
                let field = self.field(place, name).map(Value::Place);
                return field.map_or_else(|| at.unreadable(format!("there is no field `{name}`")), Ok);
            }
            ExprKind::Convert(TypeName::Void) => return self.evaluate(&operands[0]).map(|_| Value::Nothing),
            ExprKind::Convert(ty) => {
                let ty = self.resolve(ty, at)?;
                let temporary = self.local("a temporary", &ty, &[]);
                return self.initialise(&temporary, &operands[0]);
            }
            ExprKind::SizeOf(ty) => match self.resolve(ty, at)? {
                Type::Scalar(ty) => {
                    self.graph.constant((ty.bits() / 8).into(), Scalar::Integer { bits: 64, is_signed: false })
                }
                Type::Record { .. } => return at.unreadable("the size of a struct is not known"),
            },
            ExprKind::Call(name, types) => return self.call(name, types, operands, at),
            ExprKind::List => return at.unreadable("this list needs its type before it"),
        }))
    }

    fn named(&self, name: &str, at: At) -> Checked<Place> {
        self.names.variable(name).ok_or_else(|| match self.unit.functions.contains_key(name) {
            true => at.finding(Rule::Unsynthesizable, format!("`{name}` is used as a function pointer")),
            false => at.finding(Rule::Unreadable, format!("`{name}` is not declared")),
        })
    }

    /// `-x` or `~x`, as `constant operator x`.
    fn invert(&mut self, operand: &'a Expr<'a>, operator: Binary, constant: i128) -> Checked<Node> {
        let operand = self.number(operand)?;
        let constant = self.graph.constant(constant, Scalar::INT);
        Ok(match self.graph[operand].ty {
            ty if ty.is_float() => self.graph.add(Op::Wiring, ty, &[operand]),
            _ => self.graph.binary(operator, constant, operand),
        })
    }

    pub(super) fn check_precision(&mut self, operands: &[Expr<'_>], values: &[Node]) {
        let has_type = |value: &Node, ty: Scalar| self.graph[*value].ty == ty;
        if values.iter().any(|value| has_type(value, Scalar::Float))
            && let Some((literal, _)) = operands
                .iter()
                .zip(values)
                .find(|(expr, value)| has_type(value, Scalar::Double) && is_double_literal(expr))
        {
            let message = "a literal without `f` turns float arithmetic into double";
            self.findings.push(literal.at.finding(Rule::Unsynthesizable, message));
        }
    }

    /// Gives the old value and the new.
    fn update(&mut self, operator: Binary, operands: &'a [Expr<'a>]) -> Checked<(Node, Node)> {
        let place = self.place(&operands[0])?;
        let change = self.number(&operands[1])?;
        let at = operands[0].at;
        let old = self.read(&place, at)?;
        self.check_precision(operands, &[old, change]);
        let new = self.graph.binary(operator, old, change);
        self.pin_latency(operands[0].variable().unwrap_or_default(), new);
        Ok((old, self.write(&place, new, at)?))
    }

    fn under<T>(&mut self, condition: Node, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.path;
        self.path = self.graph.and(outer, condition);
        let result = walk(self);
        self.path = outer;
        result
    }

    fn short_circuit(&mut self, is_and: bool, operands: &'a [Expr<'a>]) -> Checked<Node> {
        let left = self.condition(&operands[0])?;
        let goes_on = if is_and { left } else { self.graph.not(left) };
        if self.graph.value(goes_on) == Some(0) {
            return Ok(left);
        }
        let right = self.under(goes_on, |this| this.condition(&operands[1]))?;
        Ok(if is_and { self.graph.and(left, right) } else { self.graph.or(left, right) })
    }

    fn conditional(&mut self, operands: &'a [Expr<'a>]) -> Checked<Value> {
        let holds = self.condition(&operands[0])?;
        if let Some(holds) = self.graph.value(holds) {
            return self.evaluate(&operands[if holds != 0 { 1 } else { 2 }]);
        }
        let fails = self.graph.not(holds);
        let then = self.under(holds, |this| this.number(&operands[1]))?;
        let otherwise = self.under(fails, |this| this.number(&operands[2]))?;
        self.check_precision(&operands[1..], &[then, otherwise]);
        let ty = self.graph[then].ty.common(self.graph[otherwise].ty);
        let [then, otherwise] = [then, otherwise].map(|arm| self.graph.convert(arm, ty));
        Ok(Value::Number(self.graph.select(holds, then, otherwise)))
    }
}
