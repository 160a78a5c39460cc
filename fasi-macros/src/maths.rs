//! Translates the maths library, for `fasi_core::simd::maths`.

use crate::simd::{lanes_type, value_function};
use fasi_lang::front::Source;
use fasi_lang::ir::{MathFn, Type};
use fasi_lang::passes::Masked;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

pub fn expand() -> syn::Result<TokenStream> {
    let source = Source::maths();
    let mut inlined = TokenStream::new();
    let mut compiled = TokenStream::new();
    let mut tables = Vec::new();
    let mut kernels = TokenStream::new();
    for ty in [Type::F32, Type::F64] {
        let lanes = format_ident!("{}", lanes_type(ty));
        let real = format_ident!("{}", ty.name());
        let mut arms = TokenStream::new();
        let bits = if ty.is_wide() { quote!(u64) } else { quote!(u32) };
        for function in MathFn::ALL.iter().filter(|function| !function.is_cold()) {
            let symbol = format_ident!("{}", function.symbol(ty));
            let variant = format_ident!("{function:?}");
            let kernel = source.translate_math(*function, ty)?;
            let body = value_function(&Masked::new(&kernel), ty);
            let encoded = Literal::byte_string(&kernel.encode());
            let ty_variant = format_ident!("{ty:?}");
            kernels.extend(quote!((MathFn::#variant, Type::#ty_variant) => decoded!(#encoded),));
            let arguments: Vec<_> = (0..function.arity()).map(|position| format_ident!("m{position}")).collect();
            inlined.extend(quote! {
                #[inline(always)]
                pub fn #symbol<S: Simd>(simd: S, #(#arguments: #lanes<S>),*) -> #lanes<S> { #body }
            });
            compiled.extend(quote!(over_tiles!(#symbol, #real, #bits, #(#arguments),*);));
            arms.extend(quote!(MathFn::#variant => compiled::#symbol,));
        }
        let table = format_ident!("function_{real}");
        tables.push(quote! {
            /// The compiled form of a function that is not a cold one.
            pub fn #table(function: MathFn) -> OverTiles<#bits> {
                match function { #arms _ => unreachable!("only the library calls its cold paths") }
            }
        });
    }
    Ok(quote! {
        /// Each function, to be inlined into a kernel.
        #[allow(warnings, missing_docs, clippy::all)]
        pub mod inlined { use crate::__generated::lanes::*; #inlined }
        /// Each function, compiled once here.
        #[allow(missing_docs)]
        pub mod compiled { use crate::__generated::lanes::*; #compiled }
        #(#tables)*
        /// The IR of a function that is not a cold one.
        pub fn kernel(function: MathFn, ty: Type) -> &'static Kernel {
            match (function, ty) { #kernels _ => unreachable!("a cold function is never inlined") }
        }
    })
}
