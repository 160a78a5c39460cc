//! What makes an accelerator a platform.

use crate::accelerator::Accelerator;
use crate::evaluate::Evaluator;
use crate::search::{self, DeviceSwarm};
use fasi_core::platform::{Body, Evaluate, Hardware, Job, Plan, Swarm};
use fasi_core::{Error, Platform, Real};

impl Platform for Accelerator {
    fn hardware(&self) -> Result<Hardware, Error> {
        Ok(Hardware::Device(self.device().clone()))
    }

    fn prepare<T: Real>(&self, plan: &Plan<T>, objective: &Body<'_, T>) -> Result<Box<dyn Swarm<T>>, Error> {
        Ok(Box::new(DeviceSwarm::new(self, plan, objective.kernel()?, 1)?))
    }

    fn run_batch<T: Real>(&self, plan: &Plan<T>, jobs: &mut [Job<'_, T>]) -> Result<(), Error> {
        search::run_batch(self, plan, jobs)
    }

    fn evaluator<T: Real>(&self, objective: &Body<'_, T>, dims: usize) -> Result<Box<dyn Evaluate<T>>, Error> {
        Ok(Box::new(Evaluator::new(self, objective.kernel()?, dims)?))
    }
}
