//! The companions that `#[fitness]` gives a function: `objective` and `load`.

use crate::annotated::Attribute;
use crate::runtime::runtime;
use crate::{data, embed};
use fasi_lang::front::{Entry, Role, Source, Translated};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub struct Fitness;

impl Attribute for Fitness {
    const NAME: &str = "fitness";
    const NOUN: [&str; 2] = ["objective", "an objective"];
    const ROLE: Role = Role::Objective;

    fn suits<'a>(source: &'a Source, entry: &Entry<'a>) -> bool {
        source.fits(entry, |_| true)
    }

    fn companions(function: &syn::ItemFn, translated: &Translated) -> TokenStream {
        let syn::ItemFn { vis, sig, .. } = function;
        let rt = runtime();
        let lifetimes = &sig.generics;
        let real = format_ident!("{}", translated.interface.real.name());
        let (names, types): (Vec<_>, Vec<_>) = data::parameters(sig, translated).into_iter().unzip();
        let loading = data::loading(&sig.ident, translated, &embed::kernel(&translated.kernel, &real));
        let filling = data::filling(translated, &names, &[]);
        quote! {
            /// The objective to search, with its own copy of the data.
            #vis fn objective #lifetimes (#(#names: #types),*) -> #rt::Objective<'static, #real> {
                let mut __objective = #rt::empty_objective();
                Self::load(&mut __objective, #(#names),*);
                __objective
            }

            /// Makes an existing objective this one with new data. It allocates only if the data has grown.
            #vis fn load #lifetimes (__objective: &mut #rt::Objective<'_, #real>, #(#names: #types),*) {
                #loading
                #filling
            }
        }
    }

    fn stand_ins(data: &[TokenStream], real: &TokenStream, rt: &TokenStream) -> TokenStream {
        quote! {
            pub fn objective(#(#data),*) -> #rt::Objective<'static, #real> {
                #rt::empty_objective()
            }
            pub fn load(_: &mut #rt::Objective<'_, #real>, #(#data),*) {}
        }
    }
}
