//! What the links carry besides their ends: a table's column, or the attribute of one name.

use fasi_table::Table;
use std::rc::Rc;

pub struct Column {
    pub name: String,
    pub cells: Cells,
}

pub enum Cells {
    /// The table has a row for each link.
    OfTable(Rc<Table>, usize),
    SparseValues(SparseValues),
}

/// An attribute's values, which only some links may have.
#[derive(Default)]
pub struct SparseValues {
    /// All of them, end to end.
    text: String,
    /// The links that have one, in order, each with where its value ends.
    ends: Vec<(u32, u32)>,
    /// What the other links have.
    pub default: Option<String>,
    /// The first link that was given two different values.
    pub repeated_at: Option<usize>,
}

impl SparseValues {
    /// Links must come in their order.
    pub fn push(&mut self, link: usize, value: &str) {
        if self.ends.last().is_some_and(|(last, _)| *last as usize == link) {
            if self.value(self.ends.len() - 1) != value {
                self.repeated_at.get_or_insert(link);
            }
        } else if !value.is_empty() {
            self.text.push_str(value);
            self.ends.push((link as u32, self.text.len() as u32));
        }
    }

    fn value(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before].1);
        &self.text[start as usize..self.ends[index].1 as usize]
    }

    fn get(&self, link: usize) -> Option<&str> {
        let index = match self.ends.get(link) {
            Some((owner, _)) if *owner as usize == link => Ok(link),
            _ => self.ends.binary_search_by_key(&link, |(owner, _)| *owner as usize),
        };
        index.ok().map(|index| self.value(index)).or(self.default.as_deref())
    }
}

impl Column {
    /// A link's value, if it has one.
    pub fn get(&self, link: usize) -> Option<&str> {
        match &self.cells {
            Cells::OfTable(table, column) => (!table.is_missing(link, *column)).then(|| table.text(link, *column)),
            Cells::SparseValues(listed) => listed.get(link),
        }
    }

    /// The values, each with how many of the links it stands for. A default comes once, however many take it.
    pub fn values(&self, links: usize) -> Box<dyn Iterator<Item = (&str, usize)> + '_> {
        match &self.cells {
            Cells::OfTable(..) => Box::new((0..links).filter_map(|link| Some((self.get(link)?, 1)))),
            Cells::SparseValues(listed) => {
                let others = links - listed.ends.len();
                let default = listed.default.as_deref().filter(|_| others > 0).map(|value| (value, others));
                Box::new((0..listed.ends.len()).map(|index| (listed.value(index), 1)).chain(default))
            }
        }
    }

    /// Its number in its table, from 1.
    pub fn position(&self) -> Option<usize> {
        match &self.cells {
            Cells::OfTable(_, column) => Some(column + 1),
            Cells::SparseValues(_) => None,
        }
    }
}

/// A number as people label a link with it: `5`, `2,5 km`, `$3` or `w=4`.
pub struct Quantity<'a> {
    digits: &'a str,
    /// What stands before the number, and after it.
    pub unit: [&'a str; 2],
}

impl<'a> Quantity<'a> {
    pub fn of(text: &'a str) -> Option<Quantity<'a>> {
        if text.parse::<f64>().is_ok_and(|number| !number.is_nan()) {
            return Some(Quantity { digits: text, unit: [""; 2] });
        }
        let is_in_number = |c: char| c.is_ascii_digit() || ".,:-".contains(c);
        let (before, rest) = text.split_at(text.find(|c: char| is_in_number(c) && c != ':')?);
        let (digits, after) = rest.split_at(rest.find(|c| !is_in_number(c)).unwrap_or(rest.len()));
        let unit = [before.trim(), after.trim()];
        let is_symbol = !unit[0].contains(|c: char| c.is_alphabetic() || c == '#');
        let is_key = unit[0].strip_suffix(['=', ':']).is_some_and(|key| key.trim().chars().all(char::is_alphabetic));
        // `e1` and `#1` are names, `5th Avenue` is a street, and `2024-01-31` is a date.
        let is_quantity = (is_symbol || is_key)
            && !unit[1].contains(|c: char| c.is_ascii_digit() || c.is_whitespace())
            && digits.contains(|c: char| c.is_ascii_digit())
            && !digits[1..].contains('-');
        is_quantity.then_some(Quantity { digits, unit })
    }

    /// It has none if it is damaged, or could be two numbers as `1,200` could.
    pub fn value(&self) -> Option<f64> {
        match self.digits.split_once(',') {
            None => self.digits.parse().ok(),
            Some((whole, fraction)) if fraction.len() != 3 => format!("{whole}.{fraction}").parse().ok(),
            Some(_) => None,
        }
    }

    /// Whether it is a speed or a bandwidth.
    pub fn is_rate(&self) -> bool {
        let unit = self.unit[1].to_ascii_lowercase();
        ["bps", "bit", "/s", "/h", "mph", "kph"].iter().any(|mark| unit.contains(mark))
    }
}
