//! The companion that `#[model]` gives a function.

use crate::annotated::Attribute;
use crate::runtime::runtime;
use crate::{data, embed};
use fasi_lang::front::{Entry, Role, Source, Translated, parameter_names, row_column};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub struct Model;

impl Attribute for Model {
    const NAME: &str = "model";
    const NOUN: [&str; 2] = ["model", "a model"];
    const ROLE: Role = Role::Model;

    fn suits<'a>(source: &'a Source, entry: &Entry<'a>) -> bool {
        source.is_model(entry)
    }

    fn companions(function: &syn::ItemFn, translated: &Translated) -> TokenStream {
        let syn::ItemFn { vis, sig, .. } = function;
        let interface = &translated.interface;
        let rt = runtime();
        let lifetimes = &sig.generics;
        let real = format_ident!("{}", interface.real.name());
        let columns: Vec<_> =
            interface.parameters.iter().map(|parameter| row_column(sig, interface.returns_list, parameter)).collect();
        // A model of whole columns takes its slices already.
        let is_repeated: Vec<_> = columns.iter().map(|column| column.is_some() && !interface.returns_list).collect();
        let (names, types): (Vec<_>, Vec<_>) = data::parameters(sig, translated).into_iter().unzip();
        let types = types
            .iter()
            .zip(&is_repeated)
            .map(|(ty, is_repeated)| if *is_repeated { quote!(&[#ty]) } else { quote!(#ty) });
        // It runs only inside the kernels that fit it, which are built at run time.
        let loading = data::loading(&sig.ident, translated, &embed::without_simd(&translated.kernel));
        let filling = data::filling(translated, &names, &is_repeated);
        let form = if interface.returns_list { quote!(List) } else { quote!(Row) };
        let columns = columns.into_iter().flatten();
        let parameters = parameter_names(function).unwrap_or_default();
        quote! {
            /// The model to fit, with its own copy of the data.
            #vis fn model #lifetimes (#(#names: #types),*) -> #rt::Model<#real> {
                let __objective = &mut #rt::empty_objective();
                #loading
                #filling
                #rt::model(__objective, #rt::Form::#form, &[#(#columns),*], &[#(#parameters),*])
            }
        }
    }

    fn stand_ins(data: &[TokenStream], real: &TokenStream, rt: &TokenStream) -> TokenStream {
        quote! {
            pub fn model(#(#data),*) -> #rt::Model<#real> {
                ::core::unreachable!()
            }
        }
    }
}
