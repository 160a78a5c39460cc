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

/// A callback that draws the bar, and clears it when dropped.
pub fn bar<T: Real>(run: &Run) -> Option<impl FnMut(&Solution<T>) -> ControlFlow<()> + Send + use<T>> {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {msg}")
        .ok()
        .filter(|_| std::io::stderr().is_terminal())?;
    let bar = ProgressBar::new(STEPS as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    let Run { evaluations, seconds, .. } = *run;
    let ends_by_itself = matches!(run.algorithm, None | Some(AlgorithmName::Auto | AlgorithmName::CmaEs));
    let iterations = run
        .iterations
        .or((evaluations.is_none() && seconds.is_none() && !ends_by_itself).then_some(DEFAULT_ITERATIONS));
    if iterations.is_none() && evaluations.is_none() && seconds.is_none() {
        bar.set_style(ProgressStyle::default_spinner());
    }
    let mut next_redraw = REDRAW;
    Some(move |so_far: &Solution<T>| {
        if so_far.elapsed() >= next_redraw {
            next_redraw = so_far.elapsed() + REDRAW;
            let shares = [
                iterations.map(|limit| so_far.iterations() as f64 / limit as f64),
                evaluations.map(|limit| so_far.evaluations() as f64 / limit as f64),
                seconds.map(|limit| so_far.elapsed().as_secs_f64() / limit),
            ];
            bar.set_position((shares.into_iter().flatten().fold(0.0, f64::max) * STEPS) as u64);
            bar.set_message(format!("iteration {}, best {:?}", so_far.iterations(), so_far.value()));
        }
        ControlFlow::Continue(())
    })
}
