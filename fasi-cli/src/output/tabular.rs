//! Results as CSV, and as columns.

use crate::input::variables::Variables;
use fasi::{Real, Solution};

/// The first columns of a history. The variables follow them.
pub const HISTORY_COLUMNS: [&str; 4] = ["iteration", "evaluations", "value", "violation"];

/// Writes a header and its rows as CSV. Short rows are padded with empty cells.
pub fn sheet(header: &[String], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    lines(header.len(), [header.iter().map(|name| as_text(name)).collect()].into_iter().chain(rows))
}

/// Writes rows as CSV, each padded with empty cells to `width`.
pub fn lines(width: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for mut row in rows {
        row.resize(width, String::new());
        writer.write_record(row).expect("writing to memory cannot fail");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("writing to memory cannot fail")).into_owned()
}

pub fn numbers<'a, T: Real>(numbers: impl IntoIterator<Item = &'a T>) -> Vec<String> {
    numbers.into_iter().map(|number| format!("{number:?}")).collect()
}

/// A number, or an empty cell for NaN.
pub fn cell<T: Real>(number: T) -> String {
    if number.into().is_nan() { String::new() } else { format!("{number:?}") }
}

/// A point's values, with a word in place of its index.
pub fn point<T: Real>(position: &[T], variables: &Variables) -> Vec<String> {
    let cell = |(index, x): (usize, &T)| variables.word(index, *x).map_or_else(|| format!("{x:?}"), as_text);
    position.iter().enumerate().map(cell).collect()
}

pub fn names<const N: usize>(names: [&str; N]) -> Vec<String> {
    names.map(String::from).into()
}

/// `f1`, `f2` and so on.
pub fn objective_names(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("f{number}")).collect()
}

pub fn history<T: Real>(found: &Solution<T>, variables: &Variables) -> String {
    let rows = found.history().iter().map(|step| {
        let counts = [step.iteration, step.evaluations].map(|count| count.to_string());
        [counts.into(), numbers([&step.value, &step.violation]), point(&step.position, variables)].concat()
    });
    sheet(&[names(HISTORY_COLUMNS), variables.labels()].concat(), rows)
}

pub fn front<T: Real>(found: &Solution<T>, variables: &Variables) -> String {
    let header =
        [objective_names(found.front().first().map_or(0, |point| point.values.len())), variables.labels()].concat();
    sheet(&header, found.front().iter().map(|each| [numbers(&each.values), point(&each.position, variables)].concat()))
}

/// Keeps a user's text from being a formula in a spreadsheet or a command to a terminal.
pub fn as_text(text: &str) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    format!("{}{}", if is_formula { "'" } else { "" }, printable(text))
}

pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Rounds a number to six significant digits, for people to read.
pub fn rounded(number: f64) -> String {
    rounded_to(number, 6)
}

pub fn rounded_to(number: f64, digits: usize) -> String {
    let number = format!("{number:.*e}", digits - 1).parse().unwrap_or(number);
    if number.fract() == 0.0 && number.abs() < 1e15 { number.to_string() } else { format!("{number:?}") }
}

/// Rows of equal length, in columns for a terminal.
pub fn aligned(rows: Vec<Vec<String>>) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(40);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).map(|(cell, width)| format!("{:width$}  ", printable(cell))).collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}
