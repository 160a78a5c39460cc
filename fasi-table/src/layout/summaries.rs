//! Rows that summarise others, found by their arithmetic, their place and their label.
//!
//! A row is left out when its label and its arithmetic agree. When only one of them speaks, the user is asked.

use super::blocks::Block;
use super::labels::{Label, Labels};
use super::statistics::{ColumnStatistics, Totals, WrittenNumber};
use crate::cell::Kind;
use crate::error::{Cause, Problem, Warnings, count, line_list};
use crate::grid::{Grid, Record, Role};
use crate::options::DecimalMark;

/// The most lines that the figures below a table have.
const TAIL: usize = 12;
/// Arithmetic alone raises a doubt if ordinary data would agree with it more rarely than this.
const RARE: f64 = 0.003;
/// It confirms a label if that is rarer than this.
const UNLIKELY: f64 = 0.1;
/// How much rarer an agreement is in a row whose label stands out, and in one that is set apart.
const ODD_LABEL: f64 = 0.05;
const SET_APART: f64 = 0.1;
/// How much commoner it is for each column that does not agree.
const DISAGREEMENT: f64 = 20.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum RowKind {
    Data,
    Summary,
    /// A line below the rows that is not shaped like them.
    Note,
    MayBeSummary,
    /// It has a word where the rows have a value.
    MayBeLabel,
}

/// What a table's rows are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rows {
    Measurements,
    /// Links and the like: any word may be a name, and sums agree by design.
    Names,
    /// Variables and their bounds, of which one may well be called `mean` or `total`.
    Variables,
}

/// Leaves the summaries and notes out of the block, and gives the indices of the summaries.
pub(super) fn remove(
    grid: &Grid,
    block: &mut Block,
    marks: &[DecimalMark],
    rows: Rows,
    warnings: &mut Warnings,
) -> Result<Vec<usize>, Problem> {
    if !may_have_any(grid, block, marks) {
        return Ok(Vec::new());
    }
    let row_kinds = RowClassifier::new(grid, block, marks, rows).row_kinds();
    let with = |wanted: &[RowKind]| -> Vec<Record> {
        block
            .records(grid)
            .zip(&row_kinds)
            .filter(|(_, row_kind)| wanted.contains(row_kind))
            .map(|(row, _)| row)
            .collect()
    };
    let lines = |records: &[Record]| line_list(records.iter().map(|record| record.line()));
    let doubtful = with(&[RowKind::MayBeSummary, RowKind::MayBeLabel]);
    if let Some(first) = doubtful.first() {
        let text = first.excerpt();
        let lines = lines(&doubtful);
        let is_label =
            row_kinds.iter().find(|row_kind| matches!(row_kind, RowKind::MayBeSummary | RowKind::MayBeLabel));
        let cause = match is_label {
            Some(RowKind::MayBeLabel) => Cause::RowOrLabel { text, lines },
            _ => Cause::RowOrSummary { text, lines },
        };
        return Err(cause.at(first.line()));
    }
    let summaries = with(&[RowKind::Summary]);
    if let Some(first) = summaries.first() {
        let message = format!(
            "skipped {} of totals or averages, starting with {}; for data, give --keep-lines {}",
            count(summaries.len(), "row"),
            first.excerpt(),
            lines(&summaries)
        );
        warnings.add(first.line(), message);
    }
    let summaries = summaries.iter().map(|record| record.index).collect();
    let mut row_kinds = row_kinds.iter();
    block.rows.retain(|_| row_kinds.next() == Some(&RowKind::Data));
    Ok(summaries)
}

/// With no label and no gap, only the last row can be a summary, and in every column. So one column can rule it out.
fn may_have_any(grid: &Grid, block: &Block, marks: &[DecimalMark]) -> bool {
    let shape = &block.shape;
    let has_lead = |row: Record| row.kinds().nth(shape.lead()).is_some_and(|kind| kind != Kind::Empty);
    let Some(column) = shape.value_columns().find(|column| shape.columns[*column] != Kind::DateTime) else {
        return false;
    };
    let Some(last) = WrittenNumber::of(block.last(grid).cell(column), marks[column]) else { return true };
    if shape.count_text_columns() > 0 || !block.is_plain(grid) || !block.records(grid).all(has_lead) {
        return true;
    }
    let mut totals = Totals::default();
    let above = block.records(grid).take(block.rows.len() - 1);
    above
        .filter_map(|row| WrittenNumber::of(row.cell(column), marks[column]))
        .for_each(|written| totals.add(written.value));
    totals.as_sum(last).or(totals.as_mean(last)).is_some()
}

struct RowClassifier<'a> {
    grid: &'a Grid<'a>,
    block: &'a Block,
    marks: &'a [DecimalMark],
    rows: Rows,
    labels: Labels<'a>,
    /// The columns of numbers.
    columns: Vec<usize>,
    /// Of the data so far, and of the data since the last summary.
    whole: Vec<Totals>,
    part: Vec<Totals>,
    row_kinds: Vec<RowKind>,
}

/// How well a row's values agree with some arithmetic.
#[derive(Clone, Copy)]
struct Evidence {
    agreeing: usize,
    disagreeing: usize,
    chance: f64,
}

impl Evidence {
    fn of(chances: impl Iterator<Item = Option<f64>>) -> Self {
        chances.fold(Self { agreeing: 0, disagreeing: 0, chance: 1.0 }, |sum, chance| match chance {
            Some(chance) => Self { agreeing: sum.agreeing + 1, chance: sum.chance * chance, ..sum },
            None => Self { disagreeing: sum.disagreeing + 1, ..sum },
        })
    }

    fn holds(self) -> bool {
        self.agreeing > 0 && self.agreeing >= self.disagreeing
    }

    /// A total's row may have ratios and the like in most of its columns.
    fn confirms_total(self) -> bool {
        self.agreeing > 0 && (self.disagreeing == 0 || self.chance < UNLIKELY)
    }

    fn chance(self) -> f64 {
        if self.holds() { self.chance * DISAGREEMENT.powi(self.disagreeing as i32) } else { f64::INFINITY }
    }
}

impl<'a> RowClassifier<'a> {
    fn new(grid: &'a Grid, block: &'a Block, marks: &'a [DecimalMark], rows: Rows) -> Self {
        let shape = &block.shape;
        let columns: Vec<usize> = shape.value_columns().filter(|at| shape.columns[*at] != Kind::DateTime).collect();
        let totals = vec![Totals::default(); columns.len()];
        let labels = Labels::of(grid, block);
        Self { grid, block, marks, rows, labels, columns, whole: totals.clone(), part: totals, row_kinds: Vec::new() }
    }

    fn row(&self, position: usize) -> Record<'a> {
        self.grid.get(self.block.rows[position] as usize)
    }

    fn value(&self, record: Record, column: usize) -> Option<WrittenNumber> {
        Some(record.cell(column))
            .filter(|cell| cell.kind.is_value())
            .and_then(|cell| WrittenNumber::of(cell, self.marks[column]))
    }

    fn row_kinds(mut self) -> Vec<RowKind> {
        let mut values = Vec::new();
        let mut below_first = self.whole.clone();
        for position in 0..self.block.rows.len() {
            let record = self.row(position);
            values.clear();
            values.extend(self.columns.iter().map(|column| self.value(record, *column)));
            let is_free = record.role() != Role::Kept && position > 0;
            let row_kind = if is_free { self.judge(position, &values) } else { RowKind::Data };
            self.row_kinds.push(row_kind);
            if row_kind != RowKind::Data {
                self.part.fill(Totals::default());
                continue;
            }
            self.labels.add(record);
            for (place, written) in values.iter().enumerate().filter_map(|(place, value)| Some((place, (*value)?))) {
                self.whole[place].add(written.value);
                self.part[place].add(written.value);
                if position > 0 {
                    below_first[place].add(written.value);
                }
            }
        }
        self.judge_first(&below_first);
        self.doubt_heads_of_groups();
        self.doubt_rest_of_tail();
        self.row_kinds
    }

    /// The better evidence, of the rows since the last summary and of all the rows above.
    fn evidence(
        &self,
        values: &[Option<WrittenNumber>],
        test: impl Fn(&Totals, WrittenNumber) -> Option<f64>,
    ) -> Evidence {
        let of = |totals: &[Totals]| {
            Evidence::of(totals.iter().zip(values).filter_map(|(totals, value)| Some(test(totals, (*value)?))))
        };
        let [part, whole] = [of(&self.part), of(&self.whole)];
        if (part.agreeing, -part.chance) > (whole.agreeing, -whole.chance) { part } else { whole }
    }

    fn judge(&self, position: usize, values: &[Option<WrittenNumber>]) -> RowKind {
        let record = self.row(position);
        let left = self.block.rows.len() - position;
        let label = self.labels.label(record);
        let is_apart = !self.row(position - 1).touches(record);
        let follows_summary = self.row_kinds[position - 1] == RowKind::Summary;
        let is_misplaced = self.rows == Rows::Measurements && self.labels.is_misplaced(record);
        let is_plain = label == Label::Ordinary && !is_apart;
        let has_labels = self.block.shape.count_text_columns() > 0;
        if is_plain && !has_labels && left > 1 {
            return RowKind::Data;
        }

        let either = |totals: &Totals, written| {
            let mean = totals.as_mean(written).filter(|_| !is_plain || left <= 3);
            totals.as_sum(written).into_iter().chain(mean).reduce(f64::min)
        };
        let evidence = self.evidence(values, either);
        let is_figure = || {
            (left <= TAIL && self.is_figure(values, 0))
                || (follows_summary && self.is_figure(values, self.start_of_group()))
        };
        let stands_out = label != Label::Ordinary;
        let chance = evidence.chance()
            * if stands_out { ODD_LABEL } else { 1.0 }
            * if is_apart { SET_APART } else { 1.0 }
            * left as f64;
        let has_gap = record.count_filled() < self.row(position - 1).count_filled();
        match (self.rows, label) {
            (Rows::Names, Label::Total | Label::Mean) if has_gap && evidence.agreeing > 0 => RowKind::Summary,
            (Rows::Names, Label::Total | Label::Mean) if has_gap => RowKind::MayBeSummary,
            (Rows::Variables, Label::Total) if evidence.holds() && evidence.agreeing > 1 && evidence.chance < 1.0 => {
                RowKind::MayBeSummary
            }
            (Rows::Names | Rows::Variables, _) => RowKind::Data,
            (_, Label::Total) if evidence.confirms_total() => RowKind::Summary,
            (_, Label::TotalOf) if evidence.holds() && evidence.chance < UNLIKELY => RowKind::Summary,
            (_, Label::TotalOf) if evidence.agreeing > 0 && evidence.chance < 1.0 => RowKind::MayBeSummary,
            (_, Label::Mean) if evidence.holds() && evidence.chance < UNLIKELY => RowKind::Summary,
            (_, Label::Mean | Label::Figure)
                if (follows_summary || is_misplaced) && (evidence.holds() || is_figure()) =>
            {
                RowKind::Summary
            }
            (_, Label::Misplaced | Label::Odd)
                if follows_summary && (evidence.holds() || is_figure()) && left <= TAIL =>
            {
                RowKind::Summary
            }
            (_, Label::Misplaced) if chance < RARE => RowKind::Summary,
            _ if is_misplaced && self.is_note(position) => RowKind::Note,
            _ if left <= TAIL && self.is_scattered_note(position) => RowKind::Note,
            (_, Label::Misplaced) => RowKind::MayBeLabel,
            _ if is_misplaced => RowKind::MayBeSummary,
            (_, Label::Total) => RowKind::MayBeSummary,
            (_, Label::Mean) if left <= TAIL => RowKind::MayBeSummary,
            (_, Label::Mean | Label::Figure) if follows_summary => RowKind::MayBeSummary,
            (_, Label::Figure) if evidence.chance() < UNLIKELY || is_figure() => RowKind::MayBeSummary,
            (_, Label::Odd)
                if left <= 3
                    && position > 2
                    && values.iter().flatten().any(|value| value.has_fraction())
                    && is_figure() =>
            {
                RowKind::MayBeSummary
            }
            // With no label to go by, every column must agree, and there must be several or a sum.
            _ if !has_labels && label == Label::Ordinary && evidence.disagreeing > 0 => RowKind::Data,
            _ if chance < RARE && (stands_out || !has_labels || self.labels.is_unique(record) || self.is_regular()) => {
                RowKind::MayBeSummary
            }
            _ if is_apart && left <= TAIL && self.is_set_apart_note(position, label) => RowKind::Note,
            (_, Label::Odd) if is_apart && left <= TAIL && self.is_first_gap(position) => RowKind::MayBeSummary,
            _ => RowKind::Data,
        }
    }

    /// Whether the rows since the last summary are enough for a label that recurs to be a subtotal's.
    fn is_regular(&self) -> bool {
        self.row_kinds.iter().rev().take(2).filter(|row_kind| **row_kind == RowKind::Data).count() == 2
    }

    fn is_first_gap(&self, position: usize) -> bool {
        self.row(position - 1).index - self.row(0).index == position - 1
    }

    /// Whether it and all below it begin with a word, and stand apart from the rows or are shorter.
    fn is_note(&self, position: usize) -> bool {
        let mut rest = (position..self.block.rows.len()).take(4 * TAIL).map(|below| self.row(below));
        let is_end = self.block.rows.len() - position <= 4 * TAIL && rest.all(|row| self.labels.is_misplaced(row));
        let above = self.row(position - 1);
        let row = self.row(position);
        is_end
            && (self.row_kinds[position - 1] != RowKind::Data || !above.touches(row) || row.filled() < above.filled())
    }

    /// Whether it and all below it have words but no value, and not in all the columns that name a row.
    fn is_scattered_note(&self, position: usize) -> bool {
        let is_note =
            |row: Record| !row.has_value() && row.kinds().any(|kind| kind == Kind::Word) && self.labels.has_gap(row);
        (position..self.block.rows.len()).all(|below| is_note(self.row(below)))
    }

    /// Whether it and all below it are set apart from the rows, and have under half of their cells.
    fn is_set_apart_note(&self, position: usize, label: Label) -> bool {
        let usual = self.row(position - 1).count_filled();
        let is_sparse = |row: Record| {
            let is_bare_name = row.count_filled() == 1 && usual > 1;
            is_bare_name || 2 * row.count_filled() <= usual
        };
        label != Label::Absent && (position..self.block.rows.len()).all(|below| is_sparse(self.row(below)))
    }

    /// Where the rows begin that the summaries just above stand for.
    fn start_of_group(&self) -> usize {
        let upwards = self.row_kinds.iter().rev();
        let summaries = upwards.clone().take(TAIL).take_while(|row_kind| **row_kind != RowKind::Data).count();
        let rows = upwards.skip(summaries).take_while(|row_kind| **row_kind == RowKind::Data).count();
        self.row_kinds.len() - summaries - rows
    }

    /// Whether the values are figures of the data from this position on.
    fn is_figure(&self, values: &[Option<WrittenNumber>], from: usize) -> bool {
        let data = || (from..self.row_kinds.len()).filter(|position| self.row_kinds[*position] == RowKind::Data);
        let agrees = |(column, written): (&usize, &Option<WrittenNumber>)| {
            let written = (*written)?;
            let above = data().filter_map(|position| Some(self.value(self.row(position), *column)?.value));
            Some(ColumnStatistics::of(above.collect()).include(written).then_some(1.0))
        };
        Evidence::of(self.columns.iter().zip(values).filter_map(agrees)).holds()
    }

    /// Statistical offices put the total first.
    fn judge_first(&mut self, below: &[Totals]) {
        let record = self.row(0);
        if self.rows != Rows::Measurements || record.role() == Role::Kept || self.block.shape.count_text_columns() == 0
        {
            return;
        }
        let values = self.columns.iter().map(|column| self.value(record, *column));
        let evidence = Evidence::of(below.iter().zip(values).filter_map(|(totals, value)| Some(totals.as_sum(value?))));
        self.row_kinds[0] = match self.labels.label(record) {
            _ if self.block.rows.len() < 3 => RowKind::Data,
            Label::Total if evidence.confirms_total() => RowKind::Summary,
            Label::Total => RowKind::MayBeSummary,
            _ if evidence.chance() < RARE && self.labels.is_unique(record) => RowKind::MayBeSummary,
            _ => RowKind::Data,
        };
    }

    /// A pivot table puts each group's total above its rows, all the way down.
    fn doubt_heads_of_groups(&mut self) {
        let has_labels = self.rows == Rows::Measurements && self.block.shape.count_text_columns() > 0;
        let Some(&column) = self.columns.last().filter(|_| has_labels) else { return };
        let mut data = (0..self.row_kinds.len()).filter(|position| self.row_kinds[*position] == RowKind::Data);
        let mut heads = Vec::new();
        let mut chance = 1.0;
        while let Some(head) = data.next() {
            let Some(total) = self.value(self.row(head), column) else { return };
            let mut group = Totals::default();
            let found = data.by_ref().find_map(|position| {
                group.add(self.value(self.row(position), column)?.value);
                group.as_sum(total)
            });
            let Some(found) = found else { return };
            chance *= found;
            heads.push(head);
        }
        heads.retain(|head| self.row(*head).role() != Role::Kept);
        if heads.len() > 1 && chance < RARE {
            heads.into_iter().for_each(|head| self.row_kinds[head] = RowKind::MayBeSummary);
        }
    }

    /// A few rows below the last summary, each with a label of its own, are more likely figures than data.
    fn doubt_rest_of_tail(&mut self) {
        let rows = self.row_kinds.len();
        let is_flagged = |position: &usize| self.row_kinds[*position] != RowKind::Data;
        let Some(first) = (rows.saturating_sub(TAIL).max(1)..rows).find(is_flagged) else { return };
        if self.row_kinds[first] == RowKind::Note {
            return self.row_kinds[first..].fill(RowKind::Note);
        }
        // Rows above a total are in it.
        let is_total =
            |position: &usize| is_flagged(position) && self.labels.label(self.row(*position)) == Label::Total;
        let start = (first..rows).rfind(is_total).unwrap_or(first);
        let rest: Vec<usize> = (start..rows).filter(|position| !is_flagged(position)).collect();
        let is_figure = |position: &usize| {
            let record = self.row(*position);
            record.role() != Role::Kept && self.labels.is_unique(record)
        };
        if self.rows == Rows::Measurements && rest.iter().all(is_figure) {
            rest.into_iter().for_each(|position| self.row_kinds[position] = RowKind::MayBeSummary);
        }
    }
}
