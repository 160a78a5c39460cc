//! Reads `--params FILE`: a row for each variable, with its name, bounds, scale and start.

mod by_hand;
mod columns;
#[cfg(test)]
mod tests;

use columns::Columns;
use fasi_table::Table;
use std::collections::HashMap;
use std::path::Path;

/// A larger file was not typed, and gets no allowances for that.
const MOST_TYPED_BYTES: u64 = 1 << 20;

/// How a variable's range is searched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Linear,
    Log,
    Integer,
}

/// The bounds are finite and in order, but may be equal.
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
    /// Each begins with the file's name.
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
    pub fn read(path: &Path) -> Result<Params, ParamsError> {
        let (name, table) = (path.display().to_string(), Table::read(path));
        let is_small = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MOST_TYPED_BYTES);
        let text = if is_small { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
        let table = table.or_else(|error| Table::parse(&name, &by_hand::padded(&text)).or(Err(error)))?;
        let mut params = Params::from_table(&name, &table)?;
        let warning =
            |line| format!("{name}:{line}: this is skipped as a comment; if it is a variable, put its name in quotes");
        params.warnings.extend(by_hand::doubtful_comments(&text).map(warning));
        Ok(params)
    }

    fn from_table(file: &str, table: &Table) -> Result<Params, ParamsError> {
        let mut notes = Vec::new();
        let columns =
            Columns::of(table, &mut notes).map_err(|cause| ParamsError::Columns { file: file.to_owned(), cause })?;
        let (lows, highs) = (table.numbers(columns.low)?.values, table.numbers(columns.high)?.values);
        let starts = match columns.start {
            Some(column) => table.numbers(column)?.values,
            None => vec![f64::NAN; table.rows()],
        };

        let mut variables = Vec::new();
        let mut line_of_name = HashMap::new();
        for row in 0..table.rows() {
            let (line, name) = (table.line(row), table.text(row, columns.name).trim());
            let located = |cause| ParamsError::Row { file: file.to_owned(), line, cause };
            check_name(name, line_of_name.insert(name, line)).map_err(located)?;
            let named = |cause| located(format!("{} {cause}", quoted(name)));
            let scale = Scale::parse(columns.scale.map_or("", |column| table.text(row, column))).map_err(named)?;
            let variable = Variable { name: name.to_owned(), low: lows[row], high: highs[row], scale };
            variable.check_bounds().and_then(|()| variable.check_start(starts[row])).map_err(named)?;
            variables.push(variable);
        }

        let start = complete_start(&variables, &starts, &mut notes);
        let notes = notes.iter().map(|note| format!("{file}: {note}"));
        // The table doubts that a row such as `x,0,1` is data, but here it is the usual kind.
        let of_table = table.warnings().iter().filter(|warning| !warning.contains("was read as data"));
        Ok(Params { variables, start, warnings: of_table.cloned().chain(notes).collect() })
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
                quoted(text)
            )),
            _ => Err(format!("has the unknown scale {}; write linear, log or integer", quoted(text))),
        }
    }
}

impl Variable {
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

    /// NaN is a start that was not given.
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
        _ if name.contains(char::is_control) => Err(format!("the name {} holds a control character", quoted(name))),
        Some(line) => Err(format!("the name {} is already used on line {line}", quoted(name))),
        None => Ok(()),
    }
}

fn complete_start(variables: &[Variable], given: &[f64], notes: &mut Vec<String>) -> Option<Vec<f64>> {
    const MAX_LISTED: usize = 10;
    let rows = || variables.iter().zip(given);
    let lacking: Vec<_> = rows().filter(|(_, start)| start.is_nan()).map(|(each, _)| quoted(&each.name)).collect();
    if lacking.len() == variables.len() {
        return None;
    }
    if !lacking.is_empty() {
        let (listed, rest) = lacking.split_at(lacking.len().min(MAX_LISTED));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        notes.push(format!("no start is given for {}{more}, so the middle of the range is used", listed.join(", ")));
    }
    Some(rows().map(|(variable, &start)| if start.is_nan() { variable.middle() } else { start }).collect())
}

/// Text from the file, in backticks, short and safe to print on one line.
fn quoted(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
    let shown: String = chars.by_ref().take(60).collect();
    format!("`{shown}{}`", if chars.next().is_some() { "..." } else { "" })
}
