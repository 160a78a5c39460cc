//! Sixteen candidates side by side: the vocabulary of generated CPU code and of `fasi-cpu`.
//!
//! Every operation gives, in each lane, the bits that the IR defines.
//!
//! This crate is internal to FASI and its interface may change in any release. Depend on `fasi`.

mod cast;
mod isa;
mod mask;
mod mask_bits;
mod memory;
mod vector;

pub use cast::Cast;
pub use fearless_simd::Simd;
pub use isa::{Isa, Token};
pub use mask::Mask;
pub use mask_bits::Blender;
pub use memory::{Addressed, read, reserve, reserved, write};
pub use vector::{Element, F32, F64, I32, I64, U32, U64, Vector};

/// The candidates in a tile, on every instruction set.
pub const LANES: usize = 16;

/// One number of each of [`LANES`] candidates, on cache lines of its own.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Tile<T>(pub [T; LANES]);
