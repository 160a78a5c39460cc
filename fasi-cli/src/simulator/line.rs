//! The lines of numbers that go to a program and come back.

use super::error::Fault;
use std::fmt::Write;

/// The point as a line, with the fewest digits that read back exactly.
pub fn request(position: &[f64]) -> String {
    let mut line = String::with_capacity(24 * position.len() + 1);
    for &value in position {
        let separator = if line.is_empty() { "" } else { " " };
        let is_short = value == 0.0 || (1e-5..1e16).contains(&value.abs());
        _ = if is_short { write!(line, "{separator}{value}") } else { write!(line, "{separator}{value:e}") };
    }
    line + "\n"
}

/// The text from its first character that is not blank.
pub fn content(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

pub fn parse_answer(line: &str, outputs: &mut [f64]) -> Result<(), Fault> {
    let mut found = 0;
    for word in line.split([' ', '\t', '\r', ',', ';']).filter(|word| !word.is_empty()) {
        let value = number(word).ok_or_else(|| Fault::NotANumber { line: line.to_owned(), word: word.to_owned() })?;
        if let Some(output) = outputs.get_mut(found) {
            *output = value;
        }
        found += 1;
    }
    if found != outputs.len() {
        return Err(Fault::WrongCount { line: line.to_owned(), found, wanted: outputs.len() });
    }
    Ok(())
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| fortran_number(word)).or_else(|| {
        // C libraries may add a payload, as in `-nan(ind)`.
        let (value, _) = word.strip_suffix(')')?.split_once('(')?;
        value.parse().ok().filter(|value: &f64| value.is_nan())
    })
}

/// `1.0D+00`, or `1.0-100`, where the third digit of the exponent has taken the letter's place.
fn fortran_number(word: &str) -> Option<f64> {
    let (mantissa, exponent) = word.split_once(['d', 'D']).or_else(|| {
        let (mantissa, exponent) = word.split_at_checked(word.len().checked_sub(4)?)?;
        (mantissa.contains('.') && exponent.starts_with(['+', '-'])).then_some((mantissa, exponent))
    })?;
    format!("{mantissa}e{exponent}").parse().ok()
}
