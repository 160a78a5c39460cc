//! Makes a test of each check of `fasi-selftest`, and of the corpus.

use crate::{AnyPlatform, corpus};
use fasi::{Bounds, Cpu, Objective, Qpso, Real, Search};
use fasi_device::Accelerator;
use fasi_selftest::{Check, Precision, applications, conformance, has_own_arithmetic, reference_for};

pub use fasi_selftest::Subject;

/// What every platform must pass: the conformance suite and the corpus.
pub fn checks() -> Vec<Check<Subject>> {
    let mut checks = conformance::checks();
    checks.push(Check {
        name: "corpus_gives_rusts_results",
        precision: Precision::Double,
        run: |subject| corpus::check_all(&subject.platform),
    });
    checks
}

/// The one of [`checks`] that has this name.
pub fn check(name: &str) -> Check<Subject> {
    find(checks(), name)
}

/// The one of the applications' checks that has this name.
pub fn application_check(name: &str) -> Check<Accelerator> {
    find(applications::checks(), name)
}

fn find<S>(checks: Vec<Check<S>>, name: &str) -> Check<S> {
    checks.into_iter().find(|check| check.name == name).unwrap_or_else(|| panic!("there is no check `{name}`"))
}

/// A platform that is compared with the CPU's quickest code, or with its own interpreter if its arithmetic differs.
///
/// The reference interpreter would take most of a check's time. `tests/cpu.rs` has it run the very same searches
/// once, and holds that code to its bits.
pub fn subject(platform: AnyPlatform) -> Subject {
    let reference = match has_own_arithmetic(&platform) {
        true => reference_for(&platform),
        false => AnyPlatform::new(Cpu::default().threads(1)),
    };
    Subject::new(platform, reference)
}

/// A search for a test that needs only some swarm.
pub fn by_qpso<T: Real>(objective: Objective<'_, T>, bounds: Bounds) -> Search<'_, T> {
    fasi::minimize(objective, bounds).algorithm(Qpso::default())
}

/// Defines a module with a test for each of [`checks`], which gives the check to `run`. An attribute goes to each test.
#[macro_export]
macro_rules! conformance_suite {
    ($module:ident, $run:expr $(, #$attribute:tt)?) => {
        mod $module {
            use super::*;
            use $crate::suite::check;
            fasi_selftest::with_conformance_checks!($crate::tests_of_checks, ($run, check, [$(#$attribute)?]));
            $crate::tests_of_checks! { ($run, check, [$(#$attribute)?]) corpus_gives_rusts_results }
        }
    };
}

/// As [`conformance_suite!`], for the checks that only a CUDA or OpenCL device takes.
#[macro_export]
macro_rules! application_suite {
    ($module:ident, $run:expr $(, #$attribute:tt)?) => {
        mod $module {
            use super::*;
            use $crate::suite::application_check as check;
            fasi_selftest::with_application_checks!($crate::tests_of_checks, ($run, check, [$(#$attribute)?]));
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! tests_of_checks {
    ($arguments:tt $($name:ident)*) => {
        $($crate::tests_of_checks! { @one $name $arguments })*
    };
    (@one $name:ident ($run:expr, $find:ident, [$($attribute:tt)*])) => {
        #[test]
        $($attribute)*
        fn $name() {
            ($run)(&$find(stringify!($name)));
        }
    };
}
