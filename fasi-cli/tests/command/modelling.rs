//! Other crates' types, results in a `Vec`, and fields that are never read.

use crate::folder::Folder;
use crate::workspace;
use approx::assert_relative_eq;
use serde_json::json;

const CRATES: &str = "use nalgebra::{Matrix3, Vector3};
    fn all<T>(x: &[T], special: T) -> T {
        let z = num_complex::Complex::new(x[0], x[1]);
        let m = Matrix3::new(x[0], 1.0, x[1], 2.0, x[1], 0.5, x[0] * x[1], 3.0, 1.0);
        (z.sqrt() + z.powi(3).tanh()).norm() + m.lu().solve(&Vector3::x()).map_or(0.0, |v| v.norm()) + special
    }
    pub fn double(x: &[f64; 2]) -> f64 { all(x, libm::erf(x[0]) + libm::erfc(x[1]) + libm::lgamma(x[0]) + libm::tgamma(4.0 * x[1]).atan()) }
    pub fn single(x: &[f32; 2]) -> f32 { all(x, libm::erff(x[0]) + libm::erfcf(x[1]) + libm::lgammaf(x[0]) + libm::tgammaf(4.0 * x[1]).atan()) }";

const FLOORS: &str = "fn f(x: &[f64], floors: &[f64]) -> (f64, Vec<f64>, Vec<f64>) {
        let gaps = floors.iter().zip(x).map(|(floor, x)| floor - x).collect();
        (x.iter().map(|x| x * x).sum(), gaps, x[floors.len()..].iter().map(|x| x - 0.5).collect())
    }";

fn gives_the_cpus_bits(folder: &Folder, platform: &str) {
    for objective in ["crates.rs --function double", "crates.rs --function single", "floors.rs --set floors=1"] {
        for command in [
            format!("eval {objective} --at -0.3,2.6 --gradient"),
            format!("run {objective} --dims 2 --bounds -3:3 --algorithm qpso --population 40 --iterations 4 --seed 1"),
        ] {
            let [found, expected] =
                [platform, "cpu"].map(|platform| folder.json(&format!("{command} --platform {platform}")));
            for key in ["value", "position", "gradient", "jacobian", "constraints", "equalities"] {
                assert_eq!(found[key], expected[key], "{command}: {key}");
            }
        }
    }
}

#[test]
fn cuda_gives_the_cpus_bits() {
    let folder = crate::devices::with_stand_in();
    [("crates.rs", CRATES), ("floors.rs", FLOORS)]
        .iter()
        .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    gives_the_cpus_bits(&folder, "cuda");
}

#[test]
#[ignore = "needs PoCL"]
fn opencl_gives_the_cpus_bits() {
    gives_the_cpus_bits(
        &Folder::with(&[("crates.rs", CRATES), ("floors.rs", FLOORS)]).setting("FASI_CACHE_DIR", ""),
        "opencl",
    );
}

#[test]
fn a_vec_of_constraints_is_as_long_as_the_data_makes_it() {
    let folder = Folder::with(&[("f.rs", FLOORS)]);
    let report = folder.json("eval f.rs --set floors=1,2 --at 3,5,7 --gradient");
    assert_eq!([&report["constraints"], &report["equalities"]], [&json!([-2.0, -3.0]), &json!([6.5])]);
    assert_eq!(report["jacobian"], json!([[6.0, 10.0, 14.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 1.0]]));
    let search = "run f.rs --set floors=1,2 --dims 4 --bounds -5:5 --seed 1 --evaluations 3000";
    assert_relative_eq!(folder.json(search)["value"].as_f64().unwrap(), 5.5, epsilon = 1e-4);
    assert_eq!(folder.json(&format!("{search} --runs 2"))["runs"][1]["equalities"].as_array().unwrap().len(), 2);
}

#[test]
fn a_vec_of_constraints_must_keep_its_length() {
    let source = "fn f(x: &[f64; 2]) -> (f64, Vec<f64>) { (x[0], x.iter().copied().filter(|x| *x > 1.0).collect()) }";
    let output = Folder::with(&[("f.rs", source)]).fasi("run f.rs --bounds -5:5 --seed 1");
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && message.contains("f.rs:1:23: the number of constraints or equalities has changed"),
        "{message}"
    );
}

#[test]
fn fields_that_are_never_read_need_no_value() {
    let source = "struct Part { name: String, id: u32, mass: f64, tags: Vec<String>, limit: Option<f64>, origin: std::path::PathBuf }
        fn mass(part: &Part) -> f64 { part.mass }
        pub fn total(x: &[f64], parts: &[Part], spare: &Part) -> f64 { x[0] * parts.iter().map(mass).sum::<f64>() + spare.mass }
        pub fn limit(x: &[f64], spare: &Part) -> f64 { spare.limit.unwrap_or(x[0]) }
        pub fn origin(x: &[f64], spare: &Part) -> f64 { spare.origin.capacity() as f64 }
        pub fn tags(x: &[f64], spare: &Part) -> f64 { spare.tags.len() as f64 }";
    let folder = Folder::with(&[("f.rs", source), ("parts.csv", "name,mass\nbolt,1.5\nnut,0.5\n")]);
    let total = "eval f.rs --at 3 --function total --data parts=parts.csv";
    assert_eq!(folder.json(&format!("{total} --set spare.mass=0.25"))["value"], 6.25);
    assert_eq!(folder.json(&format!("{total} --set spare=7,0.5"))["value"], 6.5);
    folder.fails(&format!("{total} --set spare.id=7"), 2, "`spare.mass` has no value");
    folder.fails("eval f.rs --at 3 --function limit", 2, "f.rs:4:62: data cannot hold this field's type");
    folder.fails("eval f.rs --at 3 --function origin", 2, "cannot find `std::path::PathBuf`");
    folder.fails("eval f.rs --at 3 --function tags", 2, "`spare.tags` has no value");
}

#[test]
fn the_shared_cases_run() {
    let cases = workspace().join("../shared/cases/language");
    if !cases.is_dir() {
        return eprintln!("skipped: ../shared/cases/language is absent");
    }
    let names = ["complex.rs", "matrix.rs", "erf.rs", "refused.rs", "truss-vec.rs", "truss-named.rs", "catalogue.csv"];
    let names = [&names[..], &["two-files/main.rs", "two-files/circuit.rs"]].concat();
    let texts: Vec<_> = names.iter().map(|name| std::fs::read_to_string(cases.join(name)).unwrap()).collect();
    let folder = Folder::with(&names.into_iter().zip(texts.iter().map(String::as_str)).collect::<Vec<_>>());
    for (arguments, expected) in [
        ("complex.rs --at 0,0", 1.0),
        ("matrix.rs --at 1,0", 10f64.sqrt()),
        ("erf.rs --at 0,2", 4.25),
        ("two-files/main.rs --at 4,2", 13.0),
        ("refused.rs --function o28 --at 1,2,3,4", 2.0 * 8.0 + 4.0 * 4.0 + 2.0 + 3.0 + 2.0),
        ("refused.rs --function o34 --at 1,-2", 2.5),
    ] {
        assert_eq!(folder.json(&format!("eval {arguments}"))["value"], expected, "{arguments}");
    }
    let [listed, named] = ["vec", "named"].map(|kind| {
        folder.json(&format!("eval truss-{kind}.rs --data catalogue=catalogue.csv --at 41,0,38,31,0,0,27,38,37,0"))
    });
    assert!(listed == named && listed["feasible"] == true, "{listed}");
    assert_relative_eq!(listed["value"].as_f64().unwrap(), 5490.74, epsilon = 0.005);
}
