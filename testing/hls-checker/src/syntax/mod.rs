//! Reads the subset of C++ that a kernel needs.
//!
//! The grammar is closed on purpose: a construct parses only if the later steps know what hardware it makes.

mod declarations;
mod expressions;
mod parser;
mod preprocess;
mod statements;
mod tokens;
mod tree;

pub use parser::parse;
pub use preprocess::preprocess;
pub use tokens::{Token, TokenKind};
pub use tree::*;
