//! The lane types, and the maths library compiled for them.

pub mod maths;

pub use fasi_simd::*;
