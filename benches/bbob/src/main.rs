//! The share of COCO's 51 targets that an algorithm reaches on the 24 noiseless functions, in 10,000 evaluations a variable.
//!
//! Usage: `fasi-bbob ALGORITHM DIMS FIRST_INSTANCE LAST_INSTANCE`.

use coco_rs::{LogLevel, Suite, suite::Name};
use fasi::prelude::*;
use fasi::{AskTell, Search};
use rayon::prelude::*;
use std::error::Error;

const FUNCTIONS: usize = 24;
const BUDGET: u64 = 10_000;
const TARGETS: u32 = 51;

type Choice = fn(Search<'static, f64>) -> Search<'static, f64>;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, dims, first, last] = arguments.as_slice() else {
        return Err("give an algorithm, the dimensions, and the first and last instance".into());
    };
    let choose: Choice = match name.as_str() {
        "auto" => |search| search,
        "cma-es" => |search| search.algorithm(CmaEs::default()),
        "de" => |search| search.algorithm(De::default()),
        "ga" => |search| search.algorithm(Ga::default()),
        "qpso" => |search| search.algorithm(Qpso::default()).population(40),
        _ => return Err("the algorithms are auto, cma-es, de, ga and qpso".into()),
    };
    let dims: usize = dims.parse()?;
    let instances = first.parse::<usize>()?..=last.parse()?;
    LogLevel::Error.set();
    let of_function = |function| {
        instances.clone().map(|instance| score(choose, function, dims, instance)).sum::<f64>()
            / instances.clone().count() as f64
    };
    let scores: Vec<f64> = (1..FUNCTIONS + 1).into_par_iter().with_max_len(1).map(of_function).collect();
    println!("{name} in {dims}: {:.3}\nby function: {scores:.2?}", scores.iter().sum::<f64>() / FUNCTIONS as f64);
    Ok(())
}

fn score(choose: Choice, function: usize, dims: usize, instance: usize) -> f64 {
    let options = format!("dimensions: {dims} function_indices: {function}");
    let mut suite = Suite::new(Name::Bbob, &format!("instances: {instance}"), &options).expect("COCO has this suite");
    let mut problem = suite.next_problem(None).expect("COCO has this problem");
    let optimum = problem.best_value();
    let seed = (1000 * function + instance) as u64;
    let mut search = AskTell::new(|objective| {
        choose(fasi::minimize(objective, Bounds::uniform(dims, -5.0..=5.0)))
            .evaluations(BUDGET * dims as u64)
            .seed(seed)
    });
    let mut error = f64::INFINITY;
    while let Some(points) = search.ask().filter(|_| error > 1e-8) {
        let mut values = vec![0.0; points.len()];
        points.iter().zip(values.chunks_mut(1)).for_each(|(point, value)| problem.evaluate_function(point, value));
        error = values.iter().fold(error, |error, value| error.min(value - optimum));
        search.tell(&values).expect("each point has its value");
    }
    (0..TARGETS).filter(|target| error <= 10f64.powf(2.0 - 0.2 * f64::from(*target))).count() as f64
        / f64::from(TARGETS)
}
