//! A search whose caller evaluates.

use crate::{ALGORITHMS, bowl, in_bowl, outcome, run};
use fasi::AskTell;
use fasi::prelude::*;

#[test]
fn it_gives_what_the_search_would_alone() {
    for (name, choose) in ALGORITHMS {
        let mut search = AskTell::new(|objective| {
            choose(fasi::minimize(objective, Bounds::uniform(3, 0.0..=1.0))).population(20).evaluations(1003).seed(1)
        });
        while let Some(points) = search.ask() {
            let values: Vec<f64> = points.iter().map(|x| bowl(x, 0.0, 1.0, 0.3)).collect();
            search.tell(&values).unwrap();
        }
        let alone = run(choose(in_bowl(3, [0.0, 1.0], 0.3)).population(20).evaluations(1003).seed(1));
        assert_eq!(outcome(&search.finish().unwrap()), outcome(&alone), "{name}");
    }
}

#[test]
fn a_wrong_answer_can_be_put_right_and_the_search_ended_early() {
    for (name, choose) in ALGORITHMS {
        let mut search =
            AskTell::new(|objective| choose(fasi::minimize(objective, Bounds::uniform(3, 0.0..=1.0))).population(8));
        assert!(search.tell(&[1.0]).unwrap_err().to_string().contains("call `ask` first"));
        let last = search.ask().unwrap()[7].clone();
        assert!(search.tell(&[1.0]).unwrap_err().to_string().contains("need 8 numbers"));
        search.tell(&[9.0, 8.0, 7.0, 6.0, f64::NAN, 4.0, 3.0, 2.0]).unwrap();
        let found = search.finish().unwrap();
        assert_eq!((found.value(), found.position(), found.stop()), (2.0, &last[..], Stop::Interrupted), "{name}");
    }
}
