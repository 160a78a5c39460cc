//! Names the library as the real driver is named, so that once it is loaded `dlopen("libcuda.so.1")` finds it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libcuda.so.1");
    }
}
