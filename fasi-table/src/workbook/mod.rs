//! The sheets of xlsx, xls and ods files, as grids.

mod size;

use std::io::Cursor;

use calamine::{Data, ExcelDateTime, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions, Xlsx};

use crate::error::{Cause, Problem, excerpt};
use crate::grid::{Grid, Origin};
use crate::layout::{self, Form};
use crate::limits::{MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS};
use crate::options::TableOptions;

const MAX_LISTED: usize = 50;

/// The name and the cells of the sheet that the user chose, or of the only one with a table.
pub(crate) fn read(bytes: &[u8], form: Form, options: &TableOptions) -> Result<(String, Grid<'static>), Problem> {
    let mut workbook = Workbook::open(bytes)?;
    let sheets = workbook.sheets.sheets_metadata().to_vec();
    let list = |wanted: &dyn Fn(usize) -> bool| {
        let listed = (0..sheets.len()).filter(|index| wanted(*index)).take(MAX_LISTED);
        listed.map(|index| format!("{} ({})", index + 1, excerpt(&sheets[index].name))).collect::<Vec<_>>().join(", ")
    };
    if let Some(wanted) = options.sheet.as_deref().map(str::trim) {
        let named = sheets.iter().find(|sheet| sheet.name.trim().to_lowercase() == wanted.to_lowercase());
        let numbered = || sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        let sheet = named.or_else(numbered);
        let sheet = sheet.ok_or_else(|| Cause::NoSuchSheet { wanted: excerpt(wanted), list: list(&|_| true) })?;
        return Ok((sheet.name.clone(), workbook.grid(&sheet.name, options)?));
    }

    let mut best = Vec::new();
    let mut best_standing = None;
    for (index, sheet) in sheets.iter().enumerate() {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let grid = workbook.grid(&sheet.name, options)?;
        let likeness = (layout::likeness(&grid, form), grid.len() > 0);
        if Some(likeness) > best_standing {
            best.clear();
            best_standing = Some(likeness);
        }
        if Some(likeness) == best_standing {
            best.push((index, grid));
        }
    }
    match best_standing {
        Some((Some(_), _)) if best.len() > 1 => {
            Err(Cause::SeveralSheets(list(&|sheet| best.iter().any(|(index, _)| *index == sheet))).into())
        }
        Some(_) => {
            let (index, grid) = best.swap_remove(0);
            Ok((sheets[index].name.clone(), grid))
        }
        None => Err(Cause::Empty.into()),
    }
}

struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    /// What the sheets so far have unpacked to. One string may be shared by a great many cells.
    bytes: usize,
    cells: usize,
}

struct FilledCell {
    row: u32,
    column: u32,
    text: String,
    origin: Origin,
}

fn damaged(error: impl std::fmt::Display) -> Cause {
    Cause::DamagedWorkbook(excerpt(&error.to_string()))
}

impl<'a> Workbook<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, Cause> {
        let file = || Cursor::new(bytes);
        let sheets = match size::check_archive(bytes)? {
            Some(size::Archive::Xlsx) => Sheets::Xlsx(Xlsx::new(file()).map_err(damaged)?),
            Some(size::Archive::Ods) => Sheets::Ods(Ods::new(file()).map_err(damaged)?),
            None => {
                let mut limits = XlsOptions::default();
                limits.max_cells = MAX_WORKBOOK_CELLS;
                Sheets::Xls(Xls::new_with_options(file(), limits).map_err(|error| match error {
                    XlsError::CellLimitExceeded { .. } => Cause::TooMany(MAX_WORKBOOK_CELLS, "cells"),
                    XlsError::Password => damaged(error),
                    _ => Cause::NotATable,
                })?)
            }
        };
        Ok(Self { sheets, bytes: 0, cells: 0 })
    }

    fn filled_cells(&mut self, sheet: &str) -> Result<Vec<FilledCell>, Cause> {
        let Self { sheets, bytes, cells } = self;
        let mut filled = Vec::new();
        let mut add = |(row, column): (u32, u32), data: &Data| {
            let Some((text, origin)) = text_of(data) else { return Ok(()) };
            *bytes += text.len();
            *cells += 1;
            filled.push(FilledCell { row, column, text, origin });
            match (*bytes > MAX_WORKBOOK_BYTES, *cells > MAX_WORKBOOK_CELLS) {
                (true, _) => Err(Cause::UnpacksTooLarge),
                (_, true) => Err(Cause::TooMany(MAX_WORKBOOK_CELLS, "cells")),
                _ => Ok(()),
            }
        };
        if let Sheets::Xlsx(xlsx) = sheets {
            // Cell by cell, since two cells in far corners would make a vast range.
            let mut reader = xlsx.worksheet_cells_reader(sheet).map_err(damaged)?;
            while let Some(cell) = reader.next_cell().map_err(damaged)? {
                add(cell.get_position(), &cell.get_value().clone().into())?;
            }
        } else {
            let range = sheets.worksheet_range(sheet).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            range
                .used_cells()
                .try_for_each(|(row, column, data)| add((top + row as u32, left + column as u32), data))?;
        }
        filled.sort_by_key(|cell| (cell.row, cell.column));
        filled.dedup_by_key(|cell| (cell.row, cell.column));
        Ok(filled)
    }

    /// A record for each row. Empty columns on the left are no part of it.
    fn grid(&mut self, sheet: &str, options: &TableOptions) -> Result<Grid<'static>, Problem> {
        let cells = self.filled_cells(sheet)?;
        let left = cells.iter().map(|cell| cell.column).min().unwrap_or(0);
        let rows = || cells.chunk_by(|a, b| a.row == b.row);
        self.cells += rows().map(|row| (row[row.len() - 1].column - left) as usize + 1 - row.len()).sum::<usize>();
        if self.cells > MAX_WORKBOOK_CELLS {
            return Err(Cause::TooMany(MAX_WORKBOOK_CELLS, "cells").into());
        }
        let mut grid = Grid::new("", None);
        let mut next_line = 1;
        for row in rows() {
            let line = row[0].row as usize + 1;
            // Two empty rows say all that more would.
            (next_line..line).take(2).for_each(|empty| grid.end_record(empty, 0..0, options));
            next_line = line + 1;
            if options.skips(line) {
                continue;
            }
            let mut next_column = left;
            for cell in row {
                (next_column..cell.column).try_for_each(|_| grid.push_cell("", Origin::Bare, line))?;
                grid.push_cell(&cell.text, cell.origin, line)?;
                next_column = cell.column + 1;
            }
            grid.end_record(line, 0..0, options);
        }
        Ok(grid)
    }
}

/// A cell as a text file would have it.
fn text_of(data: &Data) -> Option<(String, Origin)> {
    Some(match data {
        Data::Empty => return None,
        Data::Int(number) => (number.to_string(), Origin::Stored),
        Data::Float(number) if *number == 0.0 || (1e-5..1e16).contains(&number.abs()) => {
            (number.to_string(), Origin::Stored)
        }
        Data::Float(number) => (format!("{number:e}"), Origin::Stored),
        Data::DateTime(moment) => (moment_text(moment), Origin::Bare),
        // `PT12H00M01S`
        Data::DurationIso(text) => (text.replace(['P', 'T', 'S'], "").replace(['H', 'M'], ":"), Origin::Bare),
        other => (other.to_string(), Origin::Bare),
    })
}

fn moment_text(moment: &ExcelDateTime) -> String {
    let clock = |milliseconds: u64| {
        let seconds = milliseconds / 1000;
        let fraction = format!(".{:03}", milliseconds % 1000);
        let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
        format!("{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    };
    let days = moment.as_f64();
    // Spreadsheets have no dates before 1900 or after 9999, and show these.
    if !(0.0..2_958_466.0).contains(&days) {
        return "#NUM!".to_owned();
    }
    if moment.is_duration() || days < 1.0 {
        return clock((days * 86_400_000.0).round() as u64);
    }
    let (year, month, day, hours, minutes, seconds, milliseconds) = moment.to_ymd_hms_milli();
    let seconds = 3600 * u64::from(hours) + 60 * u64::from(minutes) + u64::from(seconds);
    match 1000 * seconds + u64::from(milliseconds) {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        time => format!("{year:04}-{month:02}-{day:02} {}", clock(time)),
    }
}
