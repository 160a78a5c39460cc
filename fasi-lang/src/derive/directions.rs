//! Finds which tangents of each node can differ from zero, so that forward mode emits no others.
//!
//! The first directions are variables. For a sum of squares there follows one for each entry of the Hessian's lower
//! triangle. Those arise at the squares, and hold half of the entry.

use super::MOST_CURVATURE_DIMS;
use super::activity::{Activity, Node, POINT, sources, target};
use super::squares::Squares;
use crate::ir::{Expr, Kernel, Stmt, Value, walk};
use rustc_hash::FxHashMap;

const WORDS: usize = (MOST_CURVATURE_DIMS * (MOST_CURVATURE_DIMS + 3) / 2).div_ceil(64);

/// A set of directions.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Set([u64; WORDS]);

impl Set {
    fn union(self, other: Set) -> Set {
        Set(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn below(self, end: usize) -> Set {
        self.iter().take_while(|direction| *direction < end).collect()
    }

    /// In rising order.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0
            .into_iter()
            .enumerate()
            .filter(|(_, bits)| *bits != 0)
            .flat_map(|(word, bits)| (0..64).filter(move |bit| bits >> bit & 1 == 1).map(move |bit| 64 * word + bit))
    }
}

impl FromIterator<usize> for Set {
    fn from_iter<I: IntoIterator<Item = usize>>(directions: I) -> Set {
        let mut set = Set::default();
        directions.into_iter().for_each(|direction| set.0[direction / 64] |= 1 << (direction % 64));
        set
    }
}

/// The variables that one pass differentiates by.
#[derive(Clone, Copy)]
pub enum Seeds {
    /// All of this many.
    All(usize),
    /// This many neighbours, which are others in each pass.
    Group(usize),
}

impl Seeds {
    pub fn count(self) -> usize {
        let (Seeds::All(count) | Seeds::Group(count)) = self;
        count
    }
}

/// The directions that each node carries anywhere in the kernel.
pub struct Directions {
    pub seeds: Seeds,
    /// For each direction after the seeds, its row and column in the Hessian.
    pub entries: Vec<[usize; 2]>,
    squares: Option<Squares>,
    sets: FxHashMap<Node, Set>,
}

impl Directions {
    pub fn of(kernel: &Kernel, activity: &Activity, seeds: Seeds, squares: Option<Squares>) -> Directions {
        let rows = if squares.is_some() { seeds.count() } else { 0 };
        let entries = (0..rows).flat_map(|row| (0..=row).map(move |column| [row, column])).collect();
        let mut directions = Directions { seeds, entries, squares, sets: FxHashMap::default() };
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            walk(&kernel.body, &mut |stmt| {
                if let Some(node) = target(stmt).filter(|node| activity.has(*node)) {
                    let set = directions.at(node).union(directions.written(kernel, stmt, node));
                    has_grown |= directions.sets.insert(node, set).unwrap_or_default() != set;
                }
            });
        }
        directions
    }

    pub fn at(&self, node: Node) -> Set {
        self.sets.get(&node).copied().unwrap_or_default()
    }

    /// The two factors of the value, if it is a square of the sum.
    pub fn factors(&self, value: Value) -> Option<[Value; 2]> {
        self.squares.as_ref()?.factors.get(&value).copied()
    }

    /// How many tangents there are in all.
    pub fn total(&self) -> usize {
        self.sets.values().flat_map(|set| set.0).map(|word| word.count_ones() as usize).sum()
    }

    fn written(&self, kernel: &Kernel, stmt: &Stmt, node: Node) -> Set {
        let count = self.seeds.count();
        let inherited = sources(kernel, stmt).into_iter().fold(Set::default(), |set, node| set.union(self.at(node)));
        match *stmt {
            Stmt::Let(_, Expr::Load(array, index)) if kernel[array].home == POINT => {
                let known = kernel[index].constant.filter(|_| matches!(self.seeds, Seeds::All(_)));
                (0..count).filter(|direction| known.is_none_or(|index| index == *direction as u64)).collect()
            }
            _ if self.squares.as_ref().is_some_and(|squares| !squares.sums.contains(&node)) => inherited.below(count),
            Stmt::Let(value, expr) => {
                let Some([residual, _]) = self.factors(value) else { return inherited };
                let slopes = self.at(Node::Value(residual)).below(count);
                let row =
                    |row: usize| slopes.below(row + 1).iter().map(move |column| count + row * (row + 1) / 2 + column);
                let addend =
                    if let Expr::Fma(.., addend) = expr { self.at(Node::Value(addend)) } else { Set::default() };
                inherited.below(count).union(slopes.iter().flat_map(row).collect()).union(addend)
            }
            _ => inherited,
        }
    }
}
