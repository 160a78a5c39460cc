//! Which decimal mark each column uses.
//!
//! `1,234` and `1.234` are numbers under both marks. Other values of the column settle them, or
//! failing that the other columns.

use crate::cell::{Mark, parse};
use crate::error::{Warnings, excerpt};
use crate::layout::Layout;
use crate::records::{Records, Separator};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Decimals {
    /// The mark, and the line that shows it.
    Shown(Mark, usize),
    /// Nothing shows the mark, so points are decimal and commas are ambiguous.
    Unknown,
}

/// The first line and text of each kind of value in a column.
#[derive(Clone, Default)]
struct Evidence<'a> {
    shown: Option<(Mark, usize)>,
    either_with_point: Option<(usize, &'a str)>,
    either_with_comma: Option<(usize, &'a str)>,
}

impl<'a> Evidence<'a> {
    fn add(&mut self, text: &'a str, line: usize) {
        let (point, comma) = (text.contains('.'), text.contains(','));
        let can_add = match self.shown {
            Some((Mark::Point, _)) => comma && self.either_with_comma.is_none(),
            Some((Mark::Comma, _)) => point && self.either_with_point.is_none(),
            None => point || comma,
        };
        if !can_add {
            return;
        }
        match (parse(text, Mark::Point), parse(text, Mark::Comma)) {
            (Some(_), None) => self.shown = self.shown.or(Some((Mark::Point, line))),
            (None, Some(_)) => self.shown = self.shown.or(Some((Mark::Comma, line))),
            (Some(_), Some(_)) if point => self.either_with_point = self.either_with_point.or(Some((line, text))),
            (Some(_), Some(_)) => self.either_with_comma = self.either_with_comma.or(Some((line, text))),
            (None, None) => {}
        }
    }
}

pub(crate) fn of_columns(records: &Records, layout: &Layout, warnings: &mut Warnings) -> Vec<Decimals> {
    let mut columns = vec![Evidence::default(); layout.width];
    for row in records.range(layout.rows.clone()) {
        for (evidence, text) in columns.iter_mut().zip(row.cells()) {
            evidence.add(text, row.line());
        }
    }
    let mut shown = columns.iter().filter_map(|evidence| evidence.shown);
    let common = shown.next().filter(|first| shown.all(|other| other.0 == first.0));

    let mut decimals = Vec::with_capacity(layout.width);
    for (column, evidence) in (1..).zip(&columns) {
        let shown = evidence.shown.or(common);
        let thousands = match shown {
            Some((Mark::Point, _)) => evidence.either_with_comma,
            Some((Mark::Comma, _)) => evidence.either_with_point,
            None => None,
        };
        if let Some((line, text)) = thousands {
            let message = format!(
                "{} in column {column} was read as thousands, because other values use the other decimal mark",
                excerpt(text)
            );
            warnings.add(line, message);
        }
        // Semicolons are usual where the point separates thousands.
        if shown.is_none()
            && records.separator == Separator::Semicolon
            && let Some((line, text)) = evidence.either_with_point
        {
            let message = format!(
                "{} in column {column} was read as a decimal; if the point marks thousands, remove it",
                excerpt(text)
            );
            warnings.add(line, message);
        }
        decimals.push(shown.map_or(Decimals::Unknown, |(mark, line)| Decimals::Shown(mark, line)));
    }
    decimals
}
