//! Turns a template into a program, for one device and one search.

use super::handle::{Code, Entry, Scalars};
use super::inline::inline;
use super::legalise::{emulate_shuffles, legalise};
use super::{HandleNumbers, Maths, Memory, Parameter, Program, Routine, Space, Team, Template, number};
use crate::ir::builder::{prepend, rewrite};
use crate::ir::{
    Array, ArrayInfo, Effect, Expr, Fault, Home, Input, Kernel, Launch, Primitive, Scalar, Site, SiteInfo, Stmt, walk,
};
use crate::passes::{Unrolling, reduce};
use std::collections::{BTreeSet, HashMap};

/// Lane code for group code to call.
#[derive(Clone, Copy)]
pub struct Lane<'a> {
    /// The code. Its scratch arrays must have constant sizes, as those of a [`Packed`](super::Packed) kernel do.
    pub kernel: &'a Kernel,
    /// How many of the call's views are member buffers. The rest are data columns.
    pub buffers: usize,
    /// Whether its checks are kept.
    pub can_fail: bool,
    /// The member buffers that are the same for every member of a group.
    pub common_buffers: &'a [usize],
    /// How it is spread, if a member has several threads. The whole group must then reach the call.
    pub team: Option<Team>,
}

/// All that linking fixes. What a kernel does not declare is ignored.
pub struct Linker<'a, R> {
    /// The arguments that become constants.
    pub constants: &'a Scalars<R>,
    /// The lane code.
    pub code: &'a [(Code, Lane<'a>)],
    /// The size of the groups, unless it is left to each launch.
    pub group_size: Option<u32>,
    /// Whether the device has an instruction for shuffles.
    pub has_shuffles: bool,
    /// The maths library.
    pub maths: &'a Maths,
}

impl<R: Primitive> Linker<'_, R> {
    /// Links a kernel, in which `Real` is `R`.
    pub fn link(&self, entry: Entry) -> Program {
        let Template { name, kernel, declared, handles } = entry.template(R::TYPE);
        let mut entry = Routine { name, kernel, memories: declared.memories.clone() };
        rewrite(&mut entry.kernel, |builder, stmt| {
            if let Stmt::Let(value, Expr::Input(Input::Launch(launch))) = stmt
                && let Some(scalar) = self.fixed(&handles, launch)
            {
                let constant = builder.constant(scalar);
                return builder.alias(value, constant);
            }
            builder.out.push(stmt);
        });
        entry.kernel.verify_after("fixing the arguments");
        reduce(&mut entry.kernel, Unrolling::NONE);
        rewrite(&mut entry.kernel, |builder, stmt| match stmt {
            Stmt::Effect { effect: Effect::Size, operands, .. } => {
                if let Space::Group(len) | Space::Private(len) =
                    &mut entry.memories[number(builder.kernel, operands[0])].space
                {
                    *len = number(builder.kernel, operands[1]) as u64;
                }
            }
            Stmt::Effect { effect: Effect::Call, result: Some(result), operands } => {
                let code = number(builder.kernel, operands[0]);
                let called = Code(handles.code[code]);
                let (_, lane) = self.code.iter().find(|(given, _)| *given == called).expect("called code is given");
                inline(builder, &mut entry.memories, code as u32, lane, result, &operands);
            }
            _ => builder.out.push(stmt),
        });
        entry.kernel.verify_after("`inline`");
        expose_private_memory(&mut entry);
        reduce(&mut entry.kernel, Unrolling::DEVICE);
        if !self.has_shuffles {
            emulate_shuffles(&mut entry, self.group_size);
        }
        legalise(&mut entry, self.group_size);
        entry.verify_linked_after("`legalise`");

        let globals = entry.used_memories().into_iter().filter(|(memory, _)| memory.space == Space::Global);
        let buffers = globals.map(|(memory, is_written)| {
            let position = declared.memories.iter().position(|known| known == memory);
            let handle = position.and_then(|position| handles.memories[position]).expect("linking adds no buffer");
            (Parameter::Buffer { memory: memory.clone(), is_written }, handle)
        });
        let scalars = used_arguments(&entry.kernel)
            .map(|position| (Parameter::Scalar(declared.arguments[position].clone()), handles.arguments[position]));
        let (parameters, handles) = buffers.chain(scalars).unzip();
        Program {
            parameters,
            handles,
            functions: self.maths.called_by(&entry.kernel),
            entry,
            arguments: declared.arguments,
            code: declared.code,
            group_size: self.group_size,
            most_registers: None,
        }
    }

    fn fixed(&self, handles: &HandleNumbers, launch: Launch) -> Option<Scalar> {
        match launch {
            Launch::GroupSize => self.group_size.map(Scalar::from),
            Launch::HasShuffles => Some(self.has_shuffles.into()),
            Launch::Argument(position) => self.constants.get(handles.arguments[position as usize]),
            Launch::Thread | Launch::Group => None,
        }
    }
}

fn used_arguments(kernel: &Kernel) -> impl Iterator<Item = usize> {
    let mut used = BTreeSet::new();
    walk(&kernel.body, &mut |stmt| {
        if let Stmt::Let(_, Expr::Input(Input::Launch(Launch::Argument(position)))) = stmt {
            used.insert(*position as usize);
        }
    });
    used.into_iter()
}

/// Makes private memories scratch arrays, which the passes can move into variables.
fn expose_private_memory(Routine { kernel, memories, .. }: &mut Routine) {
    kernel.sites.push(SiteInfo { file: None, line: 0, column: 0, fault: Fault::ScratchLimit });
    let site = Site(kernel.sites.len() as u32 - 1);
    let mut arrays = HashMap::new();
    prepend(kernel, |builder| {
        for (position, Memory { ty, space, .. }) in memories.iter().enumerate() {
            if let Space::Private(len) = space {
                let array = Array(builder.kernel.arrays.len() as u32);
                let len = builder.constant(*len);
                builder.kernel.arrays.push(ArrayInfo { ty: *ty, home: Home::Scratch });
                builder.out.push(Stmt::Reserve { array, len, site });
                arrays.insert(position, array);
            }
        }
    });
    rewrite(kernel, |builder, stmt| {
        let Stmt::Effect { effect: Effect::Load { .. } | Effect::Store { .. }, result, operands } = &stmt else {
            return builder.out.push(stmt);
        };
        let Some(&array) = arrays.get(&number(builder.kernel, operands[0])) else { return builder.out.push(stmt) };
        let index = operands[1];
        let guard = operands[2];
        match *result {
            Some(result) => {
                let ty = builder.ty(result);
                let element = builder.define(ty, Expr::Load(array, index));
                let zero = builder.constant(Scalar::zero(ty));
                builder.out.push(Stmt::Let(result, Expr::Select(guard, element, zero)));
            }
            None => builder.when(guard, Stmt::Store { array, index, value: operands[3], mask: None }),
        }
    });
    kernel.verify_after("`expose_private_memory`");
}
