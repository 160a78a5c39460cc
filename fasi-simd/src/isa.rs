//! The instruction sets that code is built for, and the choice among them at run time.

use fearless_simd::{Fallback, Level};

/// Proof that the processor has an instruction set.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    /// AVX-512, as of Ice Lake and Zen 4.
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    /// AVX2 with FMA.
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// NEON.
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    /// Any processor. Kernels are interpreted, since exact `fma` would make them slow to build.
    Portable(Fallback),
}

impl Isa {
    /// Those that this processor has, best first.
    pub fn available() -> impl Iterator<Item = Isa> {
        let level = Level::new();
        #[cfg(target_arch = "x86_64")]
        let native = [level.as_avx512().map(Isa::Avx512), level.as_avx2().map(Isa::Avx2)];
        #[cfg(target_arch = "aarch64")]
        let native = [level.as_neon().map(Isa::Neon)];
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let native = [Some(level).and(None)];
        native.into_iter().flatten().chain([Isa::Portable(Fallback::new())])
    }
}

/// The token of one variant of [`Isa`].
pub trait Token: fearless_simd::Simd {
    /// Panics if it is another variant.
    fn of(isa: Isa) -> Self;
}

macro_rules! token {
    ($token:ty, $variant:ident) => {
        impl Token for $token {
            #[inline(always)]
            fn of(isa: Isa) -> Self {
                #[allow(irrefutable_let_patterns, reason = "some processors have only one variant")]
                if let Isa::$variant(token) = isa {
                    token
                } else {
                    unreachable!("code runs on the instruction set that it was chosen for")
                }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
token!(fearless_simd::Avx512, Avx512);
#[cfg(target_arch = "x86_64")]
token!(fearless_simd::Avx2, Avx2);
#[cfg(target_arch = "aarch64")]
token!(fearless_simd::Neon, Neon);
token!(Fallback, Portable);

/// Evaluates an expression with `$simd` as the token of `$isa`, compiled for that instruction set.
///
/// Only code that is inlined into the expression gets the instructions. With an `else`, nothing is
/// built for the portable set.
#[macro_export]
macro_rules! vectorised {
    ($isa:expr, $simd:ident => $body:expr) => {
        $crate::vectorised!(@arms $isa, $simd => $body, $simd => $body)
    };
    ($isa:expr, $simd:ident => $body:expr, else $portable:expr) => {
        $crate::vectorised!(@arms $isa, $simd => $body, _ => $portable)
    };
    (@arms $isa:expr, $simd:ident => $body:expr, $token:pat => $portable:expr) => {
        match $isa {
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx512($simd) => $crate::Simd::vectorize($simd, #[inline(always)] || $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Isa::Avx2($simd) => $crate::Simd::vectorize($simd, #[inline(always)] || $body),
            #[cfg(target_arch = "aarch64")]
            $crate::Isa::Neon($simd) => $crate::Simd::vectorize($simd, #[inline(always)] || $body),
            $crate::Isa::Portable($token) => $portable,
        }
    };
}
