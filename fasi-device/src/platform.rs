//! What makes an accelerator a platform.

use crate::accelerator::Accelerator;
use crate::evaluate::Evaluator;
use crate::fleet::DeviceFleet;
use crate::search::{self, DeviceSwarm};
use fasi_core::platform::{
    AnyPlatform, Backend, Body, Capabilities, Compute, Evaluate, Fleet, FleetPlan, Hardware, Job, Plan, Swarm,
};
use fasi_core::{Error, Platform, Real};

impl Platform for Accelerator {
    fn backend(&self) -> AnyPlatform {
        AnyPlatform::new(self.clone())
    }
}

impl Backend for Accelerator {
    fn capabilities(&self) -> Result<Capabilities, Error> {
        // The solvers work in `f64`, whatever the objective does.
        let runs_descents = self.properties().has_f64;
        Ok(Capabilities {
            fuses_stages: true,
            runs_descents,
            ..Capabilities::of(Hardware::Device(self.device().clone()))
        })
    }

    fn split(&self, _: usize) -> Result<Vec<AnyPlatform>, Error> {
        Ok(vec![self.backend()])
    }
}

impl<T: Real> Compute<T> for Accelerator {
    fn evaluator(&self, objective: &Body<'_, T>, dims: usize) -> Result<Box<dyn Evaluate<T>>, Error> {
        let mut evaluator = Evaluator::new(self, vec![objective.kernel()?.clone()], dims);
        evaluator.prepare(1)?;
        Ok(Box::new(evaluator))
    }

    fn fleet(&self, plan: FleetPlan<T>) -> Result<Option<Box<dyn Fleet<T>>>, Error> {
        Ok(DeviceFleet::new(self, plan)?.map(|fleet| Box::new(fleet) as _))
    }

    fn swarm(&self, plan: &Plan<T>, objective: &Body<'_, T>) -> Result<Box<dyn Swarm<T>>, Error> {
        Ok(Box::new(DeviceSwarm::new(self, plan, objective.kernel()?, 1)?))
    }

    fn most_together(&self, plan: &Plan<T>) -> usize {
        search::most_runs(self, plan)
    }

    fn run_together(&self, plan: &Plan<T>, jobs: &mut [Job<'_, T>]) -> Result<(), Error> {
        search::run_together(self, plan, jobs)
    }
}
