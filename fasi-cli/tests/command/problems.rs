//! Named variables, constraints, fronts, and the files that a run writes.

use crate::folder::Folder;
use approx::assert_relative_eq;
use serde_json::json;

const MODELS: &str = include_str!("../../../fasi/examples/design/models.rs");
const PARAMS: &str = "name,low,high,scale,start\n=shell,1,99,integer,20\nhead,1,99,integer,10\nradius,10,200,log,50\nlength,10,200,,100\n";
const VESSEL: &str = "run models.rs --function pressure_vessel --params vessel.csv --seed 1";

#[test]
fn a_params_file_names_the_variables_in_every_output() {
    let folder = Folder::with(&[("models.rs", MODELS), ("vessel.csv", PARAMS)]);
    let report = folder.json(&format!("{VESSEL} --history history.csv --plot plot.svg"));
    assert_relative_eq!(report["value"].as_f64().unwrap(), 6059.714, max_relative = 1e-6);
    assert!(
        report["feasible"] == true
            && report["variables"]["head"] == 7.0
            && report["constraints"].as_array().unwrap().len() == 3
    );
    assert!(
        folder.read("history.csv").starts_with("iteration,evaluations,value,violation,'=shell,head,radius,length\n")
    );
    assert!(folder.read("plot.svg").contains("<svg"));
    for flags in ["--iterations 3", "--iterations 3 --runs 2"] {
        assert!(String::from_utf8_lossy(&folder.fasi(&format!("{VESSEL} {flags}")).stdout).contains("radius"));
    }
    folder.fails(&format!("{VESSEL} --history vessel.csv"), 2, "destroy");
    folder.fails(&format!("{VESSEL} --plot plot.gif"), 2, "svg");
}

#[test]
fn an_infeasible_answer_is_labelled() {
    let folder = Folder::with(&[("models.rs", MODELS)]);
    let flags = "run models.rs --function pressure_vessel --bounds 1:2 --iterations 9";
    assert_eq!(folder.json(flags)["feasible"], false);
    assert!(String::from_utf8_lossy(&folder.fasi(flags).stdout).contains("INFEASIBLE"));
}

#[test]
fn several_objectives_give_a_front() {
    let folder = Folder::with(&[("two.rs", "fn f(x: &[f64; 1]) -> [f64; 2] { [x[0].abs(), (x[0] - 2.0).abs()] }")]);
    let report = folder
        .json("run two.rs --bounds -9:9 --population 20 --iterations 50 --seed 1 --history front.csv --plot front.png");
    let front = report["front"].as_array().unwrap();
    assert!(
        front.len() == 20 && front.iter().all(|point| (-0.1..2.1).contains(&point["position"][0].as_f64().unwrap()))
    );
    assert_eq!(folder.read("front.csv").lines().count(), 21);
    assert!(std::fs::read(folder.path().join("front.png")).unwrap().starts_with(b"\x89PNG"));
    folder.fails("run two.rs --bounds -9:9 --algorithm pso", 2, "NSGA-II");
}

#[test]
fn a_params_file_may_leave_out_trailing_cells() {
    let folder = Folder::with(&[("p.csv", "name,low,high,scale\r\na,1,2\r\nb,0.5,3,integer\r\nc,2,3\r\n")]);
    assert_eq!(folder.json("run sphere --params p.csv --seed 1")["variables"], json!({"a": 1.0, "b": 1.0, "c": 2.0}));
}

#[test]
fn integers_may_be_named_in_runs() {
    let folder = Folder::with(&[]);
    let search = "run sphere --dims 5 --bounds 0.5:3 --seed 1 --integer";
    assert_eq!(folder.json(&format!("{search} 1-3,5"))["position"], json!([1.0, 1.0, 1.0, 0.5, 1.0]));
    folder.fails(&format!("{search} 3-1"), 2, "such as 1-50");
    folder.fails(&format!("{search} 1-99999999999"), 2, "from 1 to 5");
}

#[test]
fn the_flags_of_a_simulator_are_refused_without_one() {
    for flag in ["--equalities", "--constraints", "--timeout"] {
        Folder::with(&[]).fails(&format!("run sphere {flag} 1"), 2, flag);
    }
}

#[test]
fn a_single_range_needs_a_number_of_variables() {
    let folder = Folder::with(&[("f.rs", "fn f(x: &[f64]) -> f64 { x.iter().map(|x| x * x).sum() }")]);
    for command in ["run f.rs", "run f.rs --runs 2", "run --command cat", "emit hls f.rs --out hw"] {
        folder.fails(&format!("{command} --bounds -1:1"), 2, "--dims");
    }
    for (flags, dims) in [("-1:1 --dims 1", 1), ("-1:1 --start 1,0,1", 3), ("-1:1,0:1", 2)] {
        let report = folder.json(&format!("run f.rs --iterations 2 --bounds {flags}"));
        assert_eq!(report["position"].as_array().unwrap().len(), dims);
    }
    let outside = folder.fasi("run f.rs --iterations 2 --bounds -1:1 --start 0,7");
    assert!(String::from_utf8_lossy(&outside.stderr).contains("x2 at 7.0"));
}

#[test]
fn a_function_that_draws_is_noisy_unless_that_is_turned_off() {
    let folder =
        Folder::with(&[("f.rs", "fn f(x: &[f64; 1], rng: &mut fasi::Rng) -> f64 { x[0] * x[0] + rng.f64() }")]);
    let flags = "run f.rs --bounds -3:3 --evaluations 3000 --seed 1";
    let batch = folder.json(&format!("{flags} --runs 2 --algorithm qpso"));
    for report in [&folder.json(flags), &batch["runs"][1]] {
        assert!(report["value"].as_f64() > Some(0.3) && report["standard_error"].is_f64(), "{report}");
    }
    let lucky = folder.json(&format!("{flags} --noisy=off"));
    assert!(lucky["value"].as_f64() < Some(0.05) && lucky["standard_error"].is_null(), "{lucky}");
    folder.fails(&format!("{flags} --noisy=of"), 2, "`off`");
}

#[test]
fn a_timed_search_says_how_to_repeat_it() {
    let folder = Folder::with(&[]);
    for algorithm in ["qpso", "de"] {
        let flags = format!("run rosenbrock --dims 300 --population 16 --algorithm {algorithm}");
        let timed = folder.json(&format!("{flags} --seconds 0.1"));
        let again = folder.json(&format!("{flags} {}", timed["repeat"].as_str().unwrap()));
        assert!(again["position"] == timed["position"] && again["schedule"] == timed["schedule"], "{algorithm}");
    }
    let text = folder.fasi("run sphere --algorithm qpso --seed 1 --seconds 0.01").stdout;
    assert!(String::from_utf8_lossy(&text).contains("repeat with  --seed 1 --iterations "));
    folder.fails("run sphere --algorithm qpso --set schedule=9,5", 2, "a schedule is");
}

fn stdout(folder: &Folder, arguments: &str) -> String {
    String::from_utf8(folder.fasi(arguments).stdout).unwrap()
}

#[test]
fn equalities_are_reported_with_their_signs() {
    let source = "fn f(x: &[f64; 2]) -> (f64, [f64; 0], [f64; 1]) { (x[0].hypot(x[1]), [], [x[0] - 2.0]) }";
    let folder = Folder::with(&[("f.rs", source)]);
    let run = "run f.rs --bounds -5:5 --evaluations 3000 --seed 1 --set equality_tolerance=0.5";
    let report = folder.json(run);
    assert!(report["feasible"] == true && report.get("constraints").is_none(), "{report}");
    assert_relative_eq!(report["equalities"][0].as_f64().unwrap(), -0.5, epsilon = 0.01);
    assert!(stdout(&folder, run).contains("\nequalities   -0."));
    assert!(stdout(&folder, &format!("{run} --runs 2")).starts_with("seed,value,feasible,"));

    assert_eq!(folder.json("eval f.rs --at 1,0"), json!({"value": 1.0, "equalities": [-1.0], "feasible": false}));
    assert_eq!(folder.json("eval f.rs --at 1,0 --set equality_tolerance=1")["feasible"], true);
    for command in ["run f.rs --bounds 0:1", "eval f.rs --at 1,0"] {
        folder.fails(&format!("{command} --set equality_tolerance=-1"), 2, "at least 0");
    }
}

const PLATE: &str =
    "fn f(x: &[f64; 4]) -> f64 { (x[0] - 1.0).abs() + (x[1] - 0.32).abs() + (x[2] - 7.0).abs() + x[3] }";

#[test]
fn words_are_shown_by_name_in_every_output() {
    let params = "name,low,high,step,values,start,vary\nwood,,,,oak|=ash|elm,elm,yes\ngap,0,1,0.1,,0.5,yes\n\
                  bolt,,,,12|6|4,4,yes\ncoat,,,,wax|oil,oil,no\n";
    let folder = Folder::with(&[("f.rs", PLATE), ("p.csv", params)]);
    let run = "run f.rs --params p.csv --evaluations 2000 --seed 1";
    let report = folder.json(&format!("{run} --history history.csv"));
    assert_eq!(report["variables"], json!({"wood": "=ash", "gap": 0.3, "bolt": 6.0, "coat": "oil"}));
    assert_eq!(report["position"], json!([1.0, 0.3, 6.0, 1.0]));
    assert!(folder.read("history.csv").ends_with(",'=ash,0.3,6.0,oil\n"));
    assert!(stdout(&folder, run).contains("wood       =ash\n"));
    assert!(stdout(&folder, &format!("{run} --runs 2")).contains(",'=ash,0.3,6.0,oil,"));
    folder.fails(&format!("{run} --start teak,0,4,oil"), 2, "wood starts at `teak`");
}

#[test]
fn flags_give_steps_and_choices_without_a_table() {
    let folder = Folder::with(&[("f.rs", PLATE)]);
    let run = "run f.rs --bounds 0:1 --step 2=0.1,4=0.5 --choices 1=oak|ash --choices 3=12|6|4";
    let report = folder.json(&format!("{run} --start oak,0.5,4,1 --algorithm de --iterations 50 --seed 1"));
    assert_eq!(report["variables"], json!({"x1": "ash", "x2": 0.3, "x3": 6.0, "x4": 0.0}));
    for (flags, cause) in [
        ("--step 5=1", "numbered from 1 to 4"),
        ("--step 1", "such as 2=0.25"),
        ("--step 1=-1", "above 0"),
        ("--step 1=1e-12", "limit of"),
        ("--choices 0=a|b", "numbered from 1 to 4"),
        ("--choices 1=a", "a|b|c"),
        ("--choices 1=a|b --choices 1=c|d", "twice"),
        ("--choices 1=1|2 --log 1", "cannot be both"),
    ] {
        folder.fails(&format!("run f.rs --bounds 0:1 {flags}"), 2, cause);
    }
}
