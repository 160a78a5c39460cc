//! The column that is to be predicted.

use super::{Data, centre_and_scale};
use crate::Task;
use fasi_core::Error;
use fasi_core::platform::require;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

pub const MOST_CLASSES: usize = 1000;
/// Whole numbers are taken for classes if there are no more than this, and each has a few rows.
const MOST_NUMBERED_CLASSES: usize = 20;
const LEAST_ROWS_A_CLASS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Number { mean: f64, scale: f64 },
    Classes(Vec<String>),
}

impl Target {
    pub fn infer_task(data: &Data, column: usize, rows: &[usize]) -> Task {
        let labels: BTreeSet<_> = rows.iter().filter_map(|row| data.category(*row, column)).collect();
        let are_few = labels.len() <= MOST_NUMBERED_CLASSES.min(rows.len() / LEAST_ROWS_A_CLASS);
        let has_classes =
            !data.is_numeric(column, rows) || are_few && labels.iter().all(|label| label.parse::<i64>().is_ok());
        if has_classes { Task::Classification } else { Task::Regression }
    }

    pub fn learn(data: &Data, column: usize, rows: &[usize], task: Task) -> Result<Target, Error> {
        let labels: BTreeSet<_> = rows.iter().filter_map(|row| data.category(*row, column)).collect();
        require!(labels.len() > 1, "{}: the target is the same in every row to learn from", data.file);
        if task == Task::Regression {
            let (mean, scale) = centre_and_scale(&data.numbers(column, rows)?);
            return Ok(Target::Number { mean, scale });
        }
        let most = MOST_CLASSES.min(rows.len() / 2);
        require!(
            labels.len() <= most,
            "{}: the target has {} different values, and {} rows allow at most {most} classes; for a regression they must all be numbers",
            data.file,
            labels.len(),
            rows.len()
        );
        let mut labels: Vec<_> = labels.into_iter().collect();
        labels.sort_by_key(|label| label.parse::<i64>().ok());
        Ok(Target::Classes(labels))
    }

    pub fn outputs(&self) -> usize {
        if let Target::Classes(labels) = self { labels.len() } else { 1 }
    }

    pub fn encode(&self, data: &Data, column: usize, rows: &[usize]) -> Result<Vec<f32>, Error> {
        Ok(match self {
            Target::Number { mean, scale } => {
                data.numbers(column, rows)?.into_iter().map(|value| ((value - mean) / scale) as f32).collect()
            }
            Target::Classes(labels) => {
                let marks =
                    |own: Option<String>| labels.iter().map(move |label| f32::from(own.as_ref() == Some(label)));
                rows.iter().flat_map(|row| marks(data.category(*row, column))).collect()
            }
        })
    }
}
