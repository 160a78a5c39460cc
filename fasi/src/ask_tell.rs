//! A search whose caller does the evaluating.

use fasi_core::platform::{Closure, ExternalSearch, Outputs, require};
use fasi_core::{Error, ErrorKind, Objective, Real, Search, Solution};
use fasi_cpu::Cpu;
use std::fmt;

/// A search that hands out batches of points, and waits to be told their values.
///
/// It takes any algorithm, and gives what the same search would with a closure. It starts no thread: the search takes
/// its steps inside `ask` and `tell`. To stop early, call [`AskTell::finish`].
///
/// ```
/// use fasi::{AskTell, Bounds};
///
/// let mut search = AskTell::new(|objective| fasi::minimize(objective, Bounds::uniform(2, -5.0..=5.0)).evaluations(500));
/// while let Some(points) = search.ask() {
///     let values: Vec<f64> = points.iter().map(|x: &Vec<f64>| (x[0] - 1.0).hypot(x[1])).collect();
///     search.tell(&values)?;
/// }
/// assert!(search.finish()?.value() < 1e-3);
/// # Ok::<(), fasi::Error>(())
/// ```
#[must_use = "a search does nothing until it is asked"]
pub struct AskTell<T: Real> {
    /// The search, or why it could not begin.
    search: Result<ExternalSearch<'static, T>, Error>,
    /// The batch that has not been answered.
    asked: Option<Vec<Vec<T>>>,
}

impl<T: Real> fmt::Debug for AskTell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AskTell").field("asked", &self.asked).finish_non_exhaustive()
    }
}

impl<T: Real> AskTell<T> {
    /// `describe` makes the search from the objective that stands for the caller.
    pub fn new(describe: impl FnOnce(Objective<'static, T>) -> Search<'static, T>) -> Self {
        Self::start(Outputs::VALUE, describe)
    }

    /// For points that each have this many objectives, and then this many constraints.
    pub fn with_outputs(
        objectives: usize,
        constraints: usize,
        describe: impl FnOnce(Objective<'static, T>) -> Search<'static, T>,
    ) -> Self {
        Self::with_equalities(objectives, constraints, 0, describe)
    }

    /// For points that each have this many objectives, then this many constraints, and then this many equalities.
    pub fn with_equalities(
        objectives: usize,
        constraints: usize,
        equalities: usize,
        describe: impl FnOnce(Objective<'static, T>) -> Search<'static, T>,
    ) -> Self {
        Self::start(Outputs { objectives, constraints, equalities }, describe)
    }

    fn start(outputs: Outputs, describe: impl FnOnce(Objective<'static, T>) -> Search<'static, T>) -> Self {
        let stand_in = Closure::point_by_point(outputs, |_: &[T], _| {
            Err(Error::new(
                ErrorKind::Objective,
                "this objective stands for the caller of `ask` and `tell`, and has no code",
            ))
        });
        let search = ExternalSearch::begin(describe(stand_in.into()), |plan| Cpu::default().ask_tell_swarm(plan));
        AskTell { search, asked: None }
    }

    /// The points to evaluate next: the same ones until they are told. `None` once the search has ended, or has failed to start.
    pub fn ask(&mut self) -> Option<&[Vec<T>]> {
        if let (None, Ok(search)) = (&self.asked, &mut self.search) {
            let dims = search.dims();
            self.asked = search.ask().map(|points| points.chunks(dims).map(<[T]>::to_vec).collect());
        }
        self.asked.as_deref()
    }

    /// Takes the outputs of each point in turn: its objectives, its constraints and its equalities. NaN marks a point that failed.
    ///
    /// # Errors
    ///
    /// If no points are waiting, or the count is wrong. The batch can then be told again.
    pub fn tell(&mut self, outputs: &[T]) -> Result<(), Error> {
        let (Some(asked), Ok(search)) = (&self.asked, &mut self.search) else {
            return Err(Error::new(ErrorKind::InvalidInput, "no points are waiting for values; call `ask` first"));
        };
        let points = asked.len();
        let each = search.outputs();
        require!(
            outputs.len() == points * each,
            "{points} points with {each} each need {} numbers, not {}",
            points * each,
            outputs.len()
        );
        self.asked = None;
        search.tell(outputs);
        Ok(())
    }

    /// Ends the search if it has not ended, and gives the best of its finished iterations.
    pub fn finish(self) -> Result<Solution<T>, Error> {
        self.search?.finish()
    }
}
