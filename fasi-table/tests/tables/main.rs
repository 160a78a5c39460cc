//! The reader, on files as people and instruments save them.

mod blocks;
mod layouts;
mod properties;
mod reads;
mod refuses;
mod shared_data;
mod summaries;
mod values;
mod words;
mod workbooks;

use fasi_table::{Content, Error, Table, TableOptions};

fn options() -> TableOptions {
    TableOptions::default()
}

fn try_read(text: &str, options: &TableOptions) -> Result<Table, Error> {
    Table::of(&Content::of_text("t", text)?, options)
}

#[track_caller]
fn table_with(text: &str, options: &TableOptions) -> Table {
    try_read(text, options).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

#[track_caller]
fn table(text: &str) -> Table {
    table_with(text, &options())
}

#[track_caller]
fn values(table: &Table, selector: &str) -> Vec<f64> {
    table.numbers(table.column(selector).unwrap()).unwrap().values
}

/// Checks a column of each text, and reports all that are wrong.
#[track_caller]
fn assert_columns(options: &TableOptions, cases: &[(&str, &str, &[f64])]) {
    let wrong = cases.iter().filter_map(|&(text, selector, expected)| {
        let found = try_read(text, options).and_then(|table| Ok(table.numbers(table.column(selector)?)?.values));
        // Compared as text, so that NaN equals NaN.
        let found = found.map_or_else(|error| error.to_string(), |values| format!("{values:?}"));
        (found != format!("{expected:?}")).then(|| format!("{text:?}: {found}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

/// Checks that each text, or one of its columns, is refused with a message that has these words.
#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|&(text, cause)| {
        let read_all = |table: Table| {
            let mut columns = (0..table.width()).filter(|column| table.kind(*column) != fasi_table::ColumnKind::Text);
            columns.try_for_each(|column| table.numbers(column).map(drop)).map(|()| table.summary())
        };
        let message = try_read(text, &options()).and_then(read_all).unwrap_or_else(|error| error.to_string());
        (!message.contains(cause)).then(|| format!("{text:?}: {message}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
