//! `mod name;` in a `.rs` file.

use crate::folder::Folder;

const MAIN: &str = "mod part;\npub fn cost(x: &[f64; 1]) -> f64 { part::value(x) }";

#[test]
fn files_are_found_where_rustc_finds_them() {
    let main = "mod beam; mod loads; #[path = \"../common/units.rs\"] mod si; mod inline { pub mod deep; }
        #[cfg(test)] mod tests;
        use beam::beam;
        const BASE: f64 = 1.0;
        fn cost(x: &[f64]) -> f64 { beam(x) + loads::wind::GUST + si::prefix::KILO + inline::deep::LAST }";
    let folder = Folder::with(&[
        ("src/main.rs", main),
        ("src/beam.rs", "//! A beam.\nmod steel; pub fn beam(x: &[f64]) -> f64 { steel::strength() * x[0] }"),
        ("src/beam/steel.rs", "pub fn strength() -> f64 { crate::BASE + libm::tgamma(3.0) }"),
        ("src/loads/mod.rs", "pub mod wind; mod empty;"),
        ("src/loads/wind.rs", "pub const GUST: f64 = 20.0;"),
        ("src/loads/empty.rs", ""),
        ("src/inline/deep.rs", "pub const LAST: f64 = 300.0;"),
        ("common/units.rs", "pub mod prefix;"),
        ("common/prefix.rs", "pub const KILO: f64 = 1000.0;"),
    ]);
    assert_eq!(folder.json("eval src/main.rs --at 2")["value"], 1326.0);
    assert_eq!(folder.json("eval src/main.rs --at 2 --function beam::beam")["value"], 6.0);
}

#[test]
fn errors_name_the_file_that_they_are_in() {
    for (part, cause) in [
        ("\n\npub fn value(x: &[f64]) -> f64 { bessel(x[0]) }", "part.rs:3:34: cannot find `bessel`"),
        ("\n\npub fn value(x: &[f64]) -> f64 { bessel(x[0]) }", " 3 | pub fn value(x: &[f64]) -> f64 { bessel"),
        ("\npub fn value(x: &[f64]) -> f64 { x[x[0] as usize] }", "part.rs:2:35: index out of range"),
        ("\npub fn value(x: &[f64]) -> f64 { (x[0] }", "part.rs:2:40: this is not valid Rust"),
        ("\npub fn value(x: &[f64]) f64 {}", "part.rs:2:25: expected"),
        ("\npub fn other() {}", "main.rs:2:36: cannot find `part::value`"),
        (
            "\nmod gone;",
            "part.rs:2:5: cannot load the module `gone`: there is neither part/gone.rs nor part/gone/mod.rs",
        ),
        (
            "#[path = \"main.rs\"] mod again;",
            "part.rs:1:25: cannot load the module `again`: main.rs would contain itself",
        ),
        ("#[path = \".\"] mod folder;", "is not a file"),
        ("#[path = \"absent.rs\"] mod named;", "cannot read absent.rs"),
    ] {
        let cause = cause.replace("part/gone/", &["part", "gone", ""].join(std::path::MAIN_SEPARATOR_STR));
        let cause = cause.replace("part/", &format!("part{}", std::path::MAIN_SEPARATOR));
        Folder::with(&[("main.rs", MAIN), ("part.rs", part)]).fails("eval main.rs --at 1", 2, &cause);
    }
    Folder::with(&[("main.rs", MAIN), ("part.rs", ""), ("part/mod.rs", "")]).fails(
        "eval main.rs --at 1",
        2,
        "remove one",
    );
}

#[test]
fn modules_past_the_limits_are_refused() {
    let refused = |files: Vec<(String, String)>, cause| {
        let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        Folder::with(&files).fails("eval 0.rs --at 1", 2, cause);
    };
    let chain = |length: usize, text: &dyn Fn(String) -> String| {
        let link = |n: usize| (format!("{n}.rs"), text(format!("#[path = \"{}.rs\"]", n + 1)));
        (0..length).map(link).chain([(format!("{length}.rs"), String::new())]).collect()
    };
    refused(chain(17, &|path| format!("{path} mod next;")), "deeper here than the limit of 16");
    refused(chain(12, &|path| format!("{path} mod left; {path} mod right;")), "limit of 256 files");
    refused(chain(3, &|path| format!("{path} mod next;{}", " ".repeat(400_000))), "limit of 1048576 bytes");
}

#[test]
fn a_checkpoint_notices_an_edit_to_a_module() {
    let part = |floor: f64| format!("pub fn value(x: &[f64]) -> f64 {{ (x[0] - {floor:?}).powi(2) }}");
    let folder = Folder::with(&[("main.rs", MAIN), ("part.rs", &part(1.0))]);
    let search = "run main.rs --bounds -5:5 --algorithm qpso --population 20 --seed 1 --checkpoint saved";
    folder.json(&format!("{search} --iterations 5"));
    assert_eq!(folder.json(&format!("{search} --iterations 10"))["iterations"], 10);
    std::fs::write(folder.path().join("part.rs"), part(2.0)).unwrap();
    folder.fails(&format!("{search} --iterations 15"), 2, "objective or data");
}
