//! A trained network with its preprocessing.

mod file;

use crate::Task;
use crate::data::{Data, Input, Target, encode, folded};
use crate::network::{self, Network, activations, softmax, winner};
use fasi_core::Error;
use fasi_core::platform::require;
use fasi_table::excerpt;
use serde::{Deserialize, Serialize};

/// A trained network, with all that turns a table's row into its inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Model(pub(crate) Contents);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub schema: Schema,
    pub network: Network,
}

/// The table that a model was learnt from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    pub columns: Vec<String>,
    pub has_header: bool,
    pub ids: Vec<usize>,
    pub inputs: Vec<Input>,
    pub target_column: usize,
    pub target: Target,
}

/// A model's figure on rows that it has not seen.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Score {
    /// The share of classes that are right, from 0 to 1.
    Accuracy(f64),
    /// The root of the mean squared error, in the target's units.
    Rmse(f64),
}

/// What a model says of a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Predictions {
    /// One for each row.
    pub rows: Vec<Prediction>,
    /// The ID columns that this table has too, each with its name.
    pub ids: Vec<(String, Vec<String>)>,
    /// What the user should know of how its cells were taken.
    pub warnings: Vec<String>,
}

/// What a model says of a row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Prediction {
    /// In [`Model::unit`].
    Number(f64),
    /// A class.
    #[non_exhaustive]
    Class {
        /// The likeliest.
        label: String,
        /// In the order of [`Model::classes`].
        probabilities: Vec<f64>,
    },
}

impl Schema {
    /// Where one of its columns is in another table: by name, or by place if either has no names.
    fn locate(&self, column: usize, data: &Data) -> Result<usize, Error> {
        let name = &self.columns[column];
        let file = &data.file;
        let width = data.table.width();
        if !self.has_header || data.table.header().is_none() {
            let is_whole = width == self.columns.len();
            require!(
                is_whole || width + 1 == self.columns.len() && column != self.target_column,
                "{file} has {width} columns, and with no names to match it needs the model's {}, or for a prediction all but the target",
                self.columns.len()
            );
            return Ok(column - usize::from(!is_whole && column > self.target_column));
        }
        let names = data.table.header().unwrap_or_default();
        let matching = |is_same: &dyn Fn(&str) -> bool| {
            let is_named = |place: &usize| {
                if names[*place].is_empty() { is_same(&data.name(*place)) } else { is_same(&names[*place]) }
            };
            (0..width).filter(is_named).collect::<Vec<_>>()
        };
        let wanted = folded(name);
        let found = Some(matching(&|other| other == name))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| matching(&|other| folded(other) == wanted));
        match found[..] {
            [place] => Ok(place),
            [] => Err(Error::input(format!("{file} has no column {}, which the model needs", excerpt(name)))),
            _ if data.names() == self.columns => Ok(column),
            _ => Err(Error::input(format!("{file} has several columns called {}", excerpt(name)))),
        }
    }

    /// A first row of words that names none of its columns is no header.
    pub fn reading<'a>(&self, data: &'a Data) -> &'a Data {
        let is_known = |name: &String| self.columns.iter().any(|column| column.eq_ignore_ascii_case(name));
        let has_names = data.table.header().is_some_and(|names| names.iter().any(is_known));
        data.without_header.as_deref().filter(|_| !has_names).unwrap_or(data)
    }

    /// The rows of a table to test on that have a target.
    pub fn scorable_rows(&self, data: &Data) -> Result<Vec<usize>, Error> {
        Ok(self.target.scorable_rows(data, self.locate(self.target_column, data)?))
    }

    /// What the user should know of how a table's columns are matched.
    pub fn matching_warnings(&self, given: &Data) -> Vec<String> {
        let data = self.reading(given);
        let mut warnings = Vec::new();
        if data.table.rows() > given.table.rows() {
            warnings
                .push(format!("{}: the first line names none of the model's columns, so it is a row too", data.file));
        }
        if self.has_header != data.table.header().is_some() {
            warnings.push(format!(
                "only one of {} and the model has names for its columns, so they are matched by place",
                data.file
            ));
        }
        warnings
    }

    pub fn encode(&self, data: &Data, rows: &[usize], notes: &mut Vec<String>) -> Result<Vec<f32>, Error> {
        let columns = self.inputs.iter().map(|input| self.locate(input.column, data)).collect::<Result<Vec<_>, _>>()?;
        encode(&self.inputs, &columns, data, rows, notes)
    }

    /// Fails now if a table could not be scored later.
    pub fn check_scorable(&self, data: &Data, rows: &[usize], notes: &mut Vec<String>) -> Result<(), Error> {
        require!(!rows.is_empty(), "{}: there is no row with a target to test on", data.file);
        let mut found = Vec::new();
        self.target.encode(data, self.locate(self.target_column, data)?, rows, &mut found)?;
        self.encode(data, rows, &mut found)?;
        notes.extend(found.into_iter().map(|note| format!("among the test rows of {note}")));
        Ok(())
    }

    pub fn width(&self) -> usize {
        self.inputs.iter().map(|input| input.encoding.width()).sum()
    }
}

impl Model {
    /// Whether it gives numbers or classes.
    pub fn task(&self) -> Task {
        if self.classes().is_empty() { Task::Regression } else { Task::Classification }
    }

    /// The classes, if it has any.
    pub fn classes(&self) -> &[String] {
        if let Target::Classes(labels) = &self.0.schema.target { &labels.names } else { &[] }
    }

    /// What its numbers are in, if the target had a unit: `kg`, say, or `days since 1970-01-01` for dates.
    pub fn unit(&self) -> Option<&str> {
        if let Target::Number(quantity) = &self.0.schema.target { quantity.unit.converted() } else { None }
    }

    /// The names of the columns that it reads.
    pub fn inputs(&self) -> Vec<&str> {
        self.0.schema.inputs.iter().map(|input| self.0.schema.columns[input.column].as_str()).collect()
    }

    /// The widths of its hidden layers.
    pub fn hidden(&self) -> &[usize] {
        &self.0.network.sizes[1..self.0.network.sizes.len() - 1]
    }

    /// Its weights, without the biases.
    pub fn connections(&self) -> usize {
        network::connections(&self.0.network.sizes)
    }

    fn predict_rows(&self, data: &Data, rows: &[usize], notes: &mut Vec<String>) -> Result<Vec<Prediction>, Error> {
        let Contents { schema, network: Network { sizes, weights } } = &self.0;
        let predict = |inputs: &[f32]| {
            let outputs = &activations(sizes, weights, inputs)[sizes.len() - 1];
            match &schema.target {
                Target::Number(quantity) => Prediction::Number(quantity.mean + quantity.scale * outputs[0]),
                Target::Classes(labels) => {
                    Prediction::Class { label: labels.names[winner(outputs)].clone(), probabilities: softmax(outputs) }
                }
            }
        };
        Ok(schema.encode(data, rows, notes)?.chunks(sizes[0]).map(predict).collect())
    }

    /// Predicts for every row. Columns are matched by name, and others are ignored.
    pub fn predict(&self, data: &Data) -> Result<Predictions, Error> {
        let schema = &self.0.schema;
        let mut warnings = schema.matching_warnings(data);
        let data = schema.reading(data);
        let all = data.all_rows();
        let after_gap = all.iter().skip(1).find(|row| data.table.line(**row) > data.table.line(**row - 1) + 1);
        if let (1, Some(row)) = (data.table.width(), after_gap) {
            warnings.push(format!(
                "{}:{}: a blank line is no row, and gets no prediction",
                data.file,
                data.table.line(*row) - 1
            ));
        }
        let id = |column: &usize| {
            let place = schema.locate(*column, data).ok()?;
            Some((
                schema.columns[*column].clone(),
                all.iter().map(|row| data.table.text(*row, place).to_owned()).collect(),
            ))
        };
        Ok(Predictions {
            rows: self.predict_rows(data, &all, &mut warnings)?,
            ids: schema.ids.iter().filter_map(id).collect(),
            warnings,
        })
    }

    pub(crate) fn score(&self, data: &Data, rows: &[usize]) -> Result<Score, Error> {
        let column = self.0.schema.locate(self.0.schema.target_column, data)?;
        let predictions = self.predict_rows(data, rows, &mut Vec::new())?;
        Ok(match &self.0.schema.target {
            Target::Number(quantity) => {
                let truths = quantity.read(data, column, rows, &mut Vec::new())?;
                let square = |(prediction, truth): (Prediction, f64)| match prediction {
                    Prediction::Number(number) => (number - truth).powi(2),
                    Prediction::Class { .. } => unreachable!("the target is a number"),
                };
                Score::Rmse(network::mean(&predictions.into_iter().zip(truths).map(square).collect::<Vec<_>>()).sqrt())
            }
            Target::Classes(labels) => {
                let is_right = |(prediction, truth): &(Prediction, Option<usize>)| match (prediction, truth) {
                    (Prediction::Class { label, .. }, Some(class)) => *label == labels.names[*class],
                    _ => false,
                };
                let right = predictions.into_iter().zip(labels.find(data, column, rows)).filter(is_right).count();
                Score::Accuracy(right as f64 / rows.len() as f64)
            }
        })
    }
}
