//! `--runs` and `--group-by`.

use crate::folder::Folder;
use approx::assert_relative_eq;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

const LEVEL: &str = "fn misfit(x: &[f64; 1], ys: &[f64], offsets: &[f64]) -> f64 {
    ys.iter().map(|y| (x[0] + offsets[0] - y).powi(2)).sum::<f64>() + ys[1] * 0.0
}";
const SAMPLES: &str = "sample,y\n-2,0\n-2,0\nb,1\n\"=a,1\",5\nb,3\nshort,1\n\"=a,1\",6\nbad,2\nbad,oops\n\"=a,1\",7\n";
const FLAGS: &str =
    "run level.rs --bounds -9:9 --population 20 --iterations 99 --seed 4 --data ys=all.csv --data offsets=shared.csv";

fn samples() -> Folder {
    Folder::with(&[("level.rs", LEVEL), ("all.csv", SAMPLES), ("shared.csv", "offset\n1\n")])
}

#[test]
fn each_row_is_what_its_seed_gives_alone() {
    let folder = Folder::with(&[]);
    let flags = "run ackley --dims 3 --population 20 --iterations 9";
    let report = folder.json(&format!("{flags} --runs 3 --seed 7"));
    assert_eq!(report["runs"].as_array().unwrap().len(), 3);
    for run in 0..3 {
        assert_eq!(report["runs"][run]["position"], folder.json(&format!("{flags} --seed {}", 7 + run))["position"]);
    }
}

#[test]
fn each_group_has_its_own_rows_and_fails_by_itself() {
    let report = samples().json(&format!("{FLAGS} --group-by sample"));
    let runs = report["runs"].as_array().unwrap();
    assert_eq!(
        runs.iter().map(|run| run["group"].as_str().unwrap()).collect::<Vec<_>>(),
        ["-2", "b", "=a,1", "short", "bad"]
    );
    for (run, level) in [(0, -1.0), (1, 1.0), (2, 5.0)] {
        assert_relative_eq!(runs[run]["position"][0].as_f64().unwrap(), level, epsilon = 1e-6);
    }
    for (run, cause) in [(3, "level.rs:2"), (4, "all.csv:10")] {
        assert!(runs[run]["error"].as_str().unwrap().contains(cause), "{}", runs[run]);
    }
}

#[test]
fn the_table_is_csv_in_which_names_stay_text() {
    let output = samples().fasi(&format!("{FLAGS} --group-by sample --runs 2"));
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("4 of 10 runs failed"));
    let mut table = csv::Reader::from_reader(output.stdout.as_slice());
    assert_eq!(
        table.headers().unwrap(),
        vec!["group", "seed", "value", "x1", "evaluations", "iterations", "stop", "error"]
    );
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    assert_eq!([&rows[4][0], &rows[4][1], &rows[5][1], &rows[0][0], &rows[6][2]], ["'=a,1", "4", "5", "-2", ""]);
    assert!(rows[6][7].contains("index out of range"));
}

#[test]
fn a_batch_that_makes_no_sense_is_refused() {
    let folder = samples();
    folder.fails(&format!("{FLAGS} --group-by smaple"), 2, "1 (`sample`)");
    let merged =
        Folder::with(&[("level.rs", LEVEL), ("all.csv", "Sample,y\na,1\n,2\n"), ("shared.csv", "offset\n1\n")]);
    merged.fails(&format!("{FLAGS} --group-by sample"), 2, "all.csv:3: --group-by finds no group");
    folder.fails("run sphere --group-by a", 2, "there are none");
    folder.fails("run sphere --runs 0", 2, "from 1 to");
    folder.fails("run sphere --runs 1e12", 2, "from 1 to");
    folder.fails("run level.rs --bounds 0:1 --data ys=all.csv --group-by sample", 2, "`offsets` has no value");
}

/// Starts a batch, and gives its output once it has printed this many lines.
fn begin(folder: &Folder, arguments: &str, lines: usize) -> (Child, String, impl BufRead + use<>) {
    let mut child = folder.command(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    let mut printed = String::new();
    (0..lines).for_each(|_| assert!(output.read_line(&mut printed).unwrap() > 0));
    (child, printed, output)
}

fn table(folder: &Folder, arguments: &str) -> String {
    let output = folder.fasi(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_batch_that_is_killed_goes_on_to_the_same_rows() {
    // Its rows are more than a pipe holds, so it cannot end before it is killed.
    for algorithm in ["auto", "qpso"] {
        let folder = Folder::with(&[]);
        let plain =
            format!("run rastrigin --dims 30 --population 16 --iterations 5 --runs 900 --algorithm {algorithm}");
        let flags = format!("{plain} --checkpoint saved");
        let saved = || std::fs::metadata(folder.path().join("saved")).unwrap().len();
        let mut before = String::new();
        for lines in [3, 200, 400] {
            let (mut child, printed, _output) = begin(&folder, &flags, lines);
            child.kill().unwrap();
            assert!(!child.wait().unwrap().success() && printed.starts_with(&before));
            before = printed;
        }
        let part = saved();
        let resumed = table(&folder, &flags);
        assert!(resumed.starts_with(&before) && resumed.lines().count() == 901 && saved() > part);
        let seed = resumed.lines().nth(1).unwrap().split(',').next().unwrap();
        assert_eq!(resumed, table(&folder, &format!("{plain} --seed {seed}")));
        // The times are the same only if nothing is run again.
        assert_eq!(folder.json(&flags), folder.json(&flags));
        folder.fails(&flags.replace("--iterations 5", "--iterations 6"), 2, "different budget");
    }
}

#[test]
fn groups_go_on_from_a_checkpoint_only_with_the_same_data() {
    let folder = samples();
    let flags = format!("{FLAGS} --group-by sample --runs 2 --checkpoint saved");
    assert_eq!(table(&folder, &flags), table(&folder, &flags));
    std::fs::write(folder.path().join("all.csv"), SAMPLES.replace("b,3", "b,4")).unwrap();
    folder.fails(&flags, 2, "run 3 has a different set of data");
}

#[test]
#[cfg(unix)]
fn ctrl_c_keeps_the_runs_that_are_done_and_ends_the_json() {
    let folder = Folder::with(&[]);
    let flags = "run rastrigin --dims 5 --iterations 50 --seed 1 --checkpoint saved";
    let (mut child, mut printed, mut output) = begin(&folder, &format!("{flags} --runs 1e9 --json"), 4);
    folder.fails(&format!("{flags} --runs 1"), 2, "in use");
    let signal = format!("kill -INT {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    std::io::Read::read_to_string(&mut output, &mut printed).unwrap();
    assert!(child.wait().unwrap().success());
    let report: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let runs = report["runs"].as_array().unwrap();
    let resumed = folder.json(&format!("{flags} --runs {}", runs.len() + 9));
    assert!(report["stop"] == "interrupted" && runs.len() >= 3);
    for run in runs {
        let again = &resumed["runs"][run["seed"].as_u64().unwrap() as usize - 1];
        assert!(again["stop"] == "iterations" && (run == again || run["stop"] == "interrupted"));
    }
}

#[test]
fn a_batch_ends_when_its_reader_has_gone() {
    let folder = Folder::with(&[]);
    let (mut child, _, output) = begin(&folder, "run sphere --dims 2 --iterations 9 --runs 1e9", 2);
    drop(output);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_run_that_fails_late_has_its_best_so_far_in_its_row() {
    let folder =
        Folder::with(&[("f.rs", "fn f(x: &[f32; 2]) -> f32 { let v = x[0].hypot(x[1]); assert!(v > 1e-3); v }")]);
    let alone = folder.fails_late("run f.rs --bounds -5:4 --seed 1", 2, "f.rs:1");
    let output = folder.fasi("run f.rs --bounds -5:4 --seed 1 --runs 2");
    let row = csv::Reader::from_reader(output.stdout.as_slice()).records().next().unwrap().unwrap();
    assert_eq!(row[1].parse::<f32>().ok().map(f64::from), alone["value"].as_f64());
    assert!(&row[6] == "failed" && row[7].contains("f.rs:1") && output.status.code() == Some(2));
}

#[test]
fn a_timed_run_says_how_to_repeat_it() {
    let folder = Folder::with(&[]);
    let flags = "run rosenbrock --dims 40 --algorithm qpso --population 20";
    let output = folder.fasi(&format!("{flags} --seconds 0.05 --runs 1"));
    let row: std::collections::HashMap<String, String> =
        csv::Reader::from_reader(&*output.stdout).deserialize().next().unwrap().unwrap();
    let again = folder.json(&format!("{flags} {}", row["repeat"].trim_start_matches('\'')));
    assert_eq!(again["value"].as_f64().unwrap() as f32, row["value"].parse::<f32>().unwrap());
}
