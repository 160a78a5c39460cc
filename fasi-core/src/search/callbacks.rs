//! The user's callbacks.

use crate::outcome::Solution;
use crate::progress::Observer;
use crate::real::Real;
use std::ops::ControlFlow;
use std::time::Duration;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

type Callback<'a, T> = Box<dyn FnMut(&Solution<T>) -> ControlFlow<()> + Send + 'a>;

#[derive(Default)]
pub(super) struct Callbacks<'a, T: Real> {
    pub on_iteration: Option<Callback<'a, T>>,
    pub on_progress: Option<Callback<'a, T>>,
    /// The search's elapsed time when `on_progress` was last called.
    pub last_progress: Duration,
}

impl<T: Real> Callbacks<'_, T> {
    pub fn is_empty(&self) -> bool {
        self.on_iteration.is_none() && self.on_progress.is_none()
    }

    /// There is none without a callback, so that a search need not read the clock for it.
    pub fn observer(&mut self) -> Option<&mut dyn Observer<T>> {
        if self.is_empty() { None } else { Some(self) }
    }
}

impl<T: Real> Observer<T> for Callbacks<'_, T> {
    fn wants_every_iteration(&self) -> bool {
        self.on_iteration.is_some()
    }

    fn observe(&mut self, so_far: &Solution<T>) -> ControlFlow<()> {
        let mut stops = self.on_iteration.as_mut().is_some_and(|callback| callback(so_far).is_break());
        if let Some(callback) = &mut self.on_progress
            && so_far.elapsed >= self.last_progress + PROGRESS_INTERVAL
        {
            self.last_progress = so_far.elapsed;
            stops |= callback(so_far).is_break();
        }
        if stops { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
