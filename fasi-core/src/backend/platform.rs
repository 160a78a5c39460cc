//! A backend as users hold it.

use super::{Backend, Compute};
use crate::outcome::Error;
use crate::problem::{DEFAULT_STEP_CAP, Objective};
use crate::real::{Family, Real};
use fasi_lang::Inputs;
use std::ops::Deref;
use std::sync::Arc;
use std::thread;

/// Somewhere that a search can run, such as `Cpu`. Only FASI's own crates implement it, since its methods may change.
pub trait Platform: Clone + Send + Sync + 'static {
    /// Its backend.
    #[doc(hidden)]
    fn backend(&self) -> AnyPlatform;
}

/// A platform of any kind. It dereferences to its [`Backend`].
#[derive(Clone)]
pub struct AnyPlatform(Arc<dyn Backend>);

impl AnyPlatform {
    /// Takes a backend.
    pub fn new(backend: impl Backend + 'static) -> AnyPlatform {
        AnyPlatform(Arc::new(backend))
    }

    /// The backend's methods for searches in `T`.
    pub fn compute<T: Real>(&self) -> &(dyn Compute<T> + 'static) {
        struct Methods<'a>(std::marker::PhantomData<&'a ()>);
        impl<'a> Family for Methods<'a> {
            type Of<T: Real> = &'a (dyn Compute<T> + 'static);
        }
        T::select::<Methods<'_>>(&*self.0, &*self.0)
    }
}

impl Deref for AnyPlatform {
    type Target = dyn Backend;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Platform for AnyPlatform {
    fn backend(&self) -> AnyPlatform {
        self.clone()
    }
}

/// Calls `work` with each worker at the same time, the first on this thread. A panic in any is passed on.
///
/// The workers must take their tasks from one queue, since those for which no thread can be started are left out.
pub fn side_by_side<W: Send>(workers: Vec<W>, work: impl Fn(W) + Sync) {
    let work = &work;
    let mut workers = workers.into_iter();
    let first = workers.next();
    thread::scope(|scope| {
        let start = |(number, worker)| {
            thread::Builder::new().name(format!("fasi-{number}")).spawn_scoped(scope, move || work(worker)).ok()
        };
        let others: Vec<_> = (1..).zip(workers).map_while(start).collect();
        first.into_iter().for_each(work);
        for thread in others {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
}

impl<T: Real> Objective<'_, T> {
    /// The value at one point, exactly as a search on that platform computes it. Of several objectives, the first.
    ///
    /// A stochastic objective gets `Rng::new(0)`.
    pub fn evaluate(&self, position: &[T], platform: &impl Platform) -> Result<T, Error> {
        let inputs = Inputs { seed: 0, iteration: 0, step_cap: DEFAULT_STEP_CAP, member: 0 };
        self.evaluate_batch(position, position.len(), inputs, platform).map(|values| values[0])
    }

    /// The outputs of consecutive members, whose positions lie one after another.
    #[doc(hidden)]
    pub fn evaluate_batch(
        &self,
        positions: &[T],
        dims: usize,
        inputs: Inputs,
        platform: &impl Platform,
    ) -> Result<Vec<T>, Error> {
        let measured = self.measured_at_first(positions, dims, inputs)?;
        let body = measured.body();
        let mut outputs = vec![T::default(); positions.len() / dims * body.outputs().count()];
        let mut evaluator = platform.backend().compute().evaluator(body, dims)?;
        evaluator.evaluate(body, positions, inputs, &mut outputs)?;
        Ok(outputs)
    }
}
