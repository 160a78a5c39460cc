//! Nodes, and the links between them.

use fasi_core::Error;
use fasi_core::platform::require;
use fasi_table::excerpt;
use std::collections::{HashMap, HashSet};
use std::fmt;
use unicode_normalization::UnicodeNormalization;

pub const MOST_NODES: usize = 1_000_000;
pub const MOST_LINKS: usize = 5_000_000;
/// Sums of costs must stay finite.
const LARGEST_COST: f64 = 1e300;

/// A network. Its nodes and links are numbered from 0, in the order in which they were given.
#[derive(Clone, Debug)]
pub struct Network {
    pub(crate) nodes: Vec<Node>,
    pub(crate) links: Vec<Link>,
    pub(crate) cost: Cost,
    pub(crate) summary: Option<String>,
    pub(crate) warnings: Vec<String>,
}

/// A node, as its file describes it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// No other has the same. Without a file it is the node's number.
    pub id: String,
    /// Others may have the same.
    pub label: Option<String>,
    /// Its label, if every node has its own or this is no other's label or id. Otherwise its id.
    pub name: String,
    /// Where to draw it, across and up: its longitude and latitude, if it has those.
    pub layout: Option<[f64; 2]>,
    /// Whether routes may only begin or end here, as at the zones of a TNTP file.
    pub is_zone: bool,
}

/// A link. It may be parallel to another, or lead from a node to itself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// One end.
    pub from: usize,
    /// The other.
    pub to: usize,
    /// Zero or more.
    pub cost: f64,
    /// Whether it can be taken only from `from` to `to`.
    pub is_directed: bool,
    /// Whether no route may take it.
    pub has_failed: bool,
}

impl Link {
    /// A link that can be taken both ways.
    pub fn between(from: usize, to: usize, cost: f64) -> Link {
        Link { from, to, cost, is_directed: false, has_failed: false }
    }

    /// A link that can be taken one way.
    pub fn directed(from: usize, to: usize, cost: f64) -> Link {
        Link { is_directed: true, ..Link::between(from, to, cost) }
    }

    /// Whether it would lead from one node to the other, had it not failed.
    pub fn leads(&self, from: usize, to: usize) -> bool {
        self.ways().any(|ends| ends == [from, to])
    }

    pub(crate) fn ways(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        [[self.from, self.to], [self.to, self.from]].into_iter().take(if self.is_directed { 1 } else { 2 })
    }
}

pub fn fault_of(cost: f64) -> Option<String> {
    match cost {
        0.0..=LARGEST_COST => None,
        _ if cost < 0.0 => Some(format!("has the negative cost {cost}")),
        _ => Some(format!("has the cost {cost:e}, which is not from 0 to {LARGEST_COST:e}")),
    }
}

impl Node {
    pub(crate) fn new(id: String, label: Option<String>, layout: Option<[f64; 2]>) -> Node {
        Node { name: id.clone(), id, label, layout, is_zone: false }
    }
}

/// Gives each node its label for a name, where that cannot be taken for another node.
fn name_by_labels(nodes: &mut [Node]) {
    let labels: HashSet<_> = nodes.iter().filter_map(|node| node.label.as_deref()).collect();
    let labels_suffice = labels.len() == nodes.len();
    let mut uses = HashMap::<String, usize>::new();
    for Node { id, label, .. } in nodes.iter().filter(|_| !labels_suffice && !labels.is_empty()) {
        for text in label.iter().filter(|label| *label != id).chain([id]) {
            *uses.entry(text.clone()).or_default() += 1;
        }
    }
    for node in nodes {
        if let Some(label) = node.label.as_ref().filter(|label| labels_suffice || uses[*label] == 1) {
            node.name.clone_from(label);
        }
    }
}

impl Network {
    /// So many nodes, with these links.
    pub fn new(nodes: usize, links: impl IntoIterator<Item = Link>) -> Result<Network, Error> {
        let nodes = (0..nodes.min(MOST_NODES + 1)).map(|node| Node::new(node.to_string(), None, None));
        Network::of(
            nodes.collect(),
            links.into_iter().take(MOST_LINKS + 1).collect(),
            Cost::Attribute("cost".to_owned()),
        )
    }

    pub(crate) fn of(mut nodes: Vec<Node>, links: Vec<Link>, cost: Cost) -> Result<Network, Error> {
        require!((1..=MOST_NODES).contains(&nodes.len()), "a network must have from 1 to {MOST_NODES} nodes");
        require!(links.len() <= MOST_LINKS, "a network has at most {MOST_LINKS} links");
        for (index, Link { from, to, cost, .. }) in links.iter().enumerate() {
            require!(
                *from.max(to) < nodes.len(),
                "link {index} names node {}, but there are {}, counted from 0",
                from.max(to),
                nodes.len()
            );
            require!(fault_of(*cost).is_none(), "link {index} {}", fault_of(*cost).unwrap_or_default());
        }
        name_by_labels(&mut nodes);
        Ok(Network { nodes, links, cost, summary: None, warnings: Vec::new() })
    }

    pub(crate) fn has_zones(&self) -> bool {
        self.nodes.iter().any(|node| node.is_zone)
    }

    /// The nodes.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The links.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// What the costs were taken from.
    pub fn cost(&self) -> &Cost {
        &self.cost
    }

    /// One line that says what was read from its file: the nodes, the links, their direction and their cost.
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    /// What the user should know of how its file was read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The number of the node with this name, or else this id or label, in any capitals.
    pub fn node(&self, name: &str) -> Result<usize, Error> {
        const MOST_LISTED: usize = 12;
        let name = name.trim();
        let folded = |text: &str| text.nfc().collect::<String>().to_lowercase();
        let lower = folded(name);
        let rules: [&dyn Fn(&Node) -> bool; 4] = [
            &|node| node.name == name,
            &|node| node.id == name,
            &|node| node.label.as_deref() == Some(name),
            &|node| node.label.iter().chain([&node.id]).any(|text| folded(text) == lower),
        ];
        let matching = |rule: &dyn Fn(&Node) -> bool| {
            (0..self.nodes.len()).filter(|node| rule(&self.nodes[*node])).collect::<Vec<_>>()
        };
        let found = rules.into_iter().map(matching).find(|found| !found.is_empty()).unwrap_or_default();
        let listed = |texts: Vec<&String>| {
            let shown = texts.iter().take(MOST_LISTED).map(|text| excerpt(text)).collect::<Vec<_>>().join(", ");
            if texts.len() > MOST_LISTED { format!("{shown} and {} more", texts.len() - MOST_LISTED) } else { shown }
        };
        require!(
            !found.is_empty(),
            "there is no node {}; there are {}",
            excerpt(name),
            listed(self.nodes.iter().map(|node| &node.name).collect())
        );
        require!(
            found.len() == 1,
            "several nodes are called {}; give one of the ids {}",
            excerpt(name),
            listed(found.iter().map(|node| &self.nodes[*node].id).collect())
        );
        Ok(found[0])
    }
}

/// What a link costs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cost {
    /// The great-circle distance between its ends.
    Kilometres,
    /// 1.
    Hops,
    /// Its attribute, or its column, of this name. A column may also be given by its number from 1.
    Attribute(String),
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Cost::Kilometres => "km",
            Cost::Hops => "hops",
            Cost::Attribute(name) => name,
        })
    }
}
