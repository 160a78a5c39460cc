//! Functions as values: what a closure captures, and functions that are chosen at run time.

use super::calls::Func;
use super::infer::Prim;
use super::lower::{Flow, Lowerer, Stop};
use super::scope::{Entry, Env, Meaning, Namespace};
use super::slots::{CHOSEN_AT_RUN_TIME, Purpose};
use super::types::Spec;
use super::value::{Place, Val};
use crate::ir::{CompareOp, Value};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

/// The functions that a slot may hold, by their places in [`Lowerer::functions`].
#[derive(Default)]
pub struct Options {
    tags: RefCell<BTreeSet<usize>>,
    /// Code has been emitted that knows of these and no others.
    closed: Cell<bool>,
}

/// The variables that a closure's body may name.
fn captures<'a>(syntax: &syn::ExprClosure, env: &Env<'a>) -> Vec<(String, Place<'a>)> {
    let mut words = BTreeSet::new();
    let mut parameters = BTreeSet::new();
    collect_words(syntax.body.to_token_stream(), &mut words);
    for input in &syntax.inputs {
        let pattern = if let syn::Pat::Type(typed) = input { &typed.pat } else { input };
        // The words of a struct pattern include its fields' names, which bind nothing.
        if !pattern.to_token_stream().to_string().contains(':') {
            collect_words(pattern.to_token_stream(), &mut parameters);
        }
    }
    let local = |word: &String| match env.lookup(word, Namespace::Values) {
        Some(Meaning::Local(place)) => Some((word.clone(), place)),
        _ => None,
    };
    words.difference(&parameters).filter_map(local).collect()
}

impl Func<'_> {
    /// Whether it could be a `fn` pointer, and so means the same wherever it is called.
    pub fn captures_nothing(&self) -> bool {
        match self {
            Func::Closure { syntax, env, .. } => captures(syntax, env).is_empty(),
            Func::Typed { inner, .. } => matches!(inner, Val::Func(inner) if inner.captures_nothing()),
            Func::LoopBody(..) | Func::Probe(_) => false,
            _ => true,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub fn closure(&mut self, syntax: &'a syn::ExprClosure, env: &Env<'a>) -> Flow<Val<'a>> {
        let mut inner = env.clone();
        // `move` takes its own copy of each variable, so that later changes to either stay apart.
        for (name, place) in syntax.capture.iter().flat_map(|_| captures(syntax, env)) {
            let value = match place {
                Place::Cell(_) => self.read(&place)?,
                _ => continue,
            };
            inner = inner.with(Entry::Local(name, Place::Cell(self.declare(value, Purpose::Variable)?)));
        }
        Ok(Val::func(Func::Closure { syntax, env: inner, earlier: RefCell::new(vec![None; syntax.inputs.len()]) }))
    }

    /// Gives a copy of a `move` closure state of its own. Other values are returned as they are.
    pub fn copy_closure(&mut self, value: Val<'a>) -> Flow<Val<'a>> {
        let Val::Func(func) = &value else { return Ok(value) };
        match &**func {
            Func::Closure { syntax, env, .. } if syntax.capture.is_some() => self.closure(syntax, env),
            Func::Typed { inner, inputs, output } => {
                let inner = self.copy_closure(inner.clone())?;
                Ok(Val::func(Func::Typed { inner, inputs: inputs.clone(), output: output.clone() }))
            }
            _ => Ok(value),
        }
    }

    /// The number that stands for a function in a slot with these options.
    pub fn function_tag(&mut self, value: Val<'a>, options: &Options) -> Flow<Value> {
        let (tag, added) = match &value {
            Val::Func(func) => match &**func {
                Func::Chosen(tag, source) => {
                    source.closed.set(true);
                    (*tag, source.tags.borrow().clone())
                }
                Func::Typed { inner: inner @ Val::Func(chosen), .. } if matches!(**chosen, Func::Chosen(..)) => {
                    return self.function_tag(inner.clone(), options);
                }
                func if func.captures_nothing() => {
                    self.functions.push(value.clone());
                    let place = self.functions.len() - 1;
                    (self.draft.size(place), BTreeSet::from([place]))
                }
                _ => return self.refuse(CHOSEN_AT_RUN_TIME),
            },
            other => return self.wrong_shape("a function", other),
        };
        if options.closed.get() && !added.is_subset(&options.tags.borrow()) {
            return self
                .refuse("a function cannot be replaced once it has been used; choose it first, with `if` or `match`");
        }
        options.tags.borrow_mut().extend(added);
        self.require(tag, Prim::U64)
    }

    /// Inlines each function that the tag may stand for, in a branch of its own.
    pub fn call_chosen(&mut self, tag: Value, options: &Options, arguments: &[Val<'a>]) -> Flow<Val<'a>> {
        options.closed.set(true);
        let mut places = options.tags.borrow().clone();
        let last = places.pop_last().ok_or(Stop::Diverged)?;
        self.labelled(&Spec::Any, |this, exit| {
            for place in places {
                let this_one = this.draft.size(place);
                let is_chosen = this.draft.test(CompareOp::Eq, tag, this_one);
                this.when(is_chosen, |this| {
                    let result = this.call(this.functions[place].clone(), arguments.to_vec())?;
                    this.leave(exit, result)
                })?;
            }
            this.call(this.functions[last].clone(), arguments.to_vec())
        })
    }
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
