//! Finds the functions that `#[fitness]` or `#[model]` is about, and gives each a struct of its name with its companions.

use crate::runtime::runtime;
use fasi_lang::front::{Entry, Origin, Role, Source, Translated};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// What differs between the two attributes.
pub trait Attribute {
    const NAME: &str;
    /// What it makes of a function, and the same with its article.
    const NOUN: [&str; 2];
    const ROLE: Role;

    /// Whether a public function of an annotated module is one that the attribute is about.
    fn suits<'a>(source: &'a Source, entry: &Entry<'a>) -> bool;

    fn companions(function: &syn::ItemFn, translated: &Translated) -> TokenStream;

    /// Companions that let the code which calls them compile, although the function was refused.
    fn stand_ins(data: &[TokenStream], real: &TokenStream, rt: &TokenStream) -> TokenStream;
}

pub fn expand<A: Attribute>(tokens: TokenStream) -> syn::Result<TokenStream> {
    let name = A::NAME;
    let [noun, a_noun] = A::NOUN;
    match syn::parse2(tokens.clone())? {
        syn::Item::Fn(function) if function.sig.receiver().is_some() => Err(syn::Error::new(
            function.sig.ident.span(),
            format!(
                "a method cannot be {a_noun}; write a free function that takes the struct as data, in one `#[fasi::{name}] mod` with it"
            ),
        )),
        syn::Item::Fn(_) => {
            let source = Source::new(tokens.clone(), Origin::Macro)?;
            let companions = companions::<A>(&source, &source.functions()[0]);
            Ok(quote!(#tokens #companions))
        }
        syn::Item::Mod(mut module @ syn::ItemMod { content: Some(_), .. }) => {
            let items = &mut module.content.get_or_insert_default().1;
            let source = Source::new(quote!(#(#items)*), Origin::Macro)?;
            let is_public = |entry: &&Entry<'_>| {
                entry.modules.is_empty() && !matches!(entry.function.vis, syn::Visibility::Inherited)
            };
            let functions = source.functions();
            let mut chosen: Vec<_> =
                functions.iter().filter(is_public).filter(|entry| A::suits(&source, entry)).collect();
            if chosen.is_empty() {
                // Beside another objective, a function that returns a `Vec` is more likely a helper than one of residuals.
                chosen = functions.iter().filter(is_public).filter(|entry| source.returns_list(entry)).collect();
            }
            if chosen.is_empty() {
                // Translating a lone candidate says what is wrong with it.
                chosen = functions.iter().filter(is_public).collect();
                if chosen.len() != 1 {
                    let message = format!(
                        "this module has no {noun}: a `pub fn` that takes `&[f32]` or `&[f64]`, then any data, and returns that type of float"
                    );
                    return Err(syn::Error::new(module.ident.span(), message));
                }
            }
            items.extend(chosen.into_iter().map(|entry| syn::Item::Verbatim(companions::<A>(&source, entry))));
            Ok(module.into_token_stream())
        }
        other => Err(syn::Error::new_spanned(
            other,
            format!("`#[{name}]` goes on a function, or on a module with its items inline"),
        )),
    }
}

fn companions<A: Attribute>(source: &Source, entry: &Entry<'_>) -> TokenStream {
    let syn::ItemFn { vis, sig, attrs, .. } = entry.function;
    let name = &sig.ident;
    let conditions: Vec<_> = attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    let functions = match source.translate(entry, A::ROLE) {
        Ok(translated) => A::companions(entry.function, &translated),
        Err(error) => refusal::<A>(sig, &error),
    };
    let summary = format!("The {} made from the function `{name}`.", A::NOUN[0]);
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

fn refusal<A: Attribute>(signature: &syn::Signature, error: &syn::Error) -> TokenStream {
    let is_generator = |input: &&syn::FnArg| input.to_token_stream().to_string().ends_with("Rng");
    let data = signature.inputs.iter().skip(1).filter(|input| !is_generator(input));
    let data: Vec<_> = data.map(|_| quote!(_: impl ::core::marker::Sized)).collect();
    let real = if signature.output.to_token_stream().to_string().contains("f32") { quote!(f32) } else { quote!(f64) };
    [error.to_compile_error(), A::stand_ins(&data, &real, &runtime())].into_iter().collect()
}
