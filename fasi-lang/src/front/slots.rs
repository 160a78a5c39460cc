//! How a value that can change is laid out in IR variables and arrays.
//!
//! A sequence keeps each number of its item in an array of its own, so `[(f64, u32); 3]` is two
//! arrays. Rust can infer the item of `Vec::new()` or `None` from later code, which we have not
//! seen yet. Such a slot starts out [`Slot::Lazy`]; the first write notes its shape as a hint, and
//! the whole translation runs again with the hints until it learns no more.

use super::choices::{self, Choice};
use super::function_values::Options;
use super::infer::{Class, Inference, Prim, Ty};
use super::lower::{Flow, Key, Lowerer};
use super::outer::OuterPath;
use super::scope::Def;
use super::value::{Access, Iter, Kind, Place, Seq, Val};
use crate::ir::{Array, Value, Var};
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

#[derive(Clone)]
pub enum Slot<'a> {
    Var(Var),
    /// A number inside a sequence.
    Array(Array),
    Record(Kind<'a>, Rc<[Slot<'a>]>),
    /// The tag, then a payload for each variant.
    Variant(Def<'a, syn::ItemEnum>, Rc<[Slot<'a>]>),
    Seq(Length, Rc<Slot<'a>>),
    Lazy(Rc<Lazy<'a>>),
    Shared(Rc<Slot<'a>>),
    /// A borrowed sequence that always lies in the storage of `like`, held as start and length.
    View {
        like: Rc<Seq<'a>>,
        bounds: Rc<[Slot<'a>; 2]>,
        key: Key,
    },
    /// A shared sequence that may lie anywhere, held as a copy.
    Copied(Rc<Slot<'a>>),
    /// `&mut [T]`, as a view.
    UniqueView(Rc<Slot<'a>>),
    /// `&mut T` into one slot, held as its position.
    Pointer {
        target: Rc<Slot<'a>>,
        index: Option<Rc<Slot<'a>>>,
        key: Key,
    },
    /// `&mut T` into one of several slots.
    Choice(Rc<Choice<'a>>),
    /// A number behind such a reference.
    Chosen(Rc<choices::Options<'a>>),
    /// A counted iterator, and how many items have been taken from it.
    Cursor(Rc<Iter<'a>>, Var),
    /// One of several functions that capture nothing, held as a number.
    Function(Rc<Slot<'a>>, Rc<Options>),
    /// A string, whose content is not kept.
    Text,
    /// A closure or the like, which exists only during translation and cannot be replaced.
    Static(Rc<Val<'a>>),
    Outer(Rc<OuterPath>),
}

/// Where the length of a sequence is kept.
#[derive(Clone, Copy)]
pub enum Length {
    /// In its type.
    Fixed(Value),
    /// A `Vec` that is not inside another sequence.
    Var(Var),
    /// A `Vec` inside another sequence. Rows are laid one after another, up to `used`.
    Pooled { starts: Array, lens: Array, used: Var },
    /// Rows of the caller's data, by the position at which each ends.
    Ends(Array),
}

pub struct Lazy<'a> {
    key: Key,
    in_sequence: bool,
    /// It is behind a `&`.
    borrowed: bool,
    pub slot: OnceCell<Slot<'a>>,
}

/// A layout that refers to no storage, and so stays valid when translation starts again.
#[derive(Clone)]
pub enum Shape<'a> {
    Num,
    Record(Kind<'a>, Vec<Shape<'a>>),
    Variant { def: Def<'a, syn::ItemEnum>, borrowed: bool },
    Seq { fixed: bool },
    Shared(Box<Shape<'a>>),
    Copied,
    Function,
    Text,
}

/// What earlier attempts at translation have learnt.
#[derive(Default)]
pub struct Hints<'a> {
    shapes: HashMap<Key, Shape<'a>>,
    /// Views that turned out to point into more than one array.
    pub copied: HashSet<Key>,
    /// Views that began as a whole array and turned out to take other lengths.
    pub resized: HashSet<Key>,
    /// Pointers that turned out to have more than one target.
    pub redirected: HashSet<Key>,
    /// Outer constants that start a variable and turned out to be arrays.
    pub outer_sequences: HashSet<String>,
    /// The types of the numbers in each lazy slot, which may be read before they are written.
    classes: HashMap<Key, Vec<Class>>,
    /// The same for this attempt, still being inferred.
    types: Vec<(Key, Vec<Ty>)>,
}

impl Hints<'_> {
    /// Keeps what an attempt inferred, and returns whether any of it is new.
    pub fn learn_types(&mut self, inference: &Inference) -> bool {
        let mut learnt = false;
        for (key, types) in self.types.drain(..) {
            let classes: Vec<_> = types.into_iter().map(|ty| inference.class(ty)).collect();
            learnt |= self.classes.insert(key, classes.clone()) != Some(classes);
        }
        learnt
    }

    /// How much is known of shapes. Code that was translated with less may be wrong.
    pub fn count(&self) -> usize {
        self.shapes.len() + self.copied.len() + self.resized.len() + self.redirected.len() + self.outer_sequences.len()
    }
}

/// Why a value is being given a slot.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A `let mut`, which stays inside the scope of its first value.
    Variable,
    /// The result of branches, which outlives them.
    Merge,
}

pub const CHOSEN_AT_RUN_TIME: &str = "closures that capture variables, iterators, and `&mut` references to different arrays, `Vec`s or enums \
    cannot be chosen at run time, nor can any of them or another `&mut` be collected, or replaced once it has been used; branch around the code that uses them, or keep an index instead";

impl<'a> Slot<'a> {
    /// The slot behind any lazy ones, or `None` if nothing has been written to it.
    pub fn filled(&self) -> Option<&Slot<'a>> {
        match self {
            Slot::Lazy(lazy) => lazy.slot.get(),
            _ => Some(self),
        }
    }

    /// Whether both are the same storage.
    pub fn is(&self, other: &Slot<'a>) -> bool {
        match (self.filled().unwrap_or(self), other.filled().unwrap_or(other)) {
            (Slot::Var(a), Slot::Var(b)) => a == b,
            (Slot::Array(a), Slot::Array(b)) => a == b,
            (Slot::Record(_, a), Slot::Record(_, b)) | (Slot::Variant(_, a), Slot::Variant(_, b)) => Rc::ptr_eq(a, b),
            (Slot::Seq(_, a), Slot::Seq(_, b)) | (Slot::Shared(a), Slot::Shared(b)) => Rc::ptr_eq(a, b),
            (Slot::Copied(a), Slot::Copied(b))
            | (Slot::UniqueView(a), Slot::UniqueView(b))
            | (Slot::Function(a, _), Slot::Function(b, _)) => Rc::ptr_eq(a, b),
            (Slot::Pointer { target: a, .. }, Slot::Pointer { target: b, .. }) => Rc::ptr_eq(a, b),
            (Slot::Choice(a), Slot::Choice(b)) => Rc::ptr_eq(a, b),
            (Slot::Chosen(a), Slot::Chosen(b)) => Rc::ptr_eq(a, b),
            (Slot::Cursor(_, a), Slot::Cursor(_, b)) => a == b,
            (Slot::Static(a), Slot::Static(b)) => Rc::ptr_eq(a, b),
            (Slot::Text, Slot::Text) => true,
            (Slot::Lazy(a), Slot::Lazy(b)) => Rc::ptr_eq(a, b),
            (Slot::Outer(a), Slot::Outer(b)) => a.name() == b.name(),
            _ => false,
        }
    }

    /// The slots directly inside it that share its position.
    pub fn parts(&self) -> &[Slot<'a>] {
        match self {
            Slot::Record(_, parts) | Slot::Variant(_, parts) => parts,
            Slot::Shared(inner) | Slot::Copied(inner) | Slot::Function(inner, _) => std::slice::from_ref(inner),
            Slot::Lazy(lazy) => lazy.slot.get().map_or(&[], std::slice::from_ref),
            _ => &[],
        }
    }

    /// Whether `test` holds for any array of numbers in it.
    pub fn any_array(&self, test: &impl Fn(Array) -> bool) -> bool {
        match self {
            Slot::Array(array) => test(*array),
            Slot::Seq(_, item) => item.any_array(test),
            _ => self.parts().iter().any(|part| part.any_array(test)),
        }
    }
}

impl<'a> Lowerer<'a> {
    pub fn lazy_slot(&mut self, key: Key, in_sequence: bool) -> Flow<Slot<'a>> {
        self.lazy(key, in_sequence, false)
    }

    fn lazy(&mut self, key: Key, in_sequence: bool, borrowed: bool) -> Flow<Slot<'a>> {
        let lazy = Rc::new(Lazy { key, in_sequence, borrowed, slot: OnceCell::new() });
        if let Some(shape) = self.hints.shapes.get(&key).cloned() {
            self.lay_out(&lazy, &shape)?;
        }
        Ok(Slot::Lazy(lazy))
    }

    /// The lazy slot's content, laid out for `value` if this is the first write.
    pub fn fill(&mut self, lazy: &Lazy<'a>, value: &Val<'a>) -> Flow<Slot<'a>> {
        if let Some(slot) = lazy.slot.get() {
            return Ok(slot.clone());
        }
        let shape = self.shape_of(value, lazy.borrowed)?;
        self.hints.shapes.insert(lazy.key, shape.clone());
        self.lay_out(lazy, &shape)
    }

    fn lay_out(&mut self, lazy: &Lazy<'a>, shape: &Shape<'a>) -> Flow<Slot<'a>> {
        let slot = self.slot_of_shape(shape, lazy.key, lazy.in_sequence)?;
        let types = self.number_types(&slot);
        for (ty, class) in types.iter().zip(self.hints.classes.get(&lazy.key).cloned().unwrap_or_default()) {
            let known = self.draft.types.fresh(class);
            self.unify(known, *ty)?;
        }
        self.hints.types.push((lazy.key, types));
        Ok(lazy.slot.get_or_init(|| slot).clone())
    }

    /// The types of a slot's numbers, leaving out those of lazy slots inside it.
    fn number_types(&self, slot: &Slot<'a>) -> Vec<Ty> {
        match slot {
            Slot::Var(var) => vec![self.draft.var_types[var.index()]],
            Slot::Array(array) => vec![self.draft.array_types[array.index()]],
            Slot::Lazy(_) => Vec::new(),
            _ => slot.parts().iter().flat_map(|part| self.number_types(part)).collect(),
        }
    }

    fn shape_of(&self, value: &Val<'a>, borrowed: bool) -> Flow<Shape<'a>> {
        Ok(match value {
            Val::Num(_) | Val::Outer(..) => Shape::Num,
            Val::Record(kind, fields) => Shape::Record(
                kind.clone(),
                fields.iter().map(|field| self.shape_of(field, borrowed)).collect::<Flow<_>>()?,
            ),
            Val::Variant(variant) => Shape::Variant { def: variant.def.clone(), borrowed },
            Val::Seq(_) if borrowed => Shape::Copied,
            Val::Seq(seq) => Shape::Seq { fixed: seq.fixed },
            Val::Shared(inner) => Shape::Shared(Box::new(self.shape_of(inner, true)?)),
            Val::Text(_) => Shape::Text,
            Val::Func(func) if func.captures_nothing() => Shape::Function,
            Val::Unique(_) | Val::Func(_) | Val::Iter(_) => return self.refuse(CHOSEN_AT_RUN_TIME),
        })
    }

    fn number_slot(&mut self, class: Class, in_sequence: bool) -> Slot<'a> {
        if in_sequence { Slot::Array(self.draft.scratch(class)) } else { Slot::Var(self.draft.var(class)) }
    }

    pub fn slot_of_shape(&mut self, shape: &Shape<'a>, key: Key, in_sequence: bool) -> Flow<Slot<'a>> {
        self.deeper(|this| {
            Ok(match shape {
                Shape::Text => Slot::Text,
                Shape::Function => {
                    Slot::Function(Rc::new(this.number_slot(Prim::U64.into(), in_sequence)), Rc::default())
                }
                Shape::Num => this.number_slot(Class::ANY, in_sequence),
                Shape::Record(kind, fields) => {
                    let slots = fields
                        .iter()
                        .enumerate()
                        .map(|(position, field)| this.slot_of_shape(field, key.child(position), in_sequence));
                    Slot::Record(kind.clone(), slots.collect::<Flow<_>>()?)
                }
                Shape::Variant { def, borrowed } => {
                    let mut parts = vec![this.number_slot(Prim::U32.into(), in_sequence)];
                    for (position, variant) in def.item.variants.iter().enumerate() {
                        let unit = Slot::Record(Kind::Tuple, Rc::new([]));
                        parts.push(if variant.fields.is_empty() {
                            unit
                        } else {
                            this.lazy(key.child(position), in_sequence, *borrowed)?
                        });
                    }
                    Slot::Variant(def.clone(), parts.into())
                }
                Shape::Seq { fixed } => {
                    let draft = &mut this.draft;
                    let length = match (fixed, in_sequence) {
                        (true, _) => Length::Fixed(draft.open_length(None)),
                        (false, false) => Length::Var(draft.var(Prim::U64)),
                        (false, true) => Length::Pooled {
                            starts: draft.scratch(Prim::U64),
                            lens: draft.scratch(Prim::U64),
                            used: draft.var(Prim::U64),
                        },
                    };
                    Slot::Seq(length, Rc::new(this.lazy_slot(key.child(0), true)?))
                }
                Shape::Shared(inner) => Slot::Shared(Rc::new(this.slot_of_shape(inner, key, in_sequence)?)),
                Shape::Copied => {
                    Slot::Copied(Rc::new(this.slot_of_shape(&Shape::Seq { fixed: false }, key, in_sequence)?))
                }
            })
        })
    }

    /// Storage for values like this one. Unlike a shape, it can point into existing storage.
    pub fn slot_like(&mut self, value: &Val<'a>, key: Key, purpose: Purpose, borrowed: bool) -> Flow<Slot<'a>> {
        let size_slot = |this: &mut Self| this.number_slot(Prim::U64.into(), false);
        let view = |this: &mut Self, seq: &Seq<'a>| Slot::View {
            like: Rc::new(seq.clone()),
            bounds: Rc::new([size_slot(this), size_slot(this)]),
            key,
        };
        Ok(match value {
            Val::Record(kind, fields) => {
                let slots = fields
                    .iter()
                    .enumerate()
                    .map(|(position, field)| self.slot_like(field, key.child(position), purpose, borrowed));
                Slot::Record(kind.clone(), slots.collect::<Flow<_>>()?)
            }
            Val::Shared(inner) => Slot::Shared(Rc::new(self.slot_like(inner, key, purpose, true)?)),
            Val::Seq(seq) if borrowed && !self.hints.copied.contains(&key) => view(self, seq),
            Val::Unique(place) => match &**place {
                Place::Cell(cell)
                    if self.hints.redirected.contains(&key) || choices::options_of(&cell.slot).is_some() =>
                {
                    self.choice_slot()
                }
                Place::Cell(cell) => Slot::Pointer {
                    target: Rc::new(cell.slot.clone()),
                    index: cell.index.map(|_| Rc::new(size_slot(self))),
                    key,
                },
                Place::Named(Val::Seq(seq)) if seq.access == Access::Writable => {
                    Slot::UniqueView(Rc::new(view(self, seq)))
                }
                _ => return self.refuse(CHOSEN_AT_RUN_TIME),
            },
            Val::Iter(iter) if purpose == Purpose::Variable && matches!(**iter, Iter::Counted { .. }) => {
                Slot::Cursor(iter.clone(), self.draft.var(Prim::U64))
            }
            Val::Func(func) if purpose == Purpose::Variable && !func.captures_nothing() => {
                Slot::Static(Rc::new(value.clone()))
            }
            Val::Iter(_) if purpose == Purpose::Variable => Slot::Static(Rc::new(value.clone())),
            _ => {
                let shape = self.shape_of(value, borrowed)?;
                self.slot_of_shape(&shape, key, false)?
            }
        })
    }
}
