//! What goes on in the background: roll calls, and the workers' reports.

use super::roster::Roster;
use crate::link::{Link, ROLL_CALL, hash, subject_of_results};
use crate::lock;
use crate::wire::{Done, Report, decode};
use async_nats::Subscriber;
use fasi_core::Error;
use futures_util::StreamExt;
use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::runtime::Runtime;

const ROLL_CALL_INTERVAL: Duration = Duration::from_secs(1);
const MOST_NOTICES: usize = 20;

pub enum Event {
    Done(Done),
    /// The server did not take an item.
    Refused(Error),
}

type Calls = Mutex<HashMap<u64, Sender<Event>>>;

pub struct Session {
    pub link: Link,
    /// It is in the subjects, which keeps runs apart.
    pub run: String,
    pub roster: Arc<Mutex<Roster>>,
    /// The calls that want results.
    pub calls: Arc<Calls>,
    pub next_call: AtomicU64,
    pub runtime: Runtime,
}

impl Session {
    pub fn start(runtime: Runtime, link: Link) -> Result<Session, Error> {
        let inbox = link.client.new_inbox();
        let run = hash(inbox.as_bytes())[..24].to_owned();
        let roster = Arc::<Mutex<Roster>>::default();
        let calls = Arc::<Calls>::default();
        let subscribe = |subject| {
            runtime.block_on(link.client.subscribe(subject)).map_err(|error| link.trouble("subscribe", error))
        };
        let mut answers = subscribe(inbox.clone())?;
        let reports = subscribe(subject_of_results(&run))?;
        let client = link.client.clone();
        let heard = roster.clone();
        runtime.spawn(async move {
            while client.publish_with_reply(ROLL_CALL, inbox.clone(), Vec::new().into()).await.is_ok() {
                tokio::time::sleep(ROLL_CALL_INTERVAL).await;
            }
        });
        runtime.spawn(async move {
            while let Some(answer) = answers.next().await {
                lock(&heard).hear(&answer.payload);
            }
        });
        runtime.spawn(take_reports(link.clone(), reports, calls.clone(), roster.clone()));
        Ok(Session { link, run, roster, calls, next_call: AtomicU64::new(0), runtime })
    }
}

async fn take_reports(link: Link, mut reports: Subscriber, calls: Arc<Calls>, roster: Arc<Mutex<Roster>>) {
    while let Some(message) = reports.next().await {
        let (call, done) = match decode("a worker's message", &message.payload) {
            Ok(Report::Taking(part)) => (lock(&calls).get(&part.call).cloned(), None),
            Ok(Report::Done(done)) => (lock(&calls).get(&done.part.call).cloned(), Some(done)),
            Err(error) => {
                let notices = &mut lock(&roster).notices;
                notices.push(format!("{error}, and is ignored"));
                notices.truncate(MOST_NOTICES);
                (None, None)
            }
        };
        if let Some(reply) = message.reply {
            // A worker that hears nothing leaves its item to be delivered again.
            _ = link.client.publish(reply, vec![u8::from(call.is_some())].into()).await;
        }
        // After the answer, since the last result may end the process.
        if let Some((call, done)) = call.zip(done) {
            _ = call.send(Event::Done(done));
        }
    }
}
