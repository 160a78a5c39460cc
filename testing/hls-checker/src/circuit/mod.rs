//! The hardware that code stands for: operators, memories, and one pass of a pipeline.

mod graph;
mod memory;
mod number;
mod pass;

pub use graph::{Graph, Linear, Node, Op};
pub use memory::{Memory, Partition, Ports};
pub use number::{Binary, Builtin, Scalar};
pub use pass::{Access, Pass, Promise, Register};
