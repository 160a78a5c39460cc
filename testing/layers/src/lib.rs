//! Checks that the folders of a crate depend one way.
//!
//! The files and folders directly under `src` must form no cycle, and the crate root's own items count as one more
//! of them. Inside a folder the files may refer to each other, but no cycle may pass through a sub-folder.
//!
//! A dependency is a `use` declaration, or a path in an item or in a macro's arguments. A name that an enclosing
//! module only re-exports counts for the module that it comes from. Doc links and test modules do not count. Method
//! calls are not seen, since following them would need types.

mod graph;
mod modules;
mod paths;
mod resolve;

pub use graph::Cycle;

use std::path::Path;

/// Finds the cycles of the crate whose root is the file `root`. `read` gives a file's text, if there is such a file.
pub fn cycles(root: &Path, read: &dyn Fn(&Path) -> Option<String>) -> Result<Vec<Cycle>, String> {
    Ok(graph::cycles(&modules::Crate::read(root, read)?))
}
