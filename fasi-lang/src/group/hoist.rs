//! Moves out of loops what is dear to compute and cheap to keep. `ptxas` moves little, and to move all would use up the registers.

use crate::ir::{BinaryOp, Expr, Kernel, Stmt, Value, walk, walk_mut};
use rustc_hash::{FxHashMap, FxHashSet};

/// A value is worth a register if it takes this many operations. A loop is given only so many.
const LEAST_COST: u32 = 5;
const MOST_VALUES: usize = 8;
const DIVISION: u32 = 10;

pub fn hoist_dear_invariants(kernel: &mut Kernel) {
    walk_mut(&mut kernel.body, &mut |block| {
        for mut stmt in std::mem::take(block) {
            if let Stmt::For { counter, body, .. } = &mut stmt {
                let chosen = Invariants::of(*counter, body).worth_keeping(body);
                take_out(body, &chosen, block);
            }
            block.push(stmt);
        }
    });
    kernel.verify_after("`hoist_dear_invariants`");
}

/// The values in a loop that are the same in every step, each with how it is computed and about what that costs.
struct Invariants(FxHashMap<Value, (Expr, u32)>);

impl Invariants {
    fn of(counter: Value, body: &[Stmt]) -> Invariants {
        let mut assigned = FxHashSet::default();
        walk(body, &mut |stmt| {
            if let Stmt::Set(var, _) = stmt {
                assigned.insert(*var);
            }
        });
        let mut changing = FxHashSet::from_iter([counter]);
        let mut invariants: FxHashMap<Value, (Expr, u32)> = FxHashMap::default();
        walk(body, &mut |stmt| match *stmt {
            Stmt::Let(value, expr) => {
                let own_cost = match expr {
                    Expr::Get(var) if assigned.contains(&var) => None,
                    // A rare path must stay in its branch.
                    Expr::Math(..) | Expr::Load(..) => None,
                    Expr::Get(_) | Expr::Input(_) | Expr::Cast(_) | Expr::Bitcast(_) => Some(0),
                    Expr::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => Some(DIVISION),
                    _ => Some(1),
                };
                let inputs = expr.operands().filter_map(|operand| invariants.get(&operand));
                let inputs = inputs.fold(0u32, |sum, (_, cost)| sum.saturating_add(*cost));
                match own_cost.filter(|_| !expr.operands().any(|operand| changing.contains(&operand))) {
                    Some(cost) => _ = invariants.insert(value, (expr, inputs.saturating_add(cost))),
                    None => _ = changing.insert(value),
                }
            }
            Stmt::For { counter: value, .. } | Stmt::Effect { result: Some(value), .. } => _ = changing.insert(value),
            _ => {}
        });
        Invariants(invariants)
    }

    /// The dearest of those that the rest of the loop reads, and all that go into them.
    fn worth_keeping(&self, body: &[Stmt]) -> FxHashSet<Value> {
        let mut read = Vec::new();
        walk(body, &mut |stmt| {
            if !matches!(stmt, Stmt::Let(value, _) if self.0.contains_key(value)) {
                read.extend(stmt.operands().into_iter().filter_map(|value| Some((self.0.get(&value)?.1, value))));
            }
        });
        read.sort();
        read.dedup();
        let dearest = read.into_iter().rev().take(MOST_VALUES).filter(|(cost, _)| *cost >= LEAST_COST);
        let mut pending: Vec<Value> = dearest.map(|(_, value)| value).collect();
        let mut chosen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if let Some((expr, _)) = self.0.get(&value).filter(|_| chosen.insert(value)) {
                pending.extend(expr.operands());
            }
        }
        chosen
    }
}

fn take_out(block: &mut Vec<Stmt>, chosen: &FxHashSet<Value>, before: &mut Vec<Stmt>) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().for_each(|nested| take_out(nested, chosen, before));
        let is_chosen = matches!(&stmt, Stmt::Let(value, _) if chosen.contains(value));
        if is_chosen { before.push(stmt) } else { block.push(stmt) }
    }
}
