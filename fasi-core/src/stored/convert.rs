//! Converts between FASI's working types and the stored ones. A change to a working type then fails to compile here or
//! beside that type, and cannot change a format unnoticed.

use super::batch;
use crate::outcome::{DeviceReport, EvaluatedPoint, Improvement, Schedule, Score, Tradeoff};
use crate::real::{Real, narrowed, widened};
use std::time::Duration;

/// A type that has a stored form.
pub trait Store {
    type Stored;

    fn store(&self) -> Self::Stored;

    fn load(stored: Self::Stored) -> Self;
}

/// Implements [`Store`] for a struct or an enum whose stored form has fields or variants of the same names.
///
/// Fields after a semicolon are not stored, and load as their default. Those after `without` are only in the stored form.
macro_rules! stored_as {
    (struct $working:ty => $stored:ty { $($field:ident),* $(; $($transient:ident),*)? } $(without $retired:ident)?) => {
        impl $crate::stored::Store for $working {
            type Stored = $stored;

            fn store(&self) -> $stored {
                Self::Stored { $($field: $crate::stored::Store::store(&self.$field),)* $($retired: Default::default())? }
            }

            fn load(stored: $stored) -> Self {
                Self { $($field: $crate::stored::Store::load(stored.$field),)* $($($transient: Default::default()),*)? }
            }
        }
    };
    (enum $working:ty => $stored:ty { $($variant:ident $(($($field:ident),*))?),* }) => {
        impl $crate::stored::Store for $working {
            type Stored = $stored;

            fn store(&self) -> $stored {
                match self {
                    $(Self::$variant $(($($field),*))? => <$stored>::$variant $(($($crate::stored::Store::store($field)),*))?),*
                }
            }

            fn load(stored: $stored) -> Self {
                type Stored = $stored;
                match stored {
                    $(Stored::$variant $(($($field),*))? => Self::$variant $(($($crate::stored::Store::load($field)),*))?),*
                }
            }
        }
    };
}
pub(crate) use stored_as;

macro_rules! stored_as_itself {
    ($($ty:ty),*) => {$(
        impl Store for $ty {
            type Stored = $ty;

            fn store(&self) -> $ty {
                *self
            }

            fn load(stored: $ty) -> $ty {
                stored
            }
        }
    )*};
}
stored_as_itself!(bool, u32, u64, usize, f64, Duration);

impl<S: Store> Store for Vec<S> {
    type Stored = Vec<S::Stored>;

    fn store(&self) -> Self::Stored {
        self.iter().map(S::store).collect()
    }

    fn load(stored: Self::Stored) -> Self {
        stored.into_iter().map(S::load).collect()
    }
}

impl<S: Store, const N: usize> Store for [S; N] {
    type Stored = [S::Stored; N];

    fn store(&self) -> Self::Stored {
        self.each_ref().map(S::store)
    }

    fn load(stored: Self::Stored) -> Self {
        stored.map(S::load)
    }
}

impl<S: Store> Store for Option<S> {
    type Stored = Option<S::Stored>;

    fn store(&self) -> Self::Stored {
        self.as_ref().map(S::store)
    }

    fn load(stored: Self::Stored) -> Self {
        stored.map(S::load)
    }
}

impl<S: Store> Store for Box<S> {
    type Stored = Box<S::Stored>;

    fn store(&self) -> Self::Stored {
        Box::new(S::store(self))
    }

    fn load(stored: Self::Stored) -> Self {
        Box::new(S::load(*stored))
    }
}

impl<A: Store, B: Store> Store for (A, B) {
    type Stored = (A::Stored, B::Stored);

    fn store(&self) -> Self::Stored {
        (self.0.store(), self.1.store())
    }

    fn load(stored: Self::Stored) -> Self {
        (A::load(stored.0), B::load(stored.1))
    }
}

stored_as!(struct Score => super::Score { violation, value });
stored_as!(struct EvaluatedPoint => super::Point { position, values, constraints, score });
stored_as!(struct Schedule => super::Schedule { first, changes });
stored_as!(struct DeviceReport => batch::DeviceReport { initialisation, transfer, kernel, group_size });

impl<T: Real> Store for Improvement<T> {
    type Stored = super::Improvement;

    fn store(&self) -> Self::Stored {
        super::Improvement {
            iteration: self.iteration,
            evaluations: self.evaluations,
            value: self.value.into(),
            violation: self.violation.into(),
            position: widened(&self.position),
        }
    }

    fn load(stored: Self::Stored) -> Self {
        Improvement {
            iteration: stored.iteration,
            evaluations: stored.evaluations,
            value: T::nearest(stored.value),
            violation: T::nearest(stored.violation),
            position: narrowed(&stored.position),
        }
    }
}

impl<T: Real> Store for Tradeoff<T> {
    type Stored = batch::Tradeoff;

    fn store(&self) -> Self::Stored {
        batch::Tradeoff { values: widened(&self.values), position: widened(&self.position) }
    }

    fn load(stored: Self::Stored) -> Self {
        Tradeoff { values: narrowed(&stored.values), position: narrowed(&stored.position) }
    }
}
