//! What the rows of a block look like.

use crate::cell::number::is_number;
use crate::cell::{self, Kind};
use crate::grid::{Record, Role};

#[derive(Debug, Clone)]
pub(crate) struct Shape {
    /// What most cells of each column hold: a kind of value, [`Kind::Word`], or [`Kind::Empty`] if nothing says.
    pub(crate) columns: Vec<Kind>,
    /// The fewest cells that any row has room for.
    pub(crate) room: usize,
}

/// How a record's cells stand to the columns of values.
#[derive(Default, Clone, Copy)]
pub(crate) struct Agreement {
    /// Values of the column's kind.
    pub(crate) matches: usize,
    pub(crate) words: usize,
    /// Damaged values, and those of another kind.
    pub(crate) strays: usize,
}

#[derive(Default, Clone)]
struct KindCounts {
    numbers: usize,
    quantities: usize,
    date_times: usize,
    words: usize,
    damaged: usize,
    /// The stretches of values, between words.
    stretches: usize,
    is_in_stretch: bool,
}

impl KindCounts {
    fn add(&mut self, kind: Kind) {
        match kind {
            Kind::Empty | Kind::Neutral => return,
            Kind::Damaged => return self.damaged += 1,
            Kind::Number => self.numbers += 1,
            Kind::Quantity => self.quantities += 1,
            Kind::DateTime => self.date_times += 1,
            Kind::Word => self.words += 1,
        }
        self.stretches += usize::from(kind.is_value() && !self.is_in_stretch);
        self.is_in_stretch = kind.is_value();
    }

    /// `may_have_settings` is whether the records that begin with a word could be settings, which may outnumber the rows.
    fn kind(&self, may_have_settings: bool) -> Kind {
        let values = self.numbers + self.quantities + self.date_times;
        let is_unbroken = may_have_settings && values > 1 && self.stretches == 1 && self.is_in_stretch;
        if values == 0 || (values < self.words && !is_unbroken) {
            return if self.words + self.damaged > 0 { Kind::Word } else { Kind::Empty };
        }
        let counts =
            [(self.quantities, Kind::Quantity), (self.date_times, Kind::DateTime), (self.numbers, Kind::Number)];
        counts.into_iter().max_by_key(|(count, _)| *count).map_or(Kind::Number, |(_, kind)| kind)
    }
}

impl Shape {
    pub(crate) fn of<'a>(rows: impl Iterator<Item = Record<'a>>) -> Self {
        let mut counts_by_column = Vec::<KindCounts>::new();
        let mut room = usize::MAX;
        let mut has_marked = false;
        let mut may_have_settings = true;
        for row in rows {
            counts_by_column.resize(counts_by_column.len().max(row.filled()), KindCounts::default());
            counts_by_column.iter_mut().zip(row.kinds()).for_each(|(counts, kind)| counts.add(kind));
            room = room.min(row.room());
            may_have_settings &=
                row.count_filled() <= 2 || row.kinds().find(|kind| *kind != Kind::Empty) != Some(Kind::Word);
            has_marked |= row.role() == Role::Marked;
        }
        let mut columns: Vec<Kind> = counts_by_column.iter().map(|counts| counts.kind(may_have_settings)).collect();
        // Every name is like `#12`.
        if has_marked && columns[0] == Kind::Empty {
            columns[0] = Kind::Word;
        }
        Self { columns, room }
    }

    /// The columns up to the last that holds anything.
    pub(crate) fn width(&self) -> usize {
        self.columns.len()
    }

    /// Whether the record has this width, give or take trailing separators.
    pub(crate) fn fits(&self, record: Record) -> bool {
        record.room() >= self.width() && record.filled() <= self.room
    }

    pub(crate) fn value_columns(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.width()).filter(|column| self.columns[*column].is_value())
    }

    pub(crate) fn count_text_columns(&self) -> usize {
        self.columns.iter().filter(|kind| **kind == Kind::Word).count()
    }

    /// The first column that says anything, where a line's label would stand.
    pub(crate) fn lead(&self) -> usize {
        self.columns.iter().position(|kind| *kind != Kind::Empty).unwrap_or(0)
    }

    pub(crate) fn leads_with_values(&self) -> bool {
        self.columns.get(self.lead()).is_some_and(|kind| kind.is_value())
    }

    pub(crate) fn agreement(&self, record: Record) -> Agreement {
        self.agreement_of(record.kinds())
    }

    fn agreement_of(&self, kinds: impl Iterator<Item = Kind>) -> Agreement {
        let mut agreement = Agreement::default();
        for (&column, kind) in self.columns.iter().zip(kinds).filter(|(column, _)| column.is_value()) {
            match kind {
                Kind::Empty | Kind::Neutral => {}
                Kind::Word => agreement.words += 1,
                // Zero needs no unit.
                _ if kind == column || (column, kind) == (Kind::Quantity, Kind::Number) => agreement.matches += 1,
                _ => agreement.strays += 1,
            }
        }
        agreement
    }

    /// Whether it begins with a word where the rows begin with a value, as `Total,12` does below `1,5`.
    pub(crate) fn is_labelled(&self, record: Record) -> bool {
        let lead = self.lead();
        record.role() != Role::Kept
            && self.leads_with_values()
            && record.kinds().take(lead + 1).any(|kind| kind == Kind::Word)
    }

    /// Whether a record that is not among the rows may be one with a cell too many or too few, or another separator.
    pub(crate) fn may_be_damaged_row(&self, record: Record) -> bool {
        if record.is_setting() {
            return false;
        }
        let from_left = self.agreement(record);
        let from_right = || {
            let extra = record.filled().checked_sub(self.width())?;
            Some(self.agreement_of(record.kinds().skip(extra)).matches)
        };
        let text = record.text();
        let words = cell::words(&text);
        (from_left.matches > 0 && from_left.words == 0)
            || 2 * words.clone().filter(|word| is_number(word)).count() > words.count()
            // A name with a space or a comma in it pushes the values along.
            || (!self.leads_with_values() && from_right() == Some(self.value_columns().count()))
            // `about 1.5` in a single column.
            || (self.width() == 1 && record.filled() == 2 && record.cell(1).text.contains('.') && record.has_value())
    }
}
