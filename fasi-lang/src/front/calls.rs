//! Calls. Every one is inlined.

use super::impls::{NUMBER, Owner};
use super::lower::{Flow, Lowerer};
use super::paths::{Resolved, spelling};
use super::read::Through;
use super::scope::{Def, Entry, Env, Meaning, Namespace, Target};
use super::slots::Purpose;
use super::types::{Argument, Spec};
use super::value::{Kind, Place, Val};
use crate::ir::Value;
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::cell::RefCell;
use std::collections::BTreeSet;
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
        spec: Spec<'a>,
        name: String,
        arguments: Vec<Argument<'a>>,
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
        if self.keeps_cold_calls && super::intrinsics::math_symbol(&name).is_some_and(|math| math.is_cold()) {
            return Val::func(Func::Intrinsic(name));
        }
        Val::func(Func::Function(Function { signature: &function.sig, body: &function.block, env, generics }))
    }

    pub fn closure(&mut self, syntax: &'a syn::ExprClosure, env: &Env<'a>) -> Flow<Val<'a>> {
        let mut inner = env.clone();
        if syntax.capture.is_some() {
            // `move` takes its own copy of each variable, so that later changes to either stay apart.
            let mut words = BTreeSet::new();
            collect_words(syntax.body.to_token_stream(), &mut words);
            for word in words {
                if let Some(Meaning::Local(place @ Place::Cell(_))) = env.lookup(&word, Namespace::Values) {
                    let (mut copying, copy) = self.nested_block(|this| {
                        let value = this.read(&place)?;
                        this.declare(value, Purpose::Variable)
                    })?;
                    if let Some(copy) = copy {
                        self.draft.block.append(&mut copying);
                        inner = inner.with(Entry::Local(word, Place::Cell(copy)));
                    }
                }
            }
        }
        Ok(Val::func(Func::Closure { syntax, env: inner, earlier: RefCell::new(vec![None; syntax.inputs.len()]) }))
    }

    pub fn call_expression(&mut self, call: &'a syn::ExprCall, env: &Env<'a>) -> Flow<Val<'a>> {
        if let syn::Expr::Path(path) = &*call.func
            && !env.is_library()
            && let Resolved::Unseen(full) = self.resolve_expression(path.qself.as_ref(), &path.path, env)?
        {
            self.span = path.span();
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
        let callee = self.value(&call.func, env)?;
        let arguments = self.values(&call.args, env)?;
        self.call(callee, arguments)
    }

    /// Calls a free function of the prelude.
    pub fn call_helper(&mut self, name: &str, arguments: Vec<Val<'a>>) -> Flow<Val<'a>> {
        let Some(Meaning::Item(Def { item: syn::Item::Fn(function), env })) =
            self.library.lookup(name, Namespace::Values)
        else {
            unreachable!("the prelude defines `{name}`");
        };
        let callee = self.function(function, env, Vec::new());
        self.call(callee, arguments)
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
            Func::Associated { owner, spec, name, arguments: generics } => {
                this.call_associated(owner, spec, name, generics, arguments)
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

    fn inline_function(&mut self, function: &Function<'a>, arguments: Vec<Val<'a>>) -> Flow<Val<'a>> {
        let Function { signature, body, env, generics } = function;
        self.arity(signature.inputs.len(), &arguments)?;
        let mut inner = self.with_generics(&signature.generics, generics.clone(), &env.with(Entry::Barrier))?;
        for (input, argument) in signature.inputs.iter().zip(arguments) {
            inner = match input {
                syn::FnArg::Typed(typed) => {
                    let spec = self.spec(&typed.ty, &inner)?;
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
        spec: &Spec<'a>,
        name: &str,
        generics: &[Argument<'a>],
        mut arguments: Vec<Val<'a>>,
    ) -> Flow<Val<'a>> {
        let found = self.find_function(owner, name, &arguments, generics.to_vec())?;
        match (found, spec) {
            (Some(found), _) if !(found.library && *owner == NUMBER) => {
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
            // `f64::max(a, b)` is `a.max(b)`.
            _ if !arguments.is_empty() && !matches!(spec, Spec::Struct(..) if name != "clone") => {
                let receiver = self.ascribe(arguments.remove(0), spec)?;
                self.call_method(Place::Temporary(receiver), Through::Value, name, generics.to_vec(), arguments)
            }
            _ => self.refuse(format!("there is no supported function `{name}` on this type; write it as a helper")),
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

fn collect_words(tokens: TokenStream, words: &mut BTreeSet<String>) {
    for token in tokens {
        match token {
            TokenTree::Ident(word) => drop(words.insert(word.to_string())),
            TokenTree::Group(group) => collect_words(group.stream(), words),
            _ => {}
        }
    }
}
