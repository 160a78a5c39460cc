//! The answer to a query.

use crate::Network;
use std::fmt;

/// What came of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The shortest path. From a Hopfield network it is certified to cost at most 0.01% more than that.
    Shortest,
    /// A path from one of the paper's networks, which may not be the shortest.
    Valid,
    /// No path exists.
    Unreachable,
    /// A path exists, but the Hopfield network that was asked for did not settle on one.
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

/// What answered a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Dijkstra's algorithm, on the CPU.
    Dijkstra,
    /// A Hopfield network.
    Hopfield,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Method::Dijkstra => "dijkstra",
            Method::Hopfield => "hopfield",
        })
    }
}

/// The answer to a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    status: Status,
    method: Method,
    /// The nodes and then the links, since an allocation is a large part of a small query's time.
    items: Vec<usize>,
    cost: f64,
    iterations: u32,
}

impl Route {
    pub(crate) fn without_a_path(status: Status, iterations: u32) -> Route {
        Route { status, method: Method::Hopfield, items: Vec::new(), cost: f64::INFINITY, iterations }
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
        let hops = links.len();
        let unsettled = Route::without_a_path(Status::Unsettled, iterations);
        let mut items = vec![from; 2 * hops + 1];
        let mut cost = 0.0;
        for (hop, index) in links.enumerate() {
            let link = network.links.get(index).filter(|link| !link.has_failed);
            let Some((link, [_, next])) =
                link.and_then(|link| Some((link, link.ways().find(|ends| ends[0] == items[hop])?)))
            else {
                return unsettled;
            };
            items[hop + 1] = next;
            items[hops + 1 + hop] = index;
            cost += link.cost;
        }
        if items[hops] == to { Route { status, items, cost, ..unsettled } } else { unsettled }
    }

    pub(crate) fn found_by(self, method: Method) -> Route {
        Route { method, ..self }
    }

    /// What answered the query.
    pub fn method(&self) -> Method {
        self.method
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

    /// The steps that a Hopfield network took in its last attempt, or 0 if Dijkstra's algorithm answered.
    pub fn iterations(&self) -> u32 {
        self.iterations
    }
}
