//! Files that must be read, and the values that they must give.

use fasi_table::{Table, decode_text};

#[track_caller]
fn table(text: &str) -> Table {
    Table::parse("t", text.as_bytes()).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

#[track_caller]
fn values(table: &Table, selector: &str) -> Vec<f64> {
    table.numbers(table.column(selector).unwrap()).unwrap().values
}

/// Checks that columns `x` and `y` hold the usual values, and returns the warnings.
#[track_caller]
fn read_xy(text: &str) -> String {
    let table = table(text);
    assert_eq!(values(&table, "x"), [1.5, 3.0], "{text:?}");
    assert_eq!(values(&table, "y"), [-2.0, 4000.0], "{text:?}");
    table.warnings().join("\n")
}

#[test]
fn ordinary_forms_need_no_warning() {
    for text in [
        "x,y\n1.5,-2\n3,4000",
        "x;y\r\n1,5;-2\r\n3;4000\r\n",
        "x\ty\r1,5\t-2\r3\t4000\r",
        "x,y\r\r\n1.5,-2\r\r\n3,4000\r\r\n\u{1a}",
        "x|y\n1.5|-2\n3|4000\n",
        "  x   y\n 1,5 \t-2\n\n 3   4000 \n",
        "x\t\ty\n1.5\t-2\n3\t4000\n",
        "\"x\", \"y\"\n\"1,5\", \"-2\"\n\"3\", \"4000\"\n",
        "sep=;\nx;y;\n1,5;-2;\n3;4000;\n;;\n",
        "x,y\n1.5,-2,\n3,4000\n",
        "# made today\n# x y\n1.5 -2\n# 7 8\n3 4000\n",
        "# x,y\n1.5,-2\n3,4000\n",
        "#,x,y\n1,1.5,-2\n2,3,4000\n",
        "Data:  x  y\n--- ---\n.15E1 -2.\n+3 4.0D+03\n",
        "x;y\n\u{a0}1,5\u{a0};\u{2212}2\n3;4\u{202f}000\n",
        "x;y\n1,5;-2,00\n3;4.000,00\n",
        "x,y\n1.5,-2\n3,\"4,000.00\"\n",
        ",x,y\n0,1.5,-2\n1,3,4000\n",
        "to,x,y\n\"Oslo, \"\"N\"\"\",1.5,-2\n\"two\nlines\",3,4000\n",
        "road\tx\ty\nRoute 66\t1.5\t-2\nRoute 7\t3\t4000\n",
        "road,x,y\nRoute 66 west,1.5,-2\nRoute 12345678 east,3,4000\n",
    ] {
        assert_eq!(read_xy(text), "", "{text:?}");
    }
}

#[test]
fn what_is_skipped_or_assumed_is_reported() {
    for (text, warning) in [
        ("Run 5, by Ann\n\nx,y\n1.5,-2\n3,4000\n", "t:1: skipped 1 line"),
        ("Results;\nx;y\n1,5;-2\n3;4000\n", "t:1: skipped 1 line"),
        ("\"Stray\nx,y\n1.5,-2\n3,\"4000\"\n", "t:1: skipped 1 line"),
        ("Gain,5\nRate,2\nx,y\n1.5,-2\n3,4000\n", "t:1: skipped 2 lines"),
        ("Fit\n 2 points\n b = 1 2 3\n\nData: x y\n1.5 -2\n3 4000\n", "t:1: skipped 3 lines"),
        ("x,y\ns,m/s\n1.5,-2\n3,4000\n", "t:2: `s,m/s` was skipped"),
        ("x,y\n1.5,-2\n3,4000\n\nSource: ONS 2020\n", "t:5: skipped 1 line"),
        ("```csv\nx,y\n1.5,-2\n3,4000\n```\n", "t:5: skipped 1 line"),
        ("x,y\n1.5,-2\n,\n3,4000\n", "t:3: skipped 1 empty row"),
        ("\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 3 4000\n", "t:1: the header is one"),
        ("x;y\n1,5;-2\n3;4.000\n", "t:3: `4.000` in column 2 was read as thousands"),
        ("c,x,y\nred,1.5,-2\n#ff0000,5,6\nblue,3,4000\n", "t:3: skipped 1 comment"),
        ("c,x,y\n\"a,5,6\nb\",1.5,-2\nc,3,4000\n", "t:2: a quoted cell"),
    ] {
        let warnings = read_xy(text);
        assert!(warnings.contains(warning), "{text:?}: {warnings}");
    }
}

#[test]
fn first_and_last_rows_that_may_not_be_data_are_reported() {
    for (text, warning) in [
        ("0,1\n1.5,2.5\n", "t:1: `0,1` was read as data"),
        ("land,2019,2020\nA,1,2\n", "t:1: `land,2019,2020` was read as data"),
        ("x,y\n1,2\n3,4\n5,6\n,12\n", "t:5: `,12` was read as data"),
    ] {
        assert!(table(text).warnings()[0].starts_with(warning), "{text:?}");
    }
}

#[test]
fn one_column_of_decimals_or_two_of_integers() {
    for (text, first_column, warns) in [
        ("x,y\n1,5\n2,25\n", [1.0, 2.0], false),
        ("Data 2024\nx,y\n1,5\n2,\n", [1.0, 2.0], true),
        ("sep=,\n1,5\n2,25\n", [1.0, 2.0], false),
        ("1,5\n2,-25\n", [1.0, 2.0], false),
        ("1,5\n2,25\n", [1.0, 2.0], true),
        ("my level\n1,5\n2\n", [1.5, 2.0], true),
        ("level\n1 234,5\n2,5\n", [1234.5, 2.5], true),
        ("1,05\n2,25\n", [1.05, 2.25], true),
        ("\"1,5\"\n\"2,25\"\n", [1.5, 2.25], false),
    ] {
        let table = table(text);
        assert_eq!(values(&table, "1"), first_column, "{text:?}");
        assert_eq!(!table.warnings().is_empty(), warns, "{text:?}");
    }
}

#[test]
fn single_rows_and_cells() {
    for (text, width) in [("42", 1), ("1,2,3", 3), ("1 2 3\n", 3), ("1,5;2", 2)] {
        let table = table(text);
        assert_eq!((table.rows(), table.width(), table.header()), (1, width, None));
    }
}

#[test]
fn missing_cells_are_counted_and_rows_keep_their_lines() {
    let table = table("x,y\nNA,NA\n\n#N/A,2\n,3\nnan,\"4\n\"\n5,6\n");
    let x = table.numbers(0).unwrap();
    assert_eq!((x.missing, x.values[4]), (4, 5.0));
    assert!(x.values[..4].iter().all(|value| value.is_nan()));
    assert_eq!([0, 1, 4].map(|row| table.line(row)), [2, 4, 8]);
}

#[test]
fn unusual_names() {
    for (text, names) in [
        ("Time (s) Mass [kg]\n1 2\n", ["Time (s)", "Mass [kg]"]),
        ("air speed  lift\n1 2\n", ["air speed", "lift"]),
        ("\"time\n(s)\",2theta\n1,2\n", ["time (s)", "2theta"]),
        ("Na,K\n1,2\n", ["Na", "K"]),
        ("\"400\",\"500\"\n1,2\n", ["400", "500"]),
        (",0\n0,1.5\n1,2.5\n", ["", "0"]),
    ] {
        assert_eq!(table(text).header().expect(text), names);
    }
}

#[test]
fn encodings() {
    let text = "x °C;y\n1,5;2\n";
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{mark}{text}").encode_utf16().flat_map(bytes).collect()
    };
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        text.chars().map(|c| c as u8).collect(),
        utf16("\u{feff}", u16::to_le_bytes),
        utf16("\u{feff}", u16::to_be_bytes),
        utf16("", u16::to_le_bytes),
        utf16("", u16::to_be_bytes),
    ] {
        assert_eq!(decode_text(&bytes).unwrap(), text);
        assert_eq!(values(&Table::parse("t", &bytes).unwrap(), "x °C"), [1.5]);
    }
}
