//! Straight lists of machine operations on any number of registers. Lowering makes them, and the allocator places them.

use fasi_lang::ir::{CompareOp, Type, UnaryOp};

/// A virtual register. It may be assigned more than once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reg(u32);

/// A place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// 64 bits. A narrower number is extended with zeros.
    Scalar,
    Vector,
}

/// Where an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Register(u8),
    /// At this offset in the frame.
    Frame(usize),
    /// At this offset among the constants.
    Pool(usize),
    Immediate(i32),
}

#[derive(Clone, Copy)]
pub struct RegInfo {
    pub class: Class,
    /// Where it can always be read, if the code does not compute it.
    pub home: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Bits32,
    Bits64,
}

/// A comparison of two scalars.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub relation: Relation,
    pub size: Size,
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Relation {
    Equal,
    Below,
    BelowOrEqual,
    Less,
    LessOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Shr {
        is_signed: bool,
    },
    /// The divisor is never 0, nor -1 if it is signed. The same holds for `Rem`.
    Div {
        is_signed: bool,
    },
    Rem {
        is_signed: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Shift {
    Left,
    Right,
    /// To the right, and only for lanes of 32 bits.
    Signed,
}

/// What every machine does to the lanes of one register. A mask is all ones or all zeros in each.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    not(target_arch = "x86_64"),
    allow(dead_code, reason = "only x86 has other instructions for other types of bits")
)]
pub enum VectorOp {
    Add(Type),
    Sub(Type),
    /// Not for 64-bit integers.
    Mul(Type),
    /// The whole products of the lower halves of 64-bit lanes.
    MulHalves,
    And(Type),
    Or(Type),
    Xor(Type),
    Div(Size),
    Sqrt(Size),
    /// `if a < b { a } else { b }`, of floats.
    Min(Size),
    /// `if a > b { a } else { b }`, of floats.
    Max(Size),
    /// `a * b + c`.
    Fma(Size),
    /// `mask, a, b` for `a` where the mask is true.
    Select(Size),
    /// Of floats.
    Compare {
        op: CompareOp,
        size: Size,
        is_negated: bool,
    },
    /// Of integers, which the second takes to be signed.
    Equal(Size),
    Greater(Size),
    Round(UnaryOp, Size),
    /// By at least 1, and by less than a lane has bits.
    Shift(Shift, Size, u8),
    ShiftEach(Shift, Size),
    /// Copies the lower half of each 64-bit lane over its upper half.
    RepeatLower,
    /// In every 128 bits, the lower halves of the first source's two lanes, and then those of the second's.
    Pair,
    /// These two undo that, and fill both halves of a lane.
    UnpairFirst,
    UnpairSecond,
    /// The first source says which bytes of the second each place takes.
    Permute,
    /// Rust's `as`, where the machine says that it converts.
    Convert(Type, Type),
    /// From `f32`, where it does not. What does not fit gives `i32::MIN`.
    TruncateToI32,
    /// To `f64`, from the `f32` or `i32` in the lower half of a vector.
    Widen(Type),
    /// From `f64`, to `f32` in the lower half.
    Narrow,
}

/// What a load or a store moves.
#[derive(Clone, Copy, Debug)]
pub enum Access {
    Scalar(Size),
    Vector,
    /// The lower half of a vector.
    Half,
    /// One number, to or from every lane.
    Splat(Size),
}

/// The sources of each are listed in order.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Move,
    Vector(VectorOp),
    Scalar(ScalarOp, Size),
    ExtendSign,
    /// `a, b, x, y` for `x` if the test of `a` and `b` holds, and otherwise `y`.
    Choose(Test),
    /// A scalar in every lane.
    Splat(Size),
    /// A signed 64-bit scalar as a float in every lane.
    SplatAsFloat(Size),
    FirstLane(Size),
    /// Some bits for each lane of a mask.
    MaskBits,
    /// `base, index, len` for the address `base + (index << shift)`. Past the end it is that of `spare` in the frame.
    Element {
        shift: u8,
        spare: usize,
    },
    /// `address`.
    Load {
        access: Access,
        offset: usize,
    },
    /// `address, value`.
    Store {
        access: Access,
        offset: usize,
    },
    /// `base, offsets, mask`, with 64-bit offsets in bytes. It spoils the mask.
    Gather(Size),
    Label(Label),
    Jump(Label),
    /// `a, b`. A jump forwards must be the first to its label.
    JumpIf(Test, Label),
    /// These enclose a label and every jump back to it.
    LoopStart,
    LoopEnd,
    /// `a, b`. It takes the numbered exit for good if the test holds.
    FailIf(Test, usize),
    /// Takes the numbered exit for good.
    Fail(usize),
    /// Takes the numbered exit, and goes on when the code is entered again. No register survives.
    Exit(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub target: Option<Reg>,
    sources: [Reg; 4],
    arity: usize,
}

#[derive(Default)]
pub struct Code {
    pub insts: Vec<Inst>,
    pub regs: Vec<RegInfo>,
    pub labels: usize,
    /// The constants, as the bytes of whole vectors.
    pub pool: Vec<u8>,
}

impl Reg {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Size {
    pub fn of(ty: Type) -> Size {
        if ty.is_wide() { Size::Bits64 } else { Size::Bits32 }
    }

    pub fn bytes(self) -> usize {
        if self == Size::Bits64 { 8 } else { 4 }
    }
}

impl Test {
    pub fn negated(self) -> Test {
        Test { is_negated: !self.is_negated, ..self }
    }
}

impl Op {
    /// Whether the next operation can be reached or left other than in a straight line.
    pub fn is_control(self) -> bool {
        matches!(self, Op::Label(_) | Op::Jump(_) | Op::JumpIf(..) | Op::LoopStart | Op::LoopEnd | Op::Fail(_))
    }
}

impl Inst {
    pub fn new(op: Op, target: Option<Reg>, sources: &[Reg]) -> Inst {
        let mut inst = Inst { op, target, sources: [Reg(0); 4], arity: sources.len() };
        inst.sources_mut().copy_from_slice(sources);
        inst
    }

    pub fn sources(&self) -> &[Reg] {
        &self.sources[..self.arity]
    }

    pub fn sources_mut(&mut self) -> &mut [Reg] {
        &mut self.sources[..self.arity]
    }

    /// Its sources, and then any target.
    pub fn regs(&self) -> impl Iterator<Item = Reg> + '_ {
        self.sources().iter().copied().chain(self.target)
    }
}

impl Code {
    pub fn new_reg(&mut self, class: Class, home: Option<Place>) -> Reg {
        self.regs.push(RegInfo { class, home });
        Reg(self.regs.len() as u32 - 1)
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }
}
