//! `scripts/hls.tcl` and `hls_config.cfg`.

use std::collections::BTreeSet;
use std::process::Command;

use hls_templates::{Element, Host, Job};

use crate::fixture::{MOCKS, Project, fails, scaffold, scaffolds, succeeds};

fn vitis_run(project: &Project) -> Command {
    let mut command = project.command("tclsh");
    command.arg(format!("{MOCKS}/vitis_run.tcl")).args(["--mode", "hls", "--tcl", "scripts/hls.tcl"]);
    command
}

fn settings(text: &str) -> BTreeSet<&str> {
    // The classic flow never packages during synthesis, so it has no such setting.
    text.lines().filter(|line| line.contains('=') && *line != "package.output.syn=false").collect()
}

#[test]
#[ignore = "needs tclsh"]
fn both_flows_have_the_same_settings() {
    for scaffold in scaffolds() {
        let project = Project::new(&scaffold);
        let printed = succeeds(&mut vitis_run(&project));
        let config = project.read("hls_config.cfg");
        assert_eq!(settings(&printed), settings(&config));
        let steps: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix("ran ")).collect();
        assert_eq!(steps, ["csim", "csynth", "cosim", "export"]);
    }
}

#[test]
fn the_settings_suit_the_host_and_keep_floats_exact() {
    for scaffold in scaffolds() {
        let config = Project::new(&scaffold).read("hls_config.cfg");
        let (general, hls) = config.split_once("[hls]").unwrap();
        assert_eq!(settings(general), ["part=xcku040-ffva1156-2-e"].into());
        let flow = match scaffold.host {
            Host::Card { .. } => ["flow_target=vitis", "package.output.format=xo"],
            _ => ["flow_target=vivado", "package.output.format=ip_catalog"],
        };
        let fused = ["syn.op=op:facc impl:none", "syn.op=op:fmacc impl:none", "syn.op=op:fmadd impl:none"];
        for line in [&flow[..], &fused, &["clock=5.333ns", "syn.cflags=-std=c++14 -ffp-contract=off"]].concat() {
            assert!(settings(hls).contains(line), "{line}");
        }
    }
}

#[test]
#[ignore = "needs tclsh"]
fn a_misspelt_step_is_refused() {
    let project = Project::new(&scaffold(Host::Custom, Job::Search, Element::F32));
    fails(vitis_run(&project).env("FASI_STEPS", "synth"), "FASI_STEPS holds 'synth'");
}

#[test]
#[ignore = "needs tclsh"]
fn the_stand_in_rejects_planted_mistakes() {
    for (from, to, message) in [
        ("csim_design", "csim_desing", "invalid command name"),
        ("-period", "-cycle", "has no option -cycle"),
        ("-period 5.333", "", "needs -period"),
        ("-flow_target vivado", "-flow_target ip", "does not take 'ip'"),
        ("set_top fasi_kernel", "set_top fasi_kernel main", "takes 1 operands"),
        ("set_top fasi_kernel", "", "open_solution before set_top"),
        ("src/kernel.cpp", "src/kernal.cpp", "no such file"),
        ("    csynth_design", "", "csynth.xml"),
        ("-format ip_catalog", "-format xo", "does not suit"),
        ("\nexit", "", "did not exit"),
    ] {
        let project = Project::new(&scaffold(Host::Custom, Job::Search, Element::F32));
        project.replace("scripts/hls.tcl", from, to);
        fails(&mut vitis_run(&project), message);
    }
}
