//! Seeded random objectives, each of which must give the bits that rustc's own build of it gives.
//!
//! The programs are written at build time. To try others:
//!
//! ```text
//! FASI_RANDOM_SEED=7 FASI_RANDOM_PROGRAMS=100 cargo test -p fasi-random-programs
//! ```
//!
//! A program depends only on the seed and its number, and a failure gives the path of its source.

use fasi_testing::gradients::Tally;
use fasi_testing::{AnyPlatform, Kernel};
use std::panic::{AssertUnwindSafe, catch_unwind};

macro_rules! programs {
    ($($name:ident: $path:literal,)*) => {
        $(
            #[allow(warnings, arithmetic_overflow, clippy::all, reason = "the code is random, and wraps on purpose")]
            mod $name {
                include!($path);
            }
        )*

        /// Checks every program on a platform, then panics with the source files of any that failed.
        pub fn check_all(platform: &AnyPlatform) {
            check_each(&[$(($path, &|| $name::check(platform))),*]);
        }

        /// Checks the derivatives of every program, as `adapt` leaves its kernel.
        pub fn check_all_gradients(adapt: fn(&mut Kernel)) -> Tally {
            [$($name::check_gradients(adapt)),*].into_iter().sum()
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/programs.rs"));

/// Goes on past a failure, since the shortest failing program is the one to read.
fn check_each(programs: &[(&str, &dyn Fn())]) {
    let failed = programs.iter().filter(|(_, check)| catch_unwind(AssertUnwindSafe(check)).is_err());
    let paths: Vec<&str> = failed.map(|(path, _)| *path).collect();
    assert!(paths.is_empty(), "{} of {} programs failed:\n{}", paths.len(), programs.len(), paths.join("\n"));
}
