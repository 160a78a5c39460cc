//! What each operator costs. `docs/fpga-planner.md` spells out the sources.

use crate::board::Area;
use fasi_lang::ir::{BinaryOp, Expr, Kernel, Type, UnaryOp, Value};

const PUBLISHED: &str = "AutoBridge and RapidStream reports";
const PARTLY_PUBLISHED: &str = "RapidStream reports for the stages and DSPs; LUTs unverified; FFs our estimate";
const ESTIMATED: &str = "our estimate";

/// A piece of hardware for numbers of some width.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Operator {
    pub kind: Kind,
    pub bits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    FloatAdd,
    FloatMultiply,
    FloatDivide,
    FloatRoot,
    FloatCompare,
    /// Between types, or to a whole number.
    Convert,
    Multiply,
    Divide,
    /// Also a comparison.
    Add,
    /// Also a count of bits.
    Shift,
    /// Also a multiplexer.
    Logic,
    Read,
}

pub struct Cost {
    pub area: Area,
    /// Fractions are for logic of which several fit in a clock.
    pub stages: f64,
    pub source: &'static str,
}

pub fn bits(ty: Type) -> u64 {
    if ty == Type::Bool { 1 } else { 8 * ty.bytes() as u64 }
}

impl Kind {
    pub fn on(self, ty: Type) -> Operator {
        Operator { kind: self, bits: bits(ty) }
    }

    /// Whether it is so large that uses at different times share one.
    pub fn is_shared(self) -> bool {
        self <= Kind::Divide
    }
}

impl Operator {
    /// `None` for wiring, and for a call.
    pub fn of(kernel: &Kernel, value: Value, expr: Expr) -> Option<Operator> {
        let ty = match expr {
            Expr::Compare(_, a, _) => kernel[a].ty,
            Expr::Cast(a) if kernel[a].ty.is_wide() => kernel[a].ty,
            _ => kernel[value].ty,
        };
        let ones = |operand: Value| kernel[operand].constant.map_or(u32::MAX, u64::count_ones);
        let kind = match expr {
            Expr::Binary(BinaryOp::CopySign, ..) | Expr::Unary(UnaryOp::Abs | UnaryOp::Not, _) => return None,
            Expr::Binary(BinaryOp::Mul, ..) if ty.is_float() => Kind::FloatMultiply,
            Expr::Binary(BinaryOp::Div, ..) if ty.is_float() => Kind::FloatDivide,
            Expr::Binary(..) if ty.is_float() => Kind::FloatAdd,
            Expr::Compare(..) if ty.is_float() => Kind::FloatCompare,
            Expr::Unary(UnaryOp::Neg, _) if ty.is_float() => return None,
            Expr::Unary(UnaryOp::Sqrt, _) => Kind::FloatRoot,
            Expr::Unary(..) if ty.is_float() => Kind::Convert,
            Expr::Cast(a) if kernel[a].ty != Type::Bool && (kernel[a].ty.is_float() || kernel[value].ty.is_float()) => {
                Kind::Convert
            }
            Expr::Binary(BinaryOp::Mul, a, b) => match ones(a).min(ones(b)) {
                1 => return None,
                2 => Kind::Add,
                _ => Kind::Multiply,
            },
            Expr::Binary(BinaryOp::Div | BinaryOp::Rem, _, b) if ones(b) == 1 => ty.is_signed().then_some(Kind::Add)?,
            Expr::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => Kind::Divide,
            Expr::Binary(BinaryOp::Add | BinaryOp::Sub, ..) | Expr::Compare(..) | Expr::Unary(UnaryOp::Neg, _) => {
                Kind::Add
            }
            Expr::Binary(_, _, b) if kernel[b].constant.is_some() => return None,
            Expr::Binary(BinaryOp::Shl | BinaryOp::Shr, ..) | Expr::Unary(..) => Kind::Shift,
            Expr::Binary(..) | Expr::Select(..) | Expr::Lanes(_) => Kind::Logic,
            Expr::Load(..) => Kind::Read,
            _ => return None,
        };
        Some(kind.on(ty))
    }

    pub fn name(self) -> String {
        let kind = match self.kind {
            Kind::FloatAdd => "float add",
            Kind::FloatMultiply => "float multiply",
            Kind::FloatDivide => "float divide",
            Kind::FloatRoot => "float square root",
            Kind::FloatCompare => "float compare",
            Kind::Convert => "conversion",
            Kind::Multiply => "multiply",
            Kind::Divide => "divide",
            Kind::Add => "add or compare",
            Kind::Shift => "shift or count",
            Kind::Logic => "logic or multiplexer",
            Kind::Read => "memory read",
        };
        format!("{}-bit {kind}", self.bits)
    }

    /// The published figures stop at a period of 3 ns, and stand for any shorter one.
    pub fn cost(self, period_ns: f64) -> Cost {
        let Operator { kind, bits } = self;
        // The stages at the first of these periods that the clock allows.
        let at = |choices: &[(f64, u64)]| {
            choices.iter().find(|(least, _)| period_ns >= *least).map_or(0, |(_, stages)| *stages)
        };
        let core = |dsp, lut, ff, stages: u64, source| Cost {
            area: Area::new(lut, ff, dsp, 0),
            stages: stages as f64,
            source,
        };
        let logic = |lut, delay_ns: f64| {
            let stages = delay_ns / period_ns;
            Cost { area: Area::new(lut, (bits as f64 * stages).ceil() as u64, 0, 0), stages, source: ESTIMATED }
        };
        match (kind, bits) {
            (Kind::FloatAdd, 32) => core(2, 198, 318, at(&[(4.0, 5), (3.33, 7), (0.0, 10)]), PUBLISHED),
            (Kind::FloatMultiply, 32) => core(3, 78, 143, at(&[(3.33, 4), (0.0, 5)]), PUBLISHED),
            (Kind::FloatDivide, 32) => core(0, 770, 461, at(&[(4.0, 10), (0.0, 12)]), PUBLISHED),
            (Kind::FloatRoot, 32) => core(0, 450, 461, 12, PARTLY_PUBLISHED),
            (Kind::FloatCompare, 32) => core(0, 46, 66, 2, PUBLISHED),
            (Kind::FloatAdd, _) => core(3, 700, 700, at(&[(4.3, 5), (0.0, 8)]), PARTLY_PUBLISHED),
            (Kind::FloatMultiply, _) => core(8, 200, 400, at(&[(4.3, 6), (0.0, 8)]), PARTLY_PUBLISHED),
            (Kind::FloatDivide, _) => core(0, 3200, 3200, 31, PARTLY_PUBLISHED),
            (Kind::FloatRoot, _) => core(0, 1900, 1900, 30, PARTLY_PUBLISHED),
            (Kind::FloatCompare, _) => core(0, 92, 132, 2, "RapidStream reports for the stages; the area our estimate"),
            (Kind::Convert, _) => core(0, 8 * bits, 7 * bits, 5, ESTIMATED),
            (Kind::Multiply, 32) => core(3, 50, 170, 4, ESTIMATED),
            (Kind::Multiply, _) => core(10, 250, 450, 6, ESTIMATED),
            (Kind::Divide, _) => core(0, 2 * bits * bits, 2 * bits * bits, bits + 4, ESTIMATED),
            (Kind::Add, _) => logic(bits, 1.5),
            (Kind::Shift, _) => logic(3 * bits, 2.0),
            (Kind::Logic, _) => logic(bits.div_ceil(2), 0.5),
            (Kind::Read, _) => core(0, 0, 0, 2, ESTIMATED),
        }
    }
}

/// Up to this depth, a memory is made of LUTs.
pub const DEEPEST_LUTRAM: u64 = 64;

pub fn memory(depth: u64, ty: Type) -> Area {
    if depth <= DEEPEST_LUTRAM {
        return Area::new(bits(ty) * depth.min(2), bits(ty), 0, 0);
    }
    let shapes = [(512, 36), (1024, 18), (2048, 9), (4096, 4), (8192, 2), (16_384, 1)];
    let blocks = shapes.map(|(words, width)| depth.div_ceil(words).saturating_mul(bits(ty).div_ceil(width)));
    Area::new(0, 0, 0, blocks.into_iter().fold(u64::MAX, u64::min))
}

/// Holds a number back for some stages, in shift registers of 32.
pub fn delay(ty: Type, stages: f64) -> Area {
    if stages < 1.0 { Area::default() } else { Area::new(bits(ty) * (stages as u64 - 1).div_ceil(32), bits(ty), 0, 0) }
}
