//! Each of these searches would take hours if it were deaf.

use crate::{quick, table, text};
use fasi_cpu::Cpu;
use fasi_neuro::{Found, Phase, Progress, Score, Settings, search};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// It has too many inputs for the probes of the initialisation, so the first phase begins at once.
fn wide_text() -> String {
    let widened = |(row, line): (usize, &str)| match row {
        0 => format!("{line},twice,thrice\n"),
        _ => format!("{line},{},{}\n", row % 2, row % 3),
    };
    text(200, 1).lines().enumerate().map(widened).collect()
}

fn interrupted_soon(text: &str, settings: Settings) -> Found {
    let flag = Arc::new(AtomicBool::new(false));
    let raised = flag.clone();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(1));
        raised.store(true, Ordering::Relaxed);
    });
    search(&table(text), "y").settings(settings).seed(1).interrupt_with(flag).run(&Cpu::default()).unwrap()
}

#[test]
fn a_long_training_is_interrupted_and_gives_a_trained_model() {
    for (text, phase) in [(text(200, 1), Phase::Final), (wide_text(), Phase::Rows), (wide_text(), Phase::Final)] {
        let mut settings = quick(&[phase], "size");
        settings.steps = 100_000_000;
        let found = interrupted_soon(&text, settings);
        // The target's standard deviation is 1.
        assert!(found.is_interrupted && matches!(found.test, Score::Rmse(..0.5)), "{phase}: {:?}", found.test);
    }
}

#[test]
fn a_first_generation_is_interrupted() {
    let mut settings = quick(&[Phase::Topology], "size");
    settings.population = 10_000;
    settings.initialisations = 1000;
    let found = interrupted_soon(&wide_text(), settings);
    assert!(found.is_interrupted && matches!(found.test, Score::Rmse(..0.5)), "{:?}", found.test);
}

#[test]
fn an_unfinished_generation_reaches_no_checkpoint() {
    let data = table(&text(100, 6));
    let mut settings = quick(&[Phase::Inputs, Phase::Topology, Phase::Weights], "size");
    settings.generations = 2;
    let described = || search(&data, "y").settings(settings.clone()).seed(1);
    let folder = tempfile::tempdir().unwrap();
    for stopped in settings.phases.clone() {
        let flag = Arc::new(AtomicBool::new(false));
        let raised = flag.clone();
        let raise = move |progress: &Progress| {
            if matches!(progress, Progress::Generation { phase, .. } if *phase == stopped) {
                raised.store(true, Ordering::Relaxed);
            }
            ControlFlow::Continue(())
        };
        let search = described().checkpoint(folder.path()).interrupt_with(flag).on_progress(raise);
        assert!(search.run(&Cpu::default()).unwrap().is_interrupted, "{stopped}");
    }
    let resumed = described().checkpoint(folder.path()).run(&Cpu::default()).unwrap();
    assert_eq!(resumed.model, described().run(&Cpu::default()).unwrap().model);
}
