//! Reads the types that the user wrote.

use super::infer::{Class, Prim, Ty};
use super::lower::{Flow, Lowerer};
use super::paths::{Resolved, names};
use super::scope::{Def, Entry, Env, Namespace};
use crate::ir::Value;
use std::rc::Rc;
use syn::spanned::Spanned;

/// A written type, as far as it bears on translation.
#[derive(Clone, Default)]
pub enum Spec<'a> {
    /// `_`, or a type that says nothing about numbers.
    #[default]
    Any,
    Number(Ty),
    /// `str` or `String`, which a kernel can carry about but not look into.
    Text,
    /// A type parameter, with the type it has if it turns out to be a number.
    Generic(Ty),
    Ref {
        to: Rc<Spec<'a>>,
        mutable: bool,
    },
    /// An array if it has a length; otherwise a slice or a `Vec`.
    Seq {
        item: Rc<Spec<'a>>,
        len: Option<Value>,
    },
    /// A range or an `impl Iterator`, by the type of its items.
    Items(Rc<Spec<'a>>),
    Tuple(Rc<[Spec<'a>]>),
    Struct(Def<'a, syn::ItemStruct>, Rc<[Argument<'a>]>),
    Enum(Def<'a, syn::ItemEnum>, Rc<[Argument<'a>]>),
    Callable {
        inputs: Rc<[Spec<'a>]>,
        output: Rc<Spec<'a>>,
    },
}

impl Spec<'_> {
    /// Whether a field of data can have this type.
    pub fn may_be_data(&self) -> bool {
        match self {
            Spec::Any | Spec::Items(_) | Spec::Callable { .. } => false,
            Spec::Enum(def, _) => def.item.variants.iter().all(|variant| variant.fields.is_empty()),
            Spec::Ref { to: inner, .. } | Spec::Seq { item: inner, .. } => inner.may_be_data(),
            Spec::Tuple(parts) => parts.iter().all(Spec::may_be_data),
            Spec::Number(_) | Spec::Text | Spec::Generic(_) | Spec::Struct(..) => true,
        }
    }
}

/// What a generic parameter stands for.
#[derive(Clone)]
pub enum Argument<'a> {
    Type(Spec<'a>),
    Const(Value),
}

const TRAIT_OBJECT: &str =
    "trait objects need dispatch at run time; use `impl Trait`, a generic parameter, or an enum and `match`";

impl<'a> Lowerer<'a> {
    pub fn spec_of(&mut self, prim: Prim) -> Spec<'a> {
        Spec::Number(self.draft.types.fresh(prim))
    }

    pub fn spec(&mut self, ty: &'a syn::Type, env: &Env<'a>) -> Flow<Spec<'a>> {
        if let syn::Type::Infer(_) = ty {
            return Ok(Spec::Any);
        }
        self.at(
            ty,
            || ty.span(),
            env,
            |this| {
                Ok(match ty {
                    syn::Type::Paren(inner) => this.spec(&inner.elem, env)?,
                    syn::Type::Group(inner) => this.spec(&inner.elem, env)?,
                    syn::Type::Never(_) => Spec::Any,
                    syn::Type::Reference(reference) => Spec::Ref {
                        to: Rc::new(this.spec(&reference.elem, env)?),
                        mutable: reference.mutability.is_some(),
                    },
                    syn::Type::Slice(slice) => Spec::Seq { item: Rc::new(this.spec(&slice.elem, env)?), len: None },
                    syn::Type::Array(array) => Spec::Seq {
                        item: Rc::new(this.spec(&array.elem, env)?),
                        len: Some(this.array_length(&array.len, env)?),
                    },
                    syn::Type::Tuple(tuple) => Spec::Tuple(this.specs(&tuple.elems, env)?),
                    syn::Type::FnPtr(function) => {
                        this.callable(function.inputs.iter().map(|input| &input.ty), &function.output, env)?
                    }
                    syn::Type::ImplTrait(bounds) => this.bounded(&bounds.bounds, env)?.unwrap_or(Spec::Any),
                    syn::Type::Path(path) if path.qself.is_some() => Spec::Any,
                    syn::Type::Path(path) => this.spec_of_path(&path.path, path.path.segments.len(), env)?,
                    syn::Type::TraitObject(_) => return this.refuse(TRAIT_OBJECT),
                    _ => {
                        return this.refuse(
                            "this kind of type is not supported; use numbers, arrays, slices, tuples and structs",
                        );
                    }
                })
            },
        )
    }

    fn specs(&mut self, types: impl IntoIterator<Item = &'a syn::Type>, env: &Env<'a>) -> Flow<Rc<[Spec<'a>]>> {
        types.into_iter().map(|ty| self.spec(ty, env)).collect()
    }

    pub fn return_spec(&mut self, output: &'a syn::ReturnType, env: &Env<'a>) -> Flow<Spec<'a>> {
        match output {
            syn::ReturnType::Type(_, ty) => self.spec(ty, env),
            syn::ReturnType::Default => Ok(Spec::Any),
        }
    }

    fn callable(
        &mut self,
        inputs: impl Iterator<Item = &'a syn::Type>,
        output: &'a syn::ReturnType,
        env: &Env<'a>,
    ) -> Flow<Spec<'a>> {
        Ok(Spec::Callable { inputs: self.specs(inputs, env)?, output: Rc::new(self.return_spec(output, env)?) })
    }

    /// The signature in an `Fn(..)` bound or the item in an `Iterator<Item = ..>` one, if there is either.
    fn bounded(
        &mut self,
        bounds: impl IntoIterator<Item = &'a syn::TypeParamBound>,
        env: &Env<'a>,
    ) -> Flow<Option<Spec<'a>>> {
        let traits = bounds.into_iter().filter_map(|bound| {
            if let syn::TypeParamBound::Trait(bound) = bound { bound.path.segments.last() } else { None }
        });
        for bound in traits {
            match &bound.arguments {
                syn::PathArguments::Parenthesized(signature) => {
                    return self
                        .callable(signature.inputs.iter().map(|input| &input.ty), &signature.output, env)
                        .map(Some);
                }
                syn::PathArguments::AngleBracketed(list) => {
                    if let Some(syn::GenericArgument::AssocType(item)) = list.args.first()
                        && item.ident == "Item"
                    {
                        return Ok(Some(Spec::Items(Rc::new(self.spec(&item.ty, env)?))));
                    }
                }
                syn::PathArguments::None => {}
            }
        }
        Ok(None)
    }

    fn const_argument(&mut self, expr: &'a syn::Expr, env: &Env<'a>) -> Flow<Value> {
        if let syn::Expr::Infer(_) = expr {
            return Ok(self.draft.open_length(Some(self.span)));
        }
        self.at_start(|this| this.number_of(expr, &env.with(Entry::Barrier)))
    }

    pub fn array_length(&mut self, expr: &'a syn::Expr, env: &Env<'a>) -> Flow<Value> {
        let len = self.const_argument(expr, env)?;
        self.require(len, Prim::U64)
    }

    /// The type that the first `count` segments of a path name.
    pub fn spec_of_path(&mut self, path: &'a syn::Path, count: usize, env: &Env<'a>) -> Flow<Spec<'a>> {
        let names = &names(path)[..count];
        let arguments = self.generic_arguments(&path.segments[count - 1].arguments, env)?;
        match self.resolve(names, env, Namespace::Types)? {
            Resolved::Type(spec) => Ok(spec),
            Resolved::Item(def) => self.spec_of_item(&def, arguments),
            Resolved::Unseen(full) => match (full.last().map_or("", String::as_str), arguments.first()) {
                ("Range" | "RangeInclusive" | "RangeFrom", Some(Argument::Type(item))) => {
                    Ok(Spec::Items(Rc::new(item.clone())))
                }
                ("str" | "String", _) => Ok(Spec::Text),
                ("Vec" | "VecDeque", Some(Argument::Type(item))) => {
                    Ok(Spec::Seq { item: Rc::new(item.clone()), len: None })
                }
                ("Vec" | "VecDeque" | "Range" | "RangeInclusive" | "PhantomData", _) => Ok(Spec::Any),
                _ if env.is_library() => Ok(Spec::Any),
                (name @ ("u128" | "i128"), _) => {
                    self.refuse(format!("`{name}` is not supported; the widest integers are `u64` and `i64`"))
                }
                (name @ "char", _) => {
                    self.refuse(format!("`{name}` is not supported; use numbers or a fieldless enum"))
                }
                (
                    name @ ("Box" | "Rc" | "Arc" | "Cell" | "RefCell" | "HashMap" | "HashSet" | "BTreeMap" | "BTreeSet"
                    | "BinaryHeap"),
                    _,
                ) => self.refuse(format!("`{name}` is not supported; keep plain values in arrays or `Vec`s")),
                _ => {
                    super::crates::lacking(&full).map_or_else(|| self.unseen(&names.join("::")), |why| self.refuse(why))
                }
            },
            // An associated type, such as `Self::Output`.
            _ => Ok(Spec::Any),
        }
    }

    pub fn spec_of_item(&mut self, def: &Def<'a, syn::Item>, given: Vec<Argument<'a>>) -> Flow<Spec<'a>> {
        let env = def.env.clone();
        Ok(match def.item {
            syn::Item::Struct(item) => Spec::Struct(Def { item, env }, self.complete(&item.generics, given).into()),
            syn::Item::Enum(item) => Spec::Enum(Def { item, env }, self.complete(&item.generics, given).into()),
            syn::Item::Type(alias) => {
                self.refuse_cfg(&alias.attrs)?;
                let env = self.with_generics(&alias.generics, given, &env)?;
                self.spec(&alias.ty, &env)?
            }
            _ => Spec::Any,
        })
    }

    pub fn generic_arguments(&mut self, arguments: &'a syn::PathArguments, env: &Env<'a>) -> Flow<Vec<Argument<'a>>> {
        match arguments {
            syn::PathArguments::AngleBracketed(list) => self.turbofish(list, env),
            _ => Ok(Vec::new()),
        }
    }

    pub fn turbofish(
        &mut self,
        list: &'a syn::AngleBracketedGenericArguments,
        env: &Env<'a>,
    ) -> Flow<Vec<Argument<'a>>> {
        let mut arguments = Vec::new();
        for argument in &list.args {
            arguments.push(match argument {
                syn::GenericArgument::Const(expr) => Argument::Const(self.const_argument(expr, env)?),
                syn::GenericArgument::Type(ty) => match self.named_constant(ty, env)? {
                    Some(value) => Argument::Const(value),
                    None => Argument::Type(self.spec(ty, env)?),
                },
                _ => continue,
            });
        }
        Ok(arguments)
    }

    /// In `f::<N>` the parser takes `N` for a type, though it may be a constant.
    fn named_constant(&mut self, ty: &'a syn::Type, env: &Env<'a>) -> Flow<Option<Value>> {
        let syn::Type::Path(syn::TypePath { qself: None, path, .. }) = ty else { return Ok(None) };
        match self.resolve(&names(path), env, Namespace::Values)? {
            Resolved::Number(value) => Ok(Some(value)),
            Resolved::Item(Def { item: syn::Item::Const(item), env }) => {
                let value = self.constant(&item.ident, &item.ty, &item.expr, &env)?;
                self.number(value).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// An argument for every parameter; those not given are left to inference.
    fn complete(&mut self, generics: &syn::Generics, given: Vec<Argument<'a>>) -> Vec<Argument<'a>> {
        let mut given = given.into_iter();
        let parameters =
            generics.params.iter().filter(|parameter| !matches!(parameter, syn::GenericParam::Lifetime(_)));
        let argument = |parameter: &syn::GenericParam| match (given.next(), parameter) {
            (None | Some(Argument::Type(_)), syn::GenericParam::Const(_)) => {
                Argument::Const(self.draft.open_length(Some(self.span)))
            }
            (None | Some(Argument::Type(Spec::Any)), _) => {
                Argument::Type(Spec::Generic(self.draft.types.fresh(Class::ANY)))
            }
            (Some(argument), _) => argument,
        };
        parameters.map(argument).collect()
    }

    /// The scope inside an item that has these generic parameters.
    pub fn with_generics(
        &mut self,
        generics: &'a syn::Generics,
        given: Vec<Argument<'a>>,
        env: &Env<'a>,
    ) -> Flow<Env<'a>> {
        let mut env = env.clone();
        let mut arguments = self.complete(generics, given).into_iter();
        for parameter in &generics.params {
            let name = match parameter {
                syn::GenericParam::Type(parameter) => &parameter.ident,
                syn::GenericParam::Const(parameter) => &parameter.ident,
                syn::GenericParam::Lifetime(_) => continue,
            };
            env = match arguments.next() {
                Some(Argument::Const(value)) => env.with(Entry::ConstParameter(name.to_string(), value)),
                Some(Argument::Type(spec)) => env.with(Entry::TypeParameter(name.to_string(), spec)),
                None => env,
            };
        }
        let predicates =
            generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(
                |predicate| match predicate {
                    syn::WherePredicate::Type(syn::PredicateType {
                        bounded_ty: syn::Type::Path(ty), bounds, ..
                    }) => Some((ty.path.get_ident()?, bounds)),
                    _ => None,
                },
            );
        for (name, bounds) in
            generics.type_params().map(|parameter| (&parameter.ident, &parameter.bounds)).chain(predicates)
        {
            if let Some(callable) = self.bounded(bounds, &env)? {
                env = env.with(Entry::TypeParameter(name.to_string(), callable));
            }
        }
        Ok(env)
    }

    /// The types of the fields of a struct, or of one variant of an enum.
    pub fn field_specs(&mut self, spec: &Spec<'a>, variant: usize) -> Flow<Rc<[Spec<'a>]>> {
        self.each_field_spec(spec, variant)?.into_iter().collect()
    }

    /// The types of the fields of data. One that data cannot hold is kept as text is: it may be there, but not be read.
    pub fn data_field_specs(&mut self, spec: &Spec<'a>) -> Flow<Vec<Spec<'a>>> {
        if let Spec::Struct(def, _) = spec
            && def.env.is_library()
            && !["Complex", "SMatrix", "Columns"].iter().any(|name| def.item.ident == name)
        {
            let name = &def.item.ident;
            return self.refuse(format!("data cannot hold a `{name}`; pass a slice, and make the `{name}` from it"));
        }
        let kept = |field: Flow<Spec<'a>>| match field {
            _ if matches!(spec, Spec::Tuple(_)) => field,
            Ok(field) if field.may_be_data() => Ok(field),
            _ => Ok(Spec::Text),
        };
        self.each_field_spec(spec, 0)?.into_iter().map(kept).collect()
    }

    /// As [`Lowerer::field_specs`], with an error for each type that we do not have.
    pub fn each_field_spec(&mut self, spec: &Spec<'a>, variant: usize) -> Flow<Vec<Flow<Spec<'a>>>> {
        let (generics, fields, env, arguments) = match spec {
            Spec::Struct(def, arguments) => (&def.item.generics, &def.item.fields, &def.env, arguments),
            Spec::Enum(def, arguments) => (&def.item.generics, &def.item.variants[variant].fields, &def.env, arguments),
            Spec::Tuple(fields) => return Ok(fields.iter().cloned().map(Ok).collect()),
            _ => return self.fail("expected a struct"),
        };
        let env = self.with_generics(generics, arguments.to_vec(), env)?;
        Ok(fields.iter().map(|field| self.spec(&field.ty, &env)).collect())
    }
}
