//! Decides which loops to unroll: those that are all that keeps a small array in memory.

use super::scalarise::MOST_VARIABLES;
use super::size;
use crate::ir::{Array, Expr, Home, Kernel, Stmt, Value, walk};
use std::collections::HashSet;

const MOST_STEPS: u64 = 16;
/// The most statements that one unrolled loop may come to.
const LARGEST: usize = 400;
/// Unrolling stops once the kernel has this many statements, which keeps rustc quick.
const KERNEL_BUDGET: usize = 800;

pub struct Unroller {
    /// Scratch arrays whose every index would be constant with their loops unrolled.
    freeable: HashSet<Array>,
    budget: usize,
}

impl Unroller {
    pub fn new(kernel: &Kernel) -> Unroller {
        let mut foreseeable = HashSet::new();
        let (mut freeable, mut pinned) = (HashSet::new(), HashSet::new());
        walk(&kernel.body, &mut |stmt| {
            let at_most = |value: Value, limit| {
                kernel[value].constant.map_or(foreseeable.contains(&value), |number| number <= limit)
            };
            let operands_known = stmt.operands().into_iter().all(|operand| at_most(operand, u64::MAX));
            match *stmt {
                Stmt::Store { array, index, .. } | Stmt::Let(_, Expr::Load(array, index))
                    if kernel[array].home == Home::Scratch =>
                {
                    if at_most(index, MOST_VARIABLES) {
                        freeable.insert(array)
                    } else {
                        pinned.insert(array)
                    }
                }
                Stmt::Reserve { array, len, .. } if !at_most(len, MOST_VARIABLES) => pinned.insert(array),
                Stmt::For { counter, count, .. } if at_most(count, MOST_STEPS) => foreseeable.insert(counter),
                Stmt::Let(_, Expr::Load(array, _)) if !matches!(kernel[array].home, Home::Table(_)) => false,
                Stmt::Let(_, Expr::Get(_) | Expr::Len(_) | Expr::Input(_)) => false,
                Stmt::Let(value, _) if operands_known => foreseeable.insert(value),
                _ => false,
            };
        });
        Unroller { freeable: &freeable - &pinned, budget: KERNEL_BUDGET.saturating_sub(size(&kernel.body)) }
    }

    /// Whether to unroll a loop of this many steps. Saying yes uses up some of the budget.
    pub fn unrolls(&mut self, steps: u64, body: &[Stmt]) -> bool {
        if !(2..=MOST_STEPS).contains(&steps) {
            return steps < 2;
        }
        let mut frees_an_array = false;
        walk(body, &mut |stmt| {
            if let Stmt::Store { array, .. } | Stmt::Let(_, Expr::Load(array, _)) = stmt {
                frees_an_array |= self.freeable.contains(array);
            }
        });
        let growth = size(body) * (steps as usize - 1);
        let worthwhile = frees_an_array && growth <= LARGEST.min(self.budget);
        if worthwhile {
            self.budget -= growth;
        }
        worthwhile
    }
}
