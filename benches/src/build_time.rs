//! What the macro adds to a release build, for the longest objectives of the corpus.

use crate::measure::{Outcome, Rounds, build_folder, output_of, root};
use std::fs;
use std::process::Command;
use std::time::Instant;

const ROUNDS: usize = 3;
const LONGEST: usize = 6;

pub fn run() -> Outcome<()> {
    let project = build_folder()?.join("build-time");
    fs::create_dir_all(project.join("src"))?;
    let dependency = format!("fasi = {{ path = {:?} }}", root().join("fasi"));
    fs::write(
        project.join("Cargo.toml"),
        format!("[package]\nname = \"user\"\nedition = \"2024\"\n[dependencies]\n{dependency}\n[workspace]\n"),
    )?;
    fs::copy(root().join("Cargo.lock"), project.join("Cargo.lock"))?;
    let seconds_to_build = |source: &str| -> Outcome<f64> {
        fs::write(project.join("src/lib.rs"), source)?;
        let started = Instant::now();
        output_of(
            Command::new(env!("CARGO")).args(["build", "--release", "--target-dir", "target"]).current_dir(&project),
        )?;
        Ok(started.elapsed().as_secs_f64())
    };
    seconds_to_build("")?;

    let mut objectives = Vec::new();
    for entry in fs::read_dir(root().join("testing/src/corpus"))? {
        let path = entry?.path();
        if let Some((source, _)) = fs::read_to_string(&path)?.split_once("\ncase! {") {
            objectives.push((path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), source.to_owned()));
        }
    }
    objectives.sort_by_key(|(name, source)| (std::cmp::Reverse(source.lines().count()), name.clone()));
    println!("| objective | lines | seconds added |\n| --- | --- | --- |");
    for (name, source) in objectives.iter().take(LONGEST) {
        let versions = [source.clone(), source.replace("#[fasi::fitness]", "")];
        let rounds = Rounds::<2>::interleave(ROUNDS, |version| seconds_to_build(&versions[version]))?;
        println!("| {name} | {} | {:.1} |", source.lines().count(), rounds.median(|seconds| seconds[0] - seconds[1]));
    }
    Ok(())
}
