//! Which way each link can be taken, from wherever the file states it.

use super::column::{Cells, Column};
use super::draft::Draft;
use super::words::plain;
use fasi_core::Error;
use fasi_table::{excerpt, without_zero_fraction};
use std::collections::{HashMap, HashSet};

/// So many links that are listed both ways are no accident.
const MANY_MIRRORED: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkDirection {
    Both,
    /// From the first end to the second.
    Forward,
    Backward,
}

impl LinkDirection {
    pub fn directed_if(is_directed: bool) -> LinkDirection {
        if is_directed { LinkDirection::Forward } else { LinkDirection::Both }
    }

    /// A line with no arrow can be taken both ways, as one with two can.
    pub fn of_arrows(at_source: bool, at_target: bool) -> LinkDirection {
        match (at_source, at_target) {
            (false, true) => LinkDirection::Forward,
            (true, false) => LinkDirection::Backward,
            _ => LinkDirection::Both,
        }
    }

    /// A word or an arrow that states a direction, whatever its column is called.
    pub fn stated_by(text: &str) -> Option<LinkDirection> {
        const LONGEST: usize = 20;
        match text {
            "->" | "-->" | "=>" | "→" => Some(LinkDirection::Forward),
            "<-" | "<--" | "←" => Some(LinkDirection::Backward),
            "<->" | "<-->" | "<=>" | "↔" => Some(LinkDirection::Both),
            _ if text.len() > LONGEST || !text.starts_with(char::is_alphabetic) => None,
            _ => match plain(text).trim_end_matches("only") {
                "directed" | "oneway" | "unidirectional" => Some(LinkDirection::Forward),
                "undirected" | "twoway" | "bidirectional" | "bidirected" | "bothways" => Some(LinkDirection::Both),
                _ => None,
            },
        }
    }

    /// As [`LinkDirection::stated_by`], with the words that mean a direction only in a column of directions.
    pub fn meant_by(text: &str) -> Option<LinkDirection> {
        LinkDirection::stated_by(text).or_else(|| match text.to_lowercase().as_str() {
            "forward" | "forwards" | "ft" | ">" => Some(LinkDirection::Forward),
            "backward" | "backwards" | "reverse" | "tf" | "<" => Some(LinkDirection::Backward),
            "both" | "mutual" | "alternating" | "reversible" | "--" | "<>" => Some(LinkDirection::Both),
            _ => None,
        })
    }
}

/// What a file says of all its links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeclaredDirection {
    #[default]
    None,
    Directed,
    Undirected,
    /// Its comments say both, by this line.
    Both(usize),
}

impl DeclaredDirection {
    pub fn directed_if(is_directed: bool) -> DeclaredDirection {
        if is_directed { DeclaredDirection::Directed } else { DeclaredDirection::Undirected }
    }

    /// What the comments, titles and notes around an edge list say, as in SNAP's `# Directed graph` and KONECT's `% asym`.
    pub fn in_prose<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> DeclaredDirection {
        let mut found = DeclaredDirection::None;
        for (line, text) in lines {
            let text = text.to_lowercase().replace("one way", "oneway").replace("two way", "twoway").replace('-', "");
            let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            for (index, word) in words.iter().enumerate() {
                let before = index.checked_sub(1).map(|before| words[before]);
                let after = words.get(index + 1).copied();
                let way = match *word {
                    "directed" if after == Some("by") => continue,
                    "digraph" | "multidigraph" | "asym" => LinkDirection::Forward,
                    "nondirected" | "sym" => LinkDirection::Both,
                    _ => match LinkDirection::stated_by(word) {
                        Some(way) => way,
                        None => continue,
                    },
                };
                let is_denied =
                    matches!(before, Some("not" | "non" | "no")) || matches!(after, Some("false" | "no" | "0"));
                let said = DeclaredDirection::directed_if((way == LinkDirection::Forward) != is_denied);
                if found != DeclaredDirection::None && found != said {
                    return DeclaredDirection::Both(line);
                }
                found = said;
            }
        }
        found
    }
}

/// What a column's name says of its values, from the clearest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ColumnMeaning {
    IsOneWay,
    IsTwoWay,
    IsDirected,
    /// The name does not say, but some values do.
    Unnamed,
    /// The values may also be bearings, or a bus's.
    WhichWay,
}

impl ColumnMeaning {
    fn in_name(name: &str) -> Option<ColumnMeaning> {
        let name = plain(name);
        match name.strip_prefix("is").unwrap_or(&name) {
            "oneway" | "onewaystreet" | "unidirectional" => Some(ColumnMeaning::IsOneWay),
            "twoway" | "bothways" | "bothdirections" | "bidirectional" | "bidirected" | "undirected" | "symmetric" => {
                Some(ColumnMeaning::IsTwoWay)
            }
            "directed" | "directional" => Some(ColumnMeaning::IsDirected),
            "direction" | "dir" | "directionality" | "traveldirection" => Some(ColumnMeaning::WhichWay),
            _ => None,
        }
    }

    fn of(column: &Column, draft: &Draft<'_>) -> Option<ColumnMeaning> {
        let values = || column.values(draft.links.len()).map(|(value, _)| value);
        match ColumnMeaning::in_name(&column.name) {
            // Beside the file's own statement, this is a direction only if it clearly reads as one.
            Some(ColumnMeaning::WhichWay) if draft.statement != DeclaredDirection::None => {
                let has_words = values().any(|value| LinkDirection::meant_by(value).is_some());
                let has_codes = draft.statement == DeclaredDirection::Undirected
                    && values().all(|value| ColumnMeaning::WhichWay.answer(value).is_some());
                (has_words || has_codes).then_some(ColumnMeaning::WhichWay)
            }
            Some(question) => values().next().map(|_| question),
            None => values().any(|value| LinkDirection::stated_by(value).is_some()).then_some(ColumnMeaning::Unnamed),
        }
    }

    fn answer(self, text: &str) -> Option<LinkDirection> {
        if let Some(way) = LinkDirection::meant_by(text) {
            return Some(way);
        }
        let text = without_zero_fraction(text).to_lowercase();
        match (self, text.as_str()) {
            (ColumnMeaning::Unnamed, _) => None,
            (ColumnMeaning::WhichWay, "1" | "d") => Some(LinkDirection::Forward),
            (ColumnMeaning::WhichWay, "0" | "u") | (ColumnMeaning::WhichWay | ColumnMeaning::IsOneWay, "b") => {
                Some(LinkDirection::Both)
            }
            (ColumnMeaning::WhichWay | ColumnMeaning::IsOneWay, "-1") => Some(LinkDirection::Backward),
            (ColumnMeaning::WhichWay, _) => None,
            _ => truth_of(&text).map(|is_so| LinkDirection::directed_if(is_so != (self == ColumnMeaning::IsTwoWay))),
        }
    }

    /// What an empty cell means, where that is not left to the file.
    fn unanswered(self, column: &Column) -> Option<LinkDirection> {
        match (self, &column.cells) {
            (ColumnMeaning::IsTwoWay, _) => Some(LinkDirection::Forward),
            (ColumnMeaning::IsOneWay, Cells::OfTable(..)) => Some(LinkDirection::Both),
            _ => None,
        }
    }
}

/// Yes or no, also as spreadsheets write them in other languages.
pub fn truth_of(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "1" | "true" | "t" | "yes" | "y" | "x" | "ja" | "oui" | "si" | "sí" | "wahr" | "vrai" | "verdadero" => {
            Some(true)
        }
        "0" | "false" | "f" | "no" | "n" | "-" | "nein" | "non" | "falsch" | "faux" | "falso" => Some(false),
        _ => None,
    }
}

/// Whether a column's name says that its values are directions.
pub fn is_stated_by(name: &str) -> bool {
    ColumnMeaning::in_name(name).is_some()
}

/// A way for each link. `is_directed` is the user's word, which overrules the file's.
pub fn ways(draft: &Draft<'_>, costs: &[f64], is_directed: Option<bool>) -> Result<Vec<LinkDirection>, Error> {
    let questions = draft.columns.iter().filter_map(|column| Some((ColumnMeaning::of(column, draft)?, column)));
    let asked = questions.min_by_key(|(question, _)| *question);
    let is_left_to_file = asked.is_none() && is_directed.is_none();
    let usual = match draft.statement {
        DeclaredDirection::None if is_left_to_file => unstated_way(draft, costs)?,
        DeclaredDirection::Both(line) if is_left_to_file => {
            return Err(draft.error(line, format!("the comments speak of one-way and of two-way links; {SETTLE}")));
        }
        statement => LinkDirection::directed_if(statement == DeclaredDirection::Directed),
    };
    // OSMnx lists a two-way street once in each direction, and each has its own cost.
    let arcs: HashSet<_> = match asked {
        Some(_) if usual == LinkDirection::Forward => draft.links.iter().map(|link| link.ends).collect(),
        _ => HashSet::new(),
    };
    let answer_of = |index: usize| {
        let Some((question, column)) = asked else { return Ok(None) };
        let Some(text) = column.get(index) else { return Ok(question.unanswered(column)) };
        match question.answer(text) {
            None if question != ColumnMeaning::Unnamed && is_directed.is_none() => {
                let [text, name] = [text, &column.name].map(excerpt);
                Err(draft.error_at_link(index, format!("has {text} for its {name}, which is no direction; {SETTLE}")))
            }
            answer => Ok(answer),
        }
    };
    let way_of = |index: usize| {
        let link = &draft.links[index];
        let is_mirrored = || arcs.contains(&[link.ends[1], link.ends[0]]);
        let answer = answer_of(index)?.filter(|way| *way != LinkDirection::Both || !is_mirrored());
        Ok(match (is_directed, answer.or(link.way).unwrap_or(usual)) {
            (Some(false), _) => LinkDirection::Both,
            (Some(true), LinkDirection::Both) => LinkDirection::Forward,
            (_, way) => way,
        })
    };
    (0..draft.links.len()).map(way_of).collect()
}

const SETTLE: &str = "give --directed or --undirected";

/// A list that states nothing is two-way, unless it gives the two directions of its links rows of their own.
fn unstated_way(draft: &Draft<'_>, costs: &[f64]) -> Result<LinkDirection, Error> {
    let is_no_loop = |index: &usize| draft.links[*index].ends[0] != draft.links[*index].ends[1];
    let links = || (0..draft.links.len()).filter(is_no_loop);
    let mut cheapest = HashMap::with_capacity(costs.len());
    for index in links() {
        let least = cheapest.entry(draft.links[index].ends).or_insert(costs[index]);
        *least = costs[index].min(*least);
    }
    let mut mirrored = 0;
    let mut differing = None;
    let mut single = None;
    for index in links() {
        let [from, to] = draft.links[index].ends;
        match cheapest.get(&[to, from]) {
            None => single = single.or(Some(index)),
            Some(back) => {
                mirrored += 1;
                differing = differing.or((*back != cheapest[&[from, to]]).then_some(index));
            }
        }
    }
    match (differing, single) {
        (Some(_), None) => Ok(LinkDirection::Forward),
        (Some(index), Some(_)) => {
            Err(draft.error_at_link(index, format!("is also listed the other way, at another cost; {SETTLE}")))
        }
        (None, Some(index)) if mirrored >= MANY_MIRRORED.max(costs.len() / 2) => {
            Err(draft
                .error_at_link(index, format!("is listed one way only, though most are listed both ways; {SETTLE}")))
        }
        (None, _) => Ok(LinkDirection::Both),
    }
}
