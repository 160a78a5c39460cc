//! The progress bar, which is drawn only on a terminal.

use crate::arguments::{AlgorithmName, Run};
use fasi::{Real, Solution};
use fasi_core::platform::DEFAULT_ITERATIONS;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::time::Duration;

const STEPS: f64 = 1000.0;
const REDRAW: Duration = Duration::from_millis(100);

/// It is cleared when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Option<Bar> {
        let bar = std::io::stderr().is_terminal().then(|| ProgressBar::new(STEPS as u64))?;
        Some(Bar(bar.with_finish(ProgressFinish::AndClear)))
    }

    /// Shows the most that is used of any budget, or a spinner if there is none.
    pub fn show(&self, shares: &[Option<f64>], message: String) {
        let share = shares.iter().flatten().copied().reduce(f64::max);
        let template = if share.is_some() { "{bar:30} {percent:>3}% {msg}" } else { "{spinner} {msg}" };
        self.0.set_style(ProgressStyle::with_template(template).expect("both are valid"));
        self.0.set_message(message);
        self.0.set_position((share.unwrap_or(0.0) * STEPS) as u64);
    }
}

/// A callback that draws the bar of `fasi run`.
pub fn bar<T: Real>(run: &Run) -> Option<impl FnMut(&Solution<T>) -> ControlFlow<()> + Send + use<T>> {
    let (bar, Run { evaluations, seconds, .. }) = (Bar::new()?, run);
    let (evaluations, seconds) = (*evaluations, *seconds);
    let ends_by_itself = matches!(run.algorithm, None | Some(AlgorithmName::Auto | AlgorithmName::CmaEs));
    let iterations = run
        .iterations
        .or((evaluations.is_none() && seconds.is_none() && !ends_by_itself).then_some(DEFAULT_ITERATIONS));
    let mut next_redraw = REDRAW;
    Some(move |so_far: &Solution<T>| {
        if so_far.elapsed() >= next_redraw {
            next_redraw = so_far.elapsed() + REDRAW;
            let shares = [
                iterations.map(|limit| so_far.iterations() as f64 / limit as f64),
                evaluations.map(|limit| so_far.evaluations() as f64 / limit as f64),
                seconds.map(|limit| so_far.elapsed().as_secs_f64() / limit),
            ];
            bar.show(&shares, format!("iteration {}, best {:?}", so_far.iterations(), so_far.value()));
        }
        ControlFlow::Continue(())
    })
}
