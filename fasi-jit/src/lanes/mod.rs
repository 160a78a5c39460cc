//! Appends operations on whole values, each of which takes several vector registers.

mod arithmetic;
mod casts;
mod halves;

use crate::code::{Class, Code, Inst, Op, Place, Reg, Size, VectorOp};
use crate::frame::{MOST_PARTS, MOST_VECTOR_BYTES};
use crate::machine::Machine;
use fasi_lang::ir::{Scalar, Type};
use rustc_hash::FxHashMap;

/// How the lanes lie in registers.
#[derive(Clone, Copy)]
pub struct Layout {
    pub machine: &'static Machine,
    /// The room of every lane. It is 64 bits if any number that varies needs it, so one mask serves every type.
    /// The module `halves` says what then becomes of narrower numbers.
    pub slot: Size,
    /// The vector registers of one value.
    pub parts: usize,
    /// Whether the lanes hold the terms of one member's loops, and not a member each.
    pub is_alone: bool,
}

/// A number of each lane.
#[derive(Clone, Copy, PartialEq)]
pub struct Lanes {
    pub parts: [Reg; MOST_PARTS],
    /// Whether it is the same in all, and so has one register for every part.
    pub is_shared: bool,
}

type Bytes = [u8; MOST_VECTOR_BYTES];

pub struct Builder {
    pub code: Code,
    pub layout: Layout,
    /// The address of the frame.
    pub frame: Reg,
    vectors: FxHashMap<Bytes, Reg>,
    repeated: FxHashMap<u64, Reg>,
    at_home: FxHashMap<Place, Reg>,
}

impl Layout {
    #[inline]
    pub fn lanes_in_a_part(self) -> usize {
        self.machine.vector_bytes >> self.slot.bytes().ilog2()
    }

    #[inline]
    pub fn lanes(self) -> usize {
        self.parts * self.lanes_in_a_part()
    }

    /// How many members run together.
    #[inline]
    pub fn members(self) -> usize {
        if self.is_alone { 1 } else { self.lanes() }
    }
}

impl Lanes {
    pub fn shared(reg: Reg) -> Lanes {
        Lanes { parts: [reg; MOST_PARTS], is_shared: true }
    }
}

/// The bits of a number as a 64-bit lane holds them.
fn slot_bits(bits: u64, size: Size) -> u64 {
    if size == Size::Bits64 { bits } else { bits << 32 | bits & 0xffff_ffff }
}

impl Builder {
    pub fn new(layout: Layout) -> Builder {
        let mut code = Code::default();
        let frame = code.new_reg(Class::Scalar, Some(Place::Register(layout.machine.frame)));
        Builder {
            code,
            layout,
            frame,
            vectors: FxHashMap::default(),
            repeated: FxHashMap::default(),
            at_home: FxHashMap::default(),
        }
    }

    pub fn effect(&mut self, op: Op, sources: &[Reg]) {
        self.code.insts.push(Inst::new(op, None, sources));
    }

    pub fn assign(&mut self, target: Reg, op: Op, sources: &[Reg]) {
        self.code.insts.push(Inst::new(op, Some(target), sources));
    }

    pub fn define(&mut self, class: Class, op: Op, sources: &[Reg]) -> Reg {
        let target = self.code.new_reg(class, None);
        self.assign(target, op, sources);
        target
    }

    /// A scalar that can always be read from this place.
    pub fn at(&mut self, home: Place) -> Reg {
        *self.at_home.entry(home).or_insert_with(|| self.code.new_reg(Class::Scalar, Some(home)))
    }

    pub fn word(&mut self, bits: u64) -> Reg {
        let home = match i32::try_from(bits as i64) {
            Ok(number) => Place::Immediate(number),
            Err(_) => {
                let vector = self.repeated(bits, Size::Bits64).parts[0];
                self.code.regs[vector.index()].home.expect("a constant is in the pool")
            }
        };
        self.at(home)
    }

    /// A constant. Any bytes past the length of a vector are ignored.
    fn vector(&mut self, bytes: Bytes) -> Reg {
        *self.vectors.entry(bytes).or_insert_with(|| {
            let home = Place::Pool(self.code.pool.len());
            self.code.pool.extend(&bytes[..self.layout.machine.vector_bytes]);
            self.code.new_reg(Class::Vector, Some(home))
        })
    }

    /// These bits in every lane.
    pub fn repeated(&mut self, bits: u64, size: Size) -> Lanes {
        let bits = slot_bits(bits, size);
        let known = self.repeated.get(&bits).copied();
        Lanes::shared(known.unwrap_or_else(|| {
            let reg = self.vector(bytemuck::cast([bits; MOST_VECTOR_BYTES / 8]));
            self.repeated.insert(bits, reg);
            reg
        }))
    }

    pub fn constant(&mut self, number: impl Into<Scalar>) -> Lanes {
        let Scalar { ty, bits } = number.into();
        self.repeated(bits, Size::of(ty))
    }

    /// An integer for each lane.
    pub fn for_each_lane(&mut self, ty: Type, number: impl Fn(usize) -> usize) -> Lanes {
        let layout = self.layout;
        let unpaired = self.by_parts(|builder, part| {
            let mut bytes = [0; MOST_VECTOR_BYTES];
            let rooms = bytes[..layout.machine.vector_bytes].chunks_mut(layout.slot.bytes());
            for (lane, room) in (part * layout.lanes_in_a_part()..).zip(rooms) {
                room.copy_from_slice(&slot_bits(number(lane) as u64, Size::of(ty)).to_le_bytes()[..room.len()]);
            }
            builder.vector(bytes)
        });
        self.paired(ty, unpaired)
    }

    pub fn by_parts(&mut self, mut make: impl FnMut(&mut Builder, usize) -> Reg) -> Lanes {
        let mut parts = [make(self, 0); MOST_PARTS];
        (1..self.layout.parts).for_each(|part| parts[part] = make(self, part));
        Lanes { parts, is_shared: false }
    }

    /// An operation on every part. One whose sources are those of the part before shares that one's result.
    pub fn map<const N: usize>(&mut self, op: Op, sources: [Lanes; N]) -> Lanes {
        let mut last = None;
        let lanes = self.by_parts(|builder, part| {
            let sources = sources.map(|lanes| lanes.parts[part]);
            let known = last.filter(|(known, _)| *known == sources);
            last.insert(known.unwrap_or_else(|| (sources, builder.define(Class::Vector, op, &sources)))).1
        });
        Lanes { is_shared: sources.iter().all(|lanes| lanes.is_shared), ..lanes }
    }

    pub fn apply<const N: usize>(&mut self, op: VectorOp, sources: [Lanes; N]) -> Lanes {
        self.map(Op::Vector(op), sources)
    }

    /// An operation whose second source is a constant.
    pub fn apply_with(&mut self, op: VectorOp, lanes: Lanes, number: impl Into<Scalar>) -> Lanes {
        let constant = self.constant(number);
        self.apply(op, [lanes, constant])
    }
}
