//! Which files a host gets, and what becomes of users' text in them.

use hls_templates::{Element, Host, Job, hosts};

use crate::fixture::{Project, scaffold, scaffolds};

const AWKWARD: &str = "a\n# [exit] $x $(shell false) */ \"\"\" {{ part }} <b>|`\\\r\nz";

#[test]
fn each_host_gets_its_own_files() {
    let common = "README.md Makefile hls_config.cfg scripts/hls.tcl";
    let registers = "REGISTERS.md driver/fasi_driver.h driver/fasi_driver.c driver/default_arguments.inc";
    for scaffold in scaffolds() {
        let own = match scaffold.host {
            Host::Card { .. } => "link.cfg".into(),
            Host::Custom => registers.into(),
            Host::JtagToAxi { .. } => format!("{registers} scripts/block_design.tcl scripts/run_jtag.tcl"),
            _ => format!("{registers} scripts/block_design.tcl driver/fasi_pynq.py"),
        };
        let mut expected: Vec<_> = common.split(' ').chain(own.split(' ')).collect();
        let mut paths: Vec<_> = scaffold.files().into_iter().map(|(path, _)| path).collect();
        expected.sort_unstable();
        paths.sort_unstable();
        assert_eq!(paths, expected);
    }
}

#[test]
fn users_text_reaches_only_markdown_and_stays_text() {
    let escaped = r#"a \# \[exit\] \$x \$(shell false) \*/ """ {{ part }} \<b\>\|\`\\  z"#;
    for plain in scaffolds() {
        let mut awkward = plain.clone();
        awkward.title = AWKWARD.into();
        awkward.prediction = "```\n# inside\n".into();
        awkward.arguments.fields[1].meaning = AWKWARD.into();
        for ((path, text), (_, plain_text)) in awkward.files().into_iter().zip(plain.files()) {
            match path.as_str() {
                "README.md" => {
                    assert!(text.starts_with(&format!("# {escaped}\n")));
                    assert!(text.contains("\n````text\n```\n# inside\n````\n"));
                }
                "REGISTERS.md" => assert!(text.contains(&format!("\n| 0x208 | `seed` | u64 | 1 | {escaped} |\n"))),
                _ => assert_eq!(text, plain_text),
            }
        }
    }
}

#[test]
#[should_panic(expected = "not the name of a part, a board or a platform")]
fn a_platform_that_would_need_quoting_is_refused() {
    scaffold(Host::Card { platform: AWKWARD.into() }, Job::Search, Element::F32).files();
}

#[test]
fn a_card_is_linked_at_the_planned_clock() {
    let project = Project::new(&scaffold(hosts::u280(), Job::Search, Element::F32));
    assert!(project.read("link.cfg").contains("\nkernel_frequency=0:187.5\n"));
    assert!(project.read("README.md").contains("--platform fpga --board NAME --xclbin build/hw/fasi_kernel.xclbin"));
}
