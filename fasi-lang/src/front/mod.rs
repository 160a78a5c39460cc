//! Rust source to kernel IR, by partial evaluation.
//!
//! The translator walks the syntax tree as an interpreter would, but where an interpreter would
//! compute a number it emits IR. Closures, iterators, calls, tuples, structs and enums exist only in
//! the translator, so they cost nothing. What we support of `std` is written in Rust, in `prelude/`,
//! and is inlined like the user's own helpers.

mod ascribe;
mod calls;
mod control;
mod draft;
mod expr;
mod finish;
mod function_values;
mod group;
mod impls;
mod infer;
mod intrinsics;
pub mod limits;
mod lower;
mod macros;
mod methods;
mod numbers;
mod operators;
mod outer;
mod paths;
mod pattern;
mod read;
mod scope;
mod signature;
mod slots;
mod source;
mod types;
mod value;
mod write;

pub use infer::Prim;
pub use lower::Origin;
pub use outer::{Capture, OuterPath, Step};
pub use signature::{Extent, Interface, Layout, Parameter, Role, Size};
pub use source::{Entry, Source, Translated};
