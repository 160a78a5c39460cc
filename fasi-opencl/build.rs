//! `ocl` asks the linker for the OpenCL library. `src/forwarders.rs` defines the symbols, so an empty archive will do.
//!
//! On macOS it asks for a framework instead, which is part of the system.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if !cfg!(feature = "linked") {
        let out = env::var("OUT_DIR").map_err(io::Error::other)?;
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc");
        fs::write(Path::new(&out).join(if is_msvc { "OpenCL.lib" } else { "libOpenCL.a" }), "!<arch>\n")?;
        println!("cargo::rustc-link-search=native={out}");
    }
    Ok(())
}
