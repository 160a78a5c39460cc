//! The edges that every tour must take.

use fasi_core::Error;
use fasi_core::platform::require;
use std::collections::{BTreeSet, HashMap};

/// They form paths, or one whole tour.
#[derive(Clone, Debug, Default)]
pub struct FixedEdges {
    pub edges: BTreeSet<[usize; 2]>,
    /// How many of them leave each city, and how many enter it.
    degrees: HashMap<usize, [u8; 2]>,
    /// For each end of a path, the other.
    far_ends: HashMap<usize, usize>,
}

impl FixedEdges {
    pub fn add(&mut self, from: usize, to: usize, cities: usize, is_directed: bool) -> Result<(), Error> {
        require!(from != to, "a fixed edge must join two cities");
        if self.edges.contains(&[from, to]) || (!is_directed && self.edges.contains(&[to, from])) {
            return Ok(());
        }
        for (city, side) in [(from, 0), (to, 1)] {
            let degrees = self.degrees.get(&city).copied().unwrap_or_default();
            require!(
                degrees[0] + degrees[1] < 2 && !(is_directed && degrees[side] > 0),
                "no tour can take this fixed edge too, since one of its cities has enough already"
            );
        }
        let [first, last] = [from, to].map(|city| self.far_ends.get(&city).copied().unwrap_or(city));
        require!(first != to || self.edges.len() + 1 == cities, "this fixed edge closes a loop that leaves cities out");
        self.far_ends.extend([(first, last), (last, first)]);
        self.degrees.entry(from).or_default()[0] += 1;
        self.degrees.entry(to).or_default()[1] += 1;
        self.edges.insert([from, to]);
        Ok(())
    }

    pub fn are_all_in(&self, order: &[usize], is_directed: bool) -> bool {
        if self.edges.is_empty() {
            return true;
        }
        let steps: BTreeSet<_> =
            order.iter().zip(order.iter().cycle().skip(1)).map(|(from, to)| [*from, *to]).collect();
        let follows = |edge: [usize; 2]| steps.contains(&edge);
        self.edges.iter().all(|&[from, to]| follows([from, to]) || (!is_directed && follows([to, from])))
    }
}
