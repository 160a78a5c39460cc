//! Keeps the code of the last few kernels, so that threads, the runs of a batch and later searches share it.

use crate::interpreter::Bytecode;
use crate::team::unpoisoned;
use fasi_core::Real;
use fasi_core::platform::Program;
use fasi_core::simd::Isa;
use fasi_jit::Compiled;
use std::mem::{Discriminant, discriminant};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, OnceLock};

const MOST_ENTRIES: usize = 16;

/// A kernel's code. Each part is made when it is first needed.
#[derive(Default)]
pub struct SharedCode {
    pub bytecode: OnceLock<Bytecode>,
    /// All that the interpreter has done of it, as [`Bytecode::run`] counts.
    pub interpreted: AtomicU64,
    pub compiled: OnceLock<Option<Compiled>>,
}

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
    code: Arc<SharedCode>,
}

/// The most recent comes last.
static ENTRIES: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

/// The place for code that follows from these very programs and from the numbers.
pub fn shared_code<T: Real>(isa: Isa, programs: &[Option<Program<T>>], numbers: Vec<u64>) -> Arc<SharedCode> {
    let address = |program: &Program<T>| std::ptr::from_ref(program.kernel()).addr();
    let addresses = programs.iter().map(|program| program.as_ref().map_or(0, address)).collect();
    let key = Key { isa: discriminant(&isa), addresses, numbers };
    let mut entries = unpoisoned(ENTRIES.lock());
    let entry = match entries.iter().position(|entry| entry.key == key) {
        Some(position) => entries.remove(position),
        None => Entry { key, _programs: Box::new(programs.to_vec()), code: Arc::default() },
    };
    if entries.len() == MOST_ENTRIES {
        entries.remove(0);
    }
    let code = entry.code.clone();
    entries.push(entry);
    code
}
