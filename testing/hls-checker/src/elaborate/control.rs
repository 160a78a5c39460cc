//! Walks statements, and keeps the condition under which each runs.

use super::Elaborator;
use super::names::Meaning;
use crate::finding::Checked;
use crate::syntax::{Expr, Stmt, StmtKind, Target};

impl<'a> Elaborator<'a, '_> {
    pub(super) fn block(&mut self, block: &'a [Stmt<'a>]) -> Checked<()> {
        let scope = self.names.open_scope();
        self.statements(block)?;
        self.names.close_scope(scope);
        Ok(())
    }

    pub(super) fn statements(&mut self, block: &'a [Stmt<'a>]) -> Checked<()> {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Label(label) => self.land(Target::Label(label), 0),
                _ if self.is_unreachable() => {}
                StmtKind::Pragma(pragma) => self.apply(pragma),
                StmtKind::Type(name, ty) => {
                    let ty = self.resolve(ty, stmt.at)?;
                    self.names.declare(name, Meaning::Type(ty));
                }
                StmtKind::Variables(variables) => variables.iter().try_for_each(|variable| self.declare(variable))?,
                StmtKind::Expr(expr) => _ = self.evaluate(expr)?,
                StmtKind::Block(inner) => self.block(inner)?,
                StmtKind::If(condition, then, otherwise) => self.branch(condition, [then, otherwise])?,
                StmtKind::Loop(each) => self.any_loop(each, stmt.at)?,
                StmtKind::Jump(target, value) => self.jump(*target, value.as_ref())?,
            }
        }
        Ok(())
    }

    pub(super) fn is_unreachable(&self) -> bool {
        self.graph.value(self.path) == Some(0)
    }

    fn branch(&mut self, condition: &'a Expr<'a>, arms: [&'a [Stmt<'a>]; 2]) -> Checked<()> {
        let holds = self.condition(condition)?;
        let before = self.path;
        let jumps = self.frame.jumps.clone();
        let mut after = self.graph.truth(false);
        for (arm, condition) in arms.into_iter().zip([holds, self.graph.not(holds)]) {
            self.path = self.graph.and(before, condition);
            self.block(arm)?;
            after = self.graph.or(after, self.path);
        }
        self.path = if self.frame.jumps == jumps { before } else { after };
        Ok(())
    }

    fn jump(&mut self, target: Target<'a>, value: Option<&'a Expr<'a>>) -> Checked<()> {
        match (value, self.frame.result.clone()) {
            (Some(value), Some(result)) => _ = self.initialise(&result, value)?,
            (Some(value), None) => _ = self.evaluate(value)?,
            (None, _) => {}
        }
        // A pass that leaves its loop has no successor, so what it skips does not change what is carried.
        if target != Target::Break || self.frame.is_unrolling {
            self.frame.jumps.push((target, self.path));
            self.path = self.graph.truth(false);
        }
        Ok(())
    }

    /// Lets the jumps to `target` rejoin the path, from the jump at `first` on.
    pub(super) fn land(&mut self, target: Target<'a>, first: usize) {
        let first = first.min(self.frame.jumps.len());
        for (_, path) in self.frame.jumps.extract_if(first.., |(own, _)| *own == target) {
            self.path = self.graph.or(self.path, path);
        }
    }
}
