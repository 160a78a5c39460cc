//! How a device finds its own memory behind a `dyn Buffer`.

use fasi_core::platform::device::{Buffer, BufferId};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// All devices draw from this, so that none takes another's buffer for one of its own.
static NEXT_ID: AtomicU64 = AtomicU64::new(0);

/// The driver's handle to each buffer that one device has.
pub struct BufferTable<H>(Mutex<BTreeMap<BufferId, H>>);

impl<H> Default for BufferTable<H> {
    fn default() -> Self {
        BufferTable(Mutex::default())
    }
}

impl<H: Clone> BufferTable<H> {
    fn handles(&self) -> MutexGuard<'_, BTreeMap<BufferId, H>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Enters a new buffer, and gives its id.
    pub fn insert(&self, handle: H) -> BufferId {
        let id = BufferId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        self.handles().insert(id, handle);
        id
    }

    /// The handle to a buffer. Panics if the buffer is another device's.
    pub fn get(&self, buffer: &dyn Buffer) -> H {
        self.handles().get(&buffer.id()).expect("the buffer is this device's").clone()
    }

    /// Forgets a buffer that is about to be freed.
    pub fn remove(&self, id: BufferId) {
        self.handles().remove(&id);
    }
}
