//! SNDlib's native format, which has a line for each node and link. No crate reads it.

use super::draft::{Attributes, Draft, DraftLink};
use fasi_core::Error;
use fasi_table::excerpt;

/// The names are those of SNDlib's XML.
const LINK_NUMBERS: [&str; 4] = ["preInstalledCapacity", "preInstalledCost", "routingCost", "setupCost"];
const MODULE_NUMBERS: [&str; 2] = ["moduleCapacity", "moduleCost"];

pub fn recognises(text: &str) -> bool {
    text.trim_start().starts_with("?SNDlib")
        || text.lines().take(1000).any(|line| line.split_whitespace().eq(["NODES", "("]))
}

pub fn parse(text: &str, draft: &mut Draft<'_>) -> Result<(), Error> {
    let (mut section, mut depth, mut has_links) = (String::new(), 0, false);
    for (line, whole) in (1..).zip(text.lines()).filter(|(_, whole)| !whole.trim_start().starts_with('?')) {
        let spaced = whole.split('#').next().unwrap_or_default().replace('(', " ( ").replace(')', " ) ");
        let words: Vec<&str> = spaced.split_whitespace().collect();
        match (depth, section.as_str(), &words[..]) {
            (.., []) | (1, _, [")"]) => {}
            (0, _, [name, "(", ..]) => (section, has_links) = ((*name).to_owned(), has_links || *name == "LINKS"),
            (1, "NODES", [id]) => draft.add_node(id, &Attributes::default(), line)?,
            (1, "NODES", [id, "(", east, north, ")"])
                if [east, north].iter().all(|word| word.parse::<f64>().is_ok()) =>
            {
                draft.add_node(id, &named(["longitude", "latitude"].into_iter().zip([*east, *north])), line)?;
            }
            (1, "LINKS", [_, "(", from, to, ")", rest @ ..]) if rest.contains(&"(") == rest.contains(&")") => {
                let mut parts = rest.split(|word| ["(", ")"].contains(word)).map(|part| part.iter().copied());
                let numbers = LINK_NUMBERS.into_iter().zip(parts.next().unwrap_or_default());
                let attributes = named(numbers.chain(MODULE_NUMBERS.into_iter().zip(parts.next().unwrap_or_default())));
                draft.add_link(DraftLink {
                    ends: [from, to].map(|id| (*id).to_owned()),
                    is_directed: false,
                    attributes,
                    line,
                })?;
            }
            (..=0, ..) | (_, "NODES" | "LINKS", _) => {
                return Err(draft.error(line, format!("{} is not as SNDlib's format has it", excerpt(whole))));
            }
            _ => {}
        }
        depth += spaced.matches('(').count() as i64 - spaced.matches(')').count() as i64;
    }
    match (depth, has_links) {
        (0, true) => Ok(()),
        (0, false) => Err(draft.error(text.lines().count(), "the file ends with no LINKS section")),
        _ => Err(draft.error(text.lines().count(), format!("the file ends inside its section {}", excerpt(&section)))),
    }
}

fn named<'a>(values: impl Iterator<Item = (&'a str, &'a str)>) -> Attributes {
    Attributes(values.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
}
