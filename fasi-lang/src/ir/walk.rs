//! Traversals that the passes and printers share.

use super::{Array, Expr, Label, LaneOp, Site, Stmt, Value, Var};
use rustc_hash::FxHashMap;

/// Calls `visit` on every statement, each before those nested in it.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks().for_each(|nested| walk(nested, visit));
    }
}

/// Calls `visit` on every block, each after those nested in it.
pub fn walk_mut(block: &mut Vec<Stmt>, visit: &mut impl FnMut(&mut Vec<Stmt>)) {
    for stmt in block.iter_mut() {
        stmt.blocks_mut().for_each(|nested| walk_mut(nested, visit));
    }
    visit(block);
}

/// Replaces values wherever a block defines or reads them.
pub fn rename(block: &mut Vec<Stmt>, names: &FxHashMap<Value, Value>) {
    let name = |value: Value| *names.get(&value).unwrap_or(&value);
    walk_mut(block, &mut |block| {
        for stmt in block {
            stmt.map_operands(name);
            stmt.defined_mut().into_iter().for_each(|value| *value = name(*value));
        }
    });
}

impl Expr {
    /// The same expression over other operands.
    pub fn map(self, mut f: impl FnMut(Value) -> Value) -> Expr {
        match self {
            Expr::Unary(op, a) => Expr::Unary(op, f(a)),
            Expr::Binary(op, a, b) => Expr::Binary(op, f(a), f(b)),
            Expr::Compare(op, a, b) => Expr::Compare(op, f(a), f(b)),
            Expr::Fma(a, b, c) => Expr::Fma(f(a), f(b), f(c)),
            Expr::Select(a, b, c) => Expr::Select(f(a), f(b), f(c)),
            Expr::Cast(a) => Expr::Cast(f(a)),
            Expr::Bitcast(a) => Expr::Bitcast(f(a)),
            Expr::Math(function, x, y) => Expr::Math(function, f(x), y.map(f)),
            Expr::Load(array, index) => Expr::Load(array, f(index)),
            Expr::Lanes(LaneOp::Splat(a)) => Expr::Lanes(LaneOp::Splat(f(a))),
            Expr::Lanes(LaneOp::Any(a)) => Expr::Lanes(LaneOp::Any(f(a))),
            Expr::Lanes(LaneOp::Largest(a)) => Expr::Lanes(LaneOp::Largest(f(a))),
            Expr::Lanes(LaneOp::Pick(a, lane)) => Expr::Lanes(LaneOp::Pick(f(a), f(lane))),
            Expr::Get(_) | Expr::Len(_) | Expr::Input(_) | Expr::Lanes(LaneOp::Occupied | LaneOp::Number) => self,
        }
    }

    /// The values it reads, in order.
    pub fn operands(self) -> impl Iterator<Item = Value> {
        let mut found = [None; 3];
        let mut count = 0;
        self.map(|value| {
            found[count] = Some(value);
            count += 1;
            value
        });
        found.into_iter().flatten()
    }
}

impl Stmt {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> impl Iterator<Item = &Vec<Stmt>> {
        let blocks = match self {
            Stmt::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Stmt::For { body, .. } | Stmt::Loop { body, .. } | Stmt::Block { body, .. } => [Some(body), None],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    /// The blocks directly inside it.
    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Vec<Stmt>> {
        let blocks = match self {
            Stmt::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Stmt::For { body, .. } | Stmt::Loop { body, .. } | Stmt::Block { body, .. } => [Some(body), None],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    /// The values it reads itself, leaving out nested blocks.
    pub fn operands(&self) -> Vec<Value> {
        match *self {
            Stmt::Let(_, expr) => expr.operands().collect(),
            Stmt::Effect { ref operands, .. } => operands.clone(),
            Stmt::Store { index, value, mask, .. } => [index, value].into_iter().chain(mask).collect(),
            Stmt::Set(_, value)
            | Stmt::Reserve { len: value, .. }
            | Stmt::Check { holds: value, .. }
            | Stmt::If { condition: value, .. }
            | Stmt::For { count: value, .. } => vec![value],
            Stmt::Loop { .. } | Stmt::Block { .. } | Stmt::Break(_) => Vec::new(),
        }
    }

    /// Replaces the values it reads itself, leaving out nested blocks.
    pub fn map_operands(&mut self, mut f: impl FnMut(Value) -> Value) {
        match self {
            Stmt::Let(_, expr) => *expr = expr.map(f),
            Stmt::Effect { operands, .. } => operands.iter_mut().for_each(|operand| *operand = f(*operand)),
            Stmt::Store { index, value, mask, .. } => (*index, *value, *mask) = (f(*index), f(*value), mask.map(f)),
            Stmt::Set(_, value)
            | Stmt::Reserve { len: value, .. }
            | Stmt::Check { holds: value, .. }
            | Stmt::If { condition: value, .. }
            | Stmt::For { count: value, .. } => *value = f(*value),
            Stmt::Loop { .. } | Stmt::Block { .. } | Stmt::Break(_) => {}
        }
    }

    /// The value that it defines.
    pub fn defined_mut(&mut self) -> Option<&mut Value> {
        match self {
            Stmt::Let(value, _) | Stmt::For { counter: value, .. } => Some(value),
            Stmt::Effect { result, .. } => result.as_mut(),
            _ => None,
        }
    }

    /// The variable that it reads or assigns.
    pub fn var_mut(&mut self) -> Option<&mut Var> {
        match self {
            Stmt::Set(var, _) | Stmt::Let(_, Expr::Get(var)) => Some(var),
            _ => None,
        }
    }

    /// The array that it names.
    pub fn array_mut(&mut self) -> Option<&mut Array> {
        match self {
            Stmt::Store { array, .. }
            | Stmt::Reserve { array, .. }
            | Stmt::Let(_, Expr::Load(array, _) | Expr::Len(array)) => Some(array),
            _ => None,
        }
    }

    /// The site at which it can fail.
    pub fn site_mut(&mut self) -> Option<&mut Site> {
        match self {
            Stmt::Reserve { site, .. }
            | Stmt::Check { site, .. }
            | Stmt::For { site, .. }
            | Stmt::Loop { site, .. } => Some(site),
            _ => None,
        }
    }

    /// The label of every break in it that leaves it, once for each such break.
    pub fn exits(&self) -> Vec<Label> {
        let mut exits: Vec<_> = self.blocks().flatten().flat_map(Stmt::exits).collect();
        match self {
            Stmt::Break(label) => exits.push(*label),
            Stmt::Block { label, .. } => exits.retain(|exit| exit != label),
            _ => {}
        }
        exits
    }
}
