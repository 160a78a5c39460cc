//! Separates what all members share from what varies, so that only the latter costs lanes.
//!
//! A *region* is a block that only some lanes may be running: a branch on a varying condition, a
//! loop with a varying count, or a block that lanes leave at different times. A variable varies if
//! it is assigned in a region that its other uses lie outside of. So the counter of a loop that sits
//! wholly inside a region stays uniform.

use crate::ir::{Array, Expr, Home, Input, Kernel, Label, LaneOp, Stmt, Value, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// A variable or an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Storage {
    Var(Var),
    Array(Array),
}

/// Which parts of a kernel differ from member to member.
#[derive(Clone, Debug)]
pub struct Uniformity {
    pub(super) has_members_in_lanes: bool,
    /// By number. Those past its end are uniform.
    values: Vec<bool>,
    storage: FxHashSet<Storage>,
    divergent: FxHashSet<Label>,
    /// For each variable and scratch array, how deep the innermost block that holds all uses is.
    scopes: FxHashMap<Storage, usize>,
}

/// The blocks around a statement, outermost first: whether each is a region, and its label.
type Nesting = Vec<(bool, Option<Label>)>;

impl Uniformity {
    /// Analyses a kernel.
    pub fn of(kernel: &Kernel) -> Uniformity {
        Uniformity::analyse(kernel, true)
    }

    /// Analyses a kernel whose lanes all work for the same member.
    pub(super) fn within_a_member(kernel: &Kernel) -> Uniformity {
        Uniformity::analyse(kernel, false)
    }

    fn analyse(kernel: &Kernel, has_members_in_lanes: bool) -> Uniformity {
        let mut paths = FxHashMap::default();
        common_paths(&kernel.body, &mut Vec::new(), &mut paths);
        let mut uniformity = Uniformity {
            has_members_in_lanes,
            values: vec![false; kernel.values.len()],
            storage: FxHashSet::default(),
            divergent: FxHashSet::default(),
            scopes: paths.into_iter().map(|(storage, path)| (storage, path.len())).collect(),
        };
        for (number, info) in kernel.arrays.iter().enumerate() {
            if let Home::Member(_) = info.home {
                let storage = Storage::Array(Array(number as u32));
                uniformity.storage.extend(has_members_in_lanes.then_some(storage));
                uniformity.scopes.insert(storage, 0);
            }
        }
        loop {
            let before = uniformity.count();
            uniformity.spread(&kernel.body, &mut Vec::new());
            if uniformity.count() == before {
                return uniformity;
            }
        }
    }

    /// Whether the value varies.
    pub fn value(&self, value: Value) -> bool {
        self.values.get(value.index()) == Some(&true)
    }

    /// Whether the variable varies.
    pub fn var(&self, var: Var) -> bool {
        self.storage.contains(&Storage::Var(var))
    }

    /// Whether the array's content varies.
    pub fn array(&self, array: Array) -> bool {
        self.storage.contains(&Storage::Array(array))
    }

    /// Whether lanes leave the block at different times.
    pub fn diverges(&self, label: Label) -> bool {
        self.divergent.contains(&label)
    }

    /// The number of blocks around all uses. A write in a region inside those needs a mask.
    pub(super) fn scope(&self, storage: Storage) -> usize {
        self.scopes[&storage]
    }

    pub(super) fn add_value(&mut self, value: Value) {
        self.values.resize(self.values.len().max(value.index() + 1), false);
        self.values[value.index()] = true;
    }

    pub(super) fn add_var(&mut self, var: Var) {
        self.storage.insert(Storage::Var(var));
    }

    /// A value is defined before its uses, so only these can make another pass find more.
    fn count(&self) -> usize {
        self.storage.len() + self.divergent.len()
    }

    fn spread(&mut self, block: &[Stmt], nesting: &mut Nesting) {
        let region_within = |nesting: &Nesting, depth: usize| nesting[depth..].iter().any(|(region, _)| *region);
        for stmt in block {
            let reads_varying = stmt.operands().into_iter().any(|operand| self.value(operand));
            match *stmt {
                Stmt::Let(value, expr) => {
                    self.values[value.index()] = match expr {
                        Expr::Input(Input::Member) => self.has_members_in_lanes,
                        Expr::Lanes(LaneOp::Number) => true,
                        Expr::Lanes(LaneOp::Pick(..)) => false,
                        _ => reads_varying || storage_of(stmt).is_some_and(|storage| self.storage.contains(&storage)),
                    }
                }
                Stmt::Set(..) | Stmt::Store { .. } => {
                    let varies = |storage: &Storage| reads_varying || region_within(nesting, self.scope(*storage));
                    self.storage.extend(storage_of(stmt).filter(varies));
                }
                Stmt::Break(label) => {
                    let target = nesting.iter().rposition(|(_, name)| *name == Some(label));
                    if region_within(nesting, target.expect("a break is inside its block") + 1) {
                        self.divergent.insert(label);
                    }
                }
                _ => {}
            }
            let level = match *stmt {
                Stmt::Block { label, .. } => (self.diverges(label), Some(label)),
                _ => (reads_varying, None),
            };
            for nested in stmt.blocks() {
                nesting.push(level);
                self.spread(nested, nesting);
                nesting.pop();
            }
        }
    }
}

fn storage_of(stmt: &Stmt) -> Option<Storage> {
    match *stmt {
        Stmt::Set(var, _) | Stmt::Let(_, Expr::Get(var)) => Some(Storage::Var(var)),
        Stmt::Store { array, .. } | Stmt::Reserve { array, .. } | Stmt::Let(_, Expr::Load(array, _)) => {
            Some(Storage::Array(array))
        }
        _ => None,
    }
}

/// Finds the chain of blocks that all uses of each storage share. The front end initialises storage
/// where it is declared, so no content is carried from one entry of that innermost block to the next.
fn common_paths(block: &[Stmt], path: &mut Vec<(usize, usize)>, paths: &mut FxHashMap<Storage, Vec<(usize, usize)>>) {
    for (position, stmt) in block.iter().enumerate() {
        if let Some(storage) = storage_of(stmt) {
            let common = paths.entry(storage).or_insert_with(|| path.clone());
            common.truncate(common.iter().zip(path.iter()).take_while(|(a, b)| a == b).count());
        }
        for (arm, nested) in stmt.blocks().enumerate() {
            path.push((position, arm));
            common_paths(nested, path, paths);
            path.pop();
        }
    }
}
