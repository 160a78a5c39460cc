//! What is done with a stored model.

use crate::failure::{Failure, tell};
use crate::{outputs, print, sheets};
use clap::Args;
use fasi_neuro::{Model, Prediction};
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
pub struct Predict {
    /// From `fasi nn search --out`
    model: PathBuf,
    /// Its columns are matched by name
    table: PathBuf,
    /// Write the CSV to a file
    #[arg(long, value_name = "FILE.csv", conflicts_with = "json")]
    out: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Export {
    /// From `fasi nn search --out`
    model: PathBuf,
    /// The file to write
    #[arg(long, value_name = "FILE.onnx", required = true)]
    out: Option<PathBuf>,
}

pub fn predict(predict: &Predict) -> Result<(), Failure> {
    outputs::check([&*predict.model, &predict.table], &[&predict.out])?;
    let model = Model::load(&predict.model)?;
    let predictions = model.predict(&super::read(&predict.table)?)?;
    predictions.warnings.iter().for_each(|warning| tell("warning", warning));
    let parts = predictions.rows.iter().map(|row| match row {
        Prediction::Class { label, probabilities, .. } => (json!(label), sheets::as_text(label), &probabilities[..]),
        Prediction::Number(number) => (json!(number), format!("{number:?}"), &[][..]),
        _ => unreachable!("a model gives numbers or classes"),
    });
    if predict.json {
        let (values, probabilities): (Vec<_>, Vec<_>) =
            parts.map(|(value, _, probabilities)| (value, probabilities)).unzip();
        let mut object = json!({ "predictions": values });
        if !model.classes().is_empty() {
            (object["classes"], object["probabilities"]) = (json!(model.classes()), json!(probabilities));
        }
        return print(&object.to_string());
    }
    let (chances, ids) = (model.classes().iter().map(|class| format!("p({class})")), &predictions.ids);
    let header: Vec<_> =
        ["prediction".to_owned()].into_iter().chain(chances).chain(ids.iter().map(|(name, _)| name.clone())).collect();
    let rows = parts.enumerate().map(|(row, (_, text, probabilities))| {
        [
            vec![text],
            sheets::numbers(probabilities),
            ids.iter().map(|(_, cells)| sheets::as_text(&cells[row])).collect(),
        ]
        .concat()
    });
    let sheet = sheets::sheet(&header, rows);
    predict.out.as_ref().map_or_else(|| print(sheet.trim_end_matches('\n')), |path| outputs::write(path, &sheet))
}

pub fn export(Export { model, out }: &Export) -> Result<(), Failure> {
    outputs::check([&**model], &[out])?;
    out.iter().try_for_each(|path| outputs::write(path, Model::load(model)?.to_onnx()))
}
