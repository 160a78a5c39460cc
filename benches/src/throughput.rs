//! The cases on which whole programs are compared, and how each is asked for its speed.

use crate::measure::{Outcome, build_folder, output_of, root};
use std::ffi::OsStr;
use std::fmt;
use std::process::Command;

pub const THREADS: [usize; 2] = [1, 2];

#[derive(Clone, Copy)]
pub struct Case {
    pub function: &'static str,
    /// Each variable is within this of zero.
    pub reach: f32,
    pub members: usize,
    pub dims: usize,
    pub iterations: usize,
}

pub fn cases() -> impl Iterator<Item = Case> {
    let shapes = [[48000, 4, 100], [1024, 32, 1000], [64, 10, 10000], [4096, 1000, 20]];
    [("sphere", 100.0), ("rastrigin", 5.12)].into_iter().flat_map(move |(function, reach)| {
        shapes.map(|[members, dims, iterations]| Case { function, reach, members, dims, iterations })
    })
}

pub fn build_command() -> Outcome<()> {
    output_of(Command::new(env!("CARGO")).args(["build", "--release", "--bins"]).current_dir(root())).map(drop)
}

impl Case {
    /// Evaluations a second by `fasi run`, with each of `settings` after `--set`. A built-in objective is the macro's.
    pub fn fasi(
        self,
        algorithm: &str,
        objective: impl AsRef<OsStr>,
        settings: &[&str],
        threads: usize,
    ) -> Outcome<f64> {
        let mut command = Command::new(build_folder()?.join("fasi"));
        let bounds = format!("-{0}:{0}", self.reach);
        command.arg("run").arg(objective).args([
            "--algorithm",
            algorithm,
            "--json",
            "--seed",
            "1",
            "--bounds",
            &bounds,
        ]);
        command.args(settings.iter().flat_map(|setting| ["--set", setting]));
        self.speed(&mut command, "--population", threads)
    }

    /// Evaluations a second by a peer's program.
    pub fn peer(self, command: &mut Command, threads: usize) -> Outcome<f64> {
        self.speed(command.args(["--function", self.function]), "--particles", threads)
    }

    fn speed(self, command: &mut Command, population_flag: &str, threads: usize) -> Outcome<f64> {
        let Case { members, dims, iterations, .. } = self;
        for (flag, value) in
            [(population_flag, members), ("--dims", dims), ("--iterations", iterations), ("--threads", threads)]
        {
            command.arg(flag).arg(value.to_string());
        }
        let report: serde_json::Value = serde_json::from_str(&output_of(command)?)?;
        Ok(report["evals_per_second"].as_f64().ok_or("the report has no `evals_per_second`")?)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}x{}", self.function, self.members, self.dims)
    }
}

/// Prints a row for each case. `measure` gives a speed and its ratios, and a cell has the figure for each count of threads.
pub fn tabulate<const N: usize>(
    ratios: [&str; N],
    mut measure: impl FnMut(Case, usize) -> Outcome<(f64, [f64; N])>,
) -> Outcome<()> {
    let cells = |[one, two]: [[f64; N]; 2]| {
        (0..N).map(|column| format!(" {:.2}, {:.2} |", one[column], two[column])).collect::<Vec<_>>().concat()
    };
    println!("| case | M evaluations/s | {} |\n| --- | --- |{}", ratios.join(" | "), " --- |".repeat(N));
    let mut all = Vec::new();
    for case in cases() {
        let one = measure(case, THREADS[0])?;
        let two = measure(case, THREADS[1])?;
        println!("| {case} | {:.1}, {:.1} |{}", one.0 / 1e6, two.0 / 1e6, cells([one.1, two.1]));
        all.push([one.1, two.1]);
    }
    let mean = |threads: usize, column: usize| {
        (all.iter().map(|row| row[threads][column].ln()).sum::<f64>() / all.len() as f64).exp()
    };
    println!(
        "| geometric mean | |{}",
        cells([0, 1].map(|threads| std::array::from_fn(|column| mean(threads, column))))
    );
    Ok(())
}
