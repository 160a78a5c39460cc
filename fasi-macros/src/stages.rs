//! `#[stages]`: wraps an algorithm's move of one coordinate in the loop and the bounds that all share.

use crate::{embed, runtime};
use fasi_lang::front::{Origin, Role, Source};
use fasi_lang::random::{LASTING_STREAMS, TRIAL_SHIFT};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::HashMap;

/// The member buffers of [`Wrapper::function`].
const BUFFERS: usize = 4;

/// The attribute on each parameter of each function that has them.
type Roles = HashMap<syn::Ident, Vec<syn::Attribute>>;

/// The call of one stage from inside the loop over dimensions.
#[derive(Default)]
struct Wrapper {
    arguments: Vec<TokenStream>,
    before_loop: TokenStream,
    /// The variants of `Reads` that the stage needs a platform to provide.
    reads: Vec<TokenStream>,
    /// How many values `before_loop` has named.
    named: usize,
    settings: usize,
    takes_words: bool,
}

/// When the word of each coordinate is drawn. The words are the same either way.
#[derive(Clone, Copy)]
enum Draws {
    AsNeeded,
    /// In a loop of their own. A processor overlaps the steps of two short loops, but not of one long one.
    Ahead,
}

/// The hardware that a stage is translated for. The stage sees it as constants.
#[derive(Clone, Copy, PartialEq)]
enum Profile {
    Usual,
    Fpga { has_log_table: bool },
}

impl Profile {
    fn constants(self) -> TokenStream {
        let (is_fpga, has_log_table) = (self != Profile::Usual, self == Profile::Fpga { has_log_table: true });
        let entries = (0..256).map(|k| -fasi_lang::math::ln_f64((f64::from(k) + 0.5) / 256.0) as f32);
        quote! {
            const IS_FPGA: bool = #is_fpga;
            const HAS_LOG_TABLE: bool = #has_log_table;
            const LOG_TABLE: [f32; 256] = [#(#entries),*];
        }
    }
}

pub fn expand(mut module: syn::ItemMod) -> syn::Result<TokenStream> {
    let items = &mut module.content.get_or_insert_default().1;
    let (mut roles, mut names) = (Roles::new(), Vec::new());
    for item in items.iter_mut() {
        let syn::Item::Fn(function) = item else { continue };
        match (take_roles(function), &function.vis) {
            (Ok(taken), syn::Visibility::Public(_)) => {
                names.push(function.sig.ident.clone());
                roles.insert(function.sig.ident.clone(), taken);
            }
            (Err(error), syn::Visibility::Public(_)) => return Err(error),
            (taken, _) => roles.extend(taken.map(|taken| (function.sig.ident.clone(), taken))),
        }
    }
    let (rt, mut stages) = (runtime(), TokenStream::new());
    for name in names {
        let wrapper = Wrapper::of(&name, &roles)?;
        let translate = |real: &syn::Ident, draws, profile: Profile| {
            let (function, constants) = (wrapper.function(&name, draws), profile.constants());
            let source = Source::new(quote!(#function type Real = #real; #constants #(#items)*), Origin::File)?;
            let source = if profile == Profile::Usual { source } else { source.with_fpga_generator() };
            syn::Result::Ok(source.translate(&source.functions()[0], Role::Stage(BUFFERS))?.kernel)
        };
        let program = |profile| {
            let [single, double] = ["f32", "f64"].map(|real| {
                let real = format_ident!("{real}");
                let plain = translate(&real, Draws::AsNeeded, profile)?;
                let embedded = match profile {
                    Profile::Usual => embed::twins(&plain, &translate(&real, Draws::Ahead, profile)?, &real),
                    Profile::Fpga { .. } => embed::without_simd(&plain),
                };
                syn::Result::Ok(quote!({ static KERNEL: #rt::Embedded<#real> = #embedded; &KERNEL }))
            });
            let (single, double) = (single?, double?);
            syn::Result::Ok(quote!(T::choose(#single, #double).into()))
        };
        let [plain, with_table] = [false, true].map(|has_log_table| program(Profile::Fpga { has_log_table }));
        let (usual, plain, with_table, reads) = (program(Profile::Usual)?, plain?, with_table?, &wrapper.reads);
        stages.extend(quote! {
            pub fn #name<T: #rt::Real>() -> #rt::Stage<T> {
                #rt::Stage { program: #usual, for_fpga: #plain, for_fpga_with_log_table: #with_table, reads: &[#(#rt::Reads::#reads),*] }
            }
        });
    }
    let constants = Profile::Usual.constants();
    let syn::ItemMod { attrs, vis, ident, content, .. } = &module;
    let items = content.iter().flat_map(|(_, items)| items);
    Ok(quote! {
        #(#attrs)*
        #vis mod #ident {
            #stages
            /// The source as plain Rust, which has rustc check it and lets tests call it.
            #[allow(dead_code, clippy::too_many_arguments, clippy::approx_constant)]
            pub mod plain {
                #[allow(unused_imports)]
                use #rt::Rng;
                type Real = f64;
                #constants
                #(#items)*
            }
        }
    })
}

/// Removes the attribute that says what each parameter is.
fn take_roles(function: &mut syn::ItemFn) -> syn::Result<Vec<syn::Attribute>> {
    let take = |input: &mut syn::FnArg| {
        let role = if let syn::FnArg::Typed(typed) = input { typed.attrs.pop() } else { None };
        role.ok_or_else(|| unknown_role(input))
    };
    function.sig.inputs.iter_mut().map(take).collect()
}

fn unknown_role(tokens: impl quote::ToTokens) -> syn::Error {
    syn::Error::new_spanned(tokens, "say what this is, as with `#[position]` or `#[setting]`")
}

impl Wrapper {
    fn of(stage: &syn::Ident, roles: &Roles) -> syn::Result<Wrapper> {
        let mut wrapper = Wrapper::default();
        for role in &roles[stage] {
            let argument = match wrapper.of_coordinate(role) {
                Some(argument) => argument,
                None if role.path().is_ident("once") => wrapper.prologue(role, roles)?,
                None => wrapper.of_member(role)?,
            };
            wrapper.arguments.push(argument);
        }
        match roles[stage].iter().find(|role| role.path().is_ident("rng")) {
            Some(rng) if wrapper.takes_words => {
                Err(syn::Error::new_spanned(rng, "take `#[word]` or `#[rng]`, not both"))
            }
            _ => Ok(wrapper),
        }
    }

    /// Computes something once for the member, and gives its name.
    fn name(&mut self, value: TokenStream) -> TokenStream {
        let name = format_ident!("once_{}", self.named);
        self.named += 1;
        self.before_loop.extend(quote!(let #name = #value;));
        quote!(#name)
    }

    fn prologue(&mut self, role: &syn::Attribute, roles: &Roles) -> syn::Result<TokenStream> {
        let function: syn::Ident = role.parse_args()?;
        let parameters = roles.get(&function).ok_or_else(|| unknown_role(&function))?;
        let arguments = parameters.iter().map(|role| self.of_member(role)).collect::<syn::Result<Vec<_>>>()?;
        Ok(self.name(quote!(#function(#(#arguments),*))))
    }

    fn of_member(&mut self, role: &syn::Attribute) -> syn::Result<TokenStream> {
        let name = role.path().require_ident()?;
        let trial_bits = (1u64 << TRIAL_SHIFT) - 1;
        Ok(match name.to_string().as_str() {
            "progress" | "member" | "rng" => quote!(#name),
            "population" => quote!(population as u32),
            "dims" => quote!(position.len() as u32),
            "trial" => quote!((iteration >> #TRIAL_SHIFT) as u32),
            "lasting_rng" => self.name(quote!(Rng::stream(seed, iteration & #trial_bits | #LASTING_STREAMS, member))),
            "setting" => {
                let position = self.settings;
                self.settings += 1;
                self.name(quote!(settings[#position]))
            }
            _ => return Err(unknown_role(role)),
        })
    }

    fn of_coordinate(&mut self, role: &syn::Attribute) -> Option<TokenStream> {
        let role = role.path().get_ident()?;
        let name = role.to_string();
        match name.as_str() {
            "position" | "low" | "high" => return Some(quote!(#role[d])),
            "dim" => return Some(quote!(d as u32)),
            "word" => {
                self.takes_words = true;
                return Some(quote!(word));
            }
            "everyone" => {
                self.reads.push(quote!(Everyone));
                return Some(quote!(&everyone[d * population..][..population]));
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
    fn function(&self, stage: &syn::Ident, draws: Draws) -> TokenStream {
        let Wrapper { arguments, before_loop, .. } = self;
        let (draw_ahead, draw) = match draws {
            _ if !self.takes_words => (quote!(), quote!()),
            Draws::AsNeeded => (quote!(), quote!(let word = rng.u32();)),
            Draws::Ahead => (
                quote!(let words: Vec<u32> = (0..position.len()).map(|_| rng.u32()).collect();),
                quote!(let word = words[d];),
            ),
        };
        quote! {
            fn move_member(
                position: &mut [Real], state: &mut [Real], best: &[Real], ring_best: &[Real],
                low: &[Real], high: &[Real], leader: &[Real], mean: &[Real], settings: &[Real], progress: Real,
                everyone: &[Real], population: usize,
                seed: u64, iteration: u64, member: u32, rng: &mut Rng,
            ) {
                // Said once here, these let the compiler drop the bounds checks in the loop.
                assert_eq!(low.len(), position.len());
                assert_eq!(high.len(), position.len());
                #before_loop
                #draw_ahead
                for d in 0..position.len() {
                    #draw
                    let moved = #stage(#(#arguments),*);
                    // In this order, NaN too ends up inside the bounds.
                    let raised = if moved > low[d] { moved } else { low[d] };
                    position[d] = if raised < high[d] { raised } else { high[d] };
                }
            }
        }
    }
}
