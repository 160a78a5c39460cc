//! A number in each lane. A 64-bit type takes two of `fearless_simd`'s widest vectors.

use super::{Mask, Tile};
use bytemuck::Pod;
use fasi_lang::ir::Primitive;
use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16, f64x8, i32x16, i64x8, u32x16, u64x8};

/// A number that lanes can hold.
pub trait Element: Primitive + Pod {
    /// The unsigned integer of the same size.
    type Bits: Element<Bits = Self::Bits>;
    /// Sixteen of them.
    type Lanes<S: Simd>: Vector<S, Item = Self>;
}

/// What the lanes of every number type can do.
#[allow(missing_docs, reason = "named after the IR's operations")]
pub trait Vector<S: Simd>: Copy {
    type Item: Element;
    fn simd(self) -> S;
    fn splat(simd: S, item: Self::Item) -> Self;
    fn load(simd: S, tile: &Tile<Self::Item>) -> Self;
    fn to_tile(self) -> Tile<Self::Item>;
    fn to_bits(self) -> <<Self::Item as Element>::Bits as Element>::Lanes<S>;
    fn from_bits(bits: <<Self::Item as Element>::Bits as Element>::Lanes<S>) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn is_eq(self, other: Self) -> Mask<S>;
    fn is_ne(self, other: Self) -> Mask<S>;
    fn is_lt(self, other: Self) -> Mask<S>;
    fn is_le(self, other: Self) -> Mask<S>;
    /// `self` in the lanes of the mask, and `otherwise` in the rest.
    fn where_else(self, mask: Mask<S>, otherwise: Self) -> Self;
    /// The bits of `self` where `chooser` has ones, and of `otherwise` where it has zeros.
    fn bits_else(self, chooser: Self, otherwise: Self) -> Self;
    /// What the lane before each holds, the first taking the last of `before`.
    fn previous_lanes(self, before: Self) -> Self;
    /// What the lane after each holds, the last taking the first of `after`.
    fn next_lanes(self, after: Self) -> Self;
    /// Adds the lanes 8 apart, then 4 apart, and gives those four sums.
    fn quarter_sums(self) -> [Self::Item; 4];

    /// Applies scalar code, for what has no vector instruction.
    #[cfg_attr(optimised, inline(always))]
    fn per_lane(self, f: impl Fn(Self::Item) -> Self::Item) -> Self {
        self.per_lane_pair(self, |item, _| f(item))
    }

    #[cfg_attr(optimised, inline(always))]
    fn per_lane_pair(self, other: Self, f: impl Fn(Self::Item, Self::Item) -> Self::Item) -> Self {
        let mut items = self.to_tile();
        let others = other.to_tile();
        for lane in 0..super::LANES {
            items.0[lane] = f(items.0[lane], others.0[lane]);
        }
        Self::load(self.simd(), &items)
    }
}

/// Reads a tile or a vector as another of the same size.
///
/// `fearless_simd` has safe ways to do this, but an unoptimised build spends much of its time in their layers of calls.
macro_rules! reinterpret {
    ($place:expr, $from:ty => $to:ty) => {{
        const { assert!(size_of::<$from>() == size_of::<$to>() && align_of::<$from>() == align_of::<$to>()) };
        let address: *const $from = &raw const $place;
        // SAFETY: a tile is an array of numbers, and `fearless_simd` guarantees that layout for a vector, so any bits
        // are valid for both. A vector also proves its instruction set, and every caller holds that proof.
        #[allow(unsafe_code)]
        unsafe {
            *(address as *const $to)
        }
    }};
}

/// Methods that do the same to each part, which `$part` numbers.
macro_rules! by_parts {
    ($vis:vis, $parts:tt $($name:ident($a:ident $(, $others:ident)*) => $result:expr;)*) => {
        $(by_parts!(@one $vis, $parts $name ($a $(, $others)*) $result);)*
    };
    (@one $vis:vis, [0] $name:ident ($a:ident $(, $others:ident)*) $result:expr) => {
        #[cfg_attr(optimised, inline(always))]
        $vis fn $name(self $(, $others: Self)*) -> Self {
            let $a = self.0[0];
            $(let $others = $others.0[0];)*
            Self([$result])
        }
    };
    (@one $vis:vis, [0 1] $name:ident ($a:ident $(, $others:ident)*) $result:expr) => {
        #[cfg_attr(optimised, inline(always))]
        $vis fn $name(self $(, $others: Self)*) -> Self {
            Self([
                { let ($a, $($others,)*) = (self.0[0], $($others.0[0],)*); $result },
                { let ($a, $($others,)*) = (self.0[1], $($others.0[1],)*); $result },
            ])
        }
    };
}

macro_rules! comparisons {
    ($parts:tt $($name:ident $inner:ident)*) => {$(
        #[cfg_attr(optimised, inline(always))]
        fn $name(self, other: Self) -> Mask<S> {
            comparisons!(@mask $parts self, other, $inner)
        }
    )*};
    (@mask [0] $a:expr, $b:expr, $inner:ident) => { Mask($a.0[0].$inner($b.0[0])) };
    (@mask [0 1] $a:expr, $b:expr, $inner:ident) => { Mask($a.0[0].$inner($b.0[0]).narrow($a.0[1].$inner($b.0[1]))) };
}

/// The methods that cross lanes, and so depend on the number of parts.
macro_rules! across_parts {
    ([0]) => {
        #[cfg_attr(optimised, inline(always))]
        fn where_else(self, mask: Mask<S>, otherwise: Self) -> Self {
            Self([mask.0.select(self.0[0], otherwise.0[0])])
        }
        #[cfg_attr(optimised, inline(always))]
        fn previous_lanes(self, before: Self) -> Self {
            Self([before.0[0].slide::<15>(self.0[0])])
        }
        #[cfg_attr(optimised, inline(always))]
        fn next_lanes(self, after: Self) -> Self {
            Self([self.0[0].slide::<1>(after.0[0])])
        }
        #[cfg_attr(optimised, inline(always))]
        fn quarter_sums(self) -> [Self::Item; 4] {
            let (low, high) = self.0[0].split();
            let (low, high) = (low + high).split();
            (low + high).to_array()
        }
    };
    ([0 1]) => {
        #[cfg_attr(optimised, inline(always))]
        fn where_else(self, mask: Mask<S>, otherwise: Self) -> Self {
            let (low, high) = mask.0.widen();
            Self([low.select(self.0[0], otherwise.0[0]), high.select(self.0[1], otherwise.0[1])])
        }
        #[cfg_attr(optimised, inline(always))]
        fn previous_lanes(self, before: Self) -> Self {
            Self([before.0[1].slide::<7>(self.0[0]), self.0[0].slide::<7>(self.0[1])])
        }
        #[cfg_attr(optimised, inline(always))]
        fn next_lanes(self, after: Self) -> Self {
            Self([self.0[0].slide::<1>(self.0[1]), self.0[1].slide::<1>(after.0[0])])
        }
        #[cfg_attr(optimised, inline(always))]
        fn quarter_sums(self) -> [Self::Item; 4] {
            let (low, high) = (self.0[0] + self.0[1]).split();
            (low + high).to_array()
        }
    };
}

macro_rules! vector {
    ($name:ident($item:ident in $inner:ident, $len:literal, [$($part:tt)*]), bits $bits:ident $bits_lanes:ident, $family:ident) => {
        #[doc = concat!("An `", stringify!($item), "` in each lane.")]
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name<S: Simd>(pub(super) [$inner<S>; 16 / $len]);

        impl Element for $item {
            type Bits = $bits;
            type Lanes<S: Simd> = $name<S>;
        }

        impl<S: Simd> Vector<S> for $name<S> {
            type Item = $item;
            #[cfg_attr(optimised, inline(always))]
            fn simd(self) -> S {
                self.0[0].simd
            }
            #[cfg_attr(optimised, inline(always))]
            fn splat(simd: S, item: $item) -> Self {
                Self([$inner::splat(simd, item); 16 / $len])
            }
            #[cfg_attr(optimised, inline(always))]
            fn load(_proof: S, tile: &Tile<$item>) -> Self {
                reinterpret!(*tile, Tile<$item> => Self)
            }
            #[cfg_attr(optimised, inline(always))]
            fn to_tile(self) -> Tile<$item> {
                reinterpret!(self, Self => Tile<$item>)
            }
            #[cfg_attr(optimised, inline(always))]
            fn to_bits(self) -> $bits_lanes<S> {
                reinterpret!(self, Self => $bits_lanes<S>)
            }
            #[cfg_attr(optimised, inline(always))]
            fn from_bits(bits: $bits_lanes<S>) -> Self {
                reinterpret!(bits, $bits_lanes<S> => Self)
            }
            #[cfg_attr(optimised, inline(always))]
            fn bits_else(self, chooser: Self, otherwise: Self) -> Self {
                let otherwise = otherwise.to_bits();
                Self::from_bits(self.to_bits().xor(otherwise).and(chooser.to_bits()).xor(otherwise))
            }
            by_parts!(, [$($part)*] add(a, b) => a + b; sub(a, b) => a - b; mul(a, b) => a * b;);
            comparisons!([$($part)*] is_eq simd_eq is_ne simd_ne is_lt simd_lt is_le simd_le);
            across_parts!([$($part)*]);
        }

        #[allow(missing_docs, clippy::should_implement_trait, reason = "named after the IR's operations")]
        impl<S: Simd> $name<S> {
            $family!($item, [$($part)*]);
        }
    };
}

macro_rules! float {
    ($item:ident, $parts:tt) => {
        by_parts! { pub, $parts
            div(a, b) => a / b;
            neg(a) => -a;
            abs(a) => a.abs();
            sqrt(a) => a.sqrt();
            floor(a) => a.floor();
            ceil(a) => a.ceil();
            trunc(a) => a.trunc();
            round_ties_even(a) => a.round_ties_even();
            copysign(a, b) => a.copysign(b);
            mul_add(a, b, c) => a.mul_add_precise(b, c);
        }
        // `if a < b { a } else { b }` is exactly x86's `min`, NaN and zeros included. A test holds it to that.
        by_parts! { pub, $parts
            if_less_than(a, b) => if cfg!(target_arch = "x86_64") { a.min(b) } else { a.simd_lt(b).select(a, b) };
            if_greater_than(a, b) => if cfg!(target_arch = "x86_64") { a.max(b) } else { b.simd_lt(a).select(a, b) };
        }
    };
}

macro_rules! integer {
    ($item:ident, $parts:tt) => {
        by_parts! { pub, $parts
            not(a) => !a;
            neg(a) => !a + 1;
            and(a, b) => a & b;
            or(a, b) => a | b;
            xor(a, b) => a ^ b;
            shl(a, b) => a << (b & ($item::BITS as $item - 1));
            shr(a, b) => a >> (b & ($item::BITS as $item - 1));
            count_ones(a) => a.count_ones();
        }
        #[cfg_attr(optimised, inline(always))]
        pub fn leading_zeros(self) -> Self {
            self.per_lane(|a| a.leading_zeros() as $item)
        }
        #[cfg_attr(optimised, inline(always))]
        pub fn div(self, other: Self) -> Self {
            self.per_lane_pair(other, |a, b| if b == 0 { 0 } else { a.wrapping_div(b) })
        }
        #[cfg_attr(optimised, inline(always))]
        pub fn rem(self, other: Self) -> Self {
            self.per_lane_pair(other, |a, b| if b == 0 { 0 } else { a.wrapping_rem(b) })
        }
    };
}

vector!(F32(f32 in f32x16, 16, [0]), bits u32 U32, float);
vector!(I32(i32 in i32x16, 16, [0]), bits u32 U32, integer);
vector!(U32(u32 in u32x16, 16, [0]), bits u32 U32, integer);
vector!(F64(f64 in f64x8, 8, [0 1]), bits u64 U64, float);
vector!(I64(i64 in i64x8, 8, [0 1]), bits u64 U64, integer);
vector!(U64(u64 in u64x8, 8, [0 1]), bits u64 U64, integer);

impl<S: Simd> U32<S> {
    /// `first`, `first + 1` and so on.
    #[cfg_attr(optimised, inline(always))]
    pub fn counting_from(simd: S, first: u32) -> Self {
        U32::load(simd, &Tile([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])).add(U32::splat(simd, first))
    }
}

impl<S: Simd> U64<S> {
    /// The largest number in any lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn largest(self) -> u64 {
        self.0[0].max(self.0[1]).reduce_max()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Isa;

    #[test]
    fn the_lesser_and_the_greater_follow_the_comparison_for_nan_and_zeros() {
        let specials = [f32::NAN, -0.0, 0.0, 1.0];
        let a = Tile(std::array::from_fn(|i| specials[i / 4]));
        let b = Tile(std::array::from_fn(|i| specials[i % 4]));
        for isa in Isa::available().filter(|isa| !matches!(isa, Isa::Portable(_))) {
            let (lesser, greater) = crate::vectorised!(isa, simd => {
                let a = F32::load(simd, &a);
                let b = F32::load(simd, &b);
                (a.if_less_than(b).to_bits().to_tile(), a.if_greater_than(b).to_bits().to_tile())
            }, else unreachable!());
            for (lane, (a, b)) in a.0.into_iter().zip(b.0).enumerate() {
                assert_eq!(lesser.0[lane], if a < b { a } else { b }.to_bits());
                assert_eq!(greater.0[lane], if a > b { a } else { b }.to_bits());
            }
        }
    }
}
