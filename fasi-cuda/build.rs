//! Tells the linker where the driver's functions come from.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The variables by which `cust` finds a toolkit, so that one setting serves both.
const TOOLKIT_VARIABLES: [&str; 4] = ["CUDA_LIBRARY_PATH", "CUDA_PATH", "CUDA_ROOT", "CUDA_TOOLKIT_ROOT_DIR"];

/// Where a toolkit keeps the library to link with, on Linux and on Windows.
const LIBRARY_FOLDERS: [&str; 4] = ["lib64", "lib64/stubs", "targets/x86_64-linux/lib/stubs", "lib/x64"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if cfg!(feature = "linked") {
        link_driver();
        Ok(())
    } else {
        offer_empty_library()
    }
}

/// With no toolkit, the linker still finds a driver in the system's own folders.
fn link_driver() {
    for toolkit in toolkits() {
        for folder in LIBRARY_FOLDERS.map(|folder| toolkit.join(folder)).iter().filter(|folder| folder.is_dir()) {
            println!("cargo::rustc-link-search=native={}", folder.display());
        }
    }
    println!("cargo::rustc-link-lib=dylib=cuda");
}

/// The folders that may hold a toolkit, with the user's choices first.
fn toolkits() -> Vec<PathBuf> {
    let mut toolkits = Vec::new();
    for variable in TOOLKIT_VARIABLES {
        println!("cargo::rerun-if-env-changed={variable}");
        toolkits.extend(env::var_os(variable).iter().flat_map(env::split_paths));
    }
    toolkits.extend(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from));
    let local = fs::read_dir("/usr/local").into_iter().flatten().flatten();
    let versioned = local.filter(|entry| entry.file_name().to_string_lossy().starts_with("cuda-"));
    toolkits.extend(versioned.map(|entry| entry.path()));
    toolkits
}

/// Where its helper is not patched, `cust` asks for the driver's library. `src/forwarders.rs` defines the symbols, so an
/// empty archive will do.
fn offer_empty_library() -> io::Result<()> {
    let out = env::var("OUT_DIR").map_err(io::Error::other)?;
    let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc");
    fs::write(Path::new(&out).join(if is_msvc { "cuda.lib" } else { "libcuda.a" }), "!<arch>\n")?;
    println!("cargo::rustc-link-search=native={out}");
    Ok(())
}
