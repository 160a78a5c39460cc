//! The answer to a query.

use crate::Network;
use std::fmt;

/// What came of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// A path, certified to cost at most 0.01% more than the shortest.
    Shortest,
    /// A path from one of the paper's networks, which may not be the shortest.
    Valid,
    /// No path exists.
    Unreachable,
    /// A path exists, but the network did not settle on one.
    Unsettled,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Status::Shortest => "shortest",
            Status::Valid => "valid",
            Status::Unreachable => "unreachable",
            Status::Unsettled => "unsettled",
        })
    }
}

/// The answer to a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    status: Status,
    /// The nodes and then the links, since an allocation is a large part of a small query's time.
    items: Vec<usize>,
    cost: f64,
    iterations: u32,
}

impl Route {
    pub(crate) fn without_a_path(status: Status, iterations: u32) -> Route {
        Route { status, items: Vec::new(), cost: f64::INFINITY, iterations }
    }

    /// Takes the links if they are a working way from one node to the other. A walk that chooses by the node alone
    /// cannot both repeat a node and arrive, so the way is simple.
    pub(crate) fn along(
        network: &Network,
        [from, to]: [usize; 2],
        links: impl ExactSizeIterator<Item = usize>,
        status: Status,
        iterations: u32,
    ) -> Route {
        let (hops, unsettled) = (links.len(), Route::without_a_path(Status::Unsettled, iterations));
        let (mut items, mut cost) = (vec![from; 2 * hops + 1], 0.0);
        for (hop, index) in links.enumerate() {
            let link = network.links.get(index).filter(|link| !link.has_failed);
            let Some((link, [_, next])) =
                link.and_then(|link| Some((link, link.ways().find(|ends| ends[0] == items[hop])?)))
            else {
                return unsettled;
            };
            (items[hop + 1], items[hops + 1 + hop], cost) = (next, index, cost + link.cost);
        }
        if items[hops] == to { Route { status, items, cost, iterations } } else { unsettled }
    }

    /// Whether there is a path, and what is known of it.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The path's nodes, with both ends. There are none if there is no path.
    pub fn nodes(&self) -> &[usize] {
        &self.items[..self.items.len().div_ceil(2)]
    }

    /// The path's links.
    pub fn links(&self) -> &[usize] {
        &self.items[self.items.len().div_ceil(2)..]
    }

    /// The sum of their costs, if there is a path.
    pub fn cost(&self) -> Option<f64> {
        (!self.items.is_empty()).then_some(self.cost)
    }

    /// The steps that the network took in its last attempt.
    pub fn iterations(&self) -> u32 {
        self.iterations
    }
}
