//! Reads `--params FILE`: a row for each variable, with its name, bounds, scale, step or values, and start.

mod columns;
mod switch;
#[cfg(test)]
mod tests;
mod variable;

pub use variable::{Ends, Scale, Variable};

use super::choices::{self, Choices};
use columns::Columns;
use fasi_table::{Content, Table, TableOptions, excerpt};
use std::collections::HashMap;
use std::path::Path;
use switch::Switch;

#[derive(Debug, Clone, PartialEq)]
pub struct Params {
    pub variables: Vec<Variable>,
    /// One value for each variable, if the file gives any.
    pub start: Option<Vec<f64>>,
    /// A note that tells the user how the table was read.
    pub summary: String,
    /// Warnings for the user, each of which begins with the file's name.
    pub warnings: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ParamsError {
    #[error(transparent)]
    Table(#[from] fasi_table::Error),
    #[error("{file}: {cause}")]
    Columns { file: String, cause: String },
    #[error("{file}:{line}: {cause}")]
    Row { file: String, line: usize, cause: String },
}

impl Params {
    pub fn read(path: &Path, options: &TableOptions, ends: Ends) -> Result<Params, ParamsError> {
        Params::from_content(&Content::read(path)?, options, ends)
    }

    fn from_content(content: &Content, options: &TableOptions, ends: Ends) -> Result<Params, ParamsError> {
        // The row of a choice may have no number, by which a table's rows are otherwise found.
        let with_choices = Table::of_list_under(content, options, columns::names_values);
        Params::from_table(content.name(), &with_choices.unwrap_or_else(|| Table::of_list(content, options))?, ends)
    }

    fn from_table(file: &str, table: &Table, ends: Ends) -> Result<Params, ParamsError> {
        let mut notes = Vec::new();
        let columns = Columns::of(table, ends, &mut notes)
            .map_err(|cause| ParamsError::Columns { file: file.to_owned(), cause })?;
        let numbers = |column: Option<usize>| match column {
            Some(column) => table.numbers(column).map(|numbers| numbers.values),
            None => Ok(vec![f64::NAN; table.rows()]),
        };
        let lows = numbers(columns.low)?;
        let highs = numbers(columns.high)?;
        let steps = numbers(columns.step)?;
        let mut starts = Vec::new();

        let mut with_units = [columns.low, columns.high, columns.step, columns.start].into_iter().flatten();
        if let Some(column) = with_units.find(|column| table.unit(*column).is_some_and(|unit| unit != "%")) {
            let cause = format!("column {} has units; write plain numbers, as the objective takes them", column + 1);
            return Err(ParamsError::Columns { file: file.to_owned(), cause });
        }

        let mut variables = Vec::new();
        let mut line_of_name = HashMap::new();
        let has_ticks = |column| (0..table.rows()).any(|row| switch::is_tick(table.text(row, column)));
        let switches: Vec<_> = columns.switches.iter().map(|&(column, yes)| (column, yes, has_ticks(column))).collect();
        for row in 0..table.rows() {
            let line = table.line(row);
            let name = table.text(row, columns.name).trim();
            let located = |cause| ParamsError::Row { file: file.to_owned(), line, cause };
            check_name(name, line_of_name.insert(name, line)).map_err(located)?;
            let named = |cause| located(format!("{} {cause}", excerpt(name)));
            let cell = |column: Option<usize>| column.map_or("", |column| table.text(row, column));
            if !cell(columns.formula).is_empty() && !table.is_missing(row, columns.formula.unwrap_or_default()) {
                return Err(named("is tied to others by a formula; work it out in the objective instead".to_owned()));
            }
            let mut is_fixed = false;
            let mut scale = match Switch::named(cell(columns.scale)) {
                Some(switch) => {
                    is_fixed = switch == Switch::Fixed;
                    Scale::Linear
                }
                None => Scale::parse(cell(columns.scale)).map_err(named)?,
            };
            for (column, named_scale) in [(columns.is_log, Scale::Log), (columns.is_integer, Scale::Integer)] {
                if switch::is_yes(cell(column)).map_err(named)? {
                    scale = named_scale;
                }
            }
            for &(column, yes, has_ticks) in &switches {
                is_fixed |= yes.read(table.text(row, column), has_ticks).map_err(named)? == Switch::Fixed;
            }
            let given = |column: Option<usize>| column.filter(|column| !table.is_missing(row, *column));
            let choices = given(columns.values).map(|column| Choices::parse(table.text(row, column)));
            let choices = choices.transpose().map_err(named)?;
            notes.extend(choices.as_ref().and_then(Choices::doubt).map(|doubt| format!("{} {doubt}", excerpt(name))));
            starts.push(match (&choices, columns.start) {
                (_, None) => f64::NAN,
                // A word such as `none` is a start if it is in the list, though it would be a missing number.
                (Some(Choices::Words(words)), Some(column)) => {
                    match choices::index_of(words, table.text(row, column)) {
                        Err(_) if table.is_missing(row, column) => f64::NAN,
                        index => index.map_err(named)?,
                    }
                }
                (_, Some(column)) => table.numbers_in(column, row..row + 1)?.values[0],
            });
            let mut variable =
                Variable { name: name.to_owned(), low: lows[row], high: highs[row], scale, choices: None };
            variable.restrict(steps[row], choices).map_err(named)?;
            if is_fixed {
                variable.fix_at(starts[row]).map_err(named)?;
                // A fixed variable's value must not count as a sign that the file gives a start point.
                starts[row] = f64::NAN;
            }
            variable.close(ends).and_then(|()| variable.check_start(starts[row])).map_err(named)?;
            variables.push(variable);
        }

        let start = complete_start(&variables, &starts, &mut notes);
        let notes = notes.iter().map(|note| format!("{file}: {note}"));
        let warnings = table.warnings().iter().cloned().chain(notes).collect();
        Ok(Params { variables, start, summary: table.summary(), warnings })
    }
}

fn check_name(name: &str, earlier_line: Option<usize>) -> Result<(), String> {
    match earlier_line {
        _ if name.is_empty() => Err("the variable has no name".to_owned()),
        _ if name.contains(char::is_control) => Err(format!("the name {} holds a control character", excerpt(name))),
        Some(line) => Err(format!("the name {} is already used on line {line}", excerpt(name))),
        None => Ok(()),
    }
}

/// A start for every variable, if any is given one. NaN is a start that was not given.
pub fn complete_start(variables: &[Variable], given: &[f64], notes: &mut Vec<String>) -> Option<Vec<f64>> {
    const MAX_LISTED: usize = 10;
    let rows = || variables.iter().zip(given);
    if given.iter().all(|start| start.is_nan()) {
        return None;
    }
    let lacking = rows().filter(|(each, start)| start.is_nan() && each.low < each.high);
    let lacking: Vec<_> = lacking.map(|(each, _)| excerpt(&each.name)).collect();
    if !lacking.is_empty() {
        let (listed, rest) = lacking.split_at(lacking.len().min(MAX_LISTED));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        let is_open = rows().any(|(each, start)| start.is_nan() && (each.high - each.low).is_infinite());
        let instead =
            if is_open { "the middle of the range, or 1 where that is open," } else { "the middle of the range" };
        notes.push(format!("no start is given for {}{more}, so {instead} is used", listed.join(", ")));
    }
    Some(rows().map(|(variable, &start)| if start.is_nan() { variable.middle() } else { start }).collect())
}
