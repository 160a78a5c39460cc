//! Loading modules, and finding their kernels.

use std::collections::HashMap;
use std::sync::Arc;

use super::assembler::register_counts;
use super::device::{Module, new_handle};
use super::function::{Function, NOMINAL_REGISTERS};
use super::{Device, Driver, Handle, Reply, Status, report};
use crate::fault::{Fault, FaultKind, LoadError};
use crate::program::DecodedEntry;
use crate::types::Space;
use crate::{decode, locked, syntax};

impl Device {
    pub fn load_module(&self, source: &str) -> Reply<Handle> {
        let mut globals = HashMap::new();
        let decoded = self.decode(source, &mut globals).and_then(|entries| self.fit_to_card(source, entries));
        let globals: Vec<_> = globals.into_values().collect();
        let kernels = decoded.inspect_err(|_| self.free_globals(&globals))?;

        let mut objects = locked(&self.objects);
        let mut module = Module { kernels: HashMap::new(), globals };
        for kernel in kernels {
            let handle = new_handle();
            module.kernels.insert(kernel.entry.name.clone(), handle);
            objects.functions.insert(handle, Arc::new(kernel));
        }
        let handle = new_handle();
        objects.modules.insert(handle, module);
        Ok(handle)
    }

    /// Fills `globals` with what it allocates, even if it then fails.
    fn decode<'a>(&self, source: &'a str, globals: &mut HashMap<&'a str, u64>) -> Reply<Vec<DecodedEntry>> {
        let invalid = |error: LoadError| report(error.into_fault(source));
        let module = syntax::parse(source, self.card.architecture).map_err(invalid)?;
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

    fn fit_to_card(&self, source: &str, entries: Vec<DecodedEntry>) -> Reply<Vec<Function>> {
        let invalid = |detail| report(Fault { kind: FaultKind::InvalidPtx, detail });
        let ptxas = Driver::get()?.settings.ptxas.as_deref();
        let counts = ptxas.map(|ptxas| register_counts(ptxas, self.card.architecture, source));
        let counts = counts.transpose().map_err(invalid)?;
        let fit = |entry: DecodedEntry| {
            let registers = counts.as_ref().map_or(Some(NOMINAL_REGISTERS), |counts| counts.get(&entry.name).copied());
            let registers =
                registers.ok_or_else(|| invalid(format!("ptxas counts no registers for {}", entry.name)))?;
            Ok(Function::new(entry, self.card, registers))
        };
        entries.into_iter().map(fit).collect()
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
            objects.functions.remove(kernel);
        }
        self.free_globals(&module.globals);
        Ok(())
    }

    pub fn find_kernel(&self, module: Handle, name: &str) -> Reply<Handle> {
        let objects = locked(&self.objects);
        objects.modules.get(&module).ok_or(Status::InvalidHandle)?.kernels.get(name).copied().ok_or(Status::NotFound)
    }

    pub fn function(&self, handle: Handle) -> Reply<Arc<Function>> {
        locked(&self.objects).functions.get(&handle).cloned().ok_or(Status::InvalidHandle)
    }
}
