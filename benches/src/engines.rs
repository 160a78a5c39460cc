//! Each objective of the corpus as the macro gives it and as a file does, and what the file takes to compile.

use crate::measure::{Outcome, Rounds, median};
use fasi::{Bounds, Cpu, Engine, Objective, Qpso, Real, Search};
use fasi_core::platform::{BoundKernel, Program};
use fasi_testing::case::{Case, Visitor};
use std::sync::Arc;
use std::time::{Duration, Instant};

const ROUNDS: usize = 7;
const MEMBERS: usize = 256;
const SHORTEST_TIMING: Duration = Duration::from_millis(10);

/// The milliseconds of compiling, and the file's speed over that of each other contender.
type Row = [f64; 4];

#[derive(Default)]
struct Table {
    rows: Vec<Outcome<Row>>,
}

/// The kernel alone, as `fasi run` has it of a file. No code is known of it yet.
fn as_from_a_file<T: Real>(objective: &Objective<'_, T>) -> Outcome<Objective<'static, T>> {
    let bound = objective.body().kernel()?;
    let program = Program::Translated(Arc::new(bound.program.kernel().clone()));
    Ok(BoundKernel { program, ..bound.clone() }.into())
}

fn measure<T: Real>(case: &Case, objective: &Objective<'_, T>) -> Outcome<Row> {
    fn search<'a, T: Real>(case: &Case, objective: Objective<'a, T>, iterations: u64) -> Search<'a, T> {
        let search = fasi::minimize(objective, Bounds::new(case.bounds.clone())).algorithm(Qpso::default());
        search.ignore_noise().population(MEMBERS).iterations(iterations).seed(1)
    }
    let cpu = Cpu::default().threads(1);
    let compile = |_| -> Outcome<f64> {
        let search = search(case, as_from_a_file(objective)?, 1);
        let started = Instant::now();
        search.prepare(&cpu).map(|_| 1e3 * started.elapsed().as_secs_f64()).map_err(Into::into)
    };
    let milliseconds = median((0..ROUNDS).map(compile).collect::<Outcome<Vec<_>>>()?);
    let mut iterations = 8;
    while search(case, objective.clone(), iterations).run(&cpu)?.elapsed() < SHORTEST_TIMING {
        iterations *= 2;
    }
    let file = as_from_a_file(objective)?;
    let contenders = [
        (&file, Engine::Fastest),
        (objective, Engine::Fastest),
        (objective, Engine::Macro),
        (&file, Engine::Interpreter),
    ];
    let rounds = Rounds::<4>::interleave(ROUNDS, |contender| {
        let (objective, engine) = contenders[contender];
        Ok(search(case, objective.clone(), iterations).run(&cpu.engine(engine))?.evaluations_per_second())
    })?;
    Ok(std::array::from_fn(
        |column| if column == 0 { milliseconds } else { rounds.median(|speeds| speeds[0] / speeds[column]) },
    ))
}

fn print(name: &str, row: Row) {
    println!("| {name} | {} |", row.map(|figure| format!("{figure:.2}")).join(" | "));
}

impl Visitor for Table {
    fn visit<T: Real>(&mut self, case: &Case, objective: Objective<'_, T>) {
        let name = case.name.rsplit("::").next().unwrap_or_default();
        self.rows.push(measure(case, &objective).inspect(|row| print(name, *row)));
    }
}

pub fn run() -> Outcome<()> {
    println!("| objective | ms to compile | file over macro | over the macro's own code | over the interpreter |");
    println!("| --- | --- | --- | --- | --- |");
    let mut table = Table::default();
    fasi_testing::corpus::show_all(&mut table);
    let rows = table.rows.into_iter().collect::<Outcome<Vec<Row>>>()?;
    let by_column = |summary: &dyn Fn(Vec<f64>) -> f64| -> Row {
        std::array::from_fn(|column| summary(rows.iter().map(|row| row[column]).collect()))
    };
    print(
        "geometric mean",
        by_column(&|all| (all.iter().map(|figure| figure.ln()).sum::<f64>() / all.len() as f64).exp()),
    );
    print("least", by_column(&|all| all.into_iter().fold(f64::INFINITY, f64::min)));
    print("most", by_column(&|all| all.into_iter().fold(0.0, f64::max)));
    Ok(())
}
