//! An error says what it is about in a form that a program can match on.

use crate::in_bowl;
use fasi::prelude::*;
use fasi::{CheckpointProblem, Error, ErrorDetail, Search};

fn error_of(search: Search<'_, f64>) -> Error {
    search.run(&Cpu::default()).unwrap_err()
}

#[test]
fn a_variable_has_its_index_and_every_message_counts_from_1() {
    let within = |bounds| fasi::minimize(fasi::from_fn(|x: &[f64]| x[0]), bounds);
    for search in [
        within(Bounds::new([0.0..=1.0, 2.0..=1.0])),
        within(Bounds::new([0.0..=1.0, 0.2..=0.8]).integer(1)),
        within(Bounds::uniform(2, 0.0..=1.0).log(1)),
        within(Bounds::uniform(1, 0.0..=1.0).integer(1)),
        within(Bounds::uniform(2, 0.0..=1.0)).start_at(&[0.5, f64::NAN]),
    ] {
        let error = error_of(search);
        assert!(matches!(error.detail(), Some(ErrorDetail::Variable { index: 1, .. })), "{error}");
        assert!(error.to_string().contains("variable 2"), "{error}");
    }
}

#[test]
fn a_setting_has_its_name() {
    let search = || in_bowl(2, [0.0, 1.0], 0.5);
    for (wanted, search) in [
        ("population", search().population(1)),
        ("stall", search().stall(0)),
        ("beta_end", search().algorithm(Qpso::default().beta_end(-1.0))),
    ] {
        assert!(matches!(error_of(search).detail(), Some(ErrorDetail::Setting { name, .. }) if name == wanted));
    }
}

#[test]
fn a_fault_has_its_line_and_the_users_point() {
    const LINE: u32 = line!() + 3;
    #[fasi::fitness]
    fn fragile(x: &[f64]) -> f64 {
        assert!(x[0] != 3.0);
        x[0]
    }
    let search = fasi::minimize(fragile::objective(), Bounds::new([1.0..=4.0]).integer(0));
    let error = error_of(search.algorithm(Pso::default()).seed(1));
    let Some(ErrorDetail::Fault { line, position, .. }) = error.detail() else { panic!("{error}") };
    assert_eq!((*line, position.as_deref()), (LINE, Some(&[3.0][..])));
}

#[test]
fn a_refused_checkpoint_has_its_problem() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let search = |seed| in_bowl(2, [0.0, 1.0], 0.5).iterations(3).seed(seed).checkpoint(Checkpoint::new(file.path()));
    let problem = |seed| match error_of(search(seed)).detail() {
        Some(ErrorDetail::Checkpoint { problem, .. }) => *problem,
        other => panic!("{other:?}"),
    };
    crate::run(search(1));
    assert_eq!(problem(2), CheckpointProblem::OtherSearch);
    let whole = std::fs::read(file.path()).unwrap();
    std::fs::write(file.path(), &whole[..whole.len() - 1]).unwrap();
    assert_eq!(problem(1), CheckpointProblem::Damaged);
    std::fs::write(file.path(), "notes").unwrap();
    assert_eq!(problem(1), CheckpointProblem::NotACheckpoint);
}
