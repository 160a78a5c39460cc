//! `--platform`, `emit`, `devices` and `selftest`.

use crate::folder::Folder;
use crate::{LINE, READINGS};
use std::fs;

const FIT: &str = "line.rs --data ts=run.csv:time --data ys=run.csv:reading --set weight=2";

/// The loader finds its `libcuda.so.1` and `libOpenCL.so.1` before any that are installed.
fn folder() -> Folder {
    Folder::with(&[("line.rs", LINE), ("run.csv", READINGS)]).setting("LD_LIBRARY_PATH", ".")
}

pub fn with_stand_in() -> Folder {
    let folder = folder();
    let library = std::env::current_exe().unwrap().with_file_name("libfasi_cuda_stand_in.so");
    std::os::unix::fs::symlink(library, folder.path().join("libcuda.so.1")).unwrap();
    folder
}

fn gives_the_cpus_bits(folder: &Folder, platform: &str) {
    let search = format!(
        "run {FIT} --bounds -5:5 --population 300 --iterations 9 --seed 3 --algorithm soma --set group_size=64"
    );
    let report = folder.json(&format!("{search} --platform {platform}"));
    assert_eq!(report["position"], folder.json(&search)["position"]);
    assert!(report["platform"] == platform && report["group_size"] == 64 && report["device"].is_string());
    assert!(
        ["initialisation", "transfer", "kernel"]
            .iter()
            .all(|part| report[format!("{part}_seconds")].as_f64().unwrap() > 0.0)
    );
    let point = format!("eval {FIT} --at 0.3,1");
    assert_eq!(folder.json(&format!("{point} --platform {platform}")), folder.json(&point));
}

#[test]
fn cuda_gives_the_cpus_bits() {
    gives_the_cpus_bits(&with_stand_in(), "cuda");
}

#[test]
#[ignore = "needs PoCL"]
fn opencl_gives_the_cpus_bits_from_source_and_from_its_cache() {
    let folder = folder().setting("FASI_CACHE_DIR", "cache");
    // A program that is compiled again replaces its file.
    let files = || {
        let entries = fs::read_dir(folder.path().join("cache/opencl")).unwrap().map(Result::unwrap);
        entries
            .map(|entry| (entry.path(), std::os::unix::fs::DirEntryExt::ino(&entry)))
            .collect::<std::collections::BTreeMap<_, _>>()
    };
    gives_the_cpus_bits(&folder, "opencl");
    let compiled = files();
    assert_eq!(compiled.len(), 4);
    gives_the_cpus_bits(&folder, "opencl");
    assert_eq!(files(), compiled);
    compiled.keys().for_each(|path| fs::write(path, "damaged").unwrap());
    gives_the_cpus_bits(&folder, "opencl");
    assert!(compiled.keys().all(|path| fs::read(path).unwrap() != b"damaged"));
}

#[test]
fn it_starts_without_drivers_and_says_so() {
    let folder = folder();
    for (library, platform, name) in [("libcuda.so.1", "cuda", "CUDA"), ("libOpenCL.so.1", "opencl", "OpenCL")] {
        fs::write(folder.path().join(library), "").unwrap();
        let cause = format!("no {name} driver is installed");
        folder.fails(&format!("run sphere --platform {platform}"), 1, &cause);
        folder.fails(&format!("selftest --platform {platform}"), 1, &cause);
        assert!(folder.json("devices")[platform]["error"].as_str().unwrap().contains(&cause));
    }
    assert_eq!(folder.json("run sphere --iterations 1")["platform"], "cpu");
}

#[test]
fn what_a_device_cannot_do_is_named() {
    let search = "run sphere --platform cuda --iterations 5 --algorithm qpso";
    with_stand_in().setting("FASI_STAND_IN_DEVICES", "0").fails(search, 1, "finds no device");
    with_stand_in().setting("FASI_STAND_IN_MEMORY", "100000").fails(search, 2, "too little device memory");
    with_stand_in().setting("FASI_STAND_IN_FAIL_LAUNCH", "4").fails_late(search, 1, "failed on FASI stand-in");
    with_stand_in().fails(&format!("{search} --device 1"), 1, "no CUDA device 1");
    folder().fails(&format!("{search} --threads 2"), 2, "--threads is for --platform cpu");
    folder().setting("OCL_ICD_VENDORS", ".").fails("run sphere --platform opencl", 1, "no OpenCL driver");
}

#[test]
fn devices_are_listed() {
    let listed = with_stand_in().setting("FASI_STAND_IN_DEVICES", "2").json("devices");
    assert!(listed["cpu"]["threads"].as_u64() > Some(0) && listed["cuda"]["devices"][1]["has_f64"] == true, "{listed}");
}

#[test]
fn kernels_are_written_without_a_device_or_data() {
    let folder = folder();
    // On CUDA, `map_particle` runs whole iterations, and so there is no `reduce_global`.
    for (language, extension, entry, count) in
        [("ptx", "ptx", ".entry map_particle(", 3), ("opencl", "cl", "__kernel void map_particle(", 4)]
    {
        let files = folder.json(&format!("emit {language} line.rs --out kernels"))["files"].clone();
        assert_eq!(files.as_array().unwrap().len(), count);
        let text = fs::read_to_string(folder.path().join("kernels/map_particle").with_extension(extension)).unwrap();
        assert!(text.contains(entry) && text.contains("// objective"), "{text}");
    }
    folder.fails("emit ptx sphere --out line.rs", 1, "cannot write");
}

#[test]
fn the_selftest_checks_measures_and_can_fail() {
    for (only, expected) in [("nan", "ok "), ("qpso_64x10", "| qpso 64x10 ")] {
        let output = with_stand_in()
            .setting("FASI_STAND_IN_MEMORY", "9000000")
            .fasi(&format!("selftest --platform cuda --only {only}"));
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(expected), "{output:?}");
    }
    let output = with_stand_in().setting("FASI_STAND_IN_FAIL_LAUNCH", "2").fasi("selftest --platform cuda --only nan");
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stdout).contains("FAILED"),
        "{output:?}"
    );
}
