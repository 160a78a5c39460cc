//! Whether the compiler optimises the crate that a macro is expanded in.
//!
//! No `cfg` says so, and a build script learns only the level of its own package, which a profile may set apart from
//! the user's. A macro runs inside the compiler, so it reads the compiler's arguments.

use std::sync::LazyLock;

/// Unoptimised SIMD code is slower than the interpreter and takes far longer to build, so it is left out if this is false.
pub fn is_on() -> bool {
    static IS_ON: LazyLock<bool> =
        LazyLock::new(|| is_asked_for(std::env::args_os().filter_map(|argument| argument.into_string().ok())));
    *IS_ON
}

/// The last level counts, as it does for rustc.
fn is_asked_for(arguments: impl Iterator<Item = String>) -> bool {
    arguments.flat_map(expand).filter_map(|argument| sets_optimisation(&argument)).last().unwrap_or(false)
}

/// Build tools pass a long command line as `@FILE`, with an argument on each line.
fn expand(argument: String) -> Vec<String> {
    match argument.strip_prefix('@') {
        Some(file) => std::fs::read_to_string(file).unwrap_or_default().lines().map(str::to_owned).collect(),
        None => vec![argument],
    }
}

/// Whether an argument turns optimisation on or off, if it does either.
fn sets_optimisation(argument: &str) -> Option<bool> {
    if argument == "-O" {
        return Some(true);
    }
    let option = argument.strip_prefix("-C").or(argument.strip_prefix("--codegen=")).unwrap_or(argument);
    let level = option.strip_prefix("opt-level=").or(option.strip_prefix("opt_level="))?;
    Some(level != "0")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asks(command: &str) -> bool {
        is_asked_for(command.split(' ').map(str::to_owned))
    }

    #[test]
    fn only_the_last_level_decides() {
        for on in ["-C opt-level=3 -C debug-assertions=on", "-Copt-level=s", "--codegen=opt-level=1", "-O"] {
            assert!(asks(on), "{on}");
        }
        for off in ["src/main.rs", "-C debug-assertions=off", "-C opt-level=3 -Copt-level=0", "-O -Copt_level=0"] {
            assert!(!asks(off), "{off}");
        }
    }

    #[test]
    fn a_file_of_arguments_is_read() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "src/main.rs\n-C\nopt-level=2\n").unwrap();
        assert!(is_asked_for([format!("@{}", file.path().display())].into_iter()));
    }
}
