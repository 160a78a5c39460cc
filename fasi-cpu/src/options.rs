//! The platform as users see it.

use crate::compiled::Compiled;
use crate::kernel_runner::Target;
use crate::pool::LentThreads;
use fasi_core::platform::{
    AnyPlatform, AskTellSwarm, Backend, Body, Capabilities, Compute, Evaluate, Hardware, Plan, Pool, Swarm, require,
};
use fasi_core::simd::Isa;
use fasi_core::{Engine, Error, ErrorKind, Platform, Real};
use std::fmt;
use std::num::NonZero;
use std::sync::OnceLock;

const MOST_THREADS: usize = 4096;

/// The processor's cores, with the best instruction set that they have.
///
/// No choice made here changes a search's result.
///
/// ```
/// let cpu = fasi_cpu::Cpu::default().threads(2);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Cpu {
    threads: Option<usize>,
    instruction_set: Option<InstructionSet>,
    engine: Engine,
}

/// An instruction set that FASI has code for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InstructionSet {
    /// AVX-512, as of Ice Lake and Zen 4.
    Avx512,
    /// AVX2 with FMA.
    Avx2,
    /// NEON, on 64-bit Arm.
    Neon,
    /// Any processor, through the interpreter.
    Portable,
}

impl InstructionSet {
    /// Those that this processor has, best first.
    pub fn available() -> impl Iterator<Item = InstructionSet> {
        Isa::available().map(InstructionSet::of)
    }

    fn of(isa: Isa) -> InstructionSet {
        match isa {
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512(_) => InstructionSet::Avx512,
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2(_) => InstructionSet::Avx2,
            #[cfg(target_arch = "aarch64")]
            Isa::Neon(_) => InstructionSet::Neon,
            Isa::Portable(_) => InstructionSet::Portable,
        }
    }
}

impl fmt::Display for InstructionSet {
    /// The variant's name in lower case.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Cpu {
    /// The most threads to use, by default one for each core. A search too small to gain uses one.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Cpu { threads: Some(threads), ..self }
    }

    /// Uses this instruction set and not the best. A search fails if the processor lacks it.
    #[must_use]
    pub fn instruction_set(self, instruction_set: InstructionSet) -> Self {
        Cpu { instruction_set: Some(instruction_set), ..self }
    }

    /// How kernels are run, by default by whichever engine is fastest.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Cpu { engine, ..self }
    }

    /// A swarm that moves on the caller's thread, and has the caller evaluate.
    #[doc(hidden)]
    pub fn ask_tell_swarm<T: Real>(&self, plan: &Plan<T>) -> Result<Box<dyn AskTellSwarm<T>>, Error> {
        (Compiled::get().ask_tell_swarm)(plan, self.target()?)
    }

    pub(crate) fn target(&self) -> Result<Target, Error> {
        let isa =
            Isa::available().find(|isa| self.instruction_set.is_none_or(|wanted| wanted == InstructionSet::of(*isa)));
        let missing = || {
            let present: Vec<_> = InstructionSet::available().map(|set| set.to_string()).collect();
            let wanted = self.instruction_set.unwrap_or(InstructionSet::Portable);
            Error::new(
                ErrorKind::Platform,
                format!("this processor does not have {wanted}; it has {}", present.join(", ")),
            )
        };
        Ok(Target { isa: isa.ok_or_else(missing)?, engine: self.engine })
    }

    fn thread_count(&self) -> Result<usize, Error> {
        // Counting cores reads files, which takes longer than a small search.
        static CORES: OnceLock<usize> = OnceLock::new();
        let threads = self
            .threads
            .unwrap_or_else(|| *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZero::get)));
        require!(
            (1..=MOST_THREADS).contains(&threads),
            "the number of threads must be from 1 to {MOST_THREADS}, not {threads}"
        );
        Ok(threads)
    }
}

impl Platform for Cpu {
    fn backend(&self) -> AnyPlatform {
        AnyPlatform::new(*self)
    }
}

impl Backend for Cpu {
    fn capabilities(&self) -> Result<Capabilities, Error> {
        Ok(Capabilities::of(Hardware::Threads(self.thread_count()?)))
    }

    /// A run to a thread needs no hand-over between iterations, so a run gets several only if there are threads to spare.
    fn split(&self, most: usize) -> Result<Vec<AnyPlatform>, Error> {
        let threads = self.thread_count()?;
        let parts = most.clamp(1, threads);
        Ok(vec![self.threads(threads / parts).backend(); parts])
    }

    fn pool(&self) -> Result<Option<Box<dyn Pool>>, Error> {
        let threads = self.thread_count()?;
        Ok((threads > 1).then(|| Box::new(LentThreads::new(threads)) as _))
    }
}

impl<T: Real> Compute<T> for Cpu {
    fn evaluator(&self, objective: &Body<'_, T>, dims: usize) -> Result<Box<dyn Evaluate<T>>, Error> {
        Ok((Compiled::get().evaluator)(objective, dims, self.target()?, self.thread_count()?))
    }

    fn swarm(&self, plan: &Plan<T>, objective: &Body<'_, T>) -> Result<Box<dyn Swarm<T>>, Error> {
        (Compiled::get().swarm)(plan, objective, self.target()?, self.thread_count()?)
    }
}
