//! Turns a template into a program, for one device and one search.

use super::inline::inline;
use super::legalise::{emulate_shuffles, legalise};
use super::{Maths, Memory, Parameter, Program, Routine, Space, Template, number};
use crate::ir::builder::{prepend, rewrite};
use crate::ir::{
    Array, ArrayInfo, Effect, Expr, Fault, Home, Input, Kernel, Launch, Scalar, Site, SiteInfo, Stmt, walk,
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
}

/// All that linking fixes. Names that a template does not have are ignored.
#[derive(Clone)]
pub struct Linker<'a> {
    /// The arguments that become constants.
    pub constants: Vec<(&'a str, Scalar)>,
    /// The lane code.
    pub code: Vec<(&'a str, Lane<'a>)>,
    /// The size of the groups, unless it is left to each launch.
    pub group_size: Option<u32>,
    /// Whether the device has an instruction for shuffles.
    pub has_shuffles: bool,
    /// The maths library.
    pub maths: &'a Maths,
}

impl Linker<'_> {
    /// Links a template.
    pub fn link(&self, template: &Template) -> Program {
        let Template { name, kernel, declared } = template.clone();
        let mut entry = Routine { name, kernel, memories: declared.memories };
        rewrite(&mut entry.kernel, |builder, stmt| {
            if let Stmt::Let(value, Expr::Input(Input::Launch(launch))) = stmt
                && let Some(scalar) = self.fixed(template, launch)
            {
                assert_eq!(scalar.ty, builder.ty(value), "the host and `{}` differ over {launch:?}", template.name);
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
                let (_, lane) =
                    self.code.iter().find(|(name, _)| *name == declared.code[code]).expect("called code is given");
                inline(builder, code as u32, lane, result, &operands);
            }
            _ => builder.out.push(stmt),
        });
        entry.kernel.verify_after("`inline`");
        expose_private_memory(&mut entry);
        reduce(&mut entry.kernel, Unrolling::DEVICE);
        if !self.has_shuffles {
            emulate_shuffles(&mut entry, self.group_size);
        }
        legalise(&mut entry);
        entry.verify_linked_after("`legalise`");

        let globals = entry.used_memories().into_iter().filter(|(memory, _)| memory.space == Space::Global);
        let buffers = globals.map(|(memory, is_written)| Parameter::Buffer { memory: memory.clone(), is_written });
        let scalars =
            used_arguments(&entry.kernel).map(|position| Parameter::Scalar(declared.arguments[position].clone()));
        Program {
            parameters: buffers.chain(scalars).collect(),
            functions: self.maths.called_by(&entry.kernel),
            entry,
            arguments: declared.arguments,
            code: declared.code,
            group_size: self.group_size,
        }
    }

    fn fixed(&self, template: &Template, launch: Launch) -> Option<Scalar> {
        match launch {
            Launch::GroupSize => self.group_size.map(Scalar::from),
            Launch::HasShuffles => Some(self.has_shuffles.into()),
            Launch::Argument(position) => {
                let wanted = &template.declared.arguments[position as usize].name;
                self.constants.iter().find(|(name, _)| name == wanted).map(|(_, scalar)| *scalar)
            }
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
    kernel.sites.push(SiteInfo { line: 0, column: 0, fault: Fault::ScratchLimit });
    let (site, mut arrays) = (Site(kernel.sites.len() as u32 - 1), HashMap::new());
    prepend(kernel, |builder| {
        for (position, Memory { ty, space, .. }) in memories.iter().enumerate() {
            if let Space::Private(len) = space {
                let (array, len) = (Array(builder.kernel.arrays.len() as u32), builder.constant(*len));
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
        let (index, guard) = (operands[1], operands[2]);
        match *result {
            Some(result) => {
                let ty = builder.ty(result);
                let (element, zero) =
                    (builder.define(ty, Expr::Load(array, index)), builder.constant(Scalar::zero(ty)));
                builder.out.push(Stmt::Let(result, Expr::Select(guard, element, zero)));
            }
            None => builder.when(guard, Stmt::Store { array, index, value: operands[3], mask: None }),
        }
    });
    kernel.verify_after("`expose_private_memory`");
}
