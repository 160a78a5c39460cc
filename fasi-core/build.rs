//! Tells `fasi-device` where this crate's source is, since it translates the steps of a descent for devices.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=source={}/src", env!("CARGO_MANIFEST_DIR"));
}
