//! The emitted folder.

use fasi::builtins::{ackley, sphere};
use fasi::prelude::*;
use fasi::{HlsProject, Prediction};
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

fn project(board: Board, dims: usize) -> HlsProject {
    Fpga::simulated(board)
        .project(fasi::minimize(sphere::objective(), Bounds::uniform(dims, -1.0..=1.0)).population(50))
        .unwrap()
}

fn test_bench_passes(folder: &Path) -> bool {
    let output = Command::new("make").current_dir(folder).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("words are right"), "{output:?}");
    output.status.success()
}

#[test]
#[ignore = "needs make"]
fn the_test_bench_passes_and_catches_a_wrong_kernel() {
    let evaluating = Fpga::simulated(Board::PynqZ2).evaluation_project(&ackley::objective(), &[0.5, 2.0]).unwrap();
    for (project, right, wrong) in [
        (project(Board::Kcu105, 3), "flush(a + b)", "flush(a - b)"),
        (evaluating, "x[d] = position", "x[d] = 1 + position"),
    ] {
        let [sound, broken] = [(); 2].map(|()| TempDir::new().unwrap());
        [&sound, &broken].into_iter().for_each(|folder| project.write(folder).unwrap());
        let kernel = broken.path().join("src/kernel.cpp");
        fs::write(&kernel, fs::read_to_string(&kernel).unwrap().replace(right, wrong)).unwrap();
        assert!(test_bench_passes(sound.path()) && !test_bench_passes(broken.path()));
    }
}

#[test]
fn edited_and_foreign_files_are_never_replaced_unasked() {
    let folder = TempDir::new().unwrap();
    let text = |path: &str| fs::read_to_string(folder.path().join(path)).ok();
    fs::write(folder.path().join("Makefile"), "mine").unwrap();
    assert!(project(Board::PynqZ2, 2).write(&folder).unwrap_err().to_string().contains("Makefile"));
    assert_eq!((text("Makefile").unwrap().as_str(), text("README.md")), ("mine", None));
    project(Board::PynqZ2, 2).overwrite(&folder).unwrap();

    // Files that are as they were written give way, with any line ends. An edited one that is no longer wanted stays.
    fs::write(folder.path().join("Makefile"), text("Makefile").unwrap().replace('\n', "\r\n")).unwrap();
    fs::write(folder.path().join("driver/fasi_pynq.py"), "mine").unwrap();
    project(Board::AlveoU250, 3).write(&folder).unwrap();
    assert_eq!((text("driver/fasi_pynq.py").unwrap().as_str(), text("REGISTERS.md")), ("mine", None));

    let edited = text("src/kernel.cpp").unwrap() + "// mine\n";
    fs::write(folder.path().join("src/kernel.cpp"), &edited).unwrap();
    assert!(project(Board::AlveoU250, 4).write(&folder).unwrap_err().to_string().contains("src/kernel.cpp"));
    assert!(text("src/kernel.cpp") == Some(edited) && text("src/kernel.h").unwrap().contains("DIMS = 3"));
}

#[test]
fn the_prediction_reads_back_unless_it_is_from_a_later_version() {
    let folder = TempDir::new().unwrap();
    let project = project(Board::Zcu104, 2);
    project.write(&folder).unwrap();
    assert_eq!(&Prediction::read(folder.path()).unwrap(), project.prediction());
    fs::write(folder.path().join("prediction.json"), r#"{"version": 2}"#).unwrap();
    assert!(Prediction::read(folder.path()).unwrap_err().to_string().contains("later FASI"));
}

#[test]
fn emitting_sees_how_long_loops_and_vecs_get() {
    #[fasi::fitness]
    fn trail(x: &[f32], steps: u32) -> f32 {
        let mut trail = vec![x[0]];
        (0..steps).for_each(|_| trail.push(trail[trail.len() / 2] * x[0]));
        trail[steps as usize]
    }
    let fpga = Fpga::simulated(Board::Kcu105).vec_capacity(700);
    let project = |steps| fpga.project(fasi::minimize(trail::objective(steps), Bounds::new([0.0..=1.0])).population(8));
    let [short, long] = [60, 600].map(|steps| project(steps).unwrap().prediction().ii);
    assert!((8 * short..=10 * short).contains(&long), "{short} and {long}");
    assert!(project(701).unwrap_err().to_string().contains("vec_capacity"));
}
