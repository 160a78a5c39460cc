//! The [`Device`] trait on `cust`, which no other module names.

use cust::context::{Context, CurrentContext};
use cust::device::DeviceAttribute;
use cust::error::{CudaError, CudaResult};
use cust::function::FunctionAttribute;
use cust::memory::{CopyDestination, DeviceBuffer, DeviceSlice};
use cust::module::Module;
use cust::stream::{Stream, StreamFlags};
use fasi_core::Error;
use fasi_device::{
    Accelerator, Argument, Buffer, BufferId, BufferTable, Compiled, Device, Properties, failure, nth_device,
};
use fasi_lang::group::Program;
use std::ffi::c_void;
use std::sync::Arc;
use std::time::Instant;

struct Gpu(Arc<Session>);

/// Buffers and kernels keep this alive. Fields drop in order, so the context goes last.
struct Session {
    /// It blocks on the default stream, in which copies run, so all stays in order.
    stream: Stream,
    context: Context,
    properties: Properties,
    buffers: BufferTable<DeviceSlice<u8>>,
}

struct Memory {
    id: BufferId,
    bytes: DeviceBuffer<u8>,
    session: Arc<Session>,
}

struct LoadedModule {
    module: Module,
    name: String,
    most_threads: usize,
    session: Arc<Session>,
}

fn describe(error: CudaError) -> String {
    match error {
        CudaError::OutOfMemory => "too little device memory is free".to_owned(),
        // cust calls every code that is newer than itself unknown, so the driver's text would mislead.
        CudaError::UnknownError => "an error that has no name; see whether `nvidia-smi` works".to_owned(),
        _ => format!("{} ({error:?})", error.to_string().trim_matches('"')),
    }
}

fn properties_of(device: cust::device::Device) -> CudaResult<Properties> {
    let memory = device.total_memory()? as u64;
    Ok(Properties {
        name: device.name()?,
        units: device.get_attribute(DeviceAttribute::MultiprocessorCount)? as u32,
        most_threads: device.get_attribute(DeviceAttribute::MaxThreadsPerBlock)? as usize,
        memory,
        largest_buffer: memory,
        ..crate::any_device()
    })
}

/// The devices that the driver has, of which there is at least one.
pub fn devices() -> Result<Vec<Properties>, Error> {
    #[cfg(not(feature = "linked"))]
    crate::forwarders::DRIVER.load().map_err(|why| failure(format!("no CUDA driver is installed ({why})")))?;
    let list = || {
        cust::init(cust::CudaFlags::empty())?;
        cust::device::Device::devices()?.map(|device| properties_of(device?)).collect::<CudaResult<Vec<_>>>()
    };
    match list() {
        Ok(devices) if !devices.is_empty() => Ok(devices),
        Ok(_) | Err(CudaError::NoDevice) => Err(failure("the CUDA driver finds no device")),
        Err(error) => Err(failure(format!("the CUDA driver does not start: {}", describe(error)))),
    }
}

pub fn open(index: usize) -> Result<Accelerator, Error> {
    let started = Instant::now();
    let properties = nth_device("CUDA", devices()?, index)?;
    let open = || {
        let context = Context::new(cust::device::Device::get_device(index as u32)?)?;
        Ok((Stream::new(StreamFlags::DEFAULT, None)?, context))
    };
    let (stream, context) =
        open().map_err(|error| failure(format!("cannot open {}: {}", properties.name, describe(error))))?;
    let session = Session { stream, context, properties, buffers: BufferTable::default() };
    Ok(Accelerator::new(Gpu(Arc::new(session)), started.elapsed()))
}

impl Session {
    /// The driver keeps a current context for each thread, and a search may move between threads.
    fn enter(&self) -> CudaResult<()> {
        CurrentContext::set_current(&self.context)
    }

    /// `doing` names the action for an error.
    fn call<R>(&self, doing: impl std::fmt::Display, action: impl FnOnce() -> CudaResult<R>) -> Result<R, Error> {
        let result = self.enter().and_then(|()| action());
        result.map_err(|error| failure(format!("{doing} failed on {}: {}", self.properties.name, describe(error))))
    }
}

impl Device for Gpu {
    fn properties(&self) -> &Properties {
        &self.0.properties
    }

    fn compile(&self, program: &Program) -> Result<Arc<dyn Compiled>, Error> {
        let name = program.entry.name.clone();
        let (module, most_threads) = self.0.call(format_args!("compiling `{name}`"), || {
            let module = Module::from_ptx(crate::ptx::print(program), &[])?;
            let most_threads = module.get_function(&name)?.get_attribute(FunctionAttribute::MaxThreadsPerBlock)?;
            Ok((module, most_threads as usize))
        })?;
        Ok(Arc::new(LoadedModule { module, name, most_threads, session: self.0.clone() }))
    }

    #[allow(unsafe_code)]
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Buffer>, Error> {
        // SAFETY: whatever the memory holds comes back through a copy as plain bytes.
        let allocate = || unsafe { DeviceBuffer::uninitialized(bytes) };
        let bytes = self.0.call(format_args!("allocating {} MiB", bytes.div_ceil(1 << 20)), allocate)?;
        let id = self.0.buffers.insert(bytes.index(..));
        Ok(Box::new(Memory { id, bytes, session: self.0.clone() }))
    }

    fn finish(&self) -> Result<(), Error> {
        self.0.call("a kernel", CurrentContext::synchronize)
    }
}

impl Buffer for Memory {
    fn id(&self) -> BufferId {
        self.id
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.session.call("copying to the device", || self.bytes.index(..bytes.len()).copy_from(bytes))
    }

    fn read(&self, bytes: &mut [u8]) -> Result<(), Error> {
        self.session.call("a kernel or a copy", || self.bytes.index(..bytes.len()).copy_to(bytes))
    }

    fn clear(&mut self) -> Result<(), Error> {
        self.session.call("clearing memory", || self.bytes.set_8(0))
    }

    fn copy_from(&mut self, other: &dyn Buffer) -> Result<(), Error> {
        let source = self.session.buffers.get(other);
        self.session.call("a copy", || self.bytes.copy_from(&source))
    }
}

impl Compiled for LoadedModule {
    fn most_threads(&self) -> usize {
        self.most_threads
    }

    #[allow(unsafe_code)]
    fn launch(&self, groups: u32, group_size: u32, arguments: &[Argument<'_>]) -> Result<(), Error> {
        // Every CUDA host is little-endian, so a narrow number is the start of its word.
        let word = |argument: &Argument<'_>| match argument {
            Argument::Buffer(buffer) => self.session.buffers.get(*buffer).as_device_ptr().as_raw(),
            Argument::Scalar(scalar) => scalar.bits,
        };
        let mut words: Vec<u64> = arguments.iter().map(word).collect();
        let pointers: Vec<*mut c_void> = words.iter_mut().map(|word| std::ptr::from_mut(word).cast()).collect();
        self.session.call(format_args!("launching `{}`", self.name), || {
            let function = self.module.get_function(&self.name)?;
            // SAFETY: there is a word for each parameter, and a kernel reaches no memory of the host's.
            unsafe { self.session.stream.launch(&function, groups, group_size, 0, &pointers) }
        })
    }
}

// In each of these the fields free themselves next, in whichever context is current.

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.enter();
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.session.buffers.remove(self.id);
        _ = self.session.enter();
    }
}

impl Drop for LoadedModule {
    fn drop(&mut self) {
        _ = self.session.enter();
    }
}
