//! Finds methods and associated items, in the user's `impl` blocks and in the prelude's.

use super::calls::{Func, Function, passing};
use super::lower::{Flow, Lowerer, Stop};
use super::paths::{Resolved, names};
use super::read::Through;
use super::scope::{Def, Entry, Env, Namespace};
use super::types::{Argument, Spec};
use super::value::{Iter, Kind, Val};
use std::collections::{HashMap, HashSet};

/// What an `impl` block is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// A family of types, or a module of `std`, by its name in the prelude.
    Library(&'static str),
    /// A struct or an enum, by the address of its definition.
    Item(usize),
    Unknown,
}

pub const NUMBER: Owner = Owner::Library("number");
pub const SLICE: Owner = Owner::Library("slice");
pub const ITERATOR: Owner = Owner::Library("iterator");
/// Quicker forms of some of the iterator's methods, for those that can be indexed.
pub const COUNTED: Owner = Owner::Library("counted");
pub const RANGE: Owner = Owner::Library("range");

impl Owner {
    fn of_item<T>(def: &Def<'_, T>) -> Owner {
        Owner::Item(std::ptr::from_ref(def.item).addr())
    }

    pub fn of_spec(spec: &Spec<'_>) -> Owner {
        match spec {
            Spec::Number(_) => NUMBER,
            Spec::Seq { .. } => SLICE,
            Spec::Tuple(_) => Owner::Library("tuple"),
            Spec::Ref { to, .. } => Owner::of_spec(to),
            Spec::Struct(def, _) => Owner::of_item(def),
            Spec::Enum(def, _) => Owner::of_item(def),
            Spec::Any | Spec::Text | Spec::Items(_) | Spec::Generic(_) | Spec::Callable { .. } => Owner::Unknown,
        }
    }

    pub fn of_value(value: &Val<'_>) -> Owner {
        match value {
            Val::Num(_) => NUMBER,
            Val::Seq(_) => SLICE,
            Val::Record(Kind::Tuple, _) => Owner::Library("tuple"),
            Val::Record(Kind::Range { .. }, _) => RANGE,
            Val::Record(Kind::Struct(def), _) => Owner::of_item(def),
            Val::Variant(variant) => Owner::of_item(&variant.def),
            Val::Shared(inner) => Owner::of_value(inner),
            Val::Iter(iter) if matches!(**iter, Iter::Counted { .. }) => COUNTED,
            Val::Iter(_) => ITERATOR,
            Val::Unique(_) | Val::Func(_) | Val::Outer(..) | Val::Text(_) => Owner::Unknown,
        }
    }
}

#[derive(Clone, Copy)]
enum Body<'a> {
    Function(&'a syn::Signature, &'a syn::Block),
    Constant(&'a syn::Ident, &'a syn::Type, &'a syn::Expr),
}

impl Body<'_> {
    /// Whether it only passes its parameters on to another function of the same name.
    fn only_forwards(self, name: &str) -> bool {
        let Body::Function(_, syn::Block { stmts, .. }) = self else { return false };
        let is_plain = |argument: &syn::Expr| match argument {
            syn::Expr::Unary(unary) => matches!((&unary.op, &*unary.expr), (syn::UnOp::Deref(_), syn::Expr::Path(_))),
            _ => matches!(argument, syn::Expr::Path(_)),
        };
        match stmts.as_slice() {
            [syn::Stmt::Expr(syn::Expr::MethodCall(call), None)] => {
                call.method == name && is_plain(&call.receiver) && call.args.iter().all(is_plain)
            }
            [syn::Stmt::Expr(syn::Expr::Call(call), None)] => {
                let is_namesake = matches!(&*call.func, syn::Expr::Path(path) if names(&path.path).last().is_some_and(|last| last == name));
                is_namesake && call.args.iter().all(is_plain)
            }
            _ => false,
        }
    }
}

/// What a call says of the function that it wants, besides the name.
#[derive(Clone, Default)]
pub struct Lookup<'a> {
    pub generics: Vec<Argument<'a>>,
    pub via: Via,
    /// The type in `Type::name`.
    pub owner: Spec<'a>,
}

#[derive(Clone, Default, PartialEq)]
pub enum Via {
    /// The receiver's own type, whose methods come before those of its traits.
    #[default]
    Type,
    /// Code with type parameters, where a bound may put a trait's method first.
    GenericCode,
    Trait(String),
}

impl Lookup<'_> {
    /// For an operator, whose trait is named like its method.
    pub fn operator(method: &str) -> Self {
        Lookup { via: Via::Trait(method.replace('_', "")), ..Lookup::default() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Provider {
    Prelude,
    User,
}

#[derive(Default)]
pub struct Impls<'a> {
    by_name: HashMap<String, Vec<(Def<'a, syn::ItemImpl>, Body<'a>)>>,
    seen: HashSet<*const syn::ItemImpl>,
}

impl Impls<'_> {
    /// Whether any type has an item of this name.
    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// Whether one of the user's trait impls has an item of this name.
    pub fn is_implemented_by_user(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|items| items.iter().any(|(block, _)| block.item.trait_.is_some()))
    }
}

/// A function found in an `impl` block.
pub struct Found<'a> {
    pub callee: Val<'a>,
    pub signature: &'a syn::Signature,
    /// What `Self` is in it.
    pub owner: Spec<'a>,
    pub library: bool,
}

/// An item of an `impl` block.
struct Candidate<'a> {
    body: Body<'a>,
    /// The scope inside the block.
    env: Env<'a>,
    owner: Spec<'a>,
    of_trait: Option<String>,
}

impl<'a> Lowerer<'a> {
    /// Makes the `impl` blocks among these items known, those in nested modules too.
    pub fn register(&mut self, items: impl IntoIterator<Item = &'a syn::Item>, env: &Env<'a>) -> Flow<()> {
        for item in items {
            match item {
                syn::Item::Mod(module) => {
                    self.register(module.content.as_ref().map_or(&[][..], |(_, items)| items), &env.inside(module))?
                }
                syn::Item::Impl(block) if self.impls.seen.insert(block) => {
                    let own = block.items.iter().filter_map(|item| match item {
                        syn::ImplItem::Fn(function) => {
                            Some((&function.sig.ident, Body::Function(&function.sig, &function.block)))
                        }
                        syn::ImplItem::Const(constant) => {
                            Some((&constant.ident, Body::Constant(&constant.ident, &constant.ty, &constant.expr)))
                        }
                        _ => None,
                    });
                    for (name, body) in own.chain(self.provided_methods(block, env)?) {
                        self.impls
                            .by_name
                            .entry(name.to_string())
                            .or_default()
                            .push((Def { item: block, env: env.clone() }, body));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The default items of the trait that a block implements.
    fn provided_methods(&mut self, block: &syn::ItemImpl, env: &Env<'a>) -> Flow<Vec<(&'a syn::Ident, Body<'a>)>> {
        let Some((path, _)) = &block.trait_ else { return Ok(Vec::new()) };
        let Resolved::Item(Def { item: syn::Item::Trait(definition), .. }) =
            self.resolve(&names(path), env, Namespace::Types)?
        else {
            return Ok(Vec::new());
        };
        let provided = |item: &'a syn::TraitItem| match item {
            syn::TraitItem::Const(constant) => {
                Some((&constant.ident, Body::Constant(&constant.ident, &constant.ty, &constant.default.as_ref()?.1)))
            }
            syn::TraitItem::Fn(function) => {
                Some((&function.sig.ident, Body::Function(&function.sig, function.default.as_ref()?)))
            }
            _ => None,
        };
        Ok(definition.items.iter().filter_map(provided).collect())
    }

    fn candidates(&mut self, owner: &Owner, name: &str) -> Flow<Vec<Candidate<'a>>> {
        let mut found = Vec::new();
        let mut blocks = self.impls.by_name.get(name).cloned().unwrap_or_default();
        // As in Rust, a type's own methods come before those of its traits.
        blocks.sort_by_key(|(block, _)| block.item.trait_.is_some());
        for (block, body) in blocks {
            let env = self.with_generics(&block.item.generics, Vec::new(), &block.env)?;
            let spec = match self.spec(&block.item.self_ty, &env) {
                Ok(spec) => spec,
                // A block for a type that we cannot translate is not the one that is wanted.
                Err(Stop::Error(_) | Stop::Diverged) => continue,
            };
            let matches = match (owner, &*block.item.self_ty) {
                (Owner::Library(family), syn::Type::Path(ty)) if env.is_library() => ty.path.is_ident(family),
                _ => {
                    *owner != Owner::Unknown
                        && (Owner::of_spec(&spec) == *owner || matches!(spec, Spec::Generic(_) | Spec::Items(_)))
                }
            };
            if matches {
                let of_trait = block.item.trait_.as_ref().and_then(|(path, _)| names(path).pop());
                let mut env = env.with(Entry::TypeParameter("Self".to_owned(), spec.clone()));
                let is_own =
                    |item: &syn::ImplItem| matches!(item, syn::ImplItem::Fn(function) if function.sig.ident == name);
                if !block.item.items.iter().any(is_own) {
                    env = env.with(Entry::Generic);
                }
                found.push(Candidate { body, env, owner: spec, of_trait });
            }
        }
        Ok(found)
    }

    /// Whether a type has a function of this name, and if so whether the prelude's comes first.
    pub fn provider(&mut self, owner: &Owner, name: &str) -> Flow<Option<Provider>> {
        let first = self.candidates(owner, name)?.into_iter().next();
        Ok(first.map(|candidate| if candidate.env.is_library() { Provider::Prelude } else { Provider::User }))
    }

    pub fn takes_self_by_value(&mut self, owner: &Owner, name: &str) -> Flow<bool> {
        let by_value = |candidate: &Candidate<'a>| matches!(candidate.body, Body::Function(signature, _) if signature.receiver().map(passing) == Some(Through::Value));
        Ok(self.candidates(owner, name)?.first().is_some_and(by_value))
    }

    /// The function of this name that takes `arguments`, the receiver included.
    pub fn find_function(
        &mut self,
        owner: &Owner,
        name: &str,
        arguments: &[Val<'a>],
        lookup: &Lookup<'a>,
    ) -> Flow<Option<Found<'a>>> {
        let mut candidates = self.candidates(owner, name)?;
        candidates.retain(|candidate| {
            matches!(candidate.body, Body::Function(..)) && self.could_be(&candidate.owner, &lookup.owner)
        });
        if let Via::Trait(wanted) = &lookup.via {
            candidates
                .retain(|candidate| candidate.of_trait.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(wanted)));
        }
        // The prelude's operators on numbers are for one type of operand each.
        if candidates.len() > 1 || candidates.iter().any(|only| only.env.is_library() && only.of_trait.is_some()) {
            let mut scored = Vec::new();
            for candidate in candidates {
                scored.extend(self.misfit(&candidate, arguments)?.map(|misfit| (misfit, candidate)));
            }
            // Among the impls of one trait the closest wins; otherwise the order stands.
            let first_trait = scored.first().map(|(_, candidate)| candidate.of_trait.clone());
            scored.sort_by_key(|(misfit, candidate)| {
                (Some(&candidate.of_trait) != first_trait.as_ref(), candidate.env.is_library(), *misfit)
            });
            candidates = scored.into_iter().map(|(_, candidate)| candidate).collect();
        }
        let Some((first, others)) = candidates.split_first() else { return Ok(None) };
        // Rust picks by the receiver's declared type, which in generic code we do not follow.
        let competes = |other: &Candidate<'a>| other.of_trait != first.of_trait && !other.body.only_forwards(name);
        if others.iter().any(|other| competes(other) && (lookup.via == Via::GenericCode || first.of_trait.is_some())) {
            return self.refuse(format!(
                "cannot tell which `{name}` is meant here; name its trait, as in `Trait::{name}(...)`"
            ));
        }
        let Body::Function(signature, body) = first.body else { return Ok(None) };
        let callee = Val::func(Func::Function(Function {
            signature,
            body,
            env: first.env.clone(),
            generics: lookup.generics.clone(),
        }));
        Ok(Some(Found { callee, signature, owner: first.owner.clone(), library: first.env.is_library() }))
    }

    /// Tells `impl Zero for f32` from `impl Zero for f64`.
    fn could_be(&self, a: &Spec<'a>, b: &Spec<'a>) -> bool {
        match (a, b) {
            (Spec::Number(a), Spec::Number(b)) => self.draft.types.class(*a).overlaps(self.draft.types.class(*b)),
            _ => true,
        }
    }

    /// Tells `Mul<f64>` from `Mul<Vec3>`: `None` if the arguments cannot fit, or else how many of
    /// them are references where values are wanted or the other way round.
    fn misfit(&mut self, candidate: &Candidate<'a>, arguments: &[Val<'a>]) -> Flow<Option<usize>> {
        let Body::Function(signature, _) = candidate.body else { return Ok(None) };
        // The prelude tells a vector's constructor from a matrix's by the number of arguments.
        let is_overload = candidate.env.is_library() && signature.receiver().is_none() && signature.variadic.is_none();
        if is_overload && signature.inputs.len() != arguments.len() {
            return Ok(None);
        }
        let env = self.with_generics(&signature.generics, Vec::new(), &candidate.env)?;
        let mut misfit = 0;
        for (input, argument) in signature.inputs.iter().zip(arguments) {
            let spec = match input {
                syn::FnArg::Typed(typed) => self.spec(&typed.ty, &env)?,
                syn::FnArg::Receiver(_) => candidate.owner.clone(),
            };
            let wanted = Owner::of_spec(&spec);
            let given = Owner::of_value(argument);
            let fits = match (&spec, argument) {
                (Spec::Number(ty), Val::Num(number)) => self.draft.types.class(*ty).overlaps(self.draft.class(*number)),
                (Spec::Seq { len: Some(len), .. }, Val::Seq(seq)) => {
                    self.draft.fold(*len).zip(self.draft.fold(seq.len)).is_none_or(|(a, b)| a == b)
                }
                (_, Val::Outer(..)) => matches!(wanted, NUMBER | SLICE | Owner::Unknown),
                _ => wanted == given || wanted == Owner::Unknown || given == Owner::Unknown,
            };
            if !fits {
                return Ok(None);
            }
            misfit +=
                usize::from(matches!(spec, Spec::Ref { .. }) != matches!(argument, Val::Shared(_) | Val::Unique(_)));
        }
        Ok(Some(misfit))
    }

    /// Refuses a type with code that Rust would run without its being called.
    pub fn refuse_implicit_calls(&mut self, owner: &Owner) -> Flow<()> {
        for (method, of_trait) in [("drop", "Drop"), ("clone", "Clone")] {
            let mut implementations =
                self.candidates(owner, method)?.into_iter().filter(|found| found.of_trait.as_deref() == Some(of_trait));
            let is_a_copy = |body: &syn::Block| quote::quote!(#body).to_string().replace(' ', "") == "{*self}";
            if implementations.any(|found| matches!(found.body, Body::Function(_, body) if !is_a_copy(body))) {
                return self.refuse(format!(
                    "this type's own `impl {of_trait}` would not run where Rust runs it; make it an ordinary method"
                ));
            }
        }
        Ok(())
    }

    /// `Type::name`: a constant, or a function that is looked up once its arguments are known.
    pub fn associated_value(&mut self, name: String, mut lookup: Lookup<'a>) -> Flow<Val<'a>> {
        if let Spec::Generic(ty) = lookup.owner {
            let number = self.draft.types.class(ty).only().map(|_| Spec::Number(ty));
            lookup.owner = self.generic_types.get(&ty).cloned().or(number).unwrap_or(lookup.owner);
        } else if let Spec::Number(ty) = lookup.owner
            && let Some(constant) = self
                .limit_constant(self.draft.types.resolve(ty), &name)
                .filter(|_| !matches!(lookup.via, Via::Trait(_)))
        {
            return Ok(Val::Num(constant));
        }
        let owner = Owner::of_spec(&lookup.owner);
        for candidate in self.candidates(&owner, &name)? {
            if let Body::Constant(name, ty, expr) = candidate.body
                && self.could_be(&candidate.owner, &lookup.owner)
            {
                self.same_arguments(&candidate.owner, &lookup.owner)?;
                // One expression may serve several types, so its value is not kept.
                self.constants.remove(&std::ptr::from_ref(expr));
                return self.constant(name, ty, expr, &candidate.env);
            }
        }
        Ok(Val::func(Func::Associated { owner, name, lookup }))
    }
}
