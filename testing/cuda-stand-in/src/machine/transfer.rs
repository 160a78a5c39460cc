//! Moves the bytes of an access whose addresses have been resolved.

use std::ops::Range;

use super::traffic::Pattern;
use super::{Allowances, atomic, little_endian};
use crate::lanes::{Lanes, PerLane, WARP_SIZE, each, lowest, span};
use crate::memory::{AccessKind, Clock, Shadowed, Violation};
use crate::program::{Access, Operands};
use crate::registers::Registers;
use crate::types::Space;

/// The part of an access that goes to one memory, and is known to lie inside it.
pub struct Transfer<'a> {
    pub access: &'a Access,
    pub operands: &'a Operands,
    pub space: Space,
    pub offsets: &'a PerLane<u64>,
    pub lanes: Lanes,
    pub pattern: Pattern,
}

/// Runs `$body` with `$bytes` as the constant `$size`, so that each copy in it is a single move.
macro_rules! with_constant {
    ($size:ident = $bytes:expr, $body:expr) => {
        with_constant!($size = $bytes, $body, 1 2 4 8)
    };
    ($size:ident = $bytes:expr, $body:expr, $($choice:literal)*) => {
        match $bytes {
            $($choice => {
                const $size: usize = $choice;
                $body
            })*
            _ => unreachable!("no type has another size"),
        }
    };
}

impl Transfer<'_> {
    /// Tells whether memory may have changed.
    #[inline(always)]
    pub fn checked(
        &self,
        memory: &mut Shadowed,
        registers: &mut Registers,
        clock: &Clock,
        allowances: Allowances,
    ) -> Result<bool, (usize, Violation)> {
        let kind = self.access.kind;
        if allowances.same_value_stores && kind == AccessKind::Store {
            return self.store_excusing_repeats(memory, registers, clock).map(|()| true);
        }
        let size = self.access.bytes();
        let touch = (kind, self.space);
        let first = self.offsets[lowest(self.lanes)] as usize;
        let unchecked = match (self.pattern, kind) {
            (Pattern::Broadcast, AccessKind::Load | AccessKind::NonCoherentLoad) => {
                memory.witnesses(self.space, first, size, self.lanes, clock)
            }
            (Pattern::Consecutive, _) if memory.touch_consecutive(touch, first, size, self.lanes, clock) => 0,
            _ => self.lanes,
        };
        if unchecked != 0 {
            memory.touch(touch, self.offsets, size, unchecked, clock)?;
        }
        let mut changed = kind == AccessKind::Store;
        match kind {
            AccessKind::Load | AccessKind::NonCoherentLoad => self.load(&memory.bytes, registers),
            AccessKind::Store => self.store(&mut memory.bytes, registers),
            AccessKind::Atomic(operation) => {
                let [b, c] = [1, 2].map(|index| registers.read_any(self.operands.reads[index], self.lanes));
                let mut old = [0; WARP_SIZE];
                for lane in each(self.lanes) {
                    let place = &mut memory.bytes[self.offsets[lane] as usize..][..size];
                    old[lane] = little_endian(place);
                    let new = atomic::updated(operation, self.access.ty, self.space, old[lane], [b[lane], c[lane]]);
                    place.copy_from_slice(&new.to_le_bytes()[..size]);
                    changed |= little_endian(place) != old[lane];
                }
                registers.write_any(self.operands.writes[0], &old, self.lanes);
            }
        }
        Ok(changed)
    }

    #[cold]
    fn store_excusing_repeats(
        &self,
        memory: &mut Shadowed,
        registers: &Registers,
        clock: &Clock,
    ) -> Result<(), (usize, Violation)> {
        let size = self.access.bytes();
        for lane in each(self.lanes) {
            let place = self.offsets[lane] as usize..self.offsets[lane] as usize + size;
            let before = memory.bytes[place.clone()].to_vec();
            Transfer { lanes: 1 << lane, pattern: Pattern::Other, ..*self }.store(&mut memory.bytes, registers);
            if memory.bytes[place.clone()] == before {
                memory.touch_again(self.space, place, lane, clock).map_err(|found| (lane, found))?;
            } else {
                memory.touch((AccessKind::Store, self.space), self.offsets, size, 1 << lane, clock)?;
            }
        }
        Ok(())
    }

    /// The lanes, and the offset of the first, if their values lie side by side.
    #[inline(always)]
    fn contiguous(&self) -> Option<(Range<usize>, usize)> {
        let first = lowest(self.lanes);
        (self.pattern == Pattern::Consecutive && self.access.elements == 1)
            .then(|| (first..first + self.lanes.count_ones() as usize, self.offsets[first] as usize))
    }

    #[inline(always)]
    pub fn load(&self, bytes: &[u8], registers: &mut Registers) {
        let ty = self.access.ty;
        for (element, &slot) in self.operands.writes[..self.access.elements].iter().enumerate() {
            let mut values = [0; WARP_SIZE];
            with_constant!(SIZE = ty.bytes(), {
                let value = |lane: usize| little_endian(&bytes[self.offsets[lane] as usize + element * SIZE..][..SIZE]);
                if let Some((lanes, start)) = self.contiguous() {
                    for (value, place) in values[lanes].iter_mut().zip(bytes[start..].as_chunks::<SIZE>().0) {
                        *value = little_endian(place);
                    }
                } else if self.pattern == Pattern::Broadcast {
                    values.fill(value(lowest(self.lanes)));
                } else {
                    for lane in each(self.lanes) {
                        values[lane] = value(lane);
                    }
                }
            });
            if ty.is_signed() {
                values[span(self.lanes)].iter_mut().for_each(|value| *value = ty.extend(*value));
            }
            registers.write_any(slot, &values, self.lanes);
        }
    }

    #[inline(always)]
    fn store(&self, bytes: &mut [u8], registers: &Registers) {
        for (element, &slot) in self.operands.reads[1..=self.access.elements].iter().enumerate() {
            let values = registers.read_any(slot, self.lanes);
            with_constant!(SIZE = self.access.ty.bytes(), {
                if let Some((lanes, start)) = self.contiguous() {
                    for (value, place) in values[lanes].iter().zip(bytes[start..].as_chunks_mut::<SIZE>().0) {
                        place.copy_from_slice(&value.to_le_bytes()[..SIZE]);
                    }
                } else {
                    for lane in each(self.lanes) {
                        let place = &mut bytes[self.offsets[lane] as usize + element * SIZE..][..SIZE];
                        place.copy_from_slice(&values[lane].to_le_bytes()[..SIZE]);
                    }
                }
            });
        }
    }
}
