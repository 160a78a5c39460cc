//! Which two columns hold the ends of the links.

use crate::formats::column::Quantity;
use crate::formats::direction::{self, LinkDirection};
use crate::formats::draft::Draft;
use crate::formats::lookalikes;
use crate::formats::words::{plain, without_unit};
use fasi_core::Error;
use fasi_table::{ColumnKind, Table, excerpt, without_zero_fraction};
use std::collections::{HashMap, HashSet};

/// The ends are looked for among so many columns.
const MOST_COLUMNS: usize = 100;
/// Without names to go by, they are looked for among so many columns that could hold nodes.
const MOST_COMPARED: usize = 6;

/// The words for a link's first end, from the clearest, and for its second.
const FROM: &[&str] = &["from", "source", "src", "origin", "orig", "tail", "init", "start", "von", "begin"];
const TO: &[&str] = &["to", "target", "dst", "destination", "dest", "tgt", "head", "term", "end", "nach", "finish"];
/// Marks that only tell two columns apart.
const MARKS: [[&str; 2]; 5] = [["u", "v"], ["a", "b"], ["i", "j"], ["1", "2"], ["0", "1"]];
/// What may stand beside such a word or mark in a name that can mean nothing else.
const NOUNS: &[&str] = &["", "node", "id", "nodeid", "vertex", "city"];

/// Two names that differ only in a word such as `from` and `to`, or in a mark such as `A` and `B`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct NamedPair {
    /// As in `time1` and `time2`, or `start_station` and `end_station`.
    pub could_be_other_things: bool,
    pub has_only_marks: bool,
    clarity: usize,
    pub columns: [usize; 2],
}

/// The likeliest first.
pub fn named_pairs(names: &[impl AsRef<str>]) -> Vec<NamedPair> {
    let names: Vec<_> = names.iter().take(MOST_COLUMNS).map(|name| plain(without_unit(name.as_ref()))).collect();
    let columns: HashMap<_, _> = names.iter().enumerate().rev().map(|(column, name)| (name.as_str(), column)).collect();
    let words = FROM.iter().enumerate().flat_map(|(clarity, from)| TO.iter().map(move |to| (clarity, [*from, *to])));
    let mut pairs = Vec::new();
    for (clarity, [from, to]) in words.chain(MARKS.map(|marks| (FROM.len(), marks))) {
        for (first, name) in names.iter().enumerate() {
            let leading = name.strip_prefix(from).map(|noun| (noun, format!("{to}{noun}")));
            let trailing = name.strip_suffix(from).map(|noun| (noun, format!("{noun}{to}")));
            for (noun, other) in leading.into_iter().chain(trailing) {
                // Bare numbers are no names.
                let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
                pairs.extend(columns.get(other.as_str()).filter(|_| !is_number).map(|second| NamedPair {
                    could_be_other_things: !NOUNS.contains(&noun),
                    has_only_marks: clarity == FROM.len(),
                    clarity,
                    columns: [first, *second],
                }));
            }
        }
    }
    pairs.sort_by_key(|pair| (pair.could_be_other_things, pair.clarity, pair.columns));
    pairs
}

/// A column whose cells could be nodes.
struct Nodes<'t> {
    column: usize,
    names: HashSet<&'t str>,
    is_numeric: bool,
}

impl<'t> Nodes<'t> {
    fn in_column(table: &'t Table, column: usize) -> Option<Nodes<'t>> {
        let cells = || (0..table.rows()).map(move |row| without_zero_fraction(table.text(row, column)));
        let most = |holds: &dyn Fn(&str) -> bool| 2 * cells().filter(|cell| holds(cell)).count() > table.rows();
        let is_numeric = most(&|cell| Quantity::of(cell).is_some());
        let is_measured = is_numeric
            && cells().any(|cell| cell.contains([',', '.']) && cell.replace(',', ".").parse::<f64>().is_ok());
        let is_a_moment = matches!(table.kind(column), ColumnKind::Date | ColumnKind::Time);
        let is_a_direction = table.header().is_some_and(|names| direction::is_stated_by(&names[column]));
        let is_other = is_a_direction
            || is_measured
            || is_a_moment
            || most(&|cell| cell.is_empty() || LinkDirection::meant_by(cell).is_some());
        (!is_other).then(|| Nodes { column, names: cells().collect(), is_numeric })
    }

    /// The share of the two columns' nodes that are in both.
    fn overlap(&self, other: &Nodes<'_>) -> f64 {
        let shared = self.names.intersection(&other.names).count();
        shared as f64 / (self.names.len() + other.names.len() - shared) as f64
    }
}

/// Whether a column counts the rows, from 0 or 1.
pub fn counts_rows(table: &Table, column: usize) -> bool {
    let counts_from = |start: usize| (0..table.rows()).all(|row| table.text(row, column).parse() == Ok(start + row));
    table.rows() >= 3 && (counts_from(0) || counts_from(1))
}

pub fn find(table: &Table, draft: &Draft<'_>) -> Result<[usize; 2], Error> {
    let pairs = table.header().map(named_pairs).unwrap_or_default();
    let clear = pairs.first().filter(|pair| !pair.could_be_other_things);
    if clear.is_none_or(|pair| pair.has_only_marks) {
        lookalikes::refuse_matrix(table, draft)?;
    }
    if let Some(pair) = clear {
        return Ok(pair.columns);
    }
    let columns = 0..table.width().min(MOST_COLUMNS);
    let candidates: Vec<_> = columns.filter_map(|column| Nodes::in_column(table, column)).take(MOST_COMPARED).collect();
    let by_name = || {
        let nodes = |pair: &NamedPair| {
            let [from, to] = pair.columns.map(|column| Nodes::in_column(table, column));
            from.zip(to).map(|(from, to)| (pair.columns, from.overlap(&to)))
        };
        let is_leading = |column: &usize| candidates.iter().take(3).any(|nodes| nodes.column == *column);
        let named = pairs.iter().take(MOST_COMPARED).filter_map(nodes);
        let sound = named.filter(|(columns, overlap)| columns.iter().all(is_leading) || *overlap > 0.0);
        // `Town,Neighbour,time1,time2` has its ends before its pair of names.
        let has_ends_before = |columns: &[usize; 2]| match &candidates[..] {
            [first, second, ..] => second.column < columns[0].min(columns[1]) && first.overlap(second) > 0.0,
            _ => false,
        };
        sound.map(|(columns, _)| columns).filter(|columns| !has_ends_before(columns)).min()
    };
    by_name().map_or_else(|| by_cells(table, &candidates, draft), Ok)
}

/// The ends are the first two columns that could hold nodes, unless the cells speak against that.
fn by_cells(table: &Table, candidates: &[Nodes<'_>], draft: &Draft<'_>) -> Result<[usize; 2], Error> {
    let ask = |doubt: String, [from, to]: [&Nodes<'_>; 2]| {
        let [from, to] = [from, to].map(|nodes| nodes.column + 1);
        Err(draft.error_in_file(format!("{doubt}; name the columns of the links' ends, as in --ends {from},{to}")))
    };
    let [first, second, rest @ ..] = candidates else {
        return Err(draft.error_in_file("no two columns look like the ends of links; name them with --ends A,B"));
    };
    let mut later_pairs = (1..candidates.len())
        .flat_map(|to| (0..to).map(move |from| [&candidates[from], &candidates[to]]))
        .skip(1)
        .filter(|[from, to]| from.overlap(to) > 0.0);
    let overlap = first.overlap(second);
    let name = |nodes: &Nodes<'_>| match table.header().map(|names| &names[nodes.column]) {
        Some(name) if !name.is_empty() => excerpt(name),
        _ => format!("column {}", nodes.column + 1),
    };
    if let Some(third) = rest.first().filter(|third| third.is_numeric == second.is_numeric)
        && counts_rows(table, first.column)
    {
        // A chain's first ends count the rows too, and its whole weights can pass for nodes.
        let is_chain = (0..table.rows()).all(|row| {
            table
                .text(row, second.column)
                .parse()
                .is_ok_and(|to: usize| table.text(row, first.column).parse() == Ok(to.wrapping_sub(1)))
        });
        let is_plain_list = table.header().is_none() && table.width() == 3 && second.overlap(third) <= overlap;
        if !second.is_numeric && second.overlap(third) > 0.0 {
            return Ok([second.column, third.column]);
        } else if !is_chain && !is_plain_list {
            return ask(format!("{} counts the rows, and may number the links", name(first)), [second, third]);
        }
    } else if overlap == 0.0 {
        // Words that are in two columns are nodes, but small numbers meet by chance.
        if let Some([from, to]) = later_pairs.clone().find(|[from, _]| !from.is_numeric) {
            return Ok([from.column, to.column]);
        }
        let is_an_id = table.rows() > 2 && first.names.len() == table.rows();
        let differ_in_kind = first.is_numeric != second.is_numeric;
        let other = later_pairs.find(|[from, _]| from.column != first.column);
        if differ_in_kind || is_an_id && other.is_some() {
            let doubt = format!("{} and {} have no node in common", name(first), name(second));
            return ask(doubt, other.unwrap_or([first, second]));
        }
    }
    Ok([first.column, second.column])
}
