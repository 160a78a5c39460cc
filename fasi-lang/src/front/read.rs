//! Reading, borrowing and projecting places.

use super::calls::Func;
use super::lower::{Flow, Lowerer};
use super::slots::{Length, Purpose, Slot};
use super::value::{Access, Cell, Place, Seq, Val, Variant};
use crate::ir::{BinaryOp, CompareOp, Fault, Value};
use std::rc::Rc;

/// How a place was reached, which decides how a pattern binds its parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Through {
    Value,
    Shared,
    Unique,
}

pub const NOT_MUTABLE: &str = "this cannot be changed: it is behind a `&` or not declared `mut`";

impl<'a> Lowerer<'a> {
    /// The content of a place, with its sequences left where they are.
    pub fn view(&mut self, place: &Place<'a>) -> Flow<Val<'a>> {
        match place {
            Place::Named(value) | Place::Temporary(value) => Ok(value.clone()),
            Place::Cell(cell) => self.view_cell(cell),
        }
    }

    pub fn view_cell(&mut self, cell: &Cell<'a>) -> Flow<Val<'a>> {
        let Some(slot) = cell.slot.filled() else {
            // Nothing is ever written here, so valid code can only get here by a bad index.
            return self.trap(Fault::Index);
        };
        let index = cell.index.unwrap_or_else(|| self.draft.size(0));
        Ok(match slot {
            Slot::Var(var) => Val::Num(self.draft.get(*var)),
            Slot::Array(array) => Val::Num(self.draft.load(*array, index)),
            Slot::Record(kind, fields) => Val::Record(
                kind.clone(),
                fields.iter().map(|field| self.view_cell(&cell.part(field))).collect::<Flow<_>>()?,
            ),
            Slot::Variant(def, parts) => {
                let payloads = parts[1..]
                    .iter()
                    .map(|payload| payload.filled().map(|slot| self.view_cell(&cell.part(slot))).transpose());
                let payloads = payloads.collect::<Flow<_>>()?;
                Val::Variant(Variant { def: def.clone(), tag: self.number_in(cell, &parts[0])?, payloads })
            }
            Slot::Seq(length, item) => {
                let (start, len) = self.extent(*length, index);
                Val::Seq(Seq {
                    item: item.clone(),
                    start,
                    len,
                    fixed: matches!(length, Length::Fixed(_)),
                    access: cell.access,
                })
            }
            Slot::Shared(inner) => self.view_cell(&cell.part(inner))?.shared(),
            Slot::View { like, bounds, key } => {
                let start = self.number_in(cell, &bounds[0])?;
                let len = self.number_in(cell, &bounds[1])?;
                let fixed = like.fixed && !self.hints.resized.contains(key);
                Val::Seq(Seq { start, len: if fixed { like.len } else { len }, fixed, ..Seq::clone(like) })
            }
            Slot::Copied(inner) => {
                let mut value = self.view_cell(&cell.part(inner))?;
                let first = self.draft.array_types.len();
                value.sequences_mut().into_iter().try_for_each(|seq| self.copy(seq))?;
                self.stand_ins.push(first..self.draft.array_types.len());
                value.frozen()
            }
            Slot::UniqueView(view) => Val::Unique(Box::new(Place::Named(self.view_cell(&cell.part(view))?))),
            Slot::Choice(choice) => self.view_choice(choice)?,
            Slot::Chosen(options) => Val::Num(self.view_chosen(options)?),
            Slot::Pointer { target, index, .. } => {
                let index = index.as_ref().map(|slot| self.number_in(cell, slot)).transpose()?;
                Val::Unique(Box::new(Place::Cell(Cell { slot: Slot::clone(target), index, access: Access::Writable })))
            }
            Slot::Cursor(iter, taken) => {
                let taken = Val::Num(self.draft.get(*taken));
                self.call_helper("after", vec![Val::Iter(iter.clone()), taken])?
            }
            Slot::Function(tag, options) => Val::func(Func::Chosen(self.number_in(cell, tag)?, options.clone())),
            Slot::Text => Val::Text("a message chosen at run time".to_owned()),
            Slot::Static(value) => Val::clone(value),
            Slot::Outer(path) => Val::Outer(path.clone(), cell.index),
            Slot::Lazy(_) => unreachable!("a lazy slot is filled with a concrete one"),
        })
    }

    fn number_in(&mut self, cell: &Cell<'a>, slot: &Slot<'a>) -> Flow<Value> {
        let value = self.view_cell(&cell.part(slot))?;
        self.number(value)
    }

    /// The start and length of the sequence at `index`.
    pub fn extent(&mut self, length: Length, index: Value) -> (Value, Value) {
        let draft = &mut self.draft;
        match length {
            Length::Fixed(len) => (draft.op(BinaryOp::Mul, index, len), len),
            Length::Var(len) => (draft.size(0), draft.get(len)),
            Length::Pooled { starts, lens, .. } => (draft.load(starts, index), draft.load(lens, index)),
            Length::Ends(ends) => {
                // For the first row this wraps round to a load past the end, which gives zero.
                let one = draft.size(1);
                let previous = draft.op(BinaryOp::Sub, index, one);
                let start = draft.load(ends, previous);
                let end = draft.load(ends, index);
                (start, draft.op(BinaryOp::Sub, end, start))
            }
        }
    }

    /// The content of a place by value: later writes to the place do not change it.
    pub fn read(&mut self, place: &Place<'a>) -> Flow<Val<'a>> {
        let mut value = self.view(place)?;
        for seq in value.sequences_mut() {
            if matches!(seq.access, Access::Borrowed | Access::Writable) {
                self.copy(seq)?;
            }
        }
        Ok(value)
    }

    /// Moves a sequence to storage of its own.
    pub fn copy(&mut self, seq: &mut Seq<'a>) -> Flow<()> {
        let source = seq.clone();
        *seq = self.build_sequence(source.len, source.fixed, |this, index| {
            let item = this.item(&source, index);
            this.view_cell(&item)
        })?;
        Ok(())
    }

    /// `&mut` of a place.
    pub fn borrow_unique(&mut self, place: Place<'a>) -> Flow<Val<'a>> {
        let place = match place {
            Place::Cell(ref cell) if cell.access == Access::Writable => place,
            Place::Named(Val::Seq(Seq { access: Access::Writable, .. })) => place,
            Place::Named(value @ (Val::Func(_) | Val::Unique(_))) => return Ok(value),
            Place::Temporary(value) => Place::Cell(self.declare(value, Purpose::Variable)?),
            _ => return self.fail(NOT_MUTABLE),
        };
        Ok(Val::Unique(Box::new(place)))
    }

    pub fn borrow(&mut self, place: Place<'a>, through: Through) -> Flow<Val<'a>> {
        match through {
            Through::Value => self.read(&place),
            Through::Shared => Ok(self.view(&place)?.shared()),
            Through::Unique => self.borrow_unique(place),
        }
    }

    /// Follows one reference, if the place holds one.
    pub fn follow(&mut self, place: &Place<'a>) -> Flow<Option<(Place<'a>, Through)>> {
        if let Place::Cell(cell) = place
            && !matches!(
                cell.slot.filled(),
                Some(Slot::Shared(_) | Slot::UniqueView(_) | Slot::Pointer { .. } | Slot::Choice(_))
            )
        {
            return Ok(None);
        }
        Ok(match self.view(place)? {
            Val::Shared(inner) => Some((Place::Named(*inner), Through::Shared)),
            Val::Unique(place) => Some((*place, Through::Unique)),
            _ => None,
        })
    }

    /// Follows every reference, as `.` and indexing do.
    pub fn follow_all(&mut self, mut place: Place<'a>, mut through: Through) -> Flow<(Place<'a>, Through)> {
        while let Some((inner, step)) = self.follow(&place)? {
            place = inner;
            through = if through == Through::Shared { through } else { step };
        }
        Ok((place, through))
    }

    /// What a value refers to, or the value itself.
    pub fn referent(&mut self, value: Val<'a>) -> Flow<Val<'a>> {
        let (place, _) = self.follow_all(Place::Temporary(value), Through::Value)?;
        self.view(&place)
    }

    pub fn number(&mut self, value: Val<'a>) -> Flow<Value> {
        match self.referent(value)? {
            Val::Num(number) => Ok(number),
            Val::Outer(path, index) => Ok(self.outer_number(&path, index)),
            other => self.fail(format!("expected a number, found {}", other.describe())),
        }
    }

    pub fn sequence(&mut self, value: Val<'a>) -> Flow<Seq<'a>> {
        match self.referent(value)? {
            Val::Seq(seq) => Ok(seq),
            Val::Outer(path, index) => Ok(self.outer_sequence(&path, index)),
            other => self.reconsider_outer(&other).wrong_shape("an array, slice or Vec", &other),
        }
    }

    /// The item at a position that is known to be in range.
    pub fn item(&mut self, seq: &Seq<'a>, index: Value) -> Cell<'a> {
        let access = if seq.access == Access::Fresh { Access::Frozen } else { seq.access };
        Cell { slot: Slot::clone(&seq.item), index: Some(self.draft.op(BinaryOp::Add, seq.start, index)), access }
    }

    /// The items from `from` up to `to`, which are known to be in range.
    pub fn slice(&mut self, seq: &Seq<'a>, from: Value, to: Value) -> Place<'a> {
        let start = self.draft.op(BinaryOp::Add, seq.start, from);
        let len = self.draft.op(BinaryOp::Sub, to, from);
        let access = if seq.access == Access::Fresh { Access::Frozen } else { seq.access };
        Place::Named(Val::Seq(Seq { item: seq.item.clone(), start, len, fixed: false, access }))
    }

    pub fn check_index(&mut self, op: CompareOp, index: Value, limit: Value) {
        let holds = self.draft.test(op, index, limit);
        self.check(holds, Fault::Index);
    }

    /// A field of a place that holds no reference.
    pub fn field(&mut self, place: Place<'a>, member: &syn::Member) -> Flow<Place<'a>> {
        let position = match self.view(&place)? {
            Val::Outer(path, index) => return Ok(Place::Named(Val::Outer(Rc::new(path.field(member)), index))),
            Val::Record(kind, fields) => kind.position(member, fields.len()),
            other => return self.wrong_shape("a struct or tuple", &other),
        };
        match position {
            Some(position) => Ok(part_of(place, position)),
            None => self.fail(format!("there is no field `{}`", quote::quote!(#member))),
        }
    }
}

/// The n-th field of a place that holds a record.
pub fn part_of(place: Place<'_>, position: usize) -> Place<'_> {
    match place {
        Place::Named(Val::Record(_, mut fields)) => Place::Named(fields.swap_remove(position)),
        Place::Temporary(Val::Record(_, mut fields)) => Place::Temporary(fields.swap_remove(position)),
        Place::Cell(cell) => Place::Cell(cell.part(&cell.slot.filled().unwrap_or(&cell.slot).parts()[position])),
        _ => unreachable!("the caller saw a record here"),
    }
}

/// The fields of one variant of a place that holds an enum, unless it cannot be that variant.
pub fn payload_of(place: Place<'_>, variant: usize) -> Option<Place<'_>> {
    match place {
        Place::Named(Val::Variant(mut value)) => value.payloads.swap_remove(variant).map(Place::Named),
        Place::Temporary(Val::Variant(mut value)) => value.payloads.swap_remove(variant).map(Place::Temporary),
        Place::Cell(cell) => Some(Place::Cell(cell.part(cell.slot.filled()?.parts()[variant + 1].filled()?))),
        _ => unreachable!("the caller saw an enum here"),
    }
}
