//! Takes items from the queues, and reports their results.

mod cache;
mod claim;

use crate::link::{Link, ROLL_CALL, Server, VERSION, hash, subject_of_results};
use crate::wire::{Done, Hello, Item, KERNELS, Report, decode, encode};
use crate::{Listener, failure};
use async_nats::RequestErrorKind;
use cache::{EvaluatorCache, Handler, ObjectiveCache};
use claim::Claim;
use fasi_core::platform::{AnyPlatform, Hardware, require, side_by_side};
use fasi_core::{Error, Objective, Platform, Real};
use futures_util::StreamExt;
use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use tokio::runtime::Runtime;
use tokio::task::JoinSet;

/// An item that has been handed out this often has killed its workers, or they cannot fetch its objective.
const MOST_TRIES: i64 = 4;
const TICK: Duration = Duration::from_millis(200);

/// Works for every search on a server. It runs kernels that it has verified, and its own handlers, and nothing else.
///
/// ```no_run
/// fasi_cluster::Worker::new("nats://head:4222").run(&fasi_cpu::Cpu::default())?;
/// # Ok::<(), fasi_core::Error>(())
/// ```
#[must_use = "a worker does nothing until it is run"]
pub struct Worker {
    server: Server,
    name: String,
    handlers: BTreeMap<String, Handler>,
    stop: Arc<AtomicBool>,
    listener: Listener,
}

impl Worker {
    /// For a server, which may be given as its URL.
    pub fn new(server: impl Into<Server>) -> Worker {
        Worker {
            server: server.into(),
            name: "worker".to_owned(),
            handlers: BTreeMap::new(),
            stop: Arc::default(),
            listener: Arc::new(|_| {}),
        }
    }

    /// What reports call it. A few characters are added, to tell it from others of that name.
    pub fn name(self, name: impl Into<String>) -> Worker {
        Worker { name: name.into(), ..self }
    }

    /// Offers an objective to searches of [`Cluster::objective`](crate::Cluster::objective) with this name. `build` is
    /// called once for each context, which comes from the network and so must be checked.
    pub fn handler<T: Real>(
        mut self,
        name: impl Into<String>,
        build: impl Fn(&[u8]) -> Result<Objective<'static, T>, Error> + Send + Sync + 'static,
    ) -> Worker {
        self.handlers.insert(name.into(), cache::handler(build));
        self
    }

    /// Makes [`Worker::run`] return once `flag` is set and the items in hand are done.
    pub fn interrupt_with(self, flag: Arc<AtomicBool>) -> Worker {
        Worker { stop: flag, ..self }
    }

    /// Is told when the worker is ready, and of what it refuses.
    pub fn on_notice(self, listener: impl Fn(&str) + Send + Sync + 'static) -> Worker {
        Worker { listener: Arc::new(listener), ..self }
    }

    /// Works on an item for each thread of a CPU, or on one at a time on a device. It outlasts the server's restarts.
    pub fn run(self, platform: &impl Platform) -> Result<(), Error> {
        let platform = platform.backend();
        let hardware = platform.capabilities()?.hardware;
        require!(
            !matches!(hardware, Hardware::Cluster) && !self.handlers.contains_key(KERNELS),
            "a worker needs a platform of its own, and a handler needs a name"
        );
        require!(!matches!(hardware, Hardware::Fpga), "this runs on the CPU, CUDA or OpenCL, and not on an FPGA");
        let parts = platform.split(usize::MAX)?;
        let slots = parts.len();
        let (runtime, link) = Link::open(&self.server)?;
        let name = format!("{}-{}", self.name, &hash(link.client.new_inbox().as_bytes())[..6]);
        let kinds: Vec<String> = self.handlers.keys().cloned().chain([KERNELS.to_owned()]).collect();
        kinds.iter().try_for_each(|kind| runtime.block_on(link.consumer(kind)).map(drop))?;
        let hello = encode(&Hello { version: VERSION.to_owned(), name: name.clone(), slots, kinds: kinds.clone() });
        let client = link.client.clone();
        let mut calls =
            runtime.block_on(link.client.subscribe(ROLL_CALL)).map_err(|error| link.trouble("subscribe", error))?;
        runtime.spawn(async move {
            while let Some(call) = calls.next().await {
                if let Some(reply) = call.reply {
                    _ = client.publish(reply, hello.clone().into()).await;
                }
            }
        });
        _ = runtime.block_on(link.client.flush());
        (self.listener)(&format!("{name} is working for {}, on up to {slots} items at a time", link.address));
        let running = RunningWorker {
            worker: &self,
            runtime: &runtime,
            link: &link,
            name,
            kinds,
            objectives: ObjectiveCache::default(),
        };
        side_by_side(parts, |part| running.serve(&part));
        _ = runtime.block_on(async { tokio::time::timeout(TICK, link.client.flush()).await });
        Ok(())
    }
}

impl fmt::Debug for Worker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worker")
            .field("name", &self.name)
            .field("handlers", &self.handlers.keys())
            .finish_non_exhaustive()
    }
}

/// What the slots of a running worker share.
struct RunningWorker<'a> {
    worker: &'a Worker,
    runtime: &'a Runtime,
    link: &'a Link,
    name: String,
    kinds: Vec<String>,
    objectives: ObjectiveCache,
}

/// What one slot remembers of its messages.
#[derive(Default)]
struct MessageLog {
    /// The time that they took, which has not been reported yet.
    transfer: Duration,
    /// The run and the call that took the last result, and when. Asking that one again would waste a round trip.
    answered: Option<((String, u64), Instant)>,
}

impl RunningWorker<'_> {
    fn serve(&self, platform: &AnyPlatform) {
        let mut pulls = JoinSet::new();
        let mut evaluators = EvaluatorCache::default();
        let mut log = MessageLog::default();
        for kind in &self.kinds {
            pulls.spawn_on(Claim::first(self.link.clone(), kind.clone()), self.runtime.handle());
        }
        while !self.worker.stop.load(Ordering::Relaxed) {
            let Ok(Some(Ok(claim))) =
                self.runtime.block_on(async { tokio::time::timeout(TICK, pulls.join_next()).await })
            else {
                continue;
            };
            let is_settled = self.work(&claim, &mut evaluators, platform, &mut log).unwrap_or_else(|error| {
                (self.worker.listener)(&error.to_string());
                false
            });
            pulls.spawn_on(self.runtime.block_on(claim.release(is_settled)), self.runtime.handle());
        }
    }

    /// Whether the call still wants this. A run that has gone wants nothing.
    fn tell(&self, run: &str, report: &Report, log: &mut MessageLog) -> Result<bool, Error> {
        let started = Instant::now();
        let answer = self.runtime.block_on(self.link.client.request(subject_of_results(run), encode(report).into()));
        log.transfer += started.elapsed();
        match answer {
            Ok(answer) => Ok(answer.payload[..] == [1]),
            Err(error) if error.kind() == RequestErrorKind::NoResponders => Ok(false),
            Err(error) => Err(self.link.trouble("reach a search", error)),
        }
    }

    /// Says whether the item is finished with.
    fn work(
        &self,
        claim: &Claim,
        evaluators: &mut EvaluatorCache,
        platform: &AnyPlatform,
        log: &mut MessageLog,
    ) -> Result<bool, Error> {
        let item = match decode::<Item>("an item", claim.payload()) {
            Ok(item) => item,
            Err(error) => {
                (self.worker.listener)(&format!("{error}, and is dropped"));
                return Ok(true);
            }
        };
        let call = (claim.run().to_owned(), item.part.call);
        let is_known_alive = log.answered.take().is_some_and(|(last, when)| last == call && when.elapsed() < TICK);
        if !is_known_alive && !self.tell(claim.run(), &Report::Taking(item.part), log)? {
            return Ok(true);
        }
        let started = Instant::now();
        let handler = self.worker.handlers.get(claim.kind());
        let loaded = match claim.tries() {
            ..=MOST_TRIES => {
                self.objectives.load(&item.blob, handler, || self.runtime.block_on(self.link.get(&item.blob)))?
            }
            _ => Err(failure(format!("{MOST_TRIES} workers in turn died on it, or could not fetch its objective"))),
        };
        let loading = started.elapsed();
        let compute = |loaded| {
            catch_unwind(AssertUnwindSafe(|| evaluators.compute(loaded, &item, platform)))
                .unwrap_or_else(|_| Err(failure("the objective panicked")))
        };
        let outcome = loaded.and_then(compute).and_then(|bytes| match self.link.largest_message() {
            largest if bytes.len() > largest => Err(failure(format!(
                "its result takes {} bytes, and the server allows {largest}; raise its max_payload",
                bytes.len()
            ))),
            _ => Ok(bytes),
        });
        outcome
            .as_ref()
            .err()
            .into_iter()
            .for_each(|error| (self.worker.listener)(&format!("an item failed: {error}")));
        let done = Done {
            part: item.part,
            worker: self.name.clone(),
            outcome,
            loading,
            transfer: std::mem::take(&mut log.transfer),
            computing: started.elapsed() - loading,
        };
        log.answered = self.tell(claim.run(), &Report::Done(done), log)?.then(|| (call, Instant::now()));
        Ok(true)
    }
}
