//! Which character separates the cells.
//!
//! The choice rests on where numbers appear, not on which split succeeds: a damaged file must
//! fail under its true separator instead of passing under another.

use crate::cell::{self, is_number};
use crate::error::{Cause, Problem, Warnings, excerpt};
use crate::limits::MAX_COLUMNS;
use crate::records::{Records, Separator, comment_text};

pub(crate) const DELIMITERS: [Separator; 4] = [Separator::Tab, Separator::Semicolon, Separator::Bar, Separator::Comma];
const SAMPLE_BYTES: usize = 64 << 10;

/// Splits the text by the separator that it declares or, failing that, shows.
pub(crate) fn split<'a>(text: &'a str, warnings: &mut Warnings) -> Result<Records<'a>, Problem> {
    match declared(text)? {
        // The declaration's line end stays, so that line numbers hold.
        Some((separator, length)) => Records::split(&text[length..], separator),
        None => Records::split(text, detect(text, warnings)?),
    }
}

/// The separator and length of Excel's `sep=;` line.
pub(crate) fn declared(text: &str) -> Result<Option<(Separator, usize)>, Problem> {
    let line = text.lines().next().unwrap_or_default();
    let Some((key, value)) = line.trim_matches('"').split_once('=') else {
        return Ok(None);
    };
    if !key.eq_ignore_ascii_case("sep") {
        return Ok(None);
    }
    let separator = DELIMITERS
        .into_iter()
        .chain([Separator::Spaces])
        .find(|separator| value.as_bytes().first() == Some(&separator.byte()))
        .ok_or_else(|| Cause::UnknownSeparator(excerpt(line)).at(1))?;
    Ok(Some((separator, line.len())))
}

/// How much of the sample one separator turns into numbers.
struct Score {
    separator: Separator,
    rows: usize,
    digits: usize,
}

impl Score {
    fn of(sample: &str, separator: Separator) -> Self {
        let mut score = Self { separator, rows: 0, digits: 0 };
        let Ok(records) = Records::split(sample, separator) else {
            // A limit was passed, which the full split reports with its line.
            return Self { separator, rows: usize::MAX / 2, digits: usize::MAX };
        };
        for record in records.iter() {
            let numbers = record.cells().filter(|text| is_number(text));
            let digits = numbers.flat_map(str::bytes).filter(u8::is_ascii_digit).count();
            if digits > 0 && (record.len() > 1 || separator == Separator::Spaces) {
                score.rows += 1;
                score.digits += digits;
            }
        }
        score
    }
}

fn detect(text: &str, warnings: &mut Warnings) -> Result<Separator, Problem> {
    if let Some(separator) = one_column_or_commas(text, warnings)? {
        return Ok(separator);
    }
    let sample = sample(text);
    let spaces = Score::of(sample, Separator::Spaces);
    let best = DELIMITERS
        .into_iter()
        .rev() // Of equal scores, `max_by_key` keeps the last.
        .map(|separator| Score::of(sample, separator))
        .filter(|score| score.rows > 0 && (2 * score.rows > spaces.rows || score.digits >= spaces.digits))
        .max_by_key(|score| score.digits);
    let Some(best) = best else {
        return Ok(Separator::Spaces);
    };
    if best.digits >= spaces.digits {
        return Ok(best.separator);
    }
    // Spaces find more: either they do separate, or text cells hold numbers (`Route 66`).
    let needs_spaces = |line: &str| {
        let mut cells = line.split(char::from(best.separator.byte())).map(str::trim);
        line.split_whitespace().all(is_number) && cells.any(|text| text.contains(' ') && !is_number(text))
    };
    Ok(match best.separator {
        Separator::Tab | Separator::Comma if content(sample).any(needs_spaces) => Separator::Spaces,
        Separator::Comma => commas_or_spaces(text, warnings),
        separator => separator,
    })
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && comment_text(line).is_none()
}

pub(crate) fn content(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| is_content(line))
}

/// The last lines of content, because titles may outnumber the rows at the top.
fn sample(text: &str) -> &str {
    let (mut length, mut content_length) = (0, 0);
    for line in text.split_inclusive('\n').rev() {
        length += line.len();
        content_length += if is_content(line) { line.len() } else { 0 };
        if content_length > SAMPLE_BYTES {
            break;
        }
    }
    &text[text.len() - length..]
}

/// Decides rows like `Oslo 1,5`: by the header if there is one.
fn commas_or_spaces(text: &str, warnings: &mut Warnings) -> Separator {
    let is_text = |line: &&str| !cell::words(line).any(is_number);
    let header = text.lines().rev().filter(|line| is_content(line)).skip_while(is_text).find(is_text);
    if header.is_some_and(|line| line.contains(',')) {
        return Separator::Comma;
    }
    let mut rows = (1..).zip(text.lines()).filter(|(_, line)| is_content(line) && line.contains(','));
    if header.is_none()
        && let Some((number, line)) = rows.next()
    {
        let message =
            format!("{} was split at spaces; if commas separate the cells, add a first line `sep=,`", excerpt(line));
        warnings.add(number, message);
    }
    Separator::Spaces
}

/// Whether a line that is not one number holds numbers as a row does, rather than as a title.
fn is_row_of_cells(line: &str) -> bool {
    let mut words = cell::words(line).take(MAX_COLUMNS);
    let is_delimited = line.trim_end_matches(';').contains([';', '\t', '|']);
    words.clone().any(is_number) && (is_delimited || words.all(is_number))
}

/// Decides files in which every row, like `1,5`, is also one number. `None` for other files.
fn one_column_or_commas(text: &str, warnings: &mut Warnings) -> Result<Option<Separator>, Problem> {
    let commas = |line: &str| line.matches(',').count();
    let mut above = None;
    let mut first_row_commas = None;
    let mut first_with_comma = None;
    let (mut uneven, mut leading_zero) = (false, false);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if is_content(line) && is_number(line) {
            uneven |= *first_row_commas.get_or_insert(commas(line)) != commas(line);
            if let Some((_, rest)) = line.split_once(',') {
                first_with_comma.get_or_insert((number, line));
                leading_zero |= matches!(rest.as_bytes(), [b'0', b'0'..=b'9', ..]);
            }
        } else if is_content(line) && is_row_of_cells(line) {
            return Ok(None);
        } else if first_row_commas.is_none() && !line.is_empty() && !cell::is_missing(line) {
            // A comment says something only if it names two columns.
            if is_content(line) || (above.is_none() && commas(line) > 0) {
                above = Some(line);
            }
        }
    }
    let Some((number, line)) = first_with_comma else {
        return Ok(None);
    };
    let text = excerpt(line);
    let names = above.and_then(|line| Records::split(comment_text(line).unwrap_or(line), Separator::Comma).ok());
    let names = names.and_then(|records| Some(records.iter().next()?.len()));
    if names.is_some_and(|names| names > 1) {
        // `Depth, m` over `1,5`: a program that wrote two columns would space both lines alike.
        if above.is_some_and(|line| line.contains(", ")) {
            warnings.add(
                number,
                format!("{text} was read as separate cells; if it is one number, put the header in double quotes"),
            );
        }
        Ok(Some(Separator::Comma))
    } else if names.is_some() || leading_zero {
        warnings.add(
            number,
            format!("{text} was read as one number; if commas separate the cells, add a first line `sep=,`"),
        );
        // No row holds a semicolon, so each stays whole, even `1 234,5`.
        Ok(Some(Separator::Semicolon))
    } else if uneven {
        Err(Cause::CommaOrColumns(text).at(number))
    } else {
        warnings.add(
            number,
            format!(
                "{text} was read as separate cells but could be one number; add a header line that names each column"
            ),
        );
        Ok(Some(Separator::Comma))
    }
}
