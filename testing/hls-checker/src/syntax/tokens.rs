//! Splits a file into tokens.

use crate::finding::{At, Checked};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A keyword or a name, with any `::` in it.
    Word,
    Number,
    Quoted,
    Sign,
    /// A line that starts with `#`, without the `#`. After preprocessing, what follows `#pragma HLS`.
    Directive,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub at: At<'a>,
}

const LONG_SIGNS: [&str; 21] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=",
    "^=", "->",
];

pub fn tokenize<'a>(file: &'a str, text: &'a str) -> Checked<Vec<Token<'a>>> {
    let mut tokens = Vec::new();
    let mut rest = text;
    let mut at = At { file, line: 1 };
    while let Some(first) = rest.chars().next() {
        let line_length = || rest.find('\n').unwrap_or(rest.len());
        let (kind, length) = match first {
            _ if first.is_whitespace() => (None, first.len_utf8()),
            '/' if rest.starts_with("//") => (None, line_length()),
            '/' if rest.starts_with("/*") => match rest[2..].find("*/") {
                Some(end) => (None, end + 4),
                None => return at.unreadable("this comment never ends"),
            },
            '#' => {
                let line = &rest[..line_length()];
                (
                    Some(TokenKind::Directive),
                    ["//", "/*"].iter().filter_map(|open| line.find(open)).min().unwrap_or(line.len()),
                )
            }
            '"' => match rest[1..line_length()].find('"') {
                Some(end) => (Some(TokenKind::Quoted), end + 2),
                None => return at.unreadable("this string never ends"),
            },
            _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|digit: char| digit.is_ascii_digit()) => {
                (Some(TokenKind::Number), number_length(rest))
            }
            'a'..='z' | 'A'..='Z' | '_' => (Some(TokenKind::Word), word_length(rest)),
            _ => {
                let long = LONG_SIGNS.iter().find(|sign| rest.starts_with(**sign));
                (Some(TokenKind::Sign), long.map_or(first.len_utf8(), |sign| sign.len()))
            }
        };
        let (text, after) = rest.split_at(length);
        match kind {
            Some(kind @ TokenKind::Directive) => tokens.push(Token { kind, text: text[1..].trim(), at }),
            Some(kind) => tokens.push(Token { kind, text, at }),
            None => at.line += text.bytes().filter(|byte| *byte == b'\n').count() as u32,
        }
        rest = after;
    }
    Ok(tokens)
}

fn word_length(text: &str) -> usize {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    text[length..].strip_prefix("::").map_or(length, |inner| length + 2 + word_length(inner))
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let continues = |index: &usize| match bytes[*index] {
        b'+' | b'-' => b"eEpP".contains(&bytes[index - 1]),
        byte => byte.is_ascii_alphanumeric() || byte == b'.',
    };
    (0..bytes.len()).take_while(continues).count()
}
