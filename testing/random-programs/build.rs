//! Writes each random program to its own file in `OUT_DIR`, and a list of them for `src/lib.rs`.

mod generator;

use std::path::PathBuf;
use std::{env, fs, io};

const DEFAULT_SEED: u64 = 1;
/// Building the SIMD code is what takes the time.
const DEFAULT_PROGRAMS: u64 = 16;

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

fn main() -> io::Result<()> {
    let seed = setting("FASI_RANDOM_SEED", DEFAULT_SEED);
    let count = setting("FASI_RANDOM_PROGRAMS", DEFAULT_PROGRAMS);
    assert!(count > 0, "FASI_RANDOM_PROGRAMS must be at least 1");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let mut list = String::new();
    for number in 0..count {
        let name = format!("seed_{seed}_program_{number}");
        let path = folder.join(format!("{name}.rs"));
        fs::write(&path, generator::program(seed, number))?;
        list += &format!("    {name}: {path:?},\n");
    }
    fs::write(folder.join("programs.rs"), format!("programs! {{\n{list}}}\n"))
}
