//! Turns breaks that only skip the rest of their block into `if`/`else`, which needs fewer masks.

use crate::ir::{Kernel, Label, Stmt, walk_mut};

/// Each removed break nests the code after it one deeper.
const MOST_BREAKS: usize = 24;

pub fn remove_tail_breaks(kernel: &mut Kernel) {
    walk_mut(&mut kernel.body, &mut |block| {
        for stmt in std::mem::take(block) {
            let Stmt::Block { label, mut body } = stmt else {
                block.push(stmt);
                continue;
            };
            if breaks(&body, label) <= MOST_BREAKS {
                fall_through(&mut body, label);
            }
            if breaks(&body, label) > 0 {
                block.push(Stmt::Block { label, body });
            } else {
                block.append(&mut body);
                if leaves(block) {
                    break;
                }
            }
        }
    });
}

fn breaks(block: &[Stmt], label: Label) -> usize {
    block.iter().flat_map(Stmt::exits).filter(|exit| *exit == label).count()
}

/// Whether the block never reaches its end.
pub fn leaves(block: &[Stmt]) -> bool {
    match block.last() {
        Some(Stmt::Break(_)) => true,
        Some(Stmt::If { then, otherwise, .. }) => leaves(then) && leaves(otherwise),
        _ => false,
    }
}

/// Rewrites a block whose end is also the end of `label`.
fn fall_through(block: &mut Vec<Stmt>, label: Label) {
    let skips_rest = |stmt: &Stmt| {
        matches!(stmt, Stmt::If { then, otherwise, .. }
            if stmt.blocks().any(|arm| leaves(arm) && breaks(arm, label) > 0) && leaves(then) != leaves(otherwise))
    };
    if let Some(position) = block.iter().position(skips_rest) {
        let rest = block.split_off(position + 1);
        if let Some(staying) = block[position].blocks_mut().find(|arm| !leaves(arm)) {
            staying.extend(rest);
        }
    }
    match block.last_mut() {
        Some(Stmt::Break(target)) if *target == label => drop(block.pop()),
        Some(last @ Stmt::If { .. }) => last.blocks_mut().for_each(|arm| fall_through(arm, label)),
        _ => {}
    }
}
