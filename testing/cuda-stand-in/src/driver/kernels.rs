//! Loading modules and launching their kernels.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::device::{LARGEST_BLOCK, LARGEST_GRID, MOST_THREADS, Module, new_handle};
use super::{COUNTERS, Device, Driver, Handle, Reply, Status, report};
use crate::decode::{self, SHARED_BYTES};
use crate::fault::{Fault, FaultKind, LoadError};
use crate::machine::{self, Geometry};
use crate::program::DecodedEntry;
use crate::types::Space;
use crate::{locked, syntax};

impl Device {
    pub fn load_module(&self, source: &str) -> Reply<Handle> {
        let mut globals = HashMap::new();
        let decoded = self.decode(source, &mut globals);
        let globals: Vec<_> = globals.into_values().collect();
        let kernels = decoded.inspect_err(|_| self.free_globals(&globals))?;

        let mut objects = locked(&self.objects);
        let mut module = Module { kernels: HashMap::new(), globals };
        for kernel in kernels {
            let handle = new_handle();
            module.kernels.insert(kernel.name.clone(), handle);
            objects.kernels.insert(handle, Arc::new(kernel));
        }
        let handle = new_handle();
        objects.modules.insert(handle, module);
        Ok(handle)
    }

    /// Fills `globals` with what it allocates, even if it then fails.
    fn decode<'a>(&self, source: &'a str, globals: &mut HashMap<&'a str, u64>) -> Reply<Vec<DecodedEntry>> {
        let invalid = |error: LoadError| report(error.into_fault(source));
        let module = syntax::parse(source).map_err(invalid)?;
        for variable in module.variables.iter().filter(|variable| variable.space == Some(Space::Global)) {
            if globals.contains_key(variable.name) {
                return Err(invalid(LoadError::new(variable.line, format!("`{}` is declared twice", variable.name))));
            }
            let address = self.heap.allocate(variable.bytes()).ok_or(Status::OutOfMemory)?;
            globals.insert(variable.name, address);
            let contents = decode::initial_bytes(variable).map_err(invalid)?;
            self.overwrite(address, contents.len(), |bytes| bytes.copy_from_slice(&contents))?;
        }
        decode::kernels(source, &module, globals).map_err(invalid)
    }

    fn free_globals(&self, addresses: &[u64]) {
        for &address in addresses {
            self.heap.free(address);
        }
    }

    pub fn unload_module(&self, module: Handle) -> Reply {
        let mut objects = locked(&self.objects);
        let module = objects.modules.remove(&module).ok_or(Status::InvalidHandle)?;
        for kernel in module.kernels.values() {
            objects.kernels.remove(kernel);
        }
        self.free_globals(&module.globals);
        Ok(())
    }

    pub fn find_kernel(&self, module: Handle, name: &str) -> Reply<Handle> {
        let objects = locked(&self.objects);
        objects.modules.get(&module).ok_or(Status::InvalidHandle)?.kernels.get(name).copied().ok_or(Status::NotFound)
    }

    pub fn kernel(&self, handle: Handle) -> Reply<Arc<DecodedEntry>> {
        locked(&self.objects).kernels.get(&handle).cloned().ok_or(Status::InvalidHandle)
    }

    pub fn launch(&self, kernel: &DecodedEntry, geometry: Geometry, arguments: &[u8]) -> Reply {
        if !can_run(kernel, geometry) {
            return Err(Status::InvalidValue);
        }
        let driver = Driver::get()?;
        let number = driver.launches.fetch_add(1, Ordering::Relaxed) + 1;
        if driver.failing_launch == Some(number) {
            let detail = format!("launch {number}, of kernel {}, was set to fail", kernel.name);
            return Err(report(Fault { kind: FaultKind::Injected, detail }));
        }
        let outcome = COUNTERS.with_borrow_mut(|counters| {
            counters.launches += 1;
            machine::launch(kernel, geometry, arguments, &self.heap, counters)
        });
        outcome.map_err(report)
    }
}

fn can_run(kernel: &DecodedEntry, geometry: Geometry) -> bool {
    let within = |sizes: [u32; 3], limits: [u32; 3]| (0..3).all(|axis| (1..=limits[axis]).contains(&sizes[axis]));
    within(geometry.grid, LARGEST_GRID)
        && within(geometry.block, LARGEST_BLOCK)
        && geometry.threads() <= most_threads(kernel) as usize
        && kernel.required_block.is_none_or(|required| required == geometry.block)
        && kernel.shared.bytes() + geometry.dynamic_shared_bytes <= SHARED_BYTES
}

fn most_threads(kernel: &DecodedEntry) -> u32 {
    let limit = kernel.largest_block.or(kernel.required_block);
    limit.map_or(MOST_THREADS, |sizes| sizes.into_iter().fold(1, u32::saturating_mul).min(MOST_THREADS))
}

/// The value of a `CUfunction_attribute`.
pub fn function_attribute(kernel: &DecodedEntry, code: i32) -> Reply<i32> {
    Ok(match code {
        0 => most_threads(kernel) as i32,
        1 => kernel.shared.bytes() as i32,
        2 => kernel.constants.bytes.len() as i32,
        3 => kernel.local.bytes() as i32,
        4 => 32,     // registers: a nominal count, which allows the largest block
        5 | 6 => 75, // the architecture of the PTX, of the binary
        7 => 0,      // cache mode
        8 => (SHARED_BYTES - kernel.shared.bytes()) as i32,
        _ => return Err(Status::InvalidValue),
    })
}
