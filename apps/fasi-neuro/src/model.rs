//! A trained network with its preprocessing, and its file.

use crate::data::{Data, Input, Target, encode};
use crate::network::{self, Network, activations, layers, softmax, winner};
use crate::{Score, Task};
use fasi_core::Error;
use fasi_core::output::{Kind, OutputError, OutputFile};
use fasi_core::platform::require;
use fasi_table::excerpt;
use serde::{Deserialize, Serialize};
use std::path::Path;

const FORMAT: &str = "FASI network";
const VERSION: u32 = 1;
/// Of a layer in a file.
const LARGEST_SIZE: usize = 1 << 16;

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

#[derive(Serialize, Deserialize)]
struct File<C> {
    format: String,
    version: u32,
    model: C,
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
    /// In the target's units.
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
        let (name, file, width) = (&self.columns[column], &data.file, data.table.width());
        if !self.has_header || data.table.header().is_none() {
            let is_whole = width == self.columns.len();
            require!(
                is_whole || width + 1 == self.columns.len() && column != self.target_column,
                "{file} has {width} columns, and with no names to match it needs the model's {}, or for a prediction all but the target",
                self.columns.len()
            );
            return Ok(column - usize::from(!is_whole && column > self.target_column));
        }
        let names = data.names();
        let matching = |is_same: fn(&str, &str) -> bool| {
            (0..width).filter(|place| is_same(&names[*place], name)).collect::<Vec<_>>()
        };
        let found = Some(matching(str::eq))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| matching(str::eq_ignore_ascii_case));
        match found[..] {
            [place] => Ok(place),
            [] => Err(Error::input(format!("{file} has no column {}, which the model needs", excerpt(name)))),
            _ if names == self.columns => Ok(column),
            _ => Err(Error::input(format!("{file} has several columns called {}", excerpt(name)))),
        }
    }

    /// A first row of words that names none of its columns is no header.
    pub fn reading<'a>(&self, data: &'a Data) -> &'a Data {
        let is_known = |name: &String| self.columns.iter().any(|column| column.eq_ignore_ascii_case(name));
        let has_names = data.table.header().is_some_and(|names| names.iter().any(is_known));
        data.without_header.as_deref().filter(|_| !has_names).unwrap_or(data)
    }

    /// The rows of a table that have a target.
    pub fn labelled_rows(&self, data: &Data) -> Result<Vec<usize>, Error> {
        let column = self.locate(self.target_column, data)?;
        Ok((0..data.table.rows()).filter(|row| !data.table.is_missing(*row, column)).collect())
    }

    pub fn encode(&self, data: &Data, rows: &[usize], notes: &mut Vec<String>) -> Result<Vec<f32>, Error> {
        let columns = self.inputs.iter().map(|input| self.locate(input.column, data)).collect::<Result<Vec<_>, _>>()?;
        encode(&self.inputs, &columns, data, rows, notes)
    }

    /// Fails now if a table could not be scored later.
    pub fn check_scorable(&self, data: &Data, rows: &[usize], notes: &mut Vec<String>) -> Result<(), Error> {
        require!(!rows.is_empty(), "{}: there is no row with a target to test on", data.file);
        let targets = self.target.encode(data, self.locate(self.target_column, data)?, rows)?;
        let mut found = Vec::new();
        self.encode(data, rows, &mut found)?;
        if let Target::Classes(labels) = &self.target {
            let unseen = targets.chunks(labels.len()).filter(|marks| !marks.contains(&1.0)).count();
            found.extend((unseen > 0).then(|| {
                format!("{}: {unseen} rows are of classes that were not learnt, and count as wrong", data.file)
            }));
        }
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
        if let Target::Classes(labels) = &self.0.schema.target { labels } else { &[] }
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
                Target::Number { mean, scale } => Prediction::Number(mean + scale * outputs[0]),
                Target::Classes(labels) => {
                    Prediction::Class { label: labels[winner(outputs)].clone(), probabilities: softmax(outputs) }
                }
            }
        };
        Ok(schema.encode(data, rows, notes)?.chunks(sizes[0]).map(predict).collect())
    }

    /// Predicts for every row. Columns are matched by name, and others are ignored.
    pub fn predict(&self, data: &Data) -> Result<Predictions, Error> {
        let (schema, data) = (&self.0.schema, self.0.schema.reading(data));
        let (all, mut warnings) = ((0..data.table.rows()).collect::<Vec<_>>(), Vec::new());
        let after_gap = all.iter().skip(1).find(|row| data.table.line(**row) > data.table.line(**row - 1) + 1);
        if let (1, Some(row)) = (data.table.width(), after_gap) {
            warnings.push(format!(
                "{}:{}: a blank line is no row, and gets no prediction",
                data.file,
                data.table.line(*row) - 1
            ));
        }
        if schema.has_header != data.table.header().is_some() {
            warnings.push(format!(
                "only one of {} and the model has names for its columns, so they are matched by place",
                data.file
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
        let figure = |(prediction, row): (Prediction, &usize)| match prediction {
            Prediction::Number(number) => Ok((number - data.numbers(column, &[*row])?[0]).powi(2)),
            Prediction::Class { label, .. } => Ok(f64::from(data.category(*row, column) == Some(label))),
        };
        let figures = self
            .predict_rows(data, rows, &mut Vec::new())?
            .into_iter()
            .zip(rows)
            .map(figure)
            .collect::<Result<Vec<_>, Error>>()?;
        Ok(if self.classes().is_empty() {
            Score::Rmse(network::mean(&figures).sqrt())
        } else {
            Score::Accuracy(network::mean(&figures))
        })
    }

    /// Writes it as JSON, with a version. Every later FASI reads that.
    ///
    /// # Errors
    ///
    /// If the path holds a file that is not a model, or cannot be written. The old file is then left whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        OutputFile::new(path.as_ref(), Model::kind()).write(self.to_json().as_bytes()).map_err(OutputError::into_error)
    }

    /// The text that [`Model::save`] writes.
    pub fn to_json(&self) -> String {
        let file = File { format: FORMAT.to_owned(), version: VERSION, model: &self.0 };
        serde_json::to_string(&file).expect("it has no map") + "\n"
    }

    /// Models of any version, as a kind of output.
    #[doc(hidden)]
    pub fn kind() -> Kind {
        Kind::new("a model", |head| head.starts_with(format!(r#"{{"format":"{FORMAT}","#).as_bytes()))
    }

    /// What [`Model::to_onnx`] gives, as a kind of output.
    #[doc(hidden)]
    pub fn onnx_kind() -> Kind {
        // Protobuf's field 1 is the version of the IR, and field 2 is the producer.
        Kind::new("an ONNX file", |head| matches!(head, [0x08, _, 0x12, 4, b'F', b'A', b'S', b'I', ..]))
    }

    /// Reads what [`Model::save`] wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Model, Error> {
        let (name, text) = (path.as_ref().display(), fasi_table::read_text(path.as_ref()).map_err(Error::input)?);
        let damaged =
            |error: serde_json::Error| Error::input(format!("{name} is not a FASI model, or is damaged: {error}"));
        let File { format, version, .. } =
            serde_json::from_str::<File<serde::de::IgnoredAny>>(&text).map_err(damaged)?;
        require!(format == FORMAT, "{name} is not a FASI model");
        require!(version == VERSION, "{name} is a model of version {version}, and this FASI reads version {VERSION}");
        let contents = serde_json::from_str::<File<Contents>>(&text).map_err(damaged)?.model;
        require!(contents.is_consistent(), "{name} is a damaged model: its parts do not fit together");
        Ok(Model(contents))
    }
}

impl Contents {
    fn is_consistent(&self) -> bool {
        let Contents { schema, network: Network { sizes, weights } } = self;
        let mut columns =
            schema.inputs.iter().map(|input| &input.column).chain(&schema.ids).chain([&schema.target_column]);
        sizes.len() > 1
            && sizes.iter().all(|size| (1..=LARGEST_SIZE).contains(size))
            && [sizes[0], sizes[sizes.len() - 1]] == [schema.width(), schema.target.outputs()]
            && layers(sizes).last().is_some_and(|layer| layer.span().end == weights.len())
            && weights.iter().all(|weight| weight.is_finite())
            && columns.all(|column| *column < schema.columns.len())
    }
}
