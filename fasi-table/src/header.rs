//! Where the rows start, and what the lines above them are.

use crate::cell::{is_missing, is_number, resembles_number};
use crate::error::{Cause, Problem, Warnings, count};
use crate::records::{Record, Records, Separator};
use crate::shape::Shape;

/// The top of a table.
pub(crate) struct Top {
    pub(crate) names: Option<Vec<String>>,
    /// The index of the first record that is a row.
    pub(crate) first_row: usize,
}

pub(crate) fn find(records: &Records, shape: &Shape, warnings: &mut Warnings) -> Result<Top, Problem> {
    let finder = Finder { records, shape };
    let first_row = finder.first_row();
    let first = records.get(first_row);
    if !shape.fits(first) {
        return Err(finder.blame_width(first_row));
    }
    if let Some(names) = finder.numbers_as_names(first_row, warnings) {
        finder.skip_titles(first_row, warnings)?;
        return Ok(Top { names: Some(names), first_row: first_row + 1 });
    }

    let (index, names) = finder.names_above(first_row, warnings)?.unzip();
    finder.skip_titles(index.unwrap_or(first_row), warnings)?;
    let names = names.or_else(|| finder.names_in_comment(first_row));
    if names.is_none() {
        if !shape.is_sound(first) {
            return Err(Cause::DamagedFirstRow(first.excerpt()).at(first.line()));
        }
        finder.report_row_like_header(first_row, warnings);
    }
    Ok(Top { names, first_row })
}

struct Finder<'a> {
    records: &'a Records<'a>,
    shape: &'a Shape,
}

impl Finder<'_> {
    /// The first record that is surely data, extended upwards over any that may be.
    fn first_row(&self) -> usize {
        let Self { records, shape } = self;
        let mut first = (records.iter().position(|record| shape.is_data(record)))
            .or_else(|| records.iter().position(|record| record.count_numbers() > 0))
            .unwrap_or(0);
        while first > 0 && !self.has_quoted_numbers(first) && shape.may_be_row(records.get(first - 1)) {
            first -= 1;
        }
        first
    }

    fn below(&self, index: usize) -> Option<Record<'_>> {
        (index + 1 < self.records.len()).then(|| self.records.get(index + 1))
    }

    /// Whether all the record's numbers are in quotes, for no need, and none of the next row's.
    fn has_quoted_numbers(&self, index: usize) -> bool {
        let quoting = |record: Record, quoted: bool| {
            let mut numbers = record.cells().enumerate().filter(|(_, text)| is_number(text)).peekable();
            numbers.peek().is_some()
                && numbers.all(|(column, text)| record.is_quoted(column) == quoted && !text.contains(','))
        };
        quoting(self.records.get(index), true) && self.below(index).is_some_and(|row| quoting(row, false))
    }

    /// The names, if what looks like the first row shows itself to be a header.
    fn numbers_as_names(&self, index: usize, warnings: &mut Warnings) -> Option<Vec<String>> {
        let (record, below) = (self.records.get(index), self.below(index)?);
        let has_header = index > 0 && self.plain_names(self.records.get(index - 1)).is_some();
        if has_header {
            return None;
        }
        if !self.has_quoted_numbers(index) {
            let start = counts_up(record)?;
            let pandas = record.cell(0).is_empty() && start == 0 && below.cell(0) == "0";
            let years = is_year(start) && record.count_numbers() > 1 && !self.shape.is_sound(record);
            if !pandas && !years {
                return None;
            }
            warnings.add(record.line(), format!("{} was read as the header", record.excerpt()));
        }
        Some(owned(record))
    }

    /// Warns of a first row like `0,1,2` or `country,2019,2020` above rows of another kind.
    fn report_row_like_header(&self, index: usize, warnings: &mut Warnings) {
        let record = self.records.get(index);
        let (Some(start), Some(below)) = (counts_up(record), self.below(index)) else {
            return;
        };
        let mut integers_below = below.cells().filter_map(|text| text.parse::<u32>().ok());
        let suspect = if is_year(start) {
            !integers_below.any(is_year)
        } else {
            let numbers = record.count_numbers();
            start <= 1 && (numbers > 3 || (numbers > 1 && integers_below.next().is_none()))
        };
        if suspect {
            let message =
                format!("{} was read as data; if it is the header, put the names in double quotes", record.excerpt());
            warnings.add(record.line(), message);
        }
    }

    /// The index and names of the header above the first row, if there is one.
    fn names_above(&self, first_row: usize, warnings: &mut Warnings) -> Result<Option<(usize, Vec<String>)>, Problem> {
        let Self { records, shape } = self;
        let mut candidates = (0..first_row).rev().filter(|&index| !is_rule(records.get(index)));
        let Some(index) = candidates.next() else {
            return Ok(None);
        };
        let record = records.get(index);
        let upper = candidates.next().and_then(|index| Some((index, self.names(records.get(index))?)));

        let is_header = |upper: Record| upper.touches(record) && upper.count_numbers() == 0;
        let is_under_header = upper.as_ref().is_some_and(|(upper, _)| is_header(records.get(*upper)));
        if is_under_header && shape.fits(record) && record.cells().all(is_unit) {
            warnings.add(record.line(), format!("{} was skipped as a row of units", record.excerpt()));
            return Ok(upper);
        }
        let names = self.names(record);
        if let Some((upper, upper_names)) = upper {
            let upper = records.get(upper);
            if names.is_none() && !self.is_title(upper, &upper_names) && !shape.fits(record) {
                return Err(record.ragged(upper_names.len()));
            }
            if !self.is_title(upper, &upper_names) && (upper.touches(record) || names.is_none()) {
                let cause = Cause::TwoHeaders { text: record.excerpt(), above: upper.line() };
                return Err(cause.at(record.line()));
            }
        }
        if let Some(names) = names.or_else(|| self.names_after_row_names(record, first_row, warnings)) {
            return Ok(Some((index, names)));
        }
        let has_several_names = record.cells().filter(|text| !text.is_empty()).count() > 1;
        if has_several_names && records.separator != Separator::Spaces && record.touches(records.get(index + 1)) {
            let cause = Cause::HeaderWidth { text: record.excerpt(), found: record.filled(), width: shape.filled };
            return Err(cause.at(record.line()));
        }
        Ok(None)
    }

    /// Whether a line that has one name for each column still reads more like a title.
    fn is_title(&self, record: Record, names: &[String]) -> bool {
        let is_prose = self.records.separator == Separator::Spaces || names.len() == 1;
        let text = record.text().trim();
        record.count_numbers() > 0
            || names.iter().any(|name| name.is_empty() || name.contains([':', '=']) || resembles_number(name))
            || if is_prose {
                text.starts_with(char::is_uppercase) && (names.len() == 1 || text.contains(char::is_lowercase))
            } else {
                text.contains(", ") && names.iter().any(|name| name.contains(' '))
            }
    }

    /// The record's cells, if there is one for each column and it is not a padded title.
    fn plain_names(&self, record: Record) -> Option<Vec<String>> {
        let is_padded_title =
            record.cells().filter(|text| !text.is_empty()).count() == 1 && record.filled() < self.shape.filled;
        (self.shape.fits(record) && !is_padded_title).then(|| owned(record))
    }

    /// One name for each column, however the line separates them.
    fn names(&self, record: Record) -> Option<Vec<String>> {
        let is_delimited = !matches!(self.records.separator, Separator::Spaces | Separator::Tab);
        self.plain_names(record).or_else(|| {
            if is_delimited { self.without_label(owned(record)) } else { self.names_in_text(record.text()) }
        })
    }

    /// Drops a label such as `Data:` or `Columns:` that stands before the names.
    fn without_label(&self, mut names: Vec<String>) -> Option<Vec<String>> {
        if names.len() == self.shape.filled + 1 && names[0].ends_with(':') {
            names.remove(0);
        }
        (names.len() == self.shape.filled && !names.iter().any(|name| name.is_empty() || is_number(name)))
            .then_some(names)
    }

    fn names_in_text(&self, text: &str) -> Option<Vec<String>> {
        let split = |separator| {
            let records = Records::split(text, separator).ok()?;
            Some(owned(records.iter().next()?))
        };
        let words = || split(Separator::Spaces);
        let aligned = || {
            let parts = text.split('\t').flat_map(|part| part.split("  ")).map(str::trim);
            Some(parts.filter(|part| !part.is_empty()).map(str::to_owned).collect())
        };
        [split(self.records.separator), words(), words().map(join_units), aligned(), split(Separator::Comma)]
            .into_iter()
            .flatten()
            .find_map(|names| self.without_label(names))
    }

    /// NumPy and gnuplot write the header as the last comment above the rows.
    fn names_in_comment(&self, first_row: usize) -> Option<Vec<String>> {
        let line = self.records.get(first_row).line();
        let above = self.records.comments.iter().take_while(|(number, _)| *number < line);
        let (_, text) = above.filter(|(_, text)| text.contains(char::is_alphabetic)).last()?;
        // In `#,x,y` the marker is itself the first name.
        let records = Records::split(text, self.records.separator).ok()?;
        let record = records.iter().next()?;
        if record.cell(0).is_empty() && record.len() == self.shape.filled && record.count_numbers() == 0 {
            return Some(owned(record));
        }
        self.names_in_text(text)
    }

    /// R's `write.table` gives the column of row names no name.
    fn names_after_row_names(&self, record: Record, first_row: usize, warnings: &mut Warnings) -> Option<Vec<String>> {
        let Self { records, shape } = self;
        let rows = records.range(first_row..records.len());
        // Between commas, an extra cell may as well be the fraction of a number.
        let may_be_fraction = records.separator == Separator::Comma;
        let has_row_names = shape.numeric[0] > 0
            || rows.clone().all(|row| row.is_quoted(0))
            || (!may_be_fraction && rows.zip(1..).all(|(row, n)| row.cell(0).parse() == Ok(n)));
        let is_plain_title = record.len() == 1 && !record.is_quoted(0);
        if record.len() + 1 != shape.filled || !has_row_names || is_plain_title {
            return None;
        }
        warnings.add(record.line(), "the header is one name short, so column 1 was taken for row names");
        Some([String::new()].into_iter().chain(owned(record)).collect())
    }

    /// Skips the records before `end`, unless they hold a column of numbers.
    fn skip_titles(&self, end: usize, warnings: &mut Warnings) -> Result<(), Problem> {
        let mut titles = self.records.range(0..end).filter(|&record| !is_rule(record));
        let is_value = |record: Record| record.count_numbers() == record.filled();
        let mut pairs = titles.clone().zip(titles.clone().skip(1));
        if let Some((first, _)) = pairs.find(|&(a, b)| is_value(a) && is_value(b)) {
            return Err(Cause::NumbersAbove(first.excerpt()).at(first.line()));
        }
        if let Some(first) = titles.next() {
            let top = self.records.get(end);
            let message = format!(
                "skipped {} of text; the table starts at line {} with {}",
                count(titles.count() + 1, "line"),
                top.line(),
                top.excerpt()
            );
            warnings.add(first.line(), message);
        }
        Ok(())
    }

    /// The error for a first row of unusual width: its own, unless a header agrees with it.
    fn blame_width(&self, first_row: usize) -> Problem {
        let Self { records, shape } = self;
        let first = records.get(first_row);
        let has_header = first_row > 0 && records.get(first_row - 1).len() == first.len();
        match records.range(first_row..records.len()).find(|row| row.len() != first.len()) {
            Some(other) if has_header => other.ragged(first.len()),
            _ => first.ragged(shape.filled),
        }
    }
}

/// The cells as names, each on one line.
fn owned(record: Record) -> Vec<String> {
    record.cells().map(|name| name.replace(['\n', '\u{a0}'], " ")).collect()
}

/// `time`, `(s)` to `time (s)`.
fn join_units(words: Vec<String>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for word in words {
        match names.last_mut() {
            Some(name) if word.starts_with(['(', '[']) => *name = format!("{name} {word}"),
            _ => names.push(word),
        }
    }
    names
}

/// A line such as `-----  -----`, or the fence around a pasted Markdown block.
pub(crate) fn is_rule(record: Record) -> bool {
    let text = record.text();
    let is_drawn = ["---", "===", "___"].iter().any(|rule| text.contains(rule));
    (is_drawn && !text.contains(char::is_alphanumeric)) || text.starts_with("```")
}

fn is_unit(text: &str) -> bool {
    const SYMBOLS: &str = "- s ms us ns sec min h hr d day days yr year years m km cm mm um nm in ft \
        g kg mg t lb l L ml mL mol M mM K C F deg rad Hz kHz MHz GHz rpm N kN Nm Pa hPa kPa MPa GPa \
        bar mbar psi atm J kJ MJ eV keV W kW MW kWh V mV kV A mA ohm Ohm T dB ppm ppb counts a.u. \
        m2 m3 USD EUR";
    is_missing(text)
        || text.starts_with(['(', '['])
        || (text.chars().count() <= 10 && text.contains(['/', '%', '°', 'µ', 'μ', '²', '³', '^', 'Ω', '$', '€', '£']))
        || SYMBOLS.split(' ').any(|symbol| symbol == text)
}

/// The first of the record's numbers, if they are integers that rise by one.
fn counts_up(record: Record) -> Option<u32> {
    let mut numbers = record.cells().filter(|text| is_number(text)).map(|text| text.parse::<u32>().ok());
    let start = numbers.next()??;
    numbers.zip(1..).all(|(number, step)| number.is_some() && number == start.checked_add(step)).then_some(start)
}

fn is_year(number: u32) -> bool {
    (1800..=2100).contains(&number)
}
