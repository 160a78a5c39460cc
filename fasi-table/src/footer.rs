//! Where the rows end: notes and totals below them.

use std::ops::Range;

use crate::cell::{self, Mark, is_number, resembles_number};
use crate::error::{Cause, Problem, Warnings, count};
use crate::header::is_rule;
use crate::records::{Record, Records};
use crate::shape::Shape;

const SUMMARY_LABELS: &[&str] = &[
    "total",
    "totals",
    "subtotal",
    "grand total",
    "sum",
    "mean",
    "average",
    "avg",
    "median",
    "summe",
    "gesamt",
    "mittelwert",
    "somme",
    "moyenne",
    "totale",
    "totaal",
    "suma",
];

/// The index past the last row. Text below it is skipped only if a gap sets it apart.
pub(crate) fn end_of_rows(records: &Records, shape: &Shape, first_row: usize, warnings: &mut Warnings) -> usize {
    let is_note = |record: Record| {
        let is_empty_row = shape.is_sound(record);
        let has_values = if shape.fits(record) {
            shape.may_be_row(record)
        } else {
            resembles_number(record.cell(0)) || 2 * record.count_numbers() >= record.filled()
        };
        // A lone word under a single column may be a damaged value.
        let is_lone_word = shape.filled == 1 && !record.text().trim().contains(' ');
        is_rule(record) || !(is_empty_row || has_values || is_lone_word)
    };
    let notes = records.range(first_row + 1..records.len()).rev().take_while(|&record| is_note(record)).count();
    let is_set_apart =
        |&index: &usize| is_rule(records.get(index)) || !records.get(index - 1).touches(records.get(index));
    let Some(end) = (records.len() - notes..records.len()).find(is_set_apart) else {
        return records.len();
    };
    let first = records.get(end);
    let message = format!(
        "skipped {} of text below the table, starting with {}",
        count(records.len() - end, "line"),
        first.excerpt()
    );
    warnings.add(first.line(), message);
    end
}

/// Stops a total from passing as data in the columns where it is a number like any other.
pub(crate) fn check_summaries(
    records: &Records,
    shape: &Shape,
    rows: Range<usize>,
    warnings: &mut Warnings,
) -> Result<(), Problem> {
    if rows.len() < 2 {
        return Ok(());
    }
    let (above, last) = (records.range(rows.start..rows.end - 1), records.get(rows.end - 1));
    // Labels that also come higher up are the values of a column.
    let mut labelled = records.range(rows.clone()).skip_while(|&row| !has_summary_label(row));
    if has_summary_label(last)
        && let Some(first) = labelled.next()
        && first.line() != records.get(rows.start).line()
        && labelled.all(has_summary_label)
    {
        return Err(Cause::Summary(first.excerpt()).at(first.line()));
    }

    let label = last.cell(0);
    let is_misplaced = shape.numeric[0] == 0 && !resembles_number(label) && !cell::is_missing(label);
    if is_misplaced && shape.filled > 1 && last.filled() == 1 {
        return Err(Cause::Summary(last.excerpt()).at(last.line()));
    }
    let value = |text| cell::parse(text, Mark::Point).or_else(|| cell::parse(text, Mark::Comma));
    let is_sum = |(column, total): (usize, f64)| {
        let sum: f64 = above.clone().filter_map(|row| value(row.cell(column))).sum();
        total != 0.0 && (sum - total).abs() <= 1e-6 * total.abs()
    };
    let mut totals = last.cells().enumerate().filter_map(|(column, text)| Some((column, value(text)?))).peekable();
    let adds_up = !is_number(label) && above.len() > 2 && totals.peek().is_some() && totals.all(is_sum);
    if adds_up || (is_misplaced && shape.filled > 1) {
        let message = format!("{} was read as data but may be a total; if so, start the line with #", last.excerpt());
        warnings.add(last.line(), message);
    }
    Ok(())
}

fn has_summary_label(record: Record) -> bool {
    let label = record.cells().find(|text| !text.is_empty()).unwrap_or_default().trim_end_matches(':');
    SUMMARY_LABELS.iter().any(|word| label.eq_ignore_ascii_case(word))
}
