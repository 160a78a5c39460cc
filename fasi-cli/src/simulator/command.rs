//! Splits a command line into a program and its arguments.

use super::SimulatorError;

/// The words of the command, of which there is at least one.
pub fn words(command: &str) -> Result<Vec<String>, SimulatorError> {
    let words = shlex::split(command).ok_or(SimulatorError::UnclosedQuote)?;
    if words.first().is_none_or(String::is_empty) {
        return Err(SimulatorError::EmptyCommand);
    }
    unquoted_operator(command).map_or(Ok(words), |operator| Err(SimulatorError::ShellOperator(operator)))
}

fn unquoted_operator(command: &str) -> Option<char> {
    let mut chars = command.chars();
    let mut quote = None;
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => _ = chars.next(),
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, '|' | '&' | ';' | '<' | '>' | '`') => return Some(c),
            _ => {}
        }
    }
    None
}
