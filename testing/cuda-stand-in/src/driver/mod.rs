//! The driver's state, in safe Rust: devices, their primary contexts, and what each host thread has done.

mod assembler;
mod card;
mod copies;
mod device;
mod function;
mod launches;
mod modules;
mod settings;
mod status;
mod streams;

use std::cell::{Cell, RefCell};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;

pub use device::{Device, Handle};
pub use launches::Launch;
pub use status::Status;
pub use streams::Streams;

use self::settings::Settings;
use crate::counters::{Counters, Width};
use crate::fault::{Fault, FaultKind};

pub type Reply<T = ()> = Result<T, Status>;

static DRIVER: OnceLock<Reply<Driver>> = OnceLock::new();

thread_local! {
    static CURRENT: Cell<Option<&'static Device>> = const { Cell::new(None) };
    pub static COUNTERS: RefCell<Counters> = RefCell::default();
    pub static WIDEST_LAUNCH: Cell<Width> = Cell::default();
    pub static LAST_FAULT: RefCell<String> = const { RefCell::new(String::new()) };
}

pub struct Driver {
    pub devices: Vec<Device>,
    launches: AtomicU64,
    settings: Settings,
}

impl Driver {
    /// Reads the environment on the first call. Later calls give the first one's answer.
    pub fn initialise() -> Reply {
        DRIVER.get_or_init(Self::from_environment).as_ref().map(drop).map_err(|&status| status)
    }

    fn from_environment() -> Reply<Self> {
        let settings = Settings::from_environment()?;
        if settings.devices == 0 {
            return Err(Status::NoDevice);
        }
        let device = |ordinal: u8| Device::new(ordinal.into(), settings.card, settings.memory);
        Ok(Self { devices: (0..settings.devices).map(device).collect(), launches: AtomicU64::new(0), settings })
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
