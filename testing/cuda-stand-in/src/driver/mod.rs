//! The driver's state, in safe Rust: devices, their primary contexts, and what each host thread has done.

mod copies;
mod device;
mod kernels;
mod status;

use std::cell::{Cell, RefCell};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

pub use device::{Device, Handle};
pub use kernels::function_attribute;
pub use status::Status;

use crate::counters::Counters;
use crate::fault::{Fault, FaultKind};

pub type Reply<T = ()> = Result<T, Status>;

const DEFAULT_MEMORY: usize = 1 << 30;

static DRIVER: OnceLock<Reply<Driver>> = OnceLock::new();

thread_local! {
    static CURRENT: Cell<Option<&'static Device>> = const { Cell::new(None) };
    pub static COUNTERS: RefCell<Counters> = RefCell::default();
    pub static LAST_FAULT: RefCell<String> = const { RefCell::new(String::new()) };
}

pub struct Driver {
    pub devices: Vec<Device>,
    launches: AtomicU64,
    failing_launch: Option<u64>,
}

impl Driver {
    /// Reads the environment on the first call. Later calls give the first one's answer.
    pub fn initialise() -> Reply {
        DRIVER.get_or_init(Self::from_environment).as_ref().map(drop).map_err(|&status| status)
    }

    fn from_environment() -> Reply<Self> {
        let memory = setting("FASI_STAND_IN_MEMORY")?.unwrap_or(DEFAULT_MEMORY);
        let count = setting::<u8>("FASI_STAND_IN_DEVICES")?.unwrap_or(1);
        if count == 0 {
            return Err(Status::NoDevice);
        }
        let devices = (0..count).map(|ordinal| Device::new(ordinal.into(), memory)).collect();
        Ok(Self { devices, launches: AtomicU64::new(0), failing_launch: setting("FASI_STAND_IN_FAIL_LAUNCH")? })
    }

    pub fn get() -> Reply<&'static Self> {
        DRIVER.get().and_then(|driver| driver.as_ref().ok()).ok_or(Status::NotInitialized)
    }

    pub fn device(ordinal: i32) -> Reply<&'static Device> {
        Self::get()?.devices.get(ordinal as usize).ok_or(Status::InvalidDevice)
    }

    /// Binds a context to the calling thread, or with a null handle unbinds it.
    pub fn set_current(context: Handle) -> Reply {
        let device = Self::get()?.devices.iter().find(|device| device.context() == context);
        if device.is_none() && context != 0 {
            return Err(Status::InvalidContext);
        }
        CURRENT.set(device);
        Ok(())
    }

    pub fn current_context() -> Reply<Handle> {
        Self::get().map(|_| CURRENT.get().map_or(0, Device::context))
    }

    /// The device whose context is current on the calling thread, and still retained.
    pub fn current() -> Reply<&'static Device> {
        Self::get()?;
        let device = CURRENT.get().ok_or(Status::InvalidContext)?;
        if device.is_retained() { Ok(device) } else { Err(Status::ContextIsDestroyed) }
    }
}

fn setting<T: std::str::FromStr>(name: &str) -> Reply<Option<T>> {
    let Some(text) = std::env::var_os(name) else { return Ok(None) };
    text.to_str().and_then(|text| text.parse().ok()).map(Some).ok_or_else(|| {
        eprintln!("CUDA stand-in: {name} is {text:?}, which is not a count that it can use");
        Status::InvalidValue
    })
}

/// Prints a fault, keeps it for `stand_in_last_fault`, and gives the code with which the call fails.
fn report(fault: Fault) -> Status {
    eprintln!("CUDA stand-in: {fault}");
    LAST_FAULT.set(fault.to_string());
    match fault.kind {
        FaultKind::InvalidPtx => Status::InvalidPtx,
        FaultKind::OutOfRange | FaultKind::Misaligned | FaultKind::WrongSpace => Status::IllegalAddress,
        _ => Status::LaunchFailed,
    }
}
