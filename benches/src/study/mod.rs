//! The paper's study: its sweep of swarms over eight functions, on every platform that is present.

mod plot;

use crate::fpga::PAPER;
use crate::measure::{Outcome, median};
use fasi::builtins::Builtin;
use fasi::prelude::*;
use fasi::{Platform, Search};
use fasi_cpu::instruments::ThreePass;
use std::fmt::Write;
use std::path::Path;

const GROUPS: [usize; 5] = [500, 1000, 2000, 3000, 4000];
const DIMS: usize = 4;
const ITERATIONS: u64 = 2000;
const ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Basis {
    Measured,
    Predicted,
}

/// A search's seconds, and the value that it found if it ran.
type Timer = Box<dyn Fn(Search<'_, f32>) -> Outcome<(f64, Option<f32>)>>;

struct Contender {
    platform: String,
    dataflow: &'static str,
    basis: Basis,
    time: Timer,
}

/// The seconds of each contender, at each of [`GROUPS`].
type Sweep = Vec<Vec<f64>>;

impl Basis {
    fn name(self) -> &'static str {
        match self {
            Basis::Measured => "measured",
            Basis::Predicted => "predicted",
        }
    }
}

impl Contender {
    fn measured(name: String, dataflow: &'static str, platform: impl Platform) -> Contender {
        let time = move |search: Search<'_, f32>| {
            let found = search.run(&platform)?;
            Ok((found.elapsed().as_secs_f64(), Some(found.value())))
        };
        Contender { platform: name.replace(',', ""), dataflow, basis: Basis::Measured, time: Box::new(time) }
    }

    /// The processor's come first, in pairs.
    fn present() -> Outcome<Vec<Contender>> {
        let (mut all, mut counts) = (Vec::new(), vec![1, std::thread::available_parallelism()?.get()]);
        counts.dedup();
        for threads in counts {
            all.push(Contender::measured(format!("CPU x{threads}"), "rescheduled", Cpu::default().threads(threads)));
            all.push(Contender::measured(format!("CPU x{threads}"), "three-pass", ThreePass { threads }));
        }
        let devices = [
            Cuda::open(0).map(|device| Contender::measured(format!("CUDA: {}", device.name()), "rescheduled", device)),
            OpenCl::open(0)
                .map(|device| Contender::measured(format!("OpenCL: {}", device.name()), "rescheduled", device)),
        ];
        all.extend(
            devices.into_iter().filter_map(|device| device.inspect_err(|why| eprintln!("left out: {why}")).ok()),
        );
        let time = |search: Search<'_, f32>| {
            let project = Fpga::simulated(Board::Kcu105).project(search)?;
            Ok((project.prediction().seconds_per_solve, None))
        };
        all.push(Contender {
            platform: "FPGA: KCU105".into(),
            dataflow: "rescheduled",
            basis: Basis::Predicted,
            time: Box::new(time),
        });
        Ok(all)
    }
}

pub fn run(folder: &Path) -> Outcome<()> {
    std::fs::create_dir_all(folder)?;
    let (contenders, mut sweeps) = (Contender::present()?, Vec::new());
    let mut csv = String::from("function,groups,members,platform,dataflow,basis,seconds,evaluations_per_second\n");
    for (function, group_size, _) in PAPER {
        let mut sweep: Sweep = vec![Vec::new(); contenders.len()];
        for groups in GROUPS {
            let members = groups * group_size;
            for (index, seconds) in time_all(&contenders, function, members)?.into_iter().enumerate() {
                let Contender { platform, dataflow, basis, .. } = &contenders[index];
                let speed = members as f64 * (ITERATIONS + 1) as f64 / seconds;
                writeln!(
                    csv,
                    "{function},{groups},{members},{platform},{dataflow},{},{seconds:.6},{speed:.0}",
                    basis.name()
                )?;
                sweep[index].push(seconds);
            }
        }
        eprintln!("{function} is done");
        sweeps.push((function, sweep));
    }
    std::fs::write(folder.join("study.csv"), csv)?;
    plot::run_times(&folder.join("run-times.svg"), &contenders, &sweeps)?;
    plot::dataflows(&folder.join("dataflows.svg"), &contenders, &sweeps)
}

/// The median seconds of each contender. Those that run must all find the same value.
fn time_all(contenders: &[Contender], function: &str, members: usize) -> Outcome<Vec<f64>> {
    let builtin = Builtin::named(function).ok_or("no such built-in")?;
    let (mut times, mut agreed) = (vec![Vec::new(); contenders.len()], None);
    for _ in 0..ROUNDS {
        for (contender, times) in contenders.iter().zip(&mut times) {
            let search = fasi::minimize(builtin.objective(), Bounds::uniform(DIMS, builtin.range()));
            let (seconds, value) =
                (contender.time)(search.algorithm(Qpso::default()).population(members).iterations(ITERATIONS).seed(1))?;
            if value.is_some_and(|value| *agreed.get_or_insert(value) != value) {
                return Err(format!(
                    "{} ({}) found another value for {function}",
                    contender.platform, contender.dataflow
                )
                .into());
            }
            times.push(seconds);
        }
    }
    Ok(times.into_iter().map(median).collect())
}
