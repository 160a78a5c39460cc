//! `#[fitness]`: finds the objectives in an item and writes their companions.

use crate::runtime::runtime;
use crate::{data, embed};
use fasi_lang::Outputs;
use fasi_lang::front::{Assumption, Entry, Origin, Role, Size, Source, Translated};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

pub fn expand(tokens: TokenStream) -> syn::Result<TokenStream> {
    match syn::parse2(tokens.clone())? {
        syn::Item::Fn(function) if function.sig.receiver().is_some() => Err(syn::Error::new(
            function.sig.ident.span(),
            "a method cannot be an objective; write a free function that takes the struct as data, in one `#[fasi::fitness] mod` with it",
        )),
        syn::Item::Fn(_) => {
            let source = Source::new(tokens.clone(), Origin::Macro)?;
            let companions = companions(&source, &source.functions()[0]);
            Ok(quote!(#tokens #companions))
        }
        syn::Item::Mod(mut module @ syn::ItemMod { content: Some(_), .. }) => {
            let items = &mut module.content.get_or_insert_default().1;
            let source = Source::new(quote!(#(#items)*), Origin::Macro)?;
            let is_public = |entry: &&Entry<'_>| {
                entry.modules.is_empty() && !matches!(entry.function.vis, syn::Visibility::Inherited)
            };
            let functions = source.functions();
            let mut objectives: Vec<_> =
                functions.iter().filter(is_public).filter(|entry| source.fits(entry, |_| true)).collect();
            if objectives.is_empty() {
                // Translating a lone candidate says what is wrong with it.
                objectives = functions.iter().filter(is_public).collect();
                if objectives.len() != 1 {
                    let message = "this module has no objective: a `pub fn` that takes `&[f32]` or `&[f64]`, then any data, and returns that type of float";
                    return Err(syn::Error::new(module.ident.span(), message));
                }
            }
            items.extend(objectives.into_iter().map(|entry| syn::Item::Verbatim(companions(&source, entry))));
            Ok(module.into_token_stream())
        }
        other => {
            Err(syn::Error::new_spanned(other, "`#[fitness]` goes on a function, or on a module with its items inline"))
        }
    }
}

/// A struct of the function's name, with `objective` and `load`.
fn companions(source: &Source, entry: &Entry<'_>) -> TokenStream {
    let syn::ItemFn { vis, sig, attrs, .. } = entry.function;
    let name = &sig.ident;
    let rt = runtime();
    let conditions: Vec<_> = attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    let functions = match source.translate(entry, Role::Objective) {
        Ok(translated) => functions(entry.function, &translated),
        Err(error) => stand_ins(entry.function, &error, &rt),
    };
    let summary = format!("The objective made from the function `{name}`.");
    quote! {
        #(#conditions)*
        #[doc = #summary]
        #[allow(non_camel_case_types, dead_code)]
        #vis struct #name {}

        #(#conditions)*
        #[allow(dead_code, clippy::too_many_arguments, clippy::ptr_arg)]
        impl #name {
            #functions
        }
    }
}

fn functions(function: &syn::ItemFn, translated: &Translated) -> TokenStream {
    let syn::ItemFn { vis, sig, .. } = function;
    let name = &sig.ident;
    let rt = runtime();
    let lifetimes = &sig.generics;
    let real = format_ident!("{}", translated.interface.real.name());
    let (names, types): (Vec<_>, Vec<_>) = data::parameters(sig, translated).into_iter().unzip();
    let embedded = embed::kernel(&translated.kernel, &real);
    let filling = data::filling(translated, &names);
    let proofs = translated.assumptions.iter().map(Assumption::proof);
    let columns = translated.columns.iter().map(|ty| format_ident!("{ty:?}"));
    let dims = match translated.interface.dims {
        Some(Size::Known(dims)) => quote!(Known(#dims)),
        Some(Size::Captured(column)) => quote!(InColumn(#column)),
        Some(Size::Computed) | None => quote!(Any),
    };
    let Outputs { objectives, constraints, equalities } = translated.interface.outputs;
    quote! {
        /// The objective to search, with its own copy of the data.
        #vis fn objective #lifetimes (#(#names: #types),*) -> #rt::Objective<'static, #real> {
            let mut __objective = #rt::empty_objective();
            Self::load(&mut __objective, #(#names),*);
            __objective
        }

        /// Makes an existing objective this one with new data. It allocates only if the data has grown.
        #vis fn load #lifetimes (__objective: &mut #rt::Objective<'_, #real>, #(#names: #types),*) {
            // The function is in use, though only as a kernel.
            let _ = #name;
            #(#proofs)*
            static __KERNEL: #rt::Embedded<#real> = #embedded;
            let __columns = #rt::reload(__objective, &__KERNEL, ::core::file!(), (#rt::Dims::#dims, #rt::Outputs { objectives: #objectives, constraints: #constraints, equalities: #equalities }), &[#(#rt::Type::#columns),*]);
            #filling
        }
    }
}

/// The error, and companions that let the code which calls them compile.
fn stand_ins(function: &syn::ItemFn, error: &syn::Error, rt: &TokenStream) -> TokenStream {
    let is_generator = |input: &&syn::FnArg| input.to_token_stream().to_string().ends_with("Rng");
    let data: Vec<_> = function
        .sig
        .inputs
        .iter()
        .skip(1)
        .filter(|input| !is_generator(input))
        .map(|_| quote!(_: impl ::core::marker::Sized))
        .collect();
    let real =
        if function.sig.output.to_token_stream().to_string().contains("f32") { quote!(f32) } else { quote!(f64) };
    let error = error.to_compile_error();
    quote! {
        #error
        pub fn objective(#(#data),*) -> #rt::Objective<'static, #real> {
            #rt::empty_objective()
        }
        pub fn load(_: &mut #rt::Objective<'_, #real>, #(#data),*) {}
    }
}
