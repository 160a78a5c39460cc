//! Splits a TSPLIB file into keywords and numbers, and knows its line.

use fasi_core::Error;
use fasi_table::excerpt;
use std::fmt::Display;

pub struct Scanner<'a> {
    file: &'a str,
    rest: &'a str,
    /// Of what was read last.
    pub line: usize,
}

/// The start of a user's text, for a message.
fn is_keyword(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic()) && word.parse::<f64>().is_err()
}

impl<'a> Scanner<'a> {
    pub fn new(file: &'a str, text: &'a str) -> Self {
        Scanner { file, rest: text.trim_start_matches('\u{feff}'), line: 1 }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        self.error_at(self.line, cause)
    }

    pub fn error_at(&self, line: usize, cause: impl Display) -> Error {
        Error::input(format!("{}:{line}: {cause}", self.file))
    }

    /// The next word, without moving.
    fn peek(&self) -> &'a str {
        let mut rest = self.rest.trim_start();
        while rest.starts_with('#') {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start();
        }
        &rest[..rest.find(|c: char| c.is_whitespace()).unwrap_or(rest.len())]
    }

    /// Moves past a part of what is left.
    fn pass(&mut self, part: &'a str) -> &'a str {
        let (passed, rest) = self.rest.split_at(part.as_ptr().addr() - self.rest.as_ptr().addr() + part.len());
        self.line += passed.bytes().filter(|byte| *byte == b'\n').count();
        self.rest = rest;
        part
    }

    pub fn rest_of_line(&mut self) -> &'a str {
        self.pass(&self.rest[..self.rest.find('\n').unwrap_or(self.rest.len())]).trim()
    }

    /// In upper case, and with any `:` after it passed over. `None` at the end, or at `EOF`.
    pub fn keyword(&mut self) -> Result<Option<String>, Error> {
        let word = self.peek();
        if word.is_empty() {
            return Ok(None);
        }
        let keyword = self.pass(word.split([':', '=']).next().unwrap_or(word));
        if !is_keyword(keyword) {
            return Err(self
                .error(format!("{} is in no section; is a line such as NODE_COORD_SECTION missing?", excerpt(word))));
        }
        self.rest = self.rest.trim_start_matches([' ', '\t', ':', '=']);
        Ok(Some(keyword.to_ascii_uppercase()).filter(|keyword| keyword != "EOF"))
    }

    /// The next word of a section. `None` where that ends.
    pub fn word(&mut self) -> Option<&'a str> {
        let word = self.peek();
        (!word.is_empty() && !is_keyword(word)).then(|| self.pass(word))
    }

    /// For a message on a section that ended too soon.
    pub fn what_follows(&self) -> String {
        if self.peek().is_empty() { "the end of the file".to_owned() } else { excerpt(self.peek()) }
    }

    pub fn number(&self, word: &str) -> Result<f64, Error> {
        // Fortran writes 1.5D+03.
        let number = word
            .parse()
            .or_else(|_| word.replace(['d', 'D'], "e").parse())
            .ok()
            .filter(|number: &f64| !number.is_nan());
        number.ok_or_else(|| self.error(format!("{} is not a number", excerpt(word))))
    }

    pub fn integer(&self, word: &str) -> Result<i64, Error> {
        let as_float = || {
            word.parse::<f64>()
                .ok()
                .filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
                .map(|number| number as i64)
        };
        word.parse()
            .ok()
            .or_else(as_float)
            .ok_or_else(|| self.error(format!("{} is not a whole number", excerpt(word))))
    }

    /// The nodes of a list that ends with -1 or with its section, each with its line.
    pub fn nodes(&mut self) -> Result<Vec<(i64, usize)>, Error> {
        let mut nodes = Vec::new();
        while let Some(word) = self.word().filter(|word| *word != "-1") {
            nodes.push((self.integer(word)?, self.line));
        }
        Ok(nodes)
    }
}
