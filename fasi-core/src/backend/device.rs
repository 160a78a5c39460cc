//! What the CUDA and OpenCL crates implement: compiling, buffers and launches.
//!
//! A device does what it is asked in order. Reading a buffer waits for all that came before.

use crate::outcome::Error;
use fasi_lang::group::Program;
use fasi_lang::ir::Scalar;
use std::sync::Arc;
use std::time::Duration;

/// An open device.
pub trait Device: Send + Sync {
    /// What it has.
    fn properties(&self) -> &Properties;

    /// Prints and compiles a program.
    fn compile(&self, program: &Program) -> Result<Arc<dyn Compiled>, Error>;

    /// At least one byte of memory, holding nothing in particular.
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Buffer>, Error>;

    /// Makes a graph of the launches that `launches` would queue, and runs none of them. `None` if the device has no graphs.
    fn record(&self, launches: &dyn Fn() -> Result<(), Error>) -> Result<Option<Box<dyn Graph>>, Error>;

    /// Waits until all that was asked is done.
    fn finish(&self) -> Result<(), Error>;
}

/// Launches that can be queued again for the price of one. Their kernels and their buffers must outlast its use.
pub trait Graph: Send {
    /// Queues them all.
    fn launch(&self) -> Result<(), Error>;
}

/// What decides how kernels are built for a device.
#[derive(Clone, Debug)]
pub struct Properties {
    /// As the driver gives it.
    pub name: String,
    /// Whether it is the host's own processor.
    pub is_cpu: bool,
    /// Its multiprocessors or cores.
    pub units: u32,
    /// The threads that one of those can have running at once.
    pub unit_threads: usize,
    /// Whether the groups of a launch can be made to run at once, and so wait for each other.
    pub is_cooperative: bool,
    /// How long one launch should take at most.
    pub launch_time: Duration,
    /// Whether it has `f64`.
    pub has_f64: bool,
    /// Whether a shuffle is an instruction. Groups must then be whole warps.
    pub has_shuffles: bool,
    /// The most threads in a group.
    pub most_threads: usize,
    /// The most bytes of group memory that a group may have.
    pub group_memory: usize,
    /// Its memory, in bytes.
    pub memory: u64,
    /// The most bytes in one buffer.
    pub largest_buffer: u64,
}

impl Properties {
    /// Long enough to hide the host's visit. Twice as long is still far less than a display's watchdog allows.
    pub const LAUNCH_TIME: Duration = Duration::from_millis(50);

    /// The most groups of this size that can be running at once.
    pub fn wave(&self, group_size: usize) -> usize {
        self.units as usize * (self.unit_threads / group_size).max(1)
    }
}

/// Tells a buffer from every other in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BufferId(pub u64);

/// Global memory. Each method panics if the buffer is too short, or is another device's.
pub trait Buffer: Send + Sync {
    /// What its device knows it by, when it is an argument of a launch or the source of a copy.
    fn id(&self) -> BufferId;

    /// Replaces the first bytes.
    fn write(&mut self, bytes: &[u8]) -> Result<(), Error>;

    /// Copies the first bytes out.
    fn read(&self, bytes: &mut [u8]) -> Result<(), Error>;

    /// Makes every byte zero.
    fn clear(&mut self) -> Result<(), Error>;

    /// Copies a buffer of the same size, without leaving the device.
    fn copy_from(&mut self, other: &dyn Buffer) -> Result<(), Error>;
}

/// One parameter of a launch.
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    /// For a buffer.
    Buffer(&'a dyn Buffer),
    /// For a number, of the parameter's own type.
    Scalar(Scalar),
}

/// A program on a device.
pub trait Compiled: Send + Sync {
    /// The most threads in a group, which its use of registers may have lowered.
    fn most_threads(&self) -> usize;

    /// The most groups that a launch may have, which is few if they wait for each other.
    fn most_groups(&self) -> usize;

    /// Queues a launch, with an argument for each of the program's parameters.
    ///
    /// Group code does not check its indices, so the buffers must be as long as it expects. Only
    /// FASI's own kernels are group code: an objective reaches memory through guarded views.
    fn launch(&self, groups: u32, group_size: u32, arguments: &[Argument<'_>]) -> Result<(), Error>;
}
