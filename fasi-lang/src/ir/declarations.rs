//! The memories and arguments that group code declares, which its effects refer to by number.

use super::Type;
use serde::{Deserialize, Serialize};

/// What group code has named.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Declarations {
    /// The memories that effects name.
    pub memories: Vec<Memory>,
    /// The scalar arguments.
    pub arguments: Vec<Argument>,
    /// The names of the lane code that it calls.
    pub code: Vec<String>,
}

/// An array on a device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// An identifier of FASI's own, never a user's text.
    pub name: String,
    /// The type of its elements.
    pub ty: Type,
    /// Where it is.
    pub space: Space,
}

/// Where a memory is, and who shares it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Space {
    /// A buffer that the launch is given.
    Global,
    /// This many elements for each group.
    Group(u64),
    /// This many elements for each thread.
    Private(u64),
    /// These bits.
    Constant(Vec<u64>),
}

/// A number that a launch is given.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    /// An identifier of FASI's own.
    pub name: String,
    /// Its type. A `bool` travels as a `u32`.
    pub ty: Type,
}
