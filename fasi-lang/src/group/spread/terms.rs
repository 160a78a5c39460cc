//! Divides a loop's body into its terms, which no step needs of another, and the rest, which must run in order.

use super::carried::free_variables;
use super::work::cost;
use crate::ir::{Array, Expr, Home, Kernel, Stmt, Value, Var, walk};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::slice;

/// What the terms must cost for each value that they hand over, and besides, in simple instructions.
const LEAST_COST: [f64; 2] = [2.0, 2.0];
/// How many steps an inner loop of unknown length is taken to have.
const USUAL_STEPS: f64 = 8.0;

/// How a whole kernel uses its variables and its arrays.
pub struct Uses {
    reads: FxHashMap<Var, usize>,
    /// Whether only a member's owner can reach the scratch arrays.
    pub is_scratch_private: bool,
    /// Whether the part in hand is inside a loop, and so reads what it left the last time.
    pub is_repeated: bool,
}

impl Uses {
    pub fn of(body: &[Stmt], is_scratch_private: bool) -> Uses {
        Uses { reads: count_reads(body), is_scratch_private, is_repeated: false }
    }

    /// The variables of some part of the kernel that may be read once it has ended.
    pub fn read_outside(&self, part: &[Stmt]) -> FxHashSet<Var> {
        let inside = count_reads(part);
        let mut carried = FxHashSet::default();
        if self.is_repeated {
            read_before_assigned(part, &mut FxHashSet::default(), &mut carried);
        }
        let is_outside = |var: &Var| self.reads.get(var) > inside.get(var) || carried.contains(&Place::Var(*var));
        mentions(part).into_iter().filter_map(Place::var).filter(is_outside).collect()
    }
}

fn count_reads(block: &[Stmt]) -> FxHashMap<Var, usize> {
    let mut reads = FxHashMap::default();
    walk(block, &mut |stmt| {
        if let Stmt::Let(_, Expr::Get(var)) = stmt {
            *reads.entry(*var).or_default() += 1;
        }
    });
    reads
}

/// Something through which one statement can affect another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Var(Var),
    Array(Array),
}

impl Place {
    fn var(self) -> Option<Var> {
        if let Place::Var(var) = self { Some(var) } else { None }
    }
}

fn mentions(block: &[Stmt]) -> FxHashSet<Place> {
    let mut places = FxHashSet::default();
    walk(block, &mut |stmt| match *stmt {
        Stmt::Set(var, _) | Stmt::Let(_, Expr::Get(var)) => drop(places.insert(Place::Var(var))),
        Stmt::Store { array, .. } | Stmt::Reserve { array, .. } | Stmt::Let(_, Expr::Load(array, _)) => {
            places.insert(Place::Array(array));
        }
        _ => {}
    });
    places
}

pub fn written_arrays(block: &[Stmt]) -> FxHashSet<Array> {
    let mut written = FxHashSet::default();
    walk(block, &mut |stmt| {
        if let Stmt::Store { array, .. } | Stmt::Reserve { array, .. } = stmt {
            written.insert(*array);
        }
    });
    written
}

/// The values that a block reads and does not define.
pub fn inputs(block: &[Stmt]) -> BTreeSet<Value> {
    let mut defined = FxHashSet::default();
    let mut read = BTreeSet::new();
    walk(block, &mut |stmt| {
        read.extend(stmt.operands().into_iter().filter(|operand| !defined.contains(operand)));
        if let Stmt::Let(value, _) | Stmt::For { counter: value, .. } = stmt {
            defined.insert(*value);
        }
    });
    read
}

/// Whether any statement, however deep, is of some kind.
pub fn contains(block: &[Stmt], is_wanted: impl Fn(&Stmt) -> bool) -> bool {
    let mut is_found = false;
    walk(block, &mut |stmt| is_found |= is_wanted(stmt));
    is_found
}

pub fn can_fail(block: &[Stmt]) -> bool {
    contains(block, |stmt| matches!(stmt, Stmt::Check { .. }))
}

/// A loop's body, divided.
pub struct Division {
    /// What any thread can do for any step.
    pub terms: Vec<Stmt>,
    /// What the owner then does for each step in turn.
    pub ordered: Vec<Stmt>,
    /// The values that the one hands to the other.
    pub handed: Vec<Value>,
}

impl Division {
    /// Also gives what must come before the loop. `None` if the terms are not worth handing over.
    ///
    /// Nothing may leave the loop early but a failure.
    pub fn of(kernel: &mut Kernel, counter: Value, body: &[Stmt], uses: &Uses) -> Option<(Vec<Stmt>, Division)> {
        let mut body = body.to_vec();
        let mut serial: FxHashSet<Place> = uses.read_outside(&body).into_iter().map(Place::Var).collect();
        let before = free_variables(kernel, counter, &mut body, uses);
        read_before_assigned(&body, &mut FxHashSet::default(), &mut serial);
        serial.extend(shared_by_steps(kernel, counter, &body, uses).map(Place::Array));
        let is_ordered = classify(&body, serial.clone());
        let written = written_arrays(&body);
        let mut lifted = Vec::new();
        for (mut stmt, is_ordered) in body.into_iter().zip(is_ordered) {
            if is_ordered {
                lift_from_branches(&mut stmt, &written, &mut FxHashSet::default(), &mut lifted);
            }
            lifted.push(stmt);
        }
        let division = Division::split(kernel, classify(&lifted, serial), lifted);
        let least = LEAST_COST[0] * division.handed.len() as f64 + LEAST_COST[1];
        let steps = |count: Value| kernel[count].constant.map_or(USUAL_STEPS, |count| count as f64);
        (cost(&division.terms, &steps) >= least).then_some((before, division))
    }

    fn split(kernel: &Kernel, is_ordered: Vec<bool>, body: Vec<Stmt>) -> Division {
        // Indices are cheaper to compute again than to hand over.
        let mut dear = FxHashSet::default();
        for stmt in &body {
            if let Stmt::Let(value, expr) = *stmt
                && (matches!(expr, Expr::Get(_) | Expr::Load(..))
                    || (kernel[value].ty.is_float() && !matches!(expr, Expr::Bitcast(_)))
                    || expr.operands().any(|operand| dear.contains(&operand)))
            {
                dear.insert(value);
            }
        }
        let mut division = Division { terms: Vec::new(), ordered: Vec::new(), handed: Vec::new() };
        let (mut for_terms, mut for_ordered) = (FxHashSet::default(), FxHashSet::default());
        for (stmt, is_ordered) in body.into_iter().zip(is_ordered).rev() {
            let reads = inputs(slice::from_ref(&stmt));
            let value = if let Stmt::Let(value, _) = stmt { Some(value) } else { None };
            let awaited = value.filter(|value| !is_ordered && for_ordered.contains(value));
            if let Some(value) = awaited.filter(|value| dear.contains(value)) {
                division.handed.push(value);
                for_terms.insert(value);
            } else if is_ordered || awaited.is_some() {
                for_ordered.extend(reads.iter().copied());
                division.ordered.push(stmt.clone());
            }
            if !is_ordered && value.is_none_or(|value| for_terms.contains(&value)) {
                for_terms.extend(reads);
                division.terms.push(stmt);
            }
        }
        division.terms.reverse();
        division.ordered.reverse();
        division
    }
}

/// Notes the variables that a step may read as the last one left them.
fn read_before_assigned(block: &[Stmt], assigned: &mut FxHashSet<Var>, carried: &mut FxHashSet<Place>) {
    for stmt in block {
        let mut after = |nested: &[Stmt]| {
            let mut assigned = assigned.clone();
            read_before_assigned(nested, &mut assigned, carried);
            assigned
        };
        match stmt {
            Stmt::If { then, otherwise, .. } => *assigned = &after(then) & &after(otherwise),
            Stmt::For { body, .. } | Stmt::Loop { body, .. } | Stmt::Block { body, .. } => drop(after(body)),
            Stmt::Set(var, _) => drop(assigned.insert(*var)),
            Stmt::Let(_, Expr::Get(var)) if !assigned.contains(var) => drop(carried.insert(Place::Var(*var))),
            _ => {}
        }
    }
}

/// The arrays that only the owner can reach, or in which one step may change what another reads.
fn shared_by_steps(kernel: &Kernel, counter: Value, body: &[Stmt], uses: &Uses) -> impl Iterator<Item = Array> {
    let written = written_arrays(body);
    let mut shared = Vec::new();
    walk(body, &mut |stmt| match *stmt {
        Stmt::Store { array, index, .. } | Stmt::Let(_, Expr::Load(array, index)) => {
            let is_private = uses.is_scratch_private && kernel[array].home == Home::Scratch;
            shared.extend((is_private || (index != counter && written.contains(&array))).then_some(array));
        }
        Stmt::Reserve { array, .. } => shared.push(array),
        _ => {}
    });
    shared.into_iter()
}

/// Says of each statement whether it must run in order, given some places that must be used in order.
fn classify(body: &[Stmt], mut serial: FxHashSet<Place>) -> Vec<bool> {
    let written = written_arrays(body);
    let statements: Vec<_> =
        body.chunks(1).map(|stmt| (&stmt[0], mentions(stmt), inputs(stmt), can_fail(stmt))).collect();
    loop {
        let known = serial.len();
        let mut ordered_values = FxHashSet::default();
        // A term that fails ends its step before the ordered part of it begins.
        let mut follows_a_check = false;
        let mut is_ordered = Vec::new();
        for (stmt, places, reads, can_fail) in &statements {
            let must_wait = (*can_fail && follows_a_check)
                || !places.is_disjoint(&serial)
                || reads.iter().any(|value| ordered_values.contains(value));
            if must_wait {
                let is_changed = |place: &&Place| !matches!(place, Place::Array(array) if !written.contains(array));
                serial.extend(places.iter().filter(is_changed));
                follows_a_check |= can_fail;
                if let Stmt::Let(value, _) = stmt {
                    ordered_values.insert(*value);
                }
            }
            is_ordered.push(must_wait);
        }
        if serial.len() == known {
            return is_ordered;
        }
    }
}

/// Moves out what a branch computes from no state, since `if near { sum += dear }` has its term there. Expressions are total.
fn lift_from_branches(stmt: &mut Stmt, written: &FxHashSet<Array>, left: &mut FxHashSet<Value>, out: &mut Vec<Stmt>) {
    if !matches!(stmt, Stmt::If { .. } | Stmt::Block { .. }) {
        return;
    }
    for block in stmt.blocks_mut() {
        block.retain_mut(|stmt| {
            let Stmt::Let(value, expr) = *stmt else {
                lift_from_branches(stmt, written, left, out);
                return true;
            };
            let stays = match expr {
                Expr::Get(_) => true,
                Expr::Load(array, _) if written.contains(&array) => true,
                _ => expr.operands().any(|operand| left.contains(&operand)),
            };
            if stays {
                left.insert(value);
            } else {
                out.push(stmt.clone());
            }
            stays
        });
    }
}
