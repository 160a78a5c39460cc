//! Files that must be read, and the values that they must give.

use crate::{assert_columns, options, table, try_read, values};
use fasi_table::{Content, DecimalMark, Header, Separator, Table, decode_text};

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
        "# made today\n# x y\n1.5 -2\n# a pause\n3 4000\n",
        "# x,y\n1.5,-2\n3,4000\n",
        "#,x,y\n1,1.5,-2\n2,3,4000\n",
        "Data:  x  y\n--- ---\n.15E1 -2.\n+3 4.0D+03\n",
        "x;y\n\u{a0}1,5\u{a0};\u{2212}2\n3;4\u{202f}000\n",
        "x;y\n1,5;-2,00\n3;4.000,00\n",
        "x,y\n1.5,-2\n3,\"4,000.00\"\n",
        ",x,y\n0,1.5,-2\n1,3,4000\n",
        "to,x,y\n\"Oslo, \"\"N\"\"\",1.5,-2\n\"two\nlines\",3,4000\n",
        "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 3 4000\n",
        "| x | y |\n|---|---|\n| 1.5 | -2 |\n| 3 | 4000 |\n",
        "x,y\n１．５,－２\n3,4000\n",
        "x,y,place\n1.5,-2,Oslo\0\0\n3,4000,Bergen\n\0\0",
        "X,Y\n1.5,-2\n3,4000\n",
        "```csv\nx,y\n1.5,-2\n3,4000\n```\n",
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
        ("x,y\ns,m/s\n1.5,-2\n3,4000\n", "t:2: skipped 1 line between the header and the rows"),
        ("x,y\n1.5,-2\n#2.5,7\n3,4000\n", "t:3: skipped 1 comment shaped like a row"),
        ("x y\n1.5 -2\n# 7 8\n3 4000\n", "t:3: skipped 1 comment shaped like a row"),
        ("x,y\n1.5,-2\n3,4000\n\nSource: ONS 2020\n", "t:5: skipped 1 line"),
        ("x,y\n1.5,-2\n,\n3,4000\n", "t:3: skipped 1 empty row"),
        ("x;y\n1,5;-2\n3;4.000\n", "t:3: `4.000` in column 2 was read as thousands"),
    ] {
        let warnings = read_xy(text);
        assert!(warnings.contains(warning), "{text:?}: {warnings}");
    }
}

#[test]
fn one_column_of_decimals_or_two_of_integers() {
    assert_columns(
        &options(),
        &[
            ("x,y\n1,5\n2,25\n", "1", &[1.0, 2.0]),
            ("Data 2024\nx,y\n1,5\n2,\n", "1", &[1.0, 2.0]),
            ("sep=,\n1,5\n2,25\n", "1", &[1.0, 2.0]),
            ("1,5\n2,-25\n", "1", &[1.0, 2.0]),
            ("my level\n1,5\n2\n", "1", &[1.5, 2.0]),
            ("level\n1 234,5\n2,5\n", "1", &[1234.5, 2.5]),
            ("level\n7,5\n2,25\n", "level", &[7.5, 2.25]),
            ("1,05\n2,25\n", "1", &[1.05, 2.25]),
            ("\"1,5\"\n\"2,25\"\n", "1", &[1.5, 2.25]),
            ("city y\nOslo 1,5\nRome 2,25\n", "2", &[1.5, 2.25]),
        ],
    );
    let either = "1,5\n2,25\n";
    assert_eq!(values(&table(either), "2"), [5.0, 25.0]);
    assert!(table(either).check_not_one_column().unwrap_err().to_string().contains("--decimal comma or --separator"));
    assert_columns(&options().decimal(DecimalMark::Comma), &[(either, "1", &[1.5, 2.25])]);
    assert!(try_read(either, &options().separator(Separator::Comma)).unwrap().check_not_one_column().is_ok());
}

#[test]
fn a_row_whose_name_starts_like_a_comment_is_data() {
    assert_columns(
        &options(),
        &[
            ("no,y\n#7,1\n8,2\n9,4\n", "y", &[1.0, 2.0, 4.0]),
            ("run,y\n#7,1\n#8,2\n9,4\n", "y", &[1.0, 2.0, 4.0]),
            ("colour;y\n#ff0000;1\n#00ff00;2\n", "y", &[1.0, 2.0]),
            ("c,y\nred,1\nblue,2\n#ff0000,4\n", "y", &[1.0, 2.0, 4.0]),
            ("part,y\n% solids,1\npH,2\n", "y", &[1.0, 2.0]),
            ("#a 1.5\n#b 2.5\n", "2", &[1.5, 2.5]),
            ("#points 2\n400 1\n401 2\n", "2", &[1.0, 2.0]),
            ("t,y\n0.5,1\n#1,9\n1.5,2\n", "y", &[1.0, 2.0]),
        ],
    );
    assert_columns(&options().keep_lines(3..=3), &[("t,y\n1,1\n#2,9\n3,2\n", "y", &[1.0, 9.0, 2.0])]);
}

#[test]
fn ditto_and_inch_marks_are_no_quotes() {
    assert_columns(
        &options(),
        &[
            ("part,y\nbolt,1\n\",2\n\",4\nnut,8\n", "y", &[1.0, 2.0, 4.0, 8.0]),
            ("y;part\n1;bolt\n2;\"\n4;\"\n", "y", &[1.0, 2.0, 4.0]),
            ("a,b,y\nbolt,steel,1\n\",\",2\nnut,\",4\n", "y", &[1.0, 2.0, 4.0]),
            ("pipe,y\n\"half,1\nbent,2\n2\",4\n", "y", &[1.0, 2.0, 4.0]),
            ("x,y\n5,1\n\",2\n\",4\n", "x", &[5.0, 5.0, 5.0]),
            ("sign,y\nplus,1\n\",\",2\n", "y", &[1.0, 2.0]),
        ],
    );
    assert_eq!(table("part,y\nbolt,1\n\",2\n").text(1, 0), "bolt");
}

#[test]
fn a_header_may_have_several_lines() {
    assert_columns(
        &options(),
        &[
            ("Load,Ratio\nkN,1\n2.5,3\n4,5\n", "Ratio", &[3.0, 5.0]),
            ("Ratio,Load\n1,kN\n2.5,3\n4,5\n", "Ratio", &[2.5, 4.0]),
            ("k,rate\n1/cm,1/s\n2.5,3\n4,5\n", "rate", &[3.0, 5.0]),
            ("a,b\n-,-\n2.5,3\n4,5\n", "b", &[3.0, 5.0]),
            ("Time,Depth\nseconds,fathoms\n2.5,3\n4,5\n", "Depth", &[3.0, 5.0]),
            ("Inputs,,Outputs\na,b,c\n1,2.5,3\n2,4,5\n", "c", &[3.0, 5.0]),
            ("# t y\n# s mV\n1 3\n2 5\n", "y", &[3.0, 5.0]),
            ("t,10 mM,20 mM\n1,2,3\n2,4,5\n", "20 mM", &[3.0, 5.0]),
        ],
    );
}

#[test]
fn flags_settle_the_header() {
    let short = "a\tb\n10\t1\t3\n20\t2\t5\n";
    assert_columns(&options().header_line(Header::Line(1)), &[(short, "b", &[1.0, 2.0])]);
    assert_columns(&options().row_names(), &[(short, "b", &[3.0, 5.0])]);
    assert_columns(&options().header_line(Header::Absent), &[(short, "3", &[3.0, 5.0])]);
    let numbered = "400,500,600\n0.1,0.2,0.5\n0.3,0.4,0.6\n";
    assert_columns(&options().header_line(Header::Line(1)), &[(numbered, "500", &[0.2, 0.4])]);
    assert_columns(&options().keep_lines(1..=1), &[(numbered, "2", &[500.0, 0.2, 0.4])]);
    assert_columns(&options().skip_lines(1..=1), &[(numbered, "2", &[0.2, 0.4])]);
    assert_columns(&options().keep_lines(2..=usize::MAX), &[("x,y,z\n1,2\n3,4,5\n", "z", &[f64::NAN, 5.0])]);
}

#[test]
fn labels_of_rows_and_of_a_matrix() {
    for text in [
        ",a,b\na,0,7\nb,8,0\n",
        ",1,2\n1,0,7\n2,8,0\n",
        "to,1,2\n1,0,7\n2,8,0\n",
        "a;b\na;0;7\nb;8;0\n",
        ",p,q\n0,0,7\n1,8,0\n",
    ] {
        let table = table(text);
        assert!(table.has_row_labels(), "{text:?}");
        assert_eq!(values(&table, "#3"), [7.0, 0.0], "{text:?}");
    }
    assert!(!table("x,y\n1,0\n2,8\n").has_row_labels());
    assert_eq!(values(&table("land,2019,2020\nA,1,2\n"), "2020"), [2.0]);
}

#[test]
fn the_summary_says_what_was_read() {
    let summary = table("Run 7\n\nx,y\n1,2\n3,4\nEnd\n").summary();
    assert_eq!(summary, "t: read 2 rows of 2 columns from lines 4 to 5, with the header on line 3");
}

#[test]
fn aligned_cells_may_hold_spaces() {
    let text = "city name  y\nNew York   12.5\nBoston\t17.5 \n";
    assert_columns(&options().separator(Separator::Aligned), &[(text, "y", &[12.5, 17.5])]);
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
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> { format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect() };
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        text.chars().map(|c| c as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(decode_text(&bytes), text);
        assert_eq!(values(&Table::of(&Content::of_bytes("t", bytes).unwrap(), &options()).unwrap(), "x °C"), [1.5]);
    }
}
