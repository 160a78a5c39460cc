//! Every platform as one type, so that the checks are compiled once for all the tests.

use fasi::{Cluster, Cpu, Error, Fpga, Platform, Real};
use fasi_core::platform::{Body, Evaluate, Hardware, Job, Plan, Reads, Results, Swarm, WholeRuns};
use fasi_device::Accelerator;

/// Any platform.
#[derive(Clone)]
pub enum AnyPlatform {
    /// The host's processor.
    Cpu(Cpu),
    /// A CUDA or OpenCL device.
    Device(Accelerator),
    /// A card or a simulation.
    Fpga(Fpga),
    /// Workers.
    Cluster(Cluster),
}

macro_rules! delegate {
    ($this:ident.$method:ident $arguments:tt) => {
        match $this {
            AnyPlatform::Cpu(cpu) => cpu.$method $arguments,
            AnyPlatform::Device(device) => device.$method $arguments,
            AnyPlatform::Fpga(fpga) => fpga.$method $arguments,
            AnyPlatform::Cluster(cluster) => cluster.$method $arguments,
        }
    };
}

impl Platform for AnyPlatform {
    fn hardware(&self) -> Result<Hardware<'_>, Error> {
        delegate!(self.hardware())
    }

    fn prepare<T: Real>(&self, plan: &Plan<T>, objective: &Body<'_, T>) -> Result<Box<dyn Swarm<T>>, Error> {
        delegate!(self.prepare(plan, objective))
    }

    fn run_batch<T: Real>(&self, plan: &Plan<T>, jobs: &mut [Job<'_, T>]) -> Result<(), Error> {
        delegate!(self.run_batch(plan, jobs))
    }

    fn evaluator<T: Real>(&self, objective: &Body<'_, T>, dims: usize) -> Result<Box<dyn Evaluate<T>>, Error> {
        delegate!(self.evaluator(objective, dims))
    }

    fn side_by_side(&self, count: usize, work: &(dyn Fn(usize, &Self) + Sync)) -> Result<(), Error> {
        match self {
            AnyPlatform::Cpu(cpu) => cpu.side_by_side(count, &|index, share| work(index, &AnyPlatform::Cpu(*share))),
            AnyPlatform::Device(device) => device.side_by_side(count, &|index, _| work(index, self)),
            AnyPlatform::Fpga(fpga) => fpga.side_by_side(count, &|index, _| work(index, self)),
            AnyPlatform::Cluster(cluster) => cluster.side_by_side(count, &|index, _| work(index, self)),
        }
    }

    fn is_remote(&self) -> bool {
        delegate!(self.is_remote())
    }

    fn run_whole<T: Real>(&self, runs: WholeRuns<'_, T>, results: &dyn Results<T>) -> Result<(), Error> {
        delegate!(self.run_whole(runs, results))
    }

    fn is_fixed_function(&self) -> bool {
        delegate!(self.is_fixed_function())
    }

    fn replay(&self) -> Option<Self> {
        if let AnyPlatform::Fpga(fpga) = self { fpga.replay().map(AnyPlatform::Fpga) } else { None }
    }

    fn provides(&self, reads: Reads) -> bool {
        delegate!(self.provides(reads))
    }
}
