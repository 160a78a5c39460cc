//! Files and selections that must be refused, with the line and the cause.

use fasi_table::{Error, Table};

fn read_all(bytes: &[u8]) -> Result<(), Error> {
    let table = Table::parse("t", bytes)?;
    (0..table.width()).try_for_each(|column| table.numbers(column).map(drop))
}

#[track_caller]
fn assert_refused(cases: &[(&str, usize, &str)]) {
    for &(text, line, cause) in cases {
        let message = read_all(text.as_bytes()).expect_err(text).to_string();
        let is_right = message.starts_with(&format!("t:{line}: ")) && message.contains(cause);
        assert!(is_right, "{text:?}: {message}");
    }
}

#[test]
fn rows_of_another_width() {
    assert_refused(&[
        ("x,y\n1,2\n3\n4,5\n", 3, "has 1 cell"),
        ("x,y\n1,2\n3,4,5\n6,7,8\n", 3, "has 3 cells"),
        ("x,y\n1,2,3\n4,5\n6,7\n", 2, "has 3 cells"),
        ("1.5\n1.5,2\n3,4\n", 1, "has 1 cell"),
        ("Oslo 1.5\nRome 2 3\nBern 4 5\n", 1, "has 2 cells"),
        ("x,y\n1,2,5\n2,3,5\n", 1, "one name"),
        ("x,y\n1,2\n\na,b,c\n3,4,5\n6,7,8\n", 4, "has 3 cells"),
        ("x\n1\n2\n\na,b\n3,4.5\n6,7\n", 2, "one table"),
    ]);
}

#[test]
fn a_damaged_first_row_is_not_a_header_or_a_title() {
    assert_refused(&[
        ("1.5,abc\n2,3\n", 1, "damaged"),
        ("1.5x\n2.5\n", 1, "damaged"),
        ("#DIV/0!\n2.5\n", 1, "damaged"),
        ("x,1,2\n3,4,5\n", 1, "double quotes"),
        ("x,y\nabc,1\n2,3\n", 2, "not a number"),
        ("x,y\nabc,def\n2,3\n", 2, "line 1 already"),
        ("x,y\nabc\n2.5,3\n", 2, "has 1 cell"),
        ("Level\nabout 1.5\n2.5\n3.5\n", 2, "has 2 cells"),
    ]);
}

#[test]
fn cells_that_are_not_clearly_numbers() {
    assert_refused(&[
        ("x,y\n1,2\nx,y\n3,4\n", 3, "`x` in column 1 (`x`) is not a number"),
        ("x\ty\nabout 1\t2\n3\t4\n", 2, "not a number"),
        ("x,y\n\"1\"2,3\n4,5\n", 2, "not a number"),
        ("x,y\n1,\"2\n3,4\n", 2, "not a number"),
        ("x,y\n1,5%\n", 2, "not a number"),
        ("x;y\n1;12 34\n", 2, "not a number"),
        ("x\n1e999\n", 2, "too large"),
        ("x;y\n1,5;2\n2.5;3\n", 3, "different decimal mark from line 2"),
        ("x;y\n1;2\n1,234;3\n", 3, "decimals or thousands"),
        ("1,5\n2\n", 1, "add a header"),
        ("x,y\n", 1, "no row holds a number"),
        ("sep=:\n1:2\n", 1, "not a known separator"),
    ]);
}

#[test]
fn totals_and_notes_that_touch_the_rows() {
    assert_refused(&[
        ("n,y\na,1\nb,2\nTotal,3\n", 4, "total"),
        ("x,y\n1,2\n3,4\n\nSum:,6\nMean,3\n", 5, "total"),
        ("x,y\n1,2\n3,4\nSource: me,\n", 4, "note"),
        ("x\n1\n2\n\noops\n", 5, "not a number"),
    ]);
}

#[test]
fn files_that_are_not_tables() {
    for (bytes, cause) in [
        (&b"PK\x03\x04\x14\0"[..], "xlsx"),
        (b"1,2\n3\0,4\n", "line 2 holds a control byte"),
        (b"\xFF\xFE1\0,", "UTF-16LE"),
        (b"", "no rows"),
        (b"# nothing\n\n", "no rows"),
    ] {
        let message = read_all(bytes).unwrap_err().to_string();
        assert!(message.starts_with("t: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn selectors() {
    let table = Table::parse("t", b"a,b,b,\"1\",\"5\"\n1,2,3,4,5\n").unwrap();
    let found = ["a", "2", "#1", "5"].map(|selector| table.column(selector).unwrap());
    assert_eq!(found, [0, 1, 0, 4]);
    for (selector, cause) in [
        ("b", "write #2 or #3"),
        ("1", "write #1 or #4"),
        ("c", "the columns are 1 (`a`), 2 (`b`)"),
        ("0", "no column `0`"),
        ("6", "no column `6`"),
    ] {
        let message = table.column(selector).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!(table.numbers(5).is_err());
}

#[test]
fn limits_and_unreadable_files() {
    let message = |text: String| read_all(text.as_bytes()).unwrap_err().to_string();
    assert!(message("1,".repeat(100_001)).contains("100000 columns"));
    assert!(message("\n".repeat(10_000_001)).contains("10000000 lines"));

    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((256 << 20) + 1).unwrap();
    let message = |path| Table::read(path).unwrap_err().to_string();
    assert!(message(file.path()).contains("256 MiB"));
    assert!(message("absent.csv".as_ref()).starts_with("absent.csv: cannot read"));
}
