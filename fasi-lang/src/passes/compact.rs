//! Renumbers a kernel so that its tables hold only what its code uses.

use crate::ir::{Array, Expr, Kernel, Site, Stmt, Value, Var, walk_mut};
use std::collections::HashMap;

/// Copies the entries of a table as they are first met.
struct Renumbering<T> {
    old: Vec<T>,
    new: Vec<T>,
    numbers: HashMap<u32, u32>,
}

impl<T: Clone> Renumbering<T> {
    fn of(table: &mut Vec<T>) -> Self {
        Renumbering { old: std::mem::take(table), new: Vec::new(), numbers: HashMap::new() }
    }

    fn number(&mut self, old: u32) -> u32 {
        *self.numbers.entry(old).or_insert_with(|| {
            self.new.push(self.old[old as usize].clone());
            self.new.len() as u32 - 1
        })
    }
}

pub fn compact(kernel: &mut Kernel) {
    let mut values = Renumbering::of(&mut kernel.values);
    let mut vars = Renumbering::of(&mut kernel.vars);
    let mut arrays = Renumbering::of(&mut kernel.arrays);
    let mut sites = Renumbering::of(&mut kernel.sites);
    walk_mut(&mut kernel.body, &mut |block| {
        for stmt in block {
            stmt.map_operands(|value| Value(values.number(value.0)));
            if let Stmt::Let(value, _) | Stmt::For { counter: value, .. } = stmt {
                *value = Value(values.number(value.0));
            }
            if let Stmt::Set(var, _) | Stmt::Let(_, Expr::Get(var)) = stmt {
                *var = Var(vars.number(var.0));
            }
            if let Stmt::Store { array, .. }
            | Stmt::Reserve { array, .. }
            | Stmt::Let(_, Expr::Load(array, _) | Expr::Len(array)) = stmt
            {
                *array = Array(arrays.number(array.0));
            }
            if let Stmt::Reserve { site, .. }
            | Stmt::Check { site, .. }
            | Stmt::For { site, .. }
            | Stmt::Loop { site, .. } = stmt
            {
                *site = Site(sites.number(site.0));
            }
        }
    });
    (kernel.values, kernel.vars, kernel.arrays, kernel.sites) = (values.new, vars.new, arrays.new, sites.new);
}
