//! Expressions: sends each kind to its translation, and builds tuples, structs and arrays.

use super::impls::{Lookup, Owner};
use super::infer::{Class, Prim};
use super::limits;
use super::lower::{Flow, Lowerer};
use super::paths::{Resolved, names, spelling};
use super::read::Through;
use super::scope::{Def, Entry, Env, Namespace};
use super::slots::Slot;
use super::types::Spec;
use super::value::{Cell, Kind, Place, Val, Variant, field_position};
use crate::ir::{BinaryOp, CompareOp, Value};
use proc_macro2::Span;
use syn::Expr;
use syn::spanned::Spanned;

/// The token to blame for an expression. Asking `syn` for a whole span would print it all again.
pub fn anchor(expr: &Expr) -> Span {
    match expr {
        Expr::Array(array) => array.bracket_token.span.join(),
        Expr::Assign(assign) => assign.eq_token.span,
        Expr::Binary(binary) => binary.op.span(),
        Expr::Block(block) => block.block.brace_token.span.open(),
        Expr::Call(call) => anchor(&call.func),
        Expr::Cast(cast) => cast.as_token.span,
        Expr::Closure(closure) => closure.inputs_begin.span,
        Expr::Field(field) => field.member.span(),
        Expr::ForLoop(repeat) => repeat.for_token.span,
        Expr::Group(group) => group.group_token.span,
        Expr::If(branch) => branch.if_token.span,
        Expr::Index(index) => index.bracket_token.span.join(),
        Expr::Loop(repeat) => repeat.loop_token.span,
        Expr::Macro(call) => call.mac.path.span(),
        Expr::Match(branch) => branch.match_token.span,
        Expr::MethodCall(call) => call.method.span(),
        Expr::Paren(paren) => paren.paren_token.span.join(),
        Expr::Reference(reference) => reference.and_token.span,
        Expr::Return(leave) => leave.return_token.span,
        Expr::Struct(record) => record.path.span(),
        Expr::Try(attempt) => attempt.question_token.span,
        Expr::Tuple(tuple) => tuple.paren_token.span.join(),
        Expr::Unary(unary) => unary.op.span(),
        Expr::While(repeat) => repeat.while_token.span,
        _ => expr.span(),
    }
}

/// The struct that a place holds, if it holds one.
fn struct_in<'a>(place: &Place<'a>) -> Option<Def<'a, syn::ItemStruct>> {
    let kind = match place {
        Place::Named(Val::Record(kind, _)) | Place::Temporary(Val::Record(kind, _)) => kind,
        Place::Cell(cell) => match cell.slot.filled()? {
            Slot::Record(kind, _) => kind,
            _ => return None,
        },
        _ => return None,
    };
    if let Kind::Struct(def) = kind { Some(def.clone()) } else { None }
}

impl<'a> Lowerer<'a> {
    pub fn value(&mut self, expr: &'a Expr, env: &Env<'a>) -> Flow<Val<'a>> {
        self.at(
            expr,
            || anchor(expr),
            env,
            |this| {
                let place = this.projection(expr, env)?;
                let value = this.read(&place)?;
                if env.is_library() || matches!(place, Place::Temporary(_)) {
                    Ok(value)
                } else {
                    this.copy_closure(value)
                }
            },
        )
    }

    /// An expression that may be borrowed, assigned or projected rather than read.
    pub fn place(&mut self, expr: &'a Expr, env: &Env<'a>) -> Flow<Place<'a>> {
        self.at(expr, || anchor(expr), env, |this| this.projection(expr, env))
    }

    pub fn values(&mut self, exprs: impl IntoIterator<Item = &'a Expr>, env: &Env<'a>) -> Flow<Vec<Val<'a>>> {
        exprs.into_iter().map(|expr| self.value(expr, env)).collect()
    }

    pub fn number_of(&mut self, expr: &'a Expr, env: &Env<'a>) -> Flow<Value> {
        let value = self.value(expr, env)?;
        self.number(value)
    }

    fn projection(&mut self, expr: &'a Expr, env: &Env<'a>) -> Flow<Place<'a>> {
        match expr {
            Expr::Path(path) => self.path(path, env),
            Expr::Paren(inner) => self.place(&inner.expr, env),
            Expr::Group(inner) => self.place(&inner.expr, env),
            Expr::Field(field) => self.field_expression(field, env),
            Expr::Index(index) => self.index_expression(index, env),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => self.dereference(expr, env),
            _ => self.computation(expr, env).map(Place::Temporary),
        }
    }

    /// Kept apart from the arms' own work, since every level of nesting has this on the stack.
    fn computation(&mut self, expr: &'a Expr, env: &Env<'a>) -> Flow<Val<'a>> {
        match expr {
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Unary(unary) => self.unary_expression(unary, env),
            Expr::Binary(binary) => self.binary_expression(binary, env),
            Expr::Cast(cast) => self.cast_expression(cast, env),
            Expr::Assign(assign) => self.assignment(assign, env),
            Expr::Reference(reference) => self.reference(reference, env),
            Expr::Call(call) => self.call_expression(call, &Spec::Any, env),
            Expr::MethodCall(call) => self.method_expression(call, &Spec::Any, env),
            Expr::Closure(closure) => self.closure(closure, env),
            Expr::Macro(call) => self.macro_call(&call.mac, env),
            Expr::Block(block) => self.block_expression(block, env),
            Expr::If(branch) => self.if_expression(branch, env),
            Expr::Match(branch) => self.match_expression(branch, env),
            Expr::ForLoop(repeat) => self.for_loop(repeat, env),
            Expr::While(repeat) => self.open_loop(repeat.label.as_ref(), Some(&repeat.cond), &repeat.body, env),
            Expr::Loop(repeat) => self.open_loop(repeat.label.as_ref(), None, &repeat.body, env),
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => self.jump(expr, env),
            Expr::Try(attempt) => self.try_expression(attempt, env),
            _ => self.construction(expr, env),
        }
    }

    fn construction(&mut self, expr: &'a Expr, env: &Env<'a>) -> Flow<Val<'a>> {
        match expr {
            Expr::Tuple(tuple) => self.values(&tuple.elems, env).and_then(|fields| self.record(Kind::Tuple, fields)),
            Expr::Array(array) => self.values(&array.elems, env).and_then(|items| self.sequence_of(items, true)),
            Expr::Repeat(repeat) => {
                let item = self.value(&repeat.expr, env)?;
                let len = self.array_length(&repeat.len, env)?;
                self.build_sequence(len, true, |_, _| Ok(item)).map(Val::Seq)
            }
            Expr::Range(range) => self.range(range, env),
            Expr::Struct(record) => self.struct_expression(record, env),
            Expr::Const(block) => self.block(&block.block, &env.with(Entry::Barrier)),
            Expr::Unsafe(block) => self.block(&block.block, env),
            _ => self.refuse(
                "this kind of expression is not supported; keep to arithmetic, loops, branches and helper functions",
            ),
        }
    }

    fn dereference(&mut self, expr: &'a Expr, env: &Env<'a>) -> Flow<Place<'a>> {
        let place = self.place(expr, env)?;
        Ok(match (self.follow(&place)?, place) {
            (Some((inner, _)), _) => inner,
            // A shared reference to a number is the number itself.
            (None, place) => Place::Named(self.view(&place)?.frozen()),
        })
    }

    fn reference(&mut self, reference: &'a syn::ExprReference, env: &Env<'a>) -> Flow<Val<'a>> {
        let place = self.place(&reference.expr, env)?;
        self.borrow(place, if reference.mutability.is_some() { Through::Unique } else { Through::Shared })
    }

    fn field_expression(&mut self, field: &'a syn::ExprField, env: &Env<'a>) -> Flow<Place<'a>> {
        let base = self.place(&field.base, env)?;
        let (base, _) = self.follow_all(base, Through::Value)?;
        let Some(def) = struct_in(&base) else { return self.field(base, &field.member) };
        let Some(position) = field_position(&def.item.fields, &field.member) else {
            return match super::crates::element_named(&def, &field.member) {
                Some(element) => {
                    let mut index: Vec<_> = element.into_iter().map(|index| Val::Num(self.draft.size(index))).collect();
                    self.user_index(base, if index.len() == 1 { index.remove(0) } else { Val::tuple(index) })
                }
                None => self.field(base, &field.member),
            };
        };
        let place = self.field(base, &field.member)?;
        if let Place::Named(Val::Text(_)) | Place::Temporary(Val::Text(_)) | Place::Cell(Cell { slot: Slot::Text, .. }) =
            place
            && !self.each_field_spec(&Spec::Struct(def, [].into()), 0)?.swap_remove(position)?.may_be_data()
        {
            return self.refuse("data cannot hold this field's type, so it cannot be read; use numbers, fieldless enums, tuples, structs, arrays and `Vec`s");
        }
        Ok(place)
    }

    fn index_expression(&mut self, index: &'a syn::ExprIndex, env: &Env<'a>) -> Flow<Place<'a>> {
        let base = self.place(&index.expr, env)?;
        let position = self.value(&index.index, env)?;
        let (base, _) = self.follow_all(base, Through::Value)?;
        let whole = self.view(&base)?;
        if let Val::Record(Kind::Struct(_), _) = whole {
            return self.user_index(base, position);
        }
        let mut seq = self.sequence(whole)?;
        if let Place::Temporary(Val::Seq(_)) = base {
            seq = self.sequence(Val::Seq(seq).frozen())?;
        }
        let Val::Record(Kind::Range { inclusive }, ends) = position else {
            let position = self.position(position)?;
            self.check_index(CompareOp::Lt, position, seq.len);
            return Ok(Place::Cell(self.item(&seq, position)));
        };
        let [from, to] = self.range_ends(&ends, inclusive, seq.len)?;
        self.check_index(CompareOp::Le, to, seq.len);
        self.check_index(CompareOp::Le, from, to);
        Ok(self.slice(&seq, from, to))
    }

    /// Where a range of a sequence of `len` begins and ends, the end not included.
    pub fn range_ends(&mut self, ends: &[Val<'a>], inclusive: bool, len: Value) -> Flow<[Value; 2]> {
        let [from, to] =
            [&ends[0], &ends[1]].map(|end| matches!(end, Val::Num(_)).then(|| self.position(end.clone())).transpose());
        let from = from?.unwrap_or_else(|| self.draft.size(0));
        let mut to = to?.unwrap_or(len);
        if inclusive {
            // Adding one to `usize::MAX` would wrap round to an end that is in range.
            let one = self.draft.size(1);
            let within = self.draft.test(CompareOp::Lt, to, len);
            let last = self.draft.define(self.draft.ty(to), crate::ir::Expr::Select(within, to, len));
            to = self.draft.op(BinaryOp::Add, last, one);
        }
        Ok([from, to])
    }

    /// `Index`, or `IndexMut` where the struct has it and may be changed.
    fn user_index(&mut self, base: Place<'a>, position: Val<'a>) -> Flow<Place<'a>> {
        let owner = Owner::of_value(&self.view(&base)?);
        let writable = matches!(&base, Place::Cell(cell) if cell.access == super::value::Access::Writable);
        let mutable = writable && self.provider(&owner, "index_mut")?.is_some();
        let element = self.call_method(
            base,
            Through::Value,
            if mutable { "index_mut" } else { "index" },
            &Lookup::default(),
            vec![position],
        )?;
        Ok(self.follow_all(Place::Named(element), Through::Value)?.0)
    }

    pub fn position(&mut self, value: Val<'a>) -> Flow<Value> {
        let number = self.number(value)?;
        self.require(number, Prim::U64)
    }

    fn range(&mut self, range: &'a syn::ExprRange, env: &Env<'a>) -> Flow<Val<'a>> {
        let [start, end] =
            [&range.start, &range.end].map(|end| end.as_deref().map(|end| self.number_of(end, env)).transpose());
        let start = start?;
        let end = end?;
        if let (Some(start), Some(end)) = (start, end) {
            self.same_type(start, end)?;
            self.require(start, Class::NUMBER)?;
        }
        let kind = Kind::Range { inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)) };
        Ok(Val::Record(kind, [start, end].map(|end| end.map_or_else(Val::unit, Val::Num)).into()))
    }

    pub fn record(&mut self, kind: Kind<'a>, fields: Vec<Val<'a>>) -> Flow<Val<'a>> {
        let record = Val::Record(kind, fields);
        if let Val::Record(Kind::Struct(def), _) = &record
            && !def.env.is_library()
        {
            self.refuse_implicit_calls(&Owner::of_value(&record))?;
        }
        if record.weight() > limits::FIELDS {
            return self.refuse(format!("this holds more than the limit of {} fields; use an array", limits::FIELDS));
        }
        Ok(record)
    }

    pub fn variant(&mut self, def: &Def<'a, syn::ItemEnum>, position: usize, fields: Vec<Val<'a>>) -> Flow<Val<'a>> {
        self.arity(def.item.variants[position].fields.len(), &fields)?;
        let mut payloads: Vec<_> =
            def.item.variants.iter().map(|variant| variant.fields.is_empty().then(Val::unit)).collect();
        let mut payload = self.record(Kind::Tuple, fields)?;
        if def.item.generics.params.is_empty() {
            let specs = self.field_specs(&Spec::Enum(def.clone(), [].into()), position)?;
            payload = self.ascribe(payload, &Spec::Tuple(specs))?;
        }
        payloads[position] = Some(payload);
        Ok(Val::Variant(Variant { def: def.clone(), tag: self.draft.integer(position as u32, Prim::U32), payloads }))
    }

    /// The struct, or the enum and its variant, that a literal or a pattern names.
    pub fn record_type(&mut self, path: &'a syn::Path, env: &Env<'a>) -> Flow<(Spec<'a>, usize, &'a syn::Fields)> {
        if let Resolved::Variant(def, position) = self.resolve(&names(path), env, Namespace::Values)? {
            let fields = &def.item.variants[position].fields;
            return Ok((Spec::Enum(def, [].into()), position, fields));
        }
        match self.spec_of_path(path, path.segments.len(), env)? {
            Spec::Struct(def, arguments) => {
                let fields = &def.item.fields;
                Ok((Spec::Struct(def, arguments), 0, fields))
            }
            _ => self.unseen(&spelling(path)),
        }
    }

    fn struct_expression(&mut self, record: &'a syn::ExprStruct, env: &Env<'a>) -> Flow<Val<'a>> {
        let (spec, variant, declared) = self.record_type(&record.path, env)?;
        let specs = self.field_specs(&spec, variant)?;
        let mut fields = vec![None; declared.len()];
        for field in &record.fields {
            let Some(position) = field_position(declared, &field.member) else {
                self.span = field.member.span();
                return self.fail("there is no such field");
            };
            fields[position] = Some(self.value_as(&field.expr, &specs[position], env)?);
        }
        if let Some(rest) = &record.rest
            && let Val::Record(_, defaults) = self.value_as(rest, &spec, env)?
        {
            fields = fields.into_iter().zip(defaults).map(|(field, default)| field.or(Some(default))).collect();
        }
        match (fields.into_iter().collect(), spec) {
            (Some(fields), Spec::Struct(def, _)) => self.record(Kind::Struct(def), fields),
            (Some(fields), Spec::Enum(def, _)) => self.variant(&def, variant, fields),
            _ => self.fail("a field is missing"),
        }
    }

    fn assignment(&mut self, assign: &'a syn::ExprAssign, env: &Env<'a>) -> Flow<Val<'a>> {
        let value = self.value(&assign.right, env)?;
        self.assign_to(&assign.left, value, env).map(|()| Val::unit())
    }

    fn assign_to(&mut self, target: &'a Expr, value: Val<'a>, env: &Env<'a>) -> Flow<()> {
        match (target, value) {
            (Expr::Infer(_), _) => Ok(()),
            (Expr::Tuple(tuple), Val::Record(Kind::Tuple, fields)) if tuple.elems.len() == fields.len() => {
                tuple.elems.iter().zip(fields).try_for_each(|(target, field)| self.assign_to(target, field, env))
            }
            (Expr::Array(array), value) => {
                let seq = self.sequence(value)?;
                let len = self.draft.size(array.elems.len());
                self.require_length(&seq, len)?;
                array.elems.iter().enumerate().try_for_each(|(position, target)| {
                    let position = self.draft.size(position);
                    let item = Place::Cell(self.item(&seq, position));
                    self.read(&item).and_then(|item| self.assign_to(target, item, env))
                })
            }
            (_, value) => {
                let place = self.place(target, env)?;
                self.assign(&place, value)
            }
        }
    }
}
