//! Turns a formula into the source of a model. None of the user's text goes into that source.

use fasi_table::excerpt;
use std::fmt::Write;

const MOST_BYTES: usize = 20_000;
const MOST_DEPTH: usize = 100;

/// Each function's names, and its Rust with `#` for each argument.
const FUNCTIONS: [(&[&str], &str); 31] = [
    (&["exp"], "#.exp()"),
    (&["expm1"], "#.exp_m1()"),
    (&["log", "ln"], "#.ln()"),
    (&["log10"], "#.log10()"),
    (&["log2"], "#.log2()"),
    (&["log1p"], "#.ln_1p()"),
    (&["sqrt"], "#.sqrt()"),
    (&["cbrt"], "#.cbrt()"),
    (&["abs"], "#.abs()"),
    (&["sin"], "#.sin()"),
    (&["cos"], "#.cos()"),
    (&["tan"], "#.tan()"),
    (&["asin", "arcsin"], "#.asin()"),
    (&["acos", "arccos"], "#.acos()"),
    (&["atan", "arctan"], "#.atan()"),
    (&["sinh"], "#.sinh()"),
    (&["cosh"], "#.cosh()"),
    (&["tanh"], "#.tanh()"),
    (&["asinh", "arcsinh"], "#.asinh()"),
    (&["acosh", "arccosh"], "#.acosh()"),
    (&["atanh", "arctanh"], "#.atanh()"),
    (&["erf"], "libm::erf(#)"),
    (&["erfc"], "libm::erfc(#)"),
    (&["gamma"], "libm::tgamma(#)"),
    (&["lgamma", "gammaln"], "libm::lgamma(#)"),
    (&["floor"], "#.floor()"),
    (&["pow", "power"], "#.powf(#)"),
    (&["atan2", "arctan2"], "#.atan2(#)"),
    (&["hypot"], "#.hypot(#)"),
    (&["min", "minimum"], "#.min(#)"),
    (&["max", "maximum"], "#.max(#)"),
];

/// A formula as a list of steps. Each defines one value from earlier ones, so a long formula is no deep expression.
#[derive(Debug)]
pub struct Formula {
    /// What stands before `=` or `~`, if anything does.
    pub response: Option<String>,
    /// In the order of their first use.
    pub names: Vec<Name>,
    steps: Vec<String>,
    result: Operand,
}

#[derive(Debug)]
pub struct Name {
    pub text: String,
    /// Whether it is in backquotes, which only a column may be.
    pub is_quoted: bool,
    /// How often it is used, and how often of those it is raised to a power that varies, as Euler's number is.
    pub uses: usize,
    pub uses_as_a_base: usize,
}

/// What a name turns out to be.
#[derive(Clone, Copy)]
pub enum Meaning {
    Parameter(usize),
    Input(usize),
    Constant(f64),
}

#[derive(Clone, Copy, Debug)]
enum Operand {
    Number(f64),
    Name(usize),
    Step(usize),
}

impl std::fmt::Display for Operand {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Operand::Number(number) => write!(f, "({number:?}_f64)"),
            Operand::Name(index) => write!(f, "name_{index}"),
            Operand::Step(index) => write!(f, "step_{index}"),
        }
    }
}

impl Formula {
    pub fn parse(text: &str) -> Result<Formula, String> {
        if text.len() > MOST_BYTES {
            return Err(format!(
                "the formula is longer than the limit of {MOST_BYTES} bytes; write the model in a .rs file"
            ));
        }
        let mut parser = Parser { rest: text, names: Vec::new(), steps: Vec::new(), depth: 0 };
        let response = parser.response();
        let parsed = parser.sum().and_then(|result| parser.end().map(|()| result));
        let place = text[..text.len() - parser.rest.trim_start().len()].chars().count() + 1;
        let result = parsed.map_err(|cause| format!("at character {place} of the formula, {cause}"))?;
        Ok(Formula { response, names: parser.names, steps: parser.steps, result })
    }

    /// The source of a model of one row. `meanings` has one for each name.
    pub fn source(&self, meanings: &[Meaning], parameters: usize, inputs: usize) -> String {
        let inputs: String = (0..inputs).map(|index| format!(", input_{index}: f64")).collect();
        let mut source = format!("fn model(parameters: &[f64; {parameters}]{inputs}) -> f64 {{\n");
        for (index, meaning) in meanings.iter().enumerate() {
            let value = match meaning {
                Meaning::Parameter(index) => format!("parameters[{index}]"),
                Meaning::Input(index) => format!("input_{index}"),
                Meaning::Constant(number) => Operand::Number(*number).to_string(),
            };
            _ = writeln!(source, "let {}: f64 = {value};", Operand::Name(index));
        }
        for (index, step) in self.steps.iter().enumerate() {
            _ = writeln!(source, "let {}: f64 = {step};", Operand::Step(index));
        }
        format!("{source}{}\n}}", self.result)
    }
}

struct Parser<'t> {
    rest: &'t str,
    names: Vec<Name>,
    steps: Vec<String>,
    depth: usize,
}

type Parsed = Result<Operand, String>;

impl<'t> Parser<'t> {
    /// Takes the first of these that comes next.
    fn take(&mut self, signs: &[&str]) -> bool {
        let rest = signs.iter().find_map(|sign| self.rest.trim_start().strip_prefix(sign));
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn step(&mut self, rust: String) -> Parsed {
        self.steps.push(rust);
        Ok(Operand::Step(self.steps.len() - 1))
    }

    fn response(&mut self) -> Option<String> {
        let start = self.rest;
        let response = self.word().filter(|_| self.take(&["=", "~"])).map(|(word, _)| word.to_owned());
        self.rest = if response.is_some() { self.rest } else { start };
        response
    }

    fn end(&mut self) -> Result<(), String> {
        match self.rest.trim_start().chars().next() {
            None => Ok(()),
            Some(')') => Err("there is a `)` with no `(`".to_owned()),
            Some('=' | '~') => {
                Err("only the name of a column may stand on the left; undo the rest on the right".to_owned())
            }
            Some(next) if next.is_alphanumeric() || matches!(next, '(' | '`') => {
                Err("an operator is missing; write a product with `*`, and put a name with spaces in backquotes"
                    .to_owned())
            }
            Some(next) => {
                Err(format!("{} has no meaning; the operators are + - * / and ^", excerpt(&next.to_string())))
            }
        }
    }

    fn sum(&mut self) -> Parsed {
        self.chain([(&["+"], '+'), (&["-", "−"], '-')], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain([(&["*", "×", "·"], '*'), (&["/"], '/')], Self::signed)
    }

    fn chain(&mut self, operators: [(&[&str], char); 2], operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mut left = operand(self)?;
        while let Some((_, operator)) = operators.iter().find(|(signs, _)| self.take(signs)) {
            let right = operand(self)?;
            left = self.step(format!("{left} {operator} {right}"))?;
        }
        Ok(left)
    }

    /// A sign binds less tightly than a power, so `-x^2` is never positive.
    fn signed(&mut self) -> Parsed {
        if self.depth == MOST_DEPTH {
            return Err(format!("it is nested more than {MOST_DEPTH} deep"));
        }
        self.depth += 1;
        let operand = if self.take(&["-", "−"]) {
            match self.signed()? {
                Operand::Number(number) => Operand::Number(-number),
                operand => self.step(format!("-{operand}"))?,
            }
        } else if self.take(&["+"]) {
            self.signed()?
        } else {
            self.power()?
        };
        self.depth -= 1;
        Ok(operand)
    }

    fn power(&mut self) -> Parsed {
        let base = self.atom()?;
        let exponent = self.take(&["^", "**"]).then(|| self.signed()).transpose()?;
        if let Operand::Name(index) = base {
            self.names[index].uses += 1;
            self.names[index].uses_as_a_base +=
                usize::from(matches!(exponent, Some(Operand::Name(_) | Operand::Step(_))));
        }
        match exponent {
            None => Ok(base),
            Some(Operand::Number(whole)) if whole.fract() == 0.0 && whole.abs() <= 64.0 => {
                self.step(format!("{base}.powi({whole})"))
            }
            Some(exponent) => self.step(format!("{base}.powf({exponent})")),
        }
    }

    fn atom(&mut self) -> Parsed {
        if self.take(&["("]) {
            let inner = self.sum()?;
            return self.close().map(|()| inner);
        } else if let Some(number) = self.number()? {
            return Ok(Operand::Number(number));
        }
        let start = self.rest;
        let Some((word, is_quoted)) = self.word() else { return Err("a number, a name or `(` is expected".to_owned()) };
        if !is_quoted && self.take(&["("]) {
            let names_it = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(word));
            let Some((_, rust)) = FUNCTIONS.iter().find(|(names, _)| names_it(names)) else {
                self.rest = start;
                let known = FUNCTIONS.map(|(names, _)| names[0]).join(", ");
                return Err(format!(
                    "{} is no function; write a product with `*`, or use one of {known}",
                    excerpt(word)
                ));
            };
            return self.call(word, rust);
        }
        let index = self.names.iter().position(|name| name.text == word).unwrap_or(self.names.len());
        if index == self.names.len() {
            self.names.push(Name { text: word.to_owned(), is_quoted, uses: 0, uses_as_a_base: 0 });
        }
        Ok(Operand::Name(index))
    }

    fn close(&mut self) -> Result<(), String> {
        if self.take(&[")"]) { Ok(()) } else { self.end().and(Err("a `)` is missing".to_owned())) }
    }

    fn call(&mut self, name: &str, rust: &str) -> Parsed {
        let mut arguments = vec![self.sum()?];
        while self.take(&[","]) {
            arguments.push(self.sum()?);
        }
        self.close()?;
        let wanted = rust.matches('#').count();
        if arguments.len() != wanted {
            return Err(format!("`{name}` takes {wanted} in its brackets, not {}", arguments.len()));
        }
        self.step(arguments.iter().fold(rust.to_owned(), |rust, argument| rust.replacen('#', &argument.to_string(), 1)))
    }

    fn number(&mut self) -> Result<Option<f64>, String> {
        let text = self.rest.trim_start();
        let digits = |from: usize| {
            text[from..].find(|c: char| !c.is_ascii_digit() && c != '.').map_or(text.len(), |end| from + end)
        };
        let mut end = digits(0);
        if end == 0 {
            return Ok(None);
        }
        if let Some(exponent) =
            text[end..].strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest))
            && exponent.starts_with(|c: char| c.is_ascii_digit())
        {
            end = digits(text.len() - exponent.len());
        }
        let number = text[..end].parse().ok().filter(|number: &f64| number.is_finite());
        let number = number.ok_or_else(|| format!("{} is not a number", excerpt(&text[..end])))?;
        self.rest = &text[end..];
        Ok(Some(number))
    }

    /// A name, and whether it is in backquotes. NumPy's prefixes are dropped.
    fn word(&mut self) -> Option<(&'t str, bool)> {
        let text = self.rest.trim_start();
        if let Some((quoted, rest)) = text.strip_prefix('`').and_then(|text| text.split_once('`')) {
            self.rest = rest;
            return Some((quoted, true));
        }
        let text = ["np.", "numpy.", "math."].iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(text);
        let end = text.find(|c: char| !c.is_alphabetic() && !c.is_ascii_digit() && c != '_').unwrap_or(text.len());
        if end == 0 || text.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        self.rest = &text[end..];
        Some((&text[..end], false))
    }
}
