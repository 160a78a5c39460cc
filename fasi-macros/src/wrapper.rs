//! Wraps an algorithm's move of one coordinate in the loop and the bounds that all share.

use crate::stages::Author;
use fasi_lang::random::{LASTING_STREAMS, TRIAL_SHIFT};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use std::collections::HashMap;

/// The member buffers of [`Wrapper::function`].
pub const BUFFERS: usize = 4;
/// Each of them costs a device another reduction.
const MOST_LEADERS: usize = 8;
/// How many coordinates are drawn for at a time: few enough to stay in the first-level cache.
const AHEAD: usize = 32;

/// The parameters of each function that has an attribute on every one.
pub type Roles = HashMap<syn::Ident, Vec<(syn::Attribute, syn::PatType)>>;

/// The call of one stage from inside the loop over dimensions.
#[derive(Default)]
pub struct Wrapper {
    arguments: Vec<TokenStream>,
    before_loop: TokenStream,
    /// The variants of `Reads` that the stage needs a platform to provide.
    pub reads: Vec<syn::Ident>,
    pub runners_up: usize,
    pub reads_progress: bool,
    /// How many values `before_loop` has named.
    named: usize,
    pub settings: Vec<syn::Ident>,
    pub takes_words: bool,
    /// The functions of each `#[word(f)]`.
    of_words: Vec<TokenStream>,
}

/// When the word of each coordinate is drawn. The words are the same either way.
#[derive(Clone, Copy, PartialEq)]
pub enum Draws {
    AsNeeded,
    /// In a loop of their own, as is each function of them. A processor overlaps the steps of short loops, but not of one long one.
    Ahead,
}

/// Removes the attribute that says what each parameter is.
pub fn take_roles(function: &mut syn::ItemFn) -> syn::Result<Vec<(syn::Attribute, syn::PatType)>> {
    let take = |input: &mut syn::FnArg| {
        let role = if let syn::FnArg::Typed(typed) = input {
            typed.attrs.pop().map(|role| (role, typed.clone()))
        } else {
            None
        };
        role.ok_or_else(|| unknown_role(input))
    };
    function.sig.inputs.iter_mut().map(take).collect()
}

fn unknown_role(tokens: impl ToTokens) -> syn::Error {
    syn::Error::new_spanned(
        tokens,
        "this needs an attribute that FASI knows, such as `#[position]` or `#[setting]`; `docs/own-algorithm.md` lists them, and those that a `#[once]` function may take",
    )
}

/// FASI's own algorithms have more forms, which are no promise.
fn is_for_users(role: &syn::Attribute) -> bool {
    let is = |name| role.path().is_ident(name);
    is("once") || matches!(role.meta, syn::Meta::Path(_)) && !is("trial") && !is("lasting_rng")
}

impl Wrapper {
    pub fn of(stage: &syn::Ident, roles: &Roles, author: Author) -> syn::Result<Wrapper> {
        if author == Author::User {
            let prologues = roles[stage].iter().filter_map(|(role, _)| roles.get(&role.parse_args().ok()?));
            if let Some((role, _)) =
                roles[stage].iter().chain(prologues.flatten()).find(|(role, _)| !is_for_users(role))
            {
                return Err(unknown_role(role));
            }
        }
        let mut wrapper = Wrapper::default();
        for (role, parameter) in &roles[stage] {
            let is_real = ["position", "best", "leader", "mean", "ring_best", "low", "high", "setting", "progress"];
            let is_fixed =
                matches!(&*parameter.ty, syn::Type::Path(ty) if ty.path.is_ident("f32") || ty.path.is_ident("f64"));
            if is_fixed && is_real.iter().any(|name| role.path().is_ident(name)) {
                return Err(syn::Error::new_spanned(
                    &parameter.ty,
                    "write `Real`: a move serves searches in `f32` and in `f64`",
                ));
            }
            let argument = match wrapper.of_coordinate(role) {
                Some(argument) => argument,
                None if role.path().is_ident("leaders") => wrapper.leaders(&parameter.ty)?,
                None if role.path().is_ident("once") => wrapper.prologue(role, roles)?,
                None => wrapper.of_member(role, parameter)?,
            };
            wrapper.arguments.push(argument);
        }
        let find = |name: &str| roles[stage].iter().map(|(role, _)| role).find(|role| role.path().is_ident(name));
        if let Some(rng) = find("rng").filter(|_| wrapper.takes_words) {
            return Err(syn::Error::new_spanned(rng, "take `#[word]` or `#[rng]`, not both"));
        }
        if wrapper.reads.iter().filter(|read| *read == "State").count() > 1 {
            return Err(syn::Error::new(
                stage.span(),
                "take one `#[state]` or one `#[memory]`, which share their place",
            ));
        }
        wrapper.reads.sort();
        wrapper.reads.dedup();
        Ok(wrapper)
    }

    /// Computes something once for the member, and gives its name.
    fn name(&mut self, value: TokenStream) -> TokenStream {
        let name = format_ident!("once_{}", self.named);
        self.named += 1;
        self.before_loop.extend(quote!(let #name = #value;));
        quote!(#name)
    }

    fn reading(&mut self, variant: &str, argument: TokenStream) -> TokenStream {
        self.reads.push(format_ident!("{variant}"));
        argument
    }

    fn prologue(&mut self, role: &syn::Attribute, roles: &Roles) -> syn::Result<TokenStream> {
        let function: syn::Ident = role.parse_args()?;
        let parameters = roles.get(&function).ok_or_else(|| unknown_role(&function))?;
        let arguments = parameters
            .iter()
            .map(|(role, parameter)| self.of_member(role, parameter))
            .collect::<syn::Result<Vec<_>>>()?;
        Ok(self.name(quote!(#function(#(#arguments),*))))
    }

    fn leaders(&mut self, ty: &syn::Type) -> syn::Result<TokenStream> {
        let count =
            if let syn::Type::Array(array) = ty { array.len.to_token_stream().to_string().parse().ok() } else { None };
        let Some(count @ 1..=MOST_LEADERS) = count else {
            return Err(syn::Error::new_spanned(
                ty,
                format!("the leaders are an array such as `[Real; 3]`, of 1 to {MOST_LEADERS}"),
            ));
        };
        self.runners_up = self.runners_up.max(count - 1);
        let ranks = 0..count - 1;
        Ok(quote!([leader[d] #(, runners_up[#ranks * position.len() + d])*]))
    }

    fn of_member(&mut self, role: &syn::Attribute, parameter: &syn::PatType) -> syn::Result<TokenStream> {
        let name = role.path().require_ident()?;
        self.reads_progress |= name == "progress";
        let trial_bits = (1u64 << TRIAL_SHIFT) - 1;
        Ok(match name.to_string().as_str() {
            "progress" | "member" | "rng" => quote!(#name),
            "population" => quote!(population as u32),
            "dims" => quote!(position.len() as u32),
            "trial" => quote!((iteration >> #TRIAL_SHIFT) as u32),
            "lasting_rng" => self.name(quote!(Rng::stream(seed, iteration & #trial_bits | #LASTING_STREAMS, member))),
            "improved" => self.name(quote!((0..position.len()).fold(true, |same, d| same & (position[d] == best[d])))),
            "memory" => self.reading("State", quote!(&mut state[0])),
            "values" => self.reading("Everyone", quote!(&everyone[position.len() * population..][..population])),
            "memories" => {
                self.reading("Everyone", quote!(&everyone[(position.len() + 1) * population..][..population]))
            }
            "setting" => {
                let syn::Pat::Ident(setting) = &*parameter.pat else {
                    return Err(syn::Error::new_spanned(&parameter.pat, "a setting needs a name"));
                };
                let position =
                    self.settings.iter().position(|known| *known == setting.ident).unwrap_or(self.settings.len());
                self.settings.extend((position == self.settings.len()).then(|| setting.ident.clone()));
                self.name(quote!(settings[#position]))
            }
            _ => return Err(unknown_role(role)),
        })
    }

    fn of_coordinate(&mut self, role: &syn::Attribute) -> Option<TokenStream> {
        let (meta, role) = (&role.meta, role.path().get_ident()?);
        let argument = match role.to_string().as_str() {
            "position" | "low" | "high" => return Some(quote!(#role[d])),
            "dim" => return Some(quote!(d as u32)),
            "word" => {
                self.takes_words = true;
                let syn::Meta::List(function) = meta else { return Some(quote!(word)) };
                self.of_words.push(function.tokens.clone());
                return Some(format_ident!("of_word_{}", self.of_words.len() - 1).into_token_stream());
            }
            "everyone" => return Some(self.reading("Everyone", quote!(&everyone[d * population..][..population]))),
            "state" => self.reading("State", quote!(&mut state[d])),
            "ring_best" => self.reading("RingBest", quote!(ring_best[d])),
            "mean" => self.reading("Mean", quote!(mean[d])),
            "best" | "leader" => quote!(#role[d]),
            _ => return None,
        };
        self.before_loop.extend(quote!(assert_eq!(#role.len(), position.len());));
        Some(argument)
    }

    /// Its parameters are in the order that `fasi_core::dataflow` promises to platforms.
    pub fn function(&self, stage: &syn::Ident, draws: Draws) -> TokenStream {
        let Wrapper { arguments, before_loop, of_words, .. } = self;
        let [ones, lists] = ["of_word", "of_words"]
            .map(|stem| (0..of_words.len()).map(|number| format_ident!("{stem}_{number}")).collect::<Vec<_>>());
        let step = quote! {
            let moved = #stage(#(#arguments),*);
            // In this order, NaN too ends up inside the bounds.
            let raised = if moved > low[d] { moved } else { low[d] };
            position[d] = if raised < high[d] { raised } else { high[d] };
        };
        let steps = match draws {
            _ if !self.takes_words => quote!(for d in 0..position.len() { #step }),
            Draws::AsNeeded => quote! {
                for d in 0..position.len() {
                    let word = rng.u32();
                    #(let #ones = #of_words(word);)*
                    #step
                }
            },
            Draws::Ahead => quote! {
                for stretch in 0..position.len().div_ceil(#AHEAD) {
                    let count = (position.len() - stretch * #AHEAD).min(#AHEAD);
                    let words: Vec<u32> = (0..count).map(|_| rng.u32()).collect();
                    #(let #lists: Vec<_> = (0..count).map(|offset| #of_words(words[offset])).collect();)*
                    for offset in 0..count {
                        let (d, word) = (stretch * #AHEAD + offset, words[offset]);
                        #(let #ones = #lists[offset];)*
                        #step
                    }
                }
            },
        };
        quote! {
            fn move_member(
                position: &mut [Real], state: &mut [Real], best: &[Real], ring_best: &[Real],
                low: &[Real], high: &[Real], leader: &[Real], mean: &[Real], settings: &[Real], progress: Real,
                everyone: &[Real], population: usize, runners_up: &[Real],
                seed: u64, iteration: u64, member: u32, rng: &mut Rng,
            ) {
                // Said once here, these let the compiler drop the bounds checks in the loop.
                assert_eq!(low.len(), position.len());
                assert_eq!(high.len(), position.len());
                #before_loop
                #steps
            }
        }
    }
}
