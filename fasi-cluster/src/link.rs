//! The connection, and what FASI keeps on the server. All runs share it, since a stream never expires.

use crate::failure;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::{self, object_store, stream};
use async_nats::{Client, ConnectOptions};
use fasi_core::Error;
use sha2::{Digest, Sha256};
use std::fmt::{self, Display};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use tokio::io::AsyncReadExt;
use tokio::runtime::Runtime;
use tokio::time::timeout;

/// Items, blobs and idle consumers go after this long.
pub const LIFETIME: Duration = Duration::from_secs(60 * 60);
/// An item whose worker is silent for this long goes to another.
pub const CLAIM: Duration = Duration::from_secs(5);
/// For any answer from the server or a peer.
pub const TIMEOUT: Duration = Duration::from_secs(3);
pub const LARGEST_BLOB: usize = 1 << 30;
/// Workers of every version answer here.
pub const ROLL_CALL: &str = "fasi.workers";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

const STREAM: &str = "FASI_WORK";
const BUCKET: &str = "FASI_BLOBS";

/// A NATS server, and how to be let in. Neither its `Debug` nor any message shows a secret.
#[derive(Clone)]
#[must_use]
pub struct Server {
    url: String,
    credentials: Option<PathBuf>,
    authority: Option<PathBuf>,
    identity: Option<[PathBuf; 2]>,
}

impl Server {
    /// `nats://HOST:PORT`, or `tls://` to insist on TLS. `USER:PASSWORD@` or `TOKEN@` may come before the host.
    pub fn new(url: impl Into<String>) -> Server {
        Server { url: url.into(), credentials: None, authority: None, identity: None }
    }

    /// A NATS `.creds` file.
    pub fn credentials(self, file: impl Into<PathBuf>) -> Server {
        Server { credentials: Some(file.into()), ..self }
    }

    /// The PEM certificate that the server's must come from. TLS is then required.
    pub fn authority(self, file: impl Into<PathBuf>) -> Server {
        Server { authority: Some(file.into()), ..self }
    }

    /// This side's own PEM certificate and key. TLS is then required.
    pub fn identity(self, certificate: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Server {
        Server { identity: Some([certificate.into(), key.into()]), ..self }
    }

    /// The address without its secrets, and the options with them.
    async fn options(&self) -> Result<(String, ConnectOptions), Error> {
        let whole = if self.url.contains("://") { self.url.clone() } else { format!("nats://{}", self.url) };
        // A `/` or `#` in a password would make the start of it the host.
        let is_plain = |url: &url::Url| {
            ["nats", "tls"].contains(&url.scheme()) && url.path().len() <= 1 && url.query().or(url.fragment()).is_none()
        };
        let url = url::Url::parse(&whole).ok().filter(|url| url.has_host() && is_plain(url));
        let url = url.ok_or_else(|| {
            Error::input(
                "a cluster's address must be nats://HOST:PORT or tls://HOST:PORT, with any password percent-encoded",
            )
        })?;
        let decoded = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
        let options =
            ConnectOptions::new().connection_timeout(TIMEOUT).request_timeout(Some(TIMEOUT)).ping_interval(2 * CLAIM);
        let mut options = match (url.username(), url.password()) {
            ("", None) => options,
            (token, None) => options.token(decoded(token)),
            (user, Some(password)) => options.user_and_password(decoded(user), decoded(password)),
        };
        if let Some(file) = &self.credentials {
            options = options.credentials_file(file).await.map_err(|error| {
                Error::input(format!("cannot use the credentials in {}: {}", file.display(), error.kind()))
            })?;
        }
        if let Some(file) = &self.authority {
            options = options.add_root_certificates(file.clone()).require_tls(true);
        }
        if let Some([certificate, key]) = self.identity.clone() {
            options = options.add_client_certificate(certificate, key).require_tls(true);
        }
        let address =
            format!("{}://{}:{}", url.scheme(), url.host_str().unwrap_or_default(), url.port().unwrap_or(4222));
        Ok((address, options.reconnect_delay_callback(|attempts| Duration::from_millis(100 * attempts.min(10) as u64))))
    }
}

macro_rules! server_from {
    ($($text:ty),*) => {$(
        impl From<$text> for Server {
            fn from(url: $text) -> Server {
                Server::new(url)
            }
        }
    )*};
}
server_from!(&str, &String, String);

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub struct Link {
    pub client: Client,
    pub jetstream: jetstream::Context,
    pub address: String,
}

pub fn hash(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// Each kind of work has a queue for each version, so a worker is given only what it can do.
fn queue(kind: &str) -> String {
    hash(format!("{VERSION} {kind}").as_bytes())[..24].to_owned()
}

pub fn subject_of_work(kind: &str, run: &str) -> String {
    format!("fasi.work.{}.{run}", queue(kind))
}

pub fn subject_of_results(run: &str) -> String {
    format!("fasi.results.{run}")
}

/// When two clients make the same stream, queue or bucket at once, the server may refuse one or leave it
/// unanswered. That client then finds it made.
async fn despite_rivals<T, E, F: Future<Output = Result<T, E>>>(get_or_make: impl Fn() -> F) -> Result<T, E> {
    let started = Instant::now();
    for (attempt, pause) in [20, 200].map(Duration::from_millis).into_iter().enumerate() {
        match get_or_make().await {
            Err(_) if attempt == 0 || started.elapsed() < TIMEOUT => tokio::time::sleep(pause).await,
            outcome => return outcome,
        }
    }
    get_or_make().await
}

impl Link {
    pub fn open(server: &Server) -> Result<(Runtime, Link), Error> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(|error| failure(format!("cannot start a thread: {error}")))?;
        let link = runtime.block_on(async {
            let (address, options) = server.options().await?;
            let unreachable =
                |cause: &dyn Display| failure(format!("cannot connect to the NATS server at {address}: {cause}"));
            let connected = timeout(2 * TIMEOUT, options.connect(&address))
                .await
                .map_err(|_| unreachable(&"it does not answer"))?;
            let client = connected.map_err(|error| match error.kind() {
                async_nats::ConnectErrorKind::AuthorizationViolation => unreachable(
                    &"it refused the login; give a token, or a user and password, in the URL (the command also reads NATS_AUTH)",
                ),
                _ => unreachable(&error),
            })?;
            let link = Link { jetstream: jetstream::new(client.clone()), client, address };
            link.stream().await.map(|_| link)
        })?;
        Ok((runtime, link))
    }

    pub fn trouble(&self, doing: &str, cause: impl Display) -> Error {
        failure(format!("cannot {doing} at {}: {cause}", self.address))
    }

    /// It changes when the connection has been made again, and so when the server may have lost something.
    pub fn epoch(&self) -> u64 {
        self.client.statistics().connects.load(Ordering::Relaxed)
    }

    pub fn is_up(&self) -> bool {
        self.client.connection_state() == async_nats::connection::State::Connected
    }

    /// With room for headers.
    pub fn largest_message(&self) -> usize {
        self.client.server_info().max_payload.saturating_sub(1024)
    }

    pub async fn stream(&self) -> Result<stream::Stream, Error> {
        let name = STREAM.to_owned();
        let subjects = vec!["fasi.work.>".to_owned()];
        let config = stream::Config {
            name,
            subjects,
            retention: stream::RetentionPolicy::WorkQueue,
            max_age: LIFETIME,
            ..Default::default()
        };
        let stream = despite_rivals(|| self.jetstream.get_or_create_stream(config.clone())).await;
        stream.map_err(|error| self.trouble("use JetStream", format_args!("{error}; the server needs the flag -js")))
    }

    pub async fn consumer(&self, kind: &str) -> Result<PullConsumer, Error> {
        let config = pull::Config {
            durable_name: Some(queue(kind)),
            filter_subject: subject_of_work(kind, "*"),
            ack_wait: CLAIM,
            inactive_threshold: LIFETIME,
            // The server's defaults would stop at 1000 items and 512 threads.
            max_ack_pending: 1 << 20,
            max_waiting: 1 << 20,
            ..Default::default()
        };
        let stream = self.stream().await?;
        let name = queue(kind);
        despite_rivals(|| stream.get_or_create_consumer(&name, config.clone()))
            .await
            .map_err(|error| self.trouble("join the queue", error))
    }

    pub async fn put(&self, name: &str, mut blob: &[u8]) -> Result<(), Error> {
        let patience = 5 * TIMEOUT + Duration::from_secs(blob.len() as u64 >> 20);
        let put = async {
            let config = object_store::Config { bucket: BUCKET.to_owned(), max_age: LIFETIME, ..Default::default() };
            let bucket = despite_rivals(|| async {
                match self.jetstream.get_object_store(BUCKET).await {
                    Ok(bucket) => Ok(bucket),
                    Err(_) => self.jetstream.create_object_store(config.clone()).await,
                }
            })
            .await?;
            // Writing it again would pull it from under the workers of another run.
            let is_fresh = |info: object_store::ObjectInfo| {
                info.modified
                    .is_some_and(|time| std::time::SystemTime::from(time).elapsed().unwrap_or_default() < LIFETIME / 4)
            };
            if !bucket.info(name).await.is_ok_and(is_fresh) {
                bucket.put(name, &mut blob).await?;
            }
            Ok::<_, async_nats::Error>(())
        };
        timeout(patience, put)
            .await
            .unwrap_or_else(|late| Err(late.into()))
            .map_err(|error| self.trouble("store the objective", error))
    }

    pub async fn get(&self, name: &str) -> Result<Vec<u8>, Error> {
        let get = async {
            let mut object = self.jetstream.get_object_store(BUCKET).await?.get(name).await?;
            let mut blob = Vec::new();
            while object.info.size <= LARGEST_BLOB
                && blob.len() <= LARGEST_BLOB
                && timeout(CLAIM, object.read_buf(&mut blob)).await?? > 0
            {}
            if hash(&blob) == name {
                Ok(blob)
            } else {
                Err::<_, async_nats::Error>("it is too large, or is not what its hash says".into())
            }
        };
        get.await.map_err(|error| self.trouble("fetch the objective", error))
    }
}
