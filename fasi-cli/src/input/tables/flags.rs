//! The flags that settle how a table is read. Every command that reads one has them.

use crate::failure::{Failure, bad_input};
use clap::Args;
use fasi_core::output::is_same_file;
use fasi_table::{DateOrder, DecimalMark, Header, Separator, TableOptions};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const HEADING: &str = "Reading tables (write FILE=VALUE for one file of several)";

#[derive(Args, Clone, Default)]
pub struct TableFlags {
    /// A workbook's sheet, by name or by number from 1
    #[arg(long, help_heading = HEADING, value_name = "NAME", value_parser = per_file(|name| Ok(name.to_owned())))]
    sheet: Vec<PerFile<String>>,
    /// Which block of rows, from 1, in a file that has several; or all of them, joined
    #[arg(long, help_heading = HEADING, value_name = "N|all", value_parser = per_file(block))]
    block: Vec<PerFile<Block>>,
    /// The line that names the columns, or none
    #[arg(long, help_heading = HEADING, value_name = "N|none", value_parser = per_file(header))]
    header_line: Vec<PerFile<Header>>,
    /// The header has no name for the first column, in this file or in all
    #[arg(long, help_heading = HEADING, value_name = "FILE", require_equals = true, num_args = 0..=1, default_missing_value = "", value_parser = file_or_all)]
    row_names: Vec<PerFile<()>>,
    /// What stands between cells: comma, semicolon, tab, bar, space, or aligned for two spaces or more
    #[arg(long, help_heading = HEADING, value_name = "NAME", value_parser = per_file(separator))]
    separator: Vec<PerFile<Separator>>,
    /// The decimal mark; the other one separates thousands
    #[arg(long, help_heading = HEADING, value_name = "point|comma", value_parser = per_file(decimal))]
    decimal: Vec<PerFile<DecimalMark>>,
    /// Whether 01/02/2024 begins with its day or its month
    #[arg(long, help_heading = HEADING, value_name = "dmy|mdy", value_parser = per_file(date_order))]
    date_order: Vec<PerFile<DateOrder>>,
    /// Lines to leave out, as in 2,10-12,90-
    #[arg(long, help_heading = HEADING, value_name = "LINES", value_parser = per_file(lines))]
    skip_lines: Vec<PerFile<Vec<RangeInclusive<usize>>>>,
    /// Lines that are rows, though they look like totals or comments, or stop short
    #[arg(long, help_heading = HEADING, value_name = "LINES", value_parser = per_file(lines))]
    keep_lines: Vec<PerFile<Vec<RangeInclusive<usize>>>>,
}

#[derive(Clone, Copy)]
enum Block {
    Number(usize),
    All,
}

/// A flag's value, for one file or for all.
#[derive(Clone)]
struct PerFile<V> {
    file: Option<PathBuf>,
    value: V,
}

impl TableFlags {
    /// The options for a file: those given for all files, and then those given for it by name.
    pub fn options_for(&self, file: &Path) -> TableOptions {
        self.apply(self.apply(TableOptions::default(), None), Some(file))
    }

    /// The options for a file, from only those flags that name it.
    pub fn options_naming(&self, file: &Path) -> TableOptions {
        self.apply(TableOptions::default(), Some(file))
    }

    /// Refuses a flag that names a file which the command does not read.
    pub fn check_files(&self, read: &[&Path]) -> Result<(), Failure> {
        fn files<V>(flag: &[PerFile<V>]) -> impl Iterator<Item = &Path> {
            flag.iter().filter_map(|given| given.file.as_deref())
        }
        let mut named = files(&self.sheet)
            .chain(files(&self.block))
            .chain(files(&self.header_line))
            .chain(files(&self.row_names))
            .chain(files(&self.separator))
            .chain(files(&self.decimal))
            .chain(files(&self.date_order))
            .chain(files(&self.skip_lines))
            .chain(files(&self.keep_lines));
        match named.find(|file| !read.iter().any(|other| is_same_input(file, other))) {
            Some(file) => bad_input!("a flag names {}, but this command reads no such table", file.display()),
            None => Ok(()),
        }
    }

    fn apply(&self, options: TableOptions, file: Option<&Path>) -> TableOptions {
        let options = values(&self.sheet, file).fold(options, TableOptions::sheet);
        let options = values(&self.block, file).fold(options, |options, block| match block {
            Block::Number(number) => options.block(number),
            Block::All => options.all_blocks(),
        });
        let options = values(&self.row_names, file).fold(options, |options, ()| options.row_names());
        let options = values(&self.header_line, file).fold(options, TableOptions::header_line);
        let options = values(&self.separator, file).fold(options, TableOptions::separator);
        let options = values(&self.decimal, file).fold(options, TableOptions::decimal);
        let options = values(&self.date_order, file).fold(options, TableOptions::date_order);
        let options = values(&self.skip_lines, file).flatten().fold(options, TableOptions::skip_lines);
        values(&self.keep_lines, file).flatten().fold(options, TableOptions::keep_lines)
    }
}

/// The values that were given for this file, or with `None` those given for all.
fn values<V: Clone>(flag: &[PerFile<V>], file: Option<&Path>) -> impl Iterator<Item = V> {
    let applies = move |given: &&PerFile<V>| match (&given.file, file) {
        (Some(named), Some(file)) => is_same_input(named, file),
        (named, file) => named.is_none() && file.is_none(),
    };
    flag.iter().filter(applies).map(|given| given.value.clone())
}

/// A table may come from a pipe, which is not an ordinary file and so is known only by its path.
fn is_same_input(first: &Path, second: &Path) -> bool {
    first == second || is_same_file(first, second)
}

type Parsed<V> = Result<V, &'static str>;

/// Parses `[FILE=]VALUE`. A sheet's name may hold `=` too, so the file is whichever prefix exists.
fn per_file<V>(parse: fn(&str) -> Parsed<V>) -> impl Fn(&str) -> Parsed<PerFile<V>> + Clone {
    move |text| {
        let mut splits = text.match_indices('=').map(|(at, _)| (Path::new(&text[..at]), &text[at + 1..]));
        match splits.find(|(file, _)| file.exists()) {
            Some((file, value)) => Ok(PerFile { file: Some(file.to_owned()), value: parse(value)? }),
            None => match parse(text) {
                Ok(value) => Ok(PerFile { file: None, value }),
                Err(_) if text.contains('=') => Err("there is no file of the name before `=`"),
                Err(cause) => Err(cause),
            },
        }
    }
}

fn ordinal(text: &str) -> Parsed<usize> {
    text.trim().parse().ok().filter(|number| *number > 0).ok_or("expected a number from 1")
}

fn file_or_all(text: &str) -> Parsed<PerFile<()>> {
    Ok(PerFile { file: (!text.is_empty()).then(|| text.into()), value: () })
}

fn block(text: &str) -> Parsed<Block> {
    if text.eq_ignore_ascii_case("all") {
        return Ok(Block::All);
    }
    ordinal(text).map(Block::Number).or(Err("expected a number from 1, or all"))
}

fn header(text: &str) -> Parsed<Header> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(Header::Absent);
    }
    ordinal(text).map(Header::Line).or(Err("expected a line's number from 1, or none"))
}

fn separator(text: &str) -> Parsed<Separator> {
    match text.to_lowercase().as_str() {
        "comma" | "," => Ok(Separator::Comma),
        "semicolon" | ";" => Ok(Separator::Semicolon),
        "tab" | "\t" | "\\t" => Ok(Separator::Tab),
        "bar" | "|" => Ok(Separator::Bar),
        "space" | " " => Ok(Separator::Spaces),
        "aligned" => Ok(Separator::Aligned),
        _ => Err("expected comma, semicolon, tab, bar, space or aligned"),
    }
}

fn decimal(text: &str) -> Parsed<DecimalMark> {
    match text.to_lowercase().as_str() {
        "point" | "." => Ok(DecimalMark::Point),
        "comma" | "," => Ok(DecimalMark::Comma),
        _ => Err("expected point or comma"),
    }
}

fn date_order(text: &str) -> Parsed<DateOrder> {
    match text.to_lowercase().as_str() {
        "dmy" => Ok(DateOrder::DayFirst),
        "mdy" => Ok(DateOrder::MonthFirst),
        _ => Err("expected dmy or mdy"),
    }
}

fn lines(text: &str) -> Parsed<Vec<RangeInclusive<usize>>> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let last = if last.trim().is_empty() { usize::MAX } else { ordinal(last).ok()? };
        Some(ordinal(first).ok()?..=last).filter(|range| !range.is_empty())
    };
    text.split(',').map(range).collect::<Option<_>>().ok_or("expected lines from 1, as in 2,10-12,90-")
}
