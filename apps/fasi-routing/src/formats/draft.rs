//! A network as its file gives it, before names are looked up and a cost is chosen.

use super::{Cost, Reader};
use crate::network::{MOST_LINKS, MOST_NODES, fault_of};
use crate::{Link, Network, Node};
use fasi_core::Error;
use fasi_core::geo::great_circle_km;
use fasi_table::excerpt;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;

const USUAL_COSTS: [&str; 8] = ["cost", "weight", "length", "distance", "dist", "km", "metric", "value"];

#[derive(Default)]
pub struct Attributes(pub Vec<(String, String)>);

impl Attributes {
    pub fn add(&mut self, name: &str, value: &str) {
        self.0.push((name.to_owned(), value.trim().to_owned()));
    }

    /// Capitals count only if that decides it.
    pub fn get(&self, name: &str) -> Option<&str> {
        let find = |is_same: fn(&str, &str) -> bool| self.0.iter().find(|(known, _)| is_same(known, name));
        find(str::eq)
            .or_else(|| find(str::eq_ignore_ascii_case))
            .map(|(_, value)| value.as_str())
            .filter(|value| !value.is_empty())
    }

    /// Whether a link says of itself that it is one-way. Gephi has a `type` for that.
    pub fn direction(&self) -> Option<bool> {
        let stated = self.get("directed").map(|text| ["1", "true", "yes"].contains(&text.to_lowercase().as_str()));
        stated.or(self.get("type").is_some_and(|kind| kind.eq_ignore_ascii_case("directed")).then_some(true))
    }

    fn pair(&self, names: [&[&str]; 2]) -> Option<[f64; 2]> {
        let number = |names: &[&str]| {
            names.iter().find_map(|name| self.get(name))?.parse().ok().filter(|x: &f64| x.abs() < 1e100)
        };
        Some([number(names[0])?, number(names[1])?])
    }
}

pub struct DraftLink {
    pub ends: [String; 2],
    pub is_directed: bool,
    pub attributes: Attributes,
    pub line: usize,
}

#[derive(Default)]
pub struct Draft<'a> {
    pub file: &'a str,
    pub warnings: Vec<String>,
    /// An edge list's columns of numbers.
    pub measures: Vec<String>,
    /// Whether the format has no way to say that links are one-way.
    pub is_direction_unknown: bool,
    nodes: Vec<Node>,
    numbers: HashMap<String, usize>,
    off_the_globe: Vec<usize>,
    links: Vec<DraftLink>,
}

impl<'a> Draft<'a> {
    pub fn new(file: &'a str) -> Self {
        Draft { file, ..Draft::default() }
    }

    pub fn error(&self, line: usize, cause: impl Display) -> Error {
        Error::input(format!("{}:{line}: {cause}", self.file))
    }

    pub fn has_node(&self, id: &str) -> bool {
        self.numbers.contains_key(id)
    }

    pub fn add_node(&mut self, id: &str, attributes: &Attributes, line: usize) -> Result<(), Error> {
        if self.numbers.insert(id.to_owned(), self.nodes.len()).is_some() {
            return Err(self.error(line, format!("there is already a node with the id {}", excerpt(id))));
        }
        if self.nodes.len() == MOST_NODES {
            return Err(self.error(line, format!("the limit is {MOST_NODES} nodes")));
        }
        let degrees = attributes.pair([&["longitude", "lon", "lng", "long"], &["latitude", "lat"]]);
        if !degrees.is_some_and(|[east, north]| east.abs() <= 360.0 && north.abs() <= 90.0) {
            self.off_the_globe.push(self.nodes.len());
        }
        let label = attributes.get("label").or(attributes.get("name")).map(String::from);
        self.nodes.push(Node::new(id.to_owned(), label, degrees.or(attributes.pair([&["x"], &["y"]]))));
        Ok(())
    }

    pub fn add_link(&mut self, link: DraftLink) -> Result<(), Error> {
        if self.links.len() == MOST_LINKS {
            return Err(self.error(link.line, format!("the limit is {MOST_LINKS} links")));
        }
        self.links.push(link);
        Ok(())
    }

    fn has_attribute(&self, name: &str) -> bool {
        self.links.iter().any(|link| link.attributes.get(name).is_some())
    }

    fn usual_cost(&mut self) -> Cost {
        let named = USUAL_COSTS.into_iter().find(|name| self.has_attribute(name)).map(String::from).or(self
            .measures
            .first()
            .filter(|_| self.measures.len() == 1)
            .cloned());
        match (&self.off_the_globe[..], named) {
            ([], _) => Cost::Kilometres,
            (_, Some(name)) => Cost::Attribute(name),
            (unplaced, None) => {
                if unplaced.len() < self.nodes.len() {
                    self.warnings.push(format!("{}: {}, so the cost is hops", self.file, self.unplaced()));
                } else if let [first, second, ..] = &self.measures[..] {
                    let (file, first, second) = (self.file, excerpt(first), excerpt(second));
                    self.warnings.push(format!(
                        "{file}: {first} or {second} could be the cost; until one is chosen, it is hops"
                    ));
                }
                Cost::Hops
            }
        }
    }

    fn unplaced(&self) -> String {
        let first = &self.nodes[self.off_the_globe[0]];
        let name = excerpt(first.label.as_ref().unwrap_or(&first.id));
        match self.off_the_globe.len() - 1 {
            0 => format!("node {name} has no latitude and longitude"),
            more => format!("node {name} and {more} more have no latitude and longitude"),
        }
    }

    fn check_cost(&self, cost: &Cost) -> Result<(), String> {
        match cost {
            Cost::Kilometres if !self.off_the_globe.is_empty() => {
                Err(format!("{}; choose another cost", self.unplaced()))
            }
            Cost::Attribute(name) if !self.has_attribute(name) => {
                let known: BTreeSet<_> = self
                    .links
                    .iter()
                    .flat_map(|link| &link.attributes.0)
                    .filter(|(_, value)| value.parse::<f64>().is_ok())
                    .map(|(name, _)| name)
                    .collect();
                let known: String = known.into_iter().take(30).map(|name| format!(", {}", excerpt(name))).collect();
                Err(format!("no link has a value for {}; the costs could be `hops`{known}", excerpt(name)))
            }
            _ => Ok(()),
        }
    }

    fn link(&self, link: &DraftLink, cost: &Cost, reader: &Reader) -> Result<Link, Error> {
        let number = |id: &String| {
            self.numbers.get(id).copied().ok_or_else(|| {
                self.error(link.line, format!("a link names the node {}, which is not in the file", excerpt(id)))
            })
        };
        let (from, to) = (number(&link.ends[0])?, number(&link.ends[1])?);
        let refuse = |cause: String| {
            let [from, to] =
                [from, to].map(|node| excerpt(self.nodes[node].label.as_ref().unwrap_or(&self.nodes[node].id)));
            self.error(link.line, format!("the link from {from} to {to} {cause}"))
        };
        let cost = match cost {
            Cost::Hops => 1.0,
            Cost::Kilometres => great_circle_km(
                [from, to].map(|node| self.nodes[node].layout.map(|[east, north]| [north, east]).unwrap_or_default()),
            ),
            Cost::Attribute(name) => {
                let text = link.attributes.get(name).ok_or_else(|| refuse(format!("has no {}", excerpt(name))))?;
                text.parse().map_err(|_| {
                    refuse(format!("has {} for its {}, which is not a number", excerpt(text), excerpt(name)))
                })?
            }
        };
        let is_directed = reader.is_directed.unwrap_or(link.is_directed);
        fault_of(cost).map_or(Ok(Link { is_directed, ..Link::between(from, to, cost) }), |fault| Err(refuse(fault)))
    }

    pub fn into_network(mut self, reader: &Reader) -> Result<Network, Error> {
        let file = self.file;
        let in_file = |cause: &dyn Display| Error::input(format!("{file}: {cause}"));
        let cost = match reader.cost.clone() {
            Some(Cost::Kilometres) if !self.off_the_globe.is_empty() && self.has_attribute("km") => {
                Cost::Attribute("km".to_owned())
            }
            cost => cost.unwrap_or_else(|| self.usual_cost()),
        };
        self.check_cost(&cost).map_err(|cause| in_file(&cause))?;
        let links = self.links.iter().map(|link| self.link(link, &cost, reader)).collect::<Result<Vec<_>, _>>()?;
        if self.is_direction_unknown && reader.is_directed.is_none() {
            let costs: HashMap<_, _> = links.iter().map(|link| ([link.from, link.to], link.cost)).collect();
            let differs = |link: &Link| {
                link.from != link.to && costs.get(&[link.to, link.from]).is_some_and(|back| *back != link.cost)
            };
            let cause = "this link is also listed the other way, at another cost; both were taken as two-way, so say if they are directed";
            self.warnings.extend(
                links.iter().position(differs).map(|index| self.error(self.links[index].line, cause).to_string()),
            );
        }
        Ok(Network {
            warnings: self.warnings,
            ..Network::of(self.nodes, links, cost).map_err(|error| in_file(&error))?
        })
    }
}
