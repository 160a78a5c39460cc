//! What `atom` and `red` leave in memory.

use super::lanewise::Value;
use crate::memory::Atomic;
use crate::types::{Space, Type};

/// The new contents, from the old ones and the instruction's operands.
pub fn updated(operation: Atomic, ty: Type, space: Space, old: u64, [b, c]: [u64; 2]) -> u64 {
    let old = ty.extend(old);
    let b = ty.extend(b);
    let old_is_less = if ty.is_signed() { (old as i64) < b as i64 } else { old < b };
    match operation {
        Atomic::Add if ty == Type::F64 => (f64::from_bits(old) + f64::from_bits(b)).to_bits(),
        Atomic::Add if ty == Type::F32 => {
            // The adder beside global memory flushes subnormals, and the one beside shared memory does not.
            let flush = |x: f32| if space == Space::Global && x.is_subnormal() { 0f32.copysign(x) } else { x };
            flush(flush(f32::from_bits(old as u32)) + flush(f32::from_bits(b as u32))).to_word().into()
        }
        Atomic::Add => old.wrapping_add(b),
        Atomic::Min if old_is_less => old,
        Atomic::Max if !old_is_less => old,
        Atomic::Min | Atomic::Max | Atomic::Exchange => b,
        Atomic::Increment if old_is_less => old + 1,
        Atomic::Increment => 0,
        Atomic::Decrement if old == 0 || old > b => b,
        Atomic::Decrement => old - 1,
        Atomic::And => old & b,
        Atomic::Or => old | b,
        Atomic::Xor => old ^ b,
        Atomic::CompareAndSwap if old == b => c,
        Atomic::CompareAndSwap => old,
    }
}
