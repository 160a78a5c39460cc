//! One pass of a pipelined loop, with its callees inlined and its inner loops unrolled.

use super::graph::Node;
use crate::finding::At;
use std::collections::BTreeMap;

pub struct Pass<'a> {
    pub label: &'a str,
    pub at: At<'a>,
    /// The II.
    pub interval: u64,
    /// The nodes before this one are computed before the loop.
    pub first_node: Node,
    /// Whether the pass takes place.
    pub condition: Option<Node>,
    /// The variables from outside the loop that it uses, by their entry nodes.
    pub registers: BTreeMap<Node, Register<'a>>,
    /// The accesses of each memory, in order.
    pub loads: BTreeMap<usize, Vec<Access>>,
    pub stores: BTreeMap<usize, Vec<Access>>,
    pub promises: Vec<Promise<'a>>,
}

pub struct Register<'a> {
    pub name: &'a str,
    /// What it holds before the first pass, if that is a constant.
    pub initial: Option<i128>,
    /// What it holds for the next pass.
    pub next: Node,
}

pub struct Access {
    pub node: Node,
    pub indices: Vec<Node>,
    /// Whether it can meet an access of another pass.
    pub crosses_passes: bool,
    pub is_certain: bool,
}

/// What a `dependence` pragma says of a memory.
pub struct Promise<'a> {
    pub at: At<'a>,
    pub memory: usize,
    /// `raw`, `war` or `waw`.
    pub direction: &'a str,
    pub distance: u64,
}
