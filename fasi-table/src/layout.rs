//! Which records are the table's rows, checked so that none is lost unreported.

use std::ops::Range;

use crate::cell::is_number;
use crate::error::{Problem, Warnings, count};
use crate::records::Records;
use crate::shape::Shape;
use crate::{footer, header};

pub(crate) struct Layout {
    /// One name for each column.
    pub(crate) header: Option<Vec<String>>,
    /// Indices of records, each with at least `width` cells.
    pub(crate) rows: Range<usize>,
    pub(crate) width: usize,
}

impl Layout {
    pub(crate) fn of(records: &Records, warnings: &mut Warnings) -> Result<Self, Problem> {
        let shape = Shape::of(records)?;
        let header::Top { mut names, first_row } = header::find(records, &shape, warnings)?;
        let rows = first_row..footer::end_of_rows(records, &shape, first_row, warnings);
        footer::check_summaries(records, &shape, rows.clone(), warnings)?;

        let named = names.iter().flatten().enumerate().filter(|(_, name)| !name.is_empty());
        let named = named.last().map_or(0, |(last, _)| last + 1);
        let usual_rows = records.range(rows.clone()).filter(|row| row.len() == shape.len);
        let filled = usual_rows.map(|row| row.filled()).max().unwrap_or(shape.filled);
        let width = names.as_ref().map_or(filled, |names| filled.min(names.len()).max(named));
        if let Some(row) = records.range(rows.clone()).find(|row| row.len() < width || row.filled() > width) {
            return Err(row.ragged(width));
        }
        if let Some(names) = &mut names {
            names.truncate(width);
        }
        let layout = Self { header: names, rows, width };
        layout.report_possible_rows(records, &shape, warnings);
        Ok(layout)
    }

    /// Warns of lines that are not rows as read, but could have been meant as rows.
    fn report_possible_rows(&self, records: &Records, shape: &Shape, warnings: &mut Warnings) {
        let mut rows = records.range(self.rows.clone());
        let lines = records.get(self.rows.start).line()..records.get(self.rows.end - 1).line();

        let could_be_missing = |text: &str| self.width == 1 || !text.trim_matches(' ').is_empty();
        let mut blanks = records.blanks.iter().filter(|(line, text)| lines.contains(line) && could_be_missing(text));
        if let Some((line, _)) = blanks.next() {
            let message = format!(
                "skipped {} inside the table; write NA where a value is missing",
                count(blanks.count() + 1, "empty row")
            );
            warnings.add(*line, message);
        }

        // Only in a column of text can `#` be the start of a value, as in `#12` or `#ff0000`.
        let separator = char::from(records.separator.byte());
        let is_row =
            |text: &str| !text.starts_with(' ') && text.split(separator).skip(1).any(|cell| is_number(cell.trim()));
        let mut comments = records.comments.iter().filter(|(_, text)| shape.numeric[0] > 0 && is_row(text));
        if let Some((line, _)) = comments.next() {
            let message = format!(
                "skipped {} that could be data; to keep such a row, put its first cell in double quotes",
                count(comments.count() + 1, "comment")
            );
            warnings.add(*line, message);
        }

        let hides_rows =
            |text: &str| text.split_once('\n').is_some_and(|(line, _)| line.split(separator).skip(1).any(is_number));
        if let Some(row) = rows.find(|row| row.text().contains('\n') && row.cells().any(hides_rows)) {
            warnings.add(row.line(), "a quoted cell runs over lines that look like rows; check for a stray quote");
        }
    }
}
