//! Finds methods and associated items, in the user's `impl` blocks and in the prelude's.

use super::calls::{Func, Function};
use super::lower::{Flow, Lowerer, Stop};
use super::paths::{Resolved, names};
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
            Spec::Any | Spec::Generic(_) | Spec::Callable { .. } => Owner::Unknown,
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
    Constant(&'a syn::ImplItemConst),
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
}

/// A function found in an `impl` block.
pub struct Found<'a> {
    pub callee: Val<'a>,
    pub signature: &'a syn::Signature,
    /// What `Self` is in it.
    pub owner: Spec<'a>,
    pub library: bool,
}

/// An item of an `impl` block, with the scope inside that block and its `Self`.
type Candidate<'a> = (Body<'a>, Env<'a>, Spec<'a>);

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
                        syn::ImplItem::Const(constant) => Some((&constant.ident, Body::Constant(constant))),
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

    /// The default methods of the trait that a block implements.
    fn provided_methods(&mut self, block: &syn::ItemImpl, env: &Env<'a>) -> Flow<Vec<(&'a syn::Ident, Body<'a>)>> {
        let Some((path, _)) = &block.trait_ else { return Ok(Vec::new()) };
        let Resolved::Item(Def { item: syn::Item::Trait(definition), .. }) =
            self.resolve(&names(path), env, Namespace::Types)?
        else {
            return Ok(Vec::new());
        };
        let provided = |item: &'a syn::TraitItem| match item {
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
                _ => *owner != Owner::Unknown && Owner::of_spec(&spec) == *owner,
            };
            if matches {
                found.push((body, env.with(Entry::TypeParameter("Self".to_owned(), spec.clone())), spec));
            }
        }
        Ok(found)
    }

    /// The function of this name that takes `arguments`, the receiver included.
    pub fn find_function(
        &mut self,
        owner: &Owner,
        name: &str,
        arguments: &[Val<'a>],
        generics: Vec<Argument<'a>>,
    ) -> Flow<Option<Found<'a>>> {
        let candidates = self.candidates(owner, name)?;
        let overloaded = candidates.len() > 1;
        for (body, env, spec) in candidates {
            let Body::Function(signature, body) = body else { continue };
            if !overloaded || self.accepts(signature, &spec, arguments, &env)? {
                let library = env.is_library();
                let callee = Val::func(Func::Function(Function { signature, body, env, generics }));
                return Ok(Some(Found { callee, signature, owner: spec, library }));
            }
        }
        Ok(None)
    }

    /// Tells `Mul<f64>` from `Mul<Vec3>`.
    fn accepts(
        &mut self,
        signature: &'a syn::Signature,
        owner: &Spec<'a>,
        arguments: &[Val<'a>],
        env: &Env<'a>,
    ) -> Flow<bool> {
        let env = self.with_generics(&signature.generics, Vec::new(), env)?;
        for (input, argument) in signature.inputs.iter().zip(arguments) {
            let spec = match input {
                syn::FnArg::Typed(typed) => self.spec(&typed.ty, &env)?,
                syn::FnArg::Receiver(_) => owner.clone(),
            };
            let fits = match (&spec, argument) {
                (Spec::Number(ty), Val::Num(number)) => self.draft.types.class(*ty).overlaps(self.draft.class(*number)),
                (_, Val::Outer(..)) => matches!(Owner::of_spec(&spec), NUMBER | SLICE | Owner::Unknown),
                _ => {
                    [Owner::of_spec(&spec), Owner::of_value(argument)].contains(&Owner::Unknown)
                        || Owner::of_spec(&spec) == Owner::of_value(argument)
                }
            };
            if !fits {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `Type::name`: a constant, or a function that is looked up once its arguments are known.
    pub fn associated_value(&mut self, spec: Spec<'a>, name: String, arguments: Vec<Argument<'a>>) -> Flow<Val<'a>> {
        if let Spec::Number(ty) = spec
            && let Some(constant) = self.limit_constant(self.draft.types.resolve(ty), &name)
        {
            return Ok(Val::Num(constant));
        }
        let owner = Owner::of_spec(&spec);
        for (body, env, own) in self.candidates(&owner, &name)? {
            if let Body::Constant(constant) = body {
                self.same_arguments(&own, &spec)?;
                if matches!(&spec, Spec::Struct(_, arguments) if !arguments.is_empty()) {
                    self.constants.remove(&std::ptr::from_ref(&constant.expr));
                }
                return self.constant(&constant.ident, &constant.ty, &constant.expr, &env);
            }
        }
        Ok(Val::func(Func::Associated { owner, spec, name, arguments }))
    }
}
