//! A model's file, in each of its versions.

use super::{Contents, Model};
use crate::data::Encoding;
use crate::network::{Network, layers};
use fasi_core::Error;
use fasi_core::output::{Kind, OutputError, OutputFile};
use fasi_core::platform::require;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::Path;

const FORMAT: &str = "FASI network";
const VERSION: u32 = 2;
/// Of a layer in a file.
const LARGEST_SIZE: usize = 1 << 16;

#[derive(Serialize, Deserialize)]
struct File<C> {
    format: String,
    version: u32,
    model: C,
}

impl Model {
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

    /// Reads what [`Model::save`] wrote, in this FASI or an earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Model, Error> {
        let name = path.as_ref().display();
        let text = fasi_table::read_text(path.as_ref()).map_err(Error::input)?;
        let damaged =
            |error: serde_json::Error| Error::input(format!("{name} is not a FASI model, or is damaged: {error}"));
        let File { format, version, mut model } = serde_json::from_str::<File<Value>>(&text).map_err(damaged)?;
        require!(format == FORMAT, "{name} is not a FASI model");
        require!(
            (1..=VERSION).contains(&version),
            "{name} is a model of version {version}, and this FASI reads versions 1 to {VERSION}"
        );
        if version == 1 {
            migrate_from_1(&mut model);
        }
        let contents: Contents = serde_json::from_value(model).map_err(damaged)?;
        require!(contents.is_consistent(), "{name} is a damaged model: its parts do not fit together");
        Ok(Model(contents))
    }
}

/// Version 1 read only plain numbers, and matched labels exactly.
fn migrate_from_1(model: &mut Value) {
    let migrate = |column: &mut Value, labels: &str| {
        if let Some(number) = column.get_mut("number").and_then(Value::as_object_mut) {
            number.insert("unit".to_owned(), json!("plain"));
        } else if let Some(labels) = column.get_mut(labels) {
            *labels = json!({ "names": labels.take(), "matching": "exact", "spellings": [] });
        }
    };
    let inputs = model.pointer_mut("/schema/inputs").and_then(Value::as_array_mut).into_iter().flatten();
    inputs.filter_map(|input| input.get_mut("encoding")).for_each(|encoding| migrate(encoding, "categories"));
    model.pointer_mut("/schema/target").into_iter().for_each(|target| migrate(target, "classes"));
}

impl Contents {
    fn is_consistent(&self) -> bool {
        let Contents { schema, network: Network { sizes, weights } } = self;
        let mut columns =
            schema.inputs.iter().map(|input| &input.column).chain(&schema.ids).chain([&schema.target_column]);
        let is_sound = |encoding: &Encoding| match encoding {
            Encoding::Number(quantity) => quantity.scale > 0.0,
            Encoding::Categories(labels) => labels.is_consistent(),
        };
        sizes.len() > 1
            && schema.inputs.iter().all(|input| is_sound(&input.encoding))
            && sizes.iter().all(|size| (1..=LARGEST_SIZE).contains(size))
            && [sizes[0], sizes[sizes.len() - 1]] == [schema.width(), schema.target.outputs()]
            && layers(sizes).last().is_some_and(|layer| layer.span().end == weights.len())
            && weights.iter().all(|weight| weight.is_finite())
            && columns.all(|column| *column < schema.columns.len())
    }
}
