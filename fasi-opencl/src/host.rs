//! The [`Device`] trait on `ocl`.

use crate::cache::Cache;
use crate::discovery::{self, Found, describe};
use crate::source::{self, EXACT_DIVISION};
use fasi_core::Error;
use fasi_device::{Argument, Buffer, BufferId, BufferTable, Compiled, Device, Graph, Properties, failure, nth_device};
use fasi_lang::group::Program;
use ocl::core::{self, ArgVal, ContextProperties, Event, KernelWorkGroupInfo, KernelWorkGroupInfoResult};
use ocl::core::{ProgramInfo, ProgramInfoResult};
use std::borrow::Cow;
use std::ffi::CString;
use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};

/// The queue runs in order, so nothing waits for an event or makes one.
const NO_WAIT: Option<&Event> = None;
const NO_EVENT: Option<&mut Event> = None;

pub struct Queue(Arc<Session>);

struct Session {
    queue: core::CommandQueue,
    context: core::Context,
    device: Found,
    cache: Option<Cache>,
    /// Where every kernel comes from, if none may be compiled.
    binary: Option<Vec<u8>>,
    buffers: BufferTable<Arc<core::Mem>>,
}

struct Memory {
    id: BufferId,
    bytes: Arc<core::Mem>,
    len: usize,
    session: Arc<Session>,
}

struct BuiltProgram {
    /// Its arguments are part of it, so launches take turns.
    kernel: Mutex<core::Kernel>,
    name: String,
    most_threads: usize,
    session: Arc<Session>,
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("no user's text is printed")
}

impl Queue {
    pub fn open(index: usize, binary: Option<Vec<u8>>) -> Result<Queue, Error> {
        let device = nth_device("OpenCL", discovery::all()?, index)?;
        let name = &device.properties.name;
        if !device.lacks.is_empty() && binary.is_none() {
            let lacks = device.lacks.join(" and ");
            return Err(failure(format!(
                "{name} lacks {lacks} in f32, so it cannot give the results that other platforms give"
            )));
        }
        let open = || {
            let context = core::create_context(
                Some(&ContextProperties::new().platform(device.platform)),
                &[device.id],
                None,
                None,
            )?;
            Ok((core::create_command_queue(&context, device.id, None)?, context))
        };
        let (queue, context) = open().map_err(|error| failure(format!("cannot open {name}: {}", describe(&error))))?;
        let buffers = BufferTable::default();
        Ok(Queue(Arc::new(Session { queue, context, device, cache: Cache::of_this_user(), binary, buffers })))
    }
}

impl Session {
    /// `doing` names the action for an error.
    fn check<R>(&self, doing: impl Display, result: core::Result<R>) -> Result<R, Error> {
        result.map_err(|error| {
            failure(format!("{doing} failed on {}: {}", self.device.properties.name, describe(&error)))
        })
    }

    fn options(&self) -> String {
        format!("-w {}", if self.device.divides_exactly { EXACT_DIVISION } else { "" })
    }

    fn build(&self, program: core::Result<core::Program>, name: &str) -> core::Result<(core::Kernel, core::Program)> {
        let program = program?;
        core::build_program(&program, Some(&[self.device.id]), &c_string(&self.options()), None, None)?;
        Ok((core::create_kernel(&program, name)?, program))
    }

    fn load(&self, binary: &[u8], name: &str) -> core::Result<core::Kernel> {
        Ok(self.build(core::create_program_with_binary(&self.context, &[self.device.id], &[binary]), name)?.0)
    }

    fn kernel(&self, source: &str, name: &str) -> core::Result<core::Kernel> {
        let entry = self.cache.as_ref().map(|cache| cache.entry(&[&self.device.compiler, &self.options(), source]));
        if let Some(binary) = entry.as_ref().and_then(|entry| entry.load())
            && let Ok(kernel) = self.load(&binary, name)
        {
            return Ok(kernel);
        }
        let (kernel, program) =
            self.build(core::create_program_with_source(&self.context, &[c_string(source)]), name)?;
        if let Some(entry) = entry
            && let Ok(ProgramInfoResult::Binaries(binaries)) = core::get_program_info(&program, ProgramInfo::Binaries)
            && let [binary] = binaries.as_slice()
        {
            // A cache that cannot be written costs only time.
            _ = entry.store(binary);
        }
        Ok(kernel)
    }
}

impl Device for Queue {
    fn properties(&self) -> &Properties {
        &self.0.device.properties
    }

    fn compile(&self, program: &Program) -> Result<Arc<dyn Compiled>, Error> {
        let name = program.entry.name.clone();
        let mut program = Cow::Borrowed(program);
        if !self.0.device.divides_exactly {
            program.to_mut().divide_in_f64();
        }
        let kernel = match &self.0.binary {
            None => self.0.check(format_args!("compiling `{name}`"), self.0.kernel(&source::print(&program), &name))?,
            Some(binary) => self.0.load(binary, &name).map_err(|error| {
                let device = &self.properties().name;
                let cause = describe(&error);
                Error::input(format!("the binary is not for {device}, or has no kernel `{name}` ({cause}); emit it with this FASI and these settings"))
            })?,
        };
        let most_threads =
            match core::get_kernel_work_group_info(&kernel, self.0.device.id, KernelWorkGroupInfo::WorkGroupSize) {
                Ok(KernelWorkGroupInfoResult::WorkGroupSize(size)) => size,
                _ => self.properties().most_threads,
            };
        Ok(Arc::new(BuiltProgram { kernel: Mutex::new(kernel), name, most_threads, session: self.0.clone() }))
    }

    #[allow(unsafe_code)]
    fn allocate(&self, len: usize) -> Result<Box<dyn Buffer>, Error> {
        // SAFETY: the buffer borrows no memory of the host's.
        let bytes = unsafe { core::create_buffer::<_, u8>(&self.0.context, core::MEM_READ_WRITE, len, None) };
        let bytes = Arc::new(self.0.check(format_args!("allocating {} MiB", len.div_ceil(1 << 20)), bytes)?);
        let id = self.0.buffers.insert(bytes.clone());
        Ok(Box::new(Memory { id, bytes, len, session: self.0.clone() }))
    }

    fn record(&self, _: &dyn Fn() -> Result<(), Error>) -> Result<Option<Box<dyn Graph>>, Error> {
        Ok(None)
    }

    fn finish(&self) -> Result<(), Error> {
        self.0.check("a kernel", core::finish(&self.0.queue))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.session.buffers.remove(self.id);
    }
}

#[allow(unsafe_code)]
impl Buffer for Memory {
    fn id(&self) -> BufferId {
        self.id
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        assert!(bytes.len() <= self.len);
        // SAFETY: the call blocks, so the slice outlives the copy.
        let result =
            unsafe { core::enqueue_write_buffer(&self.session.queue, &*self.bytes, true, 0, bytes, NO_WAIT, NO_EVENT) };
        self.session.check("copying to the device", result)
    }

    fn read(&self, bytes: &mut [u8]) -> Result<(), Error> {
        assert!(bytes.len() <= self.len);
        // SAFETY: as in `write`.
        let result =
            unsafe { core::enqueue_read_buffer(&self.session.queue, &*self.bytes, true, 0, bytes, NO_WAIT, NO_EVENT) };
        self.session.check("a kernel or a copy", result)
    }

    fn clear(&mut self) -> Result<(), Error> {
        let result =
            core::enqueue_fill_buffer(&self.session.queue, &*self.bytes, 0u8, 0, self.len, NO_WAIT, NO_EVENT, None);
        self.session.check("clearing memory", result)
    }

    fn copy_from(&mut self, other: &dyn Buffer) -> Result<(), Error> {
        let source = self.session.buffers.get(other);
        let result = core::enqueue_copy_buffer::<u8, _, _, _>(
            &self.session.queue,
            &*source,
            &*self.bytes,
            0,
            0,
            self.len,
            NO_WAIT,
            NO_EVENT,
        );
        self.session.check("a copy", result)
    }
}

impl Compiled for BuiltProgram {
    fn most_threads(&self) -> usize {
        self.most_threads
    }

    fn most_groups(&self) -> usize {
        i32::MAX as usize
    }

    #[allow(unsafe_code)]
    fn launch(&self, groups: u32, group_size: u32, arguments: &[Argument<'_>]) -> Result<(), Error> {
        let kernel = self.kernel.lock().unwrap_or_else(PoisonError::into_inner);
        let set = |(index, argument): (u32, &Argument<'_>)| match argument {
            Argument::Buffer(buffer) => {
                core::set_kernel_arg(&kernel, index, ArgVal::mem(&self.session.buffers.get(*buffer)))
            }
            Argument::Scalar(scalar) if scalar.ty.is_wide() => {
                core::set_kernel_arg(&kernel, index, ArgVal::scalar(&scalar.bits))
            }
            Argument::Scalar(scalar) => core::set_kernel_arg(&kernel, index, ArgVal::scalar(&(scalar.bits as u32))),
        };
        let all = [groups as usize * group_size as usize, 1, 1];
        let each = [group_size as usize, 1, 1];
        // SAFETY: FASI's kernels stay within the buffers that they are given; see `Compiled::launch`.
        let launch = |()| unsafe {
            core::enqueue_kernel(&self.session.queue, &kernel, 1, None, &all, Some(each), NO_WAIT, NO_EVENT)
        };
        self.session
            .check(format_args!("launching `{}`", self.name), (0..).zip(arguments).try_for_each(set).and_then(launch))
    }
}
