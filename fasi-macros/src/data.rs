//! Writes the code that copies data parameters and outer constants into a kernel's columns.

use fasi_lang::front::{Capture, Extent, Layout, Step, Translated};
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

/// Statements that fill `__columns`.
pub fn filling(translated: &Translated, names: &[Ident]) -> TokenStream {
    let parameters = translated
        .interface
        .parameters
        .iter()
        .zip(names)
        .map(|(parameter, name)| fill(&parameter.layout, &quote!(#name), translated));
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
