//! How the time to read a table grows with its rows, and how soon a vast workbook is refused.

use crate::measure::{Outcome, Rounds};
use fasi_table::{Content, Table, TableOptions};
use std::io::{Cursor, Write};
use std::time::Instant;

const ROWS: usize = 100_000;

pub fn run() -> Outcome<()> {
    println!("| table | ms for {ROWS} rows | 10 times the rows |\n| --- | --- | --- |");
    row("numbers", "t,y,z", |row| format!("{}.5,{}.25,{}", row, row * 7919 % 1000, row % 97))?;
    row("names and dates", "id,day,y", |row| format!("#{row},2024-01-{:02},{}.5", 1 + row % 28, row * 7919 % 1000))?;
    row("quotes and decimal commas", "a;b;c", |row| format!("\"site {}\";{row},5;\"{},25\"", row / 50, row % 1013))?;
    row("a subtotal in every ten", "id,n,y", |row| {
        if row % 10 == 9 { "Subtotal,9,22.5".to_owned() } else { format!("S{row},1,2.5") }
    })?;

    println!("\n| workbook | KB | ms to refuse |\n| --- | --- | --- |");
    let cell = r#"<table:table-cell table:number-columns-repeated="16000" office:value="1"/>"#;
    let repeats = format!(r#"<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>"#);
    refusal("ods, 1.6e10 repeated cells", &archive("content.xml", repeats.as_bytes(), 1)?)?;
    let mut padded = archive("xl/worksheets/sheet1.xml", &[b' '; 1 << 20], 1024)?;
    refusal("xlsx, 1 GiB unpacked", &padded)?;
    // The size in the archive's directory.
    let directory = padded.windows(4).rposition(|window| window == b"PK\x01\x02").ok_or("no directory")?;
    padded[directory + 24..directory + 28].copy_from_slice(&1000_u32.to_le_bytes());
    refusal("the same, with a false size", &padded)
}

fn row(name: &str, header: &str, line: impl Fn(usize) -> String) -> Outcome<()> {
    let texts = [ROWS, 10 * ROWS]
        .map(|rows| (0..rows).fold(format!("Title\n\n{header}\n"), |text, row| text + &line(row) + "\n"));
    let rounds = Rounds::<2>::interleave(9, |size| {
        let start = Instant::now();
        let table = Table::of(&Content::of_text(name, &texts[size])?, &TableOptions::default())?;
        std::hint::black_box([table.numbers(1)?, table.numbers(2)?]);
        Ok(1e3 * start.elapsed().as_secs_f64())
    })?;
    println!(
        "| {name} | {:.0} | {:.1}x |",
        rounds.median(|times| times[0]),
        rounds.median(|times| times[1] / times[0])
    );
    Ok(())
}

fn archive(name: &str, chunk: &[u8], copies: usize) -> Outcome<Vec<u8>> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file(name, zip::write::SimpleFileOptions::default())?;
    (0..copies).try_for_each(|_| writer.write_all(chunk))?;
    Ok(writer.finish()?.into_inner())
}

fn refusal(name: &str, bytes: &[u8]) -> Outcome<()> {
    let start = Instant::now();
    match Table::of(&Content::of_bytes(name, bytes.into())?, &TableOptions::default()) {
        Ok(_) => return Err(format!("{name} was read").into()),
        Err(error) => eprintln!("{error}"),
    }
    println!("| {name} | {} | {:.0} |", bytes.len() / 1000, 1e3 * start.elapsed().as_secs_f64());
    Ok(())
}
