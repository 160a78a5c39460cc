//! Rows that summarise others, found by their arithmetic, their place and their label.
//!
//! A row is left out when its label and its arithmetic agree. When only one of them speaks, the user is asked.

use super::blocks::Block;
use super::labels::{Label, Labels};
use super::statistics::{Figures, Totals, Written};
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
enum Verdict {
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
    let verdicts = Judge::new(grid, block, marks, rows).verdicts();
    let with = |wanted: &[Verdict]| -> Vec<Record> {
        block.records(grid).zip(&verdicts).filter(|(_, verdict)| wanted.contains(verdict)).map(|(row, _)| row).collect()
    };
    let lines = |records: &[Record]| line_list(records.iter().map(|record| record.line()));
    let doubtful = with(&[Verdict::MayBeSummary, Verdict::MayBeLabel]);
    if let Some(first) = doubtful.first() {
        let (text, lines) = (first.excerpt(), lines(&doubtful));
        let is_label = verdicts.iter().find(|verdict| matches!(verdict, Verdict::MayBeSummary | Verdict::MayBeLabel));
        let cause = match is_label {
            Some(Verdict::MayBeLabel) => Cause::RowOrLabel { text, lines },
            _ => Cause::RowOrSummary { text, lines },
        };
        return Err(cause.at(first.line()));
    }
    let summaries = with(&[Verdict::Summary]);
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
    let mut verdicts = verdicts.iter();
    block.rows.retain(|_| verdicts.next() == Some(&Verdict::Data));
    Ok(summaries)
}

/// With no label and no gap, only the last row can be a summary, and in every column. So one column can rule it out.
fn may_have_any(grid: &Grid, block: &Block, marks: &[DecimalMark]) -> bool {
    let shape = &block.shape;
    let has_lead = |row: Record| row.kinds().nth(shape.lead()).is_some_and(|kind| kind != Kind::Empty);
    let Some(column) = shape.value_columns().find(|column| shape.columns[*column] != Kind::Moment) else {
        return false;
    };
    let Some(last) = Written::of(block.last(grid).cell(column), marks[column]) else { return true };
    if shape.count_text_columns() > 0 || !block.is_plain(grid) || !block.records(grid).all(has_lead) {
        return true;
    }
    let mut totals = Totals::default();
    let above = block.records(grid).take(block.rows.len() - 1);
    above.filter_map(|row| Written::of(row.cell(column), marks[column])).for_each(|written| totals.add(written.value));
    totals.as_sum(last).or(totals.as_mean(last)).is_some()
}

struct Judge<'a> {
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
    verdicts: Vec<Verdict>,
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

impl<'a> Judge<'a> {
    fn new(grid: &'a Grid, block: &'a Block, marks: &'a [DecimalMark], rows: Rows) -> Self {
        let shape = &block.shape;
        let columns: Vec<usize> = shape.value_columns().filter(|at| shape.columns[*at] != Kind::Moment).collect();
        let totals = vec![Totals::default(); columns.len()];
        let labels = Labels::of(grid, block);
        Self { grid, block, marks, rows, labels, columns, whole: totals.clone(), part: totals, verdicts: Vec::new() }
    }

    fn row(&self, position: usize) -> Record<'a> {
        self.grid.get(self.block.rows[position] as usize)
    }

    fn value(&self, record: Record, column: usize) -> Option<Written> {
        Some(record.cell(column))
            .filter(|cell| cell.kind.is_value())
            .and_then(|cell| Written::of(cell, self.marks[column]))
    }

    fn verdicts(mut self) -> Vec<Verdict> {
        let mut values = Vec::new();
        let mut below_first = self.whole.clone();
        for position in 0..self.block.rows.len() {
            let record = self.row(position);
            values.clear();
            values.extend(self.columns.iter().map(|column| self.value(record, *column)));
            let is_free = record.role() != Role::Kept && position > 0;
            let verdict = if is_free { self.judge(position, &values) } else { Verdict::Data };
            self.verdicts.push(verdict);
            if verdict != Verdict::Data {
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
        self.verdicts
    }

    /// The better evidence, of the rows since the last summary and of all the rows above.
    fn evidence(&self, values: &[Option<Written>], test: impl Fn(&Totals, Written) -> Option<f64>) -> Evidence {
        let of = |totals: &[Totals]| {
            Evidence::of(totals.iter().zip(values).filter_map(|(totals, value)| Some(test(totals, (*value)?))))
        };
        let [part, whole] = [of(&self.part), of(&self.whole)];
        if (part.agreeing, -part.chance) > (whole.agreeing, -whole.chance) { part } else { whole }
    }

    fn judge(&self, position: usize, values: &[Option<Written>]) -> Verdict {
        let record = self.row(position);
        let left = self.block.rows.len() - position;
        let label = self.labels.label(record);
        let is_apart = !self.row(position - 1).touches(record);
        let follows_summary = self.verdicts[position - 1] == Verdict::Summary;
        let is_misplaced = self.rows == Rows::Measurements && self.labels.is_misplaced(record);
        let is_plain = label == Label::Ordinary && !is_apart;
        let has_labels = self.block.shape.count_text_columns() > 0;
        if is_plain && !has_labels && left > 1 {
            return Verdict::Data;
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
            (Rows::Names, Label::Total | Label::Mean) if has_gap && evidence.agreeing > 0 => Verdict::Summary,
            (Rows::Names, Label::Total | Label::Mean) if has_gap => Verdict::MayBeSummary,
            (Rows::Variables, Label::Total) if evidence.holds() && evidence.agreeing > 1 && evidence.chance < 1.0 => {
                Verdict::MayBeSummary
            }
            (Rows::Names | Rows::Variables, _) => Verdict::Data,
            (_, Label::Total) if evidence.confirms_total() => Verdict::Summary,
            (_, Label::TotalOf) if evidence.holds() && evidence.chance < UNLIKELY => Verdict::Summary,
            (_, Label::TotalOf) if evidence.agreeing > 0 && evidence.chance < 1.0 => Verdict::MayBeSummary,
            (_, Label::Mean) if evidence.holds() && evidence.chance < UNLIKELY => Verdict::Summary,
            (_, Label::Mean | Label::Figure)
                if (follows_summary || is_misplaced) && (evidence.holds() || is_figure()) =>
            {
                Verdict::Summary
            }
            (_, Label::Misplaced | Label::Odd)
                if follows_summary && (evidence.holds() || is_figure()) && left <= TAIL =>
            {
                Verdict::Summary
            }
            (_, Label::Misplaced) if chance < RARE => Verdict::Summary,
            _ if is_misplaced && self.is_note(position) => Verdict::Note,
            _ if left <= TAIL && self.is_scattered_note(position) => Verdict::Note,
            (_, Label::Misplaced) => Verdict::MayBeLabel,
            _ if is_misplaced => Verdict::MayBeSummary,
            (_, Label::Total) => Verdict::MayBeSummary,
            (_, Label::Mean) if left <= TAIL => Verdict::MayBeSummary,
            (_, Label::Mean | Label::Figure) if follows_summary => Verdict::MayBeSummary,
            (_, Label::Figure) if evidence.chance() < UNLIKELY || is_figure() => Verdict::MayBeSummary,
            (_, Label::Odd)
                if left <= 3
                    && position > 2
                    && values.iter().flatten().any(|value| value.has_fraction())
                    && is_figure() =>
            {
                Verdict::MayBeSummary
            }
            // With no label to go by, every column must agree, and there must be several or a sum.
            _ if !has_labels && label == Label::Ordinary && evidence.disagreeing > 0 => Verdict::Data,
            _ if chance < RARE && (stands_out || !has_labels || self.labels.is_unique(record) || self.is_regular()) => {
                Verdict::MayBeSummary
            }
            _ if is_apart && left <= TAIL && self.is_set_apart_note(position, label) => Verdict::Note,
            (_, Label::Odd) if is_apart && left <= TAIL && self.is_first_gap(position) => Verdict::MayBeSummary,
            _ => Verdict::Data,
        }
    }

    /// Whether the rows since the last summary are enough for a label that recurs to be a subtotal's.
    fn is_regular(&self) -> bool {
        self.verdicts.iter().rev().take(2).filter(|verdict| **verdict == Verdict::Data).count() == 2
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
        is_end && (self.verdicts[position - 1] != Verdict::Data || !above.touches(row) || row.filled() < above.filled())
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
        let upwards = self.verdicts.iter().rev();
        let summaries = upwards.clone().take(TAIL).take_while(|verdict| **verdict != Verdict::Data).count();
        let rows = upwards.skip(summaries).take_while(|verdict| **verdict == Verdict::Data).count();
        self.verdicts.len() - summaries - rows
    }

    /// Whether the values are figures of the data from this position on.
    fn is_figure(&self, values: &[Option<Written>], from: usize) -> bool {
        let data = || (from..self.verdicts.len()).filter(|position| self.verdicts[*position] == Verdict::Data);
        let agrees = |(column, written): (&usize, &Option<Written>)| {
            let written = (*written)?;
            let above = data().filter_map(|position| Some(self.value(self.row(position), *column)?.value));
            Some(Figures::of(above.collect()).include(written).then_some(1.0))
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
        self.verdicts[0] = match self.labels.label(record) {
            _ if self.block.rows.len() < 3 => Verdict::Data,
            Label::Total if evidence.confirms_total() => Verdict::Summary,
            Label::Total => Verdict::MayBeSummary,
            _ if evidence.chance() < RARE && self.labels.is_unique(record) => Verdict::MayBeSummary,
            _ => Verdict::Data,
        };
    }

    /// A pivot table puts each group's total above its rows, all the way down.
    fn doubt_heads_of_groups(&mut self) {
        let has_labels = self.rows == Rows::Measurements && self.block.shape.count_text_columns() > 0;
        let Some(&column) = self.columns.last().filter(|_| has_labels) else { return };
        let mut data = (0..self.verdicts.len()).filter(|position| self.verdicts[*position] == Verdict::Data);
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
            heads.into_iter().for_each(|head| self.verdicts[head] = Verdict::MayBeSummary);
        }
    }

    /// A few rows below the last summary, each with a label of its own, are more likely figures than data.
    fn doubt_rest_of_tail(&mut self) {
        let rows = self.verdicts.len();
        let is_flagged = |position: &usize| self.verdicts[*position] != Verdict::Data;
        let Some(first) = (rows.saturating_sub(TAIL).max(1)..rows).find(is_flagged) else { return };
        if self.verdicts[first] == Verdict::Note {
            return self.verdicts[first..].fill(Verdict::Note);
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
            rest.into_iter().for_each(|position| self.verdicts[position] = Verdict::MayBeSummary);
        }
    }
}
