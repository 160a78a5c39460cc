//! The share of COCO's 51 targets that an algorithm reaches on one of its suites, through ask and tell.
//!
//! Usage: `fasi-bbob SUITE ALGORITHM DIMS FIRST_INSTANCE LAST_INSTANCE EVALUATIONS...`, with the budgets in rising order.
//! One evaluation gives the value and all the constraints, and only a feasible point reaches a target.
//! Build it with `CFLAGS=-DNDEBUG`: COCO asserts that no feasible value is below its optimum, and rounding can put one there.

use coco_rs::{LogLevel, Problem, Suite, suite::Name};
use fasi::prelude::*;
use fasi::{AskTell, Search};
use rayon::prelude::*;
use std::error::Error;
use std::sync::Mutex;

const TARGETS: u32 = 51;
const LAST_TARGET: f64 = 1e-8;

type Choice = fn(Search<'static, f64>) -> Search<'static, f64>;

struct Trial {
    suite: Name,
    choose: Choice,
    dims: usize,
    budgets: Vec<u64>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [suite, name, dims, first, last, budgets @ ..] = arguments.as_slice() else {
        return Err("give a suite, an algorithm, the dimensions, the first and last instance, and the budgets".into());
    };
    let (suite, functions) = match suite.as_str() {
        "bbob" => (Name::Bbob, 24),
        "bbob-constrained" => (Name::BbobConstrained, 54),
        "bbob-mixint" => (Name::BbobMixint, 24),
        _ => return Err("the suites are bbob, bbob-constrained and bbob-mixint".into()),
    };
    let choose: Choice = match name.as_str() {
        "auto" => |search| search,
        "cma-es" => |search| search.algorithm(CmaEs::default()),
        "sqp" => |search| search.algorithm(Sqp::default()),
        "trust-region" => |search| search.algorithm(TrustRegion::default()),
        "de" => |search| search.algorithm(De::default()),
        "ga" => |search| search.algorithm(Ga::default()),
        "qpso" => |search| search.algorithm(Qpso::default()).population(40),
        _ => return Err("the algorithms are auto, cma-es, sqp, trust-region, de, ga and qpso".into()),
    };
    let budgets = budgets.iter().map(|budget| budget.parse()).collect::<Result<_, _>>()?;
    let trial = Trial { suite, choose, dims: dims.parse()?, budgets };
    let instances = first.parse::<usize>()?..=last.parse()?;
    LogLevel::Error.set();
    let of_function = |function| Vec::from_iter(instances.clone().map(|instance| trial.shares(function, instance)));
    let runs: Vec<_> = (1..functions + 1).into_par_iter().with_max_len(1).map(of_function).collect();
    for (index, budget) in trial.budgets.iter().enumerate() {
        let by_function = Vec::from_iter(runs.iter().map(|runs| mean(runs.iter().map(|shares| shares[index]))));
        println!("{name} after {budget}: {:.3}\nby function: {by_function:.2?}", mean(by_function.iter().copied()));
    }
    Ok(())
}

fn mean(numbers: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = numbers.len() as f64;
    numbers.sum::<f64>() / count
}

impl Trial {
    /// The share of the targets that one search has reached after each budget.
    fn shares(&self, function: usize, instance: usize) -> Vec<f64> {
        let options = format!("dimensions: {} function_indices: {function}", self.dims);
        // COCO names a problem in one static buffer.
        static MAKING: Mutex<()> = Mutex::new(());
        let making = MAKING.lock();
        let mut suite =
            Suite::new(self.suite, &format!("instances: {instance}"), &options).expect("COCO has this suite");
        let mut problem = suite.next_problem(None).expect("COCO has this problem");
        drop(making);
        let errors = self.errors(&mut problem, (1000 * function + instance) as u64);
        let share = |budget: &u64| {
            let least = errors.iter().take(*budget as usize).copied().fold(f64::INFINITY, f64::min);
            let reached = (0..TARGETS).filter(|target| least <= 10f64.powf(2.0 - 0.2 * f64::from(*target)));
            reached.count() as f64 / f64::from(TARGETS)
        };
        self.budgets.iter().map(share).collect()
    }

    /// How far each evaluation was above the optimum.
    fn errors(&self, problem: &mut Problem<'_>, seed: u64) -> Vec<f64> {
        let optimum = problem.best_value();
        let constraints = problem.number_of_constraints();
        let bounds =
            (0..problem.number_of_integer_variables()).fold(Bounds::new(problem.ranges_of_interest()), Bounds::integer);
        let budget = self.budgets.last().copied().unwrap_or(1);
        let mut search = AskTell::with_outputs(1, constraints, |objective| {
            (self.choose)(fasi::minimize(objective, bounds)).evaluations(budget).seed(seed)
        });
        let mut errors = Vec::new();
        let mut is_solved = false;
        while let Some(points) = search.ask().filter(|_| !is_solved) {
            let mut outputs = vec![0.0; points.len() * (1 + constraints)];
            for (point, outputs) in points.iter().zip(outputs.chunks_mut(1 + constraints)) {
                let (value, rest) = outputs.split_at_mut(1);
                problem.evaluate_function(point, value);
                if constraints > 0 {
                    problem.evaluate_constraint(point, rest);
                }
                let error =
                    if rest.iter().all(|constraint| *constraint <= 0.0) { value[0] - optimum } else { f64::INFINITY };
                is_solved |= error <= LAST_TARGET;
                errors.push(error);
            }
            search.tell(&outputs).expect("each point has its outputs");
        }
        errors
    }
}
