//! QPSO's throughput beside two C++ peers, on one thread and two, from the macro and from a file.

use crate::measure::{Outcome, Rounds, build_folder, output_of, root};
use std::path::Path;
use std::process::Command;

const ROUNDS: usize = 31;
/// Members, dimensions and iterations.
const SHAPES: [[usize; 3]; 4] = [[48000, 4, 100], [1024, 32, 1000], [64, 10, 10000], [4096, 1000, 20]];
const PEERS: [(&str, &[&str]); 2] =
    [("qpso_openmp", &["-march=native", "-ffast-math"]), ("qpso_avx2", &["-mavx2", "-mfma"])];

pub fn run(sources: &Path) -> Outcome<()> {
    let folder = build_folder()?;
    output_of(Command::new(env!("CARGO")).args(["build", "--release", "-p", "fasi-cli"]).current_dir(root()))?;
    for (peer, flags) in PEERS {
        let source = sources.join(peer).with_extension("cpp");
        output_of(
            Command::new("g++").args(["-O3", "-fopenmp"]).args(flags).arg(source).arg("-o").arg(folder.join(peer)),
        )?;
    }
    println!(
        "| case | M evaluations/s | over `qpso_openmp` | over `qpso_avx2` | `.rs` file over macro | two threads | two processes |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let mut all = Vec::new();
    for (function, range) in [("sphere", "-100:100"), ("rastrigin", "-5.12:5.12")] {
        for shape in SHAPES {
            let file = root().join("benches/objectives").join(function).with_extension("rs");
            let fasi = |objective: &Path, threads| {
                let mut command = Command::new(folder.join("fasi"));
                speed(
                    command.arg("run").arg(objective).args([
                        "--algorithm",
                        "qpso",
                        "--json",
                        "--seed",
                        "1",
                        "--bounds",
                        range,
                    ]),
                    "--population",
                    shape,
                    threads,
                )
            };
            let rounds = Rounds::<6>::interleave(ROUNDS, |contender| match contender {
                0 => fasi(function.as_ref(), 1),
                1 | 2 => speed(
                    Command::new(folder.join(PEERS[contender - 1].0)).args(["--function", function]),
                    "--particles",
                    shape,
                    1,
                ),
                3 => fasi(&file, 1),
                4 => fasi(function.as_ref(), 2),
                // Two searches that share nothing show what the machine's second core is worth.
                _ => std::thread::scope(|scope| {
                    let other = scope.spawn(|| fasi(function.as_ref(), 1));
                    Ok(fasi(function.as_ref(), 1)? + other.join().map_err(|_| "a benchmark thread panicked")??)
                }),
            })?;
            let ratios =
                [(0, 1), (0, 2), (3, 0), (4, 0), (5, 0)].map(|(a, b)| rounds.median(|speeds| speeds[a] / speeds[b]));
            println!(
                "| {function} {}x{} | {:.1} | {} |",
                shape[0],
                shape[1],
                rounds.median(|speeds| speeds[0]) / 1e6,
                cells(ratios)
            );
            all.push(ratios);
        }
    }
    let geometric_mean =
        |column: usize| (all.iter().map(|ratios| ratios[column].ln()).sum::<f64>() / all.len() as f64).exp();
    println!("| geometric mean | | {} |", cells(std::array::from_fn(geometric_mean)));
    Ok(())
}

fn cells(ratios: [f64; 5]) -> String {
    ratios.map(|ratio| format!("{ratio:.2}")).join(" | ")
}

/// Evaluations a second, as the program itself reports them.
fn speed(
    command: &mut Command,
    population_flag: &str,
    [members, dims, iterations]: [usize; 3],
    threads: usize,
) -> Outcome<f64> {
    for (flag, value) in
        [(population_flag, members), ("--dims", dims), ("--iterations", iterations), ("--threads", threads)]
    {
        command.arg(flag).arg(value.to_string());
    }
    let report: serde_json::Value = serde_json::from_str(&output_of(command)?)?;
    Ok(report["evals_per_second"].as_f64().ok_or("the report has no `evals_per_second`")?)
}
