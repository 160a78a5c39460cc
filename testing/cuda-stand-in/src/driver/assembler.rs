//! Asks NVIDIA's `ptxas` how many registers each kernel needs.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{self, Command, Output};

use super::device::new_handle;

/// By the kernels' names. An error is what `ptxas` said, or why it did not run.
pub fn register_counts(ptxas: &Path, architecture: u32, source: &str) -> Result<HashMap<String, usize>, String> {
    let output =
        assemble(ptxas, architecture, source).map_err(|error| format!("cannot run {}: {error}", ptxas.display()))?;
    let log = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(log.trim().into());
    }
    let count = |report: &str| {
        let (name, rest) = report.split_once('\'')?;
        let (registers, _) = rest.split_once(": Used ")?.1.split_once(" registers")?;
        Some((name.into(), registers.parse().ok()?))
    };
    Ok(log.split("Compiling entry function '").skip(1).filter_map(count).collect())
}

fn assemble(ptxas: &Path, architecture: u32, source: &str) -> io::Result<Output> {
    // A module can be longer than an argument may be.
    let path = std::env::temp_dir().join(format!("fasi-stand-in-{}-{}.ptx", process::id(), new_handle()));
    let output = File::create_new(&path)?.write_all(source.as_bytes()).and_then(|()| {
        Command::new(ptxas).args(["-v", &format!("-arch=sm_{architecture}"), "-o", "/dev/null"]).arg(&path).output()
    });
    fs::remove_file(&path).and(output)
}
