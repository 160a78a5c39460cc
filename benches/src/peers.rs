//! QPSO's throughput beside two C++ peers, from the macro and from a file.

use crate::measure::{Outcome, Rounds, build_folder, output_of, root};
use crate::throughput::{build_command, tabulate};
use std::path::Path;
use std::process::Command;

const ROUNDS: usize = 21;
const AVX2: &str = "instruction_set=avx2";
const PEERS: [(&str, &[&str]); 2] =
    [("qpso_openmp", &["-march=native", "-ffast-math"]), ("qpso_avx2", &["-mavx2", "-mfma"])];

pub fn run(sources: &Path) -> Outcome<()> {
    let folder = build_folder()?;
    build_command()?;
    for (peer, flags) in PEERS {
        let source = sources.join(peer).with_extension("cpp");
        output_of(
            Command::new("g++").args(["-O3", "-fopenmp"]).args(flags).arg(source).arg("-o").arg(folder.join(peer)),
        )?;
    }
    tabulate(
        ["over `qpso_openmp`", "over `qpso_avx2`", "`.rs` file over macro", "over `engine=macro`"],
        |case, threads| {
            let file = root().join("benches/objectives").join(case.function).with_extension("rs");
            let rounds = Rounds::<5>::interleave(ROUNDS, |contender| match contender {
                0 => case.fasi("qpso", case.function, &[AVX2], threads),
                1 | 2 => case.peer(&mut Command::new(folder.join(PEERS[contender - 1].0)), threads),
                3 => case.fasi("qpso", &file, &[AVX2], threads),
                _ => case.fasi("qpso", case.function, &[AVX2, "engine=macro"], threads),
            })?;
            Ok((
                rounds.median(|speeds| speeds[0]),
                [(0, 1), (0, 2), (3, 0), (0, 4)].map(|(a, b)| rounds.median(|speeds| speeds[a] / speeds[b])),
            ))
        },
    )
}
