//! Removes whatever neither a result nor a check depends on.

use crate::ir::{Array, Effect, Expr, Home, Kernel, Stmt, Value, Var, walk_mut};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Value),
    Var(Var),
    Array(Array),
    /// The n-th statement that has nested blocks, which is needed if anything in it is.
    Control(usize),
    /// What the caller can observe.
    Outside,
}

#[derive(Default)]
struct Graph {
    needs: FxHashMap<Node, Vec<Node>>,
    controls: usize,
}

/// Removes what nothing needs.
pub fn remove_dead_code(kernel: &mut Kernel) {
    let mut body = std::mem::take(&mut kernel.body);
    let mut graph = Graph::default();
    graph.add(kernel, &body, Node::Outside);
    let live = graph.reachable();
    walk_mut(&mut body, &mut |block| {
        block.retain(|stmt| match stmt {
            Stmt::Let(value, _) | Stmt::Effect { effect: Effect::Load { .. }, result: Some(value), .. } => {
                live.contains(&Node::Value(*value))
            }
            Stmt::Set(var, _) => live.contains(&Node::Var(*var)),
            Stmt::Store { array, .. } | Stmt::Reserve { array, .. } => {
                kernel[*array].home != Home::Scratch || live.contains(&Node::Array(*array))
            }
            Stmt::If { .. } | Stmt::For { .. } | Stmt::Block { .. } => stmt.blocks().any(|nested| !nested.is_empty()),
            Stmt::Check { .. } | Stmt::Loop { .. } | Stmt::Break(_) | Stmt::Effect { .. } => true,
        });
        remove_overwritten(block);
    });
    kernel.body = body;
    kernel.verify_after("`remove_dead_code`");
}

/// Drops an assignment that another one follows with no read and no control flow between.
fn remove_overwritten(block: &mut Vec<Stmt>) {
    let mut assigned_later = FxHashSet::default();
    block.reverse();
    block.retain(|stmt| {
        match stmt {
            Stmt::Set(var, _) => return assigned_later.insert(*var),
            Stmt::Let(_, Expr::Get(var)) => drop(assigned_later.remove(var)),
            _ if stmt.blocks().next().is_some() => assigned_later.clear(),
            _ => {}
        }
        true
    });
    block.reverse();
}

impl Graph {
    fn add(&mut self, kernel: &Kernel, block: &[Stmt], control: Node) {
        for stmt in block {
            let mut needed: Vec<Node> = stmt.operands().into_iter().map(Node::Value).chain([control]).collect();
            let node = match *stmt {
                Stmt::Let(value, expr) => {
                    match expr {
                        Expr::Get(var) => needed.push(Node::Var(var)),
                        Expr::Load(array, _) => needed.push(Node::Array(array)),
                        _ => {}
                    }
                    Node::Value(value)
                }
                Stmt::Effect { effect: Effect::Load { .. }, result: Some(value), .. } => Node::Value(value),
                Stmt::Set(var, _) => Node::Var(var),
                Stmt::Store { array, .. } | Stmt::Reserve { array, .. } if kernel[array].home == Home::Scratch => {
                    Node::Array(array)
                }
                Stmt::If { .. } | Stmt::For { .. } | Stmt::Block { .. } => {
                    self.controls += 1;
                    Node::Control(self.controls)
                }
                _ => Node::Outside,
            };
            self.needs.entry(node).or_default().append(&mut needed);
            stmt.blocks().for_each(|nested| self.add(kernel, nested, node));
        }
    }

    fn reachable(mut self) -> FxHashSet<Node> {
        let mut live = FxHashSet::default();
        let mut pending = vec![Node::Outside];
        while let Some(node) = pending.pop() {
            if live.insert(node) {
                pending.extend(self.needs.remove(&node).unwrap_or_default());
            }
        }
        live
    }
}
