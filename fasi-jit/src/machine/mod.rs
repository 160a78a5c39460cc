//! All that is particular to an instruction set.

#[cfg(target_arch = "aarch64")]
mod neon;
mod table;
#[cfg(target_arch = "x86_64")]
mod x86;

use fasi_core::simd::Isa;
pub use table::{Assembled, Assembler, Machine, REGISTERS};

/// An [`Isa`] exists only on a processor that has its instructions.
pub fn of(isa: Isa) -> Option<&'static Machine> {
    match isa {
        #[cfg(target_arch = "x86_64")]
        Isa::Avx512(_) => is_x86_feature_detected!("bmi2").then_some(&x86::AVX512),
        #[cfg(target_arch = "x86_64")]
        Isa::Avx2(_) => is_x86_feature_detected!("bmi2").then_some(&x86::AVX2),
        // Only on these two does `executable` know how to clear the instruction cache.
        #[cfg(target_arch = "aarch64")]
        Isa::Neon(_) => cfg!(any(target_os = "linux", target_os = "macos")).then_some(&neon::NEON),
        Isa::Portable(_) => None,
    }
}
