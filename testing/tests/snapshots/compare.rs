//! Compares texts with their files, or rewrites the files.

use std::path::Path;
use std::{env, fs};

const UPDATE: &str = "FASI_UPDATE_SNAPSHOTS";
/// The lines of each side that a mismatch shows.
const SHOWN_LINES: usize = 6;

/// A file's name, and the text that it should hold.
pub type Snapshot = (String, String);

/// Panics unless a folder of `expected/` holds exactly these files.
pub fn assert_snapshots(folder: &str, snapshots: impl IntoIterator<Item = Snapshot>) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots/expected").join(folder);
    let snapshots: Vec<Snapshot> = snapshots.into_iter().collect();
    if env::var_os(UPDATE).is_some_and(|value| value == "1") {
        rewrite(&path, &snapshots);
    }
    let mismatches = mismatches(&path, &snapshots);
    assert!(
        mismatches.is_empty(),
        "the snapshots of `{folder}` differ; if that is meant, run again with {UPDATE}=1\n\n{}",
        mismatches.join("\n\n")
    );
}

fn rewrite(folder: &Path, snapshots: &[Snapshot]) {
    if folder.exists() {
        fs::remove_dir_all(folder).unwrap();
    }
    fs::create_dir_all(folder).unwrap();
    for (name, text) in snapshots {
        fs::write(folder.join(name), text).unwrap();
    }
}

fn mismatches(folder: &Path, snapshots: &[Snapshot]) -> Vec<String> {
    let mut found = Vec::new();
    for (name, text) in snapshots {
        match fs::read_to_string(folder.join(name)) {
            Ok(expected) => found.extend(first_difference(&expected, text).map(|lines| format!("{name}, {lines}"))),
            Err(error) => found.push(format!("{name} cannot be read: {error}")),
        }
    }
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let file = entry.unwrap().file_name();
        if snapshots.iter().all(|(name, _)| file != **name) {
            found.push(format!("{} is no longer made", file.display()));
        }
    }
    found
}

/// It goes by lines, so that a checkout with other line endings still matches.
fn first_difference(expected: &str, actual: &str) -> Option<String> {
    if expected.lines().eq(actual.lines()) {
        return None;
    }
    let common = expected.lines().zip(actual.lines()).take_while(|(old, new)| old == new).count();
    let excerpt = |sign: char, text: &str| -> String {
        text.lines().skip(common).take(SHOWN_LINES).map(|line| format!("\n{sign} {line}")).collect()
    };
    Some(format!("from line {}:{}{}", common + 1, excerpt('-', expected), excerpt('+', actual)))
}

#[test]
fn a_changed_a_missing_and_a_stale_file_are_each_reported() {
    let folder = tempfile::tempdir().unwrap();
    let snapshot = |name: &str, text: &str| (name.to_owned(), text.to_owned());
    rewrite(folder.path(), &[snapshot("same", "a\r\n"), snapshot("changed", "a\nb\n"), snapshot("stale", "")]);
    let found = mismatches(
        folder.path(),
        &[snapshot("same", "a\n"), snapshot("changed", "a\nc\nd\n"), snapshot("missing", "")],
    );
    assert_eq!(found[0], "changed, from line 2:\n- b\n+ c\n+ d");
    assert!(found[1].starts_with("missing cannot be read"));
    assert_eq!(found[2..], ["stale is no longer made"]);
}
