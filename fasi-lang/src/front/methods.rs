//! Method calls: finds the method for the receiver, and borrows the receiver as the method asks.

use super::calls::{Func, passing};
use super::impls::{COUNTED, ITERATOR, Lookup, NUMBER, Owner, Provider, RANGE, SLICE, Via};
use super::lower::{Flow, Lowerer};
use super::operators::is_literal;
use super::read::Through;
use super::scope::Env;
use super::slots::Slot;
use super::types::{Argument, Spec};
use super::value::{Cell, Iter, Kind, Place, Val};
use crate::ir::{BinaryOp, CompareOp};
use quote::quote;
use std::rc::Rc;

/// Methods that leave a named iterator part of the way through.
const ADVANCING: [&str; 12] = [
    "next",
    "nth",
    "by_ref",
    "any",
    "all",
    "find",
    "find_map",
    "position",
    "try_fold",
    "next_back",
    "rfind",
    "rposition",
];
/// Methods whose turbofish is the type of their result.
const TYPED_BY_TURBOFISH: [&str; 3] = ["sum", "product", "collect"];

const STEPPED: &str = "only iterators over slices and ranges can be advanced step by step; `collect` this one into a `Vec` first, or use a `for` loop";

impl<'a> Lowerer<'a> {
    /// `expected` is the type that the context wants, which decides what some methods do.
    pub fn method_expression(
        &mut self,
        call: &'a syn::ExprMethodCall,
        expected: &Spec<'a>,
        env: &Env<'a>,
    ) -> Flow<Val<'a>> {
        let name = call.method.to_string();
        let mut receiver = self.place(&call.receiver, env)?;
        if let Place::Named(value) | Place::Temporary(value) = &receiver
            && let Some(constant) = value.outer_tokens()
            && call.args.iter().all(is_literal)
            && !matches!(name.as_str(), "into" | "clone" | "sin_cos")
            && self.provider(&NUMBER, &name)? == Some(Provider::Prelude)
        {
            let method = &call.method;
            let arguments = &call.args;
            return Ok(self.outer(quote!(#constant.#method(#arguments))));
        }
        // A receiver that is taken by value is read before the arguments, which may change it.
        if let Place::Cell(cell) = &receiver
            && matches!(
                cell.slot.filled(),
                Some(
                    Slot::Var(_)
                        | Slot::Array(_)
                        | Slot::Chosen(_)
                        | Slot::Record(Kind::Struct(_), _)
                        | Slot::Variant(..)
                )
            )
            && !call.args.is_empty()
        {
            let owner = Owner::of_value(&self.view(&receiver)?);
            if self.takes_self_by_value(&owner, &name)? {
                receiver = Place::Temporary(self.read(&receiver)?);
            }
        }
        let generics = call.turbofish.as_ref().map_or(Ok(Vec::new()), |list| self.turbofish(list, env))?;
        let output = match generics.first() {
            Some(Argument::Type(spec)) if TYPED_BY_TURBOFISH.contains(&name.as_str()) => spec.clone(),
            _ => expected.clone(),
        };
        let arguments = self.values(&call.args, env)?;
        let lookup =
            Lookup { generics, via: if env.is_generic() { Via::GenericCode } else { Via::Type }, owner: Spec::Any };
        let result = match self.by_result_type(&receiver, &name, &output)? {
            Some(result) => result,
            None => self.call_method(receiver, Through::Value, &name, &lookup, arguments)?,
        };
        self.ascribe(result, &output)
    }

    /// The methods that Rust finds through the type of their result.
    fn by_result_type(&mut self, receiver: &Place<'a>, name: &str, output: &Spec<'a>) -> Flow<Option<Val<'a>>> {
        if name != "into" && !TYPED_BY_TURBOFISH.contains(&name) {
            return Ok(None);
        }
        let value = self.view(receiver)?;
        let owner = Owner::of_spec(output);
        let is_iterator = matches!(Owner::of_value(&value), COUNTED | ITERATOR);
        let (owner, function) = match output {
            _ if name == "into" && Owner::of_value(&value) == owner && owner != NUMBER => {
                return self.read(receiver).map(Some);
            }
            _ if name == "into" => (owner, "from"),
            _ if !is_iterator => return Ok(None),
            Spec::Enum(def, _) if def.env.is_library() => {
                let wrapper = if def.item.ident == "Option" { "some" } else { "ok" };
                let consume =
                    Val::func(Func::Associated { owner: ITERATOR, name: name.to_owned(), lookup: Lookup::default() });
                let wrap = self.helper(wrapper);
                return self.call_helper("until_failure", vec![value, consume, wrap]).map(Some);
            }
            _ if name == "collect" => (owner, "from_iter"),
            Spec::Any if self.impls.is_implemented_by_user(name) || self.impls.has(&format!("{name}_of")) => {
                (self.probe_item(value.clone())?.map_or(Owner::Unknown, |item| Owner::of_value(&item)), name)
            }
            _ => (owner, name),
        };
        let lookup = Lookup { owner: output.clone(), ..Lookup::default() };
        let given = std::slice::from_ref(&value);
        // The prelude spells `Sum::sum` as `sum_of`, since a matrix has a `sum` of its own.
        let found = match self.find_function(&owner, &format!("{function}_of"), given, &lookup)? {
            Some(found) if found.library => Some(found),
            _ => self.find_function(&owner, function, given, &lookup)?,
        };
        let is_defined_type = matches!(owner, Owner::Item(_));
        match found {
            Some(found)
                if is_defined_type || (!found.library && (owner != NUMBER || Owner::of_value(&value) != NUMBER)) =>
            {
                self.same_arguments(&found.owner, output)?;
                let value = self.read(receiver)?;
                self.call(found.callee, vec![value]).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// An item of an iterator, good only for its shape: the code that computes it is thrown away.
    pub fn probe_item(&mut self, iterator: Val<'a>) -> Flow<Option<Val<'a>>> {
        let seen = Rc::new(std::cell::Cell::new(None));
        self.nested_block(|this| this.each(iterator, Val::func(Func::Probe(seen.clone()))))?;
        Ok(seen.take())
    }

    pub fn call_method(
        &mut self,
        receiver: Place<'a>,
        through: Through,
        name: &str,
        lookup: &Lookup<'a>,
        mut arguments: Vec<Val<'a>>,
    ) -> Flow<Val<'a>> {
        let (mut place, through) = self.follow_all(receiver, through)?;
        let mut value = self.view(&place)?;
        if let Val::Outer(path, index) = &value {
            value = if name == "clone" {
                return Ok(value);
            } else if self.provider(&NUMBER, name)?.is_some() {
                Val::Num(self.outer_number(path, *index))
            } else if name == "into_iter" || self.provider(&SLICE, name)?.is_some() {
                Val::Seq(self.outer_sequence(path, *index))
            } else {
                return self.unseen(name);
            };
            place = Place::Named(value.clone());
        }
        if let (Place::Cell(Cell { slot: Slot::Cursor(iter, _), .. }), _) | (_, Val::Iter(iter)) = (&place, &value)
            && let ("remainder", Iter::Counted { remainder: Some(remainder), .. }) = (name, &**iter)
        {
            return Ok(remainder.clone());
        }
        let owner = Owner::of_value(&value);
        if matches!(owner, COUNTED | ITERATOR | RANGE)
            && matches!(place, Place::Cell(_))
            && (ADVANCING.contains(&name) || (through == Through::Unique && !matches!(name, "peek" | "len" | "clone")))
        {
            match name {
                "next" => return self.advance(&place),
                "next_back" | "rfind" | "rposition" => {
                    return self.refuse("a named iterator can be advanced only from the front; use `rev`");
                }
                _ => {}
            }
            let rest = self.borrow_unique(place).and_then(|cursor| self.iterator(cursor))?;
            return self.call_method(Place::Temporary(rest), Through::Value, name, lookup, arguments);
        }
        arguments.insert(0, if through == Through::Value { value.clone() } else { value.clone().shared() });
        let fallback = if owner == COUNTED { ITERATOR } else { Owner::Library("any") };
        for owner in [owner, fallback] {
            if let Some(found) = self.find_function(&owner, name, &arguments, lookup)?
                && let Some(receiver) = found.signature.receiver()
            {
                arguments[0] = self.borrow(place, passing(receiver))?;
                return self.call(found.callee, arguments);
            }
        }
        match name {
            "clone" | "to_owned" => self.read(&place).and_then(|value| self.copy_closure(value)),
            "to_string" | "into" if matches!(value, Val::Text(_)) => Ok(value),
            "into_iter" => self.borrow(place, through).and_then(|value| self.iterator(value)),
            _ if matches!(&lookup.via, Via::Trait(_)) && !matches!(owner, Owner::Item(_)) => {
                // The traits of `std` are plain methods in the prelude.
                let lookup = Lookup { via: Via::Type, ..lookup.clone() };
                self.call_method(place, through, name, &lookup, arguments.split_off(1))
            }
            _ if self.provider(&owner, "deref")?.is_some() => {
                let target = self.call_method(place, through, "deref", &Lookup::default(), Vec::new())?;
                self.deeper(|this| {
                    this.call_method(Place::Temporary(target), Through::Value, name, lookup, arguments.split_off(1))
                })
            }
            _ if owner == RANGE || self.provider(&owner, "next")? == Some(Provider::User) => {
                let value = if owner == RANGE {
                    value
                } else if ADVANCING.contains(&name) {
                    self.borrow_unique(place)?
                } else {
                    self.borrow(place, through)?
                };
                let iterator = self.iterator(value)?;
                self.call_method(Place::Temporary(iterator), Through::Value, name, lookup, arguments.split_off(1))
            }
            _ => self.reconsider_outer(&value).refuse(format!(
                "the method `{name}` is not one that FASI has for {}; check its spelling, or write it as a helper",
                value.describe()
            )),
        }
    }

    /// `IntoIterator::into_iter`.
    pub fn iterator(&mut self, value: Val<'a>) -> Flow<Val<'a>> {
        let (place, through) = self.follow_all(Place::Temporary(value.clone()), Through::Value)?;
        match self.view(&place)? {
            Val::Iter(_) | Val::Record(Kind::Range { .. }, _) if through == Through::Unique => {
                self.call_helper("remaining", vec![value])
            }
            iterator @ Val::Iter(_) => Ok(iterator),
            Val::Record(Kind::Range { inclusive }, ends) => match ends.as_slice() {
                [Val::Num(_), Val::Num(_)] => {
                    self.call_helper(if inclusive { "inclusive_range" } else { "exclusive_range" }, ends)
                }
                [start @ Val::Num(_), _] => self.call_helper("endless_range", vec![start.clone()]),
                _ => self.fail("a range with no start cannot be iterated"),
            },
            Val::Seq(_) if through == Through::Unique => {
                self.call_method(place, through, "iter_mut", &Lookup::default(), Vec::new())
            }
            Val::Seq(_) if through == Through::Value => self.call_helper("items_by_value", vec![value]),
            Val::Seq(_) | Val::Outer(..) | Val::Variant(_) => {
                self.call_method(place, through, "iter", &Lookup::default(), Vec::new())
            }
            other if self.provider(&Owner::of_value(&other), "next")?.is_some() => {
                self.call_helper("stepped", vec![value])
            }
            other if self.provider(&Owner::of_value(&other), "into_iter")?.is_some() => {
                let iterable = self.call_method(
                    Place::Temporary(value),
                    Through::Value,
                    "into_iter",
                    &Lookup::default(),
                    Vec::new(),
                )?;
                self.deeper(|this| this.iterator(iterable))
            }
            other => self.refuse(format!(
                "{} cannot be iterated; use a range, a slice or an iterator over one",
                other.describe()
            )),
        }
    }

    /// Calls `body` on every item of something that can be iterated.
    pub fn each(&mut self, iterable: Val<'a>, body: Val<'a>) -> Flow<()> {
        let Val::Iter(iter) = self.iterator(iterable)? else { return self.fail("expected an iterator") };
        match &*iter {
            Iter::Counted { len, at, .. } => self.repeat(*len, |this, index| {
                let item = this.call(at.clone(), vec![Val::Num(index)])?;
                this.call(body, vec![item]).map(drop)
            }),
            Iter::Pushed { run } => self.call(run.clone(), vec![body]).map(drop),
        }
    }

    /// `next` on a named iterator.
    fn advance(&mut self, place: &Place<'a>) -> Flow<Val<'a>> {
        if let Val::Record(Kind::Range { inclusive: false }, _) = self.view(place)? {
            let range = self.borrow_unique(place.clone())?;
            return self.call_helper("next_in_range", vec![range]);
        }
        let Place::Cell(Cell { slot: Slot::Cursor(iter, taken), .. }) = place else { return self.refuse(STEPPED) };
        let Iter::Counted { len, .. } = &**iter else { return self.refuse(STEPPED) };
        let position = self.draft.get(*taken);
        let one = self.draft.size(1);
        let has_more = self.draft.test(CompareOp::Lt, position, *len);
        let next = self.draft.op(BinaryOp::Add, position, one);
        self.when(has_more, |this| this.set(*taken, next))?;
        self.call_helper("item_if", vec![Val::Num(has_more), Val::Iter(iter.clone()), Val::Num(position)])
    }
}
