//! What we support of crates other than `std`. Each is a module of the prelude, parsed only for a source that names it.

use super::lower::{Flow, Lowerer, Origin};
use super::paths::Resolved;
use super::scope::{Def, Env, Meaning, Namespace};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote_spanned;
use std::rc::Rc;

struct Crate {
    /// The module of the prelude that stands for it.
    module: &'static str,
    /// The names of the crates whose paths may lead into that module.
    roots: &'static [&'static str],
    /// What the names of its types contain. The macro may meet one whose `use` is outside the item.
    stems: &'static [&'static str],
    text: &'static str,
}

const CRATES: [Crate; 3] = [
    Crate { module: "num_complex", roots: &["num_complex"], stems: &["Complex"], text: include_str!("complex.rs") },
    Crate { module: "nalgebra", roots: &["nalgebra"], stems: &["Matrix", "Vector"], text: include_str!("matrix.rs") },
    Crate { module: "libm", roots: &["libm", "statrs"], stems: &[], text: include_str!("special.rs") },
];

impl Crate {
    fn is_named_in(&self, tokens: TokenStream, origin: Origin) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => self.is_named_in(group.stream(), origin),
            TokenTree::Ident(word) => {
                // Other crates export `Complex` too, so a file need not name its own.
                let has_stem = || self.stems.iter().any(|stem| word.to_string().contains(stem));
                self.roots.iter().any(|root| word == root)
                    || ((origin == Origin::Macro || self.module == "num_complex") && has_stem())
            }
            _ => false,
        })
    }

    fn is_in(&self, prelude: &[syn::Item]) -> bool {
        prelude.iter().any(|item| matches!(item, syn::Item::Mod(module) if module.ident == self.module))
    }
}

/// The prelude, with the crates that these tokens may use.
pub fn extended(prelude: &Rc<[syn::Item]>, tokens: &TokenStream, origin: Origin) -> Rc<[syn::Item]> {
    let is_wanted = |known: &&Crate| !known.is_in(prelude) && known.is_named_in(tokens.clone(), origin);
    let parse = |known: &Crate| syn::parse_file(known.text).expect("our own sources parse").items;
    let added: Vec<_> = CRATES.iter().filter(is_wanted).flat_map(parse).collect();
    if added.is_empty() { prelude.clone() } else { prelude.iter().cloned().chain(added).collect() }
}

/// Why a path into one of these crates leads nowhere, if it is such a path.
pub fn lacking(full: &[String]) -> Option<String> {
    let root = full.first().filter(|root| CRATES.iter().any(|known| known.roots.contains(&root.as_str())))?;
    Some(format!(
        "`{}` is not among what FASI has of `{root}`; check its spelling, or write it as a helper",
        full.join("::")
    ))
}

/// The index that a field such as `y` or `m23` of a matrix stands for.
pub fn element_named(def: &Def<'_, syn::ItemStruct>, member: &syn::Member) -> Option<Vec<usize>> {
    let syn::Member::Named(name) = member else { return None };
    match *name.to_string().as_bytes() {
        _ if !def.env.is_library() || def.item.ident != "SMatrix" => None,
        [axis] => b"xyzwab".iter().position(|known| *known == axis).map(|row| vec![row]),
        [b'm', row @ b'1'..=b'6', column @ b'1'..=b'6'] => {
            Some([row, column].map(|digit| usize::from(digit - b'1')).into())
        }
        _ => None,
    }
}

/// A type from outside the annotated item that has been taken for a crate's, by its name alone.
pub struct Assumption {
    path: Vec<String>,
    module: &'static str,
    /// Generic arguments that the type accepts.
    arguments: Vec<TokenStream>,
    span: Span,
}

impl Assumption {
    /// A statement that compiles only if the assumption is right.
    pub fn proof(&self) -> TokenStream {
        let Assumption { path, module, arguments, span } = self;
        let word = |word: &str| syn::Ident::new(word.trim_start_matches("r#"), *span);
        let (words, module) = (path.iter().map(|each| word(each)), word(module));
        let name = word(&path[path.len() - 1]);
        quote_spanned!(*span=> let _: fn(#(#words)::*<#(#arguments),*>) -> ::#module::#name<#(#arguments),*> = |same| same;)
    }
}

fn is_public(item: &syn::Item) -> bool {
    use syn::{Item, ItemFn, ItemMod, ItemStruct, ItemType};
    matches!(
        item,
        Item::Fn(ItemFn { vis, .. }) | Item::Mod(ItemMod { vis, .. }) | Item::Struct(ItemStruct { vis, .. })
        | Item::Type(ItemType { vis, .. }) if matches!(vis, syn::Visibility::Public(_))
    )
}

impl<'a> Lowerer<'a> {
    /// The public item that a path into a crate leads to, and the words that are left.
    fn item_of_crate<'w>(&self, path: &'w [&'w str], space: Namespace) -> Option<(Def<'a, syn::Item>, &'w [&'w str])> {
        let (root, mut rest) = match path {
            ["num", "complex", rest @ ..] => ("num_complex", rest),
            ["num" | "nalgebra", name, ..] if name.starts_with("Complex") => ("num_complex", &path[1..]),
            [root, rest @ ..] => (*root, rest),
            [] => return None,
        };
        let public = |env: &Env<'a>, name, space| match env.meaning_here(name, space)? {
            Meaning::Item(def) if is_public(def.item) => Some(def),
            _ => None,
        };
        let mut found =
            public(&self.library, root, Namespace::Types).filter(|def| matches!(def.item, syn::Item::Mod(_)))?;
        while let (syn::Item::Mod(module), [name, after @ ..]) = (found.item, rest) {
            found = public(&found.env.inside(module), name, if after.is_empty() { space } else { Namespace::Types })?;
            rest = after;
        }
        Some((found, rest))
    }

    /// What a path that begins with the name of a crate stands for, if we have it.
    pub fn resolve_in_crate(&mut self, path: &[&str], space: Namespace) -> Flow<Option<Resolved<'a>>> {
        Ok(match self.item_of_crate(path, space) {
            Some((def, [])) => Some(Resolved::Item(def)),
            Some((def, rest)) => Some(Resolved::Associated(self.spec_of_item(&def, Vec::new())?, rest.join("::"))),
            None => None,
        })
    }

    /// Takes a type that the macro cannot see for the one of that name in a crate. rustc then checks the guess.
    pub fn assume_crate(&mut self, full: &[String], space: Namespace) -> Flow<Option<Resolved<'a>>> {
        let Some(position) = full.iter().position(|word| word.starts_with(char::is_uppercase)) else { return Ok(None) };
        for Crate { module, .. } in CRATES {
            let words: Vec<_> = [module].into_iter().chain(full[position..].iter().map(String::as_str)).collect();
            let generics = match self.item_of_crate(&words, space).map(|(def, _)| def.item) {
                // The decompositions have other parameters in their crate than here.
                Some(syn::Item::Struct(item)) if !item.generics.params.is_empty() => &item.generics,
                Some(syn::Item::Type(item)) => &item.generics,
                _ => continue,
            };
            let path = full[..=position].to_vec();
            if self.assumptions.iter().all(|known| known.path != path) {
                let argument = |parameter: &syn::GenericParam| match parameter {
                    syn::GenericParam::Const(_) => quote::quote!(2),
                    _ => quote::quote!(f64),
                };
                let arguments = generics.params.iter().map(argument).collect();
                self.assumptions.push(Assumption { path, module, arguments, span: self.span });
            }
            return self.resolve_in_crate(&words, space);
        }
        Ok(None)
    }
}
