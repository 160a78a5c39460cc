//! Giving values storage, and writing to it.

use super::infer::{Class, Prim};
use super::lower::{Flow, Lowerer};
use super::read::NOT_MUTABLE;
use super::slots::{CHOSEN_AT_RUN_TIME, Length, Purpose, Slot};
use super::value::{Access, Cell, Place, Seq, Val};
use crate::ir::{BinaryOp, CompareOp, Fault, Stmt, Value};
use std::rc::Rc;

/// Whether a write is the first to its cell, when the old content means nothing.
#[derive(Clone, Copy, PartialEq)]
pub enum Write {
    First,
    Again,
}

impl<'a> Lowerer<'a> {
    /// New storage that holds `value`.
    pub fn declare(&mut self, value: Val<'a>, purpose: Purpose) -> Flow<Cell<'a>> {
        if let Val::Outer(path, index) = &value {
            return self.declare_outer(path, *index);
        }
        if let Val::Seq(Seq { item, len, fixed, access: Access::Fresh, .. }) = value {
            let length = if fixed { Length::Fixed(len) } else { Length::Var(self.draft.var(Prim::U64)) };
            if let Length::Var(var) = length {
                self.set(var, len)?;
            }
            return Ok(Cell::whole(Slot::Seq(length, item)));
        }
        let key = self.next_key();
        let cell = Cell::whole(self.slot_like(&value, key, purpose, false)?);
        self.write(&cell, value, Write::First)?;
        Ok(cell)
    }

    pub fn assign(&mut self, place: &Place<'a>, value: Val<'a>) -> Flow<()> {
        match place {
            Place::Cell(cell) if cell.access == Access::Writable => self.write(cell, value, Write::Again),
            _ => self.fail(NOT_MUTABLE),
        }
    }

    pub fn write(&mut self, cell: &Cell<'a>, value: Val<'a>, when: Write) -> Flow<()> {
        self.deeper(|this| this.write_by_shape(cell, value, when))
    }

    fn write_by_shape(&mut self, cell: &Cell<'a>, value: Val<'a>, when: Write) -> Flow<()> {
        match (&cell.slot, value) {
            (Slot::Lazy(lazy), value) => {
                let slot = self.fill(lazy, &value)?;
                self.write(&cell.part(&slot), value, when)
            }
            (Slot::Var(var), value) => {
                let number = self.number(value)?;
                self.set(*var, number)
            }
            (Slot::Array(array), value) => {
                let number = self.number(value)?;
                let index = cell.index.unwrap_or_else(|| self.draft.size(0));
                self.store(*array, index, number)
            }
            (Slot::Record(kind, slots), Val::Record(found, fields))
                if kind.is(&found) && slots.len() == fields.len() =>
            {
                slots.iter().zip(fields).try_for_each(|(slot, field)| self.write(&cell.part(slot), field, when))
            }
            (Slot::Variant(def, parts), Val::Variant(variant)) if def.is(&variant.def) => {
                self.write(&cell.part(&parts[0]), Val::Num(variant.tag), when)?;
                parts[1..].iter().zip(variant.payloads).try_for_each(|(slot, payload)| match payload {
                    Some(payload) => self.write(&cell.part(slot), payload, when),
                    None => self.clear(&cell.part(slot)),
                })
            }
            (Slot::Seq(length, item), value @ (Val::Seq(_) | Val::Outer(..))) => {
                let source = self.sequence(value)?;
                self.write_sequence(cell, *length, item, &source, when)
            }
            (Slot::Shared(inner), value) => {
                let value = self.referent(value)?;
                self.write(&cell.part(inner), value, when)
            }
            (Slot::Copied(inner), value) => self.write(&cell.part(inner), value, when),
            (Slot::View { like, bounds, key }, Val::Seq(seq)) => {
                let is_stand_in =
                    |array: crate::ir::Array| self.stand_ins.iter().any(|range| range.contains(&array.index()));
                // A copy that stands in for a reference is overwritten when its code runs again.
                if !like.item.is(&seq.item)
                    || seq.item.any_array(&is_stand_in)
                    || (like.access == Access::Frozen && seq.access != Access::Frozen)
                {
                    if like.access == Access::Writable {
                        return self.refuse(CHOSEN_AT_RUN_TIME);
                    }
                    self.hints.copied.insert(*key);
                }
                if like.fixed && !(seq.fixed && self.draft.found(seq.len) == self.draft.found(like.len)) {
                    self.hints.resized.insert(*key);
                }
                bounds
                    .iter()
                    .zip([seq.start, seq.len])
                    .try_for_each(|(slot, bound)| self.write(&cell.part(slot), Val::Num(bound), when))
            }
            (Slot::UniqueView(view), value @ Val::Unique(_)) => {
                let seq = self.sequence(value)?;
                self.write(&cell.part(view), Val::Seq(seq), when)
            }
            (Slot::Pointer { target, index, key }, Val::Unique(place)) => match (*place, index) {
                (Place::Cell(Cell { slot, index: Some(at), .. }), Some(index)) if slot.is(target) => {
                    self.write(&cell.part(index), Val::Num(at), when)
                }
                (Place::Cell(Cell { slot, .. }), None) if slot.is(target) => Ok(()),
                (Place::Cell(_), _) => {
                    self.hints.redirected.insert(*key);
                    Ok(())
                }
                _ => self.refuse(CHOSEN_AT_RUN_TIME),
            },
            (Slot::Choice(choice), Val::Unique(place)) => match &*place {
                Place::Cell(target) => self.point(choice, target),
                _ => self.refuse(CHOSEN_AT_RUN_TIME),
            },
            (Slot::Chosen(options), value) => self.write_chosen(options, value, when),
            (Slot::Function(slot, options), value) => {
                let tag = self.function_tag(value, options)?;
                self.write(&cell.part(slot), Val::Num(tag), when)
            }
            (Slot::Text, Val::Text(_)) => Ok(()),
            (Slot::Cursor(..), _) if when == Write::First => self.clear(cell),
            (Slot::Static(_), _) if when == Write::First => Ok(()),
            (Slot::Cursor(..) | Slot::Static(_), _) => self.refuse(CHOSEN_AT_RUN_TIME),
            (Slot::Record(..) | Slot::Variant(..) | Slot::Seq(..), value @ Val::Shared(_)) => {
                let value = self.referent(value)?;
                self.write(cell, value, when)
            }
            (_, value) => {
                let expected = self.view_cell(cell)?.describe();
                self.wrong_shape(&expected, &value)
            }
        }
    }

    fn write_sequence(
        &mut self,
        cell: &Cell<'a>,
        length: Length,
        item: &Rc<Slot<'a>>,
        source: &Seq<'a>,
        when: Write,
    ) -> Flow<()> {
        let index = cell.index.unwrap_or_else(|| self.draft.size(0));
        let mut items = Write::First;
        match length {
            Length::Fixed(len) => {
                self.require_length(source, len)?;
                items = if cell.index.is_some() { when } else { Write::First };
            }
            Length::Var(len) => self.set(len, source.len)?,
            Length::Pooled { lens, .. } if when == Write::Again => {
                let old = self.draft.load(lens, index);
                let outgrown = self.draft.test(CompareOp::Lt, old, source.len);
                self.when(outgrown, |this| this.allocate_row(length, item, index, source.len))?;
                self.store(lens, index, source.len)?;
            }
            Length::Pooled { .. } => self.allocate_row(length, item, index, source.len)?,
            Length::Ends(_) => return self.fail(NOT_MUTABLE),
        }
        if cell.index.is_none() {
            self.empty_pools(item)?;
            self.reserve(item, source.len);
        }
        let (start, len) = self.extent(length, index);
        let target = Seq { item: item.clone(), start, len, fixed: false, access: Access::Writable };
        self.copy_items(&target, source, items)
    }

    fn copy_items(&mut self, target: &Seq<'a>, source: &Seq<'a>, when: Write) -> Flow<()> {
        self.repeat(source.len, |this, index| {
            let to = this.item(target, index);
            let from = this.item(source, index);
            let value = this.view_cell(&from)?;
            this.write(&to, value, when)
        })
    }

    /// Makes a sequence fit an array type of length `len`.
    pub fn require_length(&mut self, seq: &Seq<'a>, len: Value) -> Flow<()> {
        if seq.fixed {
            return self.same_length(len, seq.len);
        }
        let holds = self.draft.test(CompareOp::Eq, len, seq.len);
        self.check(holds, Fault::Panic("this slice does not have the length of the array type".to_owned()));
        Ok(())
    }

    /// Gives the row at `index` a new place at the end of its pool.
    fn allocate_row(&mut self, length: Length, item: &Slot<'a>, index: Value, len: Value) -> Flow<()> {
        let Length::Pooled { starts, lens, used } = length else { return Ok(()) };
        let start = self.draft.get(used);
        let end = self.draft.op(BinaryOp::Add, start, len);
        self.reserve(item, end);
        self.store(starts, index, start)?;
        self.store(lens, index, len)?;
        self.set(used, end)
    }

    /// Makes room for `count` items in every array of a sequence's item.
    fn reserve(&mut self, item: &Slot<'a>, count: Value) {
        let arrays = match *item {
            Slot::Array(array) => vec![array],
            Slot::Seq(Length::Pooled { starts, lens, .. }, _) => vec![starts, lens],
            Slot::Seq(Length::Fixed(len), ref inner) => {
                let total = self.draft.op(BinaryOp::Mul, count, len);
                return self.reserve(inner, total);
            }
            _ => return item.parts().iter().for_each(|part| self.reserve(part, count)),
        };
        let site = self.site(Fault::ScratchLimit);
        self.draft.block.extend(arrays.into_iter().map(|array| Stmt::Reserve { array, len: count, site }));
    }

    /// Frees every row inside a sequence that is about to be filled afresh.
    fn empty_pools(&mut self, item: &Slot<'a>) -> Flow<()> {
        let Slot::Seq(length, inner) = item else {
            return item.parts().iter().try_for_each(|part| self.empty_pools(part));
        };
        if let Length::Pooled { used, .. } = *length {
            let zero = self.draft.size(0);
            self.set(used, zero)?;
            self.reserve(inner, zero);
        }
        self.empty_pools(inner)
    }

    /// Writes zeros, so that nothing is left over from an earlier run of this code.
    pub fn clear(&mut self, cell: &Cell<'a>) -> Flow<()> {
        let zero = self.draft.integer(0, Class::ANY);
        match &cell.slot {
            Slot::Var(_) | Slot::Array(_) => self.write(cell, Val::Num(zero), Write::First),
            Slot::Cursor(_, taken) => self.set(*taken, zero),
            Slot::Seq(length, item) => {
                match *length {
                    Length::Var(len) => self.set(len, zero)?,
                    Length::Pooled { starts, lens, .. } => {
                        [starts, lens].into_iter().try_for_each(|array| self.clear(&cell.part(&Slot::Array(array))))?;
                    }
                    Length::Fixed(_) | Length::Ends(_) => {}
                }
                let value = self.view_cell(cell)?;
                let seq = self.sequence(value)?;
                if cell.index.is_none() {
                    self.empty_pools(item)?;
                    self.reserve(item, seq.len);
                }
                self.repeat(seq.len, |this, index| {
                    let item = this.item(&seq, index);
                    this.clear(&item)
                })
            }
            slot => slot.parts().iter().try_for_each(|part| self.clear(&cell.part(part))),
        }
    }

    /// Storage for `len` items, which the caller then writes.
    pub fn new_sequence(&mut self, len: Value, fixed: bool) -> Flow<Seq<'a>> {
        let key = self.next_key();
        let item = Rc::new(self.lazy_slot(key, true)?);
        self.empty_pools(&item)?;
        self.reserve(&item, len);
        Ok(Seq { item, start: self.draft.size(0), len, fixed, access: Access::Fresh })
    }

    pub fn build_sequence(
        &mut self,
        len: Value,
        fixed: bool,
        make: impl FnOnce(&mut Self, Value) -> Flow<Val<'a>>,
    ) -> Flow<Seq<'a>> {
        let seq = self.new_sequence(len, fixed)?;
        self.repeat(len, |this, index| {
            let value = make(this, index)?;
            let item = this.item(&seq, index);
            this.write(&item, value, Write::First)
        })?;
        Ok(seq)
    }

    pub fn sequence_of(&mut self, items: Vec<Val<'a>>, fixed: bool) -> Flow<Val<'a>> {
        let len = self.draft.size(items.len());
        let seq = self.new_sequence(len, fixed)?;
        for (position, value) in items.into_iter().enumerate() {
            let cell =
                Cell { slot: Slot::clone(&seq.item), index: Some(self.draft.size(position)), access: Access::Writable };
            self.write(&cell, value, Write::First)?;
        }
        Ok(Val::Seq(seq))
    }

    /// The `Vec` that a `&mut` points to.
    fn growable(&mut self, vec: Val<'a>) -> Flow<(Cell<'a>, Length, Seq<'a>)> {
        let seq = self.sequence(vec.clone())?;
        if let Val::Unique(place) = vec
            && let Place::Cell(cell) = *place
            && let Some(&Slot::Seq(length @ (Length::Var(_) | Length::Pooled { .. }), _)) = cell.slot.filled()
        {
            return Ok((cell, length, seq));
        }
        self.fail("only a `Vec` can change its length")
    }

    pub fn push(&mut self, vec: Val<'a>, value: Val<'a>) -> Flow<()> {
        let (cell, length, old) = self.growable(vec.clone())?;
        let one = self.draft.size(1);
        let len = self.draft.op(BinaryOp::Add, old.len, one);
        match (length, cell.index) {
            (Length::Pooled { used, .. }, Some(index)) => {
                // The last row grows where it is; any other moves to the end of the pool.
                let end = self.draft.op(BinaryOp::Add, old.start, old.len);
                let top = self.draft.get(used);
                let is_last = self.draft.test(CompareOp::Eq, end, top);
                let is_buried = self.draft.test(CompareOp::Ne, end, top);
                self.when(is_last, |this| this.set(used, old.start))?;
                self.allocate_row(length, &old.item, index, len)?;
                let moved = self.sequence(vec.clone())?;
                self.when(is_buried, |this| this.copy_items(&moved, &old, Write::First))?;
            }
            _ => {
                self.reserve(&old.item, len);
                self.shorten(vec.clone(), len)?;
            }
        }
        let grown = self.sequence(vec)?;
        let last = self.item(&grown, old.len);
        self.write(&last, value, Write::First)
    }

    /// Sets the length of a `Vec` that already has room for it.
    pub fn shorten(&mut self, vec: Val<'a>, len: Value) -> Flow<()> {
        let (cell, length, _) = self.growable(vec)?;
        match length {
            Length::Var(var) => self.set(var, len),
            Length::Pooled { lens, .. } => self.write(&cell.part(&Slot::Array(lens)), Val::Num(len), Write::Again),
            Length::Fixed(_) | Length::Ends(_) => Ok(()),
        }
    }
}
