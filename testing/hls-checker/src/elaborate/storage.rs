//! Reads and writes variables and arrays.

use super::Elaborator;
use crate::circuit::{Access, Node, Op, Scalar};
use crate::finding::{At, Checked};
use std::collections::HashMap;

/// An array of structs is kept as a struct of arrays.
#[derive(Clone, Copy)]
pub enum Object {
    /// The fields of a union are one cell, seen as different types.
    Cell(usize, Scalar),
    Memory(usize),
    Record(usize),
}

/// An object, with the indices that have been applied to it so far.
#[derive(Clone)]
pub struct Place {
    pub object: Object,
    pub indices: Vec<Node>,
}

impl From<Object> for Place {
    fn from(object: Object) -> Place {
        Place { object, indices: Vec::new() }
    }
}

/// Where a variable came to be.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub name: &'a str,
    pub round: usize,
    pub path: Node,
}

/// A number in a register.
pub struct Cell<'a> {
    pub origin: Origin<'a>,
    pub value: Node,
    /// The round that `value` holds for, or `None` if it is `const` and holds for all.
    pub round: Option<usize>,
}

pub struct Array<'a> {
    pub origin: Origin<'a>,
    /// The elements that have been used, if it is partitioned into registers.
    pub cells: HashMap<u64, usize>,
}

/// The one walk of a loop that is not unrolled.
#[derive(Default)]
pub struct Round {
    pub id: usize,
    pub borrowed: Vec<Borrowed>,
}

/// A cell from outside a loop, as it was before the loop used it.
pub struct Borrowed {
    pub cell: usize,
    pub entry: Node,
    pub value: Node,
    pub round: usize,
}

impl<'a> Elaborator<'a, '_> {
    pub(super) fn new_cell(&mut self, origin: Origin<'a>, ty: Scalar) -> usize {
        self.cells.push(Cell { origin, value: self.graph.unknown(ty), round: Some(origin.round) });
        self.cells.len() - 1
    }

    /// An earlier pass may have changed a cell from outside the loop, so its value begins as unknown.
    pub(super) fn read_cell(&mut self, id: usize) -> Node {
        let cell = &mut self.cells[id];
        if let Some(round) = cell.round.filter(|round| *round != self.round.id) {
            let entry = self.graph.fresh(Op::Entry, self.graph[cell.value].ty, &[]);
            self.round.borrowed.push(Borrowed { cell: id, entry, value: cell.value, round });
            cell.value = entry;
            cell.round = Some(self.round.id);
        }
        cell.value
    }

    fn write_cell(&mut self, id: usize, value: Node, path: Node) {
        let old = self.read_cell(id);
        let origin = self.cells[id].origin;
        let is_certain = (path, self.round.id) == (origin.path, origin.round);
        self.cells[id].value = if is_certain { value } else { self.graph.select(path, value, old) };
    }

    /// The type of the number at a place, unless more than a number is there.
    pub(super) fn scalar_at(&self, place: &Place) -> Option<Scalar> {
        match place.object {
            Object::Cell(_, ty) => Some(ty),
            Object::Memory(id) if place.indices.len() == self.memories[id].extents.len() => {
                Some(self.memories[id].element)
            }
            _ => None,
        }
    }

    pub(super) fn read(&mut self, place: &Place, at: At) -> Checked<Node> {
        match (place.object, self.scalar_at(place)) {
            (Object::Cell(id, ty), _) => {
                let value = self.read_cell(id);
                Ok(if self.graph[value].ty == ty { value } else { self.graph.add(Op::Wiring, ty, &[value]) })
            }
            (Object::Memory(id), Some(_)) => Ok(self.load(id, &place.indices)),
            _ => at.unreadable("an array or a struct is used as a number"),
        }
    }

    /// Gives the value as it was converted.
    pub(super) fn write(&mut self, place: &Place, value: Node, at: At) -> Checked<Node> {
        let Some(ty) = self.scalar_at(place) else { return at.unreadable("an array or a struct is given a number") };
        let value = self.graph.convert(value, ty);
        match place.object {
            Object::Cell(id, _) => self.write_cell(id, value, self.path),
            Object::Memory(id) => self.store(id, &place.indices, value),
            Object::Record(_) => {}
        }
        Ok(value)
    }

    /// The registers that an access of a completely partitioned array may reach.
    fn registers_reached(&mut self, id: usize, indices: &[Node]) -> Vec<usize> {
        let banks = self.memories[id].banks_reached(indices.iter().map(|index| self.graph.value(*index)));
        let mut cell_of = |bank: u64| {
            self.arrays[id].cells.get(&bank).copied().unwrap_or_else(|| {
                let cell = self.new_cell(self.arrays[id].origin, self.memories[id].element);
                self.arrays[id].cells.insert(bank, cell);
                cell
            })
        };
        banks.into_iter().map(&mut cell_of).collect()
    }

    fn access(&self, id: usize, node: Node, indices: &[Node]) -> Access {
        let origin = self.arrays[id].origin;
        let crosses_passes = origin.round != self.round.id;
        Access { node, indices: indices.to_vec(), crosses_passes, is_certain: self.graph.value(self.path).is_some() }
    }

    fn load(&mut self, id: usize, indices: &[Node]) -> Node {
        let ty = self.memories[id].element;
        let first_new = self.graph.end();
        let mut is_overwritten = false;
        let node = if self.memories[id].is_registers() {
            let mut values: Vec<Node> =
                self.registers_reached(id, indices).iter().map(|cell| self.read_cell(*cell)).collect();
            if let [only] = values[..] {
                only
            } else {
                values.extend(indices);
                self.graph.add(Op::Wiring, ty, &values)
            }
        } else if let Some(pass) = &self.pass {
            let mut operands = indices.to_vec();
            for store in pass.stores.get(&id).into_iter().flatten() {
                if !store.indices.iter().zip(indices).any(|(a, b)| self.graph.differ(*a, *b)) {
                    operands.push(store.node);
                    is_overwritten |= store.is_certain && store.indices == indices;
                }
            }
            let node = self.graph.add(Op::Load { memory: id, pass: pass.first_node }, ty, &operands);
            if node < first_new {
                // The same element, with no store between, is read only once.
                return node;
            }
            node
        } else {
            self.graph.unknown(ty)
        };
        let mut access = self.access(id, node, indices);
        access.crosses_passes &= !is_overwritten;
        if let Some(pass) = &mut self.pass {
            pass.loads.entry(id).or_default().push(access);
        }
        node
    }

    fn store(&mut self, id: usize, indices: &[Node], value: Node) {
        if self.memories[id].is_registers() {
            let cells = self.registers_reached(id, indices);
            for &cell in &cells {
                let is_chosen = match cells.len() {
                    1 => self.path,
                    _ => self.graph.fresh(Op::Wiring, Scalar::Bool, &[indices, &[self.path]].concat()),
                };
                self.write_cell(cell, value, is_chosen);
            }
        }
        let node = self.graph.fresh(Op::Store, self.memories[id].element, &[indices, &[value, self.path]].concat());
        let access = self.access(id, node, indices);
        if let Some(pass) = &mut self.pass {
            pass.stores.entry(id).or_default().push(access);
        }
    }

    /// The fields of a struct, or the elements of an array.
    pub(super) fn parts(&mut self, place: &Place) -> Vec<Place> {
        match place.object {
            Object::Cell(..) => Vec::new(),
            Object::Record(id) => {
                self.records[id].iter().map(|(_, object)| Place { object: *object, ..place.clone() }).collect()
            }
            Object::Memory(id) => {
                let extent = self.memories[id].extents.get(place.indices.len()).copied().unwrap_or(0);
                let indices = (0..extent).map(|index| self.graph.constant(index.into(), Scalar::INT));
                indices.map(|index| Place { indices: [&place.indices[..], &[index]].concat(), ..*place }).collect()
            }
        }
    }

    pub(super) fn field(&self, place: Place, name: &str) -> Option<Place> {
        let Object::Record(id) = place.object else { return None };
        self.records[id].iter().find(|(own, _)| *own == name).map(|(_, object)| Place { object: *object, ..place })
    }

    pub(super) fn copy(&mut self, to: &Place, from: &Place, at: At) -> Checked<()> {
        if self.scalar_at(to).is_some() || self.scalar_at(from).is_some() {
            let value = self.read(from, at)?;
            return self.write(to, value, at).map(drop);
        }
        self.parts(to).iter().zip(&self.parts(from)).try_for_each(|(to, from)| self.copy(to, from, at))
    }
}
