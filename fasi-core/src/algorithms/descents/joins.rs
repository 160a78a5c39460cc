//! Chooses which moves of single integers to make together, as if their effects added up. That is an integer linear program.

use super::relaxation::{Choice, Program, Relaxation};
use crate::algorithms::host::BatchRng;
use crate::algorithms::portable::rows::Row;
use serde::{Deserialize, Serialize};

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

pub struct Joins {
    /// Sets of moves that should be feasible and better, each by the caller's numbers.
    pub sets: Vec<Vec<usize>>,
    /// Whether the best of all sets is known to be among them, if any is better than the point.
    pub is_complete: bool,
}

impl Effects {
    /// At most `most` sets, found with about `work` operations.
    pub fn promising(&self, rows: &[Row], most: usize, mut work: usize, rng: &mut BatchRng) -> Joins {
        let no_change = vec![0.0; self.here.len()];
        let (program, moves) = self.program(rows, &no_change);
        let moves_of = |picks: &[usize]| Vec::from_iter(picks.iter().filter_map(|pick| moves[*pick]));
        let is_feasible = rows.iter().zip(&self.here[1..]).all(|(row, value)| row.is_met(*value));
        let to_beat = if is_feasible { self.here[0] } else { f64::INFINITY };
        let mut root = Relaxation::new(&program);
        let is_solved = root.solve(f64::INFINITY, &mut work);
        let costs = self.costs(&root, &moves);
        let by_cost = |a: &usize, b: &usize| costs[*a].total_cmp(&costs[*b]);
        let mut gaining = moves_of(&root.rounded());
        gaining.sort_by(by_cost);
        let mut sets = Vec::new();
        let mut is_complete = work > 0;
        if is_solved && !rows.is_empty() {
            let branching = program.branch(root, to_beat, work, rng);
            sets.extend(branching.found.iter().rev().take(most / 4).map(|picks| moves_of(picks)));
            is_complete = branching.is_complete;
        }
        // Where the effects do not add up, a part of the best moves may do better than all.
        let sizes = std::iter::successors(Some(gaining.len()), |size| Some(size / 2)).take_while(|size| *size > 1);
        sets.extend(sizes.take(most / 4).map(|size| gaining[..size].to_vec()));
        if !rows.is_empty() {
            let mut cheapest: Vec<usize> = (0..self.moves.len()).collect();
            cheapest.sort_by(by_cost);
            cheapest.truncate(MOST_PAIRED);
            sets.extend(self.best_pairs(rows, &cheapest, to_beat).take(most / 2));
        }
        sets.iter_mut().flatten().for_each(|index| *index = self.moves[*index].single);
        Joins { sets, is_complete }
    }

    /// A group for each variable, whose first choice is to stay. With it comes the move of each choice.
    fn program<'a>(&'a self, rows: &'a [Row], no_change: &'a [f64]) -> (Program<'a>, Vec<Option<usize>>) {
        let (mut choices, mut moves) = (Vec::new(), Vec::new());
        for (group, effects) in self.moves.chunk_by(|a, b| a.variable == b.variable).enumerate() {
            let first = moves.len() - group;
            choices.push(Choice { group, changes: no_change });
            choices.extend(effects.iter().map(|effect| Choice { group, changes: &effect.changes }));
            moves.push(None);
            moves.extend((first..first + effects.len()).map(Some));
        }
        (Program { outputs: &self.here, rows, choices }, moves)
    }

    /// What each move costs beside staying, with the rows at the relaxation's prices.
    fn costs(&self, relaxation: &Relaxation, moves: &[Option<usize>]) -> Vec<f64> {
        let mut regrets = vec![0.0; moves.len()];
        relaxation.regrets().for_each(|(choice, regret)| regrets[choice] = regret);
        let mut costs = Vec::with_capacity(self.moves.len());
        let mut of_staying = 0.0;
        for (regret, index) in regrets.into_iter().zip(moves) {
            match index {
                None => of_staying = regret,
                Some(_) => costs.push(regret - of_staying),
            }
        }
        costs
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
