use crate::{quick, run, table, text};
use fasi_cpu::Cpu;
use fasi_neuro::{Evolver, FinalTraining, Fitness, Phase, Progress, Score, Settings, Split, search};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Enough to hinder a network.
fn with_more_junk(text: &str) -> String {
    let mut rng = fasi_core::Rng::new(9);
    let widened = |(row, line): (usize, &str)| {
        let cell = |column| if row == 0 { format!("junk{column}") } else { rng.f64().to_string() };
        format!("{line},{}\n", (0..6).map(cell).collect::<Vec<_>>().join(","))
    };
    text.lines().enumerate().map(widened).collect()
}

#[test]
fn a_regression_finds_its_inputs_and_fits() {
    let found = run(&table(&with_more_junk(&text(200, 1))), "y", quick(Phase::ALL, "size"));
    assert_eq!(found.model.inputs(), ["a", "colour"]);
    assert!(
        matches!(found.test, Score::Rmse(..0.05))
            && matches!(found.final_training, Some(FinalTraining::Bayesian { .. })),
        "{found:?}"
    );
    assert!(
        found.front.windows(2).all(|pair| pair[0].connections < pair[1].connections && pair[0].error > pair[1].error)
    );
    let Split { training, validation, optimisation, test, .. } = found.rows;
    assert_eq!(training + validation + optimisation + test + found.filtered_lines.len(), 200);
}

#[test]
fn every_fitness_learns_classes() {
    let mut models = Vec::new();
    for fitness in
        [Fitness::Mean, Fitness::Best, Fitness::Nested(Evolver::Ga), Fitness::Nested(Evolver::De), Fitness::Autoencoder]
    {
        let mut settings = quick(&[Phase::Topology], "y");
        settings.fitness = fitness;
        let found = run(&table(&text(200, 2)), "size", settings);
        assert!(
            matches!(found.test, Score::Accuracy(0.8..)) && !models.contains(&found.front),
            "{fitness:?}: {:?}",
            found.test
        );
        models.push(found.front);
    }
}

#[test]
fn the_replicator_leaves_out_gross_errors() {
    let mut rng = fasi_core::Rng::new(1);
    let wrong = [20, 70, 120, 170, 220, 270];
    let row = |line: usize| {
        let x = 2.0 * rng.f64() - 1.0;
        format!("{x},{},0,{}\n", 2.0 * x, if wrong.contains(&line) { x - 5.0 * x.signum() } else { x })
    };
    let data = table(&("a,b,none,y\n".to_owned() + &(2..302).map(row).collect::<String>()));
    let found =
        search(&data, "y").test(&data).settings(quick(&[Phase::Rows], "none")).seed(1).run(&Cpu::default()).unwrap();
    let caught = wrong.iter().filter(|line| found.filtered_lines.contains(line)).count();
    assert!(caught >= 5 && found.filtered_lines.len() <= 9, "{:?}", found.filtered_lines);
}

#[test]
fn the_model_depends_on_neither_the_test_rows_nor_the_threads() {
    let data = table(&text(100, 3));
    let tests = [text(30, 4), text(50, 5).replace("red", "pink").replace(",0.", ",90.")].map(|text| table(&text));
    let [first, second] = [(0, 1), (1, 3)].map(|(test, threads)| {
        search(&data, "y")
            .test(&tests[test])
            .settings(quick(Phase::ALL, "size"))
            .seed(1)
            .run(&Cpu::default().threads(threads))
            .unwrap()
    });
    assert!(first.model == second.model && first.test != second.test);
}

#[test]
fn a_row_that_is_held_out_for_the_test_teaches_nothing() {
    let plain = text(30, 3);
    let settings = quick(&[], "size");
    let model = run(&table(&plain), "y", settings.clone()).model;
    let is_unseen = |row: &usize| {
        run(
            &table(&plain.replace(&format!("\n{},0.", 100 + row), &format!("\n{},50.", 100 + row))),
            "y",
            settings.clone(),
        )
        .model
            == model
    };
    assert_eq!((0..30).filter(is_unseen).count(), 6);
}

#[test]
fn a_stopped_search_resumes_to_the_same_model() {
    let data = table(&text(100, 6));
    let folder = tempfile::tempdir().unwrap();
    let mut settings = quick(Phase::ALL, "size");
    settings.generations = 3;
    let saved = || search(&data, "y").settings(settings.clone()).checkpoint(folder.path());
    let stop = |progress: &Progress| match progress {
        Progress::Generation { phase: Phase::Topology, number: 1, .. } => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    assert!(saved().seed(1).on_progress(stop).run(&Cpu::default()).unwrap().is_interrupted);
    assert!(saved().interrupt_with(Arc::new(AtomicBool::new(true))).run(&Cpu::default()).unwrap().is_interrupted);
    let mut first_generation = u64::MAX;
    let note = |progress: &Progress| {
        if let Progress::Generation { phase: Phase::Topology, number, .. } = progress {
            first_generation = first_generation.min(*number);
        }
        ControlFlow::Continue(())
    };
    assert_eq!(saved().on_progress(note).run(&Cpu::default()).unwrap().model, run(&data, "y", settings.clone()).model);
    assert!((1..=2).contains(&first_generation));
    let error =
        search(&data, "a").settings(settings.clone()).checkpoint(folder.path()).run(&Cpu::default()).unwrap_err();
    assert!(error.to_string().contains("table or setting"), "{error}");
}

/// A sample is never changed: a new version adds a folder.
#[test]
fn a_search_that_version_1_saved_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let stored = "tests/networks/stored/1/topology.ckpt";
    std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join(stored), folder.path().join("topology.ckpt")).unwrap();
    let rows: String = (0..60).map(|row| format!("{},{},{}\n", row % 23, row % 7, row % 23 * (row % 7))).collect();
    let data = table(&format!("a,b,y\n{rows}"));
    let mut settings = Settings::default();
    let mut generations = Vec::new();
    settings.phases = vec![Phase::Topology];
    settings.hidden = [6, 4];
    settings.steps = 50;
    settings.population = 4;
    settings.generations = 3;
    let note = |progress: &Progress| {
        if let Progress::Generation { number, .. } = progress {
            generations.push(*number);
        }
        ControlFlow::Continue(())
    };
    let resumed = search(&data, "y").settings(settings).checkpoint(folder.path()).on_progress(note);
    assert_eq!(resumed.run(&Cpu::default()).unwrap().seed, 7);
    assert!(generations[0] >= 2 && generations.ends_with(&[3]), "{generations:?}");
}

/// Version 2 samples the initial weights for this zigzag, and version 1 must not begin to.
#[test]
fn a_stored_search_goes_on_by_the_rules_of_its_version() {
    let rows: String = (0..240).map(|row| format!("{row},{}\n", (row % 48 - 24_i32).abs())).collect();
    let data = table(&format!("x,y\n{rows}"));
    let mut settings = Settings::default();
    settings.phases = vec![Phase::Topology];
    settings.hidden = [16, 4];
    settings.steps = 600;
    settings.batch = 32;
    settings.population = 4;
    settings.generations = 2;
    let [first, second] = ["1", "2"].map(|version| {
        let folder = tempfile::tempdir().unwrap();
        let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/networks/stored").join(version).join("zigzag");
        for file in std::fs::read_dir(stored).unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
        }
        search(&data, "y").settings(settings.clone()).checkpoint(folder.path()).run(&Cpu::default()).unwrap()
    });
    assert!(first.seed == 7 && second.seed == 7 && first.front != second.front);
}

#[test]
fn a_table_of_words_is_read() {
    let rows: String = (0..60).map(|row| ["a;x;no\n", "a;y;yes\n", "b;x;yes\n", "b;y;no\n"][row % 4]).collect();
    let mut settings = quick(&[Phase::Final], "");
    settings.ignore.clear();
    assert_eq!(run(&table(&format!("left;right;odd\n{rows}")), "odd", settings).test, Score::Accuracy(1.0));
}

#[test]
fn unusable_tables_are_refused() {
    let cases = [
        (text(100, 1), "z", "`z`"),
        (text(12, 1), "y", "too few rows"),
        (text(100, 1), "seven", "the same in every row"),
        (text(100, 1).replacen("\n150,0.", "\n150,about 0.", 1), "y", "table:52"),
    ];
    for (text, target, cause) in cases {
        let error = search(&table(&text), target).seed(1).run(&Cpu::default()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
