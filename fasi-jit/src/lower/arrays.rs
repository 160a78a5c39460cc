//! Loads and stores. Every address is checked against its array's length, or is shown to be within it, whatever the kernel
//! has checked itself.

use super::scalars::Condition;
use super::{Held, Lowering};
use crate::code::{Access, Class, Op, Place, Reg, Relation, ScalarOp, Shift, Size, VectorOp};
use crate::frame::{self, Exit, MOST_PARTS};
use crate::lanes::{Lanes, Layout};
use fasi_core::simd::LANES;
use fasi_lang::ir::{Array, BinaryOp, CompareOp, Expr, Home, LaneOp, Site, Type, Value};
use fasi_lang::passes::Masked;

/// An element at a constant index is addressed by an offset, up to this many bytes.
const LONGEST_OFFSET: u64 = 1 << 24;

/// An array that the code names.
pub struct Reached {
    pub array: Array,
    pub home: Home,
    pub spacing: Spacing,
    /// The length that the code takes it to have.
    pub len: Option<usize>,
}

/// How an array lies in memory.
#[derive(Clone, Copy)]
pub struct Spacing {
    /// The bytes from one element to the next, which are a power of two.
    pub element: usize,
    /// The bytes from one lane's number to the next one's. They are 0 if the lanes share the array.
    lane: usize,
    /// The bytes from one tile's to the next one's.
    tile: usize,
}

/// A register, and an offset from the address in it.
type Address = (Reg, usize);

impl Spacing {
    pub(super) fn of(Masked { kernel, varying }: &Masked, array: Array, len: Option<usize>, layout: Layout) -> Spacing {
        let bytes = kernel[array].ty.bytes();
        let shared = |element| Spacing { element, lane: 0, tile: 0 };
        match kernel[array].home {
            Home::Member(_) if layout.is_alone => shared(LANES * bytes),
            Home::Member(_) => Spacing { element: LANES * bytes, lane: bytes, tile: len.unwrap_or(0) * LANES * bytes },
            Home::Data(_) => shared(bytes),
            Home::Scratch if varying.array(array) => {
                let lane = layout.slot.bytes();
                Spacing { element: layout.lanes() * lane, lane, tile: LANES * lane }
            }
            Home::Scratch | Home::Table(_) => shared(8),
        }
    }

    pub fn shift(self) -> u8 {
        self.element.trailing_zeros() as u8
    }

    fn of_lane(self, lane: usize) -> usize {
        lane / LANES * self.tile + lane % LANES * self.lane
    }
}

impl Lowering<'_> {
    /// Finds the members that are in the lanes within their tile.
    pub(super) fn locate_strips(&mut self, arrays: &[Reached]) {
        let in_earlier_tiles = self.compute_with(ScalarOp::And, Type::U64, self.first, !(LANES as u64 - 1));
        let in_own_tile = self.compute_with(ScalarOp::And, Type::U64, self.first, LANES as u64 - 1);
        for &Reached { array, len, .. } in arrays.iter().filter(|reached| matches!(reached.home, Home::Member(_))) {
            let mut numbers = self.compute_with(ScalarOp::Mul, Type::U64, in_earlier_tiles, len.unwrap_or(0) as u64);
            if self.b.layout.members() < LANES {
                numbers = self.compute(ScalarOp::Add, Type::U64, numbers, in_own_tile);
            }
            let bytes =
                self.compute_with(ScalarOp::Shl, Type::U64, numbers, self.kernel[array].ty.bytes().ilog2().into());
            let base = self.base(array);
            self.strips[array.index()] = Some(self.compute(ScalarOp::Add, Type::U64, bytes, base));
        }
    }

    /// Makes bytes of a loop's counter once, for all the arrays that it may index.
    pub(super) fn scale_counter(&mut self, counter: Value, reg: Reg) {
        for shift in self.shifts.clone() {
            let bytes = self.compute_with(ScalarOp::Shl, Type::U64, reg, shift.into());
            self.scaled.insert((counter, shift), bytes);
        }
    }

    fn base(&mut self, array: Array) -> Reg {
        self.strips[array.index()].unwrap_or_else(|| self.b.at(Place::Frame(frame::descriptor(array)[0])))
    }

    pub(super) fn len(&mut self, array: Array) -> Reg {
        match self.lengths.get(array.index()).copied().flatten() {
            Some(len) => self.b.word(len as u64),
            None => self.b.at(Place::Frame(frame::descriptor(array)[1])),
        }
    }

    /// Where each part of an element is. Past the end, that is in the row `spare` of the frame.
    fn element(&mut self, array: Array, index: Value, spare: usize) -> [Address; MOST_PARTS] {
        let (spacing, layout) = (self.spacings[array.index()], self.b.layout);
        let of_part = |part: usize| spacing.of_lane(part % layout.parts * layout.lanes_in_a_part());
        let base = self.base(array);
        if self.is_surely_within(array, index) {
            let (address, offset) = match self.known[index.index()].map(|index| index << spacing.shift()) {
                Some(offset @ ..LONGEST_OFFSET) => (base, offset as usize),
                _ => {
                    let bytes = self.scaled.get(&(index, spacing.shift())).copied().unwrap_or_else(|| {
                        let index = self.scalar(index);
                        self.compute_with(ScalarOp::Shl, Type::U64, index, spacing.shift().into())
                    });
                    (self.compute(ScalarOp::Add, Type::U64, bytes, base), 0)
                }
            };
            return std::array::from_fn(|part| (address, offset + of_part(part)));
        }
        let index = self.scalar(index);
        let mut nearby = (self.checked(array, base, index, spare), 0);
        std::array::from_fn(|part| {
            // Another tile may be further away than the spare row is long.
            if of_part(part) >= nearby.1 + spacing.element {
                let base = self.compute_with(ScalarOp::Add, Type::U64, base, of_part(part) as u64);
                nearby = (self.checked(array, base, index, spare), of_part(part));
            }
            (nearby.0, of_part(part).saturating_sub(nearby.1))
        })
    }

    fn checked(&mut self, array: Array, base: Reg, index: Reg, spare: usize) -> Reg {
        let sources = [base, index, self.len(array)];
        self.b.define(Class::Scalar, Op::Element { shift: self.spacings[array.index()].shift(), spare }, &sources)
    }

    /// Whether the array's numbers are narrower than the lanes, and lie side by side.
    fn is_packed(&self, array: Array) -> bool {
        self.kernel[array].home != Home::Scratch && self.kernel[array].ty.bytes() < self.b.layout.slot.bytes()
    }

    fn load_parts(&mut self, array: Array, addresses: [Address; MOST_PARTS]) -> Lanes {
        let access = if self.is_packed(array) { Access::Half } else { Access::Vector };
        let parts = self.b.by_parts(|b, part| {
            let (address, offset) = addresses[part];
            b.define(Class::Vector, Op::Load { access, offset }, &[address])
        });
        match self.kernel[array].ty.bytes() < self.b.layout.slot.bytes() {
            true if self.is_packed(array) => self.b.unpacked(parts),
            true => self.b.lower_halves(parts),
            false => parts,
        }
    }

    pub(super) fn load_shared(&mut self, ty: Type, address: Reg, offset: usize) -> Held {
        let mut load = |class, access| self.b.define(class, Op::Load { access, offset }, &[address]);
        if ty.is_float() {
            return Held::Lanes(Lanes::shared(load(Class::Vector, Access::Splat(Size::of(ty)))));
        }
        let number = load(Class::Scalar, Access::Scalar(Size::of(ty)));
        if ty == Type::Bool { Held::Condition(self.is_not_zero(number)) } else { Held::Scalar(number) }
    }

    pub(super) fn load(&mut self, array: Array, index: Value) -> Held {
        if self.varying.value(index) {
            return Held::Lanes(match self.first_of_consecutive(index) {
                Some(first) if matches!(self.kernel[array].home, Home::Data(_)) => self.stretch(array, index, first),
                _ => self.gather(array, index),
            });
        }
        let addresses @ [(address, offset), ..] = self.element(array, index, frame::ZEROS);
        match self.varying.array(array) {
            true => Held::Lanes(self.load_parts(array, addresses)),
            false => self.load_shared(self.kernel[array].ty, address, offset),
        }
    }

    /// The shared number that an index is in the first lane, if it counts up from there.
    fn first_of_consecutive(&self, index: Value) -> Option<Value> {
        let Expr::Binary(BinaryOp::Add, first, step) = self.definitions[index.index()]? else { return None };
        match [first, step].map(|operand| self.definitions[operand.index()]) {
            [Some(Expr::Lanes(LaneOp::Splat(first))), Some(Expr::Lanes(LaneOp::Number))] => Some(first),
            _ => None,
        }
    }

    /// Consecutive elements of data. Only those at the end of the column are gathered.
    fn stretch(&mut self, array: Array, index: Value, first: Value) -> Lanes {
        let (ty, layout) = (self.kernel[array].ty, self.b.layout);
        let [first, len] = [self.scalar(first), self.len(array)];
        let [zero, lanes] = [0, layout.lanes() as u64].map(|bits| self.b.word(bits));
        let left = self.compute(ScalarOp::Sub, Type::U64, len, first);
        let left = self.choose(Condition::of(Relation::Below, first, len), [left, zero]);
        let result = self.b.new_lanes(ty);
        self.either(Condition::of(Relation::Below, left, lanes), |lowering, is_at_the_end| {
            let loaded = if is_at_the_end {
                lowering.gather(array, index)
            } else {
                let bytes = lowering.compute_with(ScalarOp::Shl, Type::U64, first, ty.bytes().ilog2().into());
                let base = lowering.base(array);
                let address = lowering.compute(ScalarOp::Add, Type::U64, bytes, base);
                lowering.load_parts(
                    array,
                    std::array::from_fn(|part| (address, part * layout.lanes_in_a_part() * ty.bytes())),
                )
            };
            lowering.copy_lanes(result, loaded);
        });
        result
    }

    /// Each lane's element as an offset from the array's base, and whether it is within the array.
    fn offsets(&mut self, array: Array, index: Value) -> [Lanes; 2] {
        let spacing = self.spacings[array.index()];
        let indices = self.lanes(index);
        let mut offsets = self.b.shifted(Shift::Left, Size::Bits64, indices, spacing.shift());
        if spacing.lane != 0 {
            let of_lanes = self.b.for_each_lane(Type::U64, |lane| spacing.of_lane(lane));
            offsets = self.b.apply(VectorOp::Add(Type::U64), [offsets, of_lanes]);
        }
        if self.is_surely_within(array, index) {
            return [offsets, self.b.constant(u64::MAX)];
        }
        let len = self.len(array);
        let len = self.splat(len, Type::U64);
        [offsets, self.b.compare(CompareOp::Lt, Type::U64, [indices, len], false)]
    }

    fn gather(&mut self, array: Array, index: Value) -> Lanes {
        let [offsets, is_within] = self.offsets(array, index);
        let base = self.base(array);
        self.b.gather(self.kernel[array].ty, base, offsets, is_within)
    }

    fn scatter(&mut self, array: Array, index: Value, numbers: Lanes, mask: Option<Lanes>) {
        let [offsets, is_within] = self.offsets(array, index);
        let mask = mask.map_or(is_within, |mask| self.b.apply(VectorOp::And(Type::Bool), [mask, is_within]));
        let [base, dump] =
            [self.base(array), self.compute_with(ScalarOp::Add, Type::U64, self.b.frame, frame::DUMP as u64)];
        let [base, dump] = [base, dump].map(|address| self.splat(address, Type::U64));
        let addresses = self.b.apply(VectorOp::Add(Type::U64), [base, offsets]);
        let addresses = self.b.select(Type::U64, mask, [addresses, dump]);
        self.store_each(addresses, self.kernel[array].ty, numbers);
    }

    pub(super) fn store(&mut self, array: Array, index: Value, value: Value, mask: Option<Value>) {
        assert!(matches!(self.kernel[array].home, Home::Member(_) | Home::Scratch), "data and tables are only read");
        if !self.varying.array(array) {
            return self.store_shared(array, index, value, mask);
        }
        let ty = self.kernel[array].ty;
        let mut lanes = self.lanes(value);
        let mask = mask.map(|mask| self.lanes(mask));
        if self.varying.value(index) {
            return self.scatter(array, index, lanes, mask);
        }
        let addresses = self.element(array, index, frame::DUMP);
        if let Some(mask) = mask {
            let old = self.load_parts(array, addresses);
            lanes = self.b.select(ty, mask, [lanes, old]);
        }
        let (access, lanes) = match self.is_packed(array) {
            true => (Access::Half, self.b.packed(lanes)),
            false => (Access::Vector, self.b.unpaired(ty, lanes)),
        };
        for ((address, offset), part) in addresses.into_iter().zip(lanes.parts).take(self.b.layout.parts) {
            self.b.effect(Op::Store { access, offset }, &[address, part]);
        }
    }

    fn store_shared(&mut self, array: Array, index: Value, value: Value, mask: Option<Value>) {
        let [(address, offset), ..] = self.element(array, index, frame::DUMP);
        let ty = self.kernel[array].ty;
        let (access, value) = match ty.is_float() {
            true => (Access::Splat(Size::of(ty)), self.lanes(value).parts[0]),
            false => (Access::Scalar(Size::of(ty)), self.scalar(value)),
        };
        let store = |lowering: &mut Self| lowering.b.effect(Op::Store { access, offset }, &[address, value]);
        match mask.map(|mask| self.condition(mask)) {
            Some(is_wanted) => self.unless(is_wanted.negated(), store),
            None => store(self),
        }
    }

    pub(super) fn reserve(&mut self, array: Array, len: Value, site: Site) {
        let least = self.least_lengths[array.index()];
        if self.most(len) <= least {
            return;
        }
        let room = self.len(array);
        let fits = match self.values[len.index()] {
            Some(Held::Largest(lengths)) => {
                let room = self.splat(room, Type::U64);
                let is_longer = self.b.compare(CompareOp::Lt, Type::U64, [room, lengths], false);
                let is_longer = self.b.any(is_longer);
                self.is_not_zero(is_longer).negated()
            }
            _ => Condition::of(Relation::BelowOrEqual, self.scalar(len), room),
        };
        self.unless(fits, |lowering| {
            let sources = [lowering.b.frame, lowering.scalar(len)];
            lowering
                .b
                .effect(Op::Store { access: Access::Scalar(Size::Bits64), offset: frame::ARGUMENTS[0] }, &sources);
            lowering.exit(Exit::Reserve(array, site));
        });
        if let Some(len) = self.known[len.index()] {
            self.reservations.push((array, least));
            self.least_lengths[array.index()] = len;
        }
    }
}
