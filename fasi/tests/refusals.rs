//! What the macro cannot translate gets one error, on the user's own token.
//!
//! Each program in `refused` goes straight to rustc with the `fasi` that cargo has just built. A project of its own
//! would build every dependency a second time. `FASI_BLESS=1` rewrites the expected messages.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Other sets of features may have left libraries too, but none that is newer can be out of date.
fn newest_library(folder: &Path) -> PathBuf {
    let is_fasi = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("libfasi-") && name.ends_with(".rlib")
    };
    let libraries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(is_fasi);
    libraries.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).expect("cargo has built `fasi`")
}

/// What rustc says of a program, without its closing summary.
fn diagnostics(program: &Path) -> String {
    let test = env::current_exe().unwrap();
    let dependencies = test.parent().unwrap();
    let out = tempfile::tempdir().unwrap();
    let output = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
        .args(["--edition=2024", "--emit=metadata", "--color=never", "--diagnostic-width=140", "-Adead_code"])
        .arg(format!("-Ldependency={}", dependencies.display()))
        .arg(format!("--extern=fasi={}", newest_library(dependencies).display()))
        .arg(format!("--out-dir={}", out.path().display()))
        .arg(program)
        // With this package's manifest, the macro would name `fasi-core`, which a user does not link.
        .env_remove("CARGO_MANIFEST_DIR")
        .output()
        .unwrap();
    assert!(!output.status.success(), "{} compiles", program.display());
    let text = String::from_utf8(output.stderr).unwrap().replace("tests/refused\\", "tests/refused/");
    format!("{}\n", text.split("error: aborting due to").next().unwrap().trim_end())
}

#[test]
fn each_refusal_points_at_its_cause() {
    let files = fs::read_dir("tests/refused").unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect();
    assert!(!programs.is_empty());
    for program in programs {
        let found = diagnostics(&program);
        let expected = program.with_extension("stderr");
        if env::var_os("FASI_BLESS").is_some() {
            fs::write(&expected, &found).unwrap();
        }
        assert!(found == fs::read_to_string(&expected).unwrap(), "{} is not:\n{found}", expected.display());
    }
}
