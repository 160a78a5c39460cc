//! The way into a kernel: lays a function's parameters out as member buffers and data columns.

use super::infer::{Class, Prim};
use super::lower::{Flow, Lowerer};
use super::read::Through;
use super::scope::Env;
use super::slots::{Length, Slot};
use super::types::Spec;
use super::value::{Access, Cell, Kind, Place, Seq, Val};
use crate::Outputs;
use crate::ir::{BinaryOp, CompareOp, Expr, Fault, Home, Input, Value};
use crate::random::OBJECTIVE_STREAMS;
use std::rc::Rc;
use syn::spanned::Spanned;

/// A data parameter.
#[derive(Clone)]
pub struct Parameter {
    /// Its name, or `_` if it is a pattern.
    pub name: String,
    /// Its position among the function's parameters.
    pub position: usize,
    /// Where its numbers go.
    pub layout: Layout,
}

/// How a data parameter is spread over columns, each number of an item having its own.
#[derive(Clone)]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Layout {
    /// A number or a `bool`.
    Number { column: usize, prim: Prim },
    /// A fieldless enum, as the position of its variant.
    Choice { column: usize, name: syn::Ident, variants: Vec<syn::Ident> },
    /// A tuple or a struct.
    Record(Vec<(syn::Member, Layout)>),
    /// An array, a slice or a `Vec`.
    Sequence { item: Box<Layout>, extent: Extent },
}

/// How the length of a sequence in the data is known.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Extent {
    /// From its type.
    Fixed(Size),
    /// It is the whole of its one column.
    Whole,
    /// From this column of row ends: see [`Column::end_row`](crate::Column::end_row).
    Ends(usize),
}

/// The length in an array type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Size {
    /// This number.
    Known(usize),
    /// The one element of this data column, which holds a constant from outside the item.
    Captured(usize),
    /// The kernel computes it, and checks it when it starts.
    Computed,
}

/// What a function is translated as.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// The candidate is member buffer 0 and the result is buffer 1. Later parameters are data.
    Objective,
    /// As an objective, but a list that it returns is written after its length, as far as buffer 1 has room.
    Model,
    /// A stage of an algorithm, whose first parameters are this many member buffers.
    Stage(usize),
    /// A maths function: a buffer for each argument, then one for the result.
    Math,
    /// Group code, which takes nothing and declares what it uses.
    Group,
}

/// What a caller needs to know besides the kernel.
pub struct Interface {
    /// The type of the member buffers.
    pub real: Prim,
    /// The number of dimensions, if the candidate is an array.
    pub dims: Option<Size>,
    /// What it returns.
    pub outputs: Outputs,
    /// Whether that is a model's list of predictions, or an objective's list of residuals, whose squares are added up.
    pub returns_list: bool,
    /// The data parameters, in order.
    pub parameters: Vec<Parameter>,
}

const CANDIDATE: &str =
    "the first parameter must be the candidate: `&[f32]`, `&[f64]`, or a reference to an array of either";
const DATA: &str = "a data parameter must be made of numbers, fieldless enums, tuples, structs, arrays and slices";

/// The input that a stage's parameter of this name stands for.
fn stage_input(pattern: &syn::Pat) -> Option<(Prim, Input)> {
    let syn::Pat::Ident(name) = pattern else { return None };
    match name.ident.to_string().as_str() {
        "member" => Some((Prim::U32, Input::Member)),
        "seed" => Some((Prim::U64, Input::Seed)),
        "iteration" => Some((Prim::U64, Input::Iteration)),
        _ => None,
    }
}

fn is_generator(spec: &Spec<'_>) -> bool {
    matches!(spec, Spec::Struct(def, _) if def.env.is_library() && def.item.ident == "Rng")
}

impl<'a> Lowerer<'a> {
    /// Emits a call of the function on the caller's buffers.
    pub fn enter(&mut self, function: &'a syn::ItemFn, env: &Env<'a>, role: Role) -> Flow<Interface> {
        let signature = &function.sig;
        self.span = signature.ident.span();
        if signature.generics.type_params().next().is_some() || signature.generics.const_params().next().is_some() {
            self.span = signature.generics.span();
            return self
                .refuse("an objective cannot be generic; call the generic function from one with concrete types");
        }
        let is_model = role == Role::Model;
        let role = if is_model { Role::Objective } else { role };
        // Group code has no member buffers to settle this.
        let real = self.draft.types.fresh(if role == Role::Group { Prim::F32.into() } else { Class::FLOAT });
        let buffers = match role {
            Role::Objective | Role::Model => 1,
            Role::Stage(buffers) => buffers,
            Role::Math => signature.inputs.len(),
            Role::Group => 0,
        };
        let mut arguments = Vec::new();
        let mut parameters = Vec::new();
        let mut dims = None;
        for (position, input) in signature.inputs.iter().enumerate() {
            let syn::FnArg::Typed(typed) = input else { return self.fail(CANDIDATE) };
            let spec = self.spec(&typed.ty, env)?;
            self.span = typed.ty.span();
            arguments.push(if position < buffers {
                self.member_buffer(position, real, &spec, role, &mut dims)?
            } else if self.is_rng(&spec) {
                self.generator(if role == Role::Objective { OBJECTIVE_STREAMS } else { 0 })?
            } else if let Some((prim, input)) = stage_input(&typed.pat).filter(|_| role != Role::Objective) {
                Val::Num(self.draft.define_as(prim, Expr::Input(input)))
            } else {
                let (value, layout) = self.data(&spec)?;
                let name =
                    if let syn::Pat::Ident(name) = &*typed.pat { name.ident.to_string() } else { "_".to_owned() };
                parameters.push(Parameter { name, position, layout });
                value
            });
        }
        let Some(prim) = self.draft.types.class(real).only() else { return self.fail(CANDIDATE) };
        let output = self.return_spec(&signature.output, env)?;
        // An objective's array is of several objectives.
        let returns_list = self.is_list(&output, prim) && (is_model || matches!(output, Spec::Seq { len: None, .. }));
        let outputs = match role {
            Role::Objective if !returns_list => {
                self.outputs(&output, prim).filter(|_| !is_model || matches!(output, Spec::Number(_)))
            }
            _ => Some(Outputs::VALUE),
        };
        let Some(outputs) = outputs else {
            self.span =
                if let syn::ReturnType::Type(_, ty) = &signature.output { ty.span() } else { signature.ident.span() };
            let real = prim.name();
            if is_model {
                return self.fail(format!(
                    "a model must return one prediction as `{real}`, the type of its parameters, or all of them as `Vec<{real}>`"
                ));
            }
            return self.fail(format!(
                "an objective must return `{real}`, the type of the candidate's coordinates, or `[{real}; M]` with M objectives; \
                 N constraints may follow either, as in `({real}, [{real}; N])`, and E equalities may follow those, as in \
                 `({real}, [{real}; N], [{real}; E])`, where M, N and E are numbers or constants of the annotated item; \
                 the constraints or the equalities may also be a `Vec<{real}>`"
            ));
        };
        self.span = signature.ident.span();
        // A cold function is a call to everyone but itself.
        let keeps_cold_calls = std::mem::take(&mut self.keeps_cold_calls);
        let callee = self.function(function, env.clone(), Vec::new());
        self.keeps_cold_calls = keeps_cold_calls;
        let (mut call, _) = self.nested_block(|this| {
            let result = this.call(callee, arguments)?;
            if let Role::Stage(_) | Role::Group = role {
                return Ok(());
            }
            let start = this.draft.size(0);
            let out = this.draft.array(real, Home::Member(buffers));
            if let Spec::Number(_) = output {
                let result = this.number(result)?;
                return this.store(out, start, result);
            }
            if returns_list {
                let len = this.draft.define_as(Prim::U64, Expr::Len(out));
                let room = Seq { item: Rc::new(Slot::Array(out)), start, len, fixed: false, access: Access::Writable };
                let room = this.borrow(Place::Named(Val::Seq(room)), Through::Unique)?;
                return this
                    .call_helper(if is_model { "put_list" } else { "put_squares" }, vec![room, result])
                    .map(drop);
            }
            if super::results::has_vec(&output) {
                return this.put_counted(out, result, &signature.output);
            }
            let len = this.draft.size(outputs.count() as _);
            let all =
                Val::Seq(Seq { item: Rc::new(Slot::Array(out)), start, len, fixed: true, access: Access::Writable });
            let all = this.borrow(Place::Named(all), Through::Unique)?;
            this.call_helper(
                match &output {
                    Spec::Tuple(parts) => match parts[..] {
                        [Spec::Number(_), _] => "put_constrained",
                        [_, _] => "put_constrained_objectives",
                        [Spec::Number(_), ..] => "put_with_equalities",
                        _ => "put_objectives_with_equalities",
                    },
                    _ => "put_objectives",
                },
                vec![all, result],
            )
            .map(drop)
        })?;
        self.draft.block.append(&mut call);
        self.check_captures()?;
        Ok(Interface { real: prim, dims, outputs, returns_list, parameters })
    }

    /// Whether this is a `Vec` or an array of that type of number.
    pub fn is_list(&self, spec: &Spec<'a>, real: Prim) -> bool {
        matches!(spec, Spec::Seq { item, .. } if matches!(**item, Spec::Number(ty) if self.draft.types.resolve(ty) == real))
    }

    /// What a function of this return type gives, if an objective may have it.
    pub fn outputs(&self, returned: &Spec<'a>, real: Prim) -> Option<Outputs> {
        let is_real = |spec: &Spec<'a>| matches!(spec, Spec::Number(ty) if self.draft.types.resolve(*ty) == real);
        let count = |spec: &Spec<'a>| match spec {
            Spec::Seq { item, len: Some(len) } if is_real(item) => self.draft.fold(*len).map(|len| len as usize),
            _ => None,
        };
        // A `Vec` counts as empty until its length has been measured.
        let count_or_vec = |spec: &Spec<'a>| match spec {
            Spec::Seq { item, len: None } if is_real(item) => Some(0),
            _ => count(spec),
        };
        let (first, constraints, equalities) = match returned {
            Spec::Tuple(parts) if parts.len() == 2 => (&parts[0], count_or_vec(&parts[1])?, 0),
            Spec::Tuple(parts) if parts.len() == 3 => (&parts[0], count_or_vec(&parts[1])?, count_or_vec(&parts[2])?),
            _ => (returned, 0, 0),
        };
        let objectives = if is_real(first) { 1 } else { count(first).filter(|count| *count > 0)? };
        Some(Outputs { objectives, constraints, equalities })
    }

    fn member_buffer(
        &mut self,
        buffer: usize,
        real: super::infer::Ty,
        spec: &Spec<'a>,
        role: Role,
        dims: &mut Option<Size>,
    ) -> Flow<Val<'a>> {
        let array = self.draft.array(real, Home::Member(buffer));
        let start = self.draft.size(0);
        let (item, fixed, mutable) = match spec {
            Spec::Number(ty) if role == Role::Math => {
                return self.unify(real, *ty).map(|()| Val::Num(self.draft.load(array, start)));
            }
            Spec::Ref { to, mutable } if role != Role::Objective || !mutable => match &**to {
                Spec::Seq { item, len } => (item, *len, *mutable),
                _ => return self.fail(CANDIDATE),
            },
            _ => return self.fail(CANDIDATE),
        };
        if !matches!(**item, Spec::Number(ty) if self.draft.types.unify(real, ty).is_ok()) {
            return self.fail(CANDIDATE);
        }
        let len = self.draft.define_as(Prim::U64, Expr::Len(array));
        *dims = fixed.map(|fixed| self.size_of(fixed));
        if let (Some(fixed), Some(Size::Computed)) = (fixed, *dims) {
            let agrees = self.draft.test(CompareOp::Eq, len, fixed);
            self.check(
                agrees,
                Fault::Panic("the bounds do not have the number of dimensions that this array has".to_owned()),
            );
        }
        let access = if mutable { Access::Writable } else { Access::Frozen };
        let seq = Val::Seq(Seq {
            item: Rc::new(Slot::Array(array)),
            start,
            len: fixed.unwrap_or(len),
            fixed: fixed.is_some(),
            access,
        });
        self.borrow(Place::Named(seq), if mutable { Through::Unique } else { Through::Shared })
    }

    fn size_of(&self, len: Value) -> Size {
        let captured =
            self.captured.iter().find(|known| known.first == len).map(|known| Size::Captured(known.capture.column));
        self.draft.fold(len).map(|len| Size::Known(len as usize)).or(captured).unwrap_or(Size::Computed)
    }

    fn is_rng(&self, spec: &Spec<'a>) -> bool {
        matches!(spec, Spec::Ref { to, mutable: true } if is_generator(to))
    }

    /// Whether only a helper could take this: a closure, or a `&mut` that is not the generator.
    pub fn is_for_helpers(&self, spec: &Spec<'a>) -> bool {
        match spec {
            Spec::Ref { to, mutable: false } => self.is_for_helpers(to),
            Spec::Ref { .. } => !self.is_rng(spec),
            _ => matches!(spec, Spec::Any | Spec::Items(_) | Spec::Callable { .. }),
        }
    }

    fn generator(&mut self, streams: u64) -> Flow<Val<'a>> {
        let [seed, iteration] =
            [Input::Seed, Input::Iteration].map(|input| self.draft.define_as(Prim::U64, Expr::Input(input)));
        let member = self.draft.define_as(Prim::U32, Expr::Input(Input::Member));
        let streams = self.draft.integer(streams, Prim::U64);
        let iteration = self.draft.op(BinaryOp::Or, iteration, streams);
        let rng = self.call_helper("stream", [seed, iteration, member].map(Val::Num).into())?;
        self.borrow_unique(Place::Temporary(rng))
    }

    fn data(&mut self, spec: &Spec<'a>) -> Flow<(Val<'a>, Layout)> {
        if let Spec::Ref { to, mutable: false } = spec
            && let Spec::Seq { item, len: None } = &**to
            && let (Slot::Array(array), item @ Layout::Number { .. }) = match **item {
                Spec::Number(_) => self.data_slot(item)?,
                _ => return self.structured_data(spec),
            }
        {
            let start = self.draft.size(0);
            let len = self.draft.define_as(Prim::U64, Expr::Len(array));
            let seq = Seq { item: Rc::new(Slot::Array(array)), start, len, fixed: false, access: Access::Frozen };
            return Ok((Val::Seq(seq).shared(), Layout::Sequence { item: Box::new(item), extent: Extent::Whole }));
        }
        self.structured_data(spec)
    }

    fn structured_data(&mut self, spec: &Spec<'a>) -> Flow<(Val<'a>, Layout)> {
        let (slot, layout) = self.data_slot(spec)?;
        Ok((self.view_cell(&Cell { slot, index: None, access: Access::Frozen })?, layout))
    }

    fn data_slot(&mut self, spec: &Spec<'a>) -> Flow<(Slot<'a>, Layout)> {
        self.deeper(|this| match spec {
            Spec::Number(ty) => {
                let (column, array) = this.column(*ty);
                Ok((Slot::Array(array), Layout::Number { column, prim: this.draft.types.resolve(*ty) }))
            }
            Spec::Text => Ok((Slot::Text, Layout::Record(Vec::new()))),
            Spec::Ref { to, mutable: false } => {
                this.data_slot(to).map(|(slot, layout)| (Slot::Shared(Rc::new(slot)), layout))
            }
            Spec::Ref { .. } => this.refuse(
                "data is shared by all candidates, so it cannot be `&mut`; keep scratch space in a local `Vec`",
            ),
            Spec::Seq { item, len } => {
                let (length, extent) = match len {
                    Some(len) => (Length::Fixed(*len), Extent::Fixed(this.size_of(*len))),
                    None => {
                        let ty = this.draft.types.fresh(Prim::U64);
                        let (column, ends) = this.column(ty);
                        (Length::Ends(ends), Extent::Ends(column))
                    }
                };
                let (slot, item) = this.data_slot(item)?;
                Ok((Slot::Seq(length, Rc::new(slot)), Layout::Sequence { item: Box::new(item), extent }))
            }
            Spec::Tuple(_) | Spec::Struct(..) => {
                let specs = this.data_field_specs(spec)?;
                let (kind, members): (_, Vec<syn::Member>) = match spec {
                    _ if is_generator(spec) => return this.fail("take the generator as `&mut fasi::Rng`"),
                    Spec::Struct(def, _) => (Kind::Struct(def.clone()), def.item.fields.members().collect()),
                    _ => (Kind::Tuple, (0..specs.len()).map(Into::into).collect()),
                };
                let (slots, layouts): (Vec<_>, Vec<_>) =
                    specs.iter().map(|field| this.data_slot(field)).collect::<Flow<_>>()?;
                Ok((Slot::Record(kind, slots.into()), Layout::Record(members.into_iter().zip(layouts).collect())))
            }
            Spec::Enum(def, _) if def.item.variants.iter().all(|variant| variant.fields.is_empty()) => {
                let ty = this.draft.types.fresh(Prim::U32);
                let (column, tags) = this.column(ty);
                let variants: Vec<_> = def.item.variants.iter().map(|variant| variant.ident.clone()).collect();
                let parts = std::iter::once(Slot::Array(tags))
                    .chain(variants.iter().map(|_| Slot::Record(Kind::Tuple, Rc::new([]))));
                Ok((
                    Slot::Variant(def.clone(), parts.collect()),
                    Layout::Choice { column, name: def.item.ident.clone(), variants },
                ))
            }
            _ => this.refuse(DATA),
        })
    }
}
