//! Decides which loops to unroll: those that are all that keeps a small array in memory.

use super::scalarise::MOST_VARIABLES;
use super::size;
use crate::ir::{Array, Expr, Home, Kernel, Stmt, Value, walk};
use rustc_hash::{FxHashMap, FxHashSet};

/// How far unrolling may go.
#[derive(Clone, Copy)]
pub struct Unrolling {
    most_steps: u64,
    /// The most statements that one loop may add.
    largest: usize,
    /// Unrolling stops once the kernel has this many statements.
    budget: usize,
    /// A loop that frees no array is unrolled too, if it has no more steps than this.
    most_plain_steps: u64,
}

impl Unrolling {
    /// Little enough to keep rustc quick.
    pub const LANES: Unrolling = Unrolling { most_steps: 16, largest: 400, budget: 800, most_plain_steps: 0 };
    /// Also the shortest loops, whose beginnings and ends would take a good part of a swarm's trial.
    pub const TRIAL: Unrolling = Unrolling { most_plain_steps: 4, ..Unrolling::LANES };
    /// Enough to hold a member's coordinates in a GPU's registers.
    pub const DEVICE: Unrolling = Unrolling { most_steps: 64, largest: 5000, budget: 14_000, most_plain_steps: 0 };
    /// Enough to keep the triangle of a fit of up to fourteen parameters out of memory.
    pub const FIT: Unrolling = Unrolling { most_steps: 128, largest: 6000, budget: 14_000, most_plain_steps: 0 };
    /// Every loop whose count is known, for a pipeline in hardware.
    pub const WHOLE: Unrolling =
        Unrolling { most_steps: 1024, largest: 20_000, budget: 20_000, most_plain_steps: 1024 };
    /// Short loops of any kind, so that differentiation sees which variable each step reads.
    pub const SHORT: Unrolling = Unrolling { most_steps: 32, largest: 800, budget: 1200, most_plain_steps: 32 };
    /// Only loops of one step or none.
    pub const NONE: Unrolling = Unrolling { most_steps: 1, largest: 0, budget: 0, most_plain_steps: 0 };
}

pub struct Unroller {
    /// The counters that index some array whose every index would be constant with their loops unrolled.
    freeing: FxHashSet<Value>,
    /// Its budget is what is left.
    limits: Unrolling,
}

impl Unroller {
    pub fn new(kernel: &Kernel, limits: Unrolling) -> Unroller {
        // The values that unrolling would make constant, with the counters that each follows from.
        let mut foreseeable: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
        let mut indexers: FxHashMap<Array, FxHashSet<Value>> = FxHashMap::default();
        let mut pinned = FxHashSet::default();
        walk(&kernel.body, &mut |stmt| {
            let counters = |value: Value, limit| match kernel[value].constant {
                Some(number) => (number <= limit).then(Vec::new),
                None => foreseeable.get(&value).cloned(),
            };
            match *stmt {
                Stmt::Store { array, index, .. } | Stmt::Let(_, Expr::Load(array, index))
                    if kernel[array].home == Home::Scratch =>
                {
                    match counters(index, MOST_VARIABLES) {
                        Some(counters) => indexers.entry(array).or_default().extend(counters),
                        None => drop(pinned.insert(array)),
                    }
                }
                Stmt::Reserve { array, len, .. } if counters(len, MOST_VARIABLES).is_none() => {
                    pinned.insert(array);
                }
                Stmt::For { counter, count, .. } => {
                    let outer = counters(count, limits.most_steps);
                    foreseeable.extend(outer.map(|outer| (counter, [outer, vec![counter]].concat())));
                }
                Stmt::Let(_, Expr::Load(array, _)) if !matches!(kernel[array].home, Home::Table(_)) => {}
                Stmt::Let(_, Expr::Get(_) | Expr::Len(_) | Expr::Input(_)) => {}
                Stmt::Let(value, expr) => {
                    let sources: Option<Vec<_>> = expr.operands().map(|operand| counters(operand, u64::MAX)).collect();
                    if let Some(mut counters) = sources.map(|sources| sources.concat()) {
                        counters.sort();
                        counters.dedup();
                        foreseeable.insert(value, counters);
                    }
                }
                _ => {}
            }
        });
        indexers.retain(|array, _| !pinned.contains(array));
        let budget = limits.budget.saturating_sub(size(&kernel.body));
        Unroller { freeing: indexers.into_values().flatten().collect(), limits: Unrolling { budget, ..limits } }
    }

    /// Whether to unroll a loop of this many steps. Saying yes uses up some of the budget.
    pub fn unrolls(&mut self, counter: Value, steps: u64, body: &[Stmt]) -> bool {
        if !(2..=self.limits.most_steps).contains(&steps) {
            return steps < 2;
        }
        let growth = size(body) * (steps as usize - 1);
        let worthwhile = (steps <= self.limits.most_plain_steps || self.freeing.contains(&counter))
            && growth <= self.limits.largest.min(self.limits.budget);
        if worthwhile {
            self.limits.budget -= growth;
        }
        worthwhile
    }
}
