//! Finds what a path names: something in the source, something of `std`, or something unseen.

use super::calls::Func;
use super::group::GROUP_NAMES;
use super::impls::{Lookup, Owner, Via};
use super::infer::Prim;
use super::lower::{Flow, Lowerer, Origin};
use super::scope::{Def, Entry, Env, Meaning, Namespace};
use super::types::Spec;
use super::value::{Kind, Place, Val};
use crate::ir::Value;
use quote::ToTokens;

pub enum Resolved<'a> {
    Local(Place<'a>),
    Number(Value),
    Type(Spec<'a>),
    Item(Def<'a, syn::Item>),
    Variant(Def<'a, syn::ItemEnum>, usize),
    /// `Type::name`.
    Associated(Spec<'a>, String),
    /// A function of `std` that the prelude has, such as `mem::swap`.
    Standard(&'static str, String),
    /// Nothing that we can see, by its full path.
    Unseen(Vec<String>),
}

const STANDARD_OWNERS: [&str; 9] = ["array", "cmp", "hint", "iter", "mem", "Vec", "VecDeque", "String", "Default"];
const STANDARD_TRAITS: [&str; 11] =
    ["Add", "Sub", "Mul", "Div", "Rem", "Neg", "Clone", "Iterator", "IntoIterator", "Ord", "PartialOrd"];
const CRATES: [&str; 5] = ["std", "core", "alloc", "fasi", "fasi_core"];

pub fn names(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

/// The path as the user would write it.
pub fn spelling(path: &syn::Path) -> String {
    names(path).join("::")
}

impl<'a> Lowerer<'a> {
    pub fn resolve(&mut self, path: &[String], env: &Env<'a>, space: Namespace) -> Flow<Resolved<'a>> {
        let first = path.first().map_or("", String::as_str);
        let is_absolute = matches!(first, "self" | "super" | "crate") || CRATES.contains(&first);
        let globs = if is_absolute {
            Vec::new()
        } else {
            env.globs_before(first, if path.len() > 1 { Namespace::Types } else { space })
        };
        for (prefix, env) in globs {
            match self.resolve_without_globs(&[&prefix, path].concat(), &env, space)? {
                Resolved::Unseen(_) => {}
                Resolved::Associated(..) if path.len() == 1 => {}
                through_glob => return Ok(through_glob),
            }
        }
        match self.resolve_without_globs(path, env, space)? {
            Resolved::Unseen(full) if self.origin == Origin::Macro && !env.is_library() => {
                Ok(self.assume_crate(&full, space)?.unwrap_or(Resolved::Unseen(full)))
            }
            found => Ok(found),
        }
    }

    fn resolve_without_globs(&mut self, path: &[String], env: &Env<'a>, space: Namespace) -> Flow<Resolved<'a>> {
        let [first, rest @ ..] = path else { return Ok(Resolved::Unseen(Vec::new())) };
        let module = match first.as_str() {
            "self" if !rest.is_empty() => Some(env.modules().next()),
            "super" => Some(env.modules().nth(1)),
            "crate" => Some(env.modules().last().filter(|_| self.origin == Origin::File && !env.is_library())),
            _ => None,
        };
        match module {
            Some(Some(module)) => return self.deeper(|this| this.resolve_without_globs(rest, module, space)),
            Some(None) => return Ok(Resolved::Unseen(path.to_vec())),
            None => {}
        }
        // In `use beam::beam;` the path begins with the module, and not with the function that it imports.
        let is_value = rest.is_empty() && space == Namespace::Values;
        let found = match env.lookup(first, if rest.is_empty() { space } else { Namespace::Types }) {
            Some(Meaning::Import(prefix, env)) if prefix.first() != Some(first) || (is_value && prefix.len() > 1) => {
                return self.deeper(|this| this.resolve_without_globs(&[&prefix, rest].concat(), &env, space));
            }
            Some(Meaning::Local(place)) => Resolved::Local(place),
            Some(Meaning::Hidden) => {
                return self.fail(format!("`{first}` is a variable, and only a constant will do here"));
            }
            Some(Meaning::Type(spec)) => Resolved::Type(spec),
            Some(Meaning::Length(len)) => Resolved::Number(len),
            Some(Meaning::Item(def)) => Resolved::Item(def),
            Some(Meaning::Import(..)) | None => return self.resolve_standard(path, space),
        };
        let spec = match (found, rest) {
            (found, []) => return Ok(found),
            (Resolved::Item(Def { item: syn::Item::Mod(module), env }), _) => {
                return self.deeper(|this| this.resolve_without_globs(rest, &env.inside(module), space));
            }
            (Resolved::Item(def), _) => self.spec_of_item(&def, Vec::new())?,
            (Resolved::Type(spec), _) => spec,
            _ => return Ok(Resolved::Unseen(path.to_vec())),
        };
        Ok(associated(spec, &rest.join("::")))
    }

    fn resolve_standard(&mut self, path: &[String], space: Namespace) -> Flow<Resolved<'a>> {
        let words: Vec<&str> = path.iter().map(String::as_str).collect();
        if let Some(found) = self.resolve_in_crate(&words, space)? {
            return Ok(found);
        }
        let local = match words.as_slice() {
            [
                root,
                "cmp" | "collections" | "num" | "ops" | "option" | "result" | "vec" | "default" | "prelude",
                rest @ ..,
            ] if CRATES.contains(root) && rest.first().is_some_and(|name| name.starts_with(char::is_uppercase)) => rest,
            [root, rest @ ..] if CRATES.contains(root) => rest,
            all => all,
        };
        let library = self.library.clone();
        let in_library = |this: &mut Self, path: &[&str]| {
            this.resolve_without_globs(&path.iter().map(|&word| word.to_owned()).collect::<Vec<_>>(), &library, space)
        };
        let found = match *local {
            [variant @ ("Some" | "None")] => return in_library(self, &["Option", variant]),
            [variant @ ("Ok" | "Err")] => return in_library(self, &["Result", variant]),
            ["Reverse"] | ["cmp", "Reverse"] => return in_library(self, &["Reverse"]),
            [of_trait, name] if STANDARD_TRAITS.contains(&of_trait) => {
                Some(Resolved::Associated(Spec::Any, name.to_owned()))
            }
            ["Option" | "Result" | "Ordering" | "FpCategory" | "Rng", ..]
                if space == Namespace::Types || local.len() > 1 =>
            {
                return in_library(self, local);
            }
            // Only group code's library has these.
            [name, ref rest @ ..]
                if GROUP_NAMES.contains(&name)
                    && library.lookup(name, if rest.is_empty() { space } else { Namespace::Types }).is_some() =>
            {
                return in_library(self, local);
            }
            ["cmp", "Ordering", ..] => return in_library(self, &local[1..]),
            ["drop"] => Some(Resolved::Standard("mem", "drop".to_owned())),
            [float, "consts", name] => {
                Prim::named(float).and_then(|prim| self.mathematical_constant(prim, name)).map(Resolved::Number)
            }
            [name] => Prim::named(name).map(|prim| Resolved::Type(self.spec_of(prim))),
            [owner, name] => match (Prim::named(owner), STANDARD_OWNERS.iter().find(|known| **known == owner)) {
                (Some(prim), _) => Some(Resolved::Associated(self.spec_of(prim), name.to_owned())),
                (_, Some(owner)) if self.impls.has(name) => Some(Resolved::Standard(owner, name.to_owned())),
                _ => None,
            },
            _ => None,
        };
        Ok(found.unwrap_or_else(|| Resolved::Unseen(path.to_vec())))
    }

    /// A path in an expression, which may be `<Type>::name` or have generic arguments.
    pub fn resolve_expression(
        &mut self,
        qself: Option<&'a syn::QSelf>,
        path: &'a syn::Path,
        env: &Env<'a>,
    ) -> Flow<Resolved<'a>> {
        let names = names(path);
        let last = names.last().map_or("", String::as_str);
        if let Some(qself) = qself {
            return Ok(associated(self.spec(&qself.ty, env)?, last));
        }
        match self.resolve(&names, env, Namespace::Values)? {
            Resolved::Associated(Spec::Struct(..), _) => {
                Ok(associated(self.spec_of_path(path, names.len() - 1, env)?, last))
            }
            found => Ok(found),
        }
    }

    pub fn path(&mut self, expr: &'a syn::ExprPath, env: &Env<'a>) -> Flow<Place<'a>> {
        let path = &expr.path;
        let arguments = match path.segments.last() {
            Some(last) => self.generic_arguments(&last.arguments, env)?,
            None => Vec::new(),
        };
        let value = match self.resolve_expression(expr.qself.as_ref(), path, env)? {
            Resolved::Local(place) => return Ok(place),
            Resolved::Number(number) => Val::Num(number),
            Resolved::Item(Def { item: syn::Item::Fn(function), env }) => {
                self.refuse_cfg(&function.attrs)?;
                self.function(function, env, arguments)
            }
            Resolved::Item(Def { item: syn::Item::Const(item), env }) => {
                self.refuse_cfg(&item.attrs)?;
                self.constant(&item.ident, &item.ty, &item.expr, &env)?
            }
            Resolved::Item(Def { item: syn::Item::Static(item), env })
                if matches!(item.mutability, syn::StaticMutability::None) =>
            {
                self.constant(&item.ident, &item.ty, &item.expr, &env)?
            }
            Resolved::Item(def @ Def { item: syn::Item::Struct(_), .. }) => {
                let spec = self.spec_of_item(&def, arguments)?;
                self.constructor(spec)?
            }
            Resolved::Type(spec) => self.constructor(spec)?,
            Resolved::Item(_) => {
                return self
                    .refuse("a `static mut` would be shared by all candidates; pass the value as a data parameter");
            }
            Resolved::Variant(def, position) if def.item.variants[position].fields.is_empty() => {
                let value = self.variant(&def, position, Vec::new())?;
                if arguments.is_empty() { value } else { self.ascribe(value, &Spec::Enum(def, arguments.into()))? }
            }
            Resolved::Variant(def, position) if !arguments.is_empty() => {
                let inner = Val::func(Func::Variant(def.clone(), position));
                let output = Spec::Enum(def, arguments.into());
                Val::func(Func::Typed { inner, inputs: Vec::new(), output })
            }
            Resolved::Variant(def, position) => Val::func(Func::Variant(def, position)),
            Resolved::Associated(owner, name) => {
                let via = match self.trait_in(expr, env)? {
                    Some(name) => Via::Trait(name),
                    None if matches!(owner, Spec::Generic(_)) => Via::GenericCode,
                    None => Via::Type,
                };
                self.associated_value(name, Lookup { generics: arguments, via, owner })?
            }
            Resolved::Standard("Vec" | "VecDeque", name)
                if path.segments.len() > 1 && !path.segments[path.segments.len() - 2].arguments.is_none() =>
            {
                let output = self.spec_of_path(path, path.segments.len() - 1, env)?;
                let inner =
                    Val::func(Func::Associated { owner: Owner::Library("Vec"), name, lookup: Lookup::default() });
                Val::func(Func::Typed { inner, inputs: Vec::new(), output })
            }
            Resolved::Standard(owner, name) => {
                let lookup = Lookup { generics: arguments, ..Lookup::default() };
                Val::func(Func::Associated { owner: Owner::Library(owner), name, lookup })
            }
            Resolved::Unseen(mut full) if env.is_library() => {
                Val::func(Func::Intrinsic(full.pop().unwrap_or_default()))
            }
            Resolved::Unseen(_) if self.origin == Origin::Macro => self.outer(expr.to_token_stream()),
            Resolved::Unseen(_) => return self.unseen(&spelling(path)),
        };
        Ok(Place::Temporary(value))
    }

    /// The trait that `Trait::name` or `<Type as Trait>::name` names.
    fn trait_in(&mut self, expr: &'a syn::ExprPath, env: &Env<'a>) -> Flow<Option<String>> {
        let mut path = names(&expr.path);
        path.pop();
        let is_trait = match expr.qself {
            Some(_) => true,
            None => {
                path.last().is_some_and(|name| STANDARD_TRAITS.contains(&name.as_str()))
                    || matches!(
                        self.resolve(&path, env, Namespace::Types)?,
                        Resolved::Item(Def { item: syn::Item::Trait(_), .. })
                    )
            }
        };
        Ok(path.pop().filter(|_| is_trait))
    }

    /// The error for a function, type or constant that is not in the source.
    pub fn unseen<T>(&self, name: &str) -> Flow<T> {
        if super::numbers::mathematical_constant(name).is_some() {
            return self.fail(format!("cannot find `{name}`; import it, as with `use std::f64::consts::{name};`"));
        }
        if self.origin == Origin::Macro && ["erf", "erfc", "tgamma", "lgamma"].contains(&name) {
            return self.refuse(format!("cannot see where `{name}` comes from; if it is `libm`'s, write `libm::{name}`, and otherwise put it and the objective in one `#[fasi::fitness] mod`"));
        }
        if ["min", "max", "swap", "from_fn", "zip", "once", "repeat"].contains(&name) {
            return self.refuse(format!("cannot see where `{name}` comes from; if it is `std`'s, write its whole path, or `use` it inside the item"));
        }
        if self.origin == Origin::File
            && crate::ir::MathFn::ALL.iter().map(|math| math.name()).chain(["sqrt", "abs"]).any(|known| known == name)
        {
            return self.fail(format!("cannot find `{name}`; in Rust it is a method, as in `x.{name}()`"));
        }
        match self.origin {
            Origin::Macro => self.refuse(format!(
                "`{name}` is outside the annotated item, where the macro cannot see it; put it and the objective in one `#[fasi::fitness] mod`"
            )),
            Origin::File => self.refuse(format!("cannot find `{name}`: only this file, its modules, and parts of `std`, `num_complex`, `nalgebra`, `libm` and `statrs` are available; define it here")),
        }
    }

    pub fn refuse_cfg(&mut self, attributes: &[syn::Attribute]) -> Flow<()> {
        match attributes.iter().find(|attribute| attribute.path().is_ident("cfg")) {
            Some(attribute) => {
                self.span = attribute.bracket_token.span.join();
                self.refuse("`#[cfg]` cannot be evaluated in a fitness function; branch on a `const` instead")
            }
            None => Ok(()),
        }
    }

    fn constructor(&mut self, spec: Spec<'a>) -> Flow<Val<'a>> {
        match spec {
            Spec::Struct(def, _) if def.item.fields.is_empty() => self.record(Kind::Struct(def), Vec::new()),
            Spec::Struct(..) => Ok(Val::func(Func::Struct(spec))),
            _ => self.fail("expected a value, found a type"),
        }
    }

    /// The value of a `const`, computed once at the start of the kernel.
    pub fn constant(
        &mut self,
        name: &'a syn::Ident,
        ty: &'a syn::Type,
        expr: &'a syn::Expr,
        env: &Env<'a>,
    ) -> Flow<Val<'a>> {
        if let Some(known) = self.constants.get(&std::ptr::from_ref(expr)) {
            return Ok(known.clone());
        }
        let env = env.with(Entry::Barrier);
        self.inlining.push((name, self.span));
        let value = self.at_start(|this| {
            let spec = this.spec(ty, &env)?;
            this.value_as(expr, &spec, &env)
        });
        self.inlining.pop();
        let value = value?.frozen();
        self.constants.insert(expr, value.clone());
        Ok(value)
    }
}

fn associated<'a>(spec: Spec<'a>, name: &str) -> Resolved<'a> {
    if let Spec::Enum(def, _) = &spec
        && let Some(position) = def.item.variants.iter().position(|variant| variant.ident == name)
    {
        return Resolved::Variant(def.clone(), position);
    }
    Resolved::Associated(spec, name.to_owned())
}
