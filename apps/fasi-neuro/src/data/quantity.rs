//! A column of numbers: what they are in, and how they are scaled.

use super::{Data, LARGEST_INPUT};
use fasi_core::Error;
use fasi_table::{ColumnKind, excerpt};
use serde::{Deserialize, Serialize};
use std::fmt;

const PER_CENT: &str = "%";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quantity {
    pub mean: f64,
    pub scale: f64,
    pub unit: Unit,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Plain,
    /// Such as `kg` or `$`. Percentages are divided by 100.
    Symbol(String),
    /// Days since 1970.
    Date,
    /// Seconds since midnight.
    Time,
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Unit::Plain => f.write_str("plain numbers"),
            Unit::Symbol(symbol) => write!(f, "numbers in {}", excerpt(symbol)),
            Unit::Date => f.write_str("dates"),
            Unit::Time => f.write_str("times"),
        }
    }
}

impl Unit {
    pub fn of(data: &Data, column: usize) -> Unit {
        match data.table.kind(column) {
            ColumnKind::Date => Unit::Date,
            ColumnKind::Time => Unit::Time,
            _ => data.table.unit(column).map_or(Unit::Plain, |symbol| Unit::Symbol(symbol.to_owned())),
        }
    }

    /// What a network's number is in, if anything.
    pub fn converted(&self) -> Option<&str> {
        match self {
            Unit::Plain => None,
            Unit::Symbol(symbol) if symbol == PER_CENT => Some("fractions of 1"),
            Unit::Symbol(symbol) => Some(symbol),
            Unit::Date => Some("days since 1970-01-01"),
            Unit::Time => Some("seconds since midnight"),
        }
    }
}

impl Quantity {
    /// Its scale is one within 8 of which every value lies. Rare values would otherwise swamp a network.
    pub fn learn(values: &[f64], unit: Unit) -> Quantity {
        let mean = crate::network::mean(values);
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let farthest = values.iter().map(|value| (value - mean).abs()).fold(0.0, f64::max);
        Quantity { mean, scale: (squares / values.len() as f64).sqrt().max(farthest / LARGEST_INPUT).max(1e-30), unit }
    }

    /// A column's numbers, which must be in the unit that was learnt. A missing one is NaN.
    pub fn read(&self, data: &Data, column: usize, rows: &[usize], notes: &mut Vec<String>) -> Result<Vec<f64>, Error> {
        let values = data.numbers(column, rows)?.values;
        let found = Unit::of(data, column);
        let is_same_in_any_unit = |value: &f64| value.is_nan() || *value == 0.0 && matches!(self.unit, Unit::Symbol(_));
        if found == self.unit || values.iter().all(is_same_in_any_unit) {
            return Ok(values);
        }
        let name = excerpt(&data.name(column));
        let difference = format!("{}: column {name} holds {found}, and the model learnt from {}", data.file, self.unit);
        match (&self.unit, found) {
            // A bare 5 could be 5% or 500%, but for any other unit it has one meaning.
            (Unit::Symbol(symbol), Unit::Plain) if symbol != PER_CENT => {
                notes.push(format!("{difference}, which they are taken to be"));
                Ok(values)
            }
            _ => Err(Error::input(format!("{difference}; write them in the same way"))),
        }
    }

    pub fn scaled(&self, value: f64) -> f64 {
        (value - self.mean) / self.scale
    }
}
