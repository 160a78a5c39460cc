//! Shuffles, votes, reductions and `bar.warp.sync`.
//!
//! As from sm_70, lanes may meet at different instructions, as long as those have the same form and member mask.

use super::atomic;
use super::lanewise::with_host_vectors;
use super::launch::Machine;
use super::warp::Path;
use crate::fault::{FaultKind, LaneFault, Outcome};
use crate::lanes::{ALL_LANES, Lanes, PerLane, WARP_SIZE, each, lanes_where, lowest, span};
use crate::memory::Atomic;
use crate::program::{Collective, Instruction, Shuffle, Vote};
use crate::registers::Registers;
use crate::types::{Space, Type};

/// Lanes that have reached a collective instruction.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub path: Path,
    pub collective: Collective,
    pub members: Lanes,
}

impl Arrival {
    pub fn meets(&self, other: &Self) -> bool {
        let same_form = match (self.collective, other.collective) {
            (Collective::Vote { mode, .. }, Collective::Vote { mode: other, .. }) => mode == other,
            (own, other) => own == other,
        };
        same_form && self.members == other.members
    }

    /// The lanes that must arrive. Those that have exited are excused, except by a shuffle, which needs their values.
    pub fn awaited(&self, alive: Lanes) -> Lanes {
        if let Collective::Shuffle(_) = self.collective { self.members } else { self.members & alive }
    }

    pub fn abandoned(&self, arrived: Lanes, alive: Lanes) -> Box<LaneFault> {
        let members = self.members;
        let missing = self.awaited(alive) & !arrived;
        let detail = format!("member mask {members:#010x} names lanes {missing:#010x}, which do not arrive");
        LaneFault::new(FaultKind::MemberMask, lowest(self.path.lanes), detail).at(self.path.pc)
    }
}

/// Carries out a collective instruction for arrivals that meet each other and are complete.
pub fn exchange(machine: &mut Machine, party: &[Arrival]) -> Outcome {
    let code = &machine.kernel.code;
    let arrived = party.iter().fold(0, |lanes, arrival| lanes | arrival.path.lanes);
    match party[0].collective {
        Collective::Sync => machine.spaces.clock.synchronise_lanes(arrived),
        Collective::Vote { mode, .. } => vote(mode, party, arrived, code, machine.registers),
        Collective::Reduce(operation, ty) => reduce(operation, ty, party, code, machine.registers),
        Collective::Shuffle(mode) => {
            machine.counters.shuffles += 1;
            with_host_vectors(
                #[inline(always)]
                || shuffle(mode, party, arrived, code, machine.registers),
            )?;
        }
    }
    Ok(())
}

fn vote(mode: Vote, party: &[Arrival], arrived: Lanes, code: &[Instruction], registers: &mut Registers) {
    let mut ayes = 0;
    for &Arrival { path, collective, .. } in party {
        let flip = if let Collective::Vote { negated: true, .. } = collective { ALL_LANES } else { 0 };
        ayes |= (registers.true_lanes(code[path.pc].operands.reads[1], path.lanes) ^ flip) & path.lanes;
    }
    let predicate = |truth: bool| if truth { u32::MAX } else { 0 };
    let result = match mode {
        Vote::All => predicate(ayes == arrived),
        Vote::Any => predicate(ayes != 0),
        Vote::Uniform => predicate(ayes == arrived || ayes == 0),
        Vote::Ballot => ayes,
    };
    for Arrival { path, .. } in party {
        registers.write(code[path.pc].operands.writes[0], &[result; WARP_SIZE], path.lanes);
    }
}

fn reduce(operation: Atomic, ty: Type, party: &[Arrival], code: &[Instruction], registers: &mut Registers) {
    let values = party.iter().flat_map(|Arrival { path, .. }| {
        let row = registers.row::<u32>(code[path.pc].operands.reads[1]);
        each(path.lanes).map(|lane| u64::from(row[lane]))
    });
    let result = values.reduce(|a, b| atomic::updated(operation, ty, Space::Shared, a, [b, 0])).unwrap_or(0);
    for Arrival { path, .. } in party {
        registers.write(code[path.pc].operands.writes[0], &[result as u32; WARP_SIZE], path.lanes);
    }
}

#[inline(always)]
fn shuffle(
    mode: Shuffle,
    party: &[Arrival],
    arrived: Lanes,
    code: &[Instruction],
    registers: &mut Registers,
) -> Outcome {
    let mut offered = *registers.row::<u32>(code[party[0].path.pc].operands.reads[1]);
    for Arrival { path, .. } in &party[1..] {
        let values = registers.row::<u32>(code[path.pc].operands.reads[1]);
        each(path.lanes).for_each(|lane| offered[lane] = values[lane]);
    }
    for Arrival { path, .. } in party {
        let operands = &code[path.pc].operands;
        let selectors = registers.row(operands.reads[2]);
        let bounds = registers.row(operands.reads[3]);
        let (sources, in_range) = match mode {
            // Each arm is a loop of its own, with no choice left in it to stop it being vectorised.
            Shuffle::Up => source_lanes(Shuffle::Up, selectors, bounds, path.lanes),
            Shuffle::Down => source_lanes(Shuffle::Down, selectors, bounds, path.lanes),
            Shuffle::Butterfly => source_lanes(Shuffle::Butterfly, selectors, bounds, path.lanes),
            Shuffle::Index => source_lanes(Shuffle::Index, selectors, bounds, path.lanes),
        };
        let stranded = lanes_where(path.lanes, &sources, |source| arrived.wrapping_shr(source) & 1 == 0);
        if stranded != 0 {
            let lane = lowest(stranded);
            let detail = format!("a shuffle reads lane {}, which does not take part", sources[lane]);
            return Err(LaneFault::new(FaultKind::InactiveLane, lane, detail).at(path.pc));
        }
        let received = sources.map(|source| offered[source as usize % WARP_SIZE]);
        registers.write(operands.writes[0], &received, path.lanes);
        registers.write_predicate(operands.writes[1], in_range, path.lanes);
    }
    Ok(())
}

/// The lane that each one reads, and the lanes whose source lay within the bound.
#[inline(always)]
fn source_lanes(mode: Shuffle, selectors: &PerLane<u32>, bounds: &PerLane<u32>, lanes: Lanes) -> (PerLane<u32>, Lanes) {
    let mut sources = [0; WARP_SIZE];
    let mut in_range = 0;
    for lane in span(lanes) {
        let source = source_lane(mode, lane as u32, selectors[lane], bounds[lane]);
        sources[lane] = source.unwrap_or(lane as u32);
        in_range |= Lanes::from(source.is_some()) << lane;
    }
    (sources, in_range)
}

/// The lane to read, or `None` if it lies beyond the bound, when a lane keeps its own value.
#[inline(always)]
fn source_lane(mode: Shuffle, lane: u32, selector: u32, packed_bound: u32) -> Option<u32> {
    let selector = selector & 31;
    let clamp = packed_bound & 31;
    let segment_bits = packed_bound >> 8 & 31;
    let segment = lane & segment_bits;
    let bound = segment | clamp & !segment_bits;
    let (source, in_range) = match mode {
        Shuffle::Up => (lane.wrapping_sub(selector), lane >= bound + selector),
        Shuffle::Down => (lane + selector, lane + selector <= bound),
        Shuffle::Butterfly => (lane ^ selector, lane ^ selector <= bound),
        Shuffle::Index => (segment | selector & !segment_bits, segment | selector & !segment_bits <= bound),
    };
    in_range.then_some(source)
}
