//! The registers of a block, as rows of 32 lanes.
//!
//! Predicates (all ones or all zeros) and values of up to 32 bits live in narrow rows, and 64-bit values in wide ones.
//! Bits above a register's declared size hold anything.

use std::ops::{BitAnd, BitXor};

use crate::lanes::{ALL_LANES, Lanes, PerLane, WARP_SIZE, lanes_where, span};
use crate::types::Type;

/// Where a register lives: in a row that all warps have in common, or in one of each warp's own.
#[derive(Clone, Copy, Default)]
pub struct Slot(u32);

impl Slot {
    const WIDE: u32 = 1;
    const PER_WARP: u32 = 2;

    pub fn new(row: usize, wide: bool, per_warp: bool) -> Self {
        Self((row as u32) << 2 | if wide { Self::WIDE } else { 0 } | if per_warp { Self::PER_WARP } else { 0 })
    }

    pub fn is_wide(self) -> bool {
        self.0 & Self::WIDE != 0
    }

    /// A dense number for a row that is a warp's own.
    pub fn own_number(self) -> Option<usize> {
        (self.0 & Self::PER_WARP != 0).then(|| (self.0 >> 2) as usize * 2 + usize::from(self.is_wide()))
    }

    pub fn from_own_number(number: usize) -> Self {
        Self::new(number / 2, number % 2 == 1, true)
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Row<W>(PerLane<W>);

#[derive(Default)]
pub struct Bank<W> {
    rows: Vec<Row<W>>,
    /// Where the running warp's own rows begin.
    warp_start: usize,
}

impl<W: Word> Bank<W> {
    #[inline(always)]
    fn index(&self, slot: Slot) -> usize {
        // Multiplied rather than chosen: a branch here would be mispredicted all the time.
        (slot.0 >> 2) as usize + (slot.0 >> 1 & 1) as usize * self.warp_start
    }

    fn reserve(&mut self, rows: usize) {
        if self.rows.len() < rows {
            self.rows.resize(rows, Row::default());
        }
    }
}

/// What a row holds in each lane.
pub trait Word: Copy + Default + BitAnd<Output = Self> + BitXor<Output = Self> {
    fn bank(registers: &Registers) -> &Bank<Self>;
    fn bank_mut(registers: &mut Registers) -> &mut Bank<Self>;
    /// All ones if `lane` is among `lanes`, and otherwise zero.
    fn membership(lanes: Lanes, lane: usize) -> Self;
}

macro_rules! word {
    ($word:ty, $bank:ident) => {
        impl Word for $word {
            #[inline(always)]
            fn bank(registers: &Registers) -> &Bank<Self> {
                &registers.$bank
            }

            #[inline(always)]
            fn bank_mut(registers: &mut Registers) -> &mut Bank<Self> {
                &mut registers.$bank
            }

            #[inline(always)]
            fn membership(lanes: Lanes, lane: usize) -> Self {
                const BITS: PerLane<$word> = {
                    let mut bits = [0; WARP_SIZE];
                    let mut lane = 0;
                    while lane < WARP_SIZE {
                        bits[lane] = 1 << lane;
                        lane += 1;
                    }
                    bits
                };
                // As vectors, a table costs a third of what shifts do.
                Self::from(Self::from(lanes) & BITS[lane] != 0).wrapping_neg()
            }
        }
    };
}

word!(u32, narrow);
word!(u64, wide);

#[derive(Default)]
pub struct Registers {
    narrow: Bank<u32>,
    wide: Bank<u64>,
}

/// Copies of some of a warp's rows.
pub struct SavedRows {
    narrow: Vec<(Slot, PerLane<u32>)>,
    wide: Vec<(Slot, PerLane<u64>)>,
}

impl Registers {
    /// Makes room for a kernel. What earlier launches left stays, since no unwritten register can be read.
    pub fn reserve(&mut self, plan: &RegisterPlan, warps: usize) {
        // An operand that an instruction does not have names narrow row 0.
        self.narrow.reserve((plan.common_rows[0] + warps * plan.rows_per_warp[0]).max(1));
        self.wide.reserve(plan.common_rows[1] + warps * plan.rows_per_warp[1]);
    }

    pub fn select_warp(&mut self, plan: &RegisterPlan, warp: usize) {
        self.narrow.warp_start = plan.common_rows[0] + warp * plan.rows_per_warp[0];
        self.wide.warp_start = plan.common_rows[1] + warp * plan.rows_per_warp[1];
    }

    pub fn save(&self, slots: impl Iterator<Item = Slot>) -> SavedRows {
        let (wide, narrow): (Vec<_>, Vec<_>) = slots.partition(|slot| slot.is_wide());
        SavedRows {
            narrow: narrow.iter().map(|&slot| (slot, *self.row(slot))).collect(),
            wide: wide.iter().map(|&slot| (slot, *self.row(slot))).collect(),
        }
    }

    pub fn restore(&mut self, saved: &SavedRows) {
        saved.narrow.iter().for_each(|&(slot, row)| *self.row_mut(slot) = row);
        saved.wide.iter().for_each(|&(slot, row)| *self.row_mut(slot) = row);
    }

    #[inline(always)]
    pub fn row<W: Word>(&self, slot: Slot) -> &PerLane<W> {
        let bank = W::bank(self);
        &bank.rows[bank.index(slot)].0
    }

    #[inline(always)]
    pub fn row_mut<W: Word>(&mut self, slot: Slot) -> &mut PerLane<W> {
        let bank = W::bank_mut(self);
        let index = bank.index(slot);
        &mut bank.rows[index].0
    }

    #[inline(always)]
    pub fn write<W: Word>(&mut self, slot: Slot, values: &PerLane<W>, lanes: Lanes) {
        let row = self.row_mut(slot);
        if lanes == ALL_LANES {
            *row = *values;
            return;
        }
        for lane in span(lanes) {
            let member = W::membership(lanes, lane);
            row[lane] = row[lane] ^ (row[lane] ^ values[lane]) & member;
        }
    }

    /// A row of either width, of which only `lanes` are sure to be filled in.
    #[inline(always)]
    pub fn read_any(&self, slot: Slot, lanes: Lanes) -> PerLane<u64> {
        if slot.is_wide() {
            return *self.row(slot);
        }
        let words = self.row::<u32>(slot);
        let mut values = [0; WARP_SIZE];
        for lane in span(lanes) {
            values[lane] = words[lane].into();
        }
        values
    }

    /// Writes a row of either width.
    #[inline(always)]
    pub fn write_any(&mut self, slot: Slot, values: &PerLane<u64>, lanes: Lanes) {
        if slot.is_wide() {
            return self.write(slot, values, lanes);
        }
        let mut words = [0; WARP_SIZE];
        for lane in span(lanes) {
            words[lane] = values[lane] as u32;
        }
        self.write(slot, &words, lanes);
    }

    /// Those of `lanes` in which a predicate holds.
    #[inline(always)]
    pub fn true_lanes(&self, slot: Slot, lanes: Lanes) -> Lanes {
        lanes_where(lanes, self.row::<u32>(slot), |word| word != 0)
    }

    #[inline(always)]
    pub fn write_predicate(&mut self, slot: Slot, true_lanes: Lanes, lanes: Lanes) {
        let mut words = [0; WARP_SIZE];
        for lane in span(lanes) {
            words[lane] = u32::membership(true_lanes, lane);
        }
        self.write(slot, &words, lanes);
    }
}

/// How many rows of registers a kernel needs, narrow then wide, and which of them start with a value.
#[derive(Default)]
pub struct RegisterPlan {
    pub common_rows: [usize; 2],
    pub rows_per_warp: [usize; 2],
    /// How many registers might be read before they are written.
    pub tracked: usize,
    pub uniforms: Vec<(Slot, Uniform)>,
    pub specials: Vec<(Slot, Special)>,
}

impl RegisterPlan {
    pub fn reads_workspace(&self) -> bool {
        self.uniforms.iter().any(|(_, uniform)| matches!(uniform, Uniform::Workspace { .. }))
    }
}

/// A value that is the same throughout a launch.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Uniform {
    Literal(u64),
    Parameter {
        offset: usize,
        ty: Type,
    },
    /// Half of the address of a cooperative launch's workspace.
    Workspace {
        shift: u32,
    },
}

/// A special register. The number is the axis.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
}
