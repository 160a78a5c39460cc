//! Inlines calls.

use super::expressions::Value;
use super::loops::pragma_for;
use super::names::{Meaning, Type};
use super::{Elaborator, Frame};
use crate::circuit::{Builtin, Node, Op, Scalar};
use crate::finding::{At, Checked, Rule};
use crate::pragma::PragmaKind;
use crate::syntax::{Expr, Function, Target, TypeName, Variable};

impl<'a> Elaborator<'a, '_> {
    pub(super) fn call_top(&mut self, top: &'a Function<'a>) -> Checked<()> {
        self.names.call_depth += 1;
        for parameter in &top.parameters {
            let ty = self.resolve(&parameter.ty, parameter.at)?;
            let extents = self.extents(parameter)?;
            if let Type::Record { is_union: true, .. } = ty {
                return Err(parameter.at.finding(Rule::Unsynthesizable, "a union is an argument of the top function"));
            }
            let first_memory = self.memories.len();
            let place = self.local(parameter.name, &ty, &extents);
            self.memories[first_memory..].iter_mut().for_each(|memory| memory.is_argument = true);
            self.names.declare(parameter.name, Meaning::Variable(place));
        }
        self.function_body(top).map(drop)
    }

    pub(super) fn call(
        &mut self,
        name: &str,
        types: &'a [TypeName<'a>],
        operands: &'a [Expr<'a>],
        at: At,
    ) -> Checked<Value> {
        let Some(function) = self.unit.functions.get(name) else {
            return self.builtin(name, operands, at).map(Value::Number);
        };
        if operands.len() != function.parameters.len() || types.len() > function.type_parameters.len() {
            return at.unreadable(format!("`{name}` is given the wrong number of arguments"));
        }
        let types = types.iter().map(|ty| self.resolve(ty, at)).collect::<Checked<Vec<_>>>()?;
        let arguments = operands.iter().map(|operand| self.evaluate(operand)).collect::<Checked<Vec<_>>>()?;

        let scope = self.names.open_scope();
        self.names.call_depth += 1;
        let mut types = types.into_iter();
        for name in &function.type_parameters {
            match types.next().or_else(|| self.deduce(name, function, &arguments)) {
                Some(ty) => self.names.declare(name, Meaning::Type(ty)),
                None => return at.unreadable(format!("cannot tell which type `{name}` is")),
            }
        }
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            self.pass_argument(parameter, argument, at)?;
        }
        let result = self.function_body(function);
        self.names.call_depth -= 1;
        self.names.close_scope(scope);
        result
    }

    fn deduce(&self, name: &str, function: &Function<'_>, arguments: &[Value]) -> Option<Type<'a>> {
        let mut pairs = function.parameters.iter().zip(arguments);
        match pairs.find(|(parameter, _)| matches!(parameter.ty, TypeName::Named(own) if own == name))?.1 {
            Value::Nothing => None,
            Value::Number(node) => Some(Type::Scalar(self.graph[*node].ty)),
            Value::Place(place) => self.element_of(place.object).map(Type::Scalar),
        }
    }

    fn pass_argument(&mut self, parameter: &'a Variable<'a>, argument: Value, at: At) -> Checked<()> {
        let place = match argument {
            Value::Place(place) if parameter.is_reference || !parameter.extents.is_empty() => place,
            _ => {
                let ty = self.resolve(&parameter.ty, at)?;
                let place = self.local(parameter.name, &ty, &[]);
                self.assign(&place, argument, at)?;
                place
            }
        };
        self.names.declare(parameter.name, Meaning::Variable(place));
        Ok(())
    }

    fn function_body(&mut self, function: &'a Function<'a>) -> Checked<Value> {
        let caller = std::mem::replace(&mut self.frame, Frame::of(function));
        let path = self.path;
        if !matches!(function.result, TypeName::Void) {
            let ty = self.resolve(&function.result, function.at)?;
            self.frame.result = Some(self.local(function.name, &ty, &[]));
        }
        match pragma_for(PragmaKind::Pipeline, &function.body).filter(|_| self.pass.is_none()) {
            Some(pragma) => self.pipeline(function.name, pragma, |this| this.statements(&function.body))?,
            None => self.statements(&function.body)?,
        }
        let callee = std::mem::replace(&mut self.frame, caller);
        if callee.jumps.iter().any(|(target, _)| *target != Target::Return) {
            return function.at.unreadable(format!("`{}` jumps backwards, or into a block or a loop", function.name));
        }
        self.path = path;
        Ok(callee.result.map_or(Value::Nothing, Value::Place))
    }

    fn builtin(&mut self, name: &str, operands: &'a [Expr<'a>], at: At) -> Checked<Node> {
        let values = operands.iter().map(|operand| self.number(operand)).collect::<Checked<Vec<_>>>()?;
        self.check_precision(operands, &values);
        let widest = values.iter().map(|value| self.graph[*value].ty).reduce(Scalar::common);
        let (Some(builtin), Some(widest)) = (Builtin::named(name), widest) else {
            return at.unreadable(format!("cannot read this call of `{name}`"));
        };
        let ty = match builtin {
            Builtin::CountBits => return Ok(self.graph.add(Op::Builtin(builtin), Scalar::INT, &values)),
            _ if name.ends_with('f') || widest == Scalar::Float => Scalar::Float,
            _ => Scalar::Double,
        };
        let values: Vec<Node> = values.into_iter().map(|value| self.graph.convert(value, ty)).collect();
        Ok(self.graph.add(Op::Builtin(builtin), ty, &values))
    }
}
