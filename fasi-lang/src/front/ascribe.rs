//! Applies a written type to a value: infers what the type says, and makes Rust's coercions.

use super::calls::Func;
use super::impls::{Lookup, Owner};
use super::lower::{Flow, Lowerer};
use super::paths::names;
use super::read::Through;
use super::scope::Env;
use super::types::{Argument, Spec};
use super::value::{Kind, Place, Seq, Val};
use super::write::Write;
use std::rc::Rc;

impl<'a> Lowerer<'a> {
    /// The value of an expression whose type is written down.
    pub fn value_as(&mut self, expr: &'a syn::Expr, spec: &Spec<'a>, env: &Env<'a>) -> Flow<Val<'a>> {
        if let syn::Expr::Call(call) = expr
            && matches!(&*call.func, syn::Expr::Path(path) if names(&path.path).ends_with(&["Default".to_owned(), "default".to_owned()]))
        {
            return self.default_of(spec);
        }
        if let syn::Expr::MethodCall(call) = expr {
            return self.at(expr, || call.method.span(), env, |this| this.method_expression(call, spec, env));
        }
        let value = match (expr, spec) {
            (syn::Expr::Call(call), Spec::Struct(def, _)) if def.env.is_library() => {
                self.at(expr, || super::expr::anchor(expr), env, |this| this.call_expression(call, spec, env))?
            }
            _ => self.value(expr, env)?,
        };
        self.at(expr, || super::expr::anchor(expr), env, |this| this.ascribe(value, spec))
    }

    pub fn ascribe(&mut self, value: Val<'a>, spec: &Spec<'a>) -> Flow<Val<'a>> {
        match (spec, value) {
            (Spec::Number(ty), value) | (Spec::Generic(ty), value @ Val::Num(_)) => {
                let number = self.number(value)?;
                self.unify(*ty, self.draft.ty(number))?;
                Ok(Val::Num(number))
            }
            (Spec::Generic(ty), value) => {
                match &value {
                    Val::Record(Kind::Struct(def), _) => {
                        self.generic_types.insert(*ty, Spec::Struct(def.clone(), [].into()))
                    }
                    Val::Variant(variant) => self.generic_types.insert(*ty, Spec::Enum(variant.def.clone(), [].into())),
                    _ => None,
                };
                Ok(value)
            }
            (Spec::Any | Spec::Text, value) => Ok(value),
            (Spec::Callable { inputs, output }, inner) => {
                Ok(Val::func(Func::Typed { inner, inputs: inputs.to_vec(), output: Spec::clone(output) }))
            }
            (Spec::Items(item), Val::Record(kind @ Kind::Range { .. }, ends)) => {
                let ends =
                    ends.into_iter().map(|end| if let Val::Num(_) = end { self.ascribe(end, item) } else { Ok(end) });
                Ok(Val::Record(kind, ends.collect::<Flow<_>>()?))
            }
            (Spec::Items(item), items @ Val::Iter(_)) => {
                let typed = Val::func(Func::Typed {
                    inner: self.helper("same"),
                    inputs: Vec::new(),
                    output: Spec::clone(item),
                });
                self.call_helper("with_item_type", vec![items, typed])
            }
            (Spec::Items(_), value) => Ok(value),
            (Spec::Ref { to, mutable }, value) => self.deeper(|this| this.ascribe_reference(value, to, *mutable)),
            (_, value) => self.deeper(|this| {
                let value = this.referent(value)?;
                this.ascribe_parts(value, spec)
            }),
        }
    }

    fn ascribe_reference(&mut self, value: Val<'a>, to: &Spec<'a>, mutable: bool) -> Flow<Val<'a>> {
        if !mutable || matches!(value, Val::Func(_)) {
            let referent = self.referent(value)?;
            return Ok(self.ascribe(referent, to)?.shared());
        }
        let Val::Unique(mut place) = value else { return self.fail("mismatched types: expected a `&mut`") };
        // `&mut &mut T` coerces to `&mut T`, unless a reference is what is wanted.
        if !matches!(to, Spec::Ref { .. } | Spec::Any | Spec::Generic(_)) {
            *place = self.follow_all(*place, Through::Unique)?.0;
        }
        self.infer_place(&place, to)?;
        Ok(Val::Unique(place))
    }

    /// Infers the types in a place without emitting code.
    pub fn infer_place(&mut self, place: &Place<'a>, spec: &Spec<'a>) -> Flow<()> {
        if !matches!(spec, Spec::Any) {
            self.nested_block(|this| {
                let value = this.view(place)?;
                this.ascribe(value, spec)
            })?;
        }
        Ok(())
    }

    fn ascribe_parts(&mut self, value: Val<'a>, spec: &Spec<'a>) -> Flow<Val<'a>> {
        match (spec, value) {
            (Spec::Seq { item, len }, value) => {
                let seq = self.sequence(value)?;
                let first = self.item(&seq, seq.start);
                if first.slot.filled().is_none() {
                    self.nested_block(|this| {
                        this.placeholder(item).map_or(Ok(()), |item| this.write(&first, item, Write::First))
                    })?;
                }
                self.infer_place(&Place::Cell(first), item)?;
                len.map(|len| self.require_length(&seq, len)).transpose()?;
                Ok(Val::Seq(Seq { len: len.unwrap_or(seq.len), fixed: len.is_some(), ..seq }))
            }
            (Spec::Tuple(specs), Val::Record(Kind::Tuple, fields)) if specs.len() == fields.len() => {
                self.ascribe_all(fields, specs).map(Val::tuple)
            }
            (Spec::Tuple(specs), Val::Outer(path, index)) => {
                let fields = (0..specs.len()).map(|position| Val::Outer(Rc::new(path.field(&position.into())), index));
                self.ascribe_all(fields.collect(), specs).map(Val::tuple)
            }
            (Spec::Struct(def, _), Val::Record(Kind::Struct(found), fields)) if def.is(&found) => {
                let specs = self.each_field_spec(spec, 0)?;
                let typed = fields.into_iter().zip(specs).map(|(field, spec)| match spec {
                    Ok(spec) if spec.may_be_data() => self.ascribe(field, &spec),
                    // It stands for a field that the data has left out.
                    _ if matches!(field, Val::Text(_)) => Ok(field),
                    spec => self.ascribe(field, &spec?),
                });
                Ok(Val::Record(Kind::Struct(found), typed.collect::<Flow<_>>()?))
            }
            (Spec::Struct(def, _), Val::Outer(path, index)) => {
                let fields = def.item.fields.members().map(|member| Val::Outer(Rc::new(path.field(&member)), index));
                self.ascribe_parts(Val::Record(Kind::Struct(def.clone()), fields.collect()), spec)
            }
            (Spec::Enum(def, _), Val::Variant(mut variant)) if def.is(&variant.def) => {
                for (position, payload) in variant.payloads.iter_mut().enumerate() {
                    if let Some(fields) = payload.take() {
                        let specs = Spec::Tuple(self.field_specs(spec, position)?);
                        *payload = Some(self.ascribe(fields, &specs)?);
                    } else if def.env.is_library() {
                        let specs = Spec::Tuple(self.field_specs(spec, position)?);
                        *payload = self.placeholder(&specs);
                    }
                }
                Ok(Val::Variant(variant))
            }
            (Spec::Struct(def, _), other) => self.wrong_shape(&format!("`{}`", def.item.ident), &other),
            (Spec::Enum(def, _), other) => self.wrong_shape(&format!("`{}`", def.item.ident), &other),
            (_, other) => self.wrong_shape("a tuple of the written type", &other),
        }
    }

    /// A value that is never looked at, and carries a written type for a `None` or an empty `Vec`.
    fn placeholder(&mut self, spec: &Spec<'a>) -> Option<Val<'a>> {
        fn is_plain(spec: &Spec<'_>) -> bool {
            match spec {
                Spec::Number(_) => true,
                Spec::Seq { item, .. } => is_plain(item),
                Spec::Tuple(fields) => fields.iter().all(is_plain),
                Spec::Struct(_, arguments) => arguments.is_empty(),
                Spec::Enum(_, arguments) => {
                    arguments.iter().all(|argument| matches!(argument, Argument::Type(spec) if is_plain(spec)))
                }
                _ => false,
            }
        }
        is_plain(spec).then(|| self.default_of(spec).ok()).flatten()
    }

    /// Values past the last type are left as they are.
    pub fn ascribe_all(&mut self, values: Vec<Val<'a>>, specs: &[Spec<'a>]) -> Flow<Vec<Val<'a>>> {
        let specs = specs.iter().chain(std::iter::repeat(&Spec::Any));
        values.into_iter().zip(specs).map(|(value, spec)| self.ascribe(value, spec)).collect()
    }

    /// Equates the generic arguments of two spellings of one type.
    pub fn same_arguments(&mut self, a: &Spec<'a>, b: &Spec<'a>) -> Flow<()> {
        let (Spec::Struct(def, a), Spec::Struct(_, b)) = (a, b) else { return Ok(()) };
        a.iter().zip(b.iter()).try_for_each(|pair| match pair {
            (Argument::Const(a), Argument::Const(b)) => {
                // All the prelude's constant parameters are lengths, which gives a bare literal its type.
                if def.env.is_library() {
                    self.same_type(*a, *b)?;
                }
                self.same_length(*a, *b)
            }
            (
                Argument::Type(Spec::Number(a) | Spec::Generic(a)),
                Argument::Type(Spec::Number(b) | Spec::Generic(b)),
            ) => self.unify(*a, *b),
            (Argument::Type(Spec::Generic(ty)), Argument::Type(named @ Spec::Struct(def, _)))
                if def.env.is_library() =>
            {
                self.generic_types.insert(*ty, named.clone());
                Ok(())
            }
            _ => Ok(()),
        })
    }

    /// `Default::default()` of the type that a value has.
    pub fn default_like(&mut self, value: Val<'a>) -> Flow<Val<'a>> {
        let lookup = Lookup::operator("default");
        if let Some(function) = self.find_function(&Owner::of_value(&value), "default", &[], &lookup)? {
            return self.call(function.callee, Vec::new());
        }
        match value {
            Val::Num(number) => self.default_of(&Spec::Number(self.draft.ty(number))),
            Val::Record(kind, fields) => {
                Ok(Val::Record(kind, fields.into_iter().map(|field| self.default_like(field)).collect::<Flow<_>>()?))
            }
            Val::Variant(variant) => self.default_of(&Spec::Enum(variant.def, [].into())),
            Val::Seq(seq) if seq.fixed => {
                let first = self.item(&seq, seq.start);
                let item = self.view_cell(&first).and_then(|item| self.default_like(item))?;
                self.build_sequence(seq.len, true, |_, _| Ok(item)).map(Val::Seq)
            }
            Val::Seq(_) => self.sequence_of(Vec::new(), false),
            other => self.refuse(format!("{} has no default here; write the value out", other.describe())),
        }
    }

    /// `Default::default()` of a written type.
    pub fn default_of(&mut self, spec: &Spec<'a>) -> Flow<Val<'a>> {
        self.deeper(|this| {
            if let Some(function) = this.find_function(&Owner::of_spec(spec), "default", &[], &Lookup::default())? {
                return this.call(function.callee, Vec::new());
            }
            let fields = |this: &mut Self| {
                this.field_specs(spec, 0)?.iter().map(|field| this.default_of(field)).collect::<Flow<Vec<_>>>()
            };
            match spec {
                Spec::Number(ty) | Spec::Generic(ty) => {
                    let zero = this.draft.integer(0, super::infer::Class::ANY);
                    this.unify(*ty, this.draft.ty(zero)).map(|()| Val::Num(zero))
                }
                Spec::Seq { item, len: Some(len) } => {
                    this.build_sequence(*len, true, |this, _| this.default_of(item)).map(Val::Seq)
                }
                Spec::Seq { len: None, .. } => {
                    this.sequence_of(Vec::new(), false).and_then(|empty| this.ascribe(empty, spec))
                }
                Spec::Tuple(_) => fields(this).map(Val::tuple),
                Spec::Struct(def, _) => Ok(Val::Record(Kind::Struct(def.clone()), fields(this)?)),
                Spec::Enum(def, _) => {
                    let is_default = |variant: &syn::Variant| {
                        variant.attrs.iter().any(|attribute| attribute.path().is_ident("default"))
                    };
                    match def.item.variants.iter().position(is_default) {
                        Some(position) => {
                            this.variant(def, position, Vec::new()).and_then(|value| this.ascribe(value, spec))
                        }
                        None => this.fail(format!("`{}` has no default", def.item.ident)),
                    }
                }
                _ => this.fail("cannot tell the type of this default; name it, as in `Settings::default()`"),
            }
        })
    }
}
