//! Cuts one call into items, and takes each one's result once.
//!
//! The server delivers an item again if its worker goes quiet. Only what the server itself may have lost,
//! by a restart or by age, is published again from here.

use super::Cluster;
use super::session::Event;
use crate::link::{LARGEST_BLOB, LIFETIME, hash, subject_of_work};
use crate::wire::{Blob, Done, Item, Part, Points, encode};
use crate::{failure, lock};
use fasi_core::platform::require;
use fasi_core::{Error, ErrorKind};
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(100);
const FIRST_PATIENCE: Duration = Duration::from_secs(3);
const LATER_PATIENCE: Duration = Duration::from_secs(60);
const NOTICE_AFTER: Duration = Duration::from_secs(2);
/// An item should take longer than its messages do.
const LEAST_ITEM_TIME: f64 = 1e-3;
/// An item has at most this fraction of a slot's fair share of what is left, so a worker so many times slower holds nobody up.
const SHARES: usize = 4;

/// A blob, and what has been learnt of it.
pub struct Upload {
    kind: String,
    hash: String,
    bytes: Vec<u8>,
    /// The connection's epoch and the time, when it was last known to be on the server.
    stored: Mutex<Option<(u64, Instant)>>,
    /// About what a point or a run takes.
    seconds_each: Mutex<Option<f64>>,
}

impl Upload {
    pub fn new(kind: &str, blob: &Blob) -> Upload {
        let bytes = encode(blob);
        Upload {
            kind: kind.to_owned(),
            hash: hash(&bytes),
            bytes,
            stored: Mutex::default(),
            seconds_each: Mutex::default(),
        }
    }
}

/// So many points, or runs.
pub struct Job<'a> {
    pub upload: &'a Upload,
    pub count: usize,
    /// The most that one takes in a message, either way.
    pub bytes: usize,
    pub item_time: Duration,
    pub points: &'a dyn Fn(usize, usize) -> Option<Points>,
    pub name: &'a dyn Fn(usize) -> String,
    /// Whether to stop waiting for results.
    pub is_abandoned: &'a dyn Fn() -> bool,
}

struct Call<'a> {
    cluster: &'a Cluster,
    job: Job<'a>,
    number: u64,
    events: Sender<Event>,
    /// The start and count of each item that has no result yet.
    open: BTreeMap<usize, usize>,
    issued: usize,
    /// As [`Upload::stored`], for the open items.
    published: Option<(u64, Instant)>,
    refusal: Option<Error>,
    /// Since when nothing could happen, and whether that has been said.
    stuck: Option<(Instant, bool)>,
}

impl Cluster {
    /// `take` is given each part's result, and refuses one that is malformed.
    pub(super) fn dispatch(&self, job: Job<'_>, mut take: impl FnMut(Part, &[u8]) -> Option<()>) -> Result<(), Error> {
        let session = &self.session;
        let largest = self.session.link.largest_message();
        require!(
            job.upload.bytes.len() <= LARGEST_BLOB,
            "the objective and its data take {} MiB, and the limit is {}",
            job.upload.bytes.len() >> 20,
            LARGEST_BLOB >> 20
        );
        require!(
            job.bytes <= largest,
            "one point or result takes {} bytes, and the server allows {largest}; raise its max_payload",
            job.bytes
        );
        let number = session.next_call.fetch_add(1, Ordering::Relaxed);
        let (events, received) = mpsc::channel();
        lock(&session.calls).insert(number, events.clone());
        let mut call = Call {
            cluster: self,
            job,
            number,
            events,
            open: BTreeMap::new(),
            issued: 0,
            published: None,
            refusal: None,
            stuck: None,
        };
        while (call.issued < call.job.count || !call.open.is_empty()) && !(call.job.is_abandoned)() {
            call.advance(largest)?;
            for event in received.recv_timeout(TICK).into_iter().chain(received.try_iter()) {
                match event {
                    Event::Done(done) => call.accept(done, &mut take)?,
                    Event::Refused(error) => (call.refusal, call.published) = (Some(error), None),
                }
            }
        }
        // The process may end next, and a worker would wait in vain for an answer that is still in the buffer.
        _ = session.runtime.block_on(async { tokio::time::timeout(TICK, session.link.client.flush()).await });
        Ok(())
    }
}

impl Call<'_> {
    fn advance(&mut self, largest: usize) -> Result<(), Error> {
        let Cluster { session, listener, .. } = self.cluster;
        let (slots, notices) = {
            let mut roster = lock(&session.roster);
            (roster.slots(&self.job.upload.kind), std::mem::take(&mut roster.notices))
        };
        notices.iter().for_each(|notice| listener(notice));
        let hindrance = match self.refusal.take() {
            _ if !session.link.is_up() => Some(format!("the NATS server at {} is not there", session.link.address)),
            Some(refusal) => {
                std::thread::sleep(TICK);
                Some(refusal.to_string())
            }
            None if slots == 0 => Some(lock(&session.roster).lack(&self.job.upload.kind)),
            None => session.runtime.block_on(self.publish(slots, largest)).err().map(|error| error.to_string()),
        };
        hindrance.map_or(Ok(()), |cause| self.wait(&cause))
    }

    fn wait(&mut self, cause: &str) -> Result<(), Error> {
        let is_first = self.open.is_empty() && lock(&self.cluster.session.roster).shares.is_empty();
        let patience = self.cluster.patience.unwrap_or(if is_first { FIRST_PATIENCE } else { LATER_PATIENCE });
        let (since, is_said) = self.stuck.get_or_insert((Instant::now(), false));
        if since.elapsed() >= patience.max(2 * TICK) {
            let unfinished = self
                .open
                .keys()
                .next()
                .map(|start| format!("; the first unfinished item has {}", (self.job.name)(*start)));
            return Err(failure(format!("{cause}{}", unfinished.unwrap_or_default())));
        }
        if since.elapsed() >= NOTICE_AFTER && patience > FIRST_PATIENCE && !std::mem::replace(is_said, true) {
            (self.cluster.listener)(&format!("{cause}; waiting up to {} s", patience.as_secs()));
        }
        Ok(())
    }

    /// Keeps a few items in the queue for each slot, so that their size can follow the cost.
    async fn publish(&mut self, slots: usize, largest: usize) -> Result<(), Error> {
        let link = &self.cluster.session.link;
        let upload = self.job.upload;
        let now = (link.epoch(), Instant::now());
        let is_current = |(epoch, time): (u64, Instant)| epoch == link.epoch() && time.elapsed() < LIFETIME / 2;
        if !lock(&upload.stored).is_some_and(is_current) {
            link.stream().await?;
            link.put(&upload.hash, &upload.bytes).await?;
            *lock(&upload.stored) = Some(now);
        }
        if !self.published.is_some_and(is_current) {
            for (start, count) in &self.open {
                self.send(*start, *count).await?;
            }
            self.published = Some(now);
        } else if self.stuck.is_some_and(|(since, _)| since.elapsed() > 2 * TICK) || self.open.is_empty() {
            self.stuck = None;
        }
        while self.issued < self.job.count && self.open.len() < 3 * slots + 8 {
            let start = self.issued;
            let left = self.job.count - self.issued;
            let fitting = |seconds: f64| lock(&upload.seconds_each).map_or(1, |each| (seconds / each) as usize);
            let count = fitting(self.job.item_time.as_secs_f64())
                .min(left / (SHARES * slots))
                .max(fitting(LEAST_ITEM_TIME))
                .clamp(1, left.min(largest / self.job.bytes));
            self.send(start, count).await?;
            self.open.insert(start, count);
            self.issued += count;
        }
        Ok(())
    }

    async fn send(&self, start: usize, count: usize) -> Result<(), Error> {
        let session = &self.cluster.session;
        let Upload { kind, hash, .. } = self.job.upload;
        let item = Item {
            part: Part { call: self.number, start, count },
            blob: hash.clone(),
            points: (self.job.points)(start, count),
        };
        let link = session.link.clone();
        let events = self.events.clone();
        let receipt = link.jetstream.publish(subject_of_work(kind, &session.run), encode(&item).into()).await;
        let receipt = receipt.map_err(|error| link.trouble("queue an item", error))?;
        session.runtime.spawn(async move {
            receipt.await.map_err(|error| events.send(Event::Refused(link.trouble("queue an item", error))).is_ok())
        });
        Ok(())
    }

    fn accept(&mut self, done: Done, take: &mut impl FnMut(Part, &[u8]) -> Option<()>) -> Result<(), Error> {
        let Done { part, worker, outcome, computing, .. } = &done;
        let roster = &self.cluster.session.roster;
        if self.open.get(&part.start) != Some(&part.count) {
            return Ok(());
        }
        let blame = |cause: &dyn std::fmt::Display| {
            failure(format!(
                "the worker {worker} gave up on the item that begins with {}: {cause}",
                (self.job.name)(part.start)
            ))
        };
        let bytes = outcome
            .as_ref()
            .map_err(|error| if error.kind() == ErrorKind::Platform { blame(error) } else { error.clone() })?;
        take(*part, bytes).ok_or_else(|| blame(&"its result is malformed"))?;
        self.open.remove(&part.start);
        lock(roster).credit(&done);
        let latest = (computing.as_secs_f64() / part.count as f64).max(1e-9);
        let mut each = lock(&self.job.upload.seconds_each);
        *each = Some(each.map_or(latest, |each| 0.75 * each + 0.25 * latest));
        self.stuck = None;
        Ok(())
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        lock(&self.cluster.session.calls).remove(&self.number);
    }
}
