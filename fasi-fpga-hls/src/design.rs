//! All that a bitstream fixes.

use crate::board::Board;
use crate::lane::{Folded, Straight};
use fasi_lang::ir::{Kernel, Type};
use std::sync::Arc;

/// The slots of the reducer's circular buffers. Vitis chooses the adder's depth, and the deepest in a public report has
/// eleven stages. A slot takes three more to load and store.
pub const RING: usize = 16;

/// What is asked of the planner.
#[derive(Clone, Debug)]
pub struct Settings {
    pub board: Board,
    pub lanes: Option<usize>,
    pub clock_mhz: f64,
    pub has_log_table: bool,
    pub vec_capacity: Option<u64>,
}

/// The sizes of a problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub real: Type,
    pub dims: usize,
    /// The numbers that the objective gives. A search has one.
    pub outputs: usize,
    /// The members of a search, or the most points that one call evaluates.
    pub population: usize,
    /// The type and the length of each data column.
    pub columns: Vec<(Type, usize)>,
    /// `None` for a kernel that only evaluates.
    pub algorithm: Option<AlgorithmNeeds>,
}

/// What an algorithm needs besides its code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlgorithmNeeds {
    pub settings: usize,
    pub has_state: bool,
    pub has_mean: bool,
    pub runners_up: usize,
}

/// The objective's code, and the algorithm's move if there is one, in some form.
pub struct Code<Form> {
    pub map_dimension: Option<Form>,
    pub map_particle: Form,
}

#[derive(Clone)]
pub enum Form {
    /// A group enters one pipeline at every clock.
    Pipelined(Arc<Code<Straight>>),
    /// The code keeps its loops, and each straight piece of it takes a tile of `slots` groups in turn.
    /// A piece takes a group every `sharing` clocks at best, and so needs that many times fewer operators.
    Folded { code: Arc<Code<Folded>>, slots: usize, sharing: u64 },
}

#[derive(Clone)]
pub struct Design {
    pub settings: Settings,
    pub problem: Problem,
    pub lanes: usize,
    pub form: Form,
    /// It runs once, for one lane at a time.
    pub scatter: Option<Arc<Folded>>,
}

impl<F> Code<F> {
    pub fn each(&self) -> impl Iterator<Item = &F> {
        self.map_dimension.iter().chain([&self.map_particle])
    }
}

impl Design {
    /// The groups that go through a piece of folded code together.
    pub fn slots(&self) -> usize {
        match self.form {
            Form::Pipelined(_) => self.problem.population.div_ceil(self.lanes),
            Form::Folded { slots, .. } => slots,
        }
    }

    pub fn groups(&self) -> usize {
        self.problem.population.div_ceil(self.lanes).next_multiple_of(self.slots())
    }

    /// The code as it was before it was straightened or folded, which defines its results.
    pub fn meaning(&self) -> Code<&Kernel> {
        match &self.form {
            Form::Pipelined(code) => Code {
                map_dimension: code.map_dimension.as_ref().map(|lane| &lane.meaning),
                map_particle: &code.map_particle.meaning,
            },
            Form::Folded { code, .. } => Code {
                map_dimension: code.map_dimension.as_ref().map(|lane| &lane.meaning),
                map_particle: &code.map_particle.meaning,
            },
        }
    }
}

/// Combines neighbours, and then neighbouring results. Hardware and its replay both add in this order.
pub fn tree<T>(mut level: Vec<T>, mut combine: impl FnMut(T, T) -> T) -> T {
    while level.len() > 1 {
        let mut items = level.into_iter();
        level = std::iter::from_fn(|| {
            let first = items.next()?;
            Some(match items.next() {
                Some(second) => combine(first, second),
                None => first,
            })
        })
        .collect();
    }
    level.pop().expect("a tree has a leaf")
}
