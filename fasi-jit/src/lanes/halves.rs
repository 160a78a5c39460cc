//! 32-bit numbers in lanes of 64 bits. They have three forms.
//!
//! - *Unpaired*, each fills both halves of its lane. So it lines up with wide numbers and with masks.
//! - *Paired*, two parts share a register, which halves the work. Every 128 bits have two numbers of the first part, and
//!   then two of the second. Values are held in this form, if there are parts to pair.
//! - *Packed*, a part's numbers lie side by side in the lower half of its register, as they do in memory.

use super::{Builder, Lanes};
use crate::code::{Class, Op, Size, VectorOp};
use fasi_lang::ir::Type;

impl Builder {
    fn has_pairs(&self, ty: Type) -> bool {
        self.layout.slot == Size::Bits64 && self.layout.parts > 1 && !ty.is_wide() && ty != Type::Bool
    }

    /// Registers of their own for a value of this type.
    pub fn new_lanes(&mut self, ty: Type) -> Lanes {
        let step = if self.has_pairs(ty) { 2 } else { 1 };
        let mut last = self.frame;
        self.by_parts(|builder, part| {
            if part % step == 0 {
                last = builder.code.new_reg(Class::Vector, None);
            }
            last
        })
    }

    /// As a value of this type is held.
    pub fn paired(&mut self, ty: Type, unpaired: Lanes) -> Lanes {
        if !self.has_pairs(ty) || unpaired.is_shared {
            return unpaired;
        }
        let side =
            |side: usize| Lanes { parts: std::array::from_fn(|part| unpaired.parts[part & !1 | side]), ..unpaired };
        self.apply(VectorOp::Pair, [side(0), side(1)])
    }

    /// Undoes [`Builder::paired`].
    pub fn unpaired(&mut self, ty: Type, held: Lanes) -> Lanes {
        if !self.has_pairs(ty) || held.is_shared {
            return held;
        }
        self.by_parts(|builder, part| {
            let op = if part % 2 == 0 { VectorOp::UnpairFirst } else { VectorOp::UnpairSecond };
            builder.define(Class::Vector, Op::Vector(op), &[held.parts[part]])
        })
    }

    /// The lower halves of 64-bit lanes, as a 32-bit value is held.
    pub fn lower_halves(&mut self, wide: Lanes) -> Lanes {
        if self.has_pairs(Type::U32) && !wide.is_shared {
            self.paired(Type::U32, wide)
        } else {
            self.apply(VectorOp::RepeatLower, [wide])
        }
    }

    /// From a 32-bit value as it is held.
    pub fn packed(&mut self, held: Lanes) -> Lanes {
        let (count, has_pairs) = (self.layout.lanes_in_a_part(), self.has_pairs(Type::U32));
        self.permuted(held, |part, place| match place % count {
            lane if has_pairs => lane / 2 * 4 + part % 2 * 2 + lane % 2,
            lane => 2 * lane,
        })
    }

    /// Undoes [`Builder::packed`].
    pub fn unpacked(&mut self, packed: Lanes) -> Lanes {
        let unpaired = self.permuted(packed, |_, place| place / 2);
        self.paired(Type::U32, unpaired)
    }

    /// `source` says, for a part and for each of its 32-bit places, from which place the number comes.
    fn permuted(&mut self, a: Lanes, source: impl Fn(usize, usize) -> usize) -> Lanes {
        let moves_bytes = self.layout.machine.permuted_bytes == 1;
        let index = |place: u32| if moves_bytes { 0x0302_0100 + place * 0x0404_0404 } else { place };
        let orders = self.by_parts(|builder, part| {
            let part = if a.is_shared { 0 } else { part };
            builder
                .vector(bytemuck::cast::<[u32; 16], _>(std::array::from_fn(|place| index(source(part, place) as u32))))
        });
        self.apply(VectorOp::Permute, [Lanes { is_shared: a.is_shared, ..orders }, a])
    }
}
