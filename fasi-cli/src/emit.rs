//! `fasi emit`.

use crate::arguments::{Emit, Language};
use crate::failure::{Failure, bad_input};
use crate::objective::Problem;
use crate::search;
use crate::settings::Settings;
use fasi::{Bounds, Real};
use fasi_core::platform::plan_of;
use fasi_lang::group::Program;
use serde_json::json;
use std::fs;

/// Writes the kernels and lists their files. No kernel depends on the data or the bounds, so neither is needed.
pub fn emit<T: Real>(
    Emit { language, run, out }: &Emit,
    problem: &Problem<T>,
    mut settings: Settings,
) -> Result<String, Failure> {
    let objective = match problem.bind(&run.common, &mut settings) {
        Err(_) if run.common.data.is_empty() => problem.with_data(Vec::new()),
        bound => bound?,
    };
    let bounds = match run.dims.or(problem.dims()) {
        _ if !run.bounds.is_empty() || problem.builtin().is_some() => search::bounds(run, problem)?,
        Some(dims) => Bounds::uniform(dims, 0.0..=1.0),
        None => bad_input!("the kernels depend on the number of variables; give --dims D or --bounds"),
    };
    let (plan, body) = plan_of(search::describe(run, objective, bounds, &mut settings)?)?;
    settings.finish("--set")?;
    let (device, print, extension): (_, fn(&Program) -> String, _) = match language {
        Language::Ptx => (fasi_cuda::any_device(), fasi_cuda::ptx::print, "ptx"),
        Language::Opencl => (fasi_opencl::any_device(), fasi_opencl::source::print, "cl"),
    };
    let mut files = Vec::new();
    for program in fasi_device::programs_of(&plan, &body, &device)? {
        let path = out.join(&program.entry.name).with_extension(extension);
        let written = fs::create_dir_all(out).and_then(|()| fs::write(&path, print(&program)));
        written.map_err(|error| Failure::other(format!("cannot write {}: {error}", path.display())))?;
        files.push(path.display().to_string());
    }
    Ok(if run.common.json { json!({ "files": files }).to_string() } else { files.join("\n") })
}
