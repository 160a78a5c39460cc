//! Saving a search, and going on from it.

use crate::{algorithms, in_bowl, outcome, run};
use fasi::Search;
use fasi::prelude::*;
use std::fs;

#[test]
fn a_search_in_parts_is_the_search_in_one_go() {
    type Limit = fn(Search<'static, f64>, u64) -> Search<'static, f64>;
    let limits: [Limit; 2] = [Search::iterations, |search, share| search.evaluations(101 * share)];
    for (name, choose) in algorithms() {
        for (limit, is_noisy) in [(limits[0], false), (limits[1], false), (limits[0], true)] {
            let folder = tempfile::tempdir().unwrap();
            let search = |share| {
                let search =
                    limit(choose(in_bowl(6, [-5.0, 5.0], 0.3)), share).population(9).horizon(100).history().seed(0);
                if is_noisy { search.noisy(8) } else { search }
            };
            let parts =
                [37, 100, 100].map(|share| run(search(share).checkpoint(Checkpoint::new(folder.path().join("saved")))));
            let whole = outcome(&run(search(100)));
            assert_eq!([&outcome(&parts[1]), &outcome(&parts[2])], [&whole; 2], "{name}");
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }
}

#[test]
fn an_objective_that_differs_only_near_the_best_point_is_another() {
    #[fasi::fitness]
    fn floored(x: &[f64], digits: i32) -> f64 {
        x[0].abs().max(0.1f64.powi(digits))
    }
    let folder = tempfile::tempdir().unwrap();
    let search = |digits| {
        fasi::minimize(floored::objective(digits), Bounds::new([-1.0..=1.0]))
            .iterations(99)
            .seed(1)
            .checkpoint(Checkpoint::new(folder.path().join("saved")))
    };
    run(search(9));
    assert!(search(6).run(&Cpu::default()).unwrap_err().to_string().contains("different objective"));
}

#[test]
fn an_edit_makes_an_algorithm_another_but_a_comment_does_not() {
    #[fasi::algorithm]
    mod first {
        pub fn step(#[position] x: Real, #[leader] leader: Real) -> Real {
            x + 1.5 * (leader - x)
        }
    }
    #[fasi::algorithm]
    mod commented {
        /// Overshoots.
        pub fn step(#[position] x: Real, #[leader] leader: Real) -> Real {
            x + 1.5 * (leader - x)
        }
    }
    #[fasi::algorithm]
    mod edited {
        pub fn step(#[position] x: Real, #[leader] leader: Real) -> Real {
            x + 0.5 * (leader - x)
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let search = || {
        let search = fasi::minimize(fasi::builtins::sphere::objective(), Bounds::uniform(2, -1.0..=1.0));
        search.population(16).iterations(5).seed(1).checkpoint(Checkpoint::new(folder.path().join("saved")))
    };
    search().algorithm(first::step()).run(&Cpu::default()).unwrap();
    search().algorithm(commented::step()).run(&Cpu::default()).unwrap();
    let error = search().algorithm(edited::step()).run(&Cpu::default()).unwrap_err();
    assert!(error.to_string().contains("text of the algorithm"), "{error}");
}

#[test]
fn a_damaged_or_foreign_file_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved");
    let search = |high, share| in_bowl(2, [0.0, high], share).iterations(3).checkpoint(Checkpoint::new(&path));
    run(search(1.0, 0.5).seed(1));
    let sound = fs::read(&path).unwrap();
    let refused = |search: Search<'_, f64>, bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        let message = search.run(&Cpu::default()).unwrap_err().to_string();
        assert!(message.contains("saved") && fs::read(&path).unwrap() == bytes, "{message}");
    };
    for other in
        [search(2.0, 0.5), search(1.0, 0.6), search(1.0, 0.5).seed(2), search(1.0, 0.5).algorithm(De::default())]
    {
        refused(other, &sound);
    }
    for place in (0..sound.len()).filter(|place| *place < 40 || place % 17 == 0) {
        let mut flipped = sound.clone();
        flipped[place] ^= 1;
        refused(search(1.0, 0.5), &flipped);
        refused(search(1.0, 0.5), &sound[..place + 1 - usize::from(place + 1 == sound.len())]);
    }
}
