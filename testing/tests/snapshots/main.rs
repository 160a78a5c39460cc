//! What the compiler prints, and what searches find, against the files in `expected/`.
//!
//! A change that is meant to alter them rewrites them, so that its diff shows what it did:
//!
//! ```sh
//! FASI_UPDATE_SNAPSHOTS=1 cargo test --workspace --test snapshots
//! ```

mod compare;
mod kernels;
mod objectives;
mod searches;
