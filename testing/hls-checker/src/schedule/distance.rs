//! Works out how many passes lie between two accesses of one element.
//!
//! Indices that are linear in the loop's counters are solved. Others, such as the slot of a ring, are run pass by
//! pass. An index that depends on data may meet any other in the very next pass.

use super::Pipeline;
use crate::circuit::{Access, Linear, Node, Op};
use std::collections::{BTreeSet, HashMap};

/// The passes that are run of a loop that is longer, or whose length is not known.
const MOST_PASSES: usize = 1 << 14;

pub struct Distances<'p> {
    pipeline: Pipeline<'p>,
    /// For each node of the pass, whether it may differ from one pass to the next.
    varies: Vec<bool>,
    /// The loop's length, once it has been asked for.
    passes: Option<Option<usize>>,
    of_indices: HashMap<(Node, Node), Option<u64>>,
}

impl<'p> Distances<'p> {
    pub fn new(pipeline: Pipeline<'p>) -> Self {
        let Pipeline { pass, graph, .. } = pipeline;
        let mut distances = Distances { pipeline, varies: Vec::new(), passes: None, of_indices: HashMap::new() };
        for node in pass.first_node..graph.end() {
            let varies = match graph[node].op {
                Op::Unknown => true,
                Op::Entry => pass.registers[&node].next != node,
                Op::Load { memory, .. } if pass.stores.contains_key(&memory) => true,
                _ => graph[node].operands.iter().any(|operand| distances.varies(*operand)),
            };
            distances.varies.push(varies);
        }
        distances
    }

    fn varies(&self, node: Node) -> bool {
        node.checked_sub(self.pipeline.pass.first_node).is_some_and(|index| self.varies[index])
    }

    /// The fewest passes after `earlier` at which `later` may reach the same element. `None` if it never does.
    pub fn between(&mut self, earlier: &Access, later: &Access) -> Option<u64> {
        if !earlier.crosses_passes || !later.crosses_passes {
            return None;
        }
        let mut least = 1;
        for (&a, &b) in earlier.indices.iter().zip(&later.indices) {
            least = match (self.pipeline.graph.value(a), self.pipeline.graph.value(b)) {
                (Some(a), Some(b)) => (a == b).then_some(least)?,
                _ => least.max(self.between_indices(a, b)?),
            };
        }
        self.passes().is_none_or(|passes| least < passes as u64).then_some(least)
    }

    fn between_indices(&mut self, earlier: Node, later: Node) -> Option<u64> {
        if let Some(known) = self.of_indices.get(&(earlier, later)) {
            return *known;
        }
        let distance = self.solve(earlier, later);
        self.of_indices.insert((earlier, later), distance);
        distance
    }

    fn solve(&mut self, earlier: Node, later: Node) -> Option<u64> {
        let [mut a, mut b] = [earlier, later].map(|index| self.pipeline.graph.linear(index));
        // What is the same in every pass cancels, or else may be anything.
        let [fixed_a, fixed_b] = [&mut a, &mut b].map(|index| {
            let (varying, fixed) =
                std::mem::take(&mut index.terms).into_iter().partition(|(node, _)| self.varies(*node));
            index.terms = varying;
            fixed
        });
        if fixed_a != fixed_b {
            return Some(1);
        }
        if let Some(stride) = self.stride(&a).filter(|_| a.terms == b.terms) {
            return match (a.constant - b.constant, stride) {
                (gap, 0) => (gap == 0).then_some(1),
                (gap, _) => u64::try_from(gap / stride).ok().filter(|passes| *passes > 0 && gap % stride == 0),
            };
        }
        // A ring is as long wherever it starts, but that matters between two different indices.
        let start = (earlier == later).then_some(0);
        let passes = self.passes().unwrap_or(MOST_PASSES);
        let [Some(a), Some(b)] = [a, b].map(|index| self.run(&index, start, passes, |_| true)) else { return Some(1) };
        let mut last_reached = HashMap::new();
        let gaps = a.into_iter().zip(b).zip(0u64..).filter_map(|((earlier, later), pass)| {
            let gap = last_reached.get(&later).map(|reached| pass - reached);
            last_reached.insert(earlier, pass);
            gap
        });
        gaps.min().or((passes == MOST_PASSES).then_some(MOST_PASSES as u64))
    }

    /// What an index gains in each pass, if it is made of counters that step evenly.
    fn stride(&self, index: &Linear) -> Option<i128> {
        let of_term = |(counter, factor): (&Node, &i128)| {
            let next = self.pipeline.graph.linear(self.pipeline.pass.registers.get(counter)?.next);
            next.terms.into_iter().eq([(*counter, 1)]).then(|| next.constant.checked_mul(*factor))?
        };
        index.terms.iter().map(of_term).sum()
    }

    fn passes(&mut self) -> Option<usize> {
        if self.passes.is_none() {
            let holds = self.pipeline.pass.condition.and_then(|condition| {
                self.run(&self.pipeline.graph.linear(condition), None, MOST_PASSES, |holds| holds != 0)
            });
            self.passes = Some(holds.map(|holds| holds.len()).filter(|passes| *passes < MOST_PASSES));
        }
        self.passes.flatten()
    }

    /// A sum's value in each pass while `goes_on`, if it depends only on constants and counters.
    /// A counter whose first value is not known begins at `start`.
    fn run(&self, sum: &Linear, start: Option<i128>, passes: usize, goes_on: fn(i128) -> bool) -> Option<Vec<i128>> {
        let Pipeline { pass, graph, .. } = self.pipeline;
        let mut needed = BTreeSet::new();
        let mut pending = Vec::from_iter(sum.terms.keys().copied());
        while let Some(node) = pending.pop() {
            if needed.insert(node) {
                pending.extend(graph[node].operands.iter().chain(pass.registers.get(&node).map(|own| &own.next)));
            }
        }
        let needed = Vec::from_iter(needed);
        let place = |node: Node| needed.partition_point(|own| *own < node);
        let registers: Vec<_> = needed.iter().map(|node| pass.registers.get(node)).collect();
        let mut values: Vec<Option<i128>> = registers
            .iter()
            .zip(&needed)
            .map(|(register, node)| (*register)?.initial.or(start.filter(|_| self.varies(*node))))
            .collect();
        let mut sums = Vec::new();
        while sums.len() < passes {
            for (index, node) in needed.iter().enumerate().filter(|(index, _)| registers[*index].is_none()) {
                values[index] = graph[*node].evaluate(|operand| values[place(operand)]);
            }
            let add = |total: i128, (node, factor): (&Node, &i128)| {
                total.checked_add(values[place(*node)]?.checked_mul(*factor)?)
            };
            match sum.terms.iter().try_fold(sum.constant, add)? {
                total if goes_on(total) => sums.push(total),
                _ => break,
            }
            values = registers.iter().map(|register| values[place((*register)?.next)]).collect();
        }
        Some(sums)
    }
}
