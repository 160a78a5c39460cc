//! The library, as a user calls it.

mod columns;
mod curves;
mod interrupts;
mod models;
mod searches;

use fasi_core::Rng;
use fasi_cpu::Cpu;
use fasi_neuro::{Data, Found, Phase, Prediction, Settings};

/// `y` follows `a` and `colour`, and `size` says whether it is large. The rest say nothing.
fn text(rows: usize, seed: u64) -> String {
    let mut rng = Rng::new(seed);
    let row = |row| {
        let a = rng.f64();
        let colour = rng.below(3) as usize;
        let y = (5.0 * a).sin() + colour as f64;
        let noise = if row % 9 == 0 { String::new() } else { rng.f64().to_string() };
        let size = if y > 1.0 { "=big" } else { "small" };
        format!("{},{a},{},{noise},{},7,{size},{y}\n", 100 + row, ["red", "green", "blue"][colour], rng.f64())
    };
    "id,a,colour,noise,junk,seven,size,y\n".to_owned() + &(0..rows).map(row).collect::<String>()
}

fn table(text: &str) -> Data {
    Data::parse("table", text).unwrap()
}

fn quick(phases: &[Phase], ignored: &str) -> Settings {
    let mut settings = Settings::default();
    settings.population = 4;
    settings.generations = 1;
    settings.hidden = [8, 4];
    settings.steps = 200;
    settings.batch = 32;
    settings.phases = phases.to_vec();
    settings.ignore = vec![ignored.to_owned()];
    settings.rate = 0.02;
    settings
}

fn run(data: &Data, target: &str, settings: Settings) -> Found {
    fasi_neuro::search(data, target).settings(settings).seed(1).run(&Cpu::default()).unwrap()
}

/// The number, or the first class's probability.
fn figure(prediction: &Prediction) -> f64 {
    match prediction {
        Prediction::Number(number) => *number,
        Prediction::Class { probabilities, .. } => probabilities[0],
        _ => unreachable!(),
    }
}

#[test]
fn gradients_agree_with_finite_differences() {
    fasi_neuro::checks::gradients_agree_with_finite_differences();
}
