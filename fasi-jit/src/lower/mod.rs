//! From a masked kernel to machine operations: a loop that takes the block's members, as many at a time as there are lanes.

mod arrays;
mod by_lane;
mod expressions;
mod ranges;
mod scalars;
mod variables;

use crate::code::{Access, Class, Code, Label, Op, Place, Reg, Relation, ScalarOp, Size};
use crate::frame::{self, Exit};
use crate::lanes::{Builder, Lanes, Layout};
pub use arrays::Reached;
use arrays::Spacing;
use fasi_lang::ir::{self, Array, Expr, Home, Kernel, LaneOp, Site, Stmt, Type, Value, walk};
use fasi_lang::passes::{Masked, Uniformity};
use rustc_hash::FxHashMap;
use scalars::Condition;
use std::collections::BTreeSet;

/// A kernel as operations, with what running them takes.
pub struct Lowered {
    pub code: Code,
    pub layout: Layout,
    pub exits: Vec<Exit>,
    /// In the order of their numbers.
    pub arrays: Vec<Reached>,
    /// How much of the frame is taken before the allocator's slots.
    pub frame_bytes: usize,
}

/// What holds a value. A float that all lanes share is kept in every lane, so it is ready for those that vary.
#[derive(Clone, Copy)]
enum Held {
    Lanes(Lanes),
    /// An integer that all lanes share.
    Scalar(Reg),
    /// A `bool` that all lanes share. It is tested where it is used, so a branch takes no register.
    Condition(Condition),
    /// The largest of these. It is found where it is used, since a `Vec` mostly needs only to know that it has room.
    Largest(Lanes),
}

struct Lowering<'a> {
    kernel: &'a Kernel,
    varying: &'a Uniformity,
    b: Builder,
    exits: Vec<Exit>,
    frame_bytes: usize,
    blocks: FxHashMap<ir::Label, Label>,
    vars: Vec<Held>,
    /// The place in the block of the first member that is in the lanes.
    first: Reg,

    // These have an entry for each value.
    values: Vec<Option<Held>>,
    definitions: Vec<Option<Expr>>,
    /// The bits of the constants, and of their splats.
    known: Vec<Option<u64>>,
    most: Vec<u64>,

    // These have one for each array.
    lengths: &'a [Option<usize>],
    spacings: Vec<Spacing>,
    /// For a member buffer, the address of the first number of the member at `first`.
    strips: Vec<Option<Reg>>,
    /// How long it is sure to be here.
    least_lengths: Vec<u64>,

    /// What the open blocks have reserved, with the least length before that.
    reservations: Vec<(Array, u64)>,
    /// The shifts that make bytes of an index, and each loop's counter by each.
    shifts: BTreeSet<u8>,
    scaled: FxHashMap<(Value, u8), Reg>,
    /// Where each term lies in the frame, and for the number of a lane the address from which that is an offset.
    rows: FxHashMap<Value, usize>,
    picking: FxHashMap<Value, Reg>,
}

/// `lengths` has the length of each array, if it is fixed. It may leave out those of the maths.
pub fn lower(masked @ Masked { kernel, varying }: &Masked, lengths: &[Option<usize>], layout: Layout) -> Lowered {
    let length = |array: Array| match &kernel[array].home {
        Home::Table(elements) => Some(elements.len()),
        _ => lengths.get(array.index()).copied().flatten(),
    };
    let all = || (0..kernel.arrays.len() as u32).map(Array);
    let spacings = Vec::from_iter(all().map(|array| Spacing::of(masked, array, length(array), layout)));
    let mut named = BTreeSet::new();
    let mut rows = FxHashMap::default();
    walk(&kernel.body, &mut |stmt| match *stmt {
        Stmt::Store { array, .. }
        | Stmt::Reserve { array, .. }
        | Stmt::Let(_, Expr::Load(array, _) | Expr::Len(array)) => {
            named.insert(array);
        }
        Stmt::Let(_, Expr::Lanes(LaneOp::Pick(term, _))) => drop(rows.insert(term, 0)),
        _ => {}
    });
    let reached = |array: Array| Reached {
        array,
        home: kernel[array].home.clone(),
        spacing: spacings[array.index()],
        len: length(array),
    };
    let arrays = Vec::from_iter(named.into_iter().map(reached));
    let mut b = Builder::new(layout);
    let mut lowering = Lowering {
        kernel,
        varying,
        first: b.code.new_reg(Class::Scalar, None),
        b,
        exits: Vec::new(),
        frame_bytes: frame::fixed_bytes(kernel.arrays.len()),
        blocks: FxHashMap::default(),
        vars: Vec::new(),
        values: vec![None; kernel.values.len()],
        definitions: vec![None; kernel.values.len()],
        known: kernel.values.iter().map(|info| info.constant).collect(),
        most: vec![u64::MAX; kernel.values.len()],
        lengths: &Vec::from_iter(all().map(length)),
        spacings,
        strips: vec![None; kernel.arrays.len()],
        least_lengths: all().map(|array| length(array).unwrap_or(0) as u64).collect(),
        reservations: Vec::new(),
        shifts: arrays.iter().map(|reached| reached.spacing.shift()).collect(),
        scaled: FxHashMap::default(),
        rows,
        picking: FxHashMap::default(),
    };
    lowering.whole_block(&arrays);
    Lowered { code: lowering.b.code, layout, exits: lowering.exits, arrays, frame_bytes: lowering.frame_bytes }
}

impl Lowering<'_> {
    fn whole_block(&mut self, arrays: &[Reached]) {
        let kernel = self.kernel;
        let mut is_hoisted: Vec<bool> = kernel.values.iter().map(|info| info.constant.is_some()).collect();
        let mut rest = Vec::new();
        for stmt in &kernel.body {
            match *stmt {
                Stmt::Let(value, expr) if self.is_invariant(value, expr, &is_hoisted) => {
                    is_hoisted[value.index()] = true;
                    self.stmt(stmt);
                }
                _ => rest.push(stmt),
            }
        }
        let range = [frame::FIRST, frame::END].map(|offset| self.b.at(Place::Frame(offset)));
        self.counted_loop(self.first, range, self.b.layout.members(), |lowering| {
            if lowering.b.layout.is_alone {
                lowering.pass_first();
            }
            lowering.locate_strips(arrays);
            lowering.declare_variables();
            rest.into_iter().for_each(|stmt| lowering.stmt(stmt));
        });
        let done = self.new_exit(Exit::Done);
        self.b.effect(Op::Fail(done), &[]);
    }

    /// Whether a value is the same for every member of the block. Every expression is total, so it can then be computed first.
    fn is_invariant(&self, value: Value, expr: Expr, is_hoisted: &[bool]) -> bool {
        let is_steady = match expr {
            Expr::Lanes(LaneOp::Splat(_)) => true,
            Expr::Get(_) | Expr::Input(ir::Input::Member) => false,
            Expr::Load(array, _) if matches!(self.kernel[array].home, Home::Scratch | Home::Member(_)) => false,
            _ => !self.varying.value(value),
        };
        is_steady && expr.operands().all(|operand| is_hoisted[operand.index()])
    }

    fn new_exit(&mut self, exit: Exit) -> usize {
        self.exits.push(exit);
        self.exits.len() - 1
    }

    fn pass_first(&mut self) {
        let store = Op::Store { access: Access::Scalar(Size::Bits64), offset: frame::FIRST };
        self.b.effect(store, &[self.b.frame, self.first]);
    }

    fn exit(&mut self, exit: Exit) {
        let exit = self.new_exit(exit);
        self.b.effect(Op::Exit(exit), &[]);
    }

    fn jump_if(&mut self, Condition { test, a, b }: Condition, label: Label) {
        self.b.effect(Op::JumpIf(test, label), &[a, b]);
    }

    fn unless(&mut self, condition: Condition, build: impl FnOnce(&mut Self)) {
        let end = self.b.code.new_label();
        self.jump_if(condition, end);
        build(self);
        self.b.effect(Op::Label(end), &[]);
    }

    /// `build` is told whether the condition holds in the arm that it is to emit.
    fn either(&mut self, condition: Condition, mut build: impl FnMut(&mut Self, bool)) {
        let end = self.b.code.new_label();
        self.unless(condition.negated(), |lowering| {
            build(lowering, true);
            lowering.b.effect(Op::Jump(end), &[]);
        });
        build(self, false);
        self.b.effect(Op::Label(end), &[]);
    }

    fn counted_loop(&mut self, counter: Reg, [start, count]: [Reg; 2], step: usize, body: impl FnOnce(&mut Self)) {
        let [head, end] = [(); 2].map(|()| self.b.code.new_label());
        let step = self.b.word(step as u64);
        self.b.assign(counter, Op::Move, &[start]);
        self.b.effect(Op::LoopStart, &[]);
        self.jump_if(Condition::of(Relation::Below, counter, count).negated(), end);
        self.b.effect(Op::Label(head), &[]);
        body(self);
        self.b.assign(counter, Op::Scalar(ScalarOp::Add, Size::Bits64), &[counter, step]);
        self.jump_if(Condition::of(Relation::Below, counter, count), head);
        [Op::LoopEnd, Op::Label(end)].into_iter().for_each(|op| self.b.effect(op, &[]));
    }

    fn block(&mut self, block: &[Stmt]) {
        let earlier = self.reservations.len();
        block.iter().for_each(|stmt| self.stmt(stmt));
        for (array, least) in self.reservations.drain(earlier..).rev() {
            self.least_lengths[array.index()] = least;
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match *stmt {
            Stmt::Let(value, expr) => {
                self.values[value.index()] = Some(self.expression(value, expr));
                self.definitions[value.index()] = Some(expr);
                self.note_bound(value, expr);
                if self.rows.contains_key(&value) {
                    self.lay_out(value);
                }
            }
            Stmt::Set(var, value) => self.set(var, value),
            Stmt::Store { array, index, value, mask } => self.store(array, index, value, mask),
            Stmt::Reserve { array, len, site } => self.reserve(array, len, site),
            Stmt::Check { holds, site } => self.check(holds, site),
            Stmt::If { condition, ref then, ref otherwise } => self.branch(condition, then, otherwise),
            Stmt::For { counter, count, ref body, .. } => {
                self.most[counter.index()] = self.most(count).saturating_sub(1);
                let range = [self.b.word(0), self.scalar(count)];
                let reg = self.b.code.new_reg(Class::Scalar, None);
                self.values[counter.index()] = Some(Held::Scalar(reg));
                self.counted_loop(reg, range, 1, |lowering| {
                    lowering.scale_counter(counter, reg);
                    lowering.block(body);
                });
            }
            Stmt::Loop { ref body, .. } => {
                let head = self.b.code.new_label();
                [Op::LoopStart, Op::Label(head)].into_iter().for_each(|op| self.b.effect(op, &[]));
                self.block(body);
                [Op::Jump(head), Op::LoopEnd].into_iter().for_each(|op| self.b.effect(op, &[]));
            }
            Stmt::Block { label, ref body } => {
                let end = self.b.code.new_label();
                self.blocks.insert(label, end);
                self.block(body);
                self.b.effect(Op::Label(end), &[]);
            }
            Stmt::Break(label) => self.b.effect(Op::Jump(self.blocks[&label]), &[]),
            Stmt::Effect { .. } => unreachable!("only devices run group code"),
        }
    }

    fn branch(&mut self, condition: Value, then: &[Stmt], otherwise: &[Stmt]) {
        let condition = self.condition(condition);
        match (then, otherwise) {
            ([], _) => self.unless(condition, |lowering| lowering.block(otherwise)),
            (_, []) => self.unless(condition.negated(), |lowering| lowering.block(then)),
            _ => self.either(condition, |lowering, holds| lowering.block(if holds { then } else { otherwise })),
        }
    }

    fn check(&mut self, holds: Value, site: Site) {
        if self.surely_holds(holds) {
            return;
        }
        if !self.varying.value(holds) {
            let Condition { test, a, b } = self.condition(holds);
            let exit = self.new_exit(Exit::Trap(site));
            return self.b.effect(Op::FailIf(test.negated(), exit), &[a, b]);
        }
        let mask = self.lanes(holds);
        let [found, wanted] = self.b.all(mask);
        self.unless(Condition::of(Relation::Equal, found, wanted), |lowering| {
            lowering.pass(&[(Type::Bool, mask)]);
            lowering.pass_first();
            let exit = lowering.new_exit(Exit::TrapInLanes(site));
            lowering.b.effect(Op::Fail(exit), &[]);
        });
    }
}
