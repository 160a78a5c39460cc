//! Runs decoded kernels, a warp's 32 lanes at a time.

mod access;
mod allowances;
mod atomic;
mod block;
mod collective;
pub mod lanewise;
mod launch;
mod traffic;
mod transfer;
mod warp;

pub use allowances::Allowances;
pub use launch::{Geometry, Inputs, Schedule, launch};

/// The number that up to eight little-endian bytes hold.
#[inline(always)]
fn little_endian(bytes: &[u8]) -> u64 {
    let mut padded = [0; 8];
    padded[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(padded)
}
