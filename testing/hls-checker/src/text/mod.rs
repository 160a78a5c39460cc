//! The checks that need no types. They cover every function, whether it is called or not.

mod placement;
mod synthesizable;

pub use placement::check_placement;
pub use synthesizable::{check_calls, check_words};
