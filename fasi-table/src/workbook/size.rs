//! Limits on what a small workbook may unpack to, checked before `calamine` allocates it.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::damaged;
use crate::error::Cause;
use crate::limits::{MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS};

pub(super) enum Archive {
    Xlsx,
    Ods,
}

/// What kind of archive it is, if it is one.
pub(super) fn check_archive(bytes: &[u8]) -> Result<Option<Archive>, Cause> {
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else {
        return Ok(None);
    };
    if archive.decompressed_size().is_some_and(|declared| declared > MAX_WORKBOOK_BYTES as u128) {
        return Err(Cause::UnpacksTooLarge);
    }
    // The declared sizes may be false.
    let mut room = MAX_WORKBOOK_BYTES as u64;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let size = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(damaged)?;
        room = room.checked_sub(size).ok_or(Cause::UnpacksTooLarge)?;
    }
    if let Ok(content) = archive.by_name("content.xml") {
        return check_repeats(BufReader::new(content)).map(|()| Some(Archive::Ods));
    }
    if archive.index_for_name("[Content_Types].xml").is_some() {
        Ok(Some(Archive::Xlsx))
    } else {
        Err(Cause::NotATable)
    }
}

/// An ods file may repeat a cell or a row any number of times.
fn check_repeats(content: impl BufRead) -> Result<(), Cause> {
    let repeats = |element: &BytesStart, name: &str| {
        let value = element.try_get_attribute(name).ok().flatten();
        value.and_then(|attribute| attribute.value.parse::<u64>().ok()).unwrap_or(1)
    };
    let mut reader = quick_xml::Reader::from_reader(content);
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let mut sheet = Extent::default();
    let mut cells_of_other_sheets = 0_u64;
    let mut bytes = 0_u64;
    let mut cell = None;
    loop {
        buffer.clear();
        let position = reader.buffer_position();
        match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(()),
            Event::Start(element) => match element.name().as_ref() {
                "table:table" => {
                    cells_of_other_sheets = cells_of_other_sheets.saturating_add(std::mem::take(&mut sheet).cells())
                }
                "table:table-row" => sheet.start_row(repeats(&element, "table:number-rows-repeated")),
                "table:table-cell" | "table:covered-table-cell" => {
                    let copies = repeats(&element, "table:number-columns-repeated");
                    let is_filled = element.contains("value") || element.contains("formula");
                    sheet.add_cells(copies, is_filled);
                    cell = is_filled.then_some((position, copies.saturating_mul(sheet.row_repeats)));
                }
                "text:s" => {
                    let copies = cell.map_or(1, |(_, copies)| copies);
                    bytes = bytes.saturating_add(repeats(&element, "text:c").saturating_mul(copies));
                }
                _ => {}
            },
            Event::End(element) if element.name().as_ref().ends_with("table-cell") => {
                let size = cell.take().map_or(0, |(start, copies)| (position - start).saturating_mul(copies));
                bytes = bytes.saturating_add(size);
            }
            _ => {}
        }
        if cells_of_other_sheets.saturating_add(sheet.cells()) > MAX_WORKBOOK_CELLS as u64 {
            return Err(Cause::TooMany(MAX_WORKBOOK_CELLS, "cells"));
        }
        if bytes > MAX_WORKBOOK_BYTES as u64 {
            return Err(Cause::UnpacksTooLarge);
        }
    }
}

/// The rectangle from a sheet's corner to its last filled row and column.
#[derive(Default)]
struct Extent {
    row: u64,
    row_repeats: u64,
    column: u64,
    rows: u64,
    columns: u64,
}

impl Extent {
    fn start_row(&mut self, repeats: u64) {
        self.row = self.row.saturating_add(repeats);
        self.row_repeats = repeats;
        self.column = 0;
    }

    fn add_cells(&mut self, copies: u64, is_filled: bool) {
        self.column = self.column.saturating_add(copies);
        if is_filled {
            self.rows = self.row;
            self.columns = self.columns.max(self.column);
        }
    }

    fn cells(&self) -> u64 {
        self.rows.saturating_mul(self.columns)
    }
}
