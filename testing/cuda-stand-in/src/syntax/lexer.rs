//! Splits PTX into tokens, and hands them to the parser one at a time.

use super::Literal;
use crate::fault::LoadError;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name, or an opcode with its modifiers.
    Word(&'a str),
    /// A word that begins with a dot, without the dot.
    Directive(&'a str),
    Number(&'a str),
    Quoted,
    Mark(char),
    End,
}

pub struct Tokens<'a> {
    /// Each with its line. The last is `End`.
    tokens: Vec<(Token<'a>, u32)>,
    position: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Result<Self, LoadError> {
        let mut tokens = Vec::new();
        let mut line = 1;
        let mut rest = source;
        while let Some(first) = rest.chars().next() {
            let run = |more: fn(u8) -> bool| 1 + rest.bytes().skip(1).take_while(|&byte| more(byte)).count();
            let closed_by = |close: &str| match rest[close.len()..].find(close) {
                Some(inside) => Ok(inside + 2 * close.len()),
                None => Err(LoadError::new(line, format!("no closing `{close}`"))),
            };
            let (length, token) = match first {
                ' ' | '\t' | '\r' | '\n' => (1, None),
                '/' if rest.starts_with("//") => (run(|byte| byte != b'\n'), None),
                '/' if rest.starts_with("/*") => (closed_by("*/")?, None),
                '"' => (closed_by("\"")?, Some(Token::Quoted)),
                '.' => {
                    let length = run(continues_name);
                    (length, Some(Token::Directive(&rest[1..length])))
                }
                '0'..='9' => {
                    let length = number_length(rest);
                    (length, Some(Token::Number(&rest[..length])))
                }
                'a'..='z' | 'A'..='Z' | '_' | '$' | '%' => {
                    let length = run(|byte| continues_name(byte) || byte == b'.');
                    (length, Some(Token::Word(&rest[..length])))
                }
                _ if first.is_ascii_punctuation() => (1, Some(Token::Mark(first))),
                _ => return Err(LoadError::new(line, format!("unexpected character {first:?}"))),
            };
            // ptxas refuses these even in a comment.
            if !rest[..length].is_ascii() {
                return Err(LoadError::new(line, "a character that is not ASCII"));
            }
            match token {
                Some(token) => tokens.push((token, line)),
                None => line += rest[..length].bytes().filter(|&byte| byte == b'\n').count() as u32,
            }
            rest = &rest[length..];
        }
        tokens.push((Token::End, tokens.last().map_or(1, |&(_, line)| line)));
        Ok(Self { tokens, position: 0 })
    }

    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.position].0
    }

    pub fn line(&self) -> u32 {
        self.tokens[self.position].1
    }

    pub fn advance(&mut self) {
        self.position = (self.position + 1).min(self.tokens.len() - 1);
    }

    /// Passes over a directive that ends with its line and has no semicolon.
    pub fn skip_line(&mut self) {
        let line = self.line();
        while self.line() == line && self.peek() != Token::End {
            self.advance();
        }
    }

    pub fn skip_past(&mut self, mark: char) -> Result<(), LoadError> {
        while self.peek() != Token::Mark(mark) && self.peek() != Token::End {
            self.advance();
        }
        self.expect(mark)
    }

    pub fn eat(&mut self, mark: char) -> bool {
        self.eat_token(Token::Mark(mark))
    }

    pub fn eat_token(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, mark: char) -> Result<(), LoadError> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    pub fn expected(&self, what: &str) -> LoadError {
        let found = match self.peek() {
            Token::Word(text) | Token::Number(text) => format!("`{text}`"),
            Token::Directive(name) => format!("`.{name}`"),
            Token::Mark(mark) => format!("`{mark}`"),
            Token::Quoted => "a string".into(),
            Token::End => "the end".into(),
        };
        LoadError::new(self.line(), format!("expected {what}, found {found}"))
    }

    pub fn word(&mut self) -> Result<&'a str, LoadError> {
        let Token::Word(word) = self.peek() else { return Err(self.expected("a name")) };
        self.advance();
        Ok(word)
    }

    pub fn literal(&mut self) -> Result<Literal, LoadError> {
        let negative = self.eat('-');
        let literal = if let Token::Number(text) = self.peek() { parse_number(text) } else { None };
        let literal = literal.ok_or_else(|| self.expected("a number"))?;
        self.advance();
        Ok(match literal {
            Literal::Integer(value) if negative => Literal::Integer(value.wrapping_neg()),
            Literal::Single(bits) if negative => Literal::Single(bits ^ (1 << 31)),
            Literal::Double(bits) if negative => Literal::Double(bits ^ (1 << 63)),
            _ => literal,
        })
    }

    pub fn integer(&mut self) -> Result<i64, LoadError> {
        match self.literal()? {
            Literal::Integer(value) => Ok(value as i64),
            _ => Err(LoadError::new(self.line(), "expected an integer")),
        }
    }

    pub fn count(&mut self) -> Result<u32, LoadError> {
        u32::try_from(self.integer()?).map_err(|_| LoadError::new(self.line(), "a count is out of range"))
    }

    /// Items with commas between, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Result<T, LoadError>,
    ) -> Result<Vec<T>, LoadError> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(',') {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let hexadecimal = bytes.get(1).is_some_and(|second| b"xXfFdD".contains(second));
    let signs_exponent = |at: usize| !hexadecimal && b"+-".contains(&bytes[at]) && b"eE".contains(&bytes[at - 1]);
    (1..bytes.len())
        .find(|&at| !(bytes[at].is_ascii_alphanumeric() || bytes[at] == b'.' || signs_exponent(at)))
        .unwrap_or(bytes.len())
}

fn parse_number(text: &str) -> Option<Literal> {
    let integer = |digits: &str, radix| {
        u64::from_str_radix(digits.strip_suffix('U').unwrap_or(digits), radix).ok().map(Literal::Integer)
    };
    match text.split_at_checked(2) {
        Some(("0f" | "0F", digits)) if digits.len() == 8 => u32::from_str_radix(digits, 16).ok().map(Literal::Single),
        Some(("0d" | "0D", digits)) if digits.len() == 16 => u64::from_str_radix(digits, 16).ok().map(Literal::Double),
        Some(("0x" | "0X", digits)) => integer(digits, 16),
        Some(("0b" | "0B", digits)) => integer(digits, 2),
        _ if text.contains(['.', 'e', 'E']) => text.parse().ok().map(|value: f64| Literal::Double(value.to_bits())),
        _ => integer(text, if text.starts_with('0') { 8 } else { 10 }),
    }
}
