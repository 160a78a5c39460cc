//! Finds what carries a slope from the point to an output. All else is a constant to differentiation.

use super::rules::carriers;
use crate::ir::{Array, Expr, Home, Kernel, Stmt, Value, Var, walk};
use rustc_hash::{FxHashMap, FxHashSet};

/// The home of the variables.
pub const POINT: Home = Home::Member(0);
/// The home of the outputs.
pub const OUTPUTS: Home = Home::Member(1);

/// Something that holds numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Value(Value),
    Var(Var),
    Array(Array),
}

/// What a statement itself defines or writes.
pub fn target(stmt: &Stmt) -> Option<Node> {
    match *stmt {
        Stmt::Let(value, _) => Some(Node::Value(value)),
        Stmt::Set(var, _) => Some(Node::Var(var)),
        Stmt::Store { array, .. } => Some(Node::Array(array)),
        _ => None,
    }
}

/// The nodes whose slopes reach the statement's [`target`].
pub fn sources(kernel: &Kernel, stmt: &Stmt) -> Vec<Node> {
    match *stmt {
        Stmt::Let(_, Expr::Get(var)) => vec![Node::Var(var)],
        Stmt::Let(_, Expr::Load(array, _)) => vec![Node::Array(array)],
        Stmt::Let(value, expr) => carriers(kernel, value, expr).into_iter().map(|(_, a)| Node::Value(a)).collect(),
        Stmt::Set(_, value) | Stmt::Store { value, .. } => vec![Node::Value(value)],
        _ => Vec::new(),
    }
}

/// The arrays with this home.
pub fn arrays_at(kernel: &Kernel, home: Home) -> impl Iterator<Item = Array> {
    (0..kernel.arrays.len() as u32).map(Array).filter(move |array| kernel[*array].home == home)
}

/// The nodes that depend on the point and that an output depends on, in whatever order the code runs.
pub struct Activity(FxHashSet<Node>);

impl Activity {
    pub fn of(kernel: &Kernel) -> Activity {
        let mut onward: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
        let mut backward: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
        walk(&kernel.body, &mut |stmt| {
            let Some(target) = target(stmt) else { return };
            for source in sources(kernel, stmt) {
                onward.entry(source).or_default().push(target);
                backward.entry(target).or_default().push(source);
            }
        });
        let varied = reachable(onward, arrays_at(kernel, POINT));
        let useful = reachable(backward, arrays_at(kernel, OUTPUTS));
        Activity(&varied & &useful)
    }

    pub fn has(&self, node: Node) -> bool {
        self.0.contains(&node)
    }

    pub fn value(&self, value: Value) -> bool {
        self.has(Node::Value(value))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether the statement, or one inside it, defines or writes an active node.
    pub fn touches(&self, stmt: &Stmt) -> bool {
        target(stmt).is_some_and(|node| self.has(node)) || stmt.blocks().flatten().any(|nested| self.touches(nested))
    }
}

fn reachable(mut edges: FxHashMap<Node, Vec<Node>>, start: impl Iterator<Item = Array>) -> FxHashSet<Node> {
    let mut pending: Vec<Node> = start.map(Node::Array).collect();
    let mut found = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if found.insert(node) {
            pending.extend(edges.remove(&node).unwrap_or_default());
        }
    }
    found
}
