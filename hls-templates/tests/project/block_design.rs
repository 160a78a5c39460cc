//! `scripts/block_design.tcl`.

use std::process::Command;

use hls_templates::{Element, Host, Job, hosts};

use crate::fixture::{Project, fails, has_block_design, scaffold, scaffolds, succeeds};

const SCRIPT: &str = "scripts/block_design.tcl";

fn build(project: &Project) -> Command {
    project.write("exported ip/component.xml", "");
    let mut command = project.vivado(SCRIPT);
    command.arg("exported ip");
    command
}

fn search_on(host: Host) -> Project {
    Project::new(&scaffold(host, Job::Search, Element::F32))
}

#[test]
#[ignore = "needs tclsh"]
fn every_board_gets_a_bitstream_at_its_clock() {
    for scaffold in scaffolds().filter(has_block_design) {
        let project = Project::new(&scaffold);
        assert!(succeeds(&mut build(&project)).contains("runs the kernel at 187.5 MHz"));
        assert!(project.has("build/fasi_kernel.bit"));
        assert_eq!(project.has("build/fasi_kernel.hwh"), project.has("driver/fasi_pynq.py"));
    }
}

#[test]
#[ignore = "needs tclsh"]
fn the_address_range_covers_both_blocks() {
    for (arguments, results, range) in [(0x200, 0x400, 1 << 16), (4 << 20, 0x40, 8 << 20), (0x200, 2 << 20, 4 << 20)] {
        let mut scaffold = scaffold(hosts::zcu104(), Job::Search, Element::F32);
        scaffold.arguments.address = arguments;
        scaffold.results.address = results;
        assert!(succeeds(&mut build(&Project::new(&scaffold))).contains(&format!("mapped {range} bytes")));
    }
}

#[test]
#[ignore = "needs tclsh"]
fn a_board_may_name_its_version() {
    succeeds(&mut build(&search_on(Host::JtagToAxi { board_part: "xilinx.com:kcu105:part0:1.7".into() })));
}

#[test]
#[ignore = "needs tclsh"]
fn a_failed_build_leaves_no_bitstream() {
    let project = search_on(hosts::pynq_z2());
    fails(project.vivado(SCRIPT).arg("nowhere"), "'make export' writes it");
    for (setting, value, message) in [
        ("MOCK_SLACK", "-0.1", "setup slack of -0.1 ns"),
        ("MOCK_PROGRESS", "60%", "the build failed"),
        ("MOCK_BOARDS", "another", "no board files for tul.com.tw:pynq-z2"),
    ] {
        project.write("build/fasi_kernel.bit", "from an earlier build");
        fails(build(&project).env(setting, value), message);
        assert!(!project.has("build/fasi_kernel.bit"));
    }
}

#[test]
#[ignore = "needs tclsh"]
fn the_stand_in_rejects_planted_mistakes() {
    for (host, from, to, message) in [
        (hosts::pynq_z2(), "save_bd_design", "save_design", "invalid command name"),
        (hosts::pynq_z2(), "update_ip_catalog", "", "before update_ip_catalog"),
        (hosts::pynq_z2(), "-to_step", "-until", "has no option -until"),
        (hosts::pynq_z2(), "wait_on_run impl_1", "wait_on_run", "takes 1 operands"),
        (hosts::pynq_z2(), "add_ip smartconnect", "add_ip smart_connect", "no IP"),
        (hosts::pynq_z2(), "configure host", "configure processor", "no cell processor"),
        (hosts::pynq_z2(), "FCLK_CLK0", "FCLK_CLK9", "no pin host/FCLK_CLK9"),
        (hosts::pynq_z2(), "PCW_USE_M_AXI_GP0", "PCW_USE_GP0", "has no property"),
        (hosts::pynq_z2(), "0x40000000", "0xa0000000", "cannot reach"),
        (hosts::pynq_z2(), "hw_handoff", "handoff", "no such file"),
        (hosts::zcu104(), "GP1 0", "GP1 1", "maxihpm1_fpd_aclk is not connected"),
        (hosts::zcu104(), "bd_rule:zynq_ultra_ps_e", "bd_rule:processing_system7", "does not suit"),
        (hosts::kcu105(), "bus/aclk1", "bus/aclk", "two drivers"),
        (hosts::kcu105(), "host/M_AXI bus/S00_AXI", "bus/S00_AXI host/M_AXI", "no master pin"),
    ] {
        let project = search_on(host);
        project.replace(SCRIPT, from, to);
        fails(&mut build(&project), message);
    }
}
