//! Limits on size. Together they keep offsets within `u32` and memory within a few gigabytes.
//!
//! They leave room for a million groups of 25 rows and 4 columns.

pub(crate) const MAX_BYTES: usize = 1 << 30;
pub(crate) const MAX_LINES: usize = 30_000_000;
pub(crate) const MAX_COLUMNS: usize = 100_000;
pub(crate) const MAX_CELLS: usize = 150_000_000;
/// A quote that stays open for longer is ordinary text.
pub(crate) const MAX_QUOTED_BYTES: usize = 64 << 10;
/// Enough for any `f64` written out in full.
pub(crate) const MAX_NUMBER_BYTES: usize = 2000;
/// What a workbook may unpack to.
pub(crate) const MAX_WORKBOOK_BYTES: usize = 256 << 20;
/// Over all the sheets that are read. `calamine` takes far more memory for a cell than a text file does.
pub(crate) const MAX_WORKBOOK_CELLS: usize = 10_000_000;
