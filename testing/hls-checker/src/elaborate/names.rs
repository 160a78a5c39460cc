//! What each name in scope stands for.

use super::storage::Place;
use crate::circuit::Scalar;
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Clone)]
pub enum Type<'a> {
    Scalar(Scalar),
    /// Each field has a name, a type and extents.
    Record {
        is_union: bool,
        fields: Rc<[(&'a str, Type<'a>, Vec<u64>)]>,
    },
}

pub enum Meaning<'a> {
    Type(Type<'a>),
    Variable(Place),
}

#[derive(Default)]
pub struct Names<'a> {
    /// Innermost last, each with the depth of the call that declared it.
    meanings: HashMap<&'a str, Vec<(usize, Meaning<'a>)>>,
    declared: Vec<&'a str>,
    /// Zero at file scope.
    pub call_depth: usize,
}

impl<'a> Names<'a> {
    pub fn declare(&mut self, name: &'a str, meaning: Meaning<'a>) {
        self.meanings.entry(name).or_default().push((self.call_depth, meaning));
        self.declared.push(name);
    }

    /// A callee does not see its callers' names.
    pub fn get(&self, name: &str) -> Option<&Meaning<'a>> {
        let visible = self.meanings.get(name)?.iter().rfind(|(depth, _)| [self.call_depth, 0].contains(depth));
        visible.map(|(_, meaning)| meaning)
    }

    pub fn variable(&self, name: &str) -> Option<Place> {
        if let Some(Meaning::Variable(place)) = self.get(name) { Some(place.clone()) } else { None }
    }

    /// Gives the mark that [`Names::close_scope`] needs.
    pub fn open_scope(&self) -> usize {
        self.declared.len()
    }

    pub fn close_scope(&mut self, mark: usize) {
        for name in self.declared.drain(mark..) {
            self.meanings.get_mut(name).and_then(Vec::pop);
        }
    }
}
