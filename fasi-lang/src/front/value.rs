//! What an expression evaluates to during translation: Rust's structure around IR scalars.

use super::calls::Func;
use super::outer::OuterPath;
use super::scope::Def;
use super::slots::Slot;
use crate::ir::Value;
use std::rc::Rc;

#[derive(Clone)]
pub enum Val<'a> {
    /// A number or a `bool`; also a shared reference to one.
    Num(Value),
    Record(Kind<'a>, Vec<Val<'a>>),
    Variant(Variant<'a>),
    Seq(Seq<'a>),
    /// `&T`. Nothing can change under it, so it holds the value as it was when borrowed.
    Shared(Box<Val<'a>>),
    /// `&mut T`.
    Unique(Box<Place<'a>>),
    Func(Rc<Func<'a>>),
    Iter(Rc<Iter<'a>>),
    /// Part of a constant outside the annotated item, with its position if it is in an array.
    Outer(Rc<OuterPath>, Option<Value>),
    /// A string literal, which only a panic message can use.
    Text(String),
}

/// What a record's fields belong to.
#[derive(Clone)]
pub enum Kind<'a> {
    Tuple,
    /// The fields are the two ends, with `()` for a missing one.
    Range {
        inclusive: bool,
    },
    Struct(Def<'a, syn::ItemStruct>),
}

/// A value of an enum.
#[derive(Clone)]
pub struct Variant<'a> {
    pub def: Def<'a, syn::ItemEnum>,
    /// The variant's position in the enum, a `u32`.
    pub tag: Value,
    /// The fields of each variant as a tuple, or `None` if it cannot be that variant.
    pub payloads: Vec<Option<Val<'a>>>,
}

/// A run of items in flat storage: an array, a `Vec` or a slice.
#[derive(Clone)]
pub struct Seq<'a> {
    pub item: Rc<Slot<'a>>,
    pub start: Value,
    pub len: Value,
    /// The length is part of the type, and so is known from the start of the kernel.
    pub fixed: bool,
    pub access: Access,
}

/// Who else may touch some storage, which decides whether reading it by value must copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Nobody: a variable may take the storage over.
    Fresh,
    /// Others read it, and nobody writes it.
    Frozen,
    /// It belongs to a variable that may change later.
    Borrowed,
    /// As `Borrowed`, and it may be written from here.
    Writable,
}

/// Something that can be read, borrowed or projected without copying it.
#[derive(Clone)]
pub enum Place<'a> {
    /// An immutable binding or part of one.
    Named(Val<'a>),
    /// The result of an expression.
    Temporary(Val<'a>),
    Cell(Cell<'a>),
}

/// Storage in IR variables or arrays.
#[derive(Clone)]
pub struct Cell<'a> {
    pub slot: Slot<'a>,
    /// The position, if the slot is the item of a sequence.
    pub index: Option<Value>,
    pub access: Access,
}

/// An iterator. The adaptors and consumers are in `prelude/`.
pub enum Iter<'a> {
    /// `at(i)` gives the item at any position below `len`.
    Counted {
        len: Value,
        at: Val<'a>,
        /// Getting an item runs none of the user's code, so skipping one is not observable.
        pure: bool,
        /// What `chunks_exact` leaves over.
        remainder: Option<Val<'a>>,
    },
    /// `run(emit)` calls `emit` on each item in turn.
    Pushed { run: Val<'a> },
}

impl<'a> Val<'a> {
    pub fn unit() -> Val<'a> {
        Val::tuple(Vec::new())
    }

    pub fn tuple(fields: Vec<Val<'a>>) -> Val<'a> {
        Val::Record(Kind::Tuple, fields)
    }

    pub fn func(func: Func<'a>) -> Val<'a> {
        Val::Func(Rc::new(func))
    }

    pub fn shared(self) -> Val<'a> {
        match self {
            Val::Num(_) | Val::Func(_) | Val::Outer(..) | Val::Text(_) => self,
            _ => Val::Shared(Box::new(self.frozen())),
        }
    }

    fn parts_mut(&mut self) -> Vec<&mut Val<'a>> {
        match self {
            Val::Record(_, fields) => fields.iter_mut().collect(),
            Val::Variant(variant) => variant.payloads.iter_mut().flatten().collect(),
            _ => Vec::new(),
        }
    }

    /// The sequences that it holds itself, rather than through a reference.
    pub fn sequences_mut(&mut self) -> Vec<&mut Seq<'a>> {
        match self {
            Val::Seq(seq) => vec![seq],
            _ => self.parts_mut().into_iter().flat_map(Val::sequences_mut).collect(),
        }
    }

    /// The value once it has a name, when its storage is no longer free to take.
    pub fn frozen(mut self) -> Val<'a> {
        for seq in self.sequences_mut() {
            seq.access = match seq.access {
                Access::Fresh | Access::Frozen => Access::Frozen,
                Access::Borrowed | Access::Writable => Access::Borrowed,
            };
        }
        self
    }

    /// Whether it is a `&mut`, or a tuple or struct with one in it.
    pub fn holds_unique(&self) -> bool {
        matches!(self, Val::Unique(_)) || matches!(self, Val::Record(_, fields) if fields.iter().any(Val::holds_unique))
    }

    /// The number of parts, nested ones included.
    pub fn weight(&self) -> usize {
        1 + match self {
            Val::Record(_, fields) => fields.iter().map(Val::weight).sum(),
            Val::Variant(variant) => variant.payloads.iter().flatten().map(Val::weight).sum(),
            Val::Shared(inner) => inner.weight(),
            _ => 0,
        }
    }

    /// What it is, for an error message.
    pub fn describe(&self) -> String {
        match self {
            Val::Num(_) => "a number".to_owned(),
            Val::Record(Kind::Tuple, fields) if fields.is_empty() => "`()`".to_owned(),
            Val::Record(Kind::Tuple, fields) => format!("a tuple of {}", fields.len()),
            Val::Record(Kind::Range { .. }, _) => "a range".to_owned(),
            Val::Record(Kind::Struct(def), _) => format!("`{}`", def.item.ident),
            Val::Variant(variant) => format!("`{}`", variant.def.item.ident),
            Val::Seq(_) => "an array, slice or Vec".to_owned(),
            Val::Shared(inner) => inner.describe(),
            Val::Unique(_) => "a `&mut`".to_owned(),
            Val::Func(_) => "a function".to_owned(),
            Val::Iter(_) => "an iterator".to_owned(),
            Val::Outer(..) => "a constant from outside the annotated item".to_owned(),
            Val::Text(_) => "a string".to_owned(),
        }
    }
}

impl Kind<'_> {
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Kind::Tuple, Kind::Tuple) => true,
            (Kind::Range { inclusive: a }, Kind::Range { inclusive: b }) => a == b,
            (Kind::Struct(a), Kind::Struct(b)) => a.is(b),
            _ => false,
        }
    }

    /// The position of a field among a record's `count`.
    pub fn position(&self, member: &syn::Member, count: usize) -> Option<usize> {
        match (self, member) {
            (Kind::Struct(def), _) => field_position(&def.item.fields, member),
            (Kind::Tuple, syn::Member::Unnamed(index)) => Some(index.index as usize).filter(|index| *index < count),
            (Kind::Range { .. }, syn::Member::Named(name)) => ["start", "end"].iter().position(|end| name == end),
            _ => None,
        }
    }
}

pub fn field_position(fields: &syn::Fields, member: &syn::Member) -> Option<usize> {
    fields.members().position(|known| match (&known, member) {
        (syn::Member::Named(a), syn::Member::Named(b)) => a == b,
        (syn::Member::Unnamed(a), syn::Member::Unnamed(b)) => a.index == b.index,
        _ => false,
    })
}

impl<'a> Cell<'a> {
    /// The whole of a variable's storage.
    pub fn whole(slot: Slot<'a>) -> Cell<'a> {
        Cell { slot, index: None, access: Access::Writable }
    }

    /// A part of this cell, at the same position.
    pub fn part(&self, slot: &Slot<'a>) -> Cell<'a> {
        Cell { slot: slot.clone(), index: self.index, access: self.access }
    }
}
