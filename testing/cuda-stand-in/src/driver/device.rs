//! A device, and the objects of its primary context.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::card::Card;
use super::function::Function;
use super::launches::Graph;
use super::{Reply, Status, Streams};
use crate::locked;
use crate::memory::Heap;

/// What the API passes as an opaque pointer. Here it is only a number, so a stale one is an error and not a crash.
pub type Handle = usize;

const FIRST_CONTEXT: Handle = 0x1000;

pub fn new_handle() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1_0000);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub struct Device {
    pub ordinal: i32,
    pub card: Card,
    pub heap: Heap,
    pub(super) objects: Mutex<Objects>,
}

#[derive(Default)]
pub(super) struct Objects {
    retains: usize,
    pub modules: HashMap<Handle, Module>,
    pub functions: HashMap<Handle, Arc<Function>>,
    pub streams: Streams,
    pub graphs: HashMap<Handle, Graph>,
    pub executables: HashMap<Handle, Graph>,
}

pub(super) struct Module {
    pub kernels: HashMap<String, Handle>,
    /// The addresses of its `.global` variables.
    pub globals: Vec<u64>,
}

impl Device {
    pub const NAME: &str = "FASI stand-in (interprets PTX)";

    pub fn new(ordinal: i32, card: Card, memory: usize) -> Self {
        Self { ordinal, card, heap: Heap::new(memory), objects: Mutex::default() }
    }

    pub fn context(&self) -> Handle {
        FIRST_CONTEXT + self.ordinal as Handle
    }

    pub fn retain(&self) -> Handle {
        locked(&self.objects).retains += 1;
        self.context()
    }

    /// The last release destroys the context's memory, modules, streams and graphs.
    pub fn release(&self) -> Reply {
        let mut objects = locked(&self.objects);
        objects.retains = objects.retains.checked_sub(1).ok_or(Status::InvalidContext)?;
        if objects.retains == 0 {
            *objects = Objects::default();
            self.heap.free_all();
        }
        Ok(())
    }

    pub fn is_retained(&self) -> bool {
        locked(&self.objects).retains > 0
    }

    pub fn with_streams<T>(&self, action: impl FnOnce(&mut Streams) -> T) -> T {
        action(&mut locked(&self.objects).streams)
    }
}
