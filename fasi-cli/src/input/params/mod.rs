//! Reads `--params FILE`: a row for each variable, with its name, bounds, scale and start.

mod columns;
mod switch;
#[cfg(test)]
mod tests;

use columns::Columns;
use fasi_table::{Content, Table, TableOptions, excerpt};
use std::collections::HashMap;
use std::path::Path;
use switch::Switch;

/// How a variable's range is searched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Linear,
    Log,
    Integer,
}

/// One row of the table. Its bounds are finite and in order, but may be equal.
#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    pub low: f64,
    pub high: f64,
    pub scale: Scale,
}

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
    pub fn read(path: &Path, options: &TableOptions) -> Result<Params, ParamsError> {
        let content = Content::read(path)?;
        Params::from_table(content.name(), &Table::of_list(&content, options)?)
    }

    fn from_table(file: &str, table: &Table) -> Result<Params, ParamsError> {
        let mut notes = Vec::new();
        let columns =
            Columns::of(table, &mut notes).map_err(|cause| ParamsError::Columns { file: file.to_owned(), cause })?;
        let lows = table.numbers(columns.low)?.values;
        let highs = table.numbers(columns.high)?.values;
        let mut starts = match columns.start {
            Some(column) => table.numbers(column)?.values,
            None => vec![f64::NAN; table.rows()],
        };

        let mut with_units = [Some(columns.low), Some(columns.high), columns.start].into_iter().flatten();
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
            let mut variable = Variable { name: name.to_owned(), low: lows[row], high: highs[row], scale };
            if is_fixed {
                variable.fix_at(starts[row]).map_err(named)?;
                // A fixed variable's value must not count as a sign that the file gives a start point.
                starts[row] = f64::NAN;
            }
            variable.check_bounds().and_then(|()| variable.check_start(starts[row])).map_err(named)?;
            variables.push(variable);
        }

        let start = complete_start(&variables, &starts, &mut notes);
        let notes = notes.iter().map(|note| format!("{file}: {note}"));
        let warnings = table.warnings().iter().cloned().chain(notes).collect();
        Ok(Params { variables, start, summary: table.summary(), warnings })
    }
}

impl Scale {
    fn parse(text: &str) -> Result<Scale, String> {
        match text.trim().to_lowercase().as_str() {
            "" | "na" | "n/a" | "-" | "linear" | "lin" | "real" | "continuous" | "float" | "double" => {
                Ok(Scale::Linear)
            }
            "log" | "log10" | "logarithmic" => Ok(Scale::Log),
            "integer" | "int" => Ok(Scale::Integer),
            number if number.parse::<f64>().is_ok() => Err(format!(
                "has the scale {}; write linear, log or integer, or if it is the start, head its column `start`",
                excerpt(text)
            )),
            _ => Err(format!("has the unknown scale {}; write linear, log or integer", excerpt(text))),
        }
    }
}

impl Variable {
    /// Makes both bounds this value. NaN is a value that was not given.
    fn fix_at(&mut self, value: f64) -> Result<(), String> {
        if value.is_nan() && self.low != self.high {
            return Err("is fixed, but has no value; give one in a column `start` or `value`".to_owned());
        }
        self.check_start(value)?;
        self.low = if value.is_nan() { self.low } else { value };
        self.high = self.low;
        self.scale = Scale::Linear;
        Ok(())
    }

    fn check_bounds(&self) -> Result<(), String> {
        let Variable { low, high, scale, .. } = *self;
        for (bound, side) in [(low, "lower"), (high, "upper")] {
            if bound.is_nan() {
                return Err(format!("has no {side} bound"));
            } else if bound.is_infinite() {
                return Err(format!("has an infinite {side} bound; give a finite one, however wide"));
            }
        }
        if low > high {
            Err(format!("has its lower bound, {low:?}, above its upper bound, {high:?}"))
        } else if scale == Scale::Log && low <= 0.0 {
            Err(format!("is on a log scale, so its lower bound must be above 0, not {low:?}"))
        } else if scale == Scale::Integer && low.ceil() > high {
            Err(format!("is an integer, but there is none from {low:?} to {high:?}"))
        } else {
            Ok(())
        }
    }

    /// Checks that the start suits the variable. NaN means that no start was given, and passes.
    fn check_start(&self, start: f64) -> Result<(), String> {
        if start < self.low || start > self.high {
            Err(format!("starts at {start:?}, outside its bounds of {:?} to {:?}", self.low, self.high))
        } else if self.scale == Scale::Integer && start.fract().abs() > 0.0 {
            Err(format!("is an integer, but starts at {start:?}"))
        } else {
            Ok(())
        }
    }

    fn middle(&self) -> f64 {
        match self.scale {
            Scale::Linear => self.low.midpoint(self.high),
            Scale::Log => (self.low.sqrt() * self.high.sqrt()).clamp(self.low, self.high),
            Scale::Integer => self.low.ceil().midpoint(self.high.floor()).floor(),
        }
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

fn complete_start(variables: &[Variable], given: &[f64], notes: &mut Vec<String>) -> Option<Vec<f64>> {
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
        notes.push(format!("no start is given for {}{more}, so the middle of the range is used", listed.join(", ")));
    }
    Some(rows().map(|(variable, &start)| if start.is_nan() { variable.middle() } else { start }).collect())
}
