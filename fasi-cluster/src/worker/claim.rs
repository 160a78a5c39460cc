//! An item that the server has lent to this worker.

use crate::link::{CLAIM, Link, TIMEOUT};
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use std::sync::Arc;
use std::time::Duration;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

/// A pull that has had nothing ends after this long, so that a worker which is paused swallows no more.
const PULL: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(300);

struct Queue {
    link: Link,
    kind: String,
    consumer: Option<PullConsumer>,
}

/// It is kept alive for as long as it is held.
pub struct Claim {
    queue: Queue,
    message: Arc<Message>,
    renewal: Renewal,
}

struct Renewal(JoinHandle<()>);

impl Drop for Renewal {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Queue {
    async fn pull(&mut self) -> Result<Option<Message>, async_nats::Error> {
        let consumer = match self.consumer.take() {
            Some(consumer) => consumer,
            None => self.link.consumer(&self.kind).await?,
        };
        let message =
            timeout(PULL + TIMEOUT / 3, consumer.batch().max_messages(1).expires(PULL).messages().await?.next())
                .await?
                .transpose()?;
        // After a failure the consumer is looked up again, since the server may have lost it.
        self.consumer = Some(consumer);
        Ok(message)
    }

    async fn next(mut self) -> Claim {
        let message = loop {
            match self.pull().await {
                Ok(Some(message)) => break Arc::new(message),
                Ok(None) => self.consumer = None,
                Err(_) => sleep(PAUSE).await,
            }
        };
        let held = message.clone();
        let renewal = Renewal(tokio::spawn(async move {
            loop {
                sleep(CLAIM / 5).await;
                _ = held.ack_with(AckKind::Progress).await;
            }
        }));
        Claim { queue: self, message, renewal }
    }
}

impl Claim {
    /// Waits for an item of this kind.
    pub async fn first(link: Link, kind: String) -> Claim {
        Queue { link, kind, consumer: None }.next().await
    }

    /// Ends the claim, or leaves the item to be delivered again. Gives the wait for the next of its kind.
    pub async fn release(self, is_settled: bool) -> impl Future<Output = Claim> {
        drop(self.renewal);
        // If this is lost, the item is merely done twice.
        _ = self.message.ack_with(if is_settled { AckKind::Ack } else { AckKind::Nak(Some(CLAIM / 2)) }).await;
        self.queue.next()
    }

    pub fn payload(&self) -> &[u8] {
        &self.message.payload
    }

    pub fn kind(&self) -> &str {
        &self.queue.kind
    }

    pub fn run(&self) -> &str {
        self.message.subject.rsplit('.').next().unwrap_or_default()
    }

    /// This one included.
    pub fn tries(&self) -> i64 {
        self.message.info().map_or(1, |info| info.delivered)
    }
}
