//! `--cluster`, and `fasi worker`.

use crate::arguments::{Machine, PlatformName, copies, seconds};
use crate::failure::{Failure, tell};
use crate::settings::given;
use crate::{command, interrupt, report, sheets};
use clap::Args;
use clap::error::{ContextKind, ContextValue};
use fasi::{Cluster, Server, WorkerShare};
use fasi_neuro::Trials;
use serde_json::json;
use std::env::{var, var_os};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

const NOTES: &str = "\
Environment: NATS_AUTH (USER:PASSWORD or TOKEN, as in a URL), NATS_CREDS, NATS_CA, NATS_CERT, NATS_KEY

Examples:
  fasi worker --cluster nats://head:4222
  fasi worker --cluster nats://head:4222 --platform cuda
  fasi worker --cluster nats://head:4222 --command './simulate --fast' --copies 8";

/// A command has at most one, which its objective and its platform both need.
static CLUSTER: OnceLock<Cluster> = OnceLock::new();

#[derive(Args)]
pub struct Remote {
    /// Have the workers of this NATS server evaluate
    #[arg(long, value_name = "URL", conflicts_with_all = ["platform", "device", "threads"])]
    pub cluster: Option<String>,
    /// How long to wait with no worker or no server [default: 3 at first, then 60]
    #[arg(long, value_name = "S", requires = "cluster", value_parser = seconds)]
    cluster_wait: Option<Duration>,
}

#[derive(Args)]
#[command(after_help = NOTES)]
pub struct Worker {
    /// The NATS server
    #[arg(long, value_name = "URL")]
    cluster: String,
    /// Offer this program to the searches that give the same --command; may be repeated
    #[arg(long, value_name = "'PROGRAM ARGS'")]
    command: Vec<String>,
    /// Run this many copies of the --command at once, which must not share a file [default: --threads, or else 1]
    #[arg(long, value_name = "N", requires = "command", conflicts_with = "threads", value_parser = copies)]
    copies: Option<usize>,
    /// What reports call this worker, before a random suffix [default: the machine's name]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    machine: Machine,
}

/// Secrets may come from the environment, where other users of the machine cannot see them.
fn server(url: &str) -> Server {
    let (scheme, rest) = url.split_once("://").unwrap_or(("nats", url));
    let server = Server::new(
        var("NATS_AUTH")
            .ok()
            .filter(|_| !rest.contains('@'))
            .map_or(url.to_owned(), |secret| format!("{scheme}://{secret}@{rest}")),
    );
    let server = given(given(server, var_os("NATS_CREDS"), Server::credentials), var_os("NATS_CA"), Server::authority);
    given(server, var_os("NATS_CERT").zip(var_os("NATS_KEY")), |server, (certificate, key)| {
        server.identity(certificate, key)
    })
}

/// A usage error repeats the argument, which may be a URL with a password.
pub fn without_secrets(mut error: clap::Error) -> clap::Error {
    let hide = |(kind, value): (ContextKind, &ContextValue)| {
        let text = value.to_string();
        let (scheme, rest) = text.split_once("://")?;
        Some((kind, ContextValue::String(format!("{scheme}://***@{}", rest.rsplit_once('@')?.1))))
    };
    for (kind, hidden) in error.context().filter_map(hide).collect::<Vec<_>>() {
        error.insert(kind, hidden);
    }
    error
}

impl Remote {
    pub fn connect(&self) -> Result<(), Failure> {
        if let Some(url) = &self.cluster {
            let cluster = given(Cluster::connect(server(url))?, self.cluster_wait, Cluster::patience);
            CLUSTER.get_or_init(|| cluster.on_notice(|notice| tell("warning", notice)));
        }
        Ok(())
    }
}

pub fn current() -> Option<&'static Cluster> {
    CLUSTER.get()
}

pub fn work(Worker { cluster, command, copies, name, machine }: &Worker) -> Result<(), Failure> {
    let runs_programs = !command.is_empty() && machine.platform == PlatformName::Cpu;
    let threads = if runs_programs { Some(command::copies(copies.or(machine.threads))) } else { machine.threads };
    let platform = Machine { threads, ..*machine }.open()?;
    let (device, host) = (platform.accelerator().cloned(), gethostname::gethostname().to_string_lossy().into_owned());
    let mut worker = fasi::Worker::new(server(cluster)).name(name.clone().unwrap_or(host));
    worker = worker
        .handler(fasi_neuro::HANDLER, move |context| Ok(Arc::new(Trials::decode(context)?).objective(device.clone())));
    for line in command {
        worker = command::offer(worker, line)?;
    }
    Ok(worker.interrupt_with(interrupt::flag()).on_notice(|notice| tell("note", notice)).run(&platform)?)
}

pub fn shares_as_json(cluster: &Cluster) -> report::Object {
    let share = |share: WorkerShare| {
        let [loading, transfer, computing] =
            [share.loading, share.transfer, share.computing].map(|time| time.as_secs_f64());
        json!({ "name": share.name, "done": share.done, "loading_seconds": loading, "transfer_seconds": transfer, "computing_seconds": computing })
    };
    report::object([("platform", json!("cluster")), ("workers", cluster.shares().into_iter().map(share).collect())])
}

/// It goes to stderr, since a batch's result is CSV.
pub fn tell_shares() {
    let shares = current().map(Cluster::shares).unwrap_or_default();
    let total: u64 = shares.iter().map(|share| share.done).sum();
    let row = |share: &WorkerShare| {
        let counts =
            [share.name.clone(), share.done.to_string(), format!("{:.1}%", 100.0 * share.done as f64 / total as f64)];
        [counts, [share.loading, share.transfer, share.computing].map(|time| format!("{:.3} s", time.as_secs_f64()))]
            .concat()
    };
    let header = sheets::names(["worker", "done", "share", "loading", "transfer", "computing"]);
    if total > 0 {
        tell(
            "note",
            &format!(
                "the workers' shares\n{}",
                sheets::aligned([header].into_iter().chain(shares.iter().map(row)).collect())
            ),
        );
    }
}
