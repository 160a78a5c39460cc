//! Where the forward sweep keeps what the reverse sweep cannot compute again.
//!
//! A block outside every loop runs at most once, and keeps its numbers in variables. A block in a loop has an array for
//! each number, and a row for each time that it runs. Blocks count their own rows, so what is uniform stays so.

use super::tidy::{own_site, set};
use crate::ir::BinaryOp::{Add, And, Mul, Sub};
use crate::ir::builder::Builder;
use crate::ir::{Array, CompareOp, Expr, Kernel, Scalar, Stmt, Type, Value, Var};

/// The most numbers that the tape of one point may have room for.
pub const TAPE_LIMIT: u64 = 1 << 19;

/// The tape of a whole kernel.
pub struct Tape {
    /// How many numbers the arrays have asked for between them.
    room: Var,
    /// The variables that must start as zero.
    zeroed: Vec<Var>,
    /// For each block with rows, how many it has written, and how many are still to be read.
    counters: Vec<(Var, Var)>,
}

/// One block's part of the tape.
pub struct Frame {
    /// Its row in the forward sweep and in the reverse, if it is in a loop.
    rows: Option<[Value; 2]>,
    arrays: Vec<Array>,
    vars: Vec<Var>,
}

/// The place of one number in a frame.
#[derive(Clone, Copy)]
pub enum Slot {
    Var(Var),
    Row { array: Array, rows: [Value; 2], ty: Type },
}

impl Frame {
    pub fn new(kernel: &mut Kernel, is_in_loop: bool) -> Frame {
        let rows = is_in_loop.then(|| [(); 2].map(|()| kernel.new_value(Type::U64)));
        Frame { rows, arrays: Vec::new(), vars: Vec::new() }
    }

    pub fn slot(&mut self, kernel: &mut Kernel, ty: Type) -> Slot {
        let Some(rows) = self.rows else {
            let var = kernel.new_var(ty);
            self.vars.push(var);
            return Slot::Var(var);
        };
        let array = kernel.new_scratch(if ty == Type::Bool { Type::U32 } else { ty });
        self.arrays.push(array);
        Slot::Row { array, rows, ty }
    }
}

impl Slot {
    /// For the forward sweep.
    pub fn save(self, b: &mut Builder<'_>, value: Value) {
        match self {
            Slot::Var(var) => b.out.push(Stmt::Set(var, value)),
            Slot::Row { array, rows: [index, _], .. } => {
                let value = b.define(b.kernel[array].ty, Expr::Cast(value));
                b.out.push(Stmt::Store { array, index, value, mask: None });
            }
        }
    }

    /// For the reverse sweep.
    pub fn restore(self, b: &mut Builder<'_>) -> Value {
        match self {
            Slot::Var(var) => b.get(var),
            Slot::Row { array, rows: [_, index], ty } => {
                let stored = b.load(array, index);
                if ty != Type::Bool {
                    return stored;
                }
                let zero = b.constant(0u32);
                b.test(CompareOp::Ne, stored, zero)
            }
        }
    }
}

impl Tape {
    pub fn new(kernel: &mut Kernel) -> Tape {
        let room = kernel.new_var(Type::U64);
        Tape { room, zeroed: vec![room], counters: Vec::new() }
    }

    /// Emits what each sweep does on entering the frame's block, now that all its slots are known.
    pub fn close(&mut self, kernel: &mut Kernel, frame: Frame, forward: &mut Vec<Stmt>, reverse: &mut Vec<Stmt>) {
        self.zeroed.extend(frame.vars);
        let Some([row, row_again]) = frame.rows.filter(|_| !frame.arrays.is_empty()) else { return };
        let [written, unread] = [(); 2].map(|()| kernel.new_var(Type::U64));
        self.zeroed.push(written);
        self.counters.push((written, unread));

        let b = &mut Builder { kernel, out: forward };
        let [zero, one] = [0u64, 1].map(|constant| b.constant(constant));
        b.out.push(Stmt::Let(row, Expr::Get(written)));
        let rows = b.op(Add, row, one);
        b.out.push(Stmt::Set(written, rows));
        // The arrays are full whenever the count reaches a power of two.
        let shared_bits = b.op(And, row, rows);
        let is_full = b.test(CompareOp::Eq, shared_bits, zero);
        let then = b.block(|b| self.grow(b, &frame.arrays, row, rows));
        b.out.push(Stmt::If { condition: is_full, then, otherwise: Vec::new() });

        let b = &mut Builder { kernel, out: reverse };
        let left = b.get(unread);
        b.out.extend([Stmt::Let(row_again, Expr::Binary(Sub, left, one)), Stmt::Set(unread, row_again)]);
    }

    /// Past the limit the arrays stay as they are, and a store beyond their end does nothing.
    fn grow(&self, b: &mut Builder<'_>, arrays: &[Array], present: Value, added: Value) {
        let width = b.constant(arrays.len() as u64);
        let (before, more) = (b.get(self.room), b.op(Mul, added, width));
        let room = b.op(Add, before, more);
        b.out.push(Stmt::Set(self.room, room));
        let (condition, len, site) = (self.fits(b), b.op(Add, present, added), own_site(b.kernel));
        let then = arrays.iter().map(|array| Stmt::Reserve { array: *array, len, site }).collect();
        b.out.push(Stmt::If { condition, then, otherwise: Vec::new() });
    }

    /// Whether all that has been saved was kept.
    pub fn fits(&self, b: &mut Builder<'_>) -> Value {
        let (room, limit) = (b.get(self.room), b.constant(TAPE_LIMIT));
        b.test(CompareOp::Le, room, limit)
    }

    /// Comes before the forward sweep.
    pub fn clear(&self, b: &mut Builder<'_>) {
        self.zeroed.iter().for_each(|var| set(b, *var, Scalar::zero(b.kernel[*var])));
    }

    /// Comes before each reverse sweep.
    pub fn seek_end(&self, b: &mut Builder<'_>) {
        for (written, unread) in &self.counters {
            let rows = b.get(*written);
            b.out.push(Stmt::Set(*unread, rows));
        }
    }
}
