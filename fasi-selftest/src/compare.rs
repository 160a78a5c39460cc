//! Compares results bit for bit.

use fasi::{Real, Solution};

/// Whether two values have the same bits, taking all NaNs as one.
pub fn same_bits<T: Real>(a: T, b: T) -> bool {
    a.to_word() == b.to_word() || (a.into().is_nan() && b.into().is_nan())
}

/// Panics unless two solutions have the same bits.
#[track_caller]
pub fn assert_same<T: Real>(a: &Solution<T>, b: &Solution<T>, context: &str) {
    let same_position = a.position().iter().zip(b.position()).all(|(a, b)| same_bits(*a, *b));
    assert!(same_bits(a.value(), b.value()) && same_position, "{context}: {a:?} is not {b:?}");
    assert_eq!((a.evaluations(), a.iterations(), a.stop()), (b.evaluations(), b.iterations(), b.stop()), "{context}");
    assert_eq!(a.front(), b.front(), "{context}");
}
