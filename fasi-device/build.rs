//! Translates `kernels/` and the maths library, so that running needs no parser.

use fasi_lang::group::{Maths, Template};
use fasi_lang::ir::Type;
use std::error::Error;
use std::fs;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=kernels");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let mut paths = fs::read_dir("kernels")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    let files = paths.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    for real in [Type::F32, Type::F64] {
        fs::write(out.join(real.name()), Template::encode(&Template::translate_all(&files, real)?))?;
    }
    Ok(fs::write(out.join("maths"), Maths::translate()?.encode())?)
}
