//! Resolves types, and makes and initialises variables.

use super::Elaborator;
use super::expressions::Value;
use super::names::{Meaning, Type};
use super::storage::{Array, Object, Origin, Place};
use crate::circuit::{Memory, Scalar};
use crate::finding::{At, Checked, Rule};
use crate::syntax::{Expr, ExprKind, TypeName, Variable};

/// No loop is ever in this round, so what was made in it is always from outside.
const BEFORE_ALL_ROUNDS: usize = usize::MAX;

impl<'a> Elaborator<'a, '_> {
    pub(super) fn resolve(&mut self, name: &'a TypeName<'a>, at: At) -> Checked<Type<'a>> {
        match name {
            TypeName::Void => at.unreadable("nothing here can be `void`"),
            TypeName::Scalar(ty) => Ok(Type::Scalar(*ty)),
            TypeName::Named(name) => match self.names.get(name) {
                Some(Meaning::Type(ty)) => Ok(ty.clone()),
                _ => at.unreadable(format!("the type `{name}` is not known here")),
            },
            TypeName::Record { is_union, fields } => {
                let resolve =
                    |field: &'a Variable| Ok((field.name, self.resolve(&field.ty, at)?, self.extents(field)?));
                let fields: std::rc::Rc<[_]> = fields.iter().map(resolve).collect::<Checked<_>>()?;
                if *is_union
                    && !fields.iter().all(|(_, ty, extents)| matches!(ty, Type::Scalar(_)) && extents.is_empty())
                {
                    return at.unreadable("a union may hold only numbers");
                }
                Ok(Type::Record { is_union: *is_union, fields })
            }
        }
    }

    pub(super) fn extents(&mut self, variable: &'a Variable<'a>) -> Checked<Vec<u64>> {
        let extent_of = |extent: &'a Option<Expr>| {
            let Some(extent) = extent else {
                return Ok(variable.initial.as_ref().map_or(0, |list| list.operands.len() as u64));
            };
            let extent = self.number(extent)?;
            let length = self.graph.value(extent).and_then(|length| u64::try_from(length).ok());
            length.filter(|length| *length > 0).ok_or_else(|| {
                let message = format!("the length of `{}` is not a positive constant", variable.name);
                variable.at.finding(Rule::Unsynthesizable, message)
            })
        };
        variable.extents.iter().map(extent_of).collect()
    }

    /// A variable that lives from here to the end of its scope.
    pub(super) fn local(&mut self, name: &'a str, ty: &Type<'a>, extents: &[u64]) -> Place {
        self.instantiate(Origin { name, round: self.round.id, path: self.path }, name, ty, extents).into()
    }

    fn instantiate(&mut self, origin: Origin<'a>, full_name: &str, ty: &Type<'a>, extents: &[u64]) -> Object {
        match ty {
            Type::Scalar(ty) if extents.is_empty() => Object::Cell(self.new_cell(origin, *ty), *ty),
            Type::Scalar(ty) => {
                self.memories.push(Memory::new(full_name.to_owned(), *ty, extents.to_vec()));
                self.arrays.push(Array { origin, cells: Default::default() });
                Object::Memory(self.memories.len() - 1)
            }
            Type::Record { is_union, fields } => {
                let mut objects: Vec<(&str, Object)> = Vec::new();
                for (name, ty, inner) in fields.iter() {
                    let object = match (objects.first(), ty) {
                        (Some((_, Object::Cell(cell, _))), Type::Scalar(ty)) if *is_union => Object::Cell(*cell, *ty),
                        (Some((_, first)), _) if *is_union => *first,
                        _ => self.instantiate(origin, &format!("{full_name}.{name}"), ty, &[extents, inner].concat()),
                    };
                    objects.push((name, object));
                }
                self.records.push(objects);
                Object::Record(self.records.len() - 1)
            }
        }
    }

    pub(super) fn declare(&mut self, variable: &'a Variable<'a>) -> Checked<()> {
        let place = match (&variable.initial, self.statics.get(&std::ptr::from_ref(variable))) {
            (_, Some(place)) => place.clone(),
            (Some(referent), _) if variable.is_reference => self.place(referent)?,
            _ => self.create(variable)?,
        };
        self.names.declare(variable.name, Meaning::Variable(place));
        Ok(())
    }

    fn create(&mut self, variable: &'a Variable<'a>) -> Checked<Place> {
        let ty = self.resolve(&variable.ty, variable.at)?;
        let extents = self.extents(variable)?;
        let is_constant_number = variable.is_const && extents.is_empty() && matches!(ty, Type::Scalar(_));
        // A table is filled before the kernel starts, and what a static variable holds by now is not known.
        let outlives_call = variable.is_static || self.names.call_depth == 0;
        if outlives_call && !is_constant_number {
            let origin = Origin { name: variable.name, round: BEFORE_ALL_ROUNDS, path: self.path };
            let place = Place::from(self.instantiate(origin, variable.name, &ty, &extents));
            self.statics.insert(variable, place.clone());
            return Ok(place);
        }
        let place = self.local(variable.name, &ty, &extents);
        if let Some(initial) = &variable.initial {
            if !extents.is_empty() {
                self.partition_ahead(variable.name, &place);
            }
            if let Value::Number(value) = self.initialise(&place, initial)? {
                self.pin_latency(variable.name, value);
            }
        }
        if let (true, Object::Cell(cell, _)) = (is_constant_number, place.object) {
            self.cells[cell].round = None;
        }
        Ok(place)
    }

    /// Gives a place the value of an expression or of a list in braces.
    pub(super) fn initialise(&mut self, place: &Place, initial: &'a Expr<'a>) -> Checked<Value> {
        if let ExprKind::List = initial.kind {
            self.fill(place, &initial.operands, initial.at)?;
            return Ok(Value::Place(place.clone()));
        }
        let value = self.evaluate(initial)?;
        self.assign(place, value, initial.at)
    }

    fn fill(&mut self, place: &Place, items: &'a [Expr<'a>], at: At) -> Checked<()> {
        let parts = if self.scalar_at(place).is_some() { vec![place.clone()] } else { self.parts(place) };
        if items.len() > parts.len() {
            return at.unreadable("this list has too many items");
        }
        // Backwards, so that the first field of a union is the one that counts.
        for (index, part) in parts.iter().enumerate().rev() {
            match items.get(index) {
                Some(item) => _ = self.initialise(part, item)?,
                None if self.scalar_at(part).is_none() => self.fill(part, &[], at)?,
                None => {
                    let zero = self.graph.constant(0, Scalar::INT);
                    self.write(part, zero, at)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, place: &Place, value: Value, at: At) -> Checked<Value> {
        match value {
            Value::Place(from) if self.scalar_at(&from).is_none() => {
                self.copy(place, &from, at)?;
                Ok(Value::Place(place.clone()))
            }
            _ => {
                let number = self.as_number(value, at)?;
                self.write(place, number, at).map(Value::Number)
            }
        }
    }
}
