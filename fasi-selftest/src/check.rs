//! One named check, and how its failure is caught.

use fasi_device::Properties;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The widest floats that a check needs. A device's local solvers do not count, since the host can stand in for those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Only `f32`.
    Single,
    /// Also `f64`.
    Double,
}

impl Precision {
    /// Whether such a device has these floats.
    pub fn suits(self, device: &Properties) -> bool {
        self == Precision::Single || device.has_f64
    }
}

/// Something that an `S` must do.
pub struct Check<S> {
    /// A sentence in snake case.
    pub name: &'static str,
    /// What a device needs to run it.
    pub precision: Precision,
    /// Panics if the subject fails.
    pub run: fn(&S),
}

impl<S> Check<S> {
    /// Runs the check, and gives the message of its panic if it fails.
    pub fn outcome(&self, subject: &S) -> Result<(), String> {
        catch_failure(&|| (self.run)(subject))
    }
}

pub(crate) fn catch_failure(work: &dyn Fn()) -> Result<(), String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().copied().unwrap_or_default().to_owned(),
    })
}

/// Defines `checks`, and a macro that passes the checks' names to another so that each can become a test.
macro_rules! checks {
    (for $subject:ty, $with_names:ident, $($name:ident: $precision:ident, $run:expr;)*) => {
        /// Every check, in the order in which to run them.
        pub fn checks() -> Vec<$crate::Check<$subject>> {
            vec![$($crate::Check { name: stringify!($name), precision: $crate::Precision::$precision, run: $run }),*]
        }

        #[doc(hidden)]
        #[macro_export]
        macro_rules! $with_names {
            ($then:path, $arguments:tt) => {
                $then! { $arguments $($name)* }
            };
        }
    };
}
