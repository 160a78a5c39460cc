//! What a row's label says about whether it is data.

use std::collections::HashMap;

use super::blocks::{self, Block};
use crate::cell::Kind;
use crate::grid::{Grid, Record, Role};

const TOTALS: &[&str] = &["total", "totals", "subtotal", "sum", "summe", "gesamt", "somme", "totale", "totaal", "suma"];
const MEANS: &[&str] = &["mean", "average", "avg", "median", "mittelwert", "moyenne"];
const FIGURES: &[&str] = &[
    "min",
    "minimum",
    "max",
    "maximum",
    "sd",
    "std",
    "stdev",
    "stddev",
    "se",
    "sem",
    "cv",
    "rsd",
    "count",
    "variance",
    "deviation",
    "dev",
    "range",
    "geomean",
    "ci",
];
const MAX_LABEL_BYTES: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    Total,
    Mean,
    /// `Total cost`, which may as well be a name like `Total protein`.
    TotalOf,
    /// `Max`, `SD` and the like, which are often names too.
    Figure,
    /// A word in a column of values.
    Misplaced,
    /// A cell is empty where most rows have a name, or their first value.
    Absent,
    /// It does not look like the labels above it.
    Odd,
    Ordinary,
}

impl Label {
    fn of_text(text: &str) -> Option<Label> {
        let words = || text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let is_in = |list: &[&str], word: &str| list.iter().any(|known| known.eq_ignore_ascii_case(word));
        if text.len() > MAX_LABEL_BYTES || text.contains('_') {
            return None;
        }
        let (first, last) = words().next().zip(words().next_back())?;

        match words().count() {
            1..=3 if is_in(TOTALS, last) => Some(Label::Total),
            2 | 3 if is_in(TOTALS, first) => Some(Label::TotalOf),
            1 if is_in(MEANS, first) => Some(Label::Mean),
            1 | 2 if is_in(FIGURES, first) || is_in(FIGURES, last) || is_in(MEANS, first) => Some(Label::Figure),
            _ => None,
        }
    }
}

/// Labels the rows of a block, from the top.
pub(super) struct Labels<'a> {
    block: &'a Block,
    has_mixed_names: bool,
    /// The first column and those of text, if most rows fill them.
    usually_filled: Vec<usize>,
    /// By column and text.
    uses: HashMap<(usize, &'a str), LabelUses>,
    seen: LabelStatistics,
}

#[derive(Default)]
struct LabelUses {
    count: usize,
    /// Whether two rows in a row have it, so that it names a group.
    is_repeated: bool,
}

/// What the labels of the data so far have in common.
#[derive(Default)]
struct LabelStatistics {
    rows: usize,
    with_digits: usize,
    recurring: usize,
    lengths: Option<(usize, usize)>,
}

/// The column and text of the row's first cell that is a word of a summary, or else of its first word.
fn label_cell(record: Record<'_>) -> Option<(usize, &str)> {
    let words = record
        .cells()
        .enumerate()
        .filter(|(column, cell)| cell.kind == Kind::Word || (*column == 0 && record.role() == Role::Marked));
    let mut words = words.map(|(column, cell)| (column, cell.text));
    words.clone().take(3).find(|(_, text)| Label::of_text(text).is_some()).or_else(|| words.next())
}

impl<'a> Labels<'a> {
    pub(super) fn of(grid: &'a Grid, block: &'a Block) -> Self {
        let mut uses = HashMap::<_, LabelUses>::new();
        let mut above = None;
        for label in block.records(grid).map(label_cell) {
            if let Some(uses) = label.map(|label| uses.entry(label).or_default()) {
                uses.count += 1;
                uses.is_repeated |= above == label;
            }
            above = label;
        }
        let shape = &block.shape;
        let is_usually_filled = |column: &usize| {
            3 * block.records(grid).filter(|row| row.cell(*column).kind == Kind::Empty).count() <= block.rows.len()
        };
        let labelling =
            (0..shape.width()).filter(|column| *column == shape.lead() || shape.columns[*column] == Kind::Word);
        let usually_filled = labelling.filter(is_usually_filled).collect();
        Self {
            block,
            usually_filled,
            has_mixed_names: blocks::has_mixed_names(grid, block),
            uses,
            seen: LabelStatistics::default(),
        }
    }

    /// Whether no other row has this row's label.
    pub(super) fn is_unique(&self, record: Record) -> bool {
        label_cell(record).is_some_and(|label| self.uses[&label].count == 1)
    }

    /// Whether it leaves a cell empty in which most rows have a name, or their first value.
    pub(super) fn has_gap(&self, record: Record) -> bool {
        self.usually_filled.iter().any(|column| record.cell(*column).kind == Kind::Empty)
    }

    pub(super) fn is_misplaced(&self, record: Record) -> bool {
        self.block.shape.is_labelled(record) && !self.has_mixed_names
    }

    pub(super) fn label(&self, record: Record) -> Label {
        let plain = if self.has_gap(record) { Label::Absent } else { Label::Ordinary };
        let Some((column, text)) = label_cell(record) else { return plain };
        let LabelUses { count, is_repeated } = self.uses[&(column, text)];
        // A summary stands for at least two rows.
        let is_category = is_repeated || (count > 1 && 3 * count > self.block.rows.len());
        match Label::of_text(text).filter(|_| !is_category) {
            Some(label) => label,
            None if self.is_misplaced(record) => Label::Misplaced,
            None if !is_category && self.is_odd(text, count) => Label::Odd,
            None => plain,
        }
    }

    fn is_odd(&self, text: &str, uses: usize) -> bool {
        let LabelStatistics { rows, with_digits, recurring, lengths } = self.seen;
        let has_digit = text.contains(|c: char| c.is_ascii_digit());
        let has_other_length = lengths.is_some_and(|(least, most)| least == most && text.len().abs_diff(most) > 1);
        rows > 1
            && ((with_digits == rows && !has_digit)
                || (with_digits == 0 && has_other_length)
                || (recurring == rows && uses == 1))
    }

    /// Notes a row that is data.
    pub(super) fn add(&mut self, record: Record) {
        let Some((column, text)) = label_cell(record) else { return };
        let seen = &mut self.seen;
        seen.rows += 1;
        seen.with_digits += usize::from(text.contains(|c: char| c.is_ascii_digit()));
        seen.recurring += usize::from(self.uses[&(column, text)].count > 1);
        let (least, most) = seen.lengths.unwrap_or((text.len(), text.len()));
        seen.lengths = Some((least.min(text.len()), most.max(text.len())));
    }
}
