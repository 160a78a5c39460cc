//! The intrinsics behind `prelude/group.rs`.

use super::infer::{Class, Prim, Ty};
use super::lower::{Flow, Lowerer};
use super::value::{Kind, Val};
use crate::ir::declarations::{Argument, Declarations, Memory, Space};
use crate::ir::{AtomicOp, Effect, Expr, Input, Launch, Stmt, Value};

/// The names of the prelude that group code may use.
pub const GROUP_NAMES: [&str; 10] =
    ["Memory", "View", "Code", "argument", "thread", "group", "group_size", "has_shuffles", "barrier", "shuffle"];

/// What group code has declared, while the types are still being inferred.
#[derive(Default)]
pub struct Declared {
    memories: Vec<(String, Ty, Space)>,
    arguments: Vec<(String, Ty)>,
    code: Vec<String>,
}

impl<'a> Lowerer<'a> {
    pub fn declarations(&self) -> Declarations {
        let Declared { memories, arguments, code } = &self.declared;
        let types = &self.draft.types;
        let memory = |(name, ty, space): &(String, Ty, Space)| Memory {
            name: name.clone(),
            ty: types.resolve(*ty).stored_as(),
            space: space.clone(),
        };
        let argument = |(name, ty): &(String, Ty)| Argument { name: name.clone(), ty: types.resolve(*ty).held_as() };
        Declarations {
            memories: memories.iter().map(memory).collect(),
            arguments: arguments.iter().map(argument).collect(),
            code: code.clone(),
        }
    }

    /// `None` if the name is not one of these intrinsics.
    pub fn group_intrinsic(&mut self, name: &str, arguments: &[Val<'a>]) -> Flow<Option<Val<'a>>> {
        let mut numbers = Vec::new();
        let input = |this: &mut Self, prim, launch| this.draft.define_as(prim, Expr::Input(Input::Launch(launch)));
        let (effect, result) = match (name, arguments) {
            (_, [Val::Text(declared), rest @ ..]) if name.starts_with("declare_") => {
                self.flatten(rest, &mut numbers)?;
                return Ok(Some(Val::Num(self.declare_named(name, declared.clone(), &numbers))));
            }
            ("thread_input", _) => return Ok(Some(Val::Num(input(self, Prim::U32, Launch::Thread)))),
            ("group_input", _) => return Ok(Some(Val::Num(input(self, Prim::U32, Launch::Group)))),
            ("group_size_input", _) => return Ok(Some(Val::Num(input(self, Prim::U32, Launch::GroupSize)))),
            ("has_shuffles_input", _) => return Ok(Some(Val::Num(input(self, Prim::Bool, Launch::HasShuffles)))),
            ("load_effect", [like, rest @ ..]) => {
                let like = self.number(like.clone())?;
                self.flatten(rest, &mut numbers)?;
                let result = Some(self.draft.ty(like));
                return Ok(Some(self.effect(Effect::Load { offset: 0 }, result, numbers)));
            }
            ("store_effect", _) => (Effect::Store { offset: 0 }, None),
            ("barrier_effect", _) => (Effect::Barrier, None),
            ("grid_barrier_effect", _) => (Effect::GridBarrier, None),
            ("shuffle_effect", _) => (Effect::Shuffle, Some(0)),
            ("call_effect", _) => (Effect::Call, Some(0)),
            ("atomic_add", _) => (Effect::Atomic(AtomicOp::Add), Some(2)),
            ("atomic_min", _) => (Effect::Atomic(AtomicOp::Min), Some(2)),
            ("atomic_max", _) => (Effect::Atomic(AtomicOp::Max), Some(2)),
            ("atomic_swap", _) => (Effect::Atomic(AtomicOp::Swap), Some(2)),
            _ => return Ok(None),
        };
        self.flatten(arguments, &mut numbers)?;
        if let Effect::Atomic(_) = effect
            && !matches!(self.draft.class(numbers[2]).only(), Some(Prim::U32 | Prim::I32))
        {
            return self.fail("atomics are for `u32` and `i32`, which is what every OpenCL device has");
        }
        let result = result.map(|like: usize| self.draft.ty(numbers[like]));
        Ok(Some(self.effect(effect, result, numbers)))
    }

    fn effect(&mut self, effect: Effect, result: Option<Ty>, operands: Vec<Value>) -> Val<'a> {
        let result = result.map(|ty| self.draft.value(ty));
        self.draft.block.push(Stmt::Effect { effect, result, operands });
        result.map_or_else(Val::unit, Val::Num)
    }

    /// The numbers in some tuples, with four for each view.
    fn flatten(&mut self, values: &[Val<'a>], numbers: &mut Vec<Value>) -> Flow<()> {
        for value in values {
            match value {
                Val::Record(Kind::Tuple, fields) => self.flatten(fields, numbers)?,
                Val::Record(_, fields) => match fields.as_slice() {
                    [Val::Record(_, memory), shape @ ..] => {
                        self.flatten(&memory[..1], numbers).and_then(|()| self.flatten(shape, numbers))?;
                    }
                    _ => return self.wrong_shape("a view", value),
                },
                _ => numbers.push(self.number(value.clone())?),
            }
        }
        Ok(())
    }

    fn declare_named(&mut self, intrinsic: &str, name: String, numbers: &[Value]) -> Value {
        let space = match intrinsic {
            "declare_argument" => {
                let ty = self.draft.types.fresh(Class::ANY);
                let position = self.declared.arguments.len() as u32;
                self.declared.arguments.push((name, ty));
                return self.draft.define(ty, Expr::Input(Input::Launch(Launch::Argument(position))));
            }
            "declare_code" => {
                self.declared.code.push(name);
                return self.draft.integer(self.declared.code.len() as u32 - 1, Prim::U32);
            }
            "declare_group" => Space::Group(0),
            "declare_private" => Space::Private(0),
            _ => Space::Global,
        };
        let id = self.draft.integer(self.declared.memories.len() as u32, Prim::U32);
        self.declared.memories.push((name, self.draft.ty(numbers[0]), space));
        if let Some(len) = numbers.get(1) {
            self.effect(Effect::Size, None, vec![id, *len]);
        }
        id
    }
}
