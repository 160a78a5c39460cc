//! What can go wrong in a module or a launch.

use std::fmt;

/// The kind of a fault. Its `Display` form begins the fault's description.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// A module is not PTX, or uses something that is not modelled.
    InvalidPtx,
    /// An access leaves its allocation or variable.
    OutOfRange,
    /// An address is not a multiple of the access's size.
    Misaligned,
    /// A store or atomic is aimed at a space that does not allow it.
    WrongSpace,
    /// A kernel or the host reads memory that nothing has written.
    UninitialisedMemory,
    /// A thread reads a register that it has not written.
    UnwrittenRegister,
    /// A shuffle reads from a lane that does not take part.
    InactiveLane,
    /// Two threads touch the same shared bytes with no barrier between.
    SharedRace,
    /// Two threads of a launch touch the same global bytes in no certain order.
    GlobalRace,
    /// Some threads of a block never reach a barrier at which others wait.
    DivergentBarrier,
    /// A member mask names lanes that do not arrive, or leaves out one that does.
    MemberMask,
    /// A thread spins on memory that nothing will change.
    EndlessWait,
    /// A thread executes `trap`.
    Trap,
    /// `FASI_STAND_IN_FAIL_LAUNCH` asked for this launch to fail.
    Injected,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::InvalidPtx => "invalid-ptx",
            Self::OutOfRange => "out-of-range",
            Self::Misaligned => "misaligned",
            Self::WrongSpace => "wrong-space",
            Self::UninitialisedMemory => "uninitialised-memory",
            Self::UnwrittenRegister => "unwritten-register",
            Self::InactiveLane => "inactive-lane",
            Self::SharedRace => "shared-race",
            Self::GlobalRace => "global-race",
            Self::DivergentBarrier => "divergent-barrier",
            Self::MemberMask => "member-mask",
            Self::EndlessWait => "endless-wait",
            Self::Trap => "trap",
            Self::Injected => "injected",
        })
    }
}

/// A fault as it is reported.
#[derive(Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub detail: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.kind, self.detail)
    }
}

/// A fault of one lane of the running warp. The launch adds the kernel, line, block and thread.
pub struct LaneFault {
    pub fault: Fault,
    pub lane: usize,
    /// The instruction at fault, when it is not the one being executed.
    pub pc: Option<usize>,
}

/// Boxed, so that success comes back in a register.
pub type Outcome<T = ()> = Result<T, Box<LaneFault>>;

impl LaneFault {
    #[cold]
    pub fn new(kind: FaultKind, lane: usize, detail: impl fmt::Display) -> Box<Self> {
        Box::new(Self { fault: Fault { kind, detail: detail.to_string() }, lane, pc: None })
    }

    /// Blames the instruction at `pc`, unless another is blamed already.
    pub fn at(mut self: Box<Self>, pc: usize) -> Box<Self> {
        self.pc.get_or_insert(pc);
        self
    }
}

/// Why a module cannot be loaded.
pub struct LoadError {
    pub line: u32,
    pub message: String,
}

impl LoadError {
    pub fn new(line: u32, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }

    pub fn into_fault(self, source: &str) -> Fault {
        Fault { kind: FaultKind::InvalidPtx, detail: format!("{}, at {}", self.message, quote_line(source, self.line)) }
    }
}

/// The number and text of a line, counted from 1.
pub fn quote_line(source: &str, line: u32) -> String {
    let text = source.lines().nth((line as usize).saturating_sub(1)).unwrap_or_default();
    format!("line {line} `{}`", text.split_whitespace().collect::<Vec<_>>().join(" "))
}
