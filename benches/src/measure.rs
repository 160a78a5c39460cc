//! What the benchmarks share.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

pub type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// The workspace's folder.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The folder that this program was built into.
pub fn build_folder() -> Outcome<PathBuf> {
    Ok(std::env::current_exe()?.parent().ok_or("this program is in no folder")?.to_owned())
}

/// What a command printed, or its complaint.
pub fn output_of(command: &mut Command) -> Outcome<String> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// This process's peak resident memory. Linux only.
pub fn peak_megabytes() -> Outcome<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
    Ok(peak.ok_or("the system reports no peak")?.parse::<f64>()? * 1024.0 / 1e6)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

/// Measurements of `N` contenders taken in turn, so that the machine's moods hit all alike.
pub struct Rounds<const N: usize>(Vec<[f64; N]>);

impl<const N: usize> Rounds<N> {
    pub fn interleave(rounds: usize, mut measure: impl FnMut(usize) -> Outcome<f64>) -> Outcome<Self> {
        let mut all = vec![[0.0; N]; rounds];
        for round in &mut all {
            for (contender, result) in round.iter_mut().enumerate() {
                *result = measure(contender)?;
            }
        }
        Ok(Rounds(all))
    }

    /// The median over the rounds of some figure from each.
    pub fn median(&self, figure: impl Fn(&[f64; N]) -> f64) -> f64 {
        median(self.0.iter().map(figure))
    }
}
