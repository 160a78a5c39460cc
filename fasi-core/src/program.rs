//! A kernel as a platform gets it: IR always, and SIMD code if the macro could build it.

use crate::real::{Family, Real};
use crate::simd::{Isa, Tile};
use fasi_lang::ir::{Expr, Input, Kernel, Site, Stmt, walk};
use fasi_lang::{Column, Inputs};
use std::any::Any;
use std::sync::{Arc, OnceLock};

/// A kernel that the macro built into the program.
pub struct Embedded<T> {
    encoded: &'static [u8],
    decoded: OnceLock<Kernel>,
    is_random: OnceLock<bool>,
    native: Option<Native<T>>,
}

impl<T> Embedded<T> {
    /// Takes the output of [`Kernel::encode`].
    pub const fn new(encoded: &'static [u8], native: Option<Native<T>>) -> Self {
        Embedded { encoded, decoded: OnceLock::new(), is_random: OnceLock::new(), native }
    }
}

/// A kernel whose member buffers hold `T`.
#[derive(Clone)]
pub enum Program<T: 'static> {
    /// From the macro.
    Embedded(&'static Embedded<T>),
    /// Translated while the program runs.
    Translated(Arc<Kernel>),
}

/// Whichever of two embedded kernels is for `T`.
pub fn choose<T: Real>(single: &'static Embedded<f32>, double: &'static Embedded<f64>) -> Program<T> {
    struct Kernels;
    impl Family for Kernels {
        type Of<T: Real> = &'static Embedded<T>;
    }
    Program::Embedded(T::select::<Kernels>(single, double))
}

impl<T> Program<T> {
    /// The IR.
    pub fn kernel(&self) -> &Kernel {
        match self {
            Program::Embedded(embedded) => embedded.decoded.get_or_init(|| {
                Kernel::decode(embedded.encoded).expect("the macro and this crate share one `fasi-lang`")
            }),
            Program::Translated(kernel) => kernel,
        }
    }

    /// The SIMD code, which runs on every instruction set but the portable one.
    pub fn native(&self) -> Option<Native<T>> {
        match self {
            Program::Embedded(embedded) => embedded.native,
            Program::Translated(_) => None,
        }
    }

    /// Whether it draws from the generator that it is given.
    pub fn is_random(&self) -> bool {
        let reads_the_seed = || {
            let mut is_read = false;
            walk(&self.kernel().body, &mut |stmt| is_read |= matches!(stmt, Stmt::Let(_, Expr::Input(Input::Seed))));
            is_read
        };
        match self {
            // A control loop asks before every solve.
            Program::Embedded(embedded) => *embedded.is_random.get_or_init(reads_the_seed),
            Program::Translated(_) => reads_the_seed(),
        }
    }

    /// Whether both are the same kernel, and not merely equal ones.
    pub fn is(&self, other: &Program<T>) -> bool {
        match (self, other) {
            (Program::Embedded(a), Program::Embedded(b)) => std::ptr::eq(*a, *b),
            (Program::Translated(a), Program::Translated(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// Runs a kernel for a block of members on the CPU.
pub type Native<T> = fn(&mut Block<'_, '_, T>) -> Outcome;

/// How a kernel ended.
pub type Outcome = Result<(), Trap>;

/// A failed evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trap {
    /// Where it failed.
    pub site: Site,
    /// Whose it was, counted from the start of the block, if the lanes told them apart.
    pub member: Option<usize>,
}

/// Fails for the lowest of these lanes of the tile that begins at member `first`.
#[cold]
pub fn trap(site: u32, first: usize, lanes: u64) -> Outcome {
    Err(Trap { site: Site(site), member: (lanes != 0).then(|| first + lanes.trailing_zeros() as usize) })
}

/// Consecutive members, and all that a kernel needs to run for them.
pub struct Block<'a, 'rows, T> {
    /// The instruction set to use.
    pub isa: Isa,
    /// The inputs, with the first member's number.
    pub inputs: Inputs,
    /// How many members there are. The last tile may be part padding.
    pub count: usize,
    /// The member buffers.
    pub members: &'a mut [Rows<'rows, T>],
    /// The data columns.
    pub data: &'a [Column],
    /// Working memory.
    pub scratch: &'a mut Scratch,
}

/// A member buffer: `width` tiles for the first sixteen members, then as many for the next.
pub struct Rows<'a, T> {
    /// The numbers.
    pub tiles: &'a mut [Tile<T>],
    /// How many numbers each member has.
    pub width: usize,
}

/// Working memory that one thread keeps from block to block, so that a search does not allocate.
#[derive(Default)]
pub struct Scratch(Option<Box<dyn Any + Send>>);

impl Scratch {
    /// What the last call left, if it was of this type.
    pub fn get<M: Any + Default + Send>(&mut self) -> &mut M {
        if !self.0.as_ref().is_some_and(|memory| memory.is::<M>()) {
            self.0 = Some(Box::<M>::default());
        }
        self.0.as_mut().and_then(|memory| memory.downcast_mut()).expect("it has just been given this type")
    }
}
