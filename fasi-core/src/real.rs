//! The two types that a search can be in.

use crate::program::Embedded;
use crate::simd::Element;
use std::fmt::{Debug, Display};
use std::ops::{Add, Div};

/// `f32` or `f64`: the type of a candidate's coordinates and of its value.
pub trait Real:
    Element + Debug + Display + Into<f64> + Add<Output = Self> + Div<Output = Self> + sealed::Sealed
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
    /// The kernel for this type.
    #[doc(hidden)]
    fn choose(single: &'static Embedded<f32>, double: &'static Embedded<f64>) -> &'static Embedded<Self>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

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

    fn choose(single: &'static Embedded<f32>, _: &'static Embedded<f64>) -> &'static Embedded<f32> {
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

    fn choose(_: &'static Embedded<f32>, double: &'static Embedded<f64>) -> &'static Embedded<f64> {
        double
    }
}

/// Whether `a` is the better value. NaN ranks below every number.
#[inline]
pub fn is_better<T: Real>(a: T, b: T) -> bool {
    a < b || (b.into().is_nan() && !a.into().is_nan())
}
