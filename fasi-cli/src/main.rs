//! The `fasi` command.

mod arguments;
mod batch;
mod checkpoint;
mod cluster;
mod command;
mod data;
mod devices;
mod emit;
mod eval;
mod failure;
mod fpga;
mod hls_report;
mod interrupt;
mod nn;
mod objective;
mod outputs;
mod params;
mod platform;
mod plot;
mod progress;
mod report;
mod route;
mod run;
mod search;
mod selftest;
mod settings;
mod sheets;
mod simulator;
mod source;
mod table_flags;
mod tables;
mod tsp;
mod variables;

use arguments::{Arguments, Command};
use clap::Parser;
use failure::{Failure, tell};
use fasi::Real;
use objective::{Loaded, Problem};
use settings::Settings;
use std::io::Write;
use std::process::ExitCode;
use std::str::FromStr;

/// The parser recurses as deeply as the limits on source allow. Only what is used gets memory.
const STACK_BYTES: usize = 512 << 20;

fn main() -> ExitCode {
    let command = Arguments::try_parse().unwrap_or_else(|error| cluster::without_secrets(error).exit()).command;
    let outcome = match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || execute(&command)) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(Failure::other(format!("cannot start a thread: {error}"))),
    };
    command::warn_of_penalties();
    cluster::tell_shares();
    outcome.map_or_else(
        |failure| {
            tell("error", &failure.message);
            ExitCode::from(failure.status)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn execute(command: &Command) -> Result<(), Failure> {
    let common = match command {
        Command::Devices(devices) => return print(&devices::list(devices)),
        Command::HlsReport(report) => return hls_report::run(report),
        Command::Selftest(selftest) => return selftest::run(selftest),
        Command::Route(routing) => return route::run(routing),
        Command::Nn(nn) => return nn::run(nn),
        Command::Emit(emit) if emit.run.common.objective.as_deref() == Some(nn::KERNEL_NAME) => {
            return print(&nn::emit(emit)?);
        }
        Command::Tsp(tsp) => return tsp::run(tsp),
        Command::Worker(worker) => return cluster::work(worker),
        Command::Run(run) => run.remote.connect().map(|()| &run.common)?,
        Command::Emit(emit) => &emit.run.common,
        Command::Eval(eval) => &eval.common,
    };
    let params = match command {
        Command::Run(run) => run.params.as_deref(),
        Command::Emit(emit) => emit.run.params.as_deref(),
        _ => None,
    };
    common.check_table_flags(params)?;
    let settings = Settings::new(&common.set)?;
    match objective::load(common)? {
        Loaded::Single(problem) => execute_on(command, &problem, settings),
        Loaded::Double(problem) => execute_on(command, &problem, settings),
    }
}

fn execute_on<T: Real + FromStr>(command: &Command, problem: &Problem<T>, settings: Settings) -> Result<(), Failure> {
    match command {
        Command::Run(run) if run.is_batch() => batch::run(run, problem, settings),
        Command::Run(run) => run::run(run, problem, settings),
        Command::Eval(eval) => print(&eval::eval(eval, problem, settings)?),
        Command::Emit(emit) => print(&emit::emit(emit, problem, settings)?),
        _ => unreachable!("the others have no objective"),
    }
}

fn print(output: &str) -> Result<(), Failure> {
    printed(writeln!(std::io::stdout(), "{output}"))
}

/// A reader that has gone, as `head` does, is no failure.
fn printed(outcome: std::io::Result<()>) -> Result<(), Failure> {
    match outcome {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::other(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}
