//! The Makefile.

use std::process::Command;

use hls_templates::{Element, Host, Job, hosts};

use crate::fixture::{MOCKS, Project, fails, has_block_design, scaffold, scaffolds, succeeds};
use crate::kernel::{environment, started};

fn make(project: &Project) -> Command {
    let mut command = project.command("make");
    command.env_remove("MAKEFLAGS").arg("--no-print-directory");
    command
}

#[test]
fn every_target_in_the_readme_ends_in_its_tool() {
    for scaffold in scaffolds() {
        let project = Project::new(&scaffold);
        let readme = project.read("README.md");
        let targets = readme.lines().filter_map(|line| line.strip_prefix("| `make ")?.split('`').next());
        let mut count = 0;
        for target in targets {
            let expected = match target {
                "csim" => ["--csim", "FASI_STEPS=csim"],
                "csynth" => ["v++ -c --mode hls", "FASI_STEPS=csynth"],
                "cosim" => ["--cosim", "FASI_STEPS=cosim"],
                "export" => ["--package", "FASI_STEPS=export"],
                "report" => ["/syn/report/csynth.xml --project ."; 2],
                "xclbin" => ["v++ -l -t hw --platform xilinx_u"; 2],
                "bitstream" => ["scripts/block_design.tcl"; 2],
                "run" => ["scripts/run_jtag.tcl"; 2],
                "clean" => ["rm -rf"; 2],
                _ => panic!("{target}"),
            };
            for (flow, expected) in ["FLOW=unified", "FLOW=classic"].into_iter().zip(expected) {
                let printed = succeeds(make(&project).args(["-n", flow, target]));
                assert!(printed.lines().last().unwrap().contains(expected), "{printed}");
            }
            count += 1;
        }
        let makefile = project.read("Makefile");
        let phony = makefile.lines().find_map(|line| line.strip_prefix(".PHONY: test ")).unwrap();
        assert_eq!(count, phony.split(' ').count());
    }
}

#[test]
fn the_default_target_fails_when_the_test_bench_does() {
    for status in [0, 1] {
        let project = Project::new(&scaffold(Host::Custom, Job::Search, Element::F32));
        project.write("src/kernel.h", "int status();\n");
        project.write("src/kernel.cpp", &format!("#pragma HLS inline\nint status() {{ return {status}; }}\n"));
        project.write("test/testbench.cpp", "#include \"kernel.h\"\nint main() { return status(); }\n");
        let mut make = make(&project);
        let printed = if status == 0 { succeeds(&mut make) } else { fails(&mut make, "Error 1") };
        assert!(printed.contains("-std=c++14 -Wall -Werror -Wno-unknown-pragmas -ffp-contract=off -O2"));
    }
}

#[test]
fn a_report_that_fails_stops_the_build_before_its_implementation() {
    for (host, target) in [(hosts::u250(), "xclbin"), (hosts::pynq_z2(), "bitstream")] {
        let project = Project::new(&scaffold(host, Job::Search, Element::F32));
        let build = |check: &str| {
            let mut make = make(&project);
            make.args([
                "-s",
                "CSYNTH=true",
                "EXPORT=true",
                "VPP=echo implemented",
                "VIVADO=echo implemented",
                check,
                target,
            ]);
            make
        };
        assert!(succeeds(&mut build("FASI=true")).contains("implemented"));
        assert!(!fails(&mut build("FASI=false"), "Error 1").contains("implemented"));
    }
}

#[test]
fn an_unknown_flow_is_refused() {
    let project = Project::new(&scaffold(hosts::u250(), Job::Search, Element::F32));
    fails(make(&project).args(["-n", "FLOW=new"]), "FLOW must be unified or classic");
}

#[test]
#[ignore = "needs tclsh"]
fn each_step_finds_what_the_one_before_left() {
    for scaffold in scaffolds() {
        let project = Project::new(&scaffold);
        let run = |targets: &[&str]| {
            let mut make = make(&project);
            make.args(["FLOW=classic", "FASI=true"]).envs(environment(&scaffold, ""));
            make.arg(format!("VITIS_RUN=tclsh '{MOCKS}/vitis_run.tcl'"));
            succeeds(make.arg(format!("VIVADO=tclsh '{MOCKS}/vivado.tcl'")).args(targets))
        };
        let printed = run(&["csynth", "csim", "cosim", "export"]);
        assert_eq!(printed.matches("ran csynth").count(), 1);
        assert!(!run(&["export"]).contains("ran "), "the Makefile looks elsewhere for what Vitis wrote");
        if has_block_design(&scaffold) {
            run(&["bitstream"]);
            assert!(project.has("build/fasi_kernel.bit"));
        }
        if matches!(scaffold.host, Host::JtagToAxi { .. }) {
            assert!(run(&["run", "ARGS=seed=7"]).contains(&started(&scaffold, "seed=7")));
        }
    }
}
