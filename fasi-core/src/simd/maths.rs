//! `fasi_lang::math`, translated to lanes.

use super::{Element, Isa, Simd, Tile, Vector};
use fasi_lang::ir::MathFn;

/// Replaces each first argument by the result. All are bits, and a unary function ignores the second.
pub type OverTiles<Bits> = fn(Isa, &mut [Tile<Bits>], &[Tile<Bits>]);

/// Calls a function of [`compiled`] from a kernel.
pub trait Call<S: Simd>: Vector<S> {
    /// The function of `self`, and of `second` if it takes two arguments.
    #[inline(always)]
    fn call(self, isa: Isa, function: OverTiles<<Self::Item as Element>::Bits>, second: Self) -> Self {
        let mut tiles = [self.to_bits().to_tile()];
        function(isa, &mut tiles, &[second.to_bits().to_tile()]);
        Self::from_bits(Vector::load(self.simd(), &tiles[0]))
    }
}

impl<S: Simd, V: Vector<S>> Call<S> for V {}

macro_rules! over_tiles {
    ($name:ident, $real:ident, $first:ident $(, $second:ident)?) => {
        pub fn $name(isa: Isa, firsts: &mut [Tile<<$real as Element>::Bits>], seconds: &[Tile<<$real as Element>::Bits>]) {
            let mut pairs = firsts.iter_mut().zip(seconds);
            #[cfg(not(debug_assertions))]
            vectorised!(isa, simd => for (first, _second) in pairs.by_ref() {
                let $first = Vector::from_bits(Vector::load(simd, first));
                $(let $second = Vector::from_bits(Vector::load(simd, _second));)?
                *first = inlined::$name(simd, $first $(, $second)?).to_bits().to_tile();
            }, else ());
            // What is left, on the portable set and in debug builds, goes through the scalar source.
            let _ = isa;
            for (first, _second) in pairs.by_ref() {
                for lane in 0..LANES {
                    $(let $second = $real::from_bits(_second.0[lane]);)?
                    first.0[lane] = scalar::$name($real::from_bits(first.0[lane]) $(, $second)?).to_bits();
                }
            }
        }
    };
}

fasi_macros::maths_library!();
