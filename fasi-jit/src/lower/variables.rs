//! Gives each variable registers of its own.

use super::{Held, Lowering};
use crate::code::{Class, Op};
use crate::lanes::Lanes;
use fasi_lang::ir::{Expr, Kernel, Stmt, Type, Value, Var};

/// For each variable, whether it may be read before it is assigned. The others need no register until then.
fn read_early(kernel: &Kernel) -> Vec<bool> {
    fn visit(block: &[Stmt], is_assigned: &mut [bool], is_seen: &mut [bool], is_early: &mut [bool]) {
        let mut own = Vec::new();
        for stmt in block {
            if let Stmt::Set(var, _) | Stmt::Let(_, Expr::Get(var)) = *stmt {
                if matches!(stmt, Stmt::Set(..)) && !is_seen[var.index()] {
                    is_assigned[var.index()] = true;
                    own.push(var);
                }
                is_seen[var.index()] = true;
                is_early[var.index()] |= !is_assigned[var.index()];
            }
            stmt.blocks().for_each(|nested| visit(nested, is_assigned, is_seen, is_early));
        }
        own.into_iter().for_each(|var| is_assigned[var.index()] = false);
    }
    let [mut is_assigned, mut is_seen, mut is_early] = [(); 3].map(|()| vec![false; kernel.vars.len()]);
    visit(&kernel.body, &mut is_assigned, &mut is_seen, &mut is_early);
    is_early
}

impl Lowering<'_> {
    pub(super) fn declare_variables(&mut self) {
        for (index, is_early) in read_early(self.kernel).into_iter().enumerate() {
            let var = Var(index as u32);
            let (held, zero) = if self.varying.var(var) {
                let lanes = self.b.new_lanes(self.kernel[var]);
                (Held::Lanes(lanes), Held::Lanes(self.b.constant(0u64)))
            } else if self.kernel[var].is_float() {
                let lanes = Lanes::shared(self.b.code.new_reg(Class::Vector, None));
                (Held::Lanes(lanes), Held::Lanes(self.b.constant(0u64)))
            } else {
                (Held::Scalar(self.b.code.new_reg(Class::Scalar, None)), Held::Scalar(self.b.word(0)))
            };
            self.vars.push(held);
            if is_early {
                self.assign(var, zero);
            }
        }
    }

    pub(super) fn copy_lanes(&mut self, target: Lanes, source: Lanes) {
        for part in (0..self.b.layout.parts).filter(|part| !target.parts[..*part].contains(&target.parts[*part])) {
            self.b.assign(target.parts[part], Op::Move, &[source.parts[part]]);
        }
    }

    fn assign(&mut self, var: Var, source: Held) {
        match (self.vars[var.index()], source) {
            (Held::Lanes(target), Held::Lanes(source)) => self.copy_lanes(target, source),
            (Held::Scalar(target), Held::Scalar(source)) => self.b.assign(target, Op::Move, &[source]),
            _ => unreachable!("both sides of an assignment are held alike"),
        }
    }

    pub(super) fn set(&mut self, var: Var, value: Value) {
        let source = match self.vars[var.index()] {
            Held::Lanes(_) => Held::Lanes(self.lanes(value)),
            _ => Held::Scalar(self.scalar(value)),
        };
        self.assign(var, source);
    }

    /// A copy, since the variable may change while the value is in use.
    pub(super) fn get(&mut self, var: Var) -> Held {
        match self.vars[var.index()] {
            Held::Lanes(lanes) => Held::Lanes(self.b.map(Op::Move, [lanes])),
            Held::Scalar(reg) => {
                let copy = self.b.define(Class::Scalar, Op::Move, &[reg]);
                if self.kernel[var] == Type::Bool {
                    Held::Condition(self.is_not_zero(copy))
                } else {
                    Held::Scalar(copy)
                }
            }
            _ => unreachable!("a variable holds a `bool` as a number"),
        }
    }
}
