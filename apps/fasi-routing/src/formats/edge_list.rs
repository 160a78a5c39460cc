//! A table with a row for each link.

use super::draft::{Attributes, Draft, DraftLink};
use super::lookalikes::{self, LINES_LOOKED_AT};
use fasi_core::Error;
use fasi_table::{Table, excerpt, without_zero_fraction};
use std::collections::HashMap;

const MOST_TITLE_LINES: usize = 10;

const ENDS: [&[&str]; 2] = [
    &[
        "source", "src", "from", "tail", "start", "origin", "u", "node1", "nodea", "city1", "citya", "sourceid",
        "fromnode", "fromid",
    ],
    &[
        "target",
        "dst",
        "dest",
        "destination",
        "to",
        "head",
        "end",
        "v",
        "node2",
        "nodeb",
        "city2",
        "cityb",
        "targetid",
        "tonode",
        "toid",
    ],
];

fn ends_in(names: &[impl AsRef<str>]) -> Option<[usize; 2]> {
    let plain = |name: &str| name.to_lowercase().replace([' ', '_', '-'], "");
    let [from, to] =
        ENDS.map(|known| known.iter().find_map(|known| names.iter().position(|name| plain(name.as_ref()) == *known)));
    Some([from?, to?])
}

/// It names the ends, or has words where every other row has a number. `u,v` above other letters is a link.
fn is_header(rows: &[Vec<&str>]) -> bool {
    let is_number = |cell: &str| cell.replace(',', ".").parse::<f64>().is_ok();
    let is_numeric = |column: usize| {
        rows.len() > 1 && rows[1..].iter().all(|row| row.get(column).is_some_and(|cell| is_number(cell)))
    };
    let is_all_words = !rows[0].iter().any(|cell| is_number(cell) || cell.is_empty());
    let names_ends = ends_in(&rows[0])
        .is_some_and(|ends| rows[0][ends[0]].len() > 1 || rows[1..].iter().all(|row| !row.contains(&rows[0][ends[0]])));
    let recurs = |cell: &&str| rows[1..].iter().any(|row| row.contains(cell));
    names_ends || is_all_words && !rows[0].iter().any(recurs) && (0..rows[0].len()).any(is_numeric)
}

fn cells_of(line: &str) -> Vec<&str> {
    let delimiters = [',', ';', '\t', '|'];
    let cells: Vec<_> =
        if line.contains(delimiters) { line.split(delimiters).collect() } else { line.split(' ').collect() };
    cells.into_iter().map(|cell| cell.trim().trim_matches('"')).filter(|cell| !cell.is_empty()).collect()
}

/// Blanks the lines above a header that names the ends, and gives the first of them that has text.
fn without_title(text: &str) -> (String, Option<&str>) {
    let is_directive =
        |line: &str| line.trim_start().starts_with('#') || line.trim_start_matches('"').starts_with("sep=");
    let cells = |line| if is_directive(line) { Vec::new() } else { cells_of(line) };
    let first: Vec<_> = text.lines().take(LINES_LOOKED_AT).map(cells).collect();
    // Nodes may be called `source` and `target` too, but are then in other links.
    let occurs_once = |name: &str| first.iter().filter(|row| row.contains(&name)).count() == 1;
    let is_named = |row: &Vec<&str>| {
        ends_in(row).is_some_and(|ends| ends.iter().all(|end| occurs_once(row[*end])))
            && row.iter().all(|cell| cell.parse::<f64>().is_err())
    };
    let above = first.iter().take(MOST_TITLE_LINES + 1).position(is_named).unwrap_or(0);
    let kept = |(number, line): (usize, &'_ str)| {
        if number < above && !is_directive(line) { "\n".to_owned() } else { line.to_owned() }
    };
    (
        text.split_inclusive('\n').enumerate().map(kept).collect(),
        first[..above].iter().find_map(|row| row.first().copied()),
    )
}

fn table_of(text: &str, draft: &Draft<'_>) -> Result<Table, Error> {
    let read = |text: &str| Table::parse_words(draft.file, text.as_bytes(), is_header);
    read(text).map_err(|error| {
        let (blank, rest) = text.split_at(text.len() - text.trim_start().len());
        match rest.split_once('\n').map(|(_, below)| read(below)) {
            Some(Ok(table)) if table.width() > 1 && table.rows() > 1 => draft.error(
                blank.matches('\n').count() + 1,
                "this line does not fit the links below it; if it is a title, start it with #",
            ),
            _ => Error::input(error),
        }
    })
}

/// No list of nodes catches a slip here, so `LEEDS` in one row would quietly cut a link from `Leeds`.
fn respelt_node(table: &Table, ends: [usize; 2], draft: &Draft<'_>) -> Option<String> {
    let plain = |name: &str| name.trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let mut spellings = HashMap::new();
    (0..table.rows()).flat_map(|row| ends.map(|column| (row, table.text(row, column)))).find_map(|(row, name)| {
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let first = *spellings.entry(plain(name)).or_insert(name);
        (first != name).then(|| {
            let (name, first) = (excerpt(name), excerpt(first));
            let cause = format!("{name} and {first} were taken as two nodes; if they are one, spell them alike");
            draft.error(table.line(row), cause).to_string()
        })
    })
}

pub fn parse(text: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
    lookalikes::refuse_text(text, draft)?;
    let (text, title) = without_title(text);
    let table = table_of(&text, draft)?;
    let skipped = title.map(|title| format!("{}: skipped the title {}", draft.file, excerpt(title)));
    if table.width() < 2 {
        return Err(draft.error(
            table.line(0),
            "this is not SNDlib, GML or GraphML, and as an edge list it needs two columns of nodes",
        ));
    }
    let names =
        table.header().map_or_else(|| (1..=table.width()).map(|column| column.to_string()).collect(), <[_]>::to_vec);
    let ends = ends_in(&names).map_or_else(|| lookalikes::refuse_matrix(&table, draft).map(|()| [0, 1]), Ok)?;
    let others: Vec<_> = (0..table.width())
        .filter(|column| !ends.contains(column))
        .map(|column| (column, table.numbers(column).ok()))
        .collect();
    // A column with some numbers is the cost, even if other cells are damaged.
    let is_measure = |column: &usize| {
        !["", "id", "key", "directed"].contains(&names[*column].to_lowercase().as_str())
            && (0..table.rows()).any(|row| {
                table.text(row, *column).trim_start_matches(['-', '.']).starts_with(|c: char| c.is_ascii_digit())
            })
    };
    draft.measures =
        others.iter().map(|(column, _)| *column).filter(is_measure).map(|column| names[column].clone()).collect();
    draft.warnings =
        skipped.into_iter().chain(table.warnings().to_vec()).chain(respelt_node(&table, ends, draft)).collect();
    draft.is_direction_unknown = true;
    for row in 0..table.rows() {
        let (line, mut attributes) = (table.line(row), Attributes::default());
        for id in ends.map(|column| without_zero_fraction(table.text(row, column))) {
            if id.is_empty() {
                return Err(draft.error(line, "one end of this link is empty"));
            } else if !draft.has_node(id) {
                draft.add_node(id, &attributes, line)?;
            }
        }
        for (column, numbers) in &others {
            match numbers.as_ref().map(|numbers| numbers.values[row]) {
                Some(value) if value.is_nan() => {}
                Some(value) => attributes.add(&names[*column], &value.to_string()),
                None => attributes.add(&names[*column], table.text(row, *column)),
            }
        }
        let is_directed = attributes.direction().unwrap_or(false);
        draft.add_link(DraftLink {
            ends: ends.map(|column| without_zero_fraction(table.text(row, column)).to_owned()),
            is_directed,
            attributes,
            line,
        })?;
    }
    Ok(())
}
