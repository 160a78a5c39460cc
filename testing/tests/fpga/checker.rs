//! The independent checker must accept what is emitted, and notice when it is spoilt. `card` gives it every kernel of the suite.

use fasi::builtins::sphere;
use fasi::prelude::*;
use fasi_hls_checker::{Finding, Rule, Summary};

const PERIOD_NS: f64 = 10.0 / 3.0;

pub fn check(files: &[(&str, &str)]) -> Result<Summary, Vec<Finding>> {
    fasi_hls_checker::check(files, "kernel.cpp", "fasi_kernel", PERIOD_NS)
}

#[test]
fn the_papers_kernel_passes_until_it_is_spoilt() {
    let search = fasi::minimize(sphere::objective(), Bounds::uniform(4, -1.0..=1.0)).population(3000);
    let project = Fpga::simulated(Board::Kcu105).project(search).unwrap();
    let check_with = |right: &str, wrong: &str| {
        let sources =
            project.files().filter_map(|(path, text)| Some((path.strip_prefix("src/")?, text.replace(right, wrong))));
        let sources: Vec<_> = sources.collect();
        check(&sources.iter().map(|(name, text)| (*name, text.as_str())).collect::<Vec<_>>())
    };
    check_with("", "").unwrap();
    for (right, wrong, rule) in [
        ("HLS pipeline", "HLS pipelin", Rule::PragmaSpelling),
        ("RING = 16", "RING = 4", Rule::FalsePromise),
        ("sum_ring[d][slot]", "sum_ring[d][0]", Rule::FalsePromise),
        ("#pragma HLS array_partition", "//", Rule::MemoryPorts),
    ] {
        let findings = check_with(right, wrong).err().unwrap_or_default();
        assert!(findings.iter().any(|finding| finding.rule == rule), "{wrong}: {findings:?}");
    }
}
