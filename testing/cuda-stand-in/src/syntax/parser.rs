//! Parses a module's header, declarations and function signatures.

use super::lexer::{Token, Tokens};
use super::{Declaration, Function, Literal, Module, Shape, body};
use crate::fault::LoadError;
use crate::types::{Space, Type};

const MOST_ELEMENTS: usize = 1 << 28;

/// `newest_target` is the compute capability of the device, as `.target` writes it.
pub fn parse(source: &str, newest_target: u32) -> Result<Module<'_>, LoadError> {
    let tokens = &mut Tokens::new(source)?;
    let mut module = Module { target: header(tokens, newest_target)?, ..Module::default() };
    loop {
        match tokens.peek() {
            Token::End => return Ok(module),
            Token::Directive("visible" | "extern" | "weak") => tokens.advance(),
            Token::Directive("file") => tokens.skip_line(),
            Token::Directive("pragma") => tokens.skip_past(';')?,
            Token::Directive("section") => tokens.skip_past('}')?,
            Token::Directive("entry" | "func") => module.functions.extend(function(tokens)?),
            Token::Directive("global" | "const" | "shared") => module.variables.extend(declarations(tokens)?),
            _ => return Err(tokens.expected("a function or a variable")),
        }
    }
}

/// Gives the target.
fn header(tokens: &mut Tokens, newest_target: u32) -> Result<u32, LoadError> {
    if !tokens.eat_token(Token::Directive("version")) {
        return Err(tokens.expected("`.version`"));
    }
    tokens.literal()?;
    if !tokens.eat_token(Token::Directive("target")) {
        return Err(tokens.expected("`.target`"));
    }
    let line = tokens.line();
    let target = tokens.word()?.strip_prefix("sm_").and_then(|number| number.parse::<u32>().ok());
    let Some(target) = target.filter(|&target| target <= newest_target) else {
        return Err(LoadError::new(line, format!("the device runs targets up to sm_{newest_target}")));
    };
    if !(tokens.eat_token(Token::Directive("address_size")) && tokens.eat_token(Token::Number("64"))) {
        return Err(tokens.expected("`.address_size 64`"));
    }
    Ok(target)
}

/// A function, or `None` for a prototype.
fn function<'a>(tokens: &mut Tokens<'a>) -> Result<Option<Function<'a>>, LoadError> {
    let line = tokens.line();
    let is_entry = tokens.peek() == Token::Directive("entry");
    tokens.advance();
    let results = if is_entry { Vec::new() } else { formals(tokens)? };
    let name = tokens.word()?;
    let parameters = formals(tokens)?;
    let mut largest_block = None;
    let mut required_block = None;
    while !tokens.eat('{') {
        if tokens.eat(';') {
            return Ok(None);
        } else if tokens.eat_token(Token::Directive("maxntid")) {
            largest_block = Some(dimensions(tokens)?);
        } else if tokens.eat_token(Token::Directive("reqntid")) {
            required_block = Some(dimensions(tokens)?);
        } else if tokens.eat_token(Token::Directive("minnctapersm")) || tokens.eat_token(Token::Directive("maxnreg")) {
            tokens.count()?;
        } else if tokens.eat_token(Token::Directive("pragma")) {
            tokens.skip_past(';')?;
        } else if !tokens.eat_token(Token::Directive("noreturn")) {
            return Err(tokens.expected("a function's body"));
        }
    }
    let body = body::statements(tokens)?;
    Ok(Some(Function { name, line, is_entry, results, parameters, largest_block, required_block, body }))
}

fn dimensions(tokens: &mut Tokens) -> Result<[u32; 3], LoadError> {
    let mut dimensions = [tokens.count()?, 1, 1];
    for dimension in &mut dimensions[1..] {
        if tokens.eat(',') {
            *dimension = tokens.count()?;
        }
    }
    Ok(dimensions)
}

fn formals<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<Declaration<'a>>, LoadError> {
    if !tokens.eat('(') {
        return Ok(Vec::new());
    }
    tokens.list(')', |tokens| {
        if !matches!(tokens.peek(), Token::Directive("param" | "reg")) {
            return Err(tokens.expected("a parameter"));
        }
        let storage = storage(tokens)?;
        declarator(tokens, storage)
    })
}

/// One statement's variables or registers, up to its semicolon.
pub fn declarations<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<Declaration<'a>>, LoadError> {
    let storage = storage(tokens)?;
    tokens.list(';', |tokens| declarator(tokens, storage))
}

/// What the names of one declaration have in common.
#[derive(Clone, Copy)]
struct Storage {
    space: Option<Space>,
    ty: Type,
    align: usize,
}

fn storage(tokens: &mut Tokens) -> Result<Storage, LoadError> {
    let space = Space::NAMES.iter().find(|(name, _)| tokens.peek() == Token::Directive(name)).map(|&(_, space)| space);
    tokens.advance();
    let align = alignment(tokens)?;
    let ty = if let Token::Directive(name) = tokens.peek() { Type::parse(name) } else { None };
    let ty = ty.filter(|&ty| space.is_none() || ty != Type::PREDICATE).ok_or_else(|| tokens.expected("a type"))?;
    tokens.advance();
    // These describe what a pointer points to, not the parameter that holds it.
    if tokens.eat_token(Token::Directive("ptr")) {
        if matches!(tokens.peek(), Token::Directive("global" | "shared" | "local" | "const")) {
            tokens.advance();
        }
        alignment(tokens)?;
    }
    Ok(Storage { space, ty, align: align.unwrap_or(ty.bytes()) })
}

fn alignment(tokens: &mut Tokens) -> Result<Option<usize>, LoadError> {
    if !tokens.eat_token(Token::Directive("align")) {
        return Ok(None);
    }
    match tokens.count()? {
        align if align.is_power_of_two() => Ok(Some(align as usize)),
        _ => Err(LoadError::new(tokens.line(), "an alignment must be a power of two")),
    }
}

fn declarator<'a>(tokens: &mut Tokens<'a>, storage: Storage) -> Result<Declaration<'a>, LoadError> {
    let Storage { space, ty, align } = storage;
    let line = tokens.line();
    let name = tokens.word()?;
    let mut shape = Shape::Elements(1);
    if space.is_none() && tokens.eat('<') {
        shape = Shape::Numbered(tokens.count()? as usize);
        tokens.expect('>')?;
    } else if space.is_some() && tokens.eat('[') {
        shape =
            if tokens.peek() == Token::Mark(']') { Shape::Unsized } else { Shape::Elements(tokens.count()? as usize) };
        tokens.expect(']')?;
    }
    let mut initialiser = Vec::<Literal>::new();
    if matches!(space, Some(Space::Global | Space::Const)) && tokens.eat('=') {
        initialiser = if tokens.eat('{') { tokens.list('}', Tokens::literal)? } else { vec![tokens.literal()?] };
        if shape == Shape::Unsized {
            shape = Shape::Elements(initialiser.len());
        }
    }
    match shape {
        Shape::Elements(count) if count < initialiser.len() => Err(LoadError::new(line, "too many initial values")),
        Shape::Elements(count) if count > MOST_ELEMENTS => Err(LoadError::new(line, "the array is too large")),
        Shape::Unsized if space != Some(Space::Shared) => Err(LoadError::new(line, "the array needs a size")),
        _ => Ok(Declaration { name, line, space, ty, align, shape, initialiser }),
    }
}
