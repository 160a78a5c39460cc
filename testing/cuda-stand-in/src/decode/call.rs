//! Inlines calls, so that the machine needs no stack.

use super::builder::{Builder, Scope, Symbol};
use crate::fault::LoadError;
use crate::program::{Action, Guard};
use crate::syntax::{Declaration, Instruction, Operand};
use crate::types::Space;

/// Stands for a formal parameter in the caller's scope. No PTX can spell it.
const FORMAL: &str = "(the formal parameter)";

#[derive(Clone, Copy)]
enum Direction {
    Argument,
    Result,
}

impl<'a> Builder<'a> {
    pub fn inline(&mut self, call: &'a Instruction<'a>) -> Result<(), LoadError> {
        let error = |message: String| LoadError::new(call.line, message);
        let (results, name, arguments): (&[_], _, &[_]) = match &call.operands[..] {
            [Operand::List(results), Operand::Name(name), Operand::List(arguments)] => (results, *name, arguments),
            [Operand::List(results), Operand::Name(name)] => (results, *name, &[]),
            [Operand::Name(name), Operand::List(arguments)] => (&[], *name, arguments),
            [Operand::Name(name)] => (&[], *name, &[]),
            _ => return Err(error("only direct calls are modelled".into())),
        };
        let callee = self.module.functions.get(name).filter(|callee| !callee.is_entry);
        let callee = *callee.ok_or_else(|| error(format!("`{name}` is not a function defined in this module")))?;
        if self.calls.iter().any(|&(caller, _)| caller == name) {
            return Err(error("recursion is not modelled".into()));
        }
        if (results.len(), arguments.len()) != (callee.results.len(), callee.parameters.len()) {
            return Err(error(format!("the call does not match the signature of `{name}`")));
        }

        let returned = self.new_label();
        let skipped = self.new_label();
        let local_top = self.local.top;
        if let Some(guard) = &call.guard {
            let guard = self.predicate(guard).map_err(error)?;
            self.emit_bare(Action::Branch(skipped), Some(Guard { negated: !guard.negated, ..guard }), call.line);
        }
        let mut formals = Scope::default();
        let mut copies_out = Vec::new();
        let arguments = callee.parameters.iter().zip(arguments).map(|pair| (pair, Direction::Argument));
        let results = callee.results.iter().zip(results).map(|pair| (pair, Direction::Result));
        for ((formal, actual), direction) in arguments.chain(results) {
            let symbol = match self.parameter_variable(actual) {
                Some((symbol, bytes)) if formal.space.is_some() && bytes == formal.bytes() => symbol,
                Some(_) if formal.space.is_some() => return Err(error(format!("wrong size for `{}`", formal.name))),
                _ => {
                    let symbol = self.allocate(formal);
                    match direction {
                        Direction::Argument => self.pass(formal, symbol, actual, direction, call.line)?,
                        Direction::Result => copies_out.push((formal, symbol, actual)),
                    }
                    symbol
                }
            };
            formals.names.insert(formal.name, symbol);
        }

        let caller_scopes = std::mem::replace(&mut self.scopes, vec![formals]);
        self.calls.push((name, returned));
        self.block(&callee.body)?;
        self.calls.pop();
        self.scopes = caller_scopes;

        self.labels[returned] = self.code.len();
        for (formal, symbol, actual) in copies_out {
            self.pass(formal, symbol, actual, Direction::Result, call.line)?;
        }
        self.labels[skipped] = self.code.len();
        self.local.top = local_top;
        Ok(())
    }

    /// The `.param` variable that an operand names, and its size.
    fn parameter_variable(&mut self, operand: &Operand) -> Option<(Symbol, usize)> {
        let Operand::Name(name) = operand else { return None };
        match self.find(name) {
            Ok(symbol @ Symbol::Variable(variable)) if variable.declared == Space::Param => {
                Some((symbol, variable.bytes))
            }
            _ => None,
        }
    }

    /// Copies a value between a formal and an actual parameter, at least one of which is a register.
    fn pass(
        &mut self,
        formal: &Declaration,
        symbol: Symbol,
        actual: &Operand,
        direction: Direction,
        line: u32,
    ) -> Result<(), LoadError> {
        let mut scope = Scope::default();
        scope.names.insert(FORMAL, symbol);
        self.scopes.push(scope);
        let mut operands = [Operand::Name(FORMAL), actual.clone()].map(|operand| match operand {
            Operand::Name(name) if self.parameter_variable(&operand).is_some() => Operand::Address(Some(name), 0),
            _ => operand,
        });
        if let Direction::Result = direction {
            operands.reverse();
        }
        let name = match operands {
            [Operand::Address(..), _] => "st.param",
            [_, Operand::Address(..)] => "ld.param",
            _ => "mov",
        };
        let opcode = format!("{name}{}", formal.ty);
        self.instruction(&Instruction { line, guard: None, opcode: &opcode, operands: operands.into() })?;
        self.scopes.pop();
        Ok(())
    }
}
