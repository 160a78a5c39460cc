//! Percentages, units, thousands, dates and times.

use crate::{assert_columns, assert_refused, options, table};
use fasi_table::{ColumnKind, DateOrder, DecimalMark};

#[test]
fn percentages_and_units() {
    assert_columns(
        &options(),
        &[
            ("t,y\n1,8.2%\n2,0\n3,-150 %\n", "y", &[0.082, 0.0, -1.5]),
            ("t;y\n1;2,5 %\n2;\n", "y", &[0.025, f64::NAN]),
            ("t,y\n1,1.5 kg\n2,2e3kg\n", "y", &[1.5, 2000.0]),
            ("t,y\n1,\"$1,200.50\"\n2,-$3\n", "y", &[1200.5, -3.0]),
        ],
    );
    assert_eq!(table("t,y\n1,5 kg\n").numbers(1).unwrap().note.unwrap(), "t: column 2 (`y`) holds numbers in `kg`");
    for text in ["t,y\n1,1.2k\n2,4k\n", "t,y\n1,1 Mar\n2,15 Mar\n"] {
        assert!(table(text).numbers(1).is_err(), "{text:?}");
    }
    assert_refused(&[
        ("t,y\n1,5 kg\n2,300 g\n", "t:3: `300 g` in column 2 (`y`) is not in `kg`"),
        ("t,y\n1,5\n2,6\n3,7k\n", "is not a number"),
        ("t,y\n1,5%\n2,6%\n3,0.07\n", "is not in `%`"),
        ("t,y\n1,5\n2,6\n3,7%\n", "which has no unit"),
    ]);
}

#[test]
fn thousands_or_decimals() {
    let texts = ["t;y\n1;2.500\n2;750\n", "t\ty\n1\t2.500\n2\t750\n", "t y\n1 2.500\n2 750\n"];
    assert_refused(&texts.map(|text| (text, "--decimal point or --decimal comma")));
    assert_columns(&options().decimal(DecimalMark::Comma), &texts.map(|text| (text, "y", &[2500.0, 750.0][..])));
    assert_columns(&options().decimal(DecimalMark::Point), &texts.map(|text| (text, "y", &[2.5, 750.0][..])));
    let quoted = "t,y\n1,\"2,500\"\n2,750\n";
    assert_refused(&[(quoted, "--decimal point or --decimal comma")]);
    assert_columns(&options().decimal(DecimalMark::Point), &[(quoted, "y", &[2500.0, 750.0])]);
    assert_columns(&options(), &[("t;y\n0.5;2.500\n2;750\n", "y", &[2.5, 750.0])]);
}

#[test]
fn dates_are_days_since_the_first() {
    for dates in [
        ["2024-02-27", "2024-03-01"],
        ["2024/02/27", "2024/03/01"],
        ["27.02.2024", "01.03.2024"],
        ["27/02/2024", "01/03/2024"],
        ["2/27/24", "3/1/24"],
        ["27 Feb 2024", "1-Mar-24"],
        ["\"February 27, 2024\"", "Mar 1 2024"],
    ] {
        assert_columns(&options(), &[(&format!("t,y\n{},1\n{},2\n", dates[0], dates[1]), "t", &[0.0, 3.0])]);
    }
    let either = "t,y\n01/02/2024,1\n02/02/2024,2\n";
    assert_refused(&[(either, "--date-order"), ("t,y\n2024-02-27,1\n2024-02-30,2\n", "is not a date")]);
    assert_columns(&options().date_order(DateOrder::DayFirst), &[(either, "t", &[0.0, 1.0])]);
    assert_columns(&options().date_order(DateOrder::MonthFirst), &[(either, "t", &[0.0, 31.0])]);

    let table = table("t,y\n1970-01-03 12:00,1\n");
    assert_eq!(table.kind(0), ColumnKind::Date);
    assert_eq!(table.absolute_numbers_in(0, 0..1).unwrap().values, [2.5]);
}

#[test]
fn times_are_seconds_since_the_first() {
    assert_columns(
        &options(),
        &[
            ("t,y\n09:59:58.1,1\n10:00:00.3,2\n", "t", &[0.0, 2.2]),
            ("t,y\n23:59:59,1\n00:00:01,2\n", "t", &[0.0, 2.0]),
            ("t,y\n11:00,1\n12:00,2\n1:00,3\n", "t", &[0.0, 3600.0, 7200.0]),
            ("t,y\n58:30.0,1\n59:30.0,2\n00:30.0,3\n", "t", &[0.0, 60.0, 120.0]),
            ("t,y\n20:00:00,1\n2:00:00,2\n30:00:00,3\n", "t", &[0.0, -64800.0, 36000.0]),
            ("t,y\n20:00:00,1\n2:00:00,2\n5:00:00,3\n", "t", &[0.0, -64800.0, -54000.0]),
            ("when y\n2024-03-01 10:00 12.5\n2024-03-01 11:00 17.5\n", "y", &[12.5, 17.5]),
            ("t,y\n11:30 AM,1\n12:30 PM,2\n", "t", &[0.0, 3600.0]),
            ("t,y\n00:59.5,1\n01:00.5,2\n", "t", &[0.0, 1.0]),
            ("t,y\n2024-01-01 23:00,1\n2024-01-02 01:00,2\n", "t", &[0.0, 7200.0]),
            ("t,y\n2024-03-31T01:30:00+01:00,1\n2024-03-31T03:30:00+02:00,2\n", "t", &[0.0, 3600.0]),
        ],
    );
    assert!(table("t,y\n8:00,1\n9:00,2\n").numbers(0).unwrap().note.unwrap().contains("hours and minutes"));
}
