//! `--runs` and `--group-by`.

use crate::folder::Folder;
use approx::assert_relative_eq;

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
    let (folder, flags) = (Folder::with(&[]), "run ackley --dims 3 --population 20 --iterations 9");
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
