//! The approximate instructions that CUDA's `expf` and `rsqrtf` need.
//!
//! NVIDIA gives only bounds on their error. Results here are rounded towards zero, which keeps within the bounds, so
//! that a kernel that counts on the nearest value is found out.

use super::float::{float_bits, float_value};
use super::reader::{Decoded, Reader};
use super::rounding::{Rounding, directed};
use crate::machine::lanewise::scalar;
use crate::program::Compute;
use crate::types::Type;

/// `ex2` and `rsqrt`.
pub fn function(name: &str, reader: &mut Reader) -> Decoded<Compute> {
    reader.require("approx")?;
    let flushes = reader.take("ftz");
    let ty = reader.ty(|ty| ty == Type::F32)?;
    reader.signature(ty, &[ty])?;
    let function: fn(f64) -> f64 = if name == "ex2" { f64::exp2 } else { |a| 1.0 / a.sqrt() };
    let flush = move |a: f64| if flushes && (a as f32).is_subnormal() { 0f64.copysign(a) } else { a };
    Ok(scalar(move |[a]| {
        let exact = function(flush(float_value(ty, a)));
        let nearest = f64::from(exact as f32);
        let rounding = if nearest.is_finite() { Rounding::TowardsZero } else { Rounding::Nearest };
        float_bits(ty, flush(directed(ty, nearest, rounding, || nearest.partial_cmp(&exact))))
    }))
}
