//! `#[stages]` and `#[algorithm]`: translate an algorithm's move for each type and each kind of hardware.

use crate::embed;
use crate::runtime::runtime;
use crate::wrapper::{Author, Draws, Roles, Wrapper, take_roles};
use fasi_lang::front::{Origin, Role, Source};
use fasi_lang::ir::{Kernel, SiteInfo, Stmt, walk, walk_mut};
use fasi_lang::stage::PerMember;
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};
use std::collections::HashSet;

/// The hardware that a stage is translated for. FASI's own see it as constants.
#[derive(Clone, Copy, PartialEq)]
enum Profile {
    Usual,
    Fpga { has_log_table: bool },
}

impl Profile {
    fn constants(self, author: Author) -> TokenStream {
        if author == Author::User {
            return TokenStream::new();
        }
        let is_fpga = self != Profile::Usual;
        let has_log_table = self == Profile::Fpga { has_log_table: true };
        quote! {
            const IS_FPGA: bool = #is_fpga;
            const HAS_LOG_TABLE: bool = #has_log_table;
        }
    }
}

/// What the many translations of one module share.
struct Shared {
    /// The module's items, and the log table if it asked for that.
    items: TokenStream,
    /// For `Stage::source`.
    source: String,
    has_log_table: bool,
    usual: Source,
    /// Only a program that links the FPGA platform pays for these translations.
    for_fpga: Option<Source>,
}

impl Shared {
    fn of(items: &[syn::Item], source: String, has_log_table: bool) -> syn::Result<Shared> {
        let mut items = quote!(#(#items)*);
        if has_log_table {
            let entries = (0..256).map(|k| -fasi_lang::math::ln_f64((f64::from(k) + 0.5) / 256.0) as f32);
            items.extend(quote!(const LOG_TABLE: [f32; 256] = [#(#entries),*];));
        }
        let usual = Source::new(TokenStream::new(), Origin::File)?;
        let for_fpga = cfg!(feature = "fpga-stages").then(|| usual.with_fpga_generator());
        Ok(Shared { items, source, has_log_table, for_fpga, usual })
    }
}

pub fn expand(mut module: syn::ItemMod, author: Author, has_log_table: bool) -> syn::Result<TokenStream> {
    let items = &mut module.content.get_or_insert_default().1;
    let source = if author == Author::User { words(quote!(#(#items)*)) } else { String::new() };
    let mut roles = Roles::new();
    let mut moves = Vec::new();
    for item in items.iter_mut() {
        let syn::Item::Fn(function) = item else { continue };
        match (take_roles(function), &function.vis) {
            (Ok(taken), syn::Visibility::Public(_)) => {
                moves.push((function.sig.ident.clone(), function.attrs.clone()));
                roles.insert(function.sig.ident.clone(), taken);
            }
            (Err(error), syn::Visibility::Public(_)) => return Err(error),
            (taken, _) => roles.extend(taken.map(|taken| (function.sig.ident.clone(), taken))),
        }
    }
    if moves.is_empty() {
        return Err(syn::Error::new(module.ident.span(), "this module needs a `pub fn` that moves one coordinate"));
    }
    let rt = runtime();
    let shared = Shared::of(items, source, has_log_table)?;
    let mut stages = TokenStream::new();
    for (name, attributes) in moves {
        let wrapper = Wrapper::of(&name, &roles, author)?;
        let stage = stage(&name, &wrapper, &shared, author)?;
        let settings = &wrapper.settings;
        let documentation = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
        stages.extend(match author {
            Author::Fasi => quote!(pub fn #name<T: #rt::Real>() -> #rt::Stage<T> { #stage }),
            Author::User => quote! {
                #(#documentation)*
                pub fn #name(#(#settings: f64),*) -> impl #rt::Algorithm + ::core::marker::Copy {
                    fn __stage<T: #rt::Real>() -> #rt::Stage<T> { #stage }
                    #rt::Custom { single: __stage::<f32>, double: __stage::<f64>, settings: [#(#settings),*] }
                }
            },
        });
    }
    let constants = Profile::Usual.constants(author);
    let syn::ItemMod { attrs, vis, ident, .. } = &module;
    let items = shared.items;
    Ok(quote! {
        #(#attrs)*
        #vis mod #ident {
            #stages
            /// The source as plain Rust, which has rustc check it and lets tests call it.
            #[doc(hidden)]
            #[allow(dead_code, clippy::too_many_arguments, clippy::approx_constant)]
            pub mod plain {
                #[allow(unused_imports)]
                use #rt::Rng;
                type Real = f64;
                #constants
                #items
            }
        }
    })
}

/// The tokens without doc comments, in a form that does not depend on how a compiler prints them.
fn words(tokens: TokenStream) -> String {
    let word = |token| match token {
        TokenTree::Group(group) => match words(group.stream()) {
            inside if inside.starts_with("doc = ") => String::new(),
            inside => format!("( {inside}) "),
        },
        TokenTree::Punct(mark) if mark.as_char() == '#' => String::new(),
        other => format!("{other} "),
    };
    tokens.into_iter().map(word).collect()
}

/// An expression of type `Stage<T>`.
fn stage(name: &syn::Ident, wrapper: &Wrapper, shared: &Shared, author: Author) -> syn::Result<TokenStream> {
    let rt = runtime();
    let Shared { items, source, .. } = shared;
    let translate = |base: &Source, real: &syn::Ident, profile: Profile| {
        let function =
            wrapper.function(name, if profile == Profile::Usual { Draws::OneAhead } else { Draws::AsNeeded });
        let constants = profile.constants(author);
        let wrapped = base.with_items(quote!(#function type Real = #real; #constants #items))?;
        let mut kernel = wrapped.translate(&wrapped.functions()[0], Role::Stage(PerMember::ALL.len()))?.kernel;
        match (author, profile) {
            (Author::User, _) => {
                refuse_growth(&kernel, name)?;
                // The wrapper's own checks always hold, and a move that has no others then costs no platform anything.
                let wrappers = places(function);
                drop_checks(&mut kernel, |site| wrappers.contains(&(site.line, site.column)));
            }
            (Author::Fasi, Profile::Fpga { .. }) => drop_checks(&mut kernel, |_| true),
            (Author::Fasi, Profile::Usual) => {}
        }
        syn::Result::Ok(kernel)
    };
    let program = |base, profile| {
        let [single, double] = ["f32", "f64"].map(|real| {
            let real = format_ident!("{real}");
            let kernel = translate(base, &real, profile)?;
            let embedded = match profile {
                Profile::Usual => embed::kernel(&kernel, &real),
                Profile::Fpga { .. } => embed::without_simd(&kernel),
            };
            syn::Result::Ok(quote!({ static KERNEL: #rt::Embedded<#real> = #embedded; &KERNEL }))
        });
        let single = single?;
        let double = double?;
        syn::Result::Ok(quote!(#rt::choose::<T>(#single, #double)))
    };
    let usual = program(&shared.usual, Profile::Usual)?;
    let on_fpga = |has_log_table: bool| match &shared.for_fpga {
        Some(base) if shared.has_log_table || !has_log_table => {
            program(base, Profile::Fpga { has_log_table }).map(|program| quote!(::core::option::Option::Some(#program)))
        }
        _ => Ok(quote!(::core::option::Option::None)),
    };
    let for_fpga = on_fpga(false)?;
    let with_table = on_fpga(true)?;
    let name = name.to_string();
    let Wrapper { reads, runners_up, reads_progress, .. } = wrapper;
    let reads = reads.iter().map(|variant| format_ident!("{variant:?}"));
    let file = match author {
        Author::User => quote!(::core::option::Option::Some(::core::file!())),
        Author::Fasi => quote!(::core::option::Option::None),
    };
    Ok(quote! {
        #rt::Stage {
            name: #name, source: #source, file: #file, program: #usual, for_fpga: #for_fpga, for_fpga_with_log_table: #with_table,
            reads: &[#(#rt::Reads::#reads),*], runners_up: #runners_up, reads_progress: #reads_progress,
        }
    })
}

/// The line and column of each token, as a [`SiteInfo`] has them.
fn places(tokens: TokenStream) -> HashSet<(u32, u32)> {
    let mut all = HashSet::new();
    for token in tokens {
        let start = token.span().start();
        all.insert((start.line as u32, start.column as u32 + 1));
        if let TokenTree::Group(group) = token {
            all.extend(places(group.stream()));
        }
    }
    all
}

fn drop_checks(kernel: &mut Kernel, is_dropped: impl Fn(&SiteInfo) -> bool) {
    let Kernel { body, sites, .. } = kernel;
    walk_mut(body, &mut |block| {
        block.retain(|stmt| !matches!(stmt, Stmt::Check { site, .. } if is_dropped(&sites[site.index()])))
    });
}

/// A device has no scratch space for a move.
fn refuse_growth(kernel: &Kernel, name: &syn::Ident) -> syn::Result<()> {
    let mut grows = false;
    walk(&kernel.body, &mut |stmt| {
        grows |= matches!(stmt, Stmt::Reserve { len, .. } if kernel[*len].constant.is_none())
    });
    if grows {
        Err(syn::Error::new(name.span(), "a move cannot have a `Vec` that grows; use an array"))
    } else {
        Ok(())
    }
}
