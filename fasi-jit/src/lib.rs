//! Compiles a kernel to machine code while the program runs, with the bits that the reference interpreter gives.
//!
//! This crate is internal to FASI and its interface may change in any release. Depend on `fasi`.
//!
//! `lower` turns the masked kernel into `code` on virtual registers, with the operations of `lanes`. `allocate` places the
//! registers, and `machine` has the instructions of AVX2, AVX-512 and NEON. The code calls nothing. For what it cannot
//! do it returns to `runtime`, and is then entered again.

mod allocate;
mod code;
mod executable;
mod frame;
mod lanes;
mod lower;
mod machine;
mod runtime;

use code::Size;
use executable::Executable;
use fasi_core::Real;
use fasi_core::platform::{Outcome, Scratch};
use fasi_core::simd::{Isa, LANES, maths};
use fasi_lang::ir::{Home, Kernel, Stmt, Value, walk};
use fasi_lang::passes::{Masked, assign_before_branches, inline_maths, size, terms_in_lanes};
use frame::MOST_PARTS;
use lanes::Layout;
use machine::Machine;
pub use runtime::Call;
use std::ops::Range;
use std::sync::OnceLock;

/// A kernel with more statements than this, once its maths is inlined, is not compiled.
const MOST_STATEMENTS: usize = 200_000;
/// Members of several tiles run together only if none of their arrays can be longer than this. That bounds the memory of
/// their `Vec`s, and the offsets in their addresses.
const LONGEST_ROW: usize = 1 << 16;
/// The registers to a value of a member that runs alone.
const PARTS_ALONE: usize = 2;

/// A kernel that is compiled for each number of lanes when a call first needs that.
pub struct Compiled {
    machine: &'static Machine,
    kernel: Kernel,
    /// For each array, the length that every call must give it, if that is fixed.
    lengths: Vec<Option<usize>>,
    /// `None` if the kernel is too long.
    in_lanes: OnceLock<Option<InLanes>>,
    /// For a member alone. `None` if that would gain nothing.
    alone: OnceLock<Option<Executable>>,
}

/// The forms with a member in each lane.
struct InLanes {
    masked: Masked,
    /// The layout with the most lanes that pay.
    widest: Layout,
    /// With one, two and four vector registers to a value.
    forms: [OnceLock<Option<Executable>>; 3],
}

/// A form of the kernel, and the members that it is to run.
type Share<'a> = Option<(&'a Executable, Range<usize>)>;

impl Compiled {
    /// `None` if there is no generator for the instruction set.
    ///
    /// `length` gives the width of every member buffer, and may give the length of a data column. The code relies on those.
    pub fn new(kernel: Kernel, isa: Isa, length: impl Fn(&Home) -> Option<usize>) -> Option<Compiled> {
        let length = |home: &Home| match home {
            Home::Member(_) => Some(length(home).expect("the width of a buffer is known")),
            Home::Data(_) => length(home),
            Home::Table(elements) => Some(elements.len()),
            Home::Scratch => None,
        };
        let lengths = kernel.arrays.iter().map(|array| length(&array.home)).collect();
        Some(Compiled {
            machine: machine::of(isa)?,
            kernel,
            lengths,
            in_lanes: OnceLock::new(),
            alone: OnceLock::new(),
        })
    }

    /// Compiles what a call for this many members needs. It fails if the kernel is too long, or if the system gives no
    /// executable memory.
    pub fn prepare(&self, count: usize) -> bool {
        self.shares(count).is_some()
    }

    /// Runs the kernel, or does nothing if [`Compiled::prepare`] would fail.
    pub fn run<T: Real>(&self, call: &mut Call<'_, '_, T>, scratch: &mut Scratch) -> Option<Outcome> {
        let mut shares = self.shares(call.count)?.into_iter().flatten();
        let memory = scratch.get();
        Some(shares.try_for_each(|(form, members)| form.run(call, members, memory)))
    }

    /// More parts hide the latency of a long chain, and fewer waste no work on empty lanes.
    fn shares(&self, count: usize) -> Option<[Share<'_>; 2]> {
        if count == 1
            && let Some(alone) = self.alone.get_or_init(|| self.compile_alone())
        {
            return Some([Some((alone, 0..1)), None]);
        }
        let InLanes { masked, widest, forms } = self.in_lanes.get_or_init(|| self.in_lanes()).as_ref()?;
        let share = |members: Range<usize>, most_lanes: usize| {
            if members.is_empty() {
                return Some(None);
            }
            let parts = 1.max(members.len().min(most_lanes).next_power_of_two() >> widest.lanes_in_a_part().ilog2());
            let form = forms[parts.ilog2() as usize].get_or_init(|| self.compile(masked, Layout { parts, ..*widest }));
            Some(Some((form.as_ref()?, members)))
        };
        // A buffer ends with a tile, so lanes that span several must be full.
        let lanes = widest.lanes();
        let whole = if lanes > LANES { count & !(lanes - 1) } else { 0 };
        Some([share(0..whole, lanes)?, share(whole..count, lanes.min(LANES))?])
    }

    fn compile(&self, masked: &Masked, layout: Layout) -> Option<Executable> {
        Executable::new(lower::lower(masked, &self.lengths, layout))
    }

    fn in_lanes(&self) -> Option<InLanes> {
        let masked = Masked::new(&with_maths(self.kernel.clone())?);
        let mut widest =
            Layout { machine: self.machine, slot: widest_in_lanes(&masked), parts: MOST_PARTS, is_alone: false };
        let mut arrays = self.kernel.arrays.iter().zip(&self.lengths);
        let mut is_large = arrays.any(|(array, len)| matches!(array.home, Home::Member(_)) && *len > Some(LONGEST_ROW));
        walk(&masked.kernel.body, &mut |stmt| {
            let is_short = |len: Value| masked.kernel[len].constant.is_some_and(|len| len <= LONGEST_ROW as u64);
            is_large |=
                matches!(*stmt, Stmt::Reserve { array, len, .. } if masked.varying.array(array) && !is_short(len));
        });
        if is_large {
            widest.parts = MOST_PARTS.min(LANES / widest.lanes_in_a_part());
        }
        Some(InLanes { masked, widest, forms: Default::default() })
    }

    fn compile_alone(&self) -> Option<Executable> {
        let layout = Layout { machine: self.machine, slot: Size::Bits64, parts: PARTS_ALONE, is_alone: true };
        let mut kernel = self.kernel.clone();
        if !terms_in_lanes(&mut kernel, layout.lanes() as u64) {
            return None;
        }
        self.compile(&Masked::for_one_member(&with_maths(kernel)?), layout)
    }
}

/// `None` if that makes it too long.
fn with_maths(mut kernel: Kernel) -> Option<Kernel> {
    inline_maths(&mut kernel, maths::kernel, MOST_STATEMENTS);
    assign_before_branches(&mut kernel);
    (size(&kernel.body) <= MOST_STATEMENTS).then_some(kernel)
}

fn widest_in_lanes(Masked { kernel, varying }: &Masked) -> Size {
    let mut is_wide = kernel.arrays.iter().any(|array| matches!(array.home, Home::Member(_)) && array.ty.is_wide());
    walk(&kernel.body, &mut |stmt| {
        is_wide |= matches!(*stmt, Stmt::Let(value, _) if kernel[value].ty.is_wide() && varying.value(value));
    });
    if is_wide { Size::Bits64 } else { Size::Bits32 }
}
