//! A network as its file gives it, before its links have a cost and a direction.

use super::column::{Cells, Column, SparseValues};
use super::cost::{CostCandidates, Source};
use super::direction::{self, DeclaredDirection, LinkDirection};
use super::words::{count, listed};
use crate::network::{MOST_LINKS, MOST_NODES, fault_of};
use crate::{Cost, Link, Network, Node};
use fasi_core::Error;
use fasi_table::excerpt;
use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;

/// The named values of one node or link.
#[derive(Default)]
pub struct Attributes<'a>(pub Vec<(&'a str, Cow<'a, str>)>);

impl<'a> Attributes<'a> {
    pub fn add(&mut self, name: &'a str, value: impl Into<Cow<'a, str>>) {
        self.0.push((name, value.into()));
    }

    /// The first that is not empty. Capitals count only if that decides it.
    pub fn get(&self, name: &str) -> Option<&str> {
        let values = |is_same: fn(&str, &str) -> bool| {
            self.0.iter().filter(move |(known, _)| is_same(known, name)).map(|(_, value)| value.trim())
        };
        values(str::eq).chain(values(str::eq_ignore_ascii_case)).find(|value| !value.is_empty())
    }

    fn pair(&self, names: [&[&str]; 2]) -> Option<[f64; 2]> {
        let number = |names: &[&str]| {
            names.iter().find_map(|name| self.get(name))?.parse().ok().filter(|x: &f64| x.abs() < 1e100)
        };
        Some([number(names[0])?, number(names[1])?])
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Attributes<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(values: I) -> Self {
        Attributes(values.into_iter().map(|(name, value)| (name, value.into())).collect())
    }
}

pub struct DraftLink {
    pub ends: [usize; 2],
    /// What the format's own syntax says of this link.
    pub way: Option<LinkDirection>,
    pub line: usize,
}

#[derive(Default)]
pub struct Draft<'a> {
    pub file: &'a str,
    pub format: &'static str,
    /// How the summary of an edge list begins.
    pub table_summary: Option<String>,
    pub warnings: Vec<String>,
    pub statement: DeclaredDirection,
    pub nodes: Vec<Node>,
    pub links: Vec<DraftLink>,
    pub columns: Vec<Column>,
    /// The column of an edge list that only counts its rows.
    pub row_counter: Option<usize>,
    node_numbers: HashMap<String, usize>,
    column_numbers: HashMap<String, usize>,
    off_the_globe: Vec<usize>,
}

impl<'a> Draft<'a> {
    pub fn new(file: &'a str) -> Self {
        Draft { file, ..Draft::default() }
    }

    pub fn error(&self, line: usize, cause: impl Display) -> Error {
        Error::input(format!("{}:{line}: {cause}", self.file))
    }

    pub fn error_in_file(&self, cause: impl Display) -> Error {
        Error::input(format!("{}: {cause}", self.file))
    }

    pub fn error_at_link(&self, link: usize, cause: impl Display) -> Error {
        let [from, to] = self.links[link].ends.map(|node| self.name_of(node));
        self.error(self.links[link].line, format!("the link from {from} to {to} {cause}"))
    }

    /// For a line that does not follow the format.
    pub fn misfit(&self, line: usize, text: &str) -> Error {
        self.error(line, format!("{} is not as {} has it", excerpt(text), self.format))
    }

    fn name_of(&self, node: usize) -> String {
        excerpt(self.nodes[node].label.as_ref().unwrap_or(&self.nodes[node].id))
    }

    pub fn add_node(&mut self, id: &str, attributes: &Attributes<'_>, line: usize) -> Result<usize, Error> {
        let node = self.nodes.len();
        if self.node_numbers.insert(id.to_owned(), node).is_some() {
            return Err(self.error(line, format!("there is already a node with the id {}", excerpt(id))));
        }
        if node == MOST_NODES {
            return Err(self.error(line, format!("the limit is {MOST_NODES} nodes")));
        }
        let degrees = attributes.pair([&["longitude", "lon", "lng", "long"], &["latitude", "lat"]]);
        if !degrees.is_some_and(|[east, north]| east.abs() <= 360.0 && north.abs() <= 90.0) {
            self.off_the_globe.push(node);
        }
        let label = attributes.get("label").or(attributes.get("name")).map(String::from);
        self.nodes.push(Node::new(id.to_owned(), label, degrees.or(attributes.pair([&["x"], &["y"]]))));
        Ok(node)
    }

    /// Adds the nodes 1 to `last`, in formats that only count them.
    pub fn add_numbered_nodes(&mut self, last: usize, line: usize) -> Result<(), Error> {
        if last > MOST_NODES {
            return Err(self.error(line, format!("the limit is {MOST_NODES} nodes")));
        }
        (1..=last).try_for_each(|id| self.add_node(&id.to_string(), &Attributes::default(), line).map(drop))
    }

    /// A node that the file has listed.
    pub fn node(&self, id: &str, line: usize) -> Result<usize, Error> {
        let missing = || self.error(line, format!("this names the node {}, which is not in the file", excerpt(id)));
        self.node_numbers.get(id).copied().ok_or_else(missing)
    }

    /// A node that exists because a link names it.
    pub fn node_or_new(&mut self, id: &str, line: usize) -> Result<usize, Error> {
        match self.node_numbers.get(id) {
            Some(node) => Ok(*node),
            None => self.add_node(id, &Attributes::default(), line),
        }
    }

    pub fn add_link(&mut self, link: DraftLink) -> Result<(), Error> {
        if self.links.len() == MOST_LINKS {
            return Err(self.error(link.line, format!("the limit is {MOST_LINKS} links")));
        }
        self.links.push(link);
        Ok(())
    }

    /// Adds a link between nodes that the file has listed.
    pub fn connect(&mut self, [from, to]: [&str; 2], way: Option<LinkDirection>, line: usize) -> Result<(), Error> {
        let ends = [self.node(from, line)?, self.node(to, line)?];
        self.add_link(DraftLink { ends, way, line })
    }

    /// Gives values to the link that was added last.
    pub fn describe_link<'v>(&mut self, values: impl IntoIterator<Item = (&'v str, impl AsRef<str>)>) {
        let link = self.links.len() - 1;
        for (name, value) in values {
            self.attribute(name).push(link, value.as_ref().trim());
        }
    }

    /// The links' attribute of this name.
    pub fn attribute(&mut self, name: &str) -> &mut SparseValues {
        let index = self.column_numbers.get(name).copied().unwrap_or_else(|| {
            self.column_numbers.insert(name.to_owned(), self.columns.len());
            self.columns.push(Column { name: name.to_owned(), cells: Cells::SparseValues(SparseValues::default()) });
            self.columns.len() - 1
        });
        match &mut self.columns[index].cells {
            Cells::SparseValues(listed) => listed,
            Cells::OfTable(..) => unreachable!("a table's columns are not numbered by name"),
        }
    }

    /// Refuses a file that has fewer links than it announces.
    pub fn expect_links(&self, announced: usize, line: usize) -> Result<(), Error> {
        if self.links.len() < announced {
            let cause =
                format!("this announces {}, but the file ends after {}", count(announced, "link"), self.links.len());
            return Err(self.error(line, cause));
        }
        Ok(())
    }

    /// Why kilometres cannot be the cost, if they cannot.
    pub fn unplaced(&self) -> Option<String> {
        let name = self.name_of(*self.off_the_globe.first()?);
        Some(match self.off_the_globe.len() - 1 {
            0 => format!("node {name} has no latitude and longitude"),
            more => format!("node {name} and {more} more have no latitude and longitude"),
        })
    }

    /// The same, only if other nodes do have coordinates.
    pub fn unplaced_among_placed(&self) -> Option<String> {
        self.unplaced().filter(|_| self.off_the_globe.len() < self.nodes.len())
    }

    pub fn into_network(mut self, cost: Option<&Cost>, is_directed: Option<bool>) -> Result<Network, Error> {
        let choices = CostCandidates::of(&self);
        let (source, passed_over) = match cost {
            Some(cost) => (choices.find(cost)?, None),
            None => choices.usual()?,
        };
        let links = self.finished_links(source, is_directed)?;
        let others = if cost.is_none() { choices.besides(source) } else { Vec::new() };
        let cost = source.cost();
        let summary = self.summary(&links, source, &others);
        self.warnings.extend(passed_over.map(|cause| format!("{}: {cause}, so the cost is hops", self.file)));
        let nodes = std::mem::take(&mut self.nodes);
        let network = Network::of(nodes, links, cost).map_err(|error| self.error_in_file(error))?;
        Ok(Network { summary: Some(summary), warnings: self.warnings, ..network })
    }

    fn finished_links(&self, source: Source<'_>, is_directed: Option<bool>) -> Result<Vec<Link>, Error> {
        let costs = source.values(self)?;
        let link = |index: usize, way: LinkDirection, cost: f64| {
            let [from, to] = self.links[index].ends;
            match (fault_of(cost), way) {
                (Some(fault), _) => Err(self.error_at_link(index, fault)),
                (None, LinkDirection::Both) => Ok(Link::between(from, to, cost)),
                (None, LinkDirection::Forward) => Ok(Link::directed(from, to, cost)),
                (None, LinkDirection::Backward) => Ok(Link::directed(to, from, cost)),
            }
        };
        let indices = 0..self.links.len();
        // pgRouting has a cost for each direction, and closes one with a negative cost.
        let with_reverse = |forward| Some([forward, Source::reverse(forward, self)?]);
        let both = with_reverse(source).or_else(|| with_reverse(Source::named("cost", self)?));
        if let Some([forward, backward]) = both.filter(|_| is_directed != Some(false)) {
            let directions = [
                (LinkDirection::Forward, forward.values(self)?, costs),
                (LinkDirection::Backward, backward.values(self)?, source.reverse(self).unwrap_or(source).values(self)?),
            ];
            let open = |index: usize| {
                let open = directions.iter().filter(move |(_, signs, _)| signs[index] >= 0.0);
                open.map(move |(way, _, costs)| link(index, *way, costs[index]))
            };
            return indices.flat_map(open).collect();
        }
        let ways = direction::ways(self, &costs, is_directed)?;
        indices.map(|index| link(index, ways[index], costs[index])).collect()
    }

    fn summary(&self, links: &[Link], source: Source<'_>, others: &[&str]) -> String {
        let start = self.table_summary.clone().unwrap_or_else(|| format!("{}: read {}", self.file, self.format));
        let links = match links.iter().filter(|link| link.is_directed).count() {
            0 => count(links.len(), "two-way link"),
            all if all == links.len() => count(all, "one-way link"),
            some => format!("{} ({some} one-way)", count(links.len(), "link")),
        };
        let cost = match source.cost() {
            Cost::Kilometres => "km between the nodes' coordinates".to_owned(),
            Cost::Hops => "hops".to_owned(),
            Cost::Attribute(name) if source.is_in_seconds() => format!("{} in seconds", excerpt(&name)),
            Cost::Attribute(name) => excerpt(&name),
        };
        let others = if others.is_empty() {
            String::new()
        } else {
            format!(", and --cost could make it {}", listed(others, "or"))
        };
        format!("{start}; {} and {links}; the cost is {cost}{others}", count(self.nodes.len(), "node"))
    }
}
