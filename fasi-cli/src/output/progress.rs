//! The progress bar, which is drawn only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::IsTerminal;

const STEPS: f64 = 1000.0;

/// A progress bar on stderr, which is cleared when it is dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Option<Bar> {
        let bar = std::io::stderr().is_terminal().then(|| ProgressBar::new(STEPS as u64))?;
        Some(Bar(bar.with_finish(ProgressFinish::AndClear)))
    }

    /// Shows the largest of the shares of the budgets that have been used, or a spinner if there is no budget.
    pub fn show(&self, shares: &[Option<f64>], message: String) {
        let share = shares.iter().flatten().copied().reduce(f64::max);
        let template = if share.is_some() { "{bar:30} {percent:>3}% {msg}" } else { "{spinner} {msg}" };
        self.0.set_style(ProgressStyle::with_template(template).expect("both are valid"));
        self.0.set_message(message);
        self.0.set_position((share.unwrap_or(0.0) * STEPS) as u64);
    }
}
