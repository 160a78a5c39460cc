//! The IR's operations on lanes, from those that every machine has.

use super::{Builder, Lanes};
use crate::code::{Class, Op, Reg, Shift, Size, VectorOp};
use fasi_lang::ir::{BinaryOp, CompareOp, Type, UnaryOp};

fn sign_bit(size: Size) -> u64 {
    1 << (8 * size.bytes() - 1)
}

impl Builder {
    fn with_bits(&mut self, op: VectorOp, lanes: Lanes, bits: u64, size: Size) -> Lanes {
        let bits = self.repeated(bits, size);
        self.apply(op, [lanes, bits])
    }

    pub fn not(&mut self, a: Lanes) -> Lanes {
        self.apply_with(VectorOp::Xor(Type::Bool), a, u64::MAX)
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Type, a: Lanes) -> Lanes {
        let size = Size::of(ty);
        match op {
            UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Trunc | UnaryOp::RoundTiesEven => {
                self.apply(VectorOp::Round(op, size), [a])
            }
            UnaryOp::Neg if ty.is_float() => self.with_bits(VectorOp::Xor(ty), a, sign_bit(size), size),
            UnaryOp::Neg => {
                let zero = self.constant(0u64);
                self.apply(VectorOp::Sub(ty), [zero, a])
            }
            UnaryOp::Not => self.not(a),
            UnaryOp::Abs => self.with_bits(VectorOp::And(ty), a, sign_bit(size) - 1, size),
            UnaryOp::Sqrt => self.apply(VectorOp::Sqrt(size), [a]),
            UnaryOp::CountOnes => self.count_ones(ty, a),
            UnaryOp::LeadingZeros => {
                let smeared = (0..(8 * size.bytes()).ilog2()).fold(a, |bits, step| {
                    let lower = self.shifted(Shift::Right, size, bits, 1 << step);
                    self.apply(VectorOp::Or(ty), [bits, lower])
                });
                let leading = self.not(smeared);
                self.count_ones(ty, leading)
            }
        }
    }

    /// Adds neighbouring fields of 1 bit, then those of 2 bits, and so on.
    fn count_ones(&mut self, ty: Type, a: Lanes) -> Lanes {
        let size = Size::of(ty);
        (0..(8 * size.bytes()).ilog2()).fold(a, |counts, step| {
            let even_fields = u64::MAX / ((1 << (1 << step)) + 1);
            let odd = self.shifted(Shift::Right, size, counts, 1 << step);
            let fields = [counts, odd].map(|fields| self.with_bits(VectorOp::And(ty), fields, even_fields, size));
            self.apply(VectorOp::Add(ty), fields)
        })
    }

    /// `known` is the bits of `b`, if it is a constant. `None` means that integers must be divided a lane at a time.
    pub fn binary(&mut self, op: BinaryOp, ty: Type, [a, b]: [Lanes; 2], known: Option<u64>) -> Option<Lanes> {
        let size = Size::of(ty);
        let log = known.filter(|bits| bits.is_power_of_two() && !ty.is_float()).map(|bits| bits.ilog2() as u8);
        let op = match (op, log) {
            (BinaryOp::Add, _) => VectorOp::Add(ty),
            (BinaryOp::Sub, _) => VectorOp::Sub(ty),
            (BinaryOp::Mul, Some(log)) => return Some(self.shifted(Shift::Left, size, a, log)),
            (BinaryOp::Mul, _) if ty.is_wide() && !ty.is_float() => return Some(self.wide_product(a, b, known)),
            (BinaryOp::Mul, _) => VectorOp::Mul(ty),
            (BinaryOp::Div, _) if ty.is_float() => VectorOp::Div(size),
            (BinaryOp::Div, Some(log)) if !ty.is_signed() => return Some(self.shifted(Shift::Right, size, a, log)),
            (BinaryOp::Rem, Some(log)) if !ty.is_signed() => {
                return Some(self.with_bits(VectorOp::And(ty), a, (1 << log) - 1, size));
            }
            (BinaryOp::Div | BinaryOp::Rem, _) => return None,
            (BinaryOp::And, _) => VectorOp::And(ty),
            (BinaryOp::Or, _) => VectorOp::Or(ty),
            (BinaryOp::Xor, _) => VectorOp::Xor(ty),
            (BinaryOp::Shl | BinaryOp::Shr, _) => return Some(self.shift(op, ty, [a, b], known)),
            (BinaryOp::CopySign, _) => {
                let magnitude = self.unary(UnaryOp::Abs, ty, a);
                let sign = self.with_bits(VectorOp::And(ty), b, sign_bit(size), size);
                return Some(self.apply(VectorOp::Or(ty), [magnitude, sign]));
            }
        };
        Some(self.apply(op, [a, b]))
    }

    fn wide_product(&mut self, a: Lanes, b: Lanes, known: Option<u64>) -> Lanes {
        let add = VectorOp::Add(Type::U64);
        let [mut crossed, other] = [[a, b], [b, a]].map(|[upper, lower]| {
            let upper = self.shifted(Shift::Right, Size::Bits64, upper, 32);
            self.apply(VectorOp::MulHalves, [upper, lower])
        });
        if known.is_none_or(|bits| bits >> 32 != 0) {
            crossed = self.apply(add, [crossed, other]);
        }
        let upper = self.shifted(Shift::Left, Size::Bits64, crossed, 32);
        let lower = self.apply(VectorOp::MulHalves, [a, b]);
        self.apply(add, [upper, lower])
    }

    pub fn shifted(&mut self, shift: Shift, size: Size, a: Lanes, distance: u8) -> Lanes {
        if distance == 0 { a } else { self.apply(VectorOp::Shift(shift, size, distance), [a]) }
    }

    fn shift(&mut self, op: BinaryOp, ty: Type, [a, distance]: [Lanes; 2], known: Option<u64>) -> Lanes {
        let size = Size::of(ty);
        let shift = match (op, ty) {
            (BinaryOp::Shl, _) => Shift::Left,
            (_, Type::I32) => Shift::Signed,
            (_, Type::I64) => {
                // Flipping the shifted sign and taking it away again spreads it upwards.
                let sign = self.constant(i64::MIN);
                let [a, sign] = [a, sign].map(|lanes| self.shift(op, Type::U64, [lanes, distance], known));
                let flipped = self.apply(VectorOp::Xor(ty), [a, sign]);
                return self.apply(VectorOp::Sub(ty), [flipped, sign]);
            }
            _ => Shift::Right,
        };
        let longest = 8 * size.bytes() as u64 - 1;
        if let Some(distance) = known {
            return self.shifted(shift, size, a, (distance & longest) as u8);
        }
        let distance = self.with_bits(VectorOp::And(ty), distance, longest, size);
        self.apply(VectorOp::ShiftEach(shift, size), [a, distance])
    }

    /// `ty` is the type of the operands.
    pub fn compare(&mut self, op: CompareOp, ty: Type, [a, b]: [Lanes; 2], is_negated: bool) -> Lanes {
        let size = Size::of(ty);
        let mut mask = match op {
            _ if ty.is_float() => self.apply(VectorOp::Compare { op, size, is_negated }, [a, b]),
            CompareOp::Ne => return self.compare(CompareOp::Eq, ty, [a, b], !is_negated),
            CompareOp::Le => return self.compare(CompareOp::Lt, ty, [b, a], !is_negated),
            CompareOp::Eq => self.apply(VectorOp::Equal(size), [a, b]),
            CompareOp::Lt if ty.is_signed() => self.apply(VectorOp::Greater(size), [b, a]),
            CompareOp::Lt => {
                let as_signed = [b, a].map(|lanes| self.with_bits(VectorOp::Xor(ty), lanes, sign_bit(size), size));
                self.apply(VectorOp::Greater(size), as_signed)
            }
        };
        if is_negated && !ty.is_float() {
            mask = self.not(mask);
        }
        self.unpaired(ty, mask)
    }

    pub fn select(&mut self, ty: Type, mask: Lanes, [then, otherwise]: [Lanes; 2]) -> Lanes {
        let mask = self.paired(ty, mask);
        self.apply(VectorOp::Select(Size::of(ty)), [mask, then, otherwise])
    }

    /// A scalar that is 0 if no lane is true.
    pub fn any(&mut self, mask: Lanes) -> Reg {
        self.fold(VectorOp::Or(Type::Bool), mask)
    }

    /// Two scalars that are equal if every lane is true.
    pub fn all(&mut self, mask: Lanes) -> [Reg; 2] {
        [self.fold(VectorOp::And(Type::Bool), mask), self.word(self.layout.machine.all_lanes)]
    }

    fn fold(&mut self, op: VectorOp, mask: Lanes) -> Reg {
        let (mut parts, mut count) = (mask.parts, self.layout.parts);
        while count > 1 {
            count /= 2;
            for part in 0..count {
                parts[part] = self.define(Class::Vector, Op::Vector(op), &[parts[2 * part], parts[2 * part + 1]]);
            }
        }
        self.define(Class::Scalar, Op::MaskBits, &parts[..1])
    }

    /// The numbers at `base` plus these 64-bit offsets, or 0 where the mask is false.
    pub fn gather(&mut self, ty: Type, base: Reg, offsets: Lanes, mut mask: Lanes) -> Lanes {
        if !ty.is_wide() {
            let narrow = self.paired(ty, mask);
            mask = self.packed(narrow);
        }
        let gathered = self.by_parts(|builder, part| {
            // The instruction spoils its mask, so each gets one of its own.
            let mask = builder.define(Class::Vector, Op::Vector(VectorOp::And(Type::Bool)), &[mask.parts[part]; 2]);
            builder.define(Class::Vector, Op::Gather(Size::of(ty)), &[base, offsets.parts[part], mask])
        });
        if ty.is_wide() { gathered } else { self.unpacked(gathered) }
    }
}
