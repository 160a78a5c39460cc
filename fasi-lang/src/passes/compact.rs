//! Renumbers a kernel so that its tables hold only what its code uses.

use crate::ir::{Array, Kernel, Site, Value, Var, walk_mut};
use rustc_hash::FxHashMap;

/// Copies the entries of a table as they are first met.
struct Renumbering<T> {
    old: Vec<T>,
    new: Vec<T>,
    numbers: FxHashMap<u32, u32>,
}

impl<T: Clone> Renumbering<T> {
    fn of(table: &mut Vec<T>) -> Self {
        Renumbering { old: std::mem::take(table), new: Vec::new(), numbers: FxHashMap::default() }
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
            if let Some(value) = stmt.defined_mut() {
                *value = Value(values.number(value.0));
            }
            if let Some(var) = stmt.var_mut() {
                *var = Var(vars.number(var.0));
            }
            if let Some(array) = stmt.array_mut() {
                *array = Array(arrays.number(array.0));
            }
            if let Some(site) = stmt.site_mut() {
                *site = Site(sites.number(site.0));
            }
        }
    });
    kernel.values = values.new;
    kernel.vars = vars.new;
    kernel.arrays = arrays.new;
    kernel.sites = sites.new;
    kernel.verify_after("`compact`");
}
