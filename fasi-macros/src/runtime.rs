//! How generated code names what it needs from FASI.

use proc_macro_crate::{FoundCrate, crate_name};
use quote::{format_ident, quote};

/// The path of the hidden module that generated code uses, through whichever crate the user links.
pub fn runtime() -> proc_macro2::TokenStream {
    let linked = ["fasi-core", "fasi"].into_iter().find_map(|package| match crate_name(package).ok()? {
        FoundCrate::Name(name) => Some(name),
        // Both crates name themselves with `extern crate self`, so this suits their examples too.
        FoundCrate::Itself => Some(package.replace('-', "_")),
    });
    let name = format_ident!("{}", linked.unwrap_or_else(|| "fasi".to_owned()));
    quote!(::#name::__generated)
}
