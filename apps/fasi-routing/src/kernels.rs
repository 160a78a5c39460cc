//! The handles to what `kernels/` declares, which the build script generates.

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
