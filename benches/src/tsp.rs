//! Tours of TSPLIB's instances, and the speed of the ants.

use crate::measure::{Outcome, Rounds, median, output_of, peak_megabytes};
use fasi::Cpu;
use fasi_tsp::{AntSystem, Instance};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const TIME: Duration = Duration::from_secs(10);
const ANT_SYSTEM_SECONDS: u64 = 1;

/// The folder has the instances and `optima.csv`. `peer` is a command that runs `tsp.py`, if it is given.
pub fn quality(folder: &Path, peer: &[&str]) -> Outcome<()> {
    println!(
        "| instance | cities | median gap, % | worst | median seconds | OR-Tools | LKH |\n{}|",
        "| --- ".repeat(7)
    );
    for (name, optimum) in
        std::fs::read_to_string(folder.join("optima.csv"))?.lines().filter_map(|line| line.split_once(','))
    {
        let Ok(optimum) = optimum.parse::<f64>() else { continue };
        let paths = ["tsp", "atsp"].map(|extension| folder.join(name).with_extension(extension));
        let path = paths.iter().find(|path| path.exists()).ok_or(format!("there is no file for {name}"))?;
        let instance = Instance::read(path)?;
        // The target only saves time: no tour is shorter.
        let solve = |seed| {
            fasi_tsp::shortest(&instance).seed(seed).time_limit(TIME).target(optimum).run(&Cpu::default().threads(1))
        };
        let tours = (1..=5).map(solve).collect::<Result<Vec<_>, _>>()?;
        let gaps = || tours.iter().map(|tour| 100.0 * (tour.length() / optimum - 1.0));
        let [ortools, lkh] = ["ortools", "elkai-timed"].map(|solver| {
            let (program, arguments) = peer.split_first().filter(|_| instance.cities() > 400)?;
            let output = output_of(Command::new(program).args(arguments).args(["--peer", solver]).arg(path)).ok()?;
            Some(format!("{:.2}", serde_json::from_str::<serde_json::Value>(&output).ok()?["gap_percent"].as_f64()?))
        });
        println!(
            "| {name} | {} | {:.3} | {:.3} | {:.2} | {} | {} |",
            instance.cities(),
            median(gaps()),
            gaps().fold(0.0, f64::max),
            median(tours.iter().map(|tour| tour.elapsed().as_secs_f64())),
            ortools.unwrap_or_default(),
            lkh.unwrap_or_default()
        );
    }
    Ok(())
}

/// `acotsp` is the path of that program.
pub fn ant_system(folder: &Path, acotsp: Option<&str>) -> Outcome<()> {
    println!("| instance | tours/s | ACOTSP 1.03 | ratio |\n| --- | --- | --- | --- |");
    for name in ["pcb442", "pr1002"] {
        let path = folder.join(name).with_extension("tsp");
        let instance = Instance::read(&path)?;
        let rounds = Rounds::<2>::interleave(15, |contender| match (contender, acotsp) {
            (0, _) => {
                let search = fasi_tsp::shortest(&instance).ant_system(AntSystem::default().candidates(20));
                let tour =
                    search.time_limit(Duration::from_secs(ANT_SYSTEM_SECONDS)).run(&Cpu::default().threads(1))?;
                Ok(tour.ants() as f64 / tour.elapsed().as_secs_f64())
            }
            (_, Some(program)) => acotsp_speed(program, &path, instance.cities()),
            (_, None) => Ok(f64::NAN),
        })?;
        let [ours, theirs] = [0, 1].map(|contender| rounds.median(|round| round[contender]));
        println!("| {name} | {ours:.0} | {theirs:.0} | {:.1} |", rounds.median(|[ours, theirs]| ours / theirs));
    }
    Ok(())
}

/// The time of a run of one iteration, which is mostly its preparation, is left out.
fn acotsp_speed(program: &str, file: &Path, ants: usize) -> Outcome<f64> {
    let iterations = 9000usize.div_ceil(ants);
    // It writes reports where it runs.
    let folder = tempfile::tempdir()?;
    std::fs::copy(file, folder.path().join("cities.tsp"))?;
    let time = |iterations: usize| -> Outcome<f64> {
        let flags = format!("-i cities.tsp --as -m {ants} -g 20 -l 0 -r 1 -t 0.001 -s {}", iterations * ants);
        let started = Instant::now();
        output_of(Command::new(Path::new(program).canonicalize()?).args(flags.split(' ')).current_dir(&folder))?;
        Ok(started.elapsed().as_secs_f64())
    };
    Ok((iterations * ants) as f64 / (time(iterations + 1)? - time(1)?))
}

pub fn large() -> Outcome<()> {
    let instance = fasi_tsp::checks::scattered(100_000, 1);
    let search = || fasi_tsp::shortest(&instance).seed(1);
    let cpu = Cpu::default().threads(1);
    let first = search().iterations(0).run(&cpu)?;
    let later = search().time_limit(TIME).run(&cpu)?;
    println!("the first local optimum has length {:.2}, after {:.2?}", first.length(), first.elapsed());
    println!("after {TIME:?} it is {:.2}, and the peak is {:.0} MB", later.length(), peak_megabytes()?);
    Ok(())
}
