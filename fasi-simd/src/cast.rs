//! Rust's `as`, between lanes of any two types.

use super::{F32, F64, I32, I64, LANES, Mask, Tile, U32, U64, Vector};
use fearless_simd::Simd;
use fearless_simd::prelude::*;

/// Converts each lane as `as` would.
pub trait Cast<To> {
    /// The converted lanes.
    fn cast(self) -> To;
}

macro_rules! casts {
    ($($from:ident => $to:ident: |$x:ident| $result:expr;)*) => {$(
        impl<S: Simd> Cast<$to<S>> for $from<S> {
            #[cfg_attr(optimised, inline(always))]
            fn cast(self) -> $to<S> {
                let $x = self;
                $result
            }
        }
    )*};
}

/// Casts that are two others in a row, the first of which loses nothing that the second keeps.
macro_rules! casts_through {
    ($($from:ident => $through:ident => $to:ident;)*) => {
        casts!($($from => $to: |x| Cast::<$through<S>>::cast(x).cast();)*);
    };
}

/// Casts that the compiler vectorises as well as we could, or that no instruction set has.
macro_rules! casts_per_lane {
    ($($from:ident => $to:ident $item:ident;)*) => {
        casts!($($from => $to: |x| {
            let source = x.to_tile();
            let mut result = Tile::default();
            for lane in 0..LANES {
                result.0[lane] = source.0[lane] as $item;
            }
            $to::load(x.simd(), &result)
        };)*);
    };
}

casts! {
    Mask => U32: |x| x.to_bits().and(U32::splat(x.to_bits().simd(), 1));
    U32 => I32: |x| I32::from_bits(x);
    I32 => U32: |x| x.to_bits();
    U64 => I64: |x| I64::from_bits(x);
    I64 => U64: |x| x.to_bits();
    U32 => U64: |x| U64(x.0[0].widen().into());
    I32 => I64: |x| I64(x.0[0].widen().into());
    F32 => F64: |x| F64(x.0[0].widen().into());
    U64 => U32: |x| U32([x.0[0].narrow(x.0[1])]);
    F64 => F32: |x| F32([x.0[0].narrow(x.0[1])]);
    I32 => F32: |x| F32([x.0[0].to_float()]);
    U32 => F32: |x| F32([x.0[0].to_float()]);
    I64 => F64: |x| F64([x.0[0].to_float(), x.0[1].to_float()]);
    U64 => F64: |x| F64([x.0[0].to_float(), x.0[1].to_float()]);
    F32 => I32: |x| I32([x.0[0].to_int_precise()]);
    F32 => U32: |x| U32([x.0[0].to_int_precise()]);
    F64 => I64: |x| I64([x.0[0].to_int_precise(), x.0[1].to_int_precise()]);
    F64 => U64: |x| U64([x.0[0].to_int_precise(), x.0[1].to_int_precise()]);
    F64 => I32: |x| { let I64([low, high]) = x.cast(); I32([low.saturating_narrow(high)]) };
    F64 => U32: |x| { let U64([low, high]) = x.cast(); U32([low.saturating_narrow(high)]) };
    U32 => U32: |x| x;
    I32 => I32: |x| x;
    U64 => U64: |x| x;
    I64 => I64: |x| x;
    F32 => F32: |x| x;
    F64 => F64: |x| x;
}

casts_through! {
    Mask => U32 => I32;
    Mask => U32 => U64;
    Mask => U32 => I64;
    Mask => I32 => F32;
    Mask => I32 => F64;
    U32 => U64 => I64;
    I32 => I64 => U64;
    U64 => U32 => I32;
    I64 => U64 => U32;
    I64 => U32 => I32;
    F32 => F64 => I64;
    F32 => F64 => U64;
}

casts_per_lane! {
    I32 => F64 f64;
    U32 => F64 f64;
    I64 => F32 f32;
    U64 => F32 f32;
}
