//! Decides which of a member's threads run each statement.
//!
//! A barrier must be reached by the whole group, so the statements around a divided loop must take the same course
//! for every member. Where they might not, all threads go through them, and an owner that has no business there sits out.

use super::terms::{Division, Uses, contains, written_arrays};
use crate::ir::{Array, Expr, Home, Input, Kernel, Label, Site, Stmt, Value, Var, walk};
use rustc_hash::{FxHashMap, FxHashSet};

/// A loop with fewer steps than the first is not divided. With fewer than the second, one inside it is preferred.
const FEW_STEPS: [u64; 2] = [4, 8];

/// A part of the plan.
pub enum Part {
    /// A value that every thread computes for itself.
    Common(Value, Expr),
    /// A statement for the owner alone.
    Owned(Stmt),
    /// A loop whose terms the threads share out.
    Divided(Head, Division),
    /// A loop that every thread goes through, for the sake of one inside it.
    Loop(Head, Vec<Part>),
    /// Likewise a branch on which the whole group agrees.
    Branch(Value, [Vec<Part>; 2]),
    /// Likewise a block. An owner that leaves it waits at its end.
    Block(Label, Vec<Part>),
}

/// The head of a `for` loop whose count is the same in the whole group.
#[derive(Clone, Copy)]
pub struct Head {
    pub counter: Value,
    pub count: Value,
    pub site: Site,
}

/// Among which threads a value that all can compute is the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Member,
    Group,
}

struct Planner<'a> {
    kernel: &'a mut Kernel,
    uses: Uses,
    written: FxHashSet<Array>,
    common_buffers: &'a [usize],
    scopes: FxHashMap<Value, Scope>,
}

/// `common_buffers` are the member buffers that are the same for every member of a group.
pub fn plan(kernel: &mut Kernel, body: &[Stmt], common_buffers: &[usize], is_scratch_private: bool) -> Vec<Part> {
    let uses = Uses::of(body, is_scratch_private);
    Planner { kernel, uses, written: written_arrays(body), common_buffers, scopes: FxHashMap::default() }.block(body)
}

fn is_shared_out(parts: &[Part]) -> bool {
    parts.iter().any(|part| !matches!(part, Part::Common(..) | Part::Owned(_)))
}

/// The parts of a block so far.
#[derive(Default)]
struct Sequence {
    parts: Vec<Part>,
    /// What some variables are sure to hold.
    contents: FxHashMap<Var, Value>,
}

impl Planner<'_> {
    fn scope(&self, value: Value) -> Option<Scope> {
        self.kernel[value].constant.map(|_| Scope::Group).or_else(|| self.scopes.get(&value).copied())
    }

    fn scope_of(&self, expr: Expr) -> Option<Scope> {
        let own = match expr {
            Expr::Get(_) => return None,
            Expr::Load(array, _) if self.written.contains(&array) => return None,
            Expr::Load(array, _) => match self.kernel[array].home {
                Home::Member(buffer) if !self.common_buffers.contains(&buffer) => Scope::Member,
                _ => Scope::Group,
            },
            Expr::Input(Input::Member) => Scope::Member,
            _ => Scope::Group,
        };
        expr.operands().try_fold(own, |scope, operand| Some(scope.min(self.scope(operand)?)))
    }

    fn block(&mut self, block: &[Stmt]) -> Vec<Part> {
        let mut sequence = Sequence::default();
        block.iter().for_each(|stmt| self.statement(stmt, &mut sequence));
        sequence.parts
    }

    fn statement(&mut self, stmt: &Stmt, sequence: &mut Sequence) {
        let part = match *stmt {
            Stmt::Let(value, expr) => {
                let content = if let Expr::Get(var) = expr { sequence.contents.get(&var) } else { None };
                let expr = content.map_or(expr, |content| Expr::Bitcast(*content));
                self.scope_of(expr).map(|scope| {
                    self.scopes.insert(value, scope);
                    Part::Common(value, expr)
                })
            }
            Stmt::For { counter, count, ref body, site }
                if self.scope(count) == Some(Scope::Group) && stmt.exits().is_empty() =>
            {
                self.for_loop(Head { counter, count, site }, body, sequence)
            }
            Stmt::If { condition, ref then, ref otherwise } => self.branch(condition, then, otherwise),
            Stmt::Block { label, ref body } => {
                Some(self.block(body)).filter(|parts| is_shared_out(parts)).map(|parts| Part::Block(label, parts))
            }
            _ => None,
        };
        sequence.parts.push(part.unwrap_or_else(|| Part::Owned(stmt.clone())));
        walk(std::slice::from_ref(stmt), &mut |stmt| {
            if let Stmt::Set(var, _) = stmt {
                sequence.contents.remove(var);
            }
        });
        if let Stmt::Set(var, value) = *stmt {
            sequence.contents.insert(var, value);
        }
    }

    fn for_loop(&mut self, head: Head, body: &[Stmt], sequence: &mut Sequence) -> Option<Part> {
        let steps = self.kernel[head.count].constant.unwrap_or(u64::MAX);
        let divided =
            (steps >= FEW_STEPS[0]).then(|| Division::of(self.kernel, head.counter, body, &self.uses)).flatten();
        let leaves_a_loop =
            |(_, division): &(_, Division)| contains(&division.ordered, |stmt| matches!(stmt, Stmt::For { .. }));
        if steps < FEW_STEPS[1] || divided.as_ref().is_none_or(leaves_a_loop) {
            self.scopes.insert(head.counter, Scope::Group);
            let was_repeated = std::mem::replace(&mut self.uses.is_repeated, true);
            let parts = self.block(body);
            self.uses.is_repeated = was_repeated;
            if is_shared_out(&parts) {
                return Some(Part::Loop(head, parts));
            }
        }
        let (before, division) = divided?;
        before.iter().for_each(|stmt| self.statement(stmt, sequence));
        Some(Part::Divided(head, division))
    }

    fn branch(&mut self, condition: Value, then: &[Stmt], otherwise: &[Stmt]) -> Option<Part> {
        let arms = [then, otherwise].map(|arm| self.block(arm));
        if !arms.iter().any(|arm| is_shared_out(arm)) {
            return None;
        }
        if self.scope(condition) == Some(Scope::Group) {
            return Some(Part::Branch(condition, arms));
        }
        // Every thread goes through both arms, and an owner leaves the one that is not its own.
        let [first, both] = [(); 2].map(|()| self.kernel.new_label());
        let [mut then, mut otherwise] = arms;
        then.insert(0, Part::Owned(Stmt::If { condition, then: Vec::new(), otherwise: vec![Stmt::Break(first)] }));
        if !matches!(then.last(), Some(Part::Owned(Stmt::Break(_)))) {
            then.push(Part::Owned(Stmt::Break(both)));
        }
        otherwise.insert(0, Part::Block(first, then));
        Some(Part::Block(both, otherwise))
    }
}
