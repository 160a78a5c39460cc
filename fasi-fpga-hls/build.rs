//! Translates `maths.rs`, so that running needs no parser.

use fasi_lang::front::{Role, Source};
use fasi_lang::ir::{MathFn, Type};
use std::error::Error;
use std::fs;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=maths.rs");
    let text = fs::read_to_string("maths.rs")?;
    let mut library = Vec::new();
    for ty in [Type::F32, Type::F64] {
        let source =
            Source::from_text(&format!("type Real = {}; type Bits = {}; {text}", ty.name(), ty.unsigned().name()))?;
        let functions = source.functions();
        for math in MathFn::ALL.iter().filter(|math| !math.is_cold()) {
            let entry = functions.iter().find(|entry| entry.function.sig.ident == math.name()).ok_or(math.name())?;
            let located = |error: Box<dyn Error>| format!("in `{}`: {error}", math.name());
            library.push((
                *math,
                ty,
                source.translate(entry, Role::Math).map_err(|error| located(error.into()))?.kernel,
            ));
        }
    }
    let bytes = postcard::to_allocvec(&library).map_err(|error| error.to_string())?;
    Ok(fs::write(std::env::var("OUT_DIR")? + "/maths", bytes)?)
}
