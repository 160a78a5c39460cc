//! Typed handles to what a crate's `kernels/` declares.
//!
//! The crate's build script generates a constant for each buffer, scalar argument, piece of lane code and kernel. A handle
//! has the type of its declaration, and a number that counts the crate's declarations of its kind.

use super::Template;
use crate::ir::{self, Primitive, Type};
use std::marker::PhantomData;

/// Stands for the search's float type, as it does in group code.
pub enum Real {}

/// A type that group code declares something with, in a kernel whose `Real` is `R`.
pub trait Declared<R> {
    /// What the host gives for it.
    type Host: Copy;

    /// The host's value as the kernel has it.
    fn scalar(value: Self::Host) -> ir::Scalar;
}

impl<R: Primitive> Declared<R> for Real {
    type Host = R;

    fn scalar(value: R) -> ir::Scalar {
        value.into()
    }
}

impl<R> Declared<R> for usize {
    type Host = usize;

    fn scalar(value: usize) -> ir::Scalar {
        (value as u64).into()
    }
}

macro_rules! declared_as_on_the_host {
    ($($ty:ty),*) => {$(
        impl<R> Declared<R> for $ty {
            type Host = $ty;

            fn scalar(value: $ty) -> ir::Scalar {
                value.into()
            }
        }
    )*};
}

declared_as_on_the_host!(bool, i32, u32, i64, u64, f32, f64);

/// A `Memory::global` whose elements are declared as `D`.
pub struct Buffer<D> {
    /// Its place among the crate's buffers.
    pub number: usize,
    /// Its name in the group code, for messages.
    pub name: &'static str,
    declared: PhantomData<D>,
}

/// An `argument` that is declared as `D`.
pub struct Scalar<D> {
    number: usize,
    declared: PhantomData<D>,
}

/// A `Code::named`, by its place among the crate's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Code(pub usize);

/// A `pub fn`, as its encoded template for each float type that the build script translated it for.
#[derive(Clone, Copy)]
pub struct Entry(pub &'static [(Type, &'static [u8])]);

impl<D> Buffer<D> {
    /// For generated code.
    pub const fn new(number: usize, name: &'static str) -> Self {
        Buffer { number, name, declared: PhantomData }
    }
}

impl<D> Scalar<D> {
    /// For generated code.
    pub const fn new(number: usize) -> Self {
        Scalar { number, declared: PhantomData }
    }

    /// Its place among the crate's scalar arguments.
    pub fn number(self) -> usize {
        self.number
    }
}

// Deriving these would ask the same of `D`.
impl<D> Copy for Buffer<D> {}
impl<D> Clone for Buffer<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Copy for Scalar<D> {}
impl<D> Clone for Scalar<D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl Entry {
    /// Its template in which `Real` is this type. Panics if the build script made none.
    pub fn template(self, real: Type) -> Template {
        let (_, bytes) = self.0.iter().find(|(ty, _)| *ty == real).expect("the build script names this type");
        postcard::from_bytes(bytes).expect("the build script wrote it")
    }
}

/// Values for some scalar arguments of kernels whose `Real` is `R`, to link or to launch them with.
///
/// ```
/// use fasi_lang::group::handle::{Real, Scalar, Scalars};
///
/// const TARGET: Scalar<Real> = Scalar::new(0);
/// let scalars = Scalars::<f32>::default().with(TARGET, 0.5f32);
/// ```
///
/// A value of any other type than the declared one does not compile:
///
/// ```compile_fail
/// use fasi_lang::group::handle::{Real, Scalar, Scalars};
///
/// const TARGET: Scalar<Real> = Scalar::new(0);
/// let scalars = Scalars::<f32>::default().with(TARGET, 0.5f64);
/// ```
#[derive(Clone, Default, PartialEq)]
pub struct Scalars<R> {
    by_number: Vec<Option<ir::Scalar>>,
    real: PhantomData<R>,
}

impl<R> Scalars<R> {
    /// Gives one more argument its value.
    #[must_use]
    pub fn with<D: Declared<R>>(mut self, handle: Scalar<D>, value: D::Host) -> Self {
        if self.by_number.len() <= handle.number {
            self.by_number.resize(handle.number + 1, None);
        }
        self.by_number[handle.number] = Some(D::scalar(value));
        self
    }

    /// The value of the argument whose handle has this number, if it has been given one.
    pub fn get(&self, number: usize) -> Option<ir::Scalar> {
        self.by_number.get(number).copied().flatten()
    }
}
