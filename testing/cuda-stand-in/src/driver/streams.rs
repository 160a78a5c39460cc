//! A context's streams, and what is forbidden while they capture. Work itself is done at once, on any stream.

use std::collections::HashMap;
use std::thread::{self, ThreadId};

use super::device::new_handle;
use super::{Handle, Launch, Reply, Status};

/// The null stream, which stands for the legacy one, on which synchronous copies run.
pub const NULL_STREAM: Handle = 0;
const LEGACY_STREAM: Handle = 1;
const PER_THREAD_STREAM: Handle = 2;

#[derive(Default)]
pub struct Streams(HashMap<Handle, Stream>);

struct Stream {
    /// Whether it and the legacy stream wait for each other.
    blocking: bool,
    capture: Option<Capture>,
}

struct Capture {
    mode: Mode,
    thread: ThreadId,
    /// `None` once a forbidden call has invalidated the capture.
    launches: Option<Vec<Launch>>,
}

/// Whom a capture keeps from calls such as allocation: all threads, its own, or none.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Global,
    ThreadLocal,
    Relaxed,
}

impl Streams {
    pub fn create(&mut self, flags: u32) -> Reply<Handle> {
        if flags > 1 {
            return Err(Status::InvalidValue);
        }
        let stream = new_handle();
        self.0.insert(stream, Stream { blocking: flags == 0, capture: None });
        Ok(stream)
    }

    pub fn destroy(&mut self, stream: Handle) -> Reply {
        self.0.remove(&stream).map(drop).ok_or(Status::InvalidHandle)
    }

    pub fn begin_capture(&mut self, stream: Handle, mode: u32) -> Reply {
        let mode = *[Mode::Global, Mode::ThreadLocal, Mode::Relaxed].get(mode as usize).ok_or(Status::InvalidValue)?;
        let capture = match stream {
            NULL_STREAM | LEGACY_STREAM => return Err(Status::StreamCaptureUnsupported),
            PER_THREAD_STREAM => return Err(Status::NotSupported),
            _ => self.capture_of(stream)?,
        };
        if capture.is_some() {
            return Err(Status::IllegalState);
        }
        *capture = Some(Capture { mode, thread: thread::current().id(), launches: Some(Vec::new()) });
        Ok(())
    }

    pub fn end_capture(&mut self, stream: Handle) -> Reply<Vec<Launch>> {
        if stream <= PER_THREAD_STREAM {
            return Err(Status::IllegalState);
        }
        let capture = self.capture_of(stream)?;
        if capture.as_ref().is_some_and(|capture| capture.mode != Mode::Relaxed && !capture.is_own()) {
            return Err(Status::StreamCaptureWrongThread);
        }
        capture.take().ok_or(Status::IllegalState)?.launches.ok_or(Status::StreamCaptureInvalidated)
    }

    /// Keeps a launch if the stream captures, and otherwise gives it back to be run.
    pub fn submit(&mut self, stream: Handle, launch: Launch) -> Reply<Option<Launch>> {
        let Ok(Some(capture)) = self.capture_of(stream) else { return self.use_now(stream).map(|()| Some(launch)) };
        capture.launches.as_mut().ok_or(Status::StreamCaptureInvalidated)?.push(launch);
        Ok(None)
    }

    /// Checks that a stream can be waited for, or given work that cannot be captured.
    pub fn use_now(&mut self, stream: Handle) -> Reply {
        match stream {
            NULL_STREAM | LEGACY_STREAM => self.forbid(Status::StreamCaptureImplicit, |blocking, _| blocking),
            PER_THREAD_STREAM => Ok(()),
            _ => self.capture_of(stream)?.as_mut().map_or(Ok(()), |capture| {
                capture.launches = None;
                Err(Status::StreamCaptureUnsupported)
            }),
        }
    }

    pub fn synchronise_all(&mut self) -> Reply {
        self.forbid(Status::StreamCaptureUnsupported, |_, _| true)
    }

    /// Checks that this thread may allocate or free, which a graph would not repeat.
    pub fn check_allocation(&mut self) -> Reply {
        self.forbid(Status::StreamCaptureUnsupported, |_, capture| match capture.mode {
            Mode::Global => true,
            Mode::ThreadLocal => capture.is_own(),
            Mode::Relaxed => false,
        })
    }

    fn capture_of(&mut self, stream: Handle) -> Reply<&mut Option<Capture>> {
        self.0.get_mut(&stream).map(|stream| &mut stream.capture).ok_or(Status::InvalidHandle)
    }

    /// Invalidates the captures with which a call conflicts, and fails if there are any.
    fn forbid(&mut self, failure: Status, conflicts: impl Fn(bool, &Capture) -> bool) -> Reply {
        let mut reply = Ok(());
        for Stream { blocking, capture } in self.0.values_mut() {
            if let Some(capture) = capture.as_mut().filter(|capture| conflicts(*blocking, capture)) {
                capture.launches = None;
                reply = Err(failure);
            }
        }
        reply
    }
}

impl Capture {
    fn is_own(&self) -> bool {
        self.thread == thread::current().id()
    }
}
