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
pub enum Way {
    Both,
    /// From the first end to the second.
    Forward,
    Backward,
}

impl Way {
    pub fn directed_if(is_directed: bool) -> Way {
        if is_directed { Way::Forward } else { Way::Both }
    }

    /// A line with no arrow can be taken both ways, as one with two can.
    pub fn of_arrows(at_source: bool, at_target: bool) -> Way {
        match (at_source, at_target) {
            (false, true) => Way::Forward,
            (true, false) => Way::Backward,
            _ => Way::Both,
        }
    }

    /// A word or an arrow that states a direction, whatever its column is called.
    pub fn stated_by(text: &str) -> Option<Way> {
        const LONGEST: usize = 20;
        match text {
            "->" | "-->" | "=>" | "→" => Some(Way::Forward),
            "<-" | "<--" | "←" => Some(Way::Backward),
            "<->" | "<-->" | "<=>" | "↔" => Some(Way::Both),
            _ if text.len() > LONGEST || !text.starts_with(char::is_alphabetic) => None,
            _ => match plain(text).trim_end_matches("only") {
                "directed" | "oneway" | "unidirectional" => Some(Way::Forward),
                "undirected" | "twoway" | "bidirectional" | "bidirected" | "bothways" => Some(Way::Both),
                _ => None,
            },
        }
    }

    /// As [`Way::stated_by`], with the words that mean a direction only in a column of directions.
    pub fn meant_by(text: &str) -> Option<Way> {
        Way::stated_by(text).or_else(|| match text.to_lowercase().as_str() {
            "forward" | "forwards" | "ft" | ">" => Some(Way::Forward),
            "backward" | "backwards" | "reverse" | "tf" | "<" => Some(Way::Backward),
            "both" | "mutual" | "alternating" | "reversible" | "--" | "<>" => Some(Way::Both),
            _ => None,
        })
    }
}

/// What a file says of all its links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Statement {
    #[default]
    None,
    Directed,
    Undirected,
    /// Its comments say both, by this line.
    Both(usize),
}

impl Statement {
    pub fn directed_if(is_directed: bool) -> Statement {
        if is_directed { Statement::Directed } else { Statement::Undirected }
    }

    /// What the comments, titles and notes around an edge list say, as in SNAP's `# Directed graph` and KONECT's `% asym`.
    pub fn in_prose<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Statement {
        let mut found = Statement::None;
        for (line, text) in lines {
            let text = text.to_lowercase().replace("one way", "oneway").replace("two way", "twoway").replace('-', "");
            let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            for (index, word) in words.iter().enumerate() {
                let before = index.checked_sub(1).map(|before| words[before]);
                let after = words.get(index + 1).copied();
                let way = match *word {
                    "directed" if after == Some("by") => continue,
                    "digraph" | "multidigraph" | "asym" => Way::Forward,
                    "nondirected" | "sym" => Way::Both,
                    _ => match Way::stated_by(word) {
                        Some(way) => way,
                        None => continue,
                    },
                };
                let is_denied =
                    matches!(before, Some("not" | "non" | "no")) || matches!(after, Some("false" | "no" | "0"));
                let said = Statement::directed_if((way == Way::Forward) != is_denied);
                if found != Statement::None && found != said {
                    return Statement::Both(line);
                }
                found = said;
            }
        }
        found
    }
}

/// What a column's name says of its values, from the clearest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Question {
    IsOneWay,
    IsTwoWay,
    IsDirected,
    /// The name does not say, but some values do.
    Unnamed,
    /// The values may also be bearings, or a bus's.
    WhichWay,
}

impl Question {
    fn in_name(name: &str) -> Option<Question> {
        let name = plain(name);
        match name.strip_prefix("is").unwrap_or(&name) {
            "oneway" | "onewaystreet" | "unidirectional" => Some(Question::IsOneWay),
            "twoway" | "bothways" | "bothdirections" | "bidirectional" | "bidirected" | "undirected" | "symmetric" => {
                Some(Question::IsTwoWay)
            }
            "directed" | "directional" => Some(Question::IsDirected),
            "direction" | "dir" | "directionality" | "traveldirection" => Some(Question::WhichWay),
            _ => None,
        }
    }

    fn of(column: &Column, draft: &Draft<'_>) -> Option<Question> {
        let values = || column.values(draft.links.len()).map(|(value, _)| value);
        match Question::in_name(&column.name) {
            // Beside the file's own statement, this is a direction only if it clearly reads as one.
            Some(Question::WhichWay) if draft.statement != Statement::None => {
                let has_words = values().any(|value| Way::meant_by(value).is_some());
                let has_codes = draft.statement == Statement::Undirected
                    && values().all(|value| Question::WhichWay.answer(value).is_some());
                (has_words || has_codes).then_some(Question::WhichWay)
            }
            Some(question) => values().next().map(|_| question),
            None => values().any(|value| Way::stated_by(value).is_some()).then_some(Question::Unnamed),
        }
    }

    fn answer(self, text: &str) -> Option<Way> {
        if let Some(way) = Way::meant_by(text) {
            return Some(way);
        }
        let text = without_zero_fraction(text).to_lowercase();
        match (self, text.as_str()) {
            (Question::Unnamed, _) => None,
            (Question::WhichWay, "1" | "d") => Some(Way::Forward),
            (Question::WhichWay, "0" | "u") | (Question::WhichWay | Question::IsOneWay, "b") => Some(Way::Both),
            (Question::WhichWay | Question::IsOneWay, "-1") => Some(Way::Backward),
            (Question::WhichWay, _) => None,
            _ => truth_of(&text).map(|is_so| Way::directed_if(is_so != (self == Question::IsTwoWay))),
        }
    }

    /// What an empty cell means, where that is not left to the file.
    fn unanswered(self, column: &Column) -> Option<Way> {
        match (self, &column.cells) {
            (Question::IsTwoWay, _) => Some(Way::Forward),
            (Question::IsOneWay, Cells::OfTable(..)) => Some(Way::Both),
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
    Question::in_name(name).is_some()
}

/// A way for each link. `is_directed` is the user's word, which overrules the file's.
pub fn ways(draft: &Draft<'_>, costs: &[f64], is_directed: Option<bool>) -> Result<Vec<Way>, Error> {
    let questions = draft.columns.iter().filter_map(|column| Some((Question::of(column, draft)?, column)));
    let asked = questions.min_by_key(|(question, _)| *question);
    let is_left_to_file = asked.is_none() && is_directed.is_none();
    let usual = match draft.statement {
        Statement::None if is_left_to_file => unstated_way(draft, costs)?,
        Statement::Both(line) if is_left_to_file => {
            return Err(draft.error(line, format!("the comments speak of one-way and of two-way links; {SETTLE}")));
        }
        statement => Way::directed_if(statement == Statement::Directed),
    };
    // OSMnx lists a two-way street once in each direction, and each has its own cost.
    let arcs: HashSet<_> = match asked {
        Some(_) if usual == Way::Forward => draft.links.iter().map(|link| link.ends).collect(),
        _ => HashSet::new(),
    };
    let answer_of = |index: usize| {
        let Some((question, column)) = asked else { return Ok(None) };
        let Some(text) = column.get(index) else { return Ok(question.unanswered(column)) };
        match question.answer(text) {
            None if question != Question::Unnamed && is_directed.is_none() => {
                let [text, name] = [text, &column.name].map(excerpt);
                Err(draft.error_at_link(index, format!("has {text} for its {name}, which is no direction; {SETTLE}")))
            }
            answer => Ok(answer),
        }
    };
    let way_of = |index: usize| {
        let link = &draft.links[index];
        let is_mirrored = || arcs.contains(&[link.ends[1], link.ends[0]]);
        let answer = answer_of(index)?.filter(|way| *way != Way::Both || !is_mirrored());
        Ok(match (is_directed, answer.or(link.way).unwrap_or(usual)) {
            (Some(false), _) => Way::Both,
            (Some(true), Way::Both) => Way::Forward,
            (_, way) => way,
        })
    };
    (0..draft.links.len()).map(way_of).collect()
}

const SETTLE: &str = "give --directed or --undirected";

/// A list that states nothing is two-way, unless it gives the two directions of its links rows of their own.
fn unstated_way(draft: &Draft<'_>, costs: &[f64]) -> Result<Way, Error> {
    let is_no_loop = |index: &usize| draft.links[*index].ends[0] != draft.links[*index].ends[1];
    let links = || (0..draft.links.len()).filter(is_no_loop);
    let mut cheapest = HashMap::with_capacity(costs.len());
    for index in links() {
        let least = cheapest.entry(draft.links[index].ends).or_insert(costs[index]);
        *least = costs[index].min(*least);
    }
    let (mut mirrored, mut differing, mut single) = (0, None, None);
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
        (Some(_), None) => Ok(Way::Forward),
        (Some(index), Some(_)) => {
            Err(draft.error_at_link(index, format!("is also listed the other way, at another cost; {SETTLE}")))
        }
        (None, Some(index)) if mirrored >= MANY_MIRRORED.max(costs.len() / 2) => {
            Err(draft
                .error_at_link(index, format!("is listed one way only, though most are listed both ways; {SETTLE}")))
        }
        (None, _) => Ok(Way::Both),
    }
}
