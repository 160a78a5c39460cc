//! Flattens a masked kernel into instructions, and gives its varying values registers.

use super::operations::Operations;
use super::registers::{Register, TILES};
use super::{Bytecode, Index, Instruction};
use fasi_core::simd::Isa;
use fasi_lang::ir::{Expr, Kernel, Label, LaneOp, Stmt, Type, Value, Var, walk};
use fasi_lang::passes::Masked;
use std::collections::HashMap;

impl Bytecode {
    pub fn new(kernel: &Kernel, isa: Isa) -> Bytecode {
        let mut masked = Masked::new(kernel);
        let body = std::mem::take(&mut masked.kernel.body);
        let mut assembler = Assembler {
            masked: &masked,
            operations: Operations::of(isa),
            instructions: Vec::new(),
            values: HashMap::new(),
            vars: HashMap::new(),
            free: Default::default(),
            counts: [0; 2],
            breaks: Vec::new(),
        };
        for (number, ty) in
            masked.kernel.vars.iter().enumerate().filter(|(number, _)| masked.varying.var(Var(*number as u32)))
        {
            let register = assembler.allocate(*ty);
            assembler.vars.insert(Var(number as u32), register);
        }
        assembler.block(&body);
        let Assembler { instructions, counts, .. } = assembler;
        let constants = masked.kernel.values.iter().map(|info| info.constant.unwrap_or(0)).collect();
        Bytecode { kernel: masked.kernel, instructions, constants, register_counts: counts }
    }
}

struct Assembler<'a> {
    masked: &'a Masked,
    operations: Operations,
    instructions: Vec<Instruction>,
    values: HashMap<Value, Register>,
    vars: HashMap<Var, Register>,
    /// Reusing the latest first keeps the registers in use within the first-level cache.
    free: [Vec<u32>; 2],
    counts: [usize; 2],
    /// Jumps that wait for the end of their block.
    breaks: Vec<(Label, usize)>,
}

/// Which statements of a block, nested ones counting as theirs, read each value and set each variable.
#[derive(Default)]
struct Uses {
    last_read: HashMap<Value, usize>,
    sets: HashMap<Var, Vec<usize>>,
}

impl Uses {
    fn of(block: &[Stmt]) -> Uses {
        let mut uses = Uses::default();
        for (position, outer) in block.iter().enumerate() {
            walk(std::slice::from_ref(outer), &mut |stmt| {
                uses.last_read.extend(stmt.operands().into_iter().map(|value| (value, position)));
                if let Stmt::Set(var, _) = stmt {
                    uses.sets.entry(*var).or_default().push(position);
                }
            });
        }
        uses
    }

    /// Whether a variable read at `position` keeps its content for as long as the value is in use.
    fn outlasts(&self, var: Var, value: Value, position: usize) -> bool {
        let last = self.last_read.get(&value).copied().unwrap_or(position);
        self.sets
            .get(&var)
            .is_none_or(|sets| sets.get(sets.partition_point(|set| *set < position)).is_none_or(|set| *set > last))
    }
}

impl Assembler<'_> {
    fn allocate(&mut self, ty: Type) -> Register {
        let file = usize::from(ty.is_wide());
        let number = self.free[file].pop().unwrap_or_else(|| {
            self.counts[file] += 1;
            self.counts[file] as u32 - 1
        });
        Register { number, wide: ty.is_wide(), tile_mask: TILES as u8 - 1 }
    }

    fn emit(&mut self, instruction: Instruction) -> usize {
        self.instructions.push(instruction);
        self.instructions.len() - 1
    }

    /// Makes an earlier jump land on the next instruction.
    fn land(&mut self, jump: usize) {
        let here = self.instructions.len();
        if let Instruction::Jump(target)
        | Instruction::JumpUnless(_, target)
        | Instruction::BeginFor { end: target, .. } = &mut self.instructions[jump]
        {
            *target = here;
        }
    }

    fn index(&self, index: Value) -> Index {
        self.values.get(&index).map_or(Index::Uniform(index), |register| Index::Varying(*register))
    }

    fn block(&mut self, block: &[Stmt]) {
        let uses = Uses::of(block);
        let mut freed_after = vec![Vec::new(); block.len()];
        for (position, stmt) in block.iter().enumerate() {
            match *stmt {
                Stmt::Let(value, expr) if self.masked.varying.value(value) => {
                    let last = uses.last_read.get(&value).copied().unwrap_or(position);
                    // A variable's own register serves for a read of it, or for the result that it is about to take.
                    let borrowed = match (expr, block.get(position + 1)) {
                        (Expr::Get(var), _) if uses.outlasts(var, value, position) => Some(self.vars[&var]),
                        (Expr::Lanes(LaneOp::Splat(_)), _) => None,
                        (_, Some(&Stmt::Set(var, set))) if set == value && last == position + 1 => {
                            Some(self.vars[&var])
                        }
                        _ => None,
                    };
                    let register = borrowed.unwrap_or_else(|| self.allocate(self.masked.kernel[value].ty));
                    freed_after[last].extend(borrowed.is_none().then_some(register));
                    self.define(value, expr, register);
                }
                _ => self.stmt(stmt),
            }
            for register in std::mem::take(&mut freed_after[position]) {
                self.free[usize::from(register.wide)].push(register.number);
            }
        }
    }

    fn copy(&mut self, ty: Type, to: Register, from: Register) {
        if to != from {
            self.emit(Instruction::Lanes((self.operations.copy)(ty), [to, from, from, from]));
        }
    }

    fn define(&mut self, value: Value, expr: Expr, mut target: Register) {
        let kernel = &self.masked.kernel;
        if let Expr::Lanes(LaneOp::Splat(_)) = expr {
            target.tile_mask = 0;
        }
        self.values.insert(value, target);
        let instruction = match expr {
            Expr::Get(var) => return self.copy(kernel[var], target, self.vars[&var]),
            Expr::Lanes(LaneOp::Splat(scalar)) => Instruction::Splat(target, scalar),
            Expr::Lanes(_) => Instruction::Occupied(target),
            Expr::Input(_) => Instruction::Member(target),
            Expr::Load(array, index) if self.masked.varying.array(array) => {
                Instruction::LoadRow(target, array, self.index(index))
            }
            Expr::Load(array, index) => Instruction::Gather(target, array, self.values[&index]),
            Expr::Math(function, x, y) => {
                Instruction::Math(function, [target, self.values[&x], self.values[&y.unwrap_or(x)]])
            }
            _ => {
                let mut registers = [target; 4];
                registers[1..]
                    .iter_mut()
                    .zip(expr.operands())
                    .for_each(|(register, operand)| *register = self.values[&operand]);
                let from = kernel[expr.operands().next().unwrap_or(value)].ty;
                Instruction::Lanes((self.operations.single)(expr, kernel[value].ty, from), registers)
            }
        };
        self.emit(instruction);
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let varying = &self.masked.varying;
        let instruction = match *stmt {
            Stmt::Let(value, Expr::Lanes(LaneOp::Any(mask))) => Instruction::Any(value, self.values[&mask]),
            Stmt::Let(value, Expr::Lanes(LaneOp::Largest(lanes))) => Instruction::Largest(value, self.values[&lanes]),
            Stmt::Let(value, Expr::Get(var)) => Instruction::GetScalar(value, var),
            Stmt::Let(value, expr) => Instruction::Scalar(value, expr),
            Stmt::Set(var, value) if varying.var(var) => {
                return self.copy(self.masked.kernel[var], self.vars[&var], self.values[&value]);
            }
            Stmt::Set(var, value) => Instruction::SetScalar(var, value),
            Stmt::Store { array, index, value, mask } if varying.array(array) => Instruction::StoreRow {
                array,
                index: self.index(index),
                value: self.values[&value],
                mask: mask.map(|mask| self.values[&mask]),
            },
            Stmt::Store { array, index, value, .. } => Instruction::StoreScalar { array, index, value },
            Stmt::Reserve { array, len, site } => {
                Instruction::Reserve { array, len, varies: varying.array(array), site }
            }
            Stmt::Check { holds, site } if varying.value(holds) => Instruction::CheckLanes(self.values[&holds], site),
            Stmt::Check { holds, site } => Instruction::Check(holds, site),
            _ => return self.control(stmt),
        };
        self.emit(instruction);
    }

    fn control(&mut self, stmt: &Stmt) {
        match *stmt {
            Stmt::If { condition, ref then, ref otherwise } => {
                let mut pending = self.emit(Instruction::JumpUnless(condition, 0));
                self.block(then);
                if !otherwise.is_empty() {
                    let skip = self.emit(Instruction::Jump(0));
                    self.land(std::mem::replace(&mut pending, skip));
                    self.block(otherwise);
                }
                self.land(pending);
            }
            Stmt::For { counter, count, ref body, .. } => {
                let begin = self.emit(Instruction::BeginFor { counter, count, end: 0 });
                self.block(body);
                self.emit(Instruction::EndFor { counter, count, body: begin + 1 });
                self.land(begin);
            }
            Stmt::Loop { ref body, .. } => {
                let start = self.instructions.len();
                self.block(body);
                self.emit(Instruction::Jump(start));
            }
            Stmt::Block { label, ref body } => {
                self.block(body);
                let jumps: Vec<_> = self.breaks.extract_if(.., |(target, _)| *target == label).collect();
                jumps.into_iter().for_each(|(_, jump)| self.land(jump));
            }
            Stmt::Break(label) => {
                let jump = self.emit(Instruction::Jump(0));
                self.breaks.push((label, jump));
            }
            _ => unreachable!("not control flow"),
        }
    }
}
