//! Tables that may hold no numbers. Nothing then tells a title from a row, so every record is a row or the header.

use crate::error::{Cause, Problem};
use crate::layout::Layout;
use crate::records::{Records, Separator};
use crate::separator::{DELIMITERS, content, declared};

const SAMPLE_ROWS: usize = 1000;

/// Splits by the declared separator, or by the first that the first line has.
pub(crate) fn split(text: &str) -> Result<Records<'_>, Problem> {
    let first = content(text).next().unwrap_or_default();
    let splits = |separator: &Separator| {
        Records::split(first, *separator).is_ok_and(|records| records.iter().any(|record| record.filled() > 1))
    };
    let (separator, length) =
        declared(text)?.unwrap_or_else(|| (DELIMITERS.into_iter().find(splits).unwrap_or(Separator::Spaces), 0));
    Records::split(&text[length..], separator)
}

pub(crate) fn layout(records: &Records, is_header: impl FnOnce(&[Vec<&str>]) -> bool) -> Result<Layout, Problem> {
    let width = records.iter().next().ok_or(Cause::Empty)?.filled();
    if let Some(record) = records.iter().find(|record| record.len() < width || record.filled() > width) {
        return Err(record.ragged(width));
    }
    let sample: Vec<Vec<&str>> =
        records.iter().take(SAMPLE_ROWS).map(|record| record.cells().take(width).collect()).collect();
    let header = is_header(&sample).then(|| sample[0].iter().map(|name| (*name).to_owned()).collect());
    let rows = usize::from(header.is_some())..records.len();
    if rows.is_empty() || width == 0 { Err(Cause::Empty.into()) } else { Ok(Layout { header, rows, width }) }
}

/// `2.0` as `2`, since a program that meets one gap writes a whole column of labels that way.
pub fn without_zero_fraction(label: &str) -> &str {
    let (whole, fraction) = label.split_once('.').unwrap_or((label, ""));
    if whole.parse::<i64>().is_ok() && fraction.bytes().all(|digit| digit == b'0') { whole } else { label }
}
