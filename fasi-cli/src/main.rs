//! The `fasi` command.

mod arguments;
mod data;
mod eval;
mod failure;
mod objective;
mod progress;
mod run;
mod settings;
mod source;

use arguments::{Arguments, Command};
use clap::Parser;
use failure::{Failure, tell};
use objective::Loaded;
use settings::Settings;
use std::io::Write;
use std::process::ExitCode;

/// The parser recurses as deeply as the limits on source allow. Only what is used gets memory.
const STACK_BYTES: usize = 512 << 20;

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let outcome = match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || execute(&command)) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(Failure::other(format!("cannot start a thread: {error}"))),
    };
    outcome.map_or_else(
        |failure| {
            tell("error", &failure.message);
            ExitCode::from(failure.status)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn execute(command: &Command) -> Result<(), Failure> {
    let (Command::Run(arguments::Run { common, .. }) | Command::Eval(arguments::Eval { common, .. })) = command;
    let mut settings = Settings::new(&common.set)?;
    let output = match (command, objective::load(common, &mut settings)?) {
        (Command::Run(run), Loaded::Single(problem)) => run::run(run, problem, settings),
        (Command::Run(run), Loaded::Double(problem)) => run::run(run, problem, settings),
        (Command::Eval(eval), Loaded::Single(problem)) => eval::eval(eval, &problem, settings),
        (Command::Eval(eval), Loaded::Double(problem)) => eval::eval(eval, &problem, settings),
    }?;
    match writeln!(std::io::stdout(), "{output}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::other(format!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}
