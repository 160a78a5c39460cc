//! Translates `kernels/` and the maths library, so that running needs no parser.

use fasi_lang::group::{Maths, build_kernels};
use fasi_lang::ir::Type;
use fasi_lang::stage::{self, EXTRA_ROWS};
use std::error::Error;
use std::fs;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    check_stage_call()?;
    build_kernels(&[Type::F32, Type::F64], &format!("const EXTRA_ROWS: usize = {EXTRA_ROWS};"))?;
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    Ok(fs::write(out.join("maths"), Maths::translate()?.encode())?)
}

/// Group code passes a stage's arrays by position, so it must list them as the table does.
fn check_stage_call() -> Result<(), Box<dyn Error>> {
    let names: Vec<&str> = stage::arrays().map(|array| array.name).collect();
    let wanted = format!("let arrays = ({});", names.join(", "));
    let unformatted = |text: &str| text.split_whitespace().collect::<String>().replace(",)", ")");
    if unformatted(&fs::read_to_string("kernels/stage.rs")?).contains(&unformatted(&wanted)) {
        Ok(())
    } else {
        Err(format!("to agree with `fasi_lang::stage`, kernels/stage.rs must have `{wanted}`").into())
    }
}
