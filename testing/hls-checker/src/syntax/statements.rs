//! Parses statements.

use super::parser::Parser;
use super::tokens::TokenKind;
use super::tree::{Loop, Stmt, StmtKind, Target};
use crate::finding::Checked;
use crate::pragma::Pragma;

impl<'a> Parser<'a, '_> {
    pub fn block(&mut self) -> Checked<Vec<Stmt<'a>>> {
        self.expect("{")?;
        let mut block = Vec::new();
        while !self.eat("}") {
            if self.peek(0).kind != TokenKind::Directive {
                block.extend(self.statement()?);
                continue;
            }
            // As in Vitis, a faulty pragma is dropped and the rest goes on.
            let token = self.advance();
            match Pragma::parse(token.text, token.at) {
                Ok(pragma) => block.push(Stmt { at: token.at, kind: StmtKind::Pragma(pragma) }),
                Err(finding) => self.findings.push(finding),
            }
        }
        Ok(block)
    }

    fn body(&mut self) -> Checked<Vec<Stmt<'a>>> {
        if self.sees("{") { self.block() } else { Ok(Vec::from_iter(self.statement()?)) }
    }

    fn sees_loop(&self) -> bool {
        self.sees("for") || self.sees("while")
    }

    /// `None` for a lone semicolon.
    fn statement(&mut self) -> Checked<Option<Stmt<'a>>> {
        let at = self.at();
        let kind = if self.peek(0).kind == TokenKind::Directive {
            return self.expected("a statement");
        } else if self.eat(";") {
            return Ok(None);
        } else if self.sees("{") {
            StmtKind::Block(self.block()?)
        } else if self.eat("if") {
            let condition = self.bracketed()?;
            let then = self.body()?;
            StmtKind::If(condition, then, if self.eat("else") { self.body()? } else { Vec::new() })
        } else if self.sees_loop() {
            self.any_loop(None)?
        } else if self.peek(1).text == ":" {
            let label = self.name()?;
            self.advance();
            if self.sees_loop() { self.any_loop(Some(label))? } else { StmtKind::Label(label) }
        } else if let Some(target) = self.jump_target()? {
            let value = if target == Target::Return && !self.sees(";") { Some(self.expression()?) } else { None };
            self.expect(";")?;
            StmtKind::Jump(target, value)
        } else if let Some(definition) = self.type_definition()? {
            definition
        } else if self.sees_type(0) {
            let specifiers = self.specifiers()?;
            StmtKind::Variables(self.variables(&specifiers)?)
        } else {
            let expr = self.expression()?;
            self.expect(";")?;
            StmtKind::Expr(expr)
        };
        Ok(Some(Stmt { at, kind }))
    }

    fn jump_target(&mut self) -> Checked<Option<Target<'a>>> {
        if self.eat("goto") {
            return Ok(Some(Target::Label(self.name()?)));
        }
        let targets = [("break", Target::Break), ("continue", Target::Continue), ("return", Target::Return)];
        Ok(targets.into_iter().find(|(word, _)| self.eat(word)).map(|(_, target)| target))
    }

    fn any_loop(&mut self, label: Option<&'a str>) -> Checked<StmtKind<'a>> {
        let (start, condition, steps) = if self.advance().text == "while" {
            (Vec::new(), Some(self.bracketed()?), Vec::new())
        } else {
            self.expect("(")?;
            let start = Vec::from_iter(self.statement()?);
            let condition = if self.sees(";") { None } else { Some(self.expression()?) };
            self.expect(";")?;
            (start, condition, self.list(")", Self::expression)?)
        };
        Ok(StmtKind::Loop(Box::new(Loop { label, start, condition, steps, body: self.body()? })))
    }
}
