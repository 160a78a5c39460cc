//! Takes the place of the build helper of `cust`, through `[patch.crates-io]`.
//!
//! The original stops the build unless it finds a CUDA toolkit, of which FASI needs nothing.

/// Links nothing. `fasi-cuda` loads the driver at run time, or links it if its feature `linked` is on.
pub fn include_cuda() {
    println!("cargo::rerun-if-changed=build.rs");
}
