//! Calls. Every one is inlined.

use super::function_values::Options;
use super::impls::{Found, Lookup, NUMBER, Owner};
use super::lower::{Flow, Lowerer};
use super::paths::{Resolved, spelling};
use super::read::{Through, payload_of};
use super::scope::{Def, Entry, Env, Meaning, Namespace, Target};
use super::types::{Argument, Spec};
use super::value::{Kind, Place, Val};
use crate::ir::Value;
use std::cell::RefCell;
use std::rc::Rc;
use syn::spanned::Spanned;

/// Something that can be called.
pub enum Func<'a> {
    Function(Function<'a>),
    Closure {
        syntax: &'a syn::ExprClosure,
        env: Env<'a>,
        /// A number that each parameter took before: a closure has one type for all its calls.
        earlier: RefCell<Vec<Option<Value>>>,
    },
    /// `Type::name`.
    Associated {
        owner: Owner,
        name: String,
        lookup: Lookup<'a>,
    },
    /// The constructor of a tuple struct.
    Struct(Spec<'a>),
    /// The constructor of a tuple variant.
    Variant(Def<'a, syn::ItemEnum>, usize),
    /// A callable whose signature is written down.
    Typed {
        inner: Val<'a>,
        inputs: Vec<Spec<'a>>,
        output: Spec<'a>,
    },
    /// One step of a `for` loop, which an iterator calls with each item.
    LoopBody(&'a syn::ExprForLoop, Env<'a>),
    /// One of several functions, by its place in [`Lowerer::functions`].
    Chosen(Value, Rc<Options>),
    /// Keeps the value that it is called with.
    Probe(Rc<std::cell::Cell<Option<Val<'a>>>>),
    /// One of `intrinsics.rs`, which only the prelude can name.
    Intrinsic(String),
}

pub struct Function<'a> {
    pub signature: &'a syn::Signature,
    pub body: &'a syn::Block,
    pub env: Env<'a>,
    pub generics: Vec<Argument<'a>>,
}

impl<'a> Lowerer<'a> {
    pub fn function(&mut self, function: &'a syn::ItemFn, env: Env<'a>, generics: Vec<Argument<'a>>) -> Val<'a> {
        let name = function.sig.ident.to_string();
        if self.keeps_cold_calls && super::intrinsics::math_named(&name).is_some_and(|math| math.is_cold()) {
            return Val::func(Func::Intrinsic(name));
        }
        Val::func(Func::Function(Function { signature: &function.sig, body: &function.block, env, generics }))
    }

    /// `expected` is the type that the context wants, which tells `Matrix2::identity()` what its items are.
    pub fn call_expression(&mut self, call: &'a syn::ExprCall, expected: &Spec<'a>, env: &Env<'a>) -> Flow<Val<'a>> {
        if let syn::Expr::Path(path) = &*call.func
            && !env.is_library()
            && let Resolved::Unseen(full) = self.resolve_expression(path.qself.as_ref(), &path.path, env)?
        {
            self.span = path.span();
            if let Some(reason) = super::crates::lacking(&full) {
                return self.refuse(reason);
            }
            return match full.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
                ["std", "io" | "fs" | "env" | "net" | "process" | "time" | "thread", ..] => {
                    self.refuse(super::macros::INPUT_OUTPUT)
                }
                ["std" | "core", ..] | [.., "Box" | "Rc" | "Arc" | "String" | "HashMap" | "Vec", _] => self.refuse(
                    format!("`{}` is not supported; keep to arithmetic, arrays and `Vec`s", spelling(&path.path)),
                ),
                _ => self.unseen(&spelling(&path.path)),
            };
        }
        // Calling a closure does not copy it.
        let callee = self.place(&call.func, env).and_then(|place| self.view(&place))?;
        let arguments = self.values(&call.args, env)?;
        if let Val::Func(func) = &callee
            && let Func::Associated { owner: owner @ Owner::Item(_), name, lookup } = &**func
            && *owner == Owner::of_spec(expected)
            && ["zeros", "identity"].contains(&name.as_str())
        {
            self.same_arguments(&lookup.owner, expected)?;
            return self.call_associated(owner, name, &Lookup { owner: expected.clone(), ..lookup.clone() }, arguments);
        }
        self.call(callee, arguments)
    }

    /// Calls a free function of the prelude.
    pub fn call_helper(&mut self, name: &str, arguments: Vec<Val<'a>>) -> Flow<Val<'a>> {
        let callee = self.helper(name);
        self.call(callee, arguments)
    }

    pub fn helper(&mut self, name: &str) -> Val<'a> {
        let Some(Meaning::Item(Def { item: syn::Item::Fn(function), env })) =
            self.library.lookup(name, Namespace::Values)
        else {
            unreachable!("the prelude defines `{name}`");
        };
        self.function(function, env, Vec::new())
    }

    pub fn call(&mut self, callee: Val<'a>, arguments: Vec<Val<'a>>) -> Flow<Val<'a>> {
        let func = match self.referent(callee)? {
            Val::Func(func) => func,
            Val::Outer(path, _) => {
                self.span = path.span;
                return self.unseen(&path.name().replace(' ', ""));
            }
            other => return self.wrong_shape("a function", &other),
        };
        self.deeper(|this| match &*func {
            Func::Function(function) => this.inline_function(function, arguments),
            Func::Closure { syntax, env, earlier } => this.inline_closure(syntax, env, earlier, arguments),
            Func::Associated { owner, name, lookup } => this.call_associated(owner, name, lookup, arguments),
            Func::Chosen(tag, options) => this.call_chosen(*tag, options, &arguments),
            Func::Probe(seen) => {
                seen.set(arguments.into_iter().next());
                Ok(Val::unit())
            }
            Func::Struct(spec) => {
                let Spec::Struct(def, _) = spec else { unreachable!("only structs have constructors") };
                this.arity(def.item.fields.len(), &arguments)?;
                let record = this.record(Kind::Struct(def.clone()), arguments)?;
                this.ascribe(record, spec)
            }
            Func::Variant(def, position) => this.variant(def, *position, arguments),
            Func::Typed { inner, inputs, output } => {
                let arguments = this.ascribe_all(arguments, inputs)?;
                let result = this.call(inner.clone(), arguments)?;
                this.ascribe(result, output)
            }
            Func::LoopBody(syntax, env) => this.for_step(syntax, env, arguments),
            Func::Intrinsic(name) => this.intrinsic(name, arguments),
        })
    }

    pub fn arity(&self, expected: usize, arguments: &[Val<'a>]) -> Flow<()> {
        if expected == arguments.len() {
            return Ok(());
        }
        self.fail(format!("wrong number of arguments: expected {expected}, found {}", arguments.len()))
    }

    fn inline_function(&mut self, function: &Function<'a>, mut arguments: Vec<Val<'a>>) -> Flow<Val<'a>> {
        let Function { signature, body, env, generics } = function;
        // A function of the prelude that ends in `...` gets all its arguments as one array.
        if signature.variadic.is_some() && env.is_library() {
            arguments = vec![self.sequence_of(arguments, true)?];
        }
        let receivers = usize::from(signature.receiver().is_some()).min(arguments.len());
        self.arity(signature.inputs.len() - receivers, &arguments[receivers..])?;
        let mut inner = self.with_generics(&signature.generics, generics.clone(), &env.with(Entry::Barrier))?;
        for (input, argument) in signature.inputs.iter().zip(arguments) {
            inner = match input {
                syn::FnArg::Typed(typed) => {
                    let spec = self.spec(&typed.ty, &inner)?;
                    if is_opaque(&typed.ty, &spec) {
                        inner = inner.with(Entry::Generic);
                    }
                    let argument = self.ascribe(argument, &spec)?;
                    self.bind_value(&typed.pat, argument, &inner)?
                }
                syn::FnArg::Receiver(receiver) => {
                    let spec = match (inner.lookup("Self", Namespace::Types), passing(receiver)) {
                        (Some(Meaning::Type(own)), Through::Value) if !env.is_library() => own,
                        (Some(Meaning::Type(own)), by) if !env.is_library() => {
                            Spec::Ref { to: own.into(), mutable: by == Through::Unique }
                        }
                        _ => Spec::Any,
                    };
                    let argument = self.ascribe(argument, &spec)?;
                    self.bind_name("self".to_owned(), argument, receiver.mutability.is_some(), &inner)?
                }
            };
        }
        let output = self.return_spec(&signature.output, &inner)?;
        let depth = self.inlining.len();
        if !env.is_library() {
            self.inlining.push((&signature.ident, self.span));
        }
        let result = self.returning(&output, &inner, |this, inner| this.block_as(body, &output, inner));
        self.inlining.truncate(depth);
        result
    }

    fn inline_closure(
        &mut self,
        syntax: &'a syn::ExprClosure,
        env: &Env<'a>,
        earlier: &RefCell<Vec<Option<Value>>>,
        arguments: Vec<Val<'a>>,
    ) -> Flow<Val<'a>> {
        self.arity(syntax.inputs.len(), &arguments)?;
        let mut inner = env.clone();
        for (position, (pattern, argument)) in syntax.inputs.iter().zip(arguments).enumerate() {
            if let Val::Num(number) = argument {
                let first = *earlier.borrow_mut()[position].get_or_insert(number);
                self.same_type(first, number)?;
            }
            inner = self.bind_value(pattern, argument, &inner)?;
        }
        let output = self.return_spec(&syntax.output, env)?;
        self.returning(&output, &inner, |this, inner| this.value_as(&syntax.body, &output, inner))
    }

    fn returning(
        &mut self,
        output: &Spec<'a>,
        env: &Env<'a>,
        body: impl FnOnce(&mut Self, &Env<'a>) -> Flow<Val<'a>>,
    ) -> Flow<Val<'a>> {
        self.labelled(output, |this, exit| body(this, &env.with(Entry::Exit(Target::Return, exit.clone()))))
    }

    fn call_associated(
        &mut self,
        owner: &Owner,
        name: &str,
        lookup: &Lookup<'a>,
        mut arguments: Vec<Val<'a>>,
    ) -> Flow<Val<'a>> {
        let found = self.find_function(owner, name, &arguments, lookup)?;
        let spec = &lookup.owner;
        let is_conversion = |found: &Found<'a>| {
            name == "from"
                && arguments.first().is_some_and(|value| Owner::of_value(value) == NUMBER)
                && *owner == NUMBER
                && !found.library
        };
        match (found, spec) {
            (Some(found), _) if !(is_conversion(&found) || found.library && *owner == NUMBER) => {
                self.same_arguments(&found.owner, spec)?;
                self.call(found.callee, arguments)
            }
            _ if name == "default" => self.default_of(spec),
            (_, Spec::Number(ty) | Spec::Generic(ty))
                if matches!(name, "from" | "from_bits") && arguments.len() == 1 =>
            {
                let target = Val::Num(self.draft.value(*ty));
                self.intrinsic(
                    if name == "from" { "cast_like" } else { "from_bits_like" },
                    vec![arguments.remove(0), target],
                )
            }
            (_, Spec::Number(_) | Spec::Seq { .. }) if name == "try_from" && arguments.len() == 1 => {
                let result = self.call_method(
                    Place::Temporary(arguments.remove(0)),
                    Through::Value,
                    "try_into",
                    &Lookup::default(),
                    arguments,
                )?;
                if let Some(success) =
                    matches!(result, Val::Variant(_)).then(|| payload_of(Place::Named(result.clone()), 1)).flatten()
                {
                    self.infer_place(&success, &Spec::Tuple([spec.clone()].into()))?;
                }
                Ok(result)
            }
            // `f64::max(a, b)` is `a.max(b)`.
            _ if !arguments.is_empty() && !matches!(spec, Spec::Struct(..) if name != "clone") => {
                let receiver = self.ascribe(arguments.remove(0), spec)?;
                self.call_method(Place::Temporary(receiver), Through::Value, name, lookup, arguments)
            }
            _ => self.refuse(format!("cannot find the function `{name}` for this type; write it as a helper")),
        }
    }
}

/// How a method takes `self`.
pub fn passing(receiver: &syn::Receiver) -> Through {
    let mutability = match &receiver.kind {
        syn::ReceiverKind::Reference(_, _, mutability) => mutability,
        syn::ReceiverKind::Typed(_, ty) => match &**ty {
            syn::Type::Reference(reference) => &reference.mutability,
            _ => return Through::Value,
        },
        _ => return Through::Value,
    };
    if mutability.is_some() { Through::Unique } else { Through::Shared }
}

/// Whether a parameter is `impl Trait`, and not a closure.
fn is_opaque(ty: &syn::Type, spec: &Spec<'_>) -> bool {
    match (ty, spec) {
        (syn::Type::Reference(reference), Spec::Ref { to, .. }) => is_opaque(&reference.elem, to),
        _ => matches!((ty, spec), (syn::Type::ImplTrait(_), Spec::Any)),
    }
}
