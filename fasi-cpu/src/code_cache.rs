//! Keeps the machine code of the last few kernels, so that threads, the runs of a batch and later searches share it.

use crate::team::unpoisoned;
use fasi_core::Real;
use fasi_core::platform::Program;
use fasi_core::simd::Isa;
use fasi_jit::Compiled;
use std::mem::{Discriminant, discriminant};
use std::sync::{Arc, Mutex, OnceLock};

const MOST_ENTRIES: usize = 16;

type Slot = Arc<OnceLock<Option<Arc<Compiled>>>>;

#[derive(PartialEq)]
struct Key {
    isa: Discriminant<Isa>,
    addresses: Vec<usize>,
    numbers: Vec<u64>,
}

struct Entry {
    key: Key,
    /// While these live, no other kernel has their addresses.
    _programs: Box<dyn Send>,
    slot: Slot,
}

/// The most recent comes last.
static ENTRIES: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

/// What `compile` gives, which must follow from these very programs and from the numbers.
pub fn cached<T: Real>(
    isa: Isa,
    programs: &[Option<Program<T>>],
    numbers: Vec<u64>,
    compile: impl FnOnce() -> Option<Compiled>,
) -> Option<Arc<Compiled>> {
    let address = |program: &Program<T>| std::ptr::from_ref(program.kernel()).addr();
    let addresses = programs.iter().map(|program| program.as_ref().map_or(0, address)).collect();
    let key = Key { isa: discriminant(&isa), addresses, numbers };
    let mut entries = unpoisoned(ENTRIES.lock());
    let entry = match entries.iter().position(|entry| entry.key == key) {
        Some(position) => entries.remove(position),
        None => Entry { key, _programs: Box::new(programs.to_vec()), slot: Slot::default() },
    };
    if entries.len() == MOST_ENTRIES {
        entries.remove(0);
    }
    let slot = entry.slot.clone();
    entries.push(entry);
    drop(entries);
    slot.get_or_init(|| compile().map(Arc::new)).clone()
}
