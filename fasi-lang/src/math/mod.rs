//! Elementary functions for `f32` and `f64`, within 2 ULP and with the same bits on every platform.
//!
//! rustc compiles these files, and FASI's own compiler translates them from [`SOURCES`]. They
//! therefore keep to free functions and constants in one flat namespace, with no macros, generics
//! or float `%`. `docs/maths.md` has the rules, the methods and the measured errors.

// `!(x < limit)` sends NaN down the rare path with one comparison, and ranges are not translated.
#![allow(clippy::neg_cmp_op_on_partial_ord, clippy::manual_range_contains)]

mod exp;
mod float;
mod fmod;
mod hyperbolic;
mod inverse_trig;
mod log;
mod pow;
mod roots;
mod trig;
mod trig_large;

pub use exp::{exp_f32, exp_f64, exp_m1_f32, exp_m1_f64, exp2_f32, exp2_f64};
pub use fmod::{fmod_f32, fmod_f64};
pub use hyperbolic::{
    acosh_f32, acosh_f64, asinh_f32, asinh_f64, atanh_f32, atanh_f64, cosh_f32, cosh_f64, sinh_f32, sinh_f64, tanh_f32,
    tanh_f64,
};
pub use inverse_trig::{acos_f32, acos_f64, asin_f32, asin_f64, atan_f32, atan_f64, atan2_f32, atan2_f64};
pub use log::{ln_1p_f32, ln_1p_f64, ln_f32, ln_f64, log2_f32, log2_f64, log10_f32, log10_f64};
pub use pow::{pow_f32, pow_f64};
pub use roots::{cbrt_f32, cbrt_f64, hypot_f32, hypot_f64};
pub use trig::{cos_f32, cos_f64, sin_f32, sin_f64, tan_f32, tan_f64};
pub use trig_large::{cos_large_f32, cos_large_f64, sin_large_f32, sin_large_f64, tan_large_f32, tan_large_f64};

/// The source text of every function in this module, for translation to kernel IR.
pub const SOURCES: &[&str] = &[
    include_str!("exp.rs"),
    include_str!("float.rs"),
    include_str!("fmod.rs"),
    include_str!("hyperbolic.rs"),
    include_str!("inverse_trig.rs"),
    include_str!("log.rs"),
    include_str!("pow.rs"),
    include_str!("roots.rs"),
    include_str!("trig.rs"),
    include_str!("trig_large.rs"),
];
