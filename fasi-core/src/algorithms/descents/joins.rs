//! Chooses which moves of single integers to make together, as if their effects added up.
//!
//! That is an integer linear program. It is searched around the optimum of its Lagrangian relaxation, where few moves are in doubt.

use crate::algorithms::host::matrix::{add_scaled, dot};
use crate::algorithms::local::Row;
use serde::{Deserialize, Serialize};

/// The most sets of moves that are looked at.
const MOST_NODES: usize = 20_000;
/// Pairs are made of this many of the cheapest moves.
const MOST_PAIRED: usize = 96;

/// What moving one variable does to each output.
#[derive(Clone, Serialize, Deserialize)]
pub struct Effect {
    /// The caller's number for the move.
    pub single: usize,
    pub variable: usize,
    pub changes: Vec<f64>,
}

/// The outputs at a point, with the value first, and the moves from it. Those of one variable lie together.
#[derive(Clone, Serialize, Deserialize)]
pub struct Effects {
    pub here: Vec<f64>,
    pub moves: Vec<Effect>,
}

/// A way to depart from the relaxation's optimum in one variable.
struct Departure {
    group: usize,
    /// The move to make, or none.
    choice: Option<usize>,
    /// What it adds to the relaxation's value.
    regret: f64,
    changes: Vec<f64>,
}

fn is_feasible(rows: &[Row], outputs: &[f64]) -> bool {
    rows.iter().zip(&outputs[1..]).all(|(row, value)| row.is_met(*value))
}

impl Effects {
    /// At most `most` sets of moves that should be feasible and better, each by the caller's numbers.
    pub fn promising(&self, rows: &[Row], most: usize) -> Vec<Vec<usize>> {
        let prices = self.prices(rows);
        let cost = |index: &usize| dot(&self.moves[*index].changes, &prices);
        let to_beat = if is_feasible(rows, &self.here) { self.here[0] } else { f64::INFINITY };
        let mut joins = if rows.is_empty() { Vec::new() } else { self.around_relaxation(rows, &prices, to_beat) };
        joins.truncate(most / 4);
        // Where the effects do not add up, a part of the best moves may do better than all.
        let mut gaining: Vec<usize> = self.relaxation(&prices).flatten().collect();
        gaining.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        let sizes = std::iter::successors(Some(gaining.len()), |size| Some(size / 2)).take_while(|size| *size > 1);
        joins.extend(sizes.take(most / 4).map(|size| gaining[..size].to_vec()));
        if !rows.is_empty() {
            let mut cheapest: Vec<usize> = (0..self.moves.len()).collect();
            cheapest.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
            cheapest.truncate(MOST_PAIRED);
            joins.extend(self.best_pairs(rows, &cheapest, to_beat).take(most / 2));
        }
        joins.iter().map(|join| join.iter().map(|index| self.moves[*index].single).collect()).collect()
    }

    /// The best move of each variable at these prices, if it has one that gains.
    fn relaxation<'a>(&'a self, prices: &'a [f64]) -> impl Iterator<Item = Option<usize>> + 'a {
        let mut first = 0;
        self.moves.chunk_by(|a, b| a.variable == b.variable).map(move |group| {
            let costs = (first..).zip(group.iter().map(|effect| dot(&effect.changes, prices)));
            first += group.len();
            costs.filter(|(_, cost)| *cost < 0.0).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
        })
    }

    /// A price for each output: 1 for the value, and for each row about the least at which the relaxation meets it.
    fn prices(&self, rows: &[Row]) -> Vec<f64> {
        let size = |output: usize| self.moves.iter().map(|effect| effect.changes[output].abs()).sum::<f64>();
        let mut prices = vec![0.0; self.here.len()];
        prices[0] = 1.0;
        for output in (0..if rows.len() > 1 { 4 } else { 1 }).flat_map(|_| 1..self.here.len()) {
            let mut reached_at = |price: f64| {
                prices[output] = price;
                self.here[output]
                    + self.relaxation(&prices).flatten().map(|index| self.moves[index].changes[output]).sum::<f64>()
            };
            let unpriced = reached_at(0.0);
            let usual = size(0).max(f64::MIN_POSITIVE.sqrt()) / size(output);
            if rows[output - 1].is_met(unpriced) || !usual.is_normal() {
                continue;
            }
            let side = unpriced.signum();
            let [mut low, mut high] = [1e-4 * usual, 1e4 * usual];
            for _ in 0..14 {
                let middle = low.sqrt() * high.sqrt();
                *if side * reached_at(side * middle) > 0.0 { &mut low } else { &mut high } = middle;
            }
            prices[output] = side * high;
        }
        prices
    }

    /// Ever better feasible sets near the relaxation's optimum, by branch and bound. The best comes first.
    fn around_relaxation(&self, rows: &[Row], prices: &[f64], to_beat: f64) -> Vec<Vec<usize>> {
        let picks: Vec<Option<usize>> = self.relaxation(prices).collect();
        let mut outputs = self.here.clone();
        picks.iter().flatten().for_each(|index| add_scaled(&mut outputs, 1.0, &self.moves[*index].changes));
        let mut departures = Vec::new();
        let mut first = 0;
        for (group, (moves, pick)) in self.moves.chunk_by(|a, b| a.variable == b.variable).zip(&picks).enumerate() {
            for choice in (first..first + moves.len()).map(Some).chain([None]).filter(|choice| choice != pick) {
                let mut changes =
                    choice.map_or_else(|| vec![0.0; outputs.len()], |index| self.moves[index].changes.clone());
                pick.inspect(|pick| add_scaled(&mut changes, -1.0, &self.moves[*pick].changes));
                departures.push(Departure { group, choice, regret: dot(&changes, prices), changes });
            }
            first += moves.len();
        }
        departures.sort_by(|a, b| a.regret.total_cmp(&b.regret));
        let bound = dot(&outputs, prices);
        let mut search = Branching {
            rows,
            departures: &departures,
            outputs,
            to_beat,
            taken: Vec::new(),
            found: Vec::new(),
            nodes: 0,
        };
        // The cheapest departures are tried in every combination before a dearer one is added.
        search.visit(departures.len(), bound);
        let join = |taken: &Vec<usize>| {
            let mut picks = picks.clone();
            taken.iter().for_each(|index| picks[departures[*index].group] = departures[*index].choice);
            picks.into_iter().flatten().collect()
        };
        search.found.iter().rev().map(join).collect()
    }

    /// The pairs of these moves that should be feasible and better, best first.
    fn best_pairs(&self, rows: &[Row], moves: &[usize], to_beat: f64) -> impl Iterator<Item = Vec<usize>> {
        let mut pairs = Vec::new();
        for (place, a) in moves.iter().enumerate() {
            for b in &moves[..place] {
                let (first, second) = (&self.moves[*a], &self.moves[*b]);
                let output = |index: usize| self.here[index] + first.changes[index] + second.changes[index];
                let is_met = |(index, row): (usize, &Row)| row.is_met(output(index + 1));
                if output(0) < to_beat && first.variable != second.variable && rows.iter().enumerate().all(is_met) {
                    pairs.push((output(0), [*a, *b]));
                }
            }
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs.into_iter().map(|(_, pair)| pair.to_vec())
    }
}

struct Branching<'a> {
    rows: &'a [Row],
    departures: &'a [Departure],
    /// The outputs with the departures that have been taken.
    outputs: Vec<f64>,
    to_beat: f64,
    taken: Vec<usize>,
    found: Vec<Vec<usize>>,
    nodes: usize,
}

impl Branching<'_> {
    /// Looks at the present set, and at those that add some of the first `count` departures. None is below `bound`.
    fn visit(&mut self, count: usize, bound: f64) {
        self.nodes += 1;
        if self.outputs[0] < self.to_beat && is_feasible(self.rows, &self.outputs) {
            self.to_beat = self.outputs[0];
            self.found.push(self.taken.clone());
        }
        for (index, departure) in self.departures[..count].iter().enumerate() {
            if self.nodes >= MOST_NODES || bound + departure.regret >= self.to_beat {
                return;
            }
            if self.taken.iter().all(|other| self.departures[*other].group != departure.group) {
                add_scaled(&mut self.outputs, 1.0, &departure.changes);
                self.taken.push(index);
                self.visit(index, bound + departure.regret);
                self.taken.pop();
                add_scaled(&mut self.outputs, -1.0, &departure.changes);
            }
        }
    }
}
