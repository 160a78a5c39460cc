//! Runs each check once on the stand-in driver, and keeps its PTX for the assembler's tests.

use crate::altered::with_programs;
use crate::cuda::stand_in;
use fasi_cuda::ptx;
use fasi_device::Accelerator;
use fasi_selftest::{Check, Precision};
use fasi_testing::suite::{self, Subject};
use fasi_testing::{AnyPlatform, application_suite, conformance_suite};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock};

/// The text of some PTX modules.
pub type Modules = BTreeSet<String>;

/// What each check compiled, once it has passed.
static PASSED: Mutex<BTreeMap<&str, Arc<OnceLock<Modules>>>> = Mutex::new(BTreeMap::new());

/// Runs a check unless it has passed already. It must also be right about whether it needs `f64`.
fn run_once<S>(check: &Check<S>, subject: fn(Accelerator) -> S) -> Modules {
    let run = || {
        let programs = Arc::new(Mutex::new(Vec::new()));
        let record = programs.clone();
        let device =
            with_programs(stand_in().accelerator(), move |program| record.lock().unwrap().push(program.clone()));
        (check.run)(&subject(device));
        let programs = programs.lock().unwrap();
        let is_a_solvers = |name: &str| name == "descend" || name.ends_with("_descents");
        let uses_f64 = programs.iter().any(|program| program.uses_f64() && !is_a_solvers(&program.entry.name));
        assert_eq!(uses_f64, check.precision == Precision::Double, "`{}` is wrong about f64", check.name);
        programs.iter().map(ptx::print).collect()
    };
    let modules = PASSED.lock().unwrap().entry(check.name).or_default().clone();
    modules.get_or_init(run).clone()
}

pub fn run_conformance(check: &Check<Subject>) -> Modules {
    run_once(check, |device| suite::subject(AnyPlatform::new(device)))
}

pub fn run_application(check: &Check<Accelerator>) -> Modules {
    run_once(check, |device| device)
}

conformance_suite!(conformance, run_conformance);
application_suite!(applications, run_application);
