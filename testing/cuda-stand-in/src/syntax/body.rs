//! Parses the statements of a function.

use super::lexer::{Token, Tokens};
use super::parser::declarations;
use super::{Instruction, Operand, Statement};
use crate::fault::LoadError;

/// The statements after an opening brace, up to and including the closing one.
pub fn statements<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<Statement<'a>>, LoadError> {
    let mut body = Vec::new();
    while !tokens.eat('}') {
        match tokens.peek() {
            Token::Directive("loc") => tokens.skip_line(),
            Token::Directive("pragma") => tokens.skip_past(';')?,
            Token::Directive("reg" | "shared" | "local" | "param") => {
                body.extend(declarations(tokens)?.into_iter().map(Statement::Declaration));
            }
            Token::Mark('{') => {
                tokens.advance();
                body.push(Statement::Scope(statements(tokens)?));
            }
            Token::Mark('@') | Token::Word(_) => body.push(label_or_instruction(tokens)?),
            _ => return Err(tokens.expected("a statement")),
        }
    }
    Ok(body)
}

fn label_or_instruction<'a>(tokens: &mut Tokens<'a>) -> Result<Statement<'a>, LoadError> {
    let line = tokens.line();
    let guard = if tokens.eat('@') { Some(scalar(tokens)?) } else { None };
    let word = tokens.word()?;
    if guard.is_none() && tokens.eat(':') {
        return Ok(Statement::Label { name: word, line });
    }
    Ok(Statement::Instruction(Instruction { line, guard, opcode: word, operands: tokens.list(';', operand)? }))
}

fn operand<'a>(tokens: &mut Tokens<'a>) -> Result<Operand<'a>, LoadError> {
    if tokens.eat('{') {
        Ok(Operand::Vector(tokens.list('}', scalar)?))
    } else if tokens.eat('(') {
        Ok(Operand::List(tokens.list(')', scalar)?))
    } else if tokens.eat('[') {
        let base = if let Token::Word(_) = tokens.peek() { Some(tokens.word()?) } else { None };
        let offset = if base.is_none() || tokens.eat('+') { tokens.integer()? } else { 0 };
        tokens.expect(']')?;
        Ok(Operand::Address(base, offset))
    } else {
        scalar(tokens)
    }
}

fn scalar<'a>(tokens: &mut Tokens<'a>) -> Result<Operand<'a>, LoadError> {
    if tokens.eat('!') {
        return Ok(Operand::Negated(tokens.word()?));
    }
    let Token::Word(name) = tokens.peek() else { return Ok(Operand::Literal(tokens.literal()?)) };
    tokens.advance();
    if tokens.eat('|') {
        Ok(Operand::Pair(name, tokens.word()?))
    } else if tokens.eat('+') {
        Ok(Operand::Displaced(name, tokens.integer()?))
    } else {
        Ok(Operand::Name(name))
    }
}
