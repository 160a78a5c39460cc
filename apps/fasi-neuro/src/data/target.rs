//! The column that is to be predicted.

use super::{Data, Diagnostics, Labels, Quantity, Unit, ValueCounts};
use crate::Task;
use fasi_core::Error;
use fasi_core::platform::require;
use fasi_table::excerpt;
use serde::{Deserialize, Serialize};

pub const MOST_CLASSES: usize = 1000;
/// Whole numbers are taken for classes if there are no more than this, and each has a few rows.
const MOST_NUMBERED_CLASSES: usize = 20;
const LEAST_ROWS_A_CLASS: usize = 5;
/// So many values such as `4G` and `5G` are names, and not amounts.
const MOST_LETTERED_CLASSES: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Number(Quantity),
    Classes(Labels),
}

impl Target {
    pub fn infer_task(data: &Data, column: usize) -> Result<Task, Error> {
        let all = data.all_rows();
        if !data.is_numeric(column, &all) {
            data.check_words(column, &all, "or set the task to classification")?;
            return Ok(Task::Classification);
        }
        let rows = Target::labelled_rows(data, column, Task::Regression);
        let values = ValueCounts::of(data, column, &rows, false).values;
        let are_few = |most: usize| values.len() <= most.min(rows.len() / LEAST_ROWS_A_CLASS);
        let is_lettered = |name: &str| name.ends_with(char::is_alphabetic) && !name.contains([' ', '.', ',', ':']);
        let has_classes = are_few(MOST_NUMBERED_CLASSES)
            && values.iter().all(|value| value.name.parse::<i64>().is_ok())
            || are_few(MOST_LETTERED_CLASSES) && values.iter().all(|value| is_lettered(&value.name));
        Ok(if has_classes { Task::Classification } else { Task::Regression })
    }

    /// The rows of the table to learn from that have a target.
    pub fn labelled_rows(data: &Data, column: usize, task: Task) -> Vec<usize> {
        let mut rows = data.all_rows();
        let has_words = task == Task::Classification && data.has_words(column, &rows);
        rows.retain(|row| !data.label(*row, column, has_words).is_empty());
        rows
    }

    /// The rows of a table to test on that have a target.
    pub fn scorable_rows(&self, data: &Data, column: usize) -> Vec<usize> {
        let mut rows = data.all_rows();
        let classes = if let Target::Classes(labels) = self { labels.find(data, column, &rows) } else { Vec::new() };
        rows.retain(|row| !data.table.is_missing(*row, column) || classes.get(*row).is_some_and(Option::is_some));
        rows
    }

    pub fn number(data: &Data, column: usize, rows: &[usize], diagnostics: &mut Diagnostics) -> Result<Target, Error> {
        let numbers = data.numbers(column, rows)?;
        let varies = numbers.values.iter().any(|value| *value != numbers.values[0]);
        require!(varies, "{}: the target is the same in every row to learn from", data.file);
        diagnostics.notes.extend(numbers.note);
        Ok(Target::Number(Quantity::learn(&numbers.values, Unit::of(data, column))))
    }

    pub fn classes(data: &Data, mut value_counts: ValueCounts, rows: usize) -> Result<Target, Error> {
        let count = value_counts.values.len();
        require!(count > 1, "{}: the target is the same in every row to learn from", data.file);
        let most = MOST_CLASSES.min(rows / 2);
        require!(
            count <= most,
            "{}: the target has {count} different values, and {rows} rows allow at most {most} classes; for a regression they must all be numbers",
            data.file
        );
        value_counts.values.sort_by_key(|value| value.name.parse::<i64>().ok());
        Ok(Target::Classes(value_counts.into_labels()))
    }

    pub fn outputs(&self) -> usize {
        if let Target::Classes(labels) = self { labels.names.len() } else { 1 }
    }

    pub fn encode(
        &self,
        data: &Data,
        column: usize,
        rows: &[usize],
        notes: &mut Vec<String>,
    ) -> Result<Vec<f32>, Error> {
        Ok(match self {
            Target::Number(quantity) => {
                let values = quantity.read(data, column, rows, notes)?;
                values.into_iter().map(|value| quantity.scaled(value) as f32).collect()
            }
            Target::Classes(labels) => {
                let classes = labels.find(data, column, rows);
                let unseen: Vec<_> = rows.iter().zip(&classes).filter(|(_, class)| class.is_none()).collect();
                if let Some((row, _)) = unseen.first() {
                    notes.push(format!(
                        "{}: {} rows are of classes that were not learnt, such as {}, and count as wrong",
                        data.file,
                        unseen.len(),
                        excerpt(data.table.text(**row, column))
                    ));
                }
                let marks = |own| (0..labels.names.len()).map(move |class| f32::from(own == Some(class)));
                classes.into_iter().flat_map(marks).collect()
            }
        })
    }
}
