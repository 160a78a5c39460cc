//! The neurons: one for each ordered pair of nodes that a link joins, whatever its cost is now.

use crate::{Network, Preset};

/// The paper's μ1, μ2 and μ4.
const COST_WEIGHT: f64 = 950.0;
const ABSENCE_WEIGHT: f64 = 2500.0;
const DECISION_WEIGHT: f64 = 475.0;

pub const NONE: u32 = u32::MAX;

/// Arcs are in the order of their tails, and `entering` lists them in the order of their heads.
pub struct Arcs {
    pub tails: Vec<u32>,
    pub heads: Vec<u32>,
    pub entering: Vec<u32>,
    /// Where each node's arcs begin, and where the last one's end.
    pub first_leaving: Vec<u32>,
    pub first_entering: Vec<u32>,
}

/// What changes with the links' costs.
pub struct Weights {
    /// Each arc's cheapest working link, or `NONE`.
    pub links: Vec<u32>,
    /// As the multipliers network takes them in a step, and infinite where there is no link.
    pub costs: Vec<f32>,
    /// The greatest number of which every one of those is a multiple.
    pub quantum: f32,
    /// The paper's equation 3.
    pub biases: Vec<f32>,
}

impl Arcs {
    pub fn of(network: &Network, preset: Preset) -> Arcs {
        let nodes = network.nodes.len();
        let mut pairs: Vec<[usize; 2]> = match preset {
            Preset::Paper => (0..nodes * nodes).map(|pair| [pair / nodes, pair % nodes]).collect(),
            _ => network.links.iter().flat_map(|link| link.ways()).collect(),
        };
        pairs.retain(|[tail, head]| tail != head);
        pairs.sort_unstable();
        pairs.dedup();
        let [tails, heads] = [0, 1].map(|end| pairs.iter().map(|pair| pair[end] as u32).collect::<Vec<_>>());
        let mut entering: Vec<u32> = (0..pairs.len() as u32).collect();
        entering.sort_by_key(|arc| heads[*arc as usize]);
        let first_leaving = (0..=nodes as u32).map(|node| tails.partition_point(|tail| *tail < node) as u32).collect();
        let first_entering =
            (0..=nodes as u32).map(|node| entering.partition_point(|arc| heads[*arc as usize] < node) as u32).collect();
        Arcs { tails, heads, entering, first_leaving, first_entering }
    }

    pub fn nodes(&self) -> usize {
        self.first_leaving.len() - 1
    }

    pub fn count(&self) -> usize {
        self.tails.len()
    }

    #[inline(always)]
    pub fn leaving(&self, node: usize) -> std::ops::Range<usize> {
        self.first_leaving[node] as usize..self.first_leaving[node + 1] as usize
    }

    #[inline(always)]
    pub fn entering(&self, node: usize) -> &[u32] {
        &self.entering[self.first_entering[node] as usize..self.first_entering[node + 1] as usize]
    }

    pub fn find(&self, [tail, head]: [usize; 2]) -> Option<usize> {
        let leaving = self.leaving(tail);
        self.heads[leaving.clone()].binary_search(&(head as u32)).ok().map(|offset| leaving.start + offset)
    }

    /// Potentials take a time to build up that grows with the square of a path's hops.
    pub fn most_steps(&self) -> u32 {
        self.nodes().saturating_pow(2).saturating_add(50_000).min(2_000_000) as u32
    }

    /// A cost above zero is scaled to no less than `least_cost`.
    pub fn weights(&self, network: &Network, least_cost: f32) -> Weights {
        let mut links = vec![NONE; self.count()];
        let mut costs = vec![f64::INFINITY; self.count()];
        for (index, link) in network.links.iter().enumerate().filter(|(_, link)| !link.has_failed) {
            for arc in link.ways().filter_map(|ends| self.find(ends)) {
                if link.cost < costs[arc] {
                    links[arc] = index as u32;
                    costs[arc] = link.cost;
                }
            }
        }
        let working = || costs.iter().copied().filter(|cost| cost.is_finite());
        let largest = working().fold(f64::MIN_POSITIVE, f64::max);
        let mean = (working().sum::<f64>() / working().count() as f64).max(f64::MIN_POSITIVE);
        // Lower costs build up sooner along the long paths of a large network.
        let scaled = |cost: f64| (cost / mean * (3.0 / (self.nodes() as f64).sqrt()).min(1.0)) as f32;
        let bias = |cost: &f64| {
            -(DECISION_WEIGHT + if cost.is_finite() { COST_WEIGHT * (cost / largest) } else { ABSENCE_WEIGHT }) / 2.0
        };
        Weights {
            links,
            quantum: scaled(working().fold(0.0, common_divisor)),
            biases: costs.iter().map(|cost| bias(cost) as f32).collect(),
            costs: costs.iter().map(|cost| if *cost > 0.0 { scaled(*cost).max(least_cost) } else { 0.0 }).collect(),
        }
    }
}

/// Euclid's, which is exact in floats too.
fn common_divisor(a: f64, b: f64) -> f64 {
    if a == 0.0 { b } else { common_divisor(b % a, a) }
}
