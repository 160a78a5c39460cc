//! First rows that are a header with numbers for names, or might be.

use super::blocks::Block;
use crate::cell::Kind;
use crate::cell::number::parse_either;
use crate::grid::{Grid, Origin, Record};

const SAMPLE_ROWS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FirstRowKind {
    Row,
    Header,
    Doubt,
}

/// Judges the line `top`, which has values, by the rows below it.
pub(super) fn judge(grid: &Grid, top: Record, block: &Block) -> FirstRowKind {
    let all_below = block.records(grid).filter(|row| row.index > top.index);
    let below: Vec<Record> = all_below.clone().take(SAMPLE_ROWS).collect();
    let Some(&second) = below.first() else {
        return FirstRowKind::Row;
    };
    let columns: Vec<usize> = (0..top.len()).filter(|column| top.cell(*column).kind == Kind::Number).collect();
    let numbers = |record: Record| -> Vec<f64> {
        columns.iter().map(|column| parse_either(record.cell(*column).text).unwrap_or(f64::NAN)).collect()
    };
    let own = numbers(top);
    let is_quoted = |record: Record, origin| {
        let mut cells = columns.iter().map(|column| record.cell(*column));
        !columns.is_empty() && cells.all(|cell| cell.origin == origin && !cell.text.contains(','))
    };
    let has_corner = !top.cell(0).kind.is_value();
    let labels_matrix = has_corner && top.filled() > 2 && {
        top.texts().take(top.filled()).skip(1).eq(all_below.map(|row| row.cell(0).text))
    };
    let counts_up = own.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    // A symmetric matrix repeats its first row in its first column too. Its corner is then like the rest of its diagonal.
    if labels_matrix && !counts_up && (1..).zip(&below).all(|(column, row)| row.cell(column).text == top.cell(0).text) {
        return if top.cell(0).kind == Kind::Empty { FirstRowKind::Doubt } else { FirstRowKind::Row };
    }
    let is_from_pandas =
        top.cell(0).kind == Kind::Empty && counts_up && own.first() == Some(&0.0) && second.cell(0).text == "0";
    let is_year = |number: &f64| number.fract() == 0.0 && (1800.0..=2100.0).contains(number);
    let is_ordered = |numbers: &[f64]| numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
    let has_years = own.len() > 1
        && own.iter().all(is_year)
        && is_ordered(&own)
        && !below.iter().any(|row| numbers(*row).iter().all(is_year));
    if (is_quoted(top, Origin::Quoted) && is_quoted(second, Origin::Bare))
        || labels_matrix
        || is_from_pandas
        || (has_years && has_corner)
    {
        return FirstRowKind::Header;
    }

    let is_whole = |record: Record| columns.iter().all(|column| !record.cell(*column).text.contains(['.', ',']));
    let is_fractional = |record: &Record| columns.iter().all(|column| record.cell(*column).text.contains(['.', ',']));
    let is_even = own.windows(3).all(|three| ((three[2] - three[1]) / (three[1] - three[0]) - 1.0).abs() < 1e-6);
    let is_far_out = |(place, value): (usize, &f64)| {
        let column = below.iter().filter_map(|row| parse_either(row.cell(columns[place]).text));
        let low = column.clone().fold(f64::INFINITY, f64::min);
        let high = column.fold(f64::NEG_INFINITY, f64::max);
        *value < low - (high - low) || *value > high + (high - low)
    };
    let stands_out = match own.len() {
        0 | 1 => false,
        // pandas names two columns `0,1`, but many curves begin there too.
        2 => own == [0.0, 1.0] && is_whole(top) && below.len() >= 5 && below.iter().all(is_fractional),
        count => {
            (is_even && is_whole(top) && below.iter().all(is_fractional))
                || (counts_up
                    && count > 5
                    && own[0] <= 1.0
                    && !below.iter().any(|row| is_ordered(&numbers(*row)))
                    && second.cell(0).text != "1")
                || ((is_even || count > 4) && below.len() > 1 && own.iter().enumerate().all(is_far_out))
        }
    };
    let has_gap_for_labels = top.cell(0).kind == Kind::Empty
        && own.len() > 1
        && (own.len() > 4 || (own.len() > 2 && is_even) || below.iter().all(|row| row.cell(0).kind == Kind::Word));
    if has_years || (is_ordered(&own) && (stands_out || has_gap_for_labels)) {
        FirstRowKind::Doubt
    } else {
        FirstRowKind::Row
    }
}
