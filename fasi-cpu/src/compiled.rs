//! The platform's entry points, compiled here for both float types.
//!
//! Left generic, all that they reach would be built again in each user's crate, and at that crate's
//! optimisation level rather than ours.

use crate::ask_tell_swarm::SteppedSwarm;
use crate::kernel_runner::Target;
use crate::points::PointEvaluator;
use crate::swarm::CpuSwarm;
use fasi_core::platform::{AskTellSwarm, Body, Evaluate, Family, Plan, Swarm};
use fasi_core::{Error, Real};

type NewSwarm<T> = fn(&Plan<T>, &Body<'_, T>, Target, usize) -> Result<Box<dyn Swarm<T>>, Error>;
type NewAskTellSwarm<T> = fn(&Plan<T>, Target) -> Result<Box<dyn AskTellSwarm<T>>, Error>;
type NewEvaluator<T> = fn(&Body<'_, T>, usize, Target, usize) -> Box<dyn Evaluate<T>>;

pub struct Compiled<T: Real> {
    pub swarm: NewSwarm<T>,
    pub ask_tell_swarm: NewAskTellSwarm<T>,
    pub evaluator: NewEvaluator<T>,
}

static SINGLE: Compiled<f32> = Compiled::new();
static DOUBLE: Compiled<f64> = Compiled::new();

impl<T: Real> Compiled<T> {
    const fn new() -> Self {
        Compiled {
            swarm: |plan, objective, target, threads| Ok(Box::new(CpuSwarm::new(plan, objective, target, threads)?)),
            ask_tell_swarm: |plan, target| Ok(Box::new(SteppedSwarm::new(plan, target)?)),
            evaluator: |objective, dims, target, threads| {
                Box::new(PointEvaluator::new(objective, dims, target, threads))
            },
        }
    }

    pub fn get() -> &'static Self {
        struct Statics;
        impl Family for Statics {
            type Of<T: Real> = &'static Compiled<T>;
        }
        T::select::<Statics>(&SINGLE, &DOUBLE)
    }
}
