//! Whether an edge list begins with a header, with its size, or with a link.

use super::ends::named_pairs;
use crate::formats::column::Quantity;
use crate::formats::direction::DeclaredDirection;
use crate::formats::draft::Draft;
use crate::formats::lookalikes::COMMENTS;
use crate::formats::words::{content_lines, whole_numbers};
use fasi_core::Error;
use fasi_table::{Table, excerpt};
use std::ops::RangeInclusive;

/// The first row has words that no link has, and either names the ends or stands above a column of numbers.
pub fn is_header(rows: &[Vec<&str>]) -> bool {
    let Some((first, below)) = rows.split_first() else { return false };
    let is_number = |cell: &str| Quantity::of(cell).is_some();
    let recurs = |cell: &str| below.iter().any(|row| row != first && row.contains(&cell));
    let is_above_numbers = |column: usize| {
        let cells = below.iter().filter_map(|row| row.get(column)).filter(|cell| !cell.is_empty());
        let (numbers, others): (Vec<&str>, Vec<&str>) = cells.partition(|cell| is_number(cell));
        first[column].contains(char::is_alphabetic) && numbers.len() > others.len()
    };
    let pair = named_pairs(first).into_iter().next().filter(|pair| !pair.has_only_marks);
    // Nodes may be called `source` and `target` too, but are then in other links.
    if let Some(pair) = pair.filter(|pair| !pair.could_be_other_things) {
        return !pair.columns.iter().any(|end| recurs(first[*end])) || (0..first.len()).any(is_above_numbers);
    }
    // The first link may only lack its cost, so a word above numbers is not enough.
    let is_all_new_words = !first.iter().any(|cell| is_number(cell)) && !first.iter().take(2).any(|cell| recurs(cell));
    // `# Directed graph` has a word for each of two columns.
    let is_prose = DeclaredDirection::in_prose(first.iter().take(2).map(|cell| (1, *cell))) != DeclaredDirection::None;
    is_all_new_words && !is_prose && (pair.is_some() || (0..first.len()).any(is_above_numbers))
}

/// For a table that was read with no header: the line of one that only the whole table shows.
pub fn late_header(table: &Table, draft: &Draft<'_>) -> Result<Option<usize>, Error> {
    const MOST_TITLES: usize = 10;
    let cells = |row: usize| -> Vec<_> { (0..table.width()).map(|column| table.text(row, column)).collect() };
    let occurs_once = |name: &str| (0..table.rows()).filter(|row| cells(*row).contains(&name)).count() == 1;
    // The first row may name the ends though nodes have the same names. Below a title that is as wide, it may not.
    let names_the_ends = |row: &usize| {
        let names = cells(*row);
        let pair =
            named_pairs(&names).into_iter().next().filter(|pair| !pair.could_be_other_things && !pair.has_only_marks);
        pair.is_some_and(|pair| *row == 0 || pair.columns.iter().all(|end| occurs_once(names[*end])))
            && names.iter().all(|name| Quantity::of(name).is_none())
    };
    let row = match (0..MOST_TITLES.min(table.rows() - 1)).find(names_the_ends) {
        None => is_header_of_words(table, draft)?.then_some(0),
        named => named,
    };
    Ok(row.map(|row| table.line(row)))
}

/// Whether the first row is a header, in a table that has only words.
fn is_header_of_words(table: &Table, draft: &Draft<'_>) -> Result<bool, Error> {
    let first: Vec<_> = (0..table.width()).map(|column| table.text(0, column)).collect();
    let below = || (1..table.rows()).flat_map(|row| (0..first.len()).map(move |column| table.text(row, column)));
    let is_word = |cell: &&str| cell.contains(char::is_alphabetic) && Quantity::of(cell).is_none();
    if table.rows() < 2
        || !first.iter().all(is_word)
        || below().any(|cell| first.iter().take(2).any(|end| *end == cell))
    {
        return Ok(false);
    }
    // So the row is a header, or a link that touches no other. Nodes tend to be named alike.
    let below_is = |has: &dyn Fn(&str) -> bool| {
        below().all(|cell| has(cell) == has(table.text(1, 0))).then(|| has(table.text(1, 0)))
    };
    let traits: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name.chars().count() <= 2, &|name| name.contains(|c: char| c.is_ascii_digit()), &|name| {
            name.contains(char::is_lowercase)
        }];
    let stands_out =
        traits.iter().any(|has| below_is(has).is_some_and(|usual| first.iter().all(|cell| has(cell) != usual)));
    // `Station A,Station B` is a header, unless the nodes are called `Station C` too.
    let stem =
        |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).split([' ', '_']).next().map(str::to_owned);
    let is_named_as_nodes = below().any(|cell| stem(cell) == stem(first[0]));
    let names_a_pair = named_pairs(&first).iter().any(|pair| first[pair.columns[0]].chars().count() > 1);
    let is_letters = first.iter().copied().chain(below()).all(|cell| cell.chars().count() == 1);
    if is_named_as_nodes || is_letters && first[..2] != ["u", "v"] {
        Ok(false)
    } else if stands_out || names_a_pair || is_letters {
        Ok(true)
    } else {
        let [from, to] = [first[0], first[1]].map(excerpt);
        let line = table.line(0);
        let cause = format!("{from} and {to} are in no other row, so this is a header or a link that touches no other");
        Err(draft.error(line, format!("{cause}; give --header-line {line} or --header-line none")))
    }
}

/// The lines of a list that begins with its numbers of nodes and of links, on one line or on two.
pub fn size_lines(text: &str, draft: &Draft<'_>) -> Result<Option<RangeInclusive<usize>>, Error> {
    let mut lines = content_lines(text, COMMENTS);
    let Some((first, Some(mut size))) = lines.next().map(|(line, text)| (line, whole_numbers(text))) else {
        return Ok(None);
    };
    let mut last = first;
    if size.len() == 1
        && let Some((line, text)) = lines.clone().next()
        && let Some(&[links]) = whole_numbers(text).as_deref()
    {
        size.push(links);
        last = line;
        lines.next();
    }
    let cells = |line| str::split(line, [' ', '\t', ',', ';']).filter(|cell| !cell.is_empty());
    let width = lines.clone().next().map_or(0, |(_, line)| cells(line).count());
    let rows = lines.clone().count();
    let ends = || lines.clone().flat_map(|(_, line)| cells(line).take(2)).map(|end| end.parse::<usize>().ok());
    let nodes = match size[..] {
        _ if width < 2 => return Ok(None),
        [_] => return Ok(Some(first..=last)),
        [nodes, links, ..] if links == rows && (size.len() != width || last != first || width == 2) => nodes,
        // A Matrix Market file without its banner.
        [nodes, columns, links] if nodes == columns && links == rows => nodes,
        _ => return Ok(None),
    };
    if size.len() != width || last != first {
        return Ok(Some(first..=last));
    }
    // The line is shaped like a link. As a size, it has room for every node, and little more.
    let largest = ends().try_fold(0, |largest, end| Some(end?.max(largest)));
    let is_node = |number: usize| ends().any(|end| end == Some(number));
    if largest.is_none_or(|largest| nodes < largest || nodes > largest.saturating_add(1)) {
        Ok(None)
    } else if rows > 3 && !is_node(rows) || nodes == size[1] && width == 3 {
        Ok(Some(first..=last))
    } else {
        let cause = "this is a link, or else the numbers of nodes and links";
        Err(draft.error(first, format!("{cause}; give --keep-lines {first} or --skip-lines {first}")))
    }
}
