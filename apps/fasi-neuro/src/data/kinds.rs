//! Whether a column holds numbers, words or IDs.

use super::Data;
use fasi_core::Error;
use fasi_table::{ColumnKind, excerpt};
use std::collections::{HashMap, HashSet};

/// A column with more different amounts than this holds measurements, and not codes.
const MOST_CODES: usize = 20;
/// So many values such as `1st` and `2nd`, which share no unit, are words.
const MOST_RANKS: usize = 12;
/// Amounts and dates are written in a few ways, and hashes and addresses in many.
const MOST_SHAPES: usize = 8;
/// The first are IDs by their name alone. The others also name measurements, as in `price index` and `no of rooms`.
const ID_WORDS: [&str; 3] = ["id", "serial", "unnamed"];
const POSSIBLE_ID_WORDS: [&str; 6] = ["index", "idx", "key", "no", "nr", "row"];

fn is_nearly_all(count: usize, total: usize) -> bool {
    10 * count >= 9 * total
}

/// The text with `0` for each run of digits, and `a` for each run of letters.
fn shape(text: &str) -> String {
    let class = |c: char| match c {
        '0'..='9' => '0',
        _ if c.is_alphabetic() => 'a',
        _ => c,
    };
    let mut shape: Vec<char> = text.chars().map(class).collect();
    shape.dedup();
    shape.into_iter().collect()
}

/// Whether different numbers look given out and not measured: they fill their range, or are long and of one length.
fn are_serial(numbers: &[u64]) -> bool {
    let Some((least, most)) = numbers.iter().min().zip(numbers.iter().max()) else { return false };
    most - least < 2 * numbers.len() as u64 || *least >= 10_000 && least.ilog10() == most.ilog10()
}

/// Such as `USD 1.50`, `5 ft 3 in` or `3rd of May 2024`, but not `A1-7`.
fn are_compound_amounts(texts: &HashSet<&str>) -> bool {
    let mut counts = HashMap::<String, usize>::new();
    texts.iter().for_each(|text| *counts.entry(shape(text)).or_default() += 1);
    let is_compound = |shape: &str| {
        let is_code = shape.starts_with('a') && ![" ", "0.0", "0,0", "0:0"].iter().any(|part| shape.contains(part));
        shape.matches('0').count() > 1 && !is_code && !shape.contains(['_', '@'])
    };
    let compound: usize = counts.iter().filter(|(shape, _)| is_compound(shape)).map(|(_, count)| count).sum();
    let mut counts: Vec<usize> = counts.into_values().collect();
    counts.sort_unstable();
    2 * compound > texts.len() && is_nearly_all(counts.iter().rev().take(MOST_SHAPES).sum(), texts.len())
}

/// Such as `USD 150` or `80 sq ft`, but not `P150`, nor `Store 1` to `Store 40`.
fn are_worded_amounts(texts: &HashSet<&str>) -> bool {
    fn parts(text: &str) -> Option<(&str, u64, &str)> {
        let (before, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        Some((before, digits.parse().ok()?, after))
    }
    let parts: Vec<_> = texts.iter().filter_map(|text| parts(text)).collect();
    let mut counts = HashMap::<_, usize>::new();
    parts.iter().for_each(|(before, _, after)| *counts.entry((*before, *after)).or_default() += 1);
    let Some(((before, after), count)) = counts.into_iter().max_by_key(|(_, count)| *count) else { return false };
    let numbers: Vec<u64> = parts.iter().map(|(_, number, _)| *number).collect();
    let is_set_apart = !before.is_empty() && !before.ends_with(|c: char| c.is_alphabetic() || "-_#".contains(c));
    is_nearly_all(count, texts.len()) && (after.starts_with(' ') || is_set_apart && !are_serial(&numbers))
}

impl Data {
    fn present<'a>(&'a self, column: usize, rows: &'a [usize]) -> impl Iterator<Item = usize> + Clone + 'a {
        rows.iter().copied().filter(move |row| !self.table.is_missing(*row, column))
    }

    fn distinct(&self, column: usize, rows: impl Iterator<Item = usize>) -> HashSet<&str> {
        rows.map(|row| self.table.text(row, column)).collect()
    }

    /// Whether it is meant to hold numbers, dates or times. Its other cells are then mistakes, and not categories.
    pub(crate) fn is_numeric(&self, column: usize, rows: &[usize]) -> bool {
        let (amounts, words): (Vec<usize>, Vec<usize>) =
            self.present(column, rows).partition(|row| self.table.is_number(*row, column));
        if amounts.is_empty() {
            return false;
        }
        if is_nearly_all(amounts.len(), amounts.len() + words.len()) {
            return !self.holds_ranks(column, rows);
        }
        let [amounts, placeholders] = [amounts, words].map(|rows| self.distinct(column, rows.into_iter()).len());
        amounts > MOST_CODES && placeholders <= MOST_CODES.min(amounts / 4)
    }

    /// Whether its values are words or codes such as `4G`, among which `None` is a value too.
    pub(crate) fn has_words(&self, column: usize, rows: &[usize]) -> bool {
        !self.is_numeric(column, rows) || self.table.unit(column).is_some()
    }

    /// A few values that only begin with a number, such as `1st` and `2nd`, or `4` and `5more`.
    fn holds_ranks(&self, column: usize, rows: &[usize]) -> bool {
        let present = self.present(column, rows);
        let is_bare = |row: &usize| !self.table.text(*row, column).contains(char::is_alphabetic);
        !matches!(self.table.kind(column), ColumnKind::Date | ColumnKind::Time)
            && !is_nearly_all(present.clone().filter(is_bare).count(), present.clone().count())
            && self.distinct(column, present).len() <= MOST_RANKS
            && self.numbers(column, rows).is_err()
    }

    /// Refuses words that are really amounts or dates, in a form that is not read. They would be lost as IDs or categories.
    pub(crate) fn check_words(&self, column: usize, rows: &[usize], remedy: &str) -> Result<(), Error> {
        let texts = self.distinct(column, self.present(column, rows));
        if texts.len() <= MOST_CODES || !are_compound_amounts(&texts) && !are_worded_amounts(&texts) {
            return Ok(());
        }
        let mut present = self.present(column, rows);
        let first = present.clone().next();
        let row = present.find(|row| !self.table.is_number(*row, column)).or(first).expect("there are texts");
        Err(Error::input(format!(
            "{}:{}: column {} seems to hold amounts or dates, but {} is not read as one; write them as 1.5, 1.5 kg or 2024-01-31, {remedy}",
            self.file,
            self.table.line(row),
            excerpt(&self.name(column)),
            excerpt(self.table.text(row, column))
        )))
    }

    fn is_named(&self, column: usize, words: &[&str]) -> bool {
        let name = self.table.header().map_or("", |names| &names[column]);
        name.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word))
    }

    /// Whether its name is such as `id`, `patient_id` or `PassengerId`, and not `LIPID`.
    pub(crate) fn is_named_id(&self, column: usize) -> bool {
        let name = self.table.header().map_or("", |names| &names[column]);
        let stem = name.strip_suffix("Id").or(name.strip_suffix("ID"));
        self.is_named(column, &ID_WORDS) || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
    }

    /// Text that seldom recurs, or whole numbers that seldom do under such a name as `id`. With no name,
    /// those must be in the first column, and be long or count the rows.
    pub(crate) fn is_an_id(&self, column: usize, rows: &[usize]) -> bool {
        let texts = self.distinct(column, rows.iter().copied());
        if !self.is_numeric(column, rows) {
            return 2 * texts.len() > rows.len();
        }
        if !is_nearly_all(texts.len(), rows.len()) {
            return false;
        }
        let Some(numbers) = texts.iter().map(|text| text.parse::<u64>().ok()).collect::<Option<Vec<_>>>() else {
            return self.is_named_id(column) && texts.iter().any(|text| text.contains(char::is_alphabetic));
        };
        let name = self.table.header().map_or("", |names| &names[column]);
        let counts_rows = rows.iter().all(|row| {
            [*row, row + 1].map(|number| number.to_string()).contains(&self.table.text(*row, column).to_owned())
        });
        let is_unnamed_id = name.is_empty()
            && column == 0
            && self.table.width() > 2
            && (counts_rows || numbers.iter().all(|number| *number >= 1000));
        let may_be_id = name.ends_with("ID") || self.is_named(column, &POSSIBLE_ID_WORDS);
        self.is_named_id(column) || is_unnamed_id || may_be_id && texts.len() == rows.len() && are_serial(&numbers)
    }
}
