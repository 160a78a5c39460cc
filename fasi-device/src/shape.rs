//! Chooses how many threads a member has and how many members a group, from the problem and the device.
//!
//! No choice changes a result. The thresholds follow hand-written kernels that were timed on an H200.

use fasi_core::Real;
use fasi_core::platform::device::Properties;
use fasi_core::platform::{Plan, Reads};
use fasi_lang::group::{Parallelism, WARP};

const LANES: usize = WARP as usize;
/// The threads in a group, where nothing calls for another number. A CPU's groups have half as many.
const USUAL_WIDTH: usize = 256;
/// With this many members to a multiprocessor, a thread each keeps it busy.
const BUSY_THREADS: usize = 384;
/// The most that a position may take of a thread's registers. Without shuffles the device is OpenCL's, whose compilers
/// are slow over long unrolled kernels.
const REGISTER_BYTES: [usize; 2] = [64, 128];
/// About what moving one coordinate costs, in simple instructions.
const MOVE: f64 = 45.0;
/// Each of a member's threads should have this many steps of a loop, to pay for the barriers around it.
const STEPS_A_THREAD: f64 = 3.0;
/// More threads gain nothing once each has so many times less to do than the one that adds up.
const LEAST_SHARE: f64 = 16.0;
/// Fewer threads to a member do not pay, and more only wait for its sums.
const SLICES: [usize; 2] = [4, 256];
/// Less work than this, in simple instructions, is over before a group has been started for it.
const LEAST_SHARED_WORK: f64 = 1000.0;
/// The group memory for terms: so many bytes for each thread, and at least so many in all.
const TERM_BYTES: [usize; 2] = [64, 8 << 10];
/// The group memory for ranks, subtotals and the like.
const SUNDRY_BYTES: usize = 4 << 10;

/// How the threads of a group are dealt to members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    /// The threads in a group.
    pub width: usize,
    /// The threads that one member has.
    pub slices: usize,
    pub residence: Residence,
}

/// Where the members are while a group works on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Residence {
    /// Their bests are in group memory even so.
    Registers,
    Group,
    Global,
}

/// What the user or the tuner has asked for.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    pub width: Option<usize>,
    pub slices: Option<usize>,
}

/// All that a shape is chosen by.
pub struct Chooser<'a, T: Real> {
    pub plan: &'a Plan<T>,
    pub runs: usize,
    pub objective: Parallelism,
    pub device: &'a Properties,
}

/// The greatest power of two that is no more than a number, or 1.
pub fn power_below(number: usize) -> usize {
    1 << number.max(1).ilog2()
}

/// The most threads that gain by sharing some work.
fn useful_threads(work: Parallelism) -> usize {
    let most = (work.steps / STEPS_A_THREAD).min(LEAST_SHARE * work.shared / work.ordered.max(1.0));
    power_below(most as usize).min(SLICES[1])
}

/// The bytes of group memory in which a group of this width may hand over terms.
pub fn room_for_terms(width: usize, device: &Properties) -> usize {
    (width * TERM_BYTES[0]).max(TERM_BYTES[1]).min(device.group_memory / 4)
}

/// The threads that each of some points should have: one, or a group of their own.
pub fn threads_for_a_point(work: Parallelism, points: usize, device: &Properties) -> usize {
    let is_idle = points < device.units as usize * BUSY_THREADS / SLICES[0];
    let threads = useful_threads(work);
    let gains = !device.is_cpu && is_idle && threads >= SLICES[0] && work.shared >= LEAST_SHARED_WORK;
    if gains { threads.max(LANES).min(power_below(device.most_threads)) } else { 1 }
}

impl Wishes {
    pub fn of<T: Real>(plan: &Plan<T>) -> Wishes {
        Wishes { width: plan.knobs.group_size, slices: plan.knobs.threads_per_member }
    }
}

impl Shape {
    /// The members that a group works on at once.
    pub fn tile(self) -> usize {
        self.width / self.slices
    }
}

impl<T: Real> Chooser<'_, T> {
    /// The nearest shape to the wishes that the device and the swarm can fill.
    pub fn choose(&self, wishes: Wishes) -> Shape {
        let most = power_below(self.device.most_threads);
        let rounded = |wish: usize| wish.min(most).next_power_of_two();
        let slices = rounded(wishes.slices.unwrap_or_else(|| self.slices())).min(wishes.width.map_or(most, rounded));
        let width = rounded(wishes.width.unwrap_or_else(|| slices * self.tile(slices)));
        let width = width.min(self.plan.population.next_power_of_two().saturating_mul(slices)).max(LANES.min(most));
        Shape { width, slices, residence: self.residence(width / slices, slices) }
    }

    fn members(&self) -> usize {
        self.plan.population.saturating_mul(self.runs)
    }

    fn position_bytes(&self) -> usize {
        self.plan.dims * size_of::<T>()
    }

    /// A member's position, best and state.
    fn member_bytes(&self) -> usize {
        self.position_bytes() * (2 + usize::from(self.plan.dataflow.map_dimension.reads.contains(&Reads::State)))
    }

    /// A CPU has a cache instead.
    fn fits_registers(&self) -> bool {
        !self.device.is_cpu && self.position_bytes() <= REGISTER_BYTES[usize::from(self.device.has_shuffles)]
    }

    /// The work of a move and an evaluation together.
    fn trial(&self) -> Parallelism {
        let Parallelism { ordered, shared, steps } = self.objective;
        let dims = self.plan.dims as f64;
        let all = shared + MOVE * dims;
        Parallelism { ordered: ordered + MOVE, shared: all, steps: (shared * steps + MOVE * dims * dims) / all }
    }

    fn slices(&self) -> usize {
        let Properties { units, unit_threads, group_memory, is_cpu, .. } = *self.device;
        if is_cpu || (self.fits_registers() && self.members() >= units as usize * BUSY_THREADS) {
            return 1;
        }
        let to_fill_the_device = (units as usize * unit_threads * 9 / 10).div_ceil(self.members());
        // Members with their terms must leave room for half of a multiprocessor's threads.
        let to_fill_a_unit = ((self.member_bytes() + self.position_bytes()) * unit_threads / 2).div_ceil(group_memory);
        let wanted = to_fill_the_device.max(to_fill_a_unit).max(SLICES[0]).next_power_of_two();
        Some(wanted.min(useful_threads(self.trial()))).filter(|slices| *slices >= SLICES[0]).unwrap_or(1)
    }

    fn tile(&self, slices: usize) -> usize {
        let Properties { units, most_threads, is_cpu, .. } = *self.device;
        let population = self.plan.population.next_power_of_two();
        let for_each_unit = power_below(self.members() / units as usize);
        if slices == 1 {
            // A swarm that is one group needs no barrier across groups.
            return match is_cpu {
                _ if population <= USUAL_WIDTH => population,
                true => USUAL_WIDTH / 2,
                false => for_each_unit.clamp(2 * LANES, USUAL_WIDTH),
            };
        }
        // Where the loops are over rows of data, coordinates hardly matter, and small groups wait less for their sums.
        if self.trial().steps > 4.0 * self.plan.dims as f64 {
            return (USUAL_WIDTH / slices).clamp(1, for_each_unit);
        }
        let most = power_below(most_threads) / slices;
        let wanted = if population <= most { population } else { LANES.min(most) };
        let mut halves = (0..4).map(|halvings| wanted >> halvings).filter(|tile| *tile > 0);
        halves.find(|tile| self.fits_group(*tile, slices)).unwrap_or(wanted)
    }

    fn fits_group(&self, tile: usize, slices: usize) -> bool {
        let vectors = 5 + self.plan.dataflow.map_dimension.runners_up + tile.div_ceil(LANES);
        let bytes = tile.saturating_mul(self.member_bytes()).saturating_add(vectors * self.position_bytes());
        bytes.saturating_add(room_for_terms(tile * slices, self.device) + SUNDRY_BYTES) <= self.device.group_memory
    }

    fn residence(&self, tile: usize, slices: usize) -> Residence {
        let leaves_room = !self.device.is_cpu && self.member_bytes() * BUSY_THREADS <= self.device.group_memory;
        let bests_fit =
            || (tile + tile.div_ceil(LANES)) * self.position_bytes() + SUNDRY_BYTES <= self.device.group_memory;
        match slices {
            1 if self.fits_registers() && bests_fit() => Residence::Registers,
            _ if (slices > 1 || leaves_room) && self.fits_group(tile, slices) => Residence::Group,
            _ => Residence::Global,
        }
    }
}
