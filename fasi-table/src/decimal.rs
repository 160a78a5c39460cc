//! Which decimal mark each column uses.
//!
//! `1,234` and `1.234` are numbers under both marks. Other values of the column settle them, or
//! failing that the other columns.

use crate::cell::Kind;
use crate::cell::number::{parse, parse_either, without_unit};
use crate::error::{Warnings, excerpt};
use crate::grid::{Cell, Grid, Origin};
use crate::options::{DecimalMark, Separator, TableOptions};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Decimals {
    /// The user has said.
    Given(DecimalMark),
    /// The mark, and the line that shows it.
    Shown(DecimalMark, usize),
    /// Nothing shows the mark, but nothing suggests that a point separates thousands. Commas are ambiguous.
    LikelyPoint,
    /// Points are ambiguous too.
    Unknown,
}

impl Decimals {
    pub(crate) fn likeliest(self) -> DecimalMark {
        match self {
            Self::Given(mark) | Self::Shown(mark, _) => mark,
            Self::LikelyPoint | Self::Unknown => DecimalMark::Point,
        }
    }

    pub(crate) fn parse(self, text: &str) -> Option<f64> {
        match self {
            Self::LikelyPoint if text.contains(',') => None,
            Self::Unknown if text.contains([',', '.']) => None,
            _ => parse(text, self.likeliest()),
        }
    }
}

/// The first line and text of each kind of value in a column.
#[derive(Clone, Default)]
struct Evidence<'a> {
    shown: Option<(DecimalMark, usize)>,
    either_with_point: Option<(usize, &'a str)>,
    either_with_comma: Option<(usize, &'a str)>,
    /// Whether a value such as `1.200` ends in a zero, which only a fixed count of decimals would write.
    has_padded_fraction: bool,
    largest_with_point: f64,
    /// Of the values with no mark at all.
    largest_whole: f64,
}

impl<'a> Evidence<'a> {
    fn add(&mut self, cell: Cell<'a>, line: usize) {
        let text = match (cell.kind, cell.origin) {
            (_, Origin::Stored) => return,
            (Kind::Number, _) => cell.text,
            (Kind::Quantity, _) => without_unit(cell.text),
            _ => return,
        };
        let can_add = match self.shown {
            Some((DecimalMark::Point, _)) => self.either_with_comma.is_none() && text.contains(','),
            Some((DecimalMark::Comma, _)) => self.either_with_point.is_none() && text.contains('.'),
            None => true,
        };
        if !can_add {
            return;
        }
        if !text.contains(['.', ',']) {
            self.largest_whole = self.largest_whole.max(parse_either(text).unwrap_or(0.0).abs());
            return;
        }
        match (parse(text, DecimalMark::Point), parse(text, DecimalMark::Comma)) {
            (Some(_), None) => self.shown = self.shown.or(Some((DecimalMark::Point, line))),
            (None, Some(_)) => self.shown = self.shown.or(Some((DecimalMark::Comma, line))),
            (Some(value), Some(_)) if text.contains('.') => {
                self.either_with_point = self.either_with_point.or(Some((line, text)));
                self.has_padded_fraction |= text.ends_with('0');
                self.largest_with_point = self.largest_with_point.max(value.abs());
            }
            (Some(_), Some(_)) => self.either_with_comma = self.either_with_comma.or(Some((line, text))),
            (None, None) => {}
        }
    }

    /// Whether values such as `1.200` stand among whole numbers such as `950`, as thousands would.
    fn suggests_thousands(&self) -> bool {
        self.either_with_point.is_some()
            && (1.0..1000.0).contains(&self.largest_whole)
            && (self.has_padded_fraction || self.largest_whole > 10.0 * self.largest_with_point)
    }
}

pub(crate) fn of_columns(
    grid: &Grid,
    rows: &[u32],
    width: usize,
    options: &TableOptions,
    warnings: &mut Warnings,
) -> Vec<Decimals> {
    if let Some(mark) = options.decimal {
        return vec![Decimals::Given(mark); width];
    }
    let mut columns = vec![Evidence::default(); width];
    for row in rows.iter().map(|index| grid.get(*index as usize)) {
        columns.iter_mut().zip(row.cells()).for_each(|(evidence, cell)| evidence.add(cell, row.line()));
    }
    let mut shown = columns.iter().filter_map(|evidence| evidence.shown);
    let common = shown.next().filter(|first| shown.all(|other| other.0 == first.0));

    let mut decimals = Vec::with_capacity(width);
    for (column, evidence) in (1..).zip(&columns) {
        let mut warn = |example: Option<(usize, &str)>, reading: &str, flag: &str| {
            if let Some((line, text)) = example {
                let text = excerpt(text);
                warnings.add(line, format!("{text} in column {column} was read as {reading}; if not, give {flag}"));
            }
        };
        decimals.push(match (evidence.shown.or(common), grid.separator) {
            (Some((mark, line)), _) => {
                match mark {
                    DecimalMark::Point => warn(evidence.either_with_comma, "thousands", "--decimal comma"),
                    DecimalMark::Comma => warn(evidence.either_with_point, "thousands", "--decimal point"),
                }
                Decimals::Shown(mark, line)
            }
            // Where a comma separates the cells, the point is the decimal mark.
            (None, Some(Separator::Comma)) => Decimals::LikelyPoint,
            // Semicolons are usual where the point separates thousands.
            (None, Some(Separator::Semicolon)) => Decimals::Unknown,
            (None, _) if evidence.suggests_thousands() => Decimals::Unknown,
            (None, separator) => {
                if separator != Some(Separator::Spaces) {
                    warn(evidence.either_with_point, "a decimal", "--decimal comma");
                }
                Decimals::LikelyPoint
            }
        });
    }
    decimals
}
