//! A `&mut` that points to one of several variables, and which one is chosen at run time.
//!
//! It is held as the number of its target. Each number behind it is then a [`Slot::Chosen`], so fields need no more code.

use super::infer::Prim;
use super::lower::{Flow, Lowerer};
use super::slots::{CHOSEN_AT_RUN_TIME, Slot};
use super::value::{Access, Cell, Place, Val};
use super::write::Write;
use crate::ir::{CompareOp, Expr, Value, Var};
use std::cell::RefCell;
use std::rc::Rc;

/// The storage of such a reference.
pub struct Choice<'a> {
    tag: Var,
    /// The position, for a target that is the item of a sequence.
    index: Var,
    /// Each slot that it has been pointed to, and whether that has a position.
    targets: RefCell<Vec<(Slot<'a>, bool)>>,
    /// Code that has used it does not know of targets that come later.
    is_used: std::cell::Cell<bool>,
}

/// Cells, each with the condition under which it is the one.
pub type Options<'a> = Vec<(Value, Cell<'a>)>;

/// One slot for whichever of these is chosen, if they hold only numbers, tuples and structs.
fn merged<'a>(options: Options<'a>) -> Option<Slot<'a>> {
    let all = |test: &dyn Fn(&Slot<'a>) -> bool| options.iter().all(|(_, cell)| cell.slot.filled().is_some_and(test));
    match options.first()?.1.slot.filled()? {
        Slot::Record(kind, fields)
            if all(&|slot| matches!(slot, Slot::Record(other, own) if other.is(kind) && own.len() == fields.len())) =>
        {
            let field = |position: usize| {
                let part = |(holds, cell): &(Value, Cell<'a>)| {
                    Some((*holds, cell.part(&cell.slot.filled()?.parts()[position])))
                };
                merged(options.iter().map(part).collect::<Option<_>>()?)
            };
            Some(Slot::Record(kind.clone(), (0..fields.len()).map(field).collect::<Option<_>>()?))
        }
        _ if all(&|slot| matches!(slot, Slot::Var(_) | Slot::Array(_))) => Some(Slot::Chosen(Rc::new(options))),
        _ => None,
    }
}

/// Undoes [`merged`].
pub fn options_of<'a>(slot: &Slot<'a>) -> Option<Options<'a>> {
    match slot {
        Slot::Chosen(options) => Some(options.to_vec()),
        Slot::Record(kind, fields) => {
            let fields = fields.iter().map(options_of).collect::<Option<Vec<_>>>()?;
            let whole = |(position, (holds, cell)): (usize, &(Value, Cell<'a>))| {
                let slots = fields.iter().map(|options| options[position].1.slot.clone());
                (*holds, cell.part(&Slot::Record(kind.clone(), slots.collect())))
            };
            Some(fields.first()?.iter().enumerate().map(whole).collect())
        }
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    pub fn choice_slot(&mut self) -> Slot<'a> {
        let (tag, index) = (self.draft.var(Prim::U32), self.draft.var(Prim::U64));
        Slot::Choice(Rc::new(Choice { tag, index, targets: RefCell::default(), is_used: false.into() }))
    }

    /// Makes the reference point to a cell.
    pub fn point(&mut self, choice: &Choice<'a>, cell: &Cell<'a>) -> Flow<()> {
        if let Some(options) = options_of(&cell.slot) {
            return options.iter().try_for_each(|(holds, cell)| self.when(*holds, |this| this.point(choice, cell)));
        }
        let mut targets = choice.targets.borrow_mut();
        let tag = targets.iter().position(|(slot, _)| slot.is(&cell.slot)).unwrap_or(targets.len());
        if tag == targets.len() {
            if choice.is_used.get() || merged(vec![(self.draft.truth(true), cell.clone())]).is_none() {
                return self.refuse(CHOSEN_AT_RUN_TIME);
            }
            targets.push((cell.slot.clone(), cell.index.is_some()));
        }
        let tag = self.draft.integer(tag as u32, Prim::U32);
        self.set(choice.tag, tag)?;
        cell.index.map_or(Ok(()), |index| self.set(choice.index, index))
    }

    /// The reference as it is now.
    pub fn view_choice(&mut self, choice: &Choice<'a>) -> Flow<Val<'a>> {
        choice.is_used.set(true);
        let (tag, index) = (self.draft.get(choice.tag), self.draft.get(choice.index));
        let option = |(position, (slot, has_index)): (usize, &(Slot<'a>, bool))| {
            let position = self.draft.integer(position as u32, Prim::U32);
            let cell = Cell { slot: slot.clone(), index: has_index.then_some(index), access: Access::Writable };
            (self.draft.test(CompareOp::Eq, tag, position), cell)
        };
        let options = choice.targets.borrow().iter().enumerate().map(option).collect();
        match merged(options) {
            Some(slot) => Ok(Val::Unique(Box::new(Place::Cell(Cell::whole(slot))))),
            None => self.fail("mismatched types: this `&mut` points to values of different types"),
        }
    }

    /// A load past the end gives zero, so every option can be read.
    pub fn view_chosen(&mut self, options: &Options<'a>) -> Flow<Value> {
        let mut chosen = None;
        for (holds, cell) in options {
            let number = self.view_cell(cell).and_then(|value| self.number(value))?;
            let other = chosen.unwrap_or(number);
            self.same_type(other, number)?;
            chosen = Some(self.draft.define(self.draft.ty(number), Expr::Select(*holds, number, other)));
        }
        Ok(chosen.expect("a choice has an option"))
    }

    pub fn write_chosen(&mut self, options: &Options<'a>, value: Val<'a>, when: Write) -> Flow<()> {
        let number = Val::Num(self.number(value)?);
        options.iter().try_for_each(|(holds, cell)| self.when(*holds, |this| this.write(cell, number.clone(), when)))
    }
}
