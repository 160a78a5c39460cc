//! NVIDIA's own assembler must accept every kernel.

use crate::cuda_suite::{Modules, run_application, run_conformance};
use fasi::Bounds;
use fasi::builtins::Builtin;
use fasi_cuda::ptx;
use fasi_selftest::{Algorithm, applications};
use fasi_testing::suite;
use std::path::Path;
use std::process::Command;

/// What `ptxas` says of a module, for each architecture.
fn assemble(module: &str, optimisation: &str) -> [String; 2] {
    let tools = std::env::var_os("FASI_NVIDIA_TOOLS").expect("`scripts/test` sets FASI_NVIDIA_TOOLS");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, module).unwrap();
    ["sm_75", "sm_90"].map(|architecture| {
        let mut ptxas = Command::new(Path::new(&tools).join("bin/ptxas"));
        let output = ptxas
            .args(["-v", "-Werror", optimisation, "-arch", architecture, "-o", "/dev/null"])
            .arg(file.path())
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(output.status.success(), "{report}\n{module}");
        report
    })
}

fn assert_spills_nothing(modules: &Modules) {
    assert!(!modules.is_empty());
    let spills = |report: &String| {
        let mut frames = report.lines().filter(|line| line.contains("spill")).peekable();
        assert!(frames.peek().is_some(), "{report}");
        !frames.all(|line| line.ends_with(" 0 bytes spill stores, 0 bytes spill loads"))
    };
    let reports: Vec<String> = modules.iter().flat_map(|module| assemble(module, "-O3")).filter(spills).collect();
    assert!(reports.is_empty(), "{}", reports.join("\n"));
}

#[test]
#[ignore = "needs ptxas"]
fn every_kernel_of_the_suite_assembles() {
    let modules = suite::checks().iter().flat_map(run_conformance).collect::<Modules>();
    assert!(modules.len() > 100);
    for module in &modules {
        assemble(module, "-O0");
    }
}

#[test]
#[ignore = "needs ptxas"]
fn the_applications_assemble_and_spill_nothing() {
    let mut modules: Modules = applications::checks().iter().flat_map(run_application).collect();
    // Some of these checks have large objectives, and SQP has more state than a thread has registers.
    modules.retain(|module| !module.contains(".entry evaluate(") && !module.contains(".entry descend("));
    assert_spills_nothing(&modules);
}

#[test]
#[ignore = "needs ptxas"]
fn the_built_ins_spill_nothing() {
    let mut modules = Modules::new();
    for builtin in Builtin::all() {
        for (population, dims) in [(48_000, 4), (1024, 32), (64, 10), (4096, 1000)] {
            let bounds = Bounds::uniform(dims, builtin.range());
            // Each algorithm meets one function, and each function meets the first algorithm.
            let algorithms = if builtin.name() == "rastrigin" { usize::MAX } else { 1 };
            for algorithm in Algorithm::all().into_iter().filter(Algorithm::is_swarm).take(algorithms) {
                let search = algorithm.minimize(builtin.objective(), &bounds, population);
                modules
                    .extend(fasi_device::programs_of(search, &fasi_cuda::any_device()).unwrap().iter().map(ptx::print));
            }
        }
    }
    assert_spills_nothing(&modules);
}
