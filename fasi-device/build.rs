//! Translates `kernels/`, the local solvers and the maths library, so that running needs no parser.

use fasi_lang::front::{Role, Source};
use fasi_lang::group::{Maths, build_kernels};
use fasi_lang::ir::Type;
use fasi_lang::stage::{self, EXTRA_ROWS};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    check_stage_call()?;
    let constants = format!("{}const EXTRA_ROWS: usize = {EXTRA_ROWS};", items_of("src/wants.rs".as_ref())?);
    build_kernels(&[Type::F32, Type::F64], &constants)?;
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    translate_solvers(&out)?;
    Ok(fs::write(out.join("maths"), Maths::translate()?.encode())?)
}

/// A file without its head and its imports, so that it can share a namespace with others.
fn items_of(path: &Path) -> Result<String, Box<dyn Error>> {
    println!("cargo::rerun-if-changed={}", path.display());
    let is_an_item = |line: &&str| !line.starts_with("//!") && !line.starts_with("use ");
    Ok(fs::read_to_string(path)?.lines().filter(is_an_item).flat_map(|line| [line, "\n"]).collect())
}

/// The host runs the same source, through rustc.
fn translate_solvers(out: &Path) -> Result<(), Box<dyn Error>> {
    let core = PathBuf::from(std::env::var("DEP_FASI_CORE_SOURCE")?);
    let portable = fs::read_dir(core.join("algorithms/portable"))?.map(|entry| Ok(entry?.path()));
    let mut paths = portable.collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| !path.ends_with("mod.rs") && !path.ends_with("store.rs"));
    paths.sort();
    paths.extend([core.join("outcome/score.rs"), "descent.rs".into()]);
    let text: String = paths.iter().map(|path| items_of(path)).collect::<Result<_, _>>()?;
    let quoted = |line: usize, why: String| format!("{why}, in `{}`", text.lines().nth(line - 1).unwrap_or("").trim());
    let source = Source::from_text(&text).map_err(|error| quoted(error.span().start().line, error.to_string()))?;
    for entry in source.functions() {
        let name = entry.function.sig.ident.to_string();
        if ["lbfgs", "marquardt", "sqp"].contains(&name.as_str()) {
            let translated = source.translate(&entry, Role::Stage(4));
            let kernel = translated.map_err(|error| quoted(error.span().start().line, error.to_string()))?.kernel;
            fs::write(out.join(name), kernel.encode())?;
        }
    }
    Ok(())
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
