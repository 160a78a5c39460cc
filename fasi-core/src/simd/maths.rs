//! `fasi_lang::math`, translated to lanes.

use super::{Element, Isa, Simd, Tile, Vector};
use fasi_lang::ir::{Kernel, MathFn, Type};
use std::cell::Cell;
use std::sync::OnceLock;

/// Tiles of bits, which may be the same as another argument's.
pub type Tiles<Bits> = [Cell<Tile<Bits>>];

/// Computes results from two arguments, of which a unary function ignores the second.
///
/// An argument has a tile for each result, or one for all.
pub type OverTiles<Bits> = fn(Isa, &Tiles<Bits>, &Tiles<Bits>, &Tiles<Bits>);

/// Calls a function of [`compiled`] from a kernel.
pub trait Call<S: Simd>: Vector<S> {
    /// The function of `self`, and of `second` if it takes two arguments.
    #[inline(always)]
    fn call(self, isa: Isa, function: OverTiles<<Self::Item as Element>::Bits>, second: Self) -> Self {
        let first = [Cell::new(self.to_bits().to_tile())];
        function(isa, &first, &first, &[Cell::new(second.to_bits().to_tile())]);
        Self::from_bits(Vector::load(self.simd(), &first[0].get()))
    }
}

impl<S: Simd, V: Vector<S>> Call<S> for V {}

#[inline(always)]
fn argument<Bits: Copy>(tiles: &Tiles<Bits>, position: usize) -> Tile<Bits> {
    tiles.get(position).unwrap_or(&tiles[0]).get()
}

/// One copy serves every function. Unrolled into each, this loop would be a third of the crate's code.
#[inline(never)]
fn lane_by_lane<Bits: Copy>(
    results: &Tiles<Bits>,
    firsts: &Tiles<Bits>,
    seconds: &Tiles<Bits>,
    function: fn(Bits, Bits) -> Bits,
) {
    for (position, result) in results.iter().enumerate() {
        let firsts = argument(firsts, position);
        let seconds = argument(seconds, position);
        result.set(Tile(std::array::from_fn(|lane| function(firsts.0[lane], seconds.0[lane]))));
    }
}

macro_rules! over_tiles {
    ($name:ident, $real:ident, $bits:ident, $first:ident $(, $second:ident)?) => {
        pub fn $name(_isa: Isa, results: &super::Tiles<$bits>, firsts: &super::Tiles<$bits>, _seconds: &super::Tiles<$bits>) {
            let scalar = || super::lane_by_lane(results, firsts, _seconds, |$first, _other| {
                $(let $second = $real::from_bits(_other);)?
                scalar::$name($real::from_bits($first) $(, $second)?).to_bits()
            });
            // Without optimisation the scalar code is quicker, both to build and to run.
            if !fasi_macros::is_optimised!() {
                return scalar();
            }
            vectorised!(_isa, simd => {
                // Copies can stay in registers, where what the closure borrows would be read again after each store.
                let (firsts, _seconds) = (firsts, _seconds);
                for (position, result) in results.iter().enumerate() {
                    let $first = Vector::from_bits(Vector::load(simd, &super::argument(firsts, position)));
                    $(let $second = Vector::from_bits(Vector::load(simd, &super::argument(_seconds, position)));)?
                    result.set(inlined::$name(simd, $first $(, $second)?).to_bits().to_tile());
                }
            }, else scalar());
        }
    };
}

#[inline(never)]
fn decode_once(kernel: &'static OnceLock<Kernel>, encoded: &[u8]) -> &'static Kernel {
    kernel.get_or_init(|| Kernel::decode(encoded).expect("the macro and this crate share one `fasi-lang`"))
}

macro_rules! decoded {
    ($encoded:literal) => {{
        static KERNEL: OnceLock<Kernel> = OnceLock::new();
        decode_once(&KERNEL, $encoded)
    }};
}

fasi_macros::maths_library!();
