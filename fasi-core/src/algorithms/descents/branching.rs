//! Branch and bound for picking one choice from each group. It dives from the node with the lowest bound.

use super::relaxation::{Program, Relaxation};
use crate::algorithms::host::BatchRng;
use crate::algorithms::host::matrix::add_scaled;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// Once the nodes that wait hold this many numbers, the search goes depth first.
const MOST_WAITING: usize = 1 << 22;
/// Where values are not whole, a gain must be this share of the largest that one choice makes.
const LEAST_GAIN: f64 = 1e-9;

pub struct Branching {
    /// Ever better solutions, each as a choice from every group.
    pub found: Vec<Vec<usize>>,
    /// Whether it is proved that there is no better one.
    pub is_complete: bool,
}

/// The greatest has the lowest bound.
struct Node(Relaxation);

impl Ord for Node {
    fn cmp(&self, other: &Node) -> Ordering {
        other.0.bound().total_cmp(&self.0.bound())
    }
}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Node) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Node {}

impl Program<'_> {
    /// The value with these choices, if they meet every row.
    fn value_of(&self, picks: &[usize]) -> Option<f64> {
        let mut outputs = self.outputs.to_vec();
        picks.iter().for_each(|pick| add_scaled(&mut outputs, 1.0, self.choices[*pick].changes));
        self.rows.iter().zip(&outputs[1..]).all(|(row, value)| row.is_met(*value)).then_some(outputs[0])
    }

    /// The least by which one solution can be better than another, less a margin for rounding.
    fn least_gain(&self) -> f64 {
        let costs = || self.choices.iter().map(|choice| choice.changes[0]);
        let rounding = LEAST_GAIN * costs().map(f64::abs).fold(0.0, f64::max);
        if costs().all(|cost| cost.fract() == 0.0) { (0.999 - rounding).max(rounding) } else { rounding }
    }

    /// Looks for solutions below `to_beat`, from a relaxation that is solved, until it has used up `work`.
    pub fn branch(&self, root: Relaxation, to_beat: f64, mut work: usize, rng: &mut BatchRng) -> Branching {
        let least_gain = self.least_gain();
        let mut cutoff = to_beat - least_gain;
        let mut found = Vec::new();
        let most_waiting = MOST_WAITING / root.size();
        let mut waiting = BinaryHeap::new();
        let mut dive = vec![root];
        while let Some(mut node) = dive.pop().or_else(|| waiting.pop().map(|Node(node)| node)).filter(|_| work > 0) {
            if node.bound() >= cutoff {
                continue;
            }
            // Chance in the order lets searches that are cut short find different solutions.
            let doubts = node.fractions().map(|(row, weight)| (row, weight.min(1.0 - weight) * (1.0 + rng.uniform())));
            let Some((row, _)) = doubts.max_by(|a, b| a.1.total_cmp(&b.1)) else {
                let picks = node.rounded();
                if let Some(value) = self.value_of(&picks).filter(|value| *value < cutoff) {
                    cutoff = value - least_gain;
                    found.push(picks);
                }
                continue;
            };
            node.tighten(cutoff);
            work = work.saturating_sub(node.size());
            let solved = |mut child: Relaxation| child.solve(cutoff, &mut work).then_some(Node(child));
            let mut children = node.split(row).map(solved);
            children.sort();
            let [worse, better] = children;
            match waiting.len() < most_waiting {
                true => waiting.extend(worse),
                false => dive.extend(worse.map(|Node(node)| node)),
            }
            dive.extend(better.map(|Node(node)| node));
        }
        Branching { found, is_complete: work > 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::super::relaxation::Choice;
    use super::*;
    use crate::algorithms::portable::rows::Row;

    #[test]
    fn random_programs_get_the_best_of_all_their_picks() {
        let mut rng = BatchRng::new(1, 0);
        let mut feasible = 0;
        for _ in 0..400 {
            let (groups, size) = (1 + rng.below(6), 2 + rng.below(3));
            let kind = |_| if rng.below(4) == 0 { Row::Equality(1e-6) } else { Row::Inequality };
            let rows: Vec<Row> = (0..1 + groups / 2).map(kind).collect();
            let width = rows.len() + 1;
            let numbers: Vec<f64> = (0..(groups * size + 1) * width).map(|_| rng.below(9) as f64 - 4.0).collect();
            let (outputs, changes) = numbers.split_at(width);
            let choice = |(index, changes)| Choice { group: index / size, changes };
            let program =
                Program { outputs, rows: &rows, choices: changes.chunks(width).enumerate().map(choice).collect() };
            let picks = |code: usize| {
                Vec::from_iter((0..groups).map(|group| group * size + code / size.pow(group as u32) % size))
            };
            let best = (0..size.pow(groups as u32)).filter_map(|code| program.value_of(&picks(code))).reduce(f64::min);
            let mut root = Relaxation::new(&program);
            let found = root.solve(f64::INFINITY, &mut 1_000_000).then(|| {
                let branching = program.branch(root, f64::INFINITY, 1 << 30, &mut rng);
                assert!(branching.is_complete);
                branching.found.last().and_then(|picks| program.value_of(picks))
            });
            assert_eq!(found.flatten(), best);
            feasible += usize::from(best.is_some());
        }
        assert!(feasible > 200);
    }
}
