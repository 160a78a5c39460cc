//! Sets the test rows apart, and learns the preprocessing from the rest.

use super::Search;
use crate::data::{Encoding, Input, MOST_INPUTS, Subsets, Target, hold_out};
use crate::model::Schema;
use crate::network::Samples;
use crate::phases::Stream;
use crate::report::listed;
use crate::train::Initialisation;
use crate::{Progress, Task, Trials};
use fasi_core::Error;
use fasi_core::platform::require;
use fasi_table::excerpt;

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
            let names = self.data.names();
            self.note(format!("{what}: {}", listed(columns.iter().map(|column| excerpt(&names[*column])))));
        }
    }

    fn column(&self, name: &str) -> Result<usize, Error> {
        self.data.table.column(name).map_err(Error::input)
    }

    pub(super) fn prepare(&self, seed: u64) -> Result<Prepared, Error> {
        let (Search { data, settings, .. }, target_column) = (self, self.column(self.target)?);
        let labelled: Vec<_> =
            (0..data.table.rows()).filter(|row| !data.table.is_missing(*row, target_column)).collect();
        if labelled.len() < data.table.rows() {
            self.note(format!(
                "{} of the {} rows have no target, and are left out",
                data.table.rows() - labelled.len(),
                data.table.rows()
            ));
        }
        let task = settings.task.unwrap_or_else(|| Target::infer_task(data, target_column, &labelled));
        let class_of = |row| data.category(row, target_column).filter(|_| task == Task::Classification);
        let share = if self.test.is_some() { 0.0 } else { settings.test_share };
        let [rows, held] = hold_out(&labelled, share, class_of, &mut Stream::Test.rng(seed, 0));
        require!(
            rows.len() >= LEAST_ROWS,
            "{}: too few rows: there are {} with a target to learn from, and a search needs {LEAST_ROWS}",
            data.file,
            rows.len()
        );
        let target = Target::learn(data, target_column, &rows, task)?;
        self.tell(Progress::Task(task));
        let (inputs, ids) = self.inputs(target_column, &rows)?;
        let schema = Schema {
            columns: data.names(),
            has_header: data.table.header().is_some(),
            ids,
            inputs,
            target_column,
            target,
        };
        let (width, outputs) = (schema.width(), schema.target.outputs());
        require!(width > 0, "{}: no column is left to predict from", data.file);
        require!(
            width <= MOST_INPUTS && (width + outputs) * rows.len() <= MOST_CELLS,
            "{}: {} rows of {width} inputs are past the limits of {MOST_INPUTS} inputs and {MOST_CELLS} numbers",
            data.file,
            rows.len()
        );
        let test = self.test.map(|test| schema.reading(test));
        let (mut notes, test_rows) = (Vec::new(), test.map_or(Ok(held), |test| schema.labelled_rows(test))?);
        let (inputs, targets) =
            (schema.encode(data, &rows, &mut notes)?, schema.target.encode(data, target_column, &rows)?);
        schema.check_scorable(test.unwrap_or(data), &test_rows, &mut notes)?;
        notes.into_iter().for_each(|note| self.note(note));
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

    /// The inputs, and the columns of IDs.
    fn inputs(&self, target_column: usize, rows: &[usize]) -> Result<(Vec<Input>, Vec<usize>), Error> {
        let columns = |names: &[String]| names.iter().map(|name| self.column(name)).collect::<Result<Vec<_>, _>>();
        let (ignored, kept, categories) =
            (columns(&self.settings.ignore)?, columns(&self.settings.keep)?, columns(&self.settings.categories)?);
        let (mut inputs, mut ids, mut constants) = (Vec::new(), Vec::new(), Vec::new());
        for column in
            (0..self.data.table.width()).filter(|column| *column != target_column && !ignored.contains(column))
        {
            if !kept.contains(&column) && !categories.contains(&column) && self.data.is_an_id(column, rows) {
                ids.push(column);
            } else if let Some(encoding) = Encoding::learn(self.data, column, rows, categories.contains(&column))? {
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
