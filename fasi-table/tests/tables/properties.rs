//! Seeded random tables in random dialects.

use crate::layouts::pick;
use crate::{options, try_read};
use fasi_table::{Content, Error, Header, Table};
use fastrand::Rng;

const CASES: u64 = 1000;

struct Saved {
    lines: Vec<String>,
    separator: &'static str,
    /// The index in `lines` of the first row.
    first_row: usize,
    columns: Vec<Vec<f64>>,
}

fn random_table(rng: &mut Rng) -> Saved {
    let separator = pick(rng, &[",", ", ", ";", "\t", " ", "   "]);
    let width = rng.usize(2..6);
    let rows = rng.usize(3..12);
    let decimal_comma = rng.bool();
    let quoted = rng.u8(..4) == 0 || (decimal_comma && separator.starts_with(','));
    let mut columns: Vec<Vec<f64>> =
        (0..width).map(|_| (0..rows).map(|_| f64::from(rng.i32(-9999..9999)) / 4.0).collect()).collect();
    if rng.bool() {
        columns[rng.usize(..width)][rng.usize(..rows)] = f64::NAN;
    }

    let mut lines = Vec::new();
    if rng.bool() {
        lines.push(pick(rng, &["Results", "Run 7, by Ann; final", "# a, b; c"]).to_owned());
        lines.push(String::new());
    }
    if rng.bool() {
        let names: Vec<_> = (0..width).map(|column| format!("c{column}")).collect();
        lines.push(names.join(separator));
    }
    let first_row = lines.len();
    let missing = if separator.starts_with(' ') { "NA" } else { pick(rng, &["", "NA"]) };
    let write = |value: f64| {
        let text = if value.is_nan() { missing.to_owned() } else { value.to_string() };
        let text = if decimal_comma { text.replace('.', ",") } else { text };
        if quoted { format!("\"{text}\"") } else { text }
    };
    for row in 0..rows {
        let cells: Vec<_> = columns.iter().map(|column| write(column[row])).collect();
        lines.push(cells.join(separator));
    }
    Saved { lines, separator, first_row, columns }
}

fn read(text: &str) -> Result<Vec<Vec<f64>>, Error> {
    let table = try_read(text, &options())?;
    (0..table.width()).map(|column| Ok(table.numbers(column)?.values)).collect()
}

#[test]
fn saved_tables_come_back_unchanged() {
    for seed in 0..CASES {
        let rng = &mut Rng::with_seed(seed);
        let saved = random_table(rng);
        let text = saved.lines.join(pick(rng, &["\n", "\r\n", "\r"]));
        let columns = read(&text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        // Compared as text, so that NaN equals NaN.
        assert_eq!(format!("{columns:?}"), format!("{:?}", saved.columns), "{text:?}");
    }
}

#[test]
fn a_damaged_row_is_never_dropped() {
    for seed in 0..CASES {
        let rng = &mut Rng::with_seed(seed);
        let mut saved = random_table(rng);
        let row = rng.usize(saved.first_row..saved.lines.len());
        let line = &mut saved.lines[row];
        *line = match rng.u8(..3) {
            0 => format!("{line}x"),
            1 => format!("1.2.3{line}"),
            _ => format!("{line}{}7", saved.separator),
        };
        let text = saved.lines.join("\n");
        assert!(read(&text).is_err(), "{text:?}");
    }
}

#[test]
fn nothing_panics() {
    let pieces = [
        "1",
        "2.5",
        "1,234",
        "0",
        ",",
        ",",
        ";",
        "\t",
        " ",
        "\n",
        "\n",
        "\n",
        "\r",
        "\"",
        "#",
        "x",
        "é",
        "NA",
        "---",
        "\u{a0}",
        "\u{feff}",
        "\u{2212}",
        "Total",
        "a:",
        "sep=",
        "(s)",
        "#1",
        "%",
        "12:30",
        "2024-01-05",
        "$",
        "Mean",
        "e9",
    ];
    for seed in 0..10 * CASES {
        let rng = &mut Rng::with_seed(seed);
        let text: String = (0..rng.usize(..40)).map(|_| pick(rng, &pieces)).collect();
        let line = rng.usize(1..4);
        let options = match rng.u8(..10) {
            0 => options().header_line(Header::Line(line)),
            1 => options().keep_lines(line..=line + 1),
            2 => options().skip_lines(line..=line).all_blocks(),
            3 => options().row_names().block(line),
            _ => options(),
        };
        let content = Content::of_text("t", &text).unwrap();
        let has_header = rng.bool();
        let tables = [
            Table::of(&content, &options),
            Table::of_list(&content, &options),
            Table::of_words(&content, &options, |_| has_header),
        ];
        for table in tables.into_iter().flatten() {
            assert!(table.rows() > 0 && table.width() > 0, "{text:?}");
            assert!(table.header().is_none_or(|names| names.len() == table.width()), "{text:?}");
            (0..table.width()).for_each(|column| drop(table.numbers(column)));
        }
    }
}
