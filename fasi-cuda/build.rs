//! `cust` asks the linker for `-lcuda`. `src/forwarders.rs` defines the symbols, so an empty archive will do.

use std::env;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(forwards)");
    let has = |feature: &str| env::var_os(format!("CARGO_FEATURE_{feature}")).is_some();
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" && has("HOST") && !has("LINKED") {
        let out = env::var("OUT_DIR")?;
        std::fs::write(format!("{out}/libcuda.a"), "!<arch>\n")?;
        println!("cargo::rustc-link-search=native={out}");
        println!("cargo::rustc-cfg=forwards");
    }
    Ok(())
}
