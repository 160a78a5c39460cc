//! The two types that a search can be in.

use crate::sealed::Sealed;
use crate::simd::Element;
use std::fmt::{Debug, Display};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// `f32` or `f64`: the type of a candidate's coordinates and of its value.
///
/// It is sealed. Of its bounds, rely only on those from the standard library.
pub trait Real:
    Copy
    + Default
    + PartialOrd
    + Send
    + Sync
    + Debug
    + Display
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Element
    + Sealed
{
    /// The nearest value.
    #[doc(hidden)]
    fn nearest(value: f64) -> Self;
    /// The least value that is not below this one.
    #[doc(hidden)]
    fn at_least(value: f64) -> Self;
    /// The greatest value that is not above this one.
    #[doc(hidden)]
    fn at_most(value: f64) -> Self;
    /// Whichever of two things is for this type.
    #[doc(hidden)]
    fn select<F: Family>(single: F::Of<f32>, double: F::Of<f64>) -> F::Of<Self>;
}

/// A type that has a form for each [`Real`]. It lets generic code reach what was compiled for `f32` and for `f64`.
pub trait Family {
    /// The form for one of them.
    type Of<T: Real>;
}

impl Sealed for f32 {}
impl Sealed for f64 {}

impl Real for f32 {
    fn nearest(value: f64) -> f32 {
        value as f32
    }

    fn at_least(value: f64) -> f32 {
        let near = value as f32;
        if f64::from(near) < value { near.next_up() } else { near }
    }

    fn at_most(value: f64) -> f32 {
        -f32::at_least(-value)
    }

    fn select<F: Family>(single: F::Of<f32>, _: F::Of<f64>) -> F::Of<f32> {
        single
    }
}

impl Real for f64 {
    fn nearest(value: f64) -> f64 {
        value
    }

    fn at_least(value: f64) -> f64 {
        value
    }

    fn at_most(value: f64) -> f64 {
        value
    }

    fn select<F: Family>(_: F::Of<f32>, double: F::Of<f64>) -> F::Of<f64> {
        double
    }
}

/// Whether `a` is the better value. NaN ranks below every number.
#[inline]
pub fn is_better<T: Real>(a: T, b: T) -> bool {
    a < b || (b.into().is_nan() && !a.into().is_nan())
}

/// The same numbers as `f64`, which holds them exactly.
pub(crate) fn widened<T: Real>(numbers: &[T]) -> Vec<f64> {
    numbers.iter().map(|x| (*x).into()).collect()
}

/// Undoes [`widened`].
pub(crate) fn narrowed<T: Real>(numbers: &[f64]) -> Vec<T> {
    numbers.iter().map(|x| T::nearest(*x)).collect()
}
