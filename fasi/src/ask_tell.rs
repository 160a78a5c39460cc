//! A search whose caller does the evaluating.

use crate::{Cpu, Error, ErrorKind, Knobs, Objective, Real, Search, Solution};
use fasi_core::platform::{Closure, Outputs, require};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

/// A search that hands out batches of points, and waits to be told their values.
///
/// It takes any algorithm, and gives what the same search would with a closure. It sets [`Search::knobs`] and
/// [`Search::interrupt_with`] itself: to stop early, call [`AskTell::finish`].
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
#[derive(Debug)]
#[must_use = "a search does nothing until it is asked"]
pub struct AskTell<T: Real> {
    outputs: usize,
    questions: Receiver<Vec<Vec<T>>>,
    answers: Sender<Vec<T>>,
    /// The batch that has not been answered.
    asked: Option<Vec<Vec<T>>>,
    is_finished: Arc<AtomicBool>,
    /// The search waits there for each answer, and ends when the channels close.
    thread: JoinHandle<Result<Solution<T>, Error>>,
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
        Self::start(Outputs { objectives, constraints }, describe)
    }

    fn start(outputs: Outputs, describe: impl FnOnce(Objective<'static, T>) -> Search<'static, T>) -> Self {
        let ((ask, questions), (answers, told)) = (channel(), channel::<Vec<T>>());
        let (told, is_finished) = (Mutex::new(told), Arc::new(AtomicBool::new(false)));
        let call = move |points: &[T], dims: usize, _, outputs: &mut [T]| {
            let answer = ask
                .send(points.chunks(dims).map(<[T]>::to_vec).collect())
                .ok()
                .and_then(|()| told.lock().ok()?.recv().ok());
            outputs.copy_from_slice(&answer.ok_or_else(|| {
                Error::new(ErrorKind::Objective, "the search was finished before it was told any value")
            })?);
            Ok(())
        };
        // One group on one thread makes a whole swarm one batch.
        let mut knobs = Knobs::default();
        (knobs.group_size, knobs.reducers) = (Some(usize::MAX), Some(1));
        let search = describe(Closure { call: Arc::new(call), outputs, is_remote: false }.into())
            .knobs(knobs)
            .interrupt_with(is_finished.clone());
        let thread = std::thread::spawn(move || search.run(&Cpu::default().threads(1)));
        AskTell { outputs: outputs.count(), questions, answers, asked: None, is_finished, thread }
    }

    /// The points to evaluate next: the same ones until they are told. `None` once the search has ended, or has failed to start.
    pub fn ask(&mut self) -> Option<&[Vec<T>]> {
        self.asked = self.asked.take().or_else(|| self.questions.recv().ok());
        self.asked.as_deref()
    }

    /// Takes the outputs of each point in turn: its objectives, and then its constraints. NaN marks a point that failed.
    ///
    /// # Errors
    ///
    /// If no points are waiting, or the count is wrong. The batch can then be told again.
    pub fn tell(&mut self, outputs: &[T]) -> Result<(), Error> {
        let (points, each) = (self.asked.as_ref().map_or(0, Vec::len), self.outputs);
        require!(points > 0, "no points are waiting for values; call `ask` first");
        require!(
            outputs.len() == points * each,
            "{points} points with {each} each need {} numbers, not {}",
            points * each,
            outputs.len()
        );
        self.asked = None;
        _ = self.answers.send(outputs.to_vec());
        Ok(())
    }

    /// Ends the search if it has not ended, and gives the best of its finished iterations.
    pub fn finish(mut self) -> Result<Solution<T>, Error> {
        // Lets the search take in the last answer first, so that where it ends does not depend on timing.
        self.ask();
        self.is_finished.store(true, Ordering::Relaxed);
        drop((self.answers, self.questions));
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
