//! Translates `kernels/` and the maths library, so that running needs no parser.

use fasi_lang::group::{Maths, Template};
use fasi_lang::ir::Type;
use std::error::Error;
use std::fs;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    [Type::F32, Type::F64].into_iter().try_for_each(Template::build)?;
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    Ok(fs::write(out.join("maths"), Maths::translate()?.encode())?)
}
