//! Public data sets, read as they are from `../shared/data` beside the repository.

use std::io::Write;
use std::path::Path;

use fasi_table::{Content, Table};

fn shared(file: &str) -> Option<Table> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(file);
    if !path.exists() {
        // The test harness would hide `eprintln!` in a test that passes.
        let mut stderr = std::io::stderr();
        writeln!(stderr, "skipped: ../shared/data/{file} is absent").unwrap();
        return None;
    }
    Some(Table::of(&Content::read(&path).unwrap(), &crate::options()).unwrap())
}

#[test]
fn nist_regression_files() {
    for (name, rows) in
        [("Chwirut2", 54), ("Eckerle4", 35), ("Gauss1", 250), ("Misra1a", 14), ("Rat43", 15), ("Thurber", 37)]
    {
        let Some(table) = shared(&format!("nist/{name}.dat")) else {
            continue;
        };
        assert_eq!(table.header().unwrap(), ["y", "x"], "{name}");
        assert_eq!((table.rows(), table.line(0)), (rows, 61), "{name}");
        assert!((0..2).all(|column| table.numbers(column).unwrap().missing == 0));
    }
}

#[test]
fn uci_tables() {
    for (name, rows, width, has_header) in [
        ("concrete.csv", 1030, 9, true),
        ("winequality-red.csv", 1599, 12, true),
        ("wdbc.data", 569, 32, false),
        ("optdigits.tra", 3823, 65, false),
        ("optdigits.tes", 1797, 65, false),
    ] {
        let Some(table) = shared(&format!("tables/{name}")) else {
            continue;
        };
        assert_eq!((table.rows(), table.width()), (rows, width), "{name}");
        assert_eq!(table.header().is_some(), has_header, "{name}");
        assert!(table.warnings().is_empty(), "{:?}", table.warnings());
        assert!((2..width).all(|column| table.numbers(column).unwrap().missing == 0));
    }
}
