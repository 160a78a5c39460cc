//! Embeds a kernel in the program, as IR and as SIMD code.

use crate::runtime::runtime;
use crate::{optimisation, simd};
use fasi_lang::ir::Kernel;
use fasi_lang::passes::{Masked, size};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

/// rustc takes too long over a kernel with more statements than this, so it is left to run time.
const LARGEST_COMPILED: usize = 6000;

/// As [`kernel`], for one that no CPU runs, or that is left to run time.
pub fn without_simd(kernel: &Kernel) -> TokenStream {
    let rt = runtime();
    let ir = Literal::byte_string(&kernel.encode());
    quote!(#rt::Embedded::new(#ir, ::core::option::Option::None))
}

/// A constant expression of type `Embedded<real>`.
pub fn kernel(kernel: &Kernel, real: &Ident) -> TokenStream {
    if !optimisation::is_on() {
        return without_simd(kernel);
    }
    let rt = runtime();
    let ir = Literal::byte_string(&kernel.encode());
    let masked = Masked::new(kernel);
    if size(&masked.kernel.body) > LARGEST_COMPILED {
        return without_simd(kernel);
    }
    let body = simd::block_function(&masked);
    quote! {{
        #[allow(warnings, clippy::all, clippy::pedantic)]
        let native = {
            use #rt::lanes::*;
            #[inline(always)]
            fn run<S: Simd>(simd: S, block: &mut Block<'_, '_, #real>) -> Outcome {
                #body
            }
            ::core::option::Option::Some((|block| vectorised!(block.isa, simd => run(simd, block), else unreachable!())) as Native<#real>)
        };
        #rt::Embedded::new(#ir, native)
    }}
}
