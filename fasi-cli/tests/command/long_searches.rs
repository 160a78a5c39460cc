//! Checkpoints, across processes.

use crate::folder::Folder;
use serde_json::Value;
use std::process::{Child, Stdio};
use std::time::Duration;

const ALGORITHMS: [&str; 11] =
    ["auto", "cma-es", "nsga2", "de", "ga", "qpso", "pso", "pso-ring", "soma", "soma-all-to-rand", "soma-all-to-all"];

fn outcome(report: &Value) -> [Value; 4] {
    ["value", "position", "evaluations", "iterations"].map(|key| report[key].clone())
}

/// Starts a search that saves all the time, and waits until it has saved something new.
fn begin(folder: &Folder, flags: &str) -> Child {
    let saved = || std::fs::read(folder.path().join("saved")).ok();
    let before = saved();
    let mut command = folder.command(&format!("{flags} --checkpoint saved --checkpoint-every 0 --seconds 600 --json"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    while saved() == before {
        assert!(child.try_wait().unwrap().is_none(), "{flags} ended by itself");
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

#[test]
fn thirty_seven_iterations_and_sixty_three_more_are_a_hundred() {
    for algorithm in ALGORITHMS {
        let horizon = if algorithm == "qpso" { " --set horizon=100" } else { "" };
        let folder = Folder::with(&[]);
        let flags = format!("run rastrigin --dims 6 --population 9 --algorithm {algorithm}");
        let seed = folder.json(&format!("{flags} --iterations 37 --checkpoint saved{horizon}"))["seed"].clone();
        let resumed = folder.json(&format!("{flags} --iterations 100 --checkpoint saved"));
        assert_eq!(
            outcome(&resumed),
            outcome(&folder.json(&format!("{flags} --iterations 100 --seed {seed}"))),
            "{algorithm}"
        );
    }
}

#[test]
fn a_process_that_is_killed_at_any_moment_goes_on_from_its_checkpoint() {
    for algorithm in ALGORITHMS {
        let folder = Folder::with(&[]);
        let flags = format!("run rastrigin --dims 6 --population 9 --seed 1 --set horizon=500 --algorithm {algorithm}");
        for moment in 0..4 {
            let mut child = begin(&folder, &flags);
            std::thread::sleep(Duration::from_micros(700 * moment));
            child.kill().unwrap();
            child.wait().unwrap();
        }
        let reached =
            folder.json(&format!("{flags} --checkpoint saved --iterations 0"))["iterations"].as_u64().unwrap();
        let flags = format!("{flags} --iterations {}", reached + 5);
        assert!(reached >= 3);
        assert_eq!(
            outcome(&folder.json(&format!("{flags} --checkpoint saved"))),
            outcome(&folder.json(&flags)),
            "{algorithm}"
        );
    }
}

#[test]
#[cfg(unix)]
fn ctrl_c_saves_and_prints_the_best_so_far() {
    let folder = Folder::with(&[]);
    let flags = "run rastrigin --seed 1";
    let child = begin(&folder, flags);
    assert!(
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(report["stop"], "interrupted");
    assert_eq!(outcome(&folder.json(&format!("{flags} --checkpoint saved --iterations 0"))), outcome(&report));
    folder.fails("run ackley --checkpoint saved", 2, "another search");
}

#[test]
fn a_resumed_search_says_how_to_repeat_it_with_its_first_population() {
    let folder = Folder::with(&[]);
    let flags = "run rosenbrock --dims 10 --algorithm qpso";
    folder.json(&format!("{flags} --seed 1 --evaluations 100 --checkpoint saved"));
    let resumed = folder.json(&format!("{flags} --iterations 50 --checkpoint saved"));
    let again = folder.json(&format!("{flags} {}", resumed["repeat"].as_str().unwrap()));
    assert_eq!(again["position"], resumed["position"]);
}
