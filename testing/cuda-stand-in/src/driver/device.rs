//! A device, and the objects of its primary context.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::{Reply, Status};
use crate::decode::{CONSTANT_BYTES, SHARED_BYTES};
use crate::lanes::WARP_SIZE;
use crate::locked;
use crate::memory::Heap;
use crate::program::DecodedEntry;

/// What the API passes as an opaque pointer. Here it is only a number, so a stale one is an error and not a crash.
pub type Handle = usize;

pub const MOST_THREADS: u32 = 1024;
pub const LARGEST_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const LARGEST_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];

/// The null stream, `CU_STREAM_LEGACY` and `CU_STREAM_PER_THREAD`.
const BUILT_IN_STREAMS: [Handle; 3] = [0, 1, 2];
const FIRST_CONTEXT: Handle = 0x1000;

pub fn new_handle() -> Handle {
    static NEXT: AtomicUsize = AtomicUsize::new(0x1_0000);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub struct Device {
    pub ordinal: i32,
    pub heap: Heap,
    pub(super) objects: Mutex<Objects>,
}

#[derive(Default)]
pub(super) struct Objects {
    retains: usize,
    pub modules: HashMap<Handle, Module>,
    pub kernels: HashMap<Handle, Arc<DecodedEntry>>,
    streams: HashSet<Handle>,
}

pub(super) struct Module {
    pub kernels: HashMap<String, Handle>,
    /// The addresses of its `.global` variables.
    pub globals: Vec<u64>,
}

impl Device {
    pub const NAME: &str = "FASI stand-in (interprets PTX)";

    pub fn new(ordinal: i32, memory: usize) -> Self {
        Self { ordinal, heap: Heap::new(memory), objects: Mutex::default() }
    }

    /// The value of a `CUdevice_attribute`.
    pub fn attribute(code: i32) -> Reply<i32> {
        Ok(match code {
            1 | 39 => MOST_THREADS as i32, // per block, per multiprocessor
            2..=4 => LARGEST_BLOCK[code as usize - 2] as i32,
            5..=7 => LARGEST_GRID[code as usize - 5] as i32,
            8 | 81 | 97 => SHARED_BYTES as i32, // per block, per multiprocessor, per block on request
            9 => CONSTANT_BYTES as i32,
            10 => WARP_SIZE as i32,
            12 | 82 => 1 << 16,   // registers per block, per multiprocessor
            13 | 36 => 1_000_000, // kilohertz of the processor, of the memory
            16 => 4,              // multiprocessors
            37 => 64,             // bits of the memory bus
            38 => 1 << 20,        // bytes of level 2 cache
            41 => 1,              // unified addressing
            75 => 7,              // compute capability, major
            76 => 5,              // and minor
            11..=128 => 0,        // textures, and other things that it lacks
            _ => return Err(Status::InvalidValue),
        })
    }

    pub fn context(&self) -> Handle {
        FIRST_CONTEXT + self.ordinal as Handle
    }

    pub fn retain(&self) -> Handle {
        locked(&self.objects).retains += 1;
        self.context()
    }

    /// The last release destroys the context's memory, modules and streams.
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

    pub fn create_stream(&self) -> Handle {
        let stream = new_handle();
        locked(&self.objects).streams.insert(stream);
        stream
    }

    pub fn check_stream(&self, stream: Handle) -> Reply {
        let exists = BUILT_IN_STREAMS.contains(&stream) || locked(&self.objects).streams.contains(&stream);
        if exists { Ok(()) } else { Err(Status::InvalidHandle) }
    }

    pub fn destroy_stream(&self, stream: Handle) -> Reply {
        if locked(&self.objects).streams.remove(&stream) { Ok(()) } else { Err(Status::InvalidHandle) }
    }
}
