//! `fasi nn`.

mod predict;
mod search;

pub use search::kernel_settings;

use crate::failure::{Failure, tell};
use crate::input::tables::TableFlags;
use clap::Subcommand;
use fasi_neuro::Data;
use std::path::Path;

#[derive(Subcommand)]
pub enum Nn {
    /// Find and train a small network that predicts one column of a table
    Search(Box<search::Search>),
    /// Apply a model to a table, and print CSV
    Predict(Box<predict::Predict>),
    /// Write a model as ONNX
    Export(predict::Export),
}

pub fn run(nn: &Nn) -> Result<(), Failure> {
    match nn {
        Nn::Search(search) => search::run(search),
        Nn::Predict(predict) => predict::predict(predict),
        Nn::Export(export) => predict::export(export),
    }
}

fn read(path: &Path, flags: &TableFlags) -> Result<Data, Failure> {
    let data = Data::read_with(path, &flags.options_for(path))?;
    tell("note", &data.summary());
    data.warnings().iter().for_each(|warning| tell("warning", warning));
    Ok(data)
}
