//! The parser's position among the tokens, and what stands at file scope.

use super::declarations::Specifiers;
use super::tokens::{Token, TokenKind};
use super::tree::{Function, Stmt, StmtKind, Unit, walk};
use crate::finding::{At, Checked, Finding, Rule};
use std::collections::HashSet;

pub(super) struct Parser<'a, 'p> {
    tokens: &'p [Token<'a>],
    position: usize,
    /// C++ cannot be parsed without knowing which names are types, and which are templates.
    pub types: HashSet<&'a str>,
    pub templates: HashSet<&'a str>,
    pub findings: &'p mut Vec<Finding>,
}

pub fn parse<'a>(tokens: &[Token<'a>], findings: &mut Vec<Finding>) -> Checked<Unit<'a>> {
    let mut parser = Parser { tokens, position: 0, types: HashSet::new(), templates: HashSet::new(), findings };
    let mut unit = Unit::default();
    while parser.peek(0).kind != TokenKind::End {
        parser.item(&mut unit)?;
    }
    Ok(unit)
}

impl<'a> Parser<'a, '_> {
    pub fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub fn at(&self) -> At<'a> {
        self.peek(0).at
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.position += 1;
        token
    }

    pub fn sees(&self, text: &str) -> bool {
        let token = self.peek(0);
        token.text == text && token.kind != TokenKind::Directive
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.sees(text);
        self.position += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Checked<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn expected<T>(&self, what: &str) -> Checked<T> {
        let found = self.peek(0);
        if found.kind == TokenKind::Directive {
            return Err(found.at.finding(Rule::PragmaPlacement, format!("a pragma stands where {what} should")));
        }
        found.at.unreadable(format!("expected {what}, not `{}`", found.text))
    }

    pub fn name(&mut self) -> Checked<&'a str> {
        if self.peek(0).kind == TokenKind::Word { Ok(self.advance().text) } else { self.expected("a name") }
    }

    /// Parses items with commas between them, and then `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn item(&mut self, unit: &mut Unit<'a>) -> Checked<()> {
        let at = self.at();
        if self.peek(0).kind == TokenKind::Directive {
            self.advance();
            self.findings.push(at.finding(Rule::PragmaPlacement, "this pragma is outside every function"));
        } else if self.eat("extern") {
            self.expect("\"C\"")?;
            if self.eat("{") {
                while !self.eat("}") {
                    self.item(unit)?;
                }
            }
        } else if self.peek(1).text.starts_with("std::") && self.eat("using") {
            self.advance();
            self.expect(";")?;
        } else if let Some(kind) = self.type_definition()? {
            unit.globals.push(Stmt { at, kind });
        } else {
            let type_parameters = self.type_parameters()?;
            let specifiers = self.specifiers()?;
            if self.peek(0).kind == TokenKind::Word && self.peek(1).text == "(" {
                self.function(specifiers, &type_parameters, unit)?;
            } else {
                unit.globals.push(Stmt { at, kind: StmtKind::Variables(self.variables(&specifiers)?) });
            }
            type_parameters.iter().for_each(|name| _ = self.types.remove(name));
        }
        Ok(())
    }

    fn type_parameters(&mut self) -> Checked<Vec<&'a str>> {
        if !self.eat("template") {
            return Ok(Vec::new());
        }
        self.expect("<")?;
        let names = self.list(">", |parser| parser.expect("typename").and_then(|()| parser.name()))?;
        self.types.extend(&names);
        Ok(names)
    }

    fn function(&mut self, result: Specifiers<'a>, type_parameters: &[&'a str], unit: &mut Unit<'a>) -> Checked<()> {
        let at = self.at();
        let name = self.name()?;
        self.templates.extend((!type_parameters.is_empty()).then_some(name));
        self.expect("(")?;
        let parameters = self.list(")", Self::parameter)?;
        if self.eat(";") {
            return Ok(());
        }
        let body = self.block()?;
        let mut pragmas = Vec::new();
        walk(&body, &mut |stmt| pragmas.extend(stmt.pragma().cloned()));
        let type_parameters = type_parameters.to_vec();
        let function = Function { name, at, type_parameters, result: result.ty, parameters, body, pragmas };
        match unit.functions.insert(name, function) {
            Some(_) => at.unreadable(format!("`{name}` is overloaded")),
            None => Ok(()),
        }
    }
}
