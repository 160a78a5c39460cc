//! Workbooks, written here from their XML, and one xls that the Python package xlwt wrote.

use crate::{options, values};
use fasi_table::{Content, DecimalMark, Error, Table, TableOptions};
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

fn archive(parts: &[(String, String)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        writer.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Cells are `REFERENCE=TEXT` between spaces. A text that begins with `@` is a date's serial number.
fn sheet(cells: &str) -> String {
    let cell = |cell: &str| match cell.split_once('=').unwrap() {
        (at, text) if text.parse::<f64>().is_ok() => format!(r#"<c r="{at}"><v>{text}</v></c>"#),
        (at, text) if text.starts_with('@') => format!(r#"<c r="{at}" s="1"><v>{}</v></c>"#, &text[1..]),
        (at, text) => format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    format!(
        "<worksheet><sheetData><row>{}</row></sheetData></worksheet>",
        cells.split(' ').map(cell).collect::<String>()
    )
}

fn xlsx(sheets: &[(&str, &str)]) -> Vec<u8> {
    const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let each = |write: &dyn Fn(usize, &str) -> String| {
        (1..).zip(sheets).map(|(n, (name, _))| write(n, name)).collect::<String>()
    };
    let names = each(&|n, name| format!(r#"<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>"#));
    let relations =
        each(&|n, _| format!(r#"<Relationship Id="r{n}" Type="{RELATION}/worksheet" Target="worksheets/{n}.xml"/>"#));
    let parts = [
        ("[Content_Types].xml", "<Types/>".to_owned()),
        (
            "_rels/.rels",
            format!(
                r#"<Relationships><Relationship Id="r" Type="{RELATION}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
            ),
        ),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{RELATION}"><sheets>{names}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{relations}</Relationships>")),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#.to_owned(),
        ),
    ];
    let sheets = (1..).zip(sheets).map(|(n, (_, cells))| (format!("xl/worksheets/{n}.xml"), sheet(cells)));
    archive(&parts.into_iter().map(|(name, text)| (name.to_owned(), text)).chain(sheets).collect::<Vec<_>>())
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content><table:table table:name="Data">{rows}</table:table></office:document-content>"#
    );
    let parts = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ];
    archive(&parts.map(|(name, text)| (name.to_owned(), text.to_owned())))
}

fn ods_row(rows: usize, columns: usize, value: f64) -> String {
    let cell = format!(
        r#"<table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" office:value="{value}"/>"#
    );
    format!(r#"<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>"#)
}

fn read(bytes: &[u8], options: &TableOptions) -> Result<Table, Error> {
    Table::of(&Content::of_bytes("w", bytes.into())?, options)
}

const DATA: &str = "B1=Report B3=day C3=y B4=@45352 C4=1.234 B5=@45355 C5=2.5 B6=Total C6=3.734";

#[test]
fn a_sheet_is_read_like_a_file() {
    let bytes = xlsx(&[("Notes", "A1=Exported B1=2024 A2=Ann"), ("Data", DATA)]);
    let table = read(&bytes, &options()).unwrap();
    assert_eq!(table.summary(), "w[Data]: read 2 rows of 2 columns from lines 4 to 5, with the header on line 3");
    assert_eq!(values(&table, "day"), [0.0, 3.0]);
    assert_eq!(table.text_around().next(), Some((1, "Report")));
    // A stored number is the same in every locale.
    assert_eq!(values(&read(&bytes, &options().decimal(DecimalMark::Comma)).unwrap(), "Y"), [1.234, 2.5]);
}

#[test]
fn several_sheets_need_a_choice() {
    let bytes = xlsx(&[("Data", DATA), ("More", "A1=y A2=7 A3=9")]);
    let message = |options| read(&bytes, &options).unwrap_err().to_string();
    assert!(message(options()).ends_with("choose one with --sheet: 1 (`Data`), 2 (`More`)"));
    assert!(message(options().sheet("3")).contains("no sheet `3`"));
    for sheet in ["more", "2"] {
        assert_eq!(values(&read(&bytes, &options().sheet(sheet)).unwrap(), "y"), [7.0, 9.0]);
    }
}

#[test]
fn ods_and_xls() {
    let table = read(&ods(&(ods_row(2, 3, 1.5) + &ods_row(1, 3, 4.0))), &options()).unwrap();
    assert_eq!(values(&table, "3"), [1.5, 1.5, 4.0]);
    let table = read(include_bytes!("readings.xls"), &options()).unwrap();
    assert_eq!([values(&table, "day"), values(&table, "level")], [[0.0, 3.0], [1.25, 2.5]]);
}

#[test]
fn a_small_workbook_cannot_unpack_past_the_limits() {
    let message = |bytes: &[u8]| read(bytes, &options()).unwrap_err().to_string();
    assert!(message(&ods(&ods_row(1_000_000, 16_000, 1.0))).contains("10000000 cells"));
    let corners: Vec<String> = (1..700).map(|row| format!("A{row}=1 XFD{row}=2")).collect();
    assert!(message(&xlsx(&[("Wide", &corners.join(" "))])).contains("10000000 cells"));

    // The size that the archive's directory gives for the first part.
    let mut bytes = xlsx(&[("Data", DATA)]);
    let directory = bytes.windows(4).position(|window| window == b"PK\x01\x02").unwrap();
    bytes[directory + 24..directory + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert!(message(&bytes).contains("unpacks to over the limit of 256 MiB"));
}

#[test]
fn a_damaged_workbook_is_refused_or_read() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for whole in [xlsx(&[("Data", DATA)]), ods(&ods_row(2, 3, 1.5)), include_bytes!("readings.xls").to_vec()] {
        assert!(read(&whole[..whole.len() / 3], &options()).is_err());
        for _ in 0..300 {
            let mut bytes = whole.clone();
            bytes[rng.usize(..whole.len())] = rng.u8(..);
            assert!(read(&bytes, &options()).map_or(true, |table| table.rows() > 0));
        }
    }
}
