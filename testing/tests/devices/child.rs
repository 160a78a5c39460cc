//! A driver reads its environment once, so a test that needs one of its own runs itself again as a child.

use std::env;
use std::ffi::OsStr;
use std::process::Command;

const IS_CHILD: &str = "FASI_TEST_IS_A_CHILD";

/// Has a child with these variables do the work, and gives what it wrote to stderr. The child itself gets `None`.
pub fn in_a_child(variables: &[(&str, &OsStr)], work: impl FnOnce()) -> Option<String> {
    if env::var_os(IS_CHILD).is_some() {
        work();
        return None;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args([std::thread::current().name().unwrap(), "--exact", "--include-ignored", "--show-output"]);
    let output = child.envs(variables.iter().copied()).env(IS_CHILD, "1").output().unwrap();
    let [printed, reported] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert!(printed.contains("1 passed"), "{printed}{reported}");
    print!("{printed}");
    Some(reported)
}
