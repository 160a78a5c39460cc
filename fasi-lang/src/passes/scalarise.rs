//! Takes scratch arrays out of memory: constant ones become tables, and small ones that are only
//! indexed by constants become variables.

use crate::ir::{Array, Expr, Home, Kernel, Scalar, Stmt, Value, Var, walk, walk_mut};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

pub const MOST_VARIABLES: u64 = 128;
const LONGEST_TABLE: u64 = 1 << 16;

/// How an array is used.
struct Usage {
    /// The bits stored at each index, while every store is of one constant at a constant index.
    constants: Option<BTreeMap<u64, u64>>,
    small_constant_indices: bool,
}

/// Returns whether anything changed.
pub fn scalarise(kernel: &mut Kernel) -> bool {
    let mut body = std::mem::take(&mut kernel.body);
    let mut elements: FxHashMap<Array, BTreeMap<u64, Var>> = FxHashMap::default();
    let mut changed = false;
    for (array, usage) in usages(kernel, &body) {
        if let Some(constants) = usage.constants {
            let len = constants.last_key_value().map_or(0, |(index, _)| index + 1);
            kernel[array].home =
                Home::Table((0..len).map(|index| constants.get(&index).copied().unwrap_or(0)).collect());
        } else if usage.small_constant_indices {
            elements.insert(array, BTreeMap::new());
        } else {
            continue;
        }
        changed = true;
    }
    let mut variable = |kernel: &mut Kernel, array: Array, index: Value| {
        let slot = elements.get_mut(&array)?.entry(kernel[index].constant?);
        Some(*slot.or_insert_with(|| kernel.new_var(kernel[array].ty)))
    };
    walk_mut(&mut body, &mut |block| {
        block.retain_mut(|stmt| {
            match *stmt {
                Stmt::Store { array, .. } | Stmt::Reserve { array, .. }
                    if matches!(kernel[array].home, Home::Table(_)) =>
                {
                    return false;
                }
                Stmt::Store { array, index, value, .. } => {
                    if let Some(var) = variable(kernel, array, index) {
                        *stmt = Stmt::Set(var, value);
                    }
                }
                Stmt::Let(value, Expr::Load(array, index)) => {
                    if let Some(var) = variable(kernel, array, index) {
                        *stmt = Stmt::Let(value, Expr::Get(var));
                    }
                }
                _ => {}
            }
            true
        });
    });
    start_at_declaration(kernel, &mut body, &mut elements);
    kernel.body = body;
    changed
}

/// Zeroes each array's variables at its first reservation, which is where it was declared. The
/// uniformity analysis takes a variable's scope from its uses, and these must span the array's.
fn start_at_declaration(
    kernel: &mut Kernel,
    block: &mut Vec<Stmt>,
    elements: &mut FxHashMap<Array, BTreeMap<u64, Var>>,
) {
    for mut stmt in std::mem::take(block) {
        if let Stmt::Reserve { array, .. } = stmt {
            for var in elements.remove(&array).unwrap_or_default().into_values() {
                block.push(Stmt::Set(var, kernel.new_constant(Scalar::zero(kernel[var]))));
            }
        }
        stmt.blocks_mut().for_each(|nested| start_at_declaration(kernel, nested, elements));
        block.push(stmt);
    }
}

fn usages(kernel: &Kernel, body: &[Stmt]) -> BTreeMap<Array, Usage> {
    let mut usages = BTreeMap::new();
    walk(body, &mut |stmt| {
        let (array, index, stored) = match *stmt {
            Stmt::Store { array, index, value, .. } => (array, index, Some(value)),
            Stmt::Let(_, Expr::Load(array, index)) => (array, index, None),
            _ => return,
        };
        if kernel[array].home != Home::Scratch {
            return;
        }
        let usage =
            usages.entry(array).or_insert(Usage { constants: Some(BTreeMap::new()), small_constant_indices: true });
        let index = kernel[index].constant;
        usage.small_constant_indices &= index.is_some_and(|index| index < MOST_VARIABLES);
        if let (Some(value), Some(constants)) = (stored, &mut usage.constants) {
            let agrees = |(index, bits)| index < LONGEST_TABLE && *constants.entry(index).or_insert(bits) == bits;
            if !index.zip(kernel[value].constant).is_some_and(agrees) {
                usage.constants = None;
            }
        }
    });
    usages
}
