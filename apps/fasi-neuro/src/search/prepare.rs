//! Sets the test rows apart, and learns the preprocessing from the rest.

use super::Search;
use crate::data::listed;
use crate::data::{Data, Diagnostics, Encoding, Input, MOST_INPUTS, REMEDY, Subsets, Target, ValueCounts, hold_out};
use crate::model::Schema;
use crate::network::Samples;
use crate::phases::Stream;
use crate::train::Initialisation;
use crate::{Progress, Task, Trials};
use fasi_core::Error;
use fasi_core::platform::require;
use fasi_table::excerpt;
use std::collections::BTreeSet;

const LEAST_ROWS: usize = 20;
const MOST_CELLS: usize = 1 << 28;

pub struct Prepared {
    pub schema: Schema,
    pub trials: Trials,
    /// The table's row for each sample.
    pub rows: Vec<usize>,
    pub test_rows: Vec<usize>,
}

impl Search<'_> {
    pub(super) fn note(&self, note: String) {
        self.tell(Progress::Note(note));
    }

    /// Says what was done to some columns, if there are any.
    pub(super) fn note_columns(&self, what: &str, columns: &[usize]) {
        if !columns.is_empty() {
            self.note(format!("{what}: {}", listed(columns.iter().map(|column| excerpt(&self.data.name(*column))))));
        }
    }

    fn column(&self, name: &str) -> Result<usize, Error> {
        self.data.table.column(name).map_err(Error::input)
    }

    fn remark(&self, diagnostics: Diagnostics) {
        diagnostics.notes.into_iter().for_each(|note| self.note(note));
        diagnostics.warnings.into_iter().for_each(|warning| self.tell(Progress::Warning(warning)));
    }

    fn value_counts(&self, column: usize, rows: &[usize]) -> ValueCounts {
        ValueCounts::of(self.data, column, rows, self.settings.merge_spellings)
    }

    /// `labelled` is in order.
    fn warn_of_unlabelled(&self, data: &Data, labelled: &[usize]) {
        let others = data.all_rows().into_iter().filter(|row| labelled.binary_search(row).is_err());
        let lines: Vec<String> = others.map(|row| data.table.line(row).to_string()).collect();
        if !lines.is_empty() {
            self.tell(Progress::Warning(format!(
                "{}: {} of the {} rows have no target, and are left out: lines {}",
                data.file,
                lines.len(),
                data.table.rows(),
                listed(lines.into_iter())
            )));
        }
    }

    /// Each row's class, or nothing for a regression.
    fn classes(&self, column: usize, labelled: &[usize], task: Task) -> Vec<Option<usize>> {
        if task == Task::Regression {
            return vec![None; self.data.table.rows()];
        }
        let mut value_counts = self.value_counts(column, labelled);
        let mut diagnostics =
            Diagnostics { warnings: value_counts.warning.take().into_iter().collect(), notes: Vec::new() };
        let labels = value_counts.into_labels();
        let classes = labels.find(self.data, column, &self.data.all_rows());
        let doubtful = labelled.iter().filter(|row| self.data.table.is_missing(**row, column));
        for class in doubtful.filter_map(|row| classes[*row]).collect::<BTreeSet<_>>() {
            diagnostics.warnings.push(format!(
                "{}: {} is taken as a class; if it means that the class is not known, empty those cells",
                self.data.file,
                excerpt(&labels.names[class])
            ));
        }
        self.remark(diagnostics);
        classes
    }

    pub(super) fn prepare(&self, seed: u64) -> Result<Prepared, Error> {
        let Search { data, settings, .. } = self;
        let target_column = self.column(self.target)?;
        let task = settings.task.map_or_else(|| Target::infer_task(data, target_column), Ok)?;
        let labelled = Target::labelled_rows(data, target_column, task);
        self.warn_of_unlabelled(data, &labelled);
        let classes = self.classes(target_column, &labelled, task);
        let share = if self.test.is_some() { 0.0 } else { settings.test_share };
        let [rows, held] = hold_out(&labelled, share, |row| classes[row], &mut Stream::Test.rng(seed, 0));
        require!(
            rows.len() >= LEAST_ROWS,
            "{}: too few rows: there are {} with a target to learn from, and a search needs {LEAST_ROWS}",
            data.file,
            rows.len()
        );
        let mut diagnostics = Diagnostics::default();
        let target = match task {
            Task::Regression => Target::number(data, target_column, &rows, &mut diagnostics)?,
            Task::Classification => Target::classes(data, self.value_counts(target_column, &rows), rows.len())?,
        };
        self.tell(Progress::Task(task));
        let (inputs, ids) = self.inputs(target_column, &rows, &mut diagnostics)?;
        let schema = Schema {
            columns: data.names(),
            has_header: data.table.header().is_some(),
            ids,
            inputs,
            target_column,
            target,
        };
        let width = schema.width();
        let outputs = schema.target.outputs();
        require!(width > 0, "{}: no column is left to predict from", data.file);
        require!(
            width <= MOST_INPUTS && (width + outputs) * rows.len() <= MOST_CELLS,
            "{}: {} rows of {width} inputs are past the limits of {MOST_INPUTS} inputs and {MOST_CELLS} numbers",
            data.file,
            rows.len()
        );
        let inputs = schema.encode(data, &rows, &mut diagnostics.notes)?;
        let targets = schema.target.encode(data, target_column, &rows, &mut diagnostics.notes)?;
        let (test, test_rows) = match self.test {
            Some(given) => {
                diagnostics.warnings.extend(schema.matching_warnings(given));
                let test = schema.reading(given);
                let test_rows = schema.scorable_rows(test)?;
                self.warn_of_unlabelled(test, &test_rows);
                (test, test_rows)
            }
            None => (*data, held),
        };
        schema.check_scorable(test, &test_rows, &mut diagnostics.notes)?;
        self.remark(diagnostics);
        let samples = Samples { width, inputs, outputs, targets, has_classes: task == Task::Classification };
        let subsets = Subsets::of(&samples, &mut Stream::Subsets.rng(seed, 0));
        Ok(Prepared {
            schema,
            trials: Trials {
                samples,
                subsets,
                settings: settings.clone(),
                seed,
                initialisation: Initialisation::Glorot,
                hidden: None,
            },
            rows,
            test_rows,
        })
    }

    /// `None` if the column says nothing.
    fn encoding(
        &self,
        column: usize,
        rows: &[usize],
        is_numeric: bool,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Encoding>, Error> {
        if is_numeric && let Some(number) = Encoding::number(self.data, column, rows, diagnostics)? {
            return Ok(Some(number));
        }
        let mut value_counts = self.value_counts(column, rows);
        diagnostics.warnings.extend(value_counts.warning.take());
        Ok(Encoding::categories(value_counts))
    }

    /// The inputs, and the columns of IDs.
    fn inputs(
        &self,
        target_column: usize,
        rows: &[usize],
        diagnostics: &mut Diagnostics,
    ) -> Result<(Vec<Input>, Vec<usize>), Error> {
        let columns = |names: &[String]| names.iter().map(|name| self.column(name)).collect::<Result<Vec<_>, _>>();
        let ignored = columns(&self.settings.ignore)?;
        let kept = columns(&self.settings.keep)?;
        let categories = columns(&self.settings.categories)?;
        let mut inputs = Vec::new();
        let mut ids = Vec::new();
        let mut constants = Vec::new();
        for column in
            (0..self.data.table.width()).filter(|column| *column != target_column && !ignored.contains(column))
        {
            let is_numeric = !categories.contains(&column) && self.data.is_numeric(column, rows);
            let is_chosen = kept.contains(&column) || categories.contains(&column);
            if !is_numeric && !is_chosen && !self.data.is_named_id(column) {
                self.data.check_words(column, rows, REMEDY)?;
            }
            if !is_chosen && self.data.is_an_id(column, rows) {
                ids.push(column);
            } else if let Some(encoding) = self.encoding(column, rows, is_numeric, diagnostics)? {
                inputs.push(Input { column, encoding });
            } else {
                constants.push(column);
            }
        }
        self.note_columns("left out as IDs", &ids);
        self.note_columns("left out as constant", &constants);
        let of_categories = inputs.iter().filter(|input| matches!(input.encoding, Encoding::Categories(_)));
        self.note_columns("taken as categories", &of_categories.map(|input| input.column).collect::<Vec<_>>());
        Ok((inputs, ids))
    }
}
