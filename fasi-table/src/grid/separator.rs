//! Which character separates the cells.
//!
//! The choice rests on where values appear, not on which split succeeds: a damaged file must
//! fail under its true separator instead of passing under another.

use std::collections::HashMap;

use super::{Grid, Origin, Record, Role, comment_text, split, split_line};
use crate::cell::number::is_number;
use crate::cell::{self, Kind};
use crate::error::{Cause, Problem, Warnings, excerpt};
use crate::limits::MAX_COLUMNS;
use crate::options::{DecimalMark, Header, Separator, TableOptions};

const DELIMITERS: [Separator; 4] = [Separator::Tab, Separator::Semicolon, Separator::Bar, Separator::Comma];
/// A longer text is judged by this much of its start, of its middle and of its end.
const SAMPLE_BYTES: usize = 32 << 10;

/// A grid, and whether each of its rows, such as `1,5`, could as well be one number.
pub(crate) struct Split<'a> {
    pub(crate) grid: Grid<'a>,
    pub(crate) may_be_one_column: bool,
}

/// Splits a table that has a column of values.
pub(crate) fn of_numbers<'a>(
    text: &'a str,
    options: &TableOptions,
    warnings: &mut Warnings,
) -> Result<Split<'a>, Problem> {
    let (text, separator) = declared(text, options)?;
    let lines = (1..).zip(text.lines()).filter(|(number, _)| !options.skips(*number));
    let commas = if separator.is_some() { Commas::Other } else { Commas::of(lines.clone(), options, warnings)? };
    let separator = match (separator, commas) {
        (Some(separator), _) => separator,
        // No row holds a semicolon, so each stays whole, even `1 234,5`.
        (None, Commas::Decimal) => Separator::Semicolon,
        (None, Commas::Separate | Commas::Either) => Separator::Comma,
        (None, Commas::Other) => {
            let sample = sample(text, options);
            let separator = by_values(&sample, options);
            if separator == Separator::Spaces {
                check_not_names_with_numbers(&sample, options)?;
            }
            separator
        }
    };
    Ok(Split { grid: split(text, separator, options)?, may_be_one_column: commas == Commas::Either })
}

/// Splits a table that may have no values, by the separator that gives the most lines of one width.
pub(crate) fn of_words<'a>(text: &'a str, options: &TableOptions) -> Result<Grid<'a>, Problem> {
    let (text, separator) = declared(text, options)?;
    let sample = sample(text, options);
    let count_alike = |separator| {
        let mut lines = HashMap::<usize, usize>::new();
        for grid in split(&sample, separator, &TableOptions::default()).iter() {
            let records =
                grid.iter().filter(|record| record.is_content() && record.filled() > 1 && !cuts_quotes(*record));
            records.for_each(|record| *lines.entry(record.len()).or_default() += 1);
        }
        lines.into_values().max().unwrap_or(0)
    };
    let detect = || {
        // Of equal counts, `max_by_key` keeps the last.
        let best = DELIMITERS.into_iter().rev().max_by_key(|separator| count_alike(*separator))?;
        let is_decimal = best == Separator::Comma && by_values(&sample, options) == Separator::Spaces && {
            let mut commas = sample.split_whitespace().filter(|word| word.contains(','));
            commas.all(is_number) && count_alike(Separator::Spaces) >= count_alike(best)
        };
        (2 * count_alike(best) > count_alike(Separator::Spaces) && !is_decimal).then_some(best)
    };
    split(text, separator.or_else(detect).unwrap_or(Separator::Spaces), options)
}

/// Whether the separator fell within a cell that is in quotes between spaces.
fn cuts_quotes(record: Record) -> bool {
    record
        .cells()
        .any(|cell| cell.origin == Origin::Bare && cell.text.contains(" \"") && cell.text.matches('"').count() % 2 == 1)
}

/// The separator that the user or Excel's `sep=;` line gives, and the text without that line's content.
fn declared<'a>(text: &'a str, options: &TableOptions) -> Result<(&'a str, Option<Separator>), Problem> {
    let line = text.lines().next().unwrap_or_default();
    let Some((_, value)) = line.trim_matches('"').split_once('=').filter(|(key, _)| key.eq_ignore_ascii_case("sep"))
    else {
        return Ok((text, options.separator));
    };
    let mut known = DELIMITERS.into_iter().chain([Separator::Spaces]);
    let named = known.find(|separator| value.as_bytes().first() == Some(&separator.byte()));
    let separator = options.separator.or(named).ok_or_else(|| Cause::UnknownSeparator(excerpt(line)).at(1))?;
    // The line's end stays, so that line numbers hold.
    Ok((&text[line.len()..], Some(separator)))
}

/// Whole lines from three places, since titles may outnumber the rows at the top and notes at the bottom.
fn sample(text: &str, options: &TableOptions) -> String {
    let first = match options.header {
        Some(Header::Line(line)) => line,
        _ => 1,
    };
    let lines = (1..).zip(text.split_inclusive('\n')).filter(|(number, _)| *number >= first && !options.skips(*number));
    let total: usize = lines.clone().map(|(_, line)| line.len()).sum();
    let windows = [0, total / 2, total.saturating_sub(SAMPLE_BYTES)];
    let mut sample = String::new();
    let mut start = 0;
    for (_, line) in lines {
        let end = start + line.len();
        if windows.iter().any(|window| start < window + SAMPLE_BYTES && end > *window) {
            sample.push_str(line);
        }
        start = end;
    }
    sample
}

/// How much of the sample one separator turns into the values of rows.
#[derive(Clone, Copy)]
struct Score {
    separator: Separator,
    rows: usize,
    digits: usize,
}

impl Score {
    fn of(sample: &str, separator: Separator) -> Self {
        let mut score = Self { separator, rows: 0, digits: 0 };
        let Ok(grid) = split(sample, separator, &TableOptions::default()) else {
            // A limit was passed, which the full split reports with its line.
            return Self { separator, rows: usize::MAX / 2, digits: usize::MAX };
        };
        let is_row = |record: &Record| {
            let is_split = record.len() > 1 || separator == Separator::Spaces;
            (record.is_content() || record.role() == Role::Marked)
                && is_split
                && record.has_value()
                && !cuts_quotes(*record)
        };
        let rows: Vec<Record> = grid.iter().filter(is_row).collect();
        for (index, row) in rows.iter().enumerate() {
            let neighbours = [index.checked_sub(1), Some(index + 1)].into_iter().filter_map(|other| rows.get(other?));
            let is_alone = neighbours.into_iter().all(|other| other.len() != row.len());
            // Prose and settings hold numbers too.
            let is_prose = row.is_setting() || (is_alone && 2 * row.count_values() <= row.count_filled());
            let values = row.cells().filter(|cell| cell.kind.is_value());
            let digits = values.flat_map(|cell| cell.text.bytes()).filter(u8::is_ascii_digit).count();
            score.rows += usize::from(!is_prose);
            score.digits += if is_prose { 1 } else { 16 * digits };
        }
        score
    }
}

fn by_values(sample: &str, options: &TableOptions) -> Separator {
    let spaces = Score::of(sample, Separator::Spaces);
    let best = DELIMITERS
        .into_iter()
        .rev() // Of equal scores, `max_by_key` keeps the last.
        .map(|separator| Score::of(sample, separator))
        .filter(|score| score.digits > 0 && (2 * score.rows > spaces.rows || score.digits >= spaces.digits))
        .max_by_key(|score| score.digits);
    let Some(best) = best else {
        return Separator::Spaces;
    };
    if best.digits >= spaces.digits && !(best.separator == Separator::Comma && has_decimal_commas(sample, options)) {
        return best.separator;
    }
    // Spaces find as much: either they do separate, or text cells hold numbers (`Route 66`).
    let needs_spaces = |line: &&str| {
        let mut cells = line.split(char::from(best.separator.byte())).map(str::trim);
        line.split_whitespace().all(is_number) && cells.any(|text| text.contains(' ') && !is_number(text))
    };
    let is_spaced = 2 * content(sample).filter(needs_spaces).count() >= best.rows.max(1);
    match best.separator {
        Separator::Tab | Separator::Comma if is_spaced => Separator::Spaces,
        Separator::Comma if has_decimal_commas(sample, options) => Separator::Spaces,
        separator => separator,
    }
}

/// Decides rows like `Oslo 1,5`: the commas are within numbers, and no header has one.
fn has_decimal_commas(sample: &str, options: &TableOptions) -> bool {
    let lines: Vec<&str> = content(sample).collect();
    let header = lines.iter().rev().skip_while(|line| !has_value(line)).find(|line| !has_value(line));
    let is_spaced = |line: &&&str| {
        let mut words = line.split_whitespace();
        words.clone().count() > 1 && words.all(|word| !word.contains(',') || is_number(word))
    };
    let rows = lines.iter().filter(|line| has_value(line) && line.contains(','));
    options.decimal != Some(DecimalMark::Point)
        && !header.is_some_and(|line| line.contains(',') && !line.contains(", "))
        && 2 * rows.clone().filter(is_spaced).count() > rows.count()
}

/// Refuses rows like `Route 66,5` with no header, which are a name and a number under either separator.
fn check_not_names_with_numbers(sample: &str, options: &TableOptions) -> Result<(), Problem> {
    let is_either = |line: &str| {
        line.split_once(',')
            .is_some_and(|(name, rest)| name.contains(char::is_alphabetic) && rest.trim().parse::<u64>().is_ok())
    };
    match content(sample).next() {
        Some(first) if options.decimal.is_none() && content(sample).all(is_either) => {
            Err(Cause::CommaOrColumns(excerpt(first)).into())
        }
        _ => Ok(()),
    }
}

fn has_value(line: &str) -> bool {
    cell::words(line).any(|word| Kind::of(word).is_value())
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && comment_text(line).is_none()
}

/// The lines that are no comments, and those that begin like `#12`.
fn content(text: &str) -> impl Iterator<Item = &str> {
    let is_numbered = |line: &str| matches!(line.as_bytes(), [b'#', b'0'..=b'9', ..]);
    text.lines().filter(move |line| is_content(line) || is_numbered(line))
}

/// What the commas mean in a file whose every row, like `1,5`, is also one number.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Commas {
    Decimal,
    Separate,
    /// Nothing in the file says.
    Either,
    /// It is not such a file.
    Other,
}

impl Commas {
    fn of<'a>(
        lines: impl Iterator<Item = (usize, &'a str)>,
        options: &TableOptions,
        warnings: &mut Warnings,
    ) -> Result<Self, Problem> {
        let commas = |line: &str| line.matches(',').count();
        let mut above = None;
        let mut first_row = None;
        let mut first_row_commas = None;
        let mut first_with_comma = None;
        let mut is_uneven = false;
        let mut has_leading_zero = false;
        let mut last_whole = None;
        let mut is_rising = true;
        for (number, line) in lines.map(|(number, line)| (number, line.trim())) {
            if is_content(line) && is_number(line) {
                first_row.get_or_insert(number);
                is_uneven |= *first_row_commas.get_or_insert(commas(line)) != commas(line);
                if let Some((whole, rest)) = line.split_once(',') {
                    let whole = whole.parse::<i64>().ok();
                    is_rising &= std::mem::replace(&mut last_whole, whole) < whole;
                    first_with_comma.get_or_insert((number, line));
                    has_leading_zero |= matches!(rest.as_bytes(), [b'0', b'0'..=b'9', ..]);
                }
            } else if is_content(line) && is_row_of_cells(line) {
                return Ok(Self::Other);
            } else if first_row_commas.is_none() && !line.is_empty() && !cell::is_missing(line) {
                // A comment says something only if it names two columns.
                let is_names = commas(line) > 0 && !cell::words(line).skip(1).any(is_number);
                if is_content(line) || (above.is_none() && is_names) {
                    above = Some((number, line));
                }
            }
        }
        let Some((number, line)) = first_with_comma else {
            return Ok(Self::Other);
        };
        if options.decimal == Some(DecimalMark::Comma) {
            return Ok(Self::Decimal);
        }
        let names = above.map(|(_, line)| split_line(comment_text(line).unwrap_or(line), Separator::Comma));
        // A title is set apart, or has the form of a setting. `Depth, m` could name one column or two.
        let is_one_name = above.is_some_and(|(at, line)| Some(at + 1) == first_row && !line.contains([':', '=']));
        let is_spaced = above.is_some_and(|(_, line)| line.contains(", "));
        let ask = || Err(Cause::CommaOrColumns(excerpt(line)).at(number));
        match names.map(|names| names.len()) {
            Some(2..) if !is_spaced => Ok(Self::Separate),
            Some(2..) if is_uneven || has_leading_zero => ask(),
            _ if options.decimal == Some(DecimalMark::Point) => {
                Ok(if is_uneven || has_leading_zero { Self::Decimal } else { Self::Separate })
            }
            Some(1) if is_one_name && (is_uneven || has_leading_zero) => Ok(Self::Decimal),
            // Under a title of one word, `x` and `y` in whole numbers look just the same.
            Some(1) if is_one_name && is_rising => ask(),
            Some(1) if is_one_name => {
                let message = format!("{} was read as one number; for two, give --separator comma", excerpt(line));
                warnings.add(number, message);
                Ok(Self::Decimal)
            }
            _ if has_leading_zero => Ok(Self::Decimal),
            _ if is_uneven => ask(),
            _ => Ok(Self::Either),
        }
    }
}

/// Whether a line that is not one number holds values as a row does, rather than as a title.
fn is_row_of_cells(line: &str) -> bool {
    let mut words = cell::words(line).take(MAX_COLUMNS);
    let is_value = |word: &str| Kind::of(word).is_value();
    let is_delimited = line.trim_end_matches(';').contains([';', '\t', '|']);
    words.clone().any(is_value) && (is_delimited || words.all(is_value))
}
