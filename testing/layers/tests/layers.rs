//! The check of every crate in the workspace, and tests of the check itself.

use fasi_layers::{Cycle, cycles};
use std::fs;
use std::path::{Path, PathBuf};

/// The root files of the crates in a folder and below it.
fn crate_roots(folder: &Path) -> Vec<PathBuf> {
    let mut roots: Vec<PathBuf> = ["src/lib.rs", "src/main.rs"].map(|root| folder.join(root)).into();
    roots.retain(|root| root.is_file() && folder.join("Cargo.toml").is_file());
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let is_source = entry.file_name() != "target" && !entry.file_name().to_string_lossy().starts_with('.');
        if is_source && entry.file_type().unwrap().is_dir() {
            roots.extend(crate_roots(&entry.path()));
        }
    }
    roots.sort();
    roots
}

#[test]
fn the_folders_of_every_crate_depend_one_way() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let roots = crate_roots(workspace);
    assert!(roots.contains(&workspace.join("fasi-core/src/lib.rs")), "the crates were not found: {roots:?}");
    let mut report = String::new();
    for root in roots {
        let root = root.strip_prefix(workspace).unwrap();
        for cycle in cycles(root, &|file| fs::read_to_string(workspace.join(file)).ok()).unwrap() {
            report += &format!("\nin {}, {cycle}", root.display());
        }
    }
    assert!(report.is_empty(), "move what the parts share into the lower of them, or below both:\n{report}");
}

/// The cycles of a made-up crate, whose root is `lib.rs`.
fn cycles_in(files: &[(&str, &str)]) -> Vec<Cycle> {
    let read = |path: &Path| files.iter().find(|(name, _)| Path::new(name) == path).map(|(_, text)| text.to_string());
    cycles(Path::new("lib.rs"), &read).unwrap()
}

fn parts(files: &[(&str, &str)]) -> Vec<String> {
    cycles_in(files).iter().map(|cycle| cycle.parts.join(" ")).collect()
}

/// The cycles of a crate in which `high` uses `low`, and `low` has this text.
fn parts_with_low(low: &str) -> Vec<String> {
    let root = "mod high; mod low; pub use high::{High as Renamed, inner::*}; pub use low::Low;
        pub mod prelude { pub use crate::high::High; }";
    parts(&[
        ("lib.rs", root),
        ("high/mod.rs", "pub mod inner; pub struct High(crate::low::Low);"),
        ("high/inner.rs", "pub fn globbed() {} #[macro_export] macro_rules! exported { () => {} }"),
        ("low.rs", &format!("pub struct Low; {low}")),
    ])
}

#[test]
fn a_cycle_is_reported_with_the_imports_that_make_it() {
    let found = cycles_in(&[
        ("lib.rs", "mod a; mod b; mod c; mod user;"),
        ("a.rs", "use crate::b::B;\npub struct A(B);"),
        ("b.rs", "\npub struct B(super::c::C);"),
        ("c.rs", "use crate::{a::A};\npub struct C(Box<A>);"),
        ("user.rs", "use crate::a::A;"),
    ]);
    let expected = "these depend on each other: a, b, c
  a -> b at a.rs:1: crate::b::B
  b -> c at b.rs:2: super::c::C
  c -> a at c.rs:1: crate::a::A
";
    assert_eq!(found.iter().map(Cycle::to_string).collect::<Vec<_>>(), [expected]);
}

#[test]
fn every_way_to_name_another_module_counts() {
    for low in [
        "use crate::high;",
        "use crate::high::*;",
        "use crate::Renamed;",
        "use crate::globbed;",
        "use crate::prelude::High;",
        "pub use crate::high::High;",
        "use super::*; fn f(_: Renamed) {}",
        "fn f() { use crate::{low::Low, high::{High}}; }",
        "fn f() { println!(\"{:?}\", crate::high::inner::globbed()); }",
        "fn f() { for _ in 0..crate::high::COUNT {} }",
        "macro_rules! m { () => { $crate::high::High } }",
        "fn f() { crate::exported!(); }",
        "mod nested { fn f(_: super::super::Renamed) {} }",
    ] {
        assert_eq!(parts_with_low(low), ["high low"], "{low}");
    }
}

#[test]
fn docs_tests_and_lookalikes_do_not_count() {
    for low in [
        "/// See [`crate::high::High`].\nfn f() {}",
        "#[cfg(test)] mod tests { use crate::high::High; }",
        "#[cfg(all(test, unix))] mod tests;",
        "use super::*; pub(crate) fn f(high: Low) { high.globbed(); }",
        "use other_crate::high::High;",
    ] {
        assert_eq!(parts_with_low(low), [""; 0], "{low}");
    }
}

#[test]
fn the_roots_own_items_are_a_part() {
    let with_root = |root| parts(&[("lib.rs", root), ("a.rs", "pub struct A(crate::Error);")]);
    assert_eq!(with_root("mod a; pub use a::A; pub struct Error;"), [""; 0]);
    assert_eq!(with_root("mod a; pub use a::A; pub struct Error; pub fn f(_: A) {}"), ["a crate"]);
}

#[test]
fn within_a_folder_only_files_may_refer_to_each_other() {
    let with_leaf = |leaf| {
        parts(&[
            ("lib.rs", "mod folder;"),
            ("folder.rs", "mod a; mod b; mod sub;"),
            ("folder/a.rs", "pub struct A(super::b::B, super::sub::Sub);"),
            ("folder/b.rs", "pub struct B(Box<super::a::A>);"),
            ("folder/sub/mod.rs", "mod leaf; pub struct Sub;"),
            ("folder/sub/leaf.rs", leaf),
        ])
    };
    assert_eq!(with_leaf("use super::Sub;"), [""; 0]);
    assert_eq!(with_leaf("use crate::folder::b::B;"), ["a b sub"]);
}
