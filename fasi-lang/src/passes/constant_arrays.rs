//! Replaces the loads of a scratch array into which only one constant is ever stored.
//!
//! A `Vec` of equal chunks keeps its lengths in such an array. Once those are constants, the loops over a chunk unroll.

use crate::ir::{Array, Expr, Home, Kernel, Stmt, Value, walk, walk_mut};
use rustc_hash::FxHashMap;

/// Says whether it changed anything. The front end writes every element before it reads it.
pub fn forward_constant_arrays(kernel: &mut Kernel) -> bool {
    let mut contents: FxHashMap<Array, Option<Value>> = FxHashMap::default();
    walk(&kernel.body, &mut |stmt| {
        if let Stmt::Store { array, value, .. } = *stmt
            && kernel[array].home == Home::Scratch
        {
            let known = contents.entry(array).or_insert(Some(value));
            known.take_if(|known| kernel[value].constant.is_none() || kernel[*known] != kernel[value]);
        }
    });
    let mut has_changed = false;
    walk_mut(&mut kernel.body, &mut |block| {
        for stmt in block {
            if let Stmt::Let(_, expr) = stmt
                && let Expr::Load(array, _) = *expr
                && let Some(Some(constant)) = contents.get(&array)
            {
                *expr = Expr::Bitcast(*constant);
                has_changed = true;
            }
        }
    });
    has_changed
}
