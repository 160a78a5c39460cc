//! Counts what a warp's access would cost on a device: sectors of global memory and passes over shared banks.

use crate::counters::Counters;
use crate::lanes::{ALL_LANES, Lanes, PerLane, WARP_SIZE, each, lowest, span};
use crate::memory::AccessKind;
use crate::registers::Word;

const SECTOR_BYTES: u64 = 32;
const BANKS: u64 = 32;
const BANK_BYTES: u64 = 4;

/// The addresses of a warp's access, with the two commonest shapes recognised.
#[derive(Clone, Copy)]
pub struct Footprint<'a> {
    addresses: &'a PerLane<u64>,
    lanes: Lanes,
    size: u64,
    pub pattern: Pattern,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    /// Every lane has the same address.
    Broadcast,
    /// Neighbouring lanes, with none idle between them, have neighbouring addresses.
    Consecutive,
    Other,
}

impl<'a> Footprint<'a> {
    #[inline(always)]
    pub fn new(addresses: &'a PerLane<u64>, lanes: Lanes, size: usize) -> Self {
        let first = lowest(lanes);
        let size = size as u64;
        let lane_zero = addresses[first].wrapping_sub(first as u64 * size);
        let mut from_broadcast = 0;
        let mut from_consecutive = 0;
        for lane in span(lanes) {
            let address = addresses[lane];
            let member = u64::membership(lanes, lane);
            from_broadcast |= (address ^ addresses[first]) & member;
            from_consecutive |= (address ^ lane_zero.wrapping_add((lane as u64) << size.trailing_zeros())) & member;
        }
        let unbroken = (lanes >> first).wrapping_add(1) & (lanes >> first) == 0;
        let pattern = match (from_broadcast, from_consecutive) {
            (0, _) => Pattern::Broadcast,
            (_, 0) if unbroken => Pattern::Consecutive,
            _ => Pattern::Other,
        };
        Self { addresses, lanes, size, pattern }
    }

    /// The part that `lanes` make.
    #[inline(always)]
    pub fn part(self, lanes: Lanes) -> Self {
        if lanes == self.lanes { self } else { Self { lanes, pattern: Pattern::Other, ..self } }
    }

    #[inline(always)]
    pub fn count_global(self, kind: AccessKind, counters: &mut Counters) {
        let (bytes, sectors) = match self.pattern {
            Pattern::Broadcast => (self.size, 1),
            Pattern::Consecutive => {
                let bytes = u64::from(self.lanes.count_ones()) * self.size;
                (bytes, (self.addresses[lowest(self.lanes)] % SECTOR_BYTES + bytes).div_ceil(SECTOR_BYTES))
            }
            Pattern::Other => self.distinct_bytes_and_sectors(),
        };
        if kind != AccessKind::Store {
            counters.global_bytes_loaded += bytes;
            counters.sectors_loaded += sectors;
        }
        if matches!(kind, AccessKind::Store | AccessKind::Atomic(_)) {
            counters.global_bytes_stored += bytes;
            counters.sectors_stored += sectors;
        }
        // Idle lanes leave gaps in a row that is still one transaction.
        counters.uncoalesced_accesses += u64::from(sectors > bytes.div_ceil(SECTOR_BYTES) + 1 && !self.is_one_row());
    }

    /// Whether each lane is where it would be if the whole warp had consecutive addresses.
    fn is_one_row(self) -> bool {
        let start = |lane: usize| self.addresses[lane].wrapping_sub(lane as u64 * self.size);
        each(self.lanes).all(|lane| start(lane) == start(lowest(self.lanes)))
    }

    /// Accesses are aligned and of one size, so two either coincide or do not overlap, and none straddles a sector.
    fn distinct_bytes_and_sectors(self) -> (u64, u64) {
        let mut buffer = [0; WARP_SIZE];
        let sorted = self.sorted(self.lanes, &mut buffer);
        let distinct = |unit: u64| 1 + sorted.windows(2).filter(|pair| pair[0] ^ pair[1] >= unit).count() as u64;
        (distinct(1) * self.size, distinct(SECTOR_BYTES))
    }

    fn sorted(self, lanes: Lanes, buffer: &mut PerLane<u64>) -> &[u64] {
        let sorted = &mut buffer[..lanes.count_ones() as usize];
        for (address, lane) in sorted.iter_mut().zip(each(lanes)) {
            *address = self.addresses[lane];
        }
        sorted.sort_unstable();
        sorted
    }

    #[inline(always)]
    pub fn count_shared(self, counters: &mut Counters) {
        counters.shared_accesses += 1;
        if self.pattern == Pattern::Other {
            // One pass serves 128 bytes: a warp of 32-bit accesses, half a warp of 64-bit ones, and so on.
            let together = (BANKS * BANK_BYTES / self.size.max(BANK_BYTES)) as usize;
            for first in (0..WARP_SIZE).step_by(together) {
                counters.bank_conflicts += self.extra_passes(self.lanes & ALL_LANES >> (WARP_SIZE - together) << first);
            }
        }
    }

    /// Wider accesses are aligned, so two of them share either all of their banks or none: the first word decides.
    fn extra_passes(self, lanes: Lanes) -> u64 {
        let mut words_in_bank = [0u8; BANKS as usize];
        let mut previous = None;
        for &address in self.sorted(lanes, &mut [0; WARP_SIZE]) {
            let word = address / BANK_BYTES;
            words_in_bank[(word % BANKS) as usize] += u8::from(previous.replace(word) != Some(word));
        }
        words_in_bank.into_iter().max().unwrap_or(0).saturating_sub(1).into()
    }
}
