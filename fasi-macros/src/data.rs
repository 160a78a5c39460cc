//! Writes the code that copies data parameters and outer constants into a kernel's columns.

use crate::runtime::runtime;
use fasi_lang::Outputs;
use fasi_lang::front::{Assumption, Capture, Extent, Layout, Size, Step, Translated};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

/// The name and type of each data parameter.
pub fn parameters<'a>(signature: &'a syn::Signature, translated: &Translated) -> Vec<(Ident, &'a syn::Type)> {
    let typed =
        translated.interface.parameters.iter().filter_map(|parameter| match &signature.inputs[parameter.position] {
            syn::FnArg::Typed(typed) => Some((parameter.position, typed)),
            syn::FnArg::Receiver(_) => None,
        });
    let name = |position: usize, pattern: &syn::Pat| match pattern {
        // Our own span keeps lints about the name on the user's function alone.
        syn::Pat::Ident(name) if !name.ident.to_string().starts_with("r#") => {
            Ident::new(&name.ident.to_string(), Span::call_site())
        }
        _ => format_ident!("data_{position}"),
    };
    typed.map(|(position, typed)| (name(position, &typed.pat), &*typed.ty)).collect()
}

/// Statements that make `__objective` this function's kernel, and name its emptied columns `__columns`.
pub fn loading(function: &Ident, translated: &Translated, embedded: &TokenStream) -> TokenStream {
    let rt = runtime();
    let real = format_ident!("{}", translated.interface.real.name());
    let proofs = translated.assumptions.iter().map(Assumption::proof);
    let columns = translated.columns.iter().map(|ty| format_ident!("{ty:?}"));
    let dims = match translated.interface.dims {
        Some(Size::Known(dims)) => quote!(Known(#dims)),
        Some(Size::Captured(column)) => quote!(InColumn(#column)),
        Some(Size::Computed) | None => quote!(Any),
    };
    let Outputs { objectives, constraints, equalities } = translated.interface.outputs;
    let outputs = quote!(#rt::Outputs { objectives: #objectives, constraints: #constraints, equalities: #equalities });
    quote! {
        // The function is in use, though only as a kernel.
        let _ = #function;
        #(#proofs)*
        static __KERNEL: #rt::Embedded<#real> = #embedded;
        let __columns = #rt::reload(__objective, &__KERNEL, ::core::file!(), (#rt::Dims::#dims, #outputs), &[#(#rt::Type::#columns),*]);
    }
}

/// Statements that fill `__columns`. A parameter that `is_repeated` is given as a slice of what the function takes.
pub fn filling(translated: &Translated, names: &[Ident], is_repeated: &[bool]) -> TokenStream {
    let parameters = translated.interface.parameters.iter().zip(names).enumerate().map(|(index, (parameter, name))| {
        let mut layout = parameter.layout.clone();
        if is_repeated.get(index) == Some(&true) {
            layout = Layout::Sequence { item: Box::new(layout), extent: Extent::Whole };
        }
        fill(&layout, &quote!(#name), translated)
    });
    let captures = translated.captures.iter().map(|capture| {
        let root = &capture.path.root;
        fill_capture(capture, &quote!((#root)), &capture.path.steps, translated)
    });
    parameters.chain(captures).collect()
}

fn push(column: usize, number: &TokenStream, translated: &Translated) -> TokenStream {
    let ty = format_ident!("{}", translated.columns[column].name());
    // Cloning sees through a reference, which `as` does not.
    quote!(__columns[#column].push(#number.clone() as #ty);)
}

fn fill(layout: &Layout, value: &TokenStream, translated: &Translated) -> TokenStream {
    match layout {
        Layout::Number { column, .. } => push(*column, value, translated),
        Layout::Choice { column, name, variants } => {
            let tags = 0..variants.len() as u32;
            quote!(__columns[#column].push(match &#value { #(#name::#variants => #tags),* });)
        }
        Layout::Record(fields) => {
            fields.iter().map(|(member, field)| fill(field, &quote!(#value.#member), translated)).collect()
        }
        Layout::Sequence { item, extent } => {
            let each = fill(item, &quote!((*__item)), translated);
            let end = if let Extent::Ends(column) = extent {
                Some(quote!(__columns[#column].end_row(#value.len());))
            } else {
                None
            };
            quote!(#end for __item in #value.iter() { #each })
        }
    }
}

fn fill_capture(capture: &Capture, value: &TokenStream, steps: &[Step], translated: &Translated) -> TokenStream {
    let column = capture.column;
    match steps {
        [] if capture.lengths => quote!(__columns[#column].end_row(#value.len());),
        [] => push(column, value, translated),
        [Step::Field(member), rest @ ..] => fill_capture(capture, &quote!(#value.#member), rest, translated),
        [Step::Each, rest @ ..] => {
            let each = fill_capture(capture, &quote!((*__item)), rest, translated);
            quote!(for __item in #value.iter() { #each })
        }
    }
}
