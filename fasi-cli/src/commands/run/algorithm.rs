//! `--algorithm` and its `--set`. The names and the settings come from the library's list of algorithms.

use crate::failure::{Failure, tell};
use crate::settings::Settings;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use fasi::Error;
use fasi_core::platform::{BuiltIn, Options, Preset};

pub fn parser() -> impl TypedValueParser<Value = BuiltIn> {
    let names = |preset: &Preset| PossibleValue::new(preset.name).aliases(preset.aliases);
    let presets = BuiltIn::presets();
    PossibleValuesParser::new(presets.iter().map(names)).try_map(move |name| {
        let preset = presets.iter().find(|preset| names(preset).matches(&name, true));
        preset.map(|preset| preset.algorithm).ok_or("there is no such algorithm")
    })
}

fn as_error(failure: Failure) -> Error {
    Error::input(failure.message)
}

impl Options for Settings {
    fn number(&mut self, name: &str) -> Result<Option<f64>, Error> {
        Settings::number(self, name).map_err(as_error)
    }

    fn count(&mut self, name: &str) -> Result<Option<u32>, Error> {
        Settings::count(self, name).map_err(as_error)
    }

    fn word(&mut self, name: &str, words: &[&str]) -> Result<Option<usize>, Error> {
        self.choice(name, &words.iter().zip(0..).collect::<Vec<_>>()).map_err(as_error)
    }

    fn warn(&mut self, message: &str) {
        tell("warning", message);
    }
}
