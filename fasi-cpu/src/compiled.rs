//! The platform's entry points, compiled here for both float types.
//!
//! Left generic, all that they reach would be built again in each user's crate, and at that crate's
//! optimisation level rather than ours.

use crate::evaluator::Evaluator;
use crate::executor::Target;
use crate::swarm::CpuSwarm;
use fasi_core::platform::{Body, Plan, Swarm};
use fasi_core::{Error, Real};
use fasi_lang::Inputs;
use std::any::Any;

type Prepare<T> = fn(&Plan<T>, &Body<'_, T>, Target, usize) -> Result<Box<dyn Swarm<T>>, Error>;
type Evaluate<T> = fn(&Body<'_, T>, &[T], usize, Inputs, Target) -> Result<Vec<T>, Error>;

pub struct Compiled<T: Real> {
    pub prepare: Prepare<T>,
    pub evaluate: Evaluate<T>,
}

static SINGLE: Compiled<f32> = Compiled::new();
static DOUBLE: Compiled<f64> = Compiled::new();

impl<T: Real> Compiled<T> {
    const fn new() -> Self {
        Compiled {
            prepare: |plan, objective, target, threads| Ok(Box::new(CpuSwarm::new(plan, objective, target, threads)?)),
            evaluate: |objective, list, dims, inputs, target| {
                Evaluator::new(objective, target).evaluate_list(objective, list, dims, inputs)
            },
        }
    }

    pub fn get() -> &'static Self {
        let both: [&'static dyn Any; 2] = [&SINGLE, &DOUBLE];
        both.into_iter().find_map(|compiled| compiled.downcast_ref()).expect("`Real` is `f32` or `f64`")
    }
}
