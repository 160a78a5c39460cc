//! Method calls: finds the method for the receiver, and borrows the receiver as the method asks.

use super::calls::passing;
use super::impls::{COUNTED, ITERATOR, NUMBER, Owner, RANGE, SLICE};
use super::lower::{Flow, Lowerer};
use super::operators::is_literal;
use super::read::Through;
use super::scope::Env;
use super::slots::Slot;
use super::types::{Argument, Spec};
use super::value::{Cell, Iter, Kind, Place, Val};
use crate::ir::{BinaryOp, CompareOp};
use quote::quote;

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
    pub fn method_expression(&mut self, call: &'a syn::ExprMethodCall, env: &Env<'a>) -> Flow<Val<'a>> {
        let name = call.method.to_string();
        let mut receiver = self.place(&call.receiver, env)?;
        if let Place::Named(value) | Place::Temporary(value) = &receiver
            && let Some(constant) = value.outer_tokens()
            && call.args.iter().all(is_literal)
            && !matches!(name.as_str(), "into" | "clone" | "sin_cos")
            && self.find_function(&NUMBER, &name, &[], Vec::new())?.is_some_and(|found| found.library)
        {
            let (method, arguments) = (&call.method, &call.args);
            return Ok(self.outer(quote!(#constant.#method(#arguments))));
        }
        // A number is read before the arguments, which may change it.
        if matches!(&receiver, Place::Cell(cell) if matches!(cell.slot.filled(), Some(Slot::Var(_) | Slot::Array(_))))
            && self.find_function(&NUMBER, &name, &[], Vec::new())?.is_some_and(|found| found.library)
        {
            receiver = Place::Temporary(self.read(&receiver)?);
        }
        let generics = call.turbofish.as_ref().map_or(Ok(Vec::new()), |list| self.turbofish(list, env))?;
        let output = match generics.first() {
            Some(Argument::Type(spec)) if TYPED_BY_TURBOFISH.contains(&name.as_str()) => spec.clone(),
            _ => Spec::Any,
        };
        let arguments = self.values(&call.args, env)?;
        let result = self.call_method(receiver, Through::Value, &name, generics, arguments)?;
        self.ascribe(result, &output)
    }

    pub fn call_method(
        &mut self,
        receiver: Place<'a>,
        through: Through,
        name: &str,
        generics: Vec<Argument<'a>>,
        mut arguments: Vec<Val<'a>>,
    ) -> Flow<Val<'a>> {
        let (mut place, through) = self.follow_all(receiver, through)?;
        let mut value = self.view(&place)?;
        if let Val::Outer(path, index) = &value {
            value = if name == "clone" {
                return Ok(value);
            } else if self.find_function(&NUMBER, name, &[], Vec::new())?.is_some() {
                Val::Num(self.outer_number(path, *index))
            } else if self.find_function(&SLICE, name, &[], Vec::new())?.is_some() {
                Val::Seq(self.outer_sequence(path, *index))
            } else {
                return self.unseen(name);
            };
            place = Place::Named(value.clone());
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
            return self.call_method(Place::Temporary(rest), Through::Value, name, generics, arguments);
        }
        arguments.insert(0, value.clone());
        let fallback = if owner == COUNTED { ITERATOR } else { Owner::Library("any") };
        for owner in [owner, fallback] {
            if let Some(found) = self.find_function(&owner, name, &arguments, generics.clone())?
                && let Some(receiver) = found.signature.receiver()
            {
                arguments[0] = self.borrow(place, passing(receiver))?;
                return self.call(found.callee, arguments);
            }
        }
        match name {
            "clone" | "to_owned" => self.read(&place),
            "into_iter" => self.borrow(place, through).and_then(|value| self.iterator(value)),
            _ if owner == RANGE => {
                let iterator = self.iterator(value)?;
                self.call_method(Place::Temporary(iterator), Through::Value, name, generics, arguments.split_off(1))
            }
            _ => self.refuse(format!(
                "the method `{name}` is not supported on {}; write it out with loops and helpers",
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
                self.call_method(place, through, "iter_mut", Vec::new(), Vec::new())
            }
            Val::Seq(_) if through == Through::Value => self.call_helper("items_by_value", vec![value]),
            Val::Seq(_) | Val::Outer(..) | Val::Variant(_) => {
                self.call_method(place, through, "iter", Vec::new(), Vec::new())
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
        let Place::Cell(Cell { slot: Slot::Cursor(iter, taken), .. }) = place else { return self.refuse(STEPPED) };
        let Iter::Counted { len, at, .. } = &**iter else { return self.refuse(STEPPED) };
        let (position, one) = (self.draft.get(*taken), self.draft.size(1));
        let (has_more, next) =
            (self.draft.test(CompareOp::Lt, position, *len), self.draft.op(BinaryOp::Add, position, one));
        self.when(has_more, |this| this.set(*taken, next))?;
        self.call_helper("item_if", vec![Val::Num(has_more), at.clone(), Val::Num(position)])
    }
}
