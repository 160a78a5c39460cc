//! `#[lane_kernels]`: FASI's own kernels that are neither objectives nor moves.
//!
//! The module is written once, in terms of `Real` and of `Bits`, the unsigned integer of that size. Each `pub fn` takes an
//! input row, an output row and then data, and becomes a function that gives its `Program`. The same source is also
//! compiled as plain Rust, in the modules `single` and `double`, so the host and the lanes cannot disagree.
//!
//! With `#[lane_kernels(templates)]` each is a template for `fasi_lang::derive::link`, and is never run as it stands.

use crate::embed;
use crate::runtime::runtime;
use fasi_lang::front::{Origin, Role, Source};
use fasi_lang::ir::{Stmt, walk_mut};
use fasi_lang::passes::remove_dead_code;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// What the functions of a module are.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Kernels,
    Templates,
}

pub fn expand(module: syn::ItemMod, kind: Kind) -> syn::Result<TokenStream> {
    let syn::ItemMod { attrs, vis, ident, content, .. } = module;
    let items = content.unwrap_or_default().1;
    let single = quote!(type Real = f32; type Bits = u32; #(#items)*);
    let double = quote!(type Real = f64; type Bits = u64; #(#items)*);
    let single_source = Source::new(single.clone(), Origin::File)?;
    let double_source = Source::new(double.clone(), Origin::File)?;
    let rt = runtime();
    let mut programs = TokenStream::new();
    for item in &items {
        let syn::Item::Fn(syn::ItemFn { vis: syn::Visibility::Public(_), sig, .. }) = item else { continue };
        let name = &sig.ident;
        let in_f32 = embedded(&single_source, name, "f32", kind)?;
        let in_f64 = embedded(&double_source, name, "f64", kind)?;
        programs.extend(quote!(pub fn #name<T: #rt::Real>() -> #rt::Program<T> { #rt::choose::<T>(#in_f32, #in_f64) }));
    }
    Ok(quote! {
        #(#attrs)*
        #vis mod #ident {
            #programs
            pub mod single { #single }
            // A cast that changes the type in `single` may not here.
            #[allow(clippy::unnecessary_cast)]
            pub mod double { #double }
        }
    })
}

/// An expression of type `&'static Embedded<real>`.
fn embedded(source: &Source, name: &syn::Ident, real: &str, kind: Kind) -> syn::Result<TokenStream> {
    let functions = source.functions();
    let entry = functions.iter().find(|entry| entry.function.sig.ident == *name).expect("it is among the items");
    let buffers = if kind == Kind::Templates { 5 } else { 2 };
    let mut kernel = source.translate(entry, Role::Stage(buffers))?.kernel;
    // FASI gives these kernels rows of the right lengths, so they cannot fail.
    walk_mut(&mut kernel.body, &mut |block| block.retain(|stmt| !matches!(stmt, Stmt::Check { .. })));
    remove_dead_code(&mut kernel);
    // Fused into an objective, these places would pass for lines of the user's file.
    for site in &mut kernel.sites {
        site.line = 0;
        site.column = 0;
    }
    let real = format_ident!("{real}");
    let embedded = if kind == Kind::Templates { embed::without_simd(&kernel) } else { embed::kernel(&kernel, &real) };
    let rt = runtime();
    Ok(quote!({ static KERNEL: #rt::Embedded<#real> = #embedded; &KERNEL }))
}
