//! Files and selections that must be refused, with the line and the cause.

use crate::{assert_refused, options, table, try_read};
use fasi_table::{Content, Table};

#[test]
fn rows_of_another_width() {
    assert_refused(&[
        ("x,y\n1,2\n3\n4,5\n", "t:3: `3` has 1 cell"),
        ("x,y\n1.5,2\n3,4\n5\n", "--skip-lines 4"),
        ("x,y\n1,2\n3,4,5\n6,7,8\n", "2 blocks"),
        ("x,y\n1,2,3\n4,5\n6,7\n", "t:2: `1,2,3` has 3 cells"),
        ("1.5\n1.5,2\n3,4\n", "t:1: `1.5` has 1 cell"),
        ("Oslo 1.5\nRome 2 3\nBern 4 5\n", "t:1: `Oslo 1.5` has 2 cells"),
        ("Oslo 1 5\nRome 2 3\nNew York 4 5\n", "t:3: `New York 4 5` has 4 cells"),
        ("x,y\n1.5,2\n3,4\n5;6\n", "t:4: `5;6` has 1 cell"),
        ("Level\nabout 1.5\n2.5\n3.5\n", "t:2: `about 1.5` has 2 cells"),
    ]);
}

#[test]
fn a_header_is_never_moved_over() {
    assert_refused(&[
        ("x,y\n1,2,5\n2,3,5\n", "t:1: `x,y` has 2 names"),
        ("x\ty\t\n1\t2\t5\n2\t3\t5\n", "--row-names"),
        ("x;y\nOslo;2;5\nRome;3;5\n", "--header-line 1"),
        ("x,y,z\n1,2\n2,3\n", "has 3 names"),
    ]);
}

#[test]
fn first_rows_that_may_be_something_else() {
    assert_refused(&[
        ("1.5,abc\n2,3\n", "t:1: `1.5,abc` could be the header"),
        ("1.5x\n2.5\n", "could be the header"),
        ("#DIV/0!\n2.5\n", "could be the header"),
        ("x,1,2\n3,4,5\n", "--header-line 1"),
        ("400,500,600\n0.1,0.2,0.5\n0.3,0.4,0.6\n", "--header-line 1"),
        ("sample,400.5,401,401.5\na,0.1,0.2,0.5\nb,0.3,0.4,0.6\n", "--header-line 1"),
        ("2019,2020\n5,7\n6,9\n", "--header-line 1"),
        ("x,y\nabc,1\n2,3\n", "t:2: `abc,1` begins with a word"),
        ("id,y\na,pending\nb,3\n", "t:2: `a,pending` could be the header, or a row"),
        ("t,y\n1,1\n#2,9\n3,2\n", "t:3: `#2,9` could be a row or a comment"),
    ]);
}

#[test]
fn cells_that_are_not_clearly_numbers() {
    assert_refused(&[
        ("x,y\n1,2\n3,oops\n5,6\n", "t:3: `oops` in column 2 (`y`) is not a number"),
        ("id,y\na,2\nb,3\nc,oops\n", "t:4: `oops` in column 2 (`y`) is not a number"),
        ("kind,a,b,c\nowl,1,2,3\nowl,[c],[c],[c]\njay,4,5,6\n", "t:3: `[c]` in column 2 (`a`) is not a number"),
        ("x,y\n\"1\"2,3\n4,5\n", "not a number"),
        ("x,y\n1,\"2\n3,4\n", "not a number"),
        ("x;y\n1;12 34\n2;5\n", "not a number"),
        ("x,y\n1,(3.5)\n2,5\n", "not a number"),
        ("x\n1e999\n", "too large"),
        ("x;y\n1,5;2\n2.5;3\n", "t:3: `2.5` in column 1 (`x`) has a different decimal mark from line 2"),
        ("1,5\n2\n", "--decimal comma or --separator comma"),
        ("Route 66,5\nRoute 7,25\n", "--decimal comma or --separator comma"),
        ("Counts\n7,1517\n15,810\n", "--decimal comma or --separator comma"),
        ("x,y\n", "no rows of numbers"),
        ("sep=:\n1:2\n", "not a known separator"),
    ]);
}

#[test]
fn files_that_are_not_tables() {
    for (bytes, cause) in [
        (&b"PK\x03\x04\x14\0\x08"[..], "neither text nor a whole xlsx"),
        (b"\x1f\x8b\x08\0\0\0\x03", "neither text"),
        (b"1\0,\x002\0", "CSV in UTF-8"),
        (b"", "no rows"),
        (b"# nothing\n\n", "no rows"),
    ] {
        let message = Table::of(&Content::of_bytes("t", bytes.into()).unwrap(), &options()).unwrap_err().to_string();
        assert!(message.starts_with("t: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn selectors() {
    let table = table("a,b,b,\"1\",\"5\"\n1,2,3,4,5\n");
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
    let message = |text: String| try_read(&text, &options()).unwrap_err().to_string();
    assert!(message("1,".repeat(100_001)).contains("100000 columns"));
    assert!(message("\n".repeat(30_000_001)).contains("30000000 lines"));

    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    let message = |path| Content::read(path).unwrap_err().to_string();
    assert!(message(file.path()).contains("1024 MiB"));
    assert!(message("absent.csv".as_ref()).starts_with("absent.csv: cannot read"));
}
