//! The platform's entry points, compiled here for both float types.
//!
//! Left generic, all that they reach would be built again in each user's crate, and at that crate's
//! optimisation level rather than ours.

use crate::executor::Target;
use crate::lists::Lists;
use crate::swarm::CpuSwarm;
use fasi_core::platform::{Body, Evaluate, Plan, Swarm};
use fasi_core::{Error, Real};
use std::any::Any;

type Prepare<T> = fn(&Plan<T>, &Body<'_, T>, Target, usize) -> Result<Box<dyn Swarm<T>>, Error>;
type NewEvaluator<T> = fn(&Body<'_, T>, usize, Target, usize) -> Box<dyn Evaluate<T>>;

pub struct Compiled<T: Real> {
    pub prepare: Prepare<T>,
    pub evaluator: NewEvaluator<T>,
}

static SINGLE: Compiled<f32> = Compiled::new();
static DOUBLE: Compiled<f64> = Compiled::new();

impl<T: Real> Compiled<T> {
    const fn new() -> Self {
        Compiled {
            prepare: |plan, objective, target, threads| Ok(Box::new(CpuSwarm::new(plan, objective, target, threads)?)),
            evaluator: |objective, dims, target, threads| Box::new(Lists::new(objective, dims, target, threads)),
        }
    }

    pub fn get() -> &'static Self {
        let both: [&'static dyn Any; 2] = [&SINGLE, &DOUBLE];
        both.into_iter().find_map(|compiled| compiled.downcast_ref()).expect("`Real` is `f32` or `f64`")
    }
}
