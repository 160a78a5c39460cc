//! `#[stages]`: wraps an algorithm's move of one coordinate in the loop and the bounds that all share.

use crate::{embed, runtime};
use fasi_lang::front::{Origin, Role, Source};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// The member buffers of [`Wrapper::function`].
const BUFFERS: usize = 4;

/// The call of one stage from inside the loop over dimensions.
#[derive(Default)]
struct Wrapper {
    arguments: Vec<TokenStream>,
    before_loop: TokenStream,
    /// The variants of `Reads` that the stage needs a platform to provide.
    reads: Vec<TokenStream>,
    settings: usize,
}

pub fn expand(mut module: syn::ItemMod) -> syn::Result<TokenStream> {
    let items = &mut module.content.get_or_insert_default().1;
    let mut wrappers = Vec::new();
    for item in items.iter_mut() {
        if let syn::Item::Fn(function @ syn::ItemFn { vis: syn::Visibility::Public(_), .. }) = item {
            wrappers.push((function.sig.ident.clone(), Wrapper::of(function)?));
        }
    }
    let (rt, mut stages) = (runtime(), TokenStream::new());
    for (name, wrapper) in wrappers {
        let function = wrapper.function(&name);
        let [single, double] = ["f32", "f64"].map(|real| {
            let real = format_ident!("{real}");
            let source = Source::new(quote!(#function type Real = #real; #(#items)*), Origin::File)?;
            let embedded =
                embed::kernel(&source.translate(&source.functions()[0], Role::Stage(BUFFERS))?.kernel, &real);
            syn::Result::Ok(quote!({ static KERNEL: #rt::Embedded<#real> = #embedded; &KERNEL }))
        });
        let (single, double, reads) = (single?, double?, &wrapper.reads);
        stages.extend(quote! {
            pub fn #name<T: #rt::Real>() -> #rt::Stage<T> {
                #rt::Stage { program: T::choose(#single, #double).into(), reads: &[#(#rt::Reads::#reads),*] }
            }
        });
    }
    let syn::ItemMod { attrs, vis, ident, content, .. } = &module;
    let items = content.iter().flat_map(|(_, items)| items);
    Ok(quote! {
        #(#attrs)*
        #vis mod #ident {
            #stages
            /// The source as plain Rust, which has rustc check it and lets tests call it.
            #[allow(dead_code, clippy::too_many_arguments)]
            pub mod plain {
                use #rt::Rng;
                type Real = f64;
                #(#items)*
            }
        }
    })
}

impl Wrapper {
    /// Reads the attribute that says what each parameter is, and removes it.
    fn of(function: &mut syn::ItemFn) -> syn::Result<Wrapper> {
        let mut wrapper = Wrapper::default();
        for input in &mut function.sig.inputs {
            let role = if let syn::FnArg::Typed(typed) = input { typed.attrs.pop() } else { None };
            let role = role.and_then(|attribute| attribute.path().get_ident().cloned());
            let argument = role.and_then(|role| wrapper.argument(&role));
            wrapper.arguments.push(argument.ok_or_else(|| {
                syn::Error::new_spanned(&input, "say what this is, as with `#[position]` or `#[setting]`")
            })?);
        }
        Ok(wrapper)
    }

    fn argument(&mut self, role: &syn::Ident) -> Option<TokenStream> {
        let name = role.to_string();
        match name.as_str() {
            "position" | "low" | "high" => return Some(quote!(#role[d])),
            "progress" | "member" | "rng" => return Some(quote!(#role)),
            "setting" => {
                let (setting, position) = (format_ident!("setting_{}", self.settings), self.settings);
                self.before_loop.extend(quote!(let #setting = settings[#position];));
                self.settings += 1;
                return Some(quote!(#setting));
            }
            "state" => self.reads.push(quote!(State)),
            "ring_best" => self.reads.push(quote!(RingBest)),
            "mean" => self.reads.push(quote!(Mean)),
            "best" | "leader" => {}
            _ => return None,
        }
        self.before_loop.extend(quote!(assert_eq!(#role.len(), position.len());));
        Some(if name == "state" { quote!(&mut #role[d]) } else { quote!(#role[d]) })
    }

    /// Its parameters are in the order that `fasi_core::dataflow` promises to platforms.
    fn function(&self, stage: &syn::Ident) -> TokenStream {
        let Wrapper { arguments, before_loop, .. } = self;
        quote! {
            fn move_member(
                position: &mut [Real], state: &mut [Real], best: &[Real], ring_best: &[Real],
                low: &[Real], high: &[Real], leader: &[Real], mean: &[Real], settings: &[Real], progress: Real,
                member: u32, rng: &mut Rng,
            ) {
                // Said once here, these let the compiler drop the bounds checks in the loop.
                assert_eq!(low.len(), position.len());
                assert_eq!(high.len(), position.len());
                #before_loop
                for d in 0..position.len() {
                    let moved = #stage(#(#arguments),*);
                    // In this order, NaN too ends up inside the bounds.
                    let raised = if moved > low[d] { moved } else { low[d] };
                    position[d] = if raised < high[d] { raised } else { high[d] };
                }
            }
        }
    }
}
