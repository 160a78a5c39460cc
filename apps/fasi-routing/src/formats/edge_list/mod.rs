//! A table with a row for each link.

mod ends;
mod first_line;

use super::column::{Cells, Column};
use super::direction::DeclaredDirection;
use super::draft::{Draft, DraftLink};
use super::lookalikes;
use fasi_core::Error;
use fasi_table::{
    Content, DateOrder, DecimalMark, Header, Separator, Table, TableOptions, excerpt, without_zero_fraction,
};
use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;
use unicode_normalization::UnicodeNormalization;

pub fn parse(
    content: &Content,
    options: &TableOptions,
    named_ends: Option<&[String; 2]>,
    draft: &mut Draft<'_>,
) -> Result<(), Error> {
    let table = Rc::new(table_of(content, options, draft)?);
    let ends = match named_ends {
        Some([from, to]) => [table.column(from).map_err(Error::input)?, table.column(to).map_err(Error::input)?],
        None => ends::find(&table, draft)?,
    };
    if ends[0] == ends[1] {
        return Err(draft.error_in_file("--ends names one column twice"));
    }
    let name_of = |column: usize| match table.header().map(|names| &names[column]) {
        Some(name) if !name.is_empty() => name.clone(),
        _ => (column + 1).to_string(),
    };
    let [from, to] = ends.map(|column| excerpt(&name_of(column)));
    draft.table_summary = Some(format!("{}; the ends are the columns {from} and {to}", table.summary()));
    draft.warnings.extend_from_slice(table.warnings());
    draft.statement = DeclaredDirection::in_prose(table.text_around());
    draft.row_counter = (0..ends[0].min(ends[1])).find(|column| ends::counts_rows(&table, *column));
    // pandas and R leave the column of row numbers without a name.
    let is_index = |column: usize| {
        column < ends[0].min(ends[1])
            && table.header().is_some_and(|names| ["", "#", "Unnamed: 0"].contains(&names[column].as_str()))
    };
    draft.columns = (0..table.width())
        .filter(|column| !ends.contains(column) && !is_index(*column))
        .map(|column| Column { name: name_of(column), cells: Cells::OfTable(Rc::clone(&table), column) })
        .collect();
    for row in 0..table.rows() {
        let line = table.line(row);
        let [from, to] = ends.map(|column| node_id(table.text(row, column)));
        if from.is_empty() || to.is_empty() {
            return Err(draft.error(line, "one end of this link is empty"));
        }
        let ends = [draft.node_or_new(&from, line)?, draft.node_or_new(&to, line)?];
        draft.add_link(DraftLink { ends, way: None, line })?;
    }
    draft.warnings.extend(respelt_node(draft));
    Ok(())
}

/// An accent is the same whether it is stored with its letter or after it, and `2.0` is the node `2`.
fn node_id(cell: &str) -> Cow<'_, str> {
    if cell.is_ascii() { without_zero_fraction(cell).into() } else { cell.nfc().collect::<String>().into() }
}

fn table_of(content: &Content, options: &TableOptions, draft: &mut Draft<'_>) -> Result<Table, Error> {
    let mut options = options.clone();
    let is_header_absent = options == options.clone().header_line(Header::Absent);
    // Whoever says which lines are the table has settled what the file is.
    if let Some(text) = content.text().filter(|_| !chooses_lines(&options)) {
        lookalikes::refuse_text(text, draft)?;
        if let Some(lines) = first_line::size_lines(text, draft)? {
            let cause =
                format!("this is the network's size, and no link; if it is one, give --keep-lines {}", lines.start());
            draft.warnings.push(draft.error(*lines.start(), cause).to_string());
            options = options.skip_lines(lines);
        }
    }
    let read = |options: &TableOptions| Table::of_words(content, options, first_line::is_header).map_err(Error::input);
    let table = read(&options)?;
    if table.width() < 2 {
        let cause = "this is no format of networks that FASI reads, and as an edge list it needs two columns of nodes";
        return Err(draft.error(table.line(0), cause));
    }
    if table.header().is_none()
        && !is_header_absent
        && let Some(line) = first_line::late_header(&table, draft)?
    {
        return read(&options.header_line(Header::Line(line)));
    }
    Ok(table)
}

/// Whether the options differ from the defaults in more than how cells are read.
fn chooses_lines(options: &TableOptions) -> bool {
    let with_plain_cells = |options: TableOptions| {
        options.separator(Separator::Comma).decimal(DecimalMark::Point).date_order(DateOrder::DayFirst)
    };
    with_plain_cells(options.clone()) != with_plain_cells(TableOptions::default())
}

/// No list of nodes catches a slip here, so `LEEDS` in one row would quietly cut a link from `Leeds`.
fn respelt_node(draft: &Draft<'_>) -> Option<String> {
    let plain = |name: &str| name.trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let mut spellings = HashMap::new();
    let mut names = draft.nodes.iter().map(|node| node.id.as_str()).enumerate();
    names.find_map(|(node, name)| {
        if name.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let first = spellings.insert(plain(&name.nfkc().collect::<String>()), name)?;
        let line = draft.links.iter().find(|link| link.ends.contains(&node))?.line;
        let [name, first] = [name, first].map(excerpt);
        let cause = format!("{name} and {first} were taken as two nodes; if they are one, spell them alike");
        Some(draft.error(line, cause).to_string())
    })
}
