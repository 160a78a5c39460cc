//! Finds the installed drivers' devices.

use fasi_core::Error;
use fasi_device::{Properties, failure};
use ocl::core::{self, DeviceFpConfig, DeviceId, DeviceInfo, DeviceInfoResult, DeviceType, PlatformId, Status};
use std::sync::{Mutex, PoisonError};

/// No GPU gains from larger groups, and a CPU's compiler would only be slower.
const MOST_THREADS: usize = 1024;
/// A CPU calls all of its cache group memory.
const MOST_GROUP_MEMORY: usize = 256 << 10;

pub struct Found {
    pub platform: PlatformId,
    pub id: DeviceId,
    pub properties: Properties,
    /// What tells this compiler's output from another's.
    pub compiler: String,
    /// Whether division and square roots in `f32` are correctly rounded. If not, they go through `f64`.
    pub divides_exactly: bool,
    /// What its `f32` arithmetic lacks of IEEE 754, and nothing can make up for.
    pub lacks: Vec<&'static str>,
}

/// Every device, GPUs first and otherwise in the loader's order.
pub fn all() -> Result<Vec<Found>, Error> {
    // Some drivers start up in their first call, and not safely on two threads.
    static STARTING: Mutex<()> = Mutex::new(());
    let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
    #[cfg(not(feature = "linked"))]
    crate::forwarders::DRIVER.load().map_err(|why| failure(format!("no OpenCL driver is installed ({why})")))?;
    if !has_platform() {
        return Err(failure("no OpenCL driver is installed (the loader finds no platform)"));
    }
    let platforms =
        core::get_platform_ids().map_err(|error| failure(format!("OpenCL does not start: {}", describe(&error))))?;
    // A driver whose hardware is absent, or which is broken, must not hide the others.
    let devices_of = |platform: PlatformId| {
        let ids = core::get_device_ids(platform, None, None).unwrap_or_default();
        ids.into_iter().filter_map(move |id| examine(platform, id))
    };
    let mut found: Vec<Found> = platforms.into_iter().flat_map(devices_of).collect();
    found.sort_by_key(|device| device.properties.is_cpu);
    if found.is_empty() { Err(failure("no OpenCL driver finds a device")) } else { Ok(found) }
}

/// `ocl` would wait ten seconds for a platform to appear.
#[allow(unsafe_code)]
fn has_platform() -> bool {
    let mut count = 0;
    // SAFETY: with no room for platforms, the call only writes their number.
    unsafe { ocl::ffi::clGetPlatformIDs(0, std::ptr::null_mut(), &raw mut count) == 0 && count > 0 }
}

fn examine(platform: PlatformId, id: DeviceId) -> Option<Found> {
    macro_rules! info {
        ($name:ident) => {
            match core::get_device_info(id, DeviceInfo::$name) {
                Ok(DeviceInfoResult::$name(value)) => Some(value),
                _ => None,
            }
        };
    }
    let name = info!(Name)?.trim().to_owned();
    let arithmetic = info!(SingleFpConfig)?;
    let is_cpu = !info!(Type)?.intersects(DeviceType::GPU | DeviceType::ACCELERATOR);
    let usual = crate::properties::any_device();
    let properties = Properties {
        is_cpu,
        // OpenCL does not say. A core runs one group at a time.
        unit_threads: if is_cpu { 1 } else { usual.unit_threads },
        // A compiler may keep a little for itself.
        group_memory: (info!(LocalMemSize)? as usize).min(MOST_GROUP_MEMORY).saturating_sub(256),
        units: info!(MaxComputeUnits)?,
        has_f64: info!(Extensions)?.split_whitespace().any(|extension| extension == "cl_khr_fp64"),
        most_threads: info!(MaxWorkGroupSize)?.min(*info!(MaxWorkItemSizes)?.first()?).min(MOST_THREADS),
        memory: info!(GlobalMemSize)?,
        largest_buffer: info!(MaxMemAllocSize)?,
        name,
        ..usual
    };
    let compiler = format!("{}, {}, {}", properties.name, info!(Vendor)?, info!(DriverVersion)?);
    let divides_exactly = arithmetic.contains(DeviceFpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT);
    let needs = [
        (arithmetic.contains(DeviceFpConfig::DENORM), "subnormal numbers"),
        (arithmetic.contains(DeviceFpConfig::INF_NAN), "infinities"),
        (divides_exactly || properties.has_f64, "correctly rounded division"),
    ];
    let lacks = needs.into_iter().filter(|(is_met, _)| !is_met).map(|(_, name)| name).collect();
    Some(Found { platform, id, properties, compiler, divides_exactly, lacks })
}

/// Words a driver's error for a message.
pub fn describe(error: &core::Error) -> String {
    match error.api_status() {
        Some(status @ (Status::CL_MEM_OBJECT_ALLOCATION_FAILURE | Status::CL_OUT_OF_HOST_MEMORY)) => {
            format!("too little device memory is free ({status:?})")
        }
        Some(status) => format!("{status:?}"),
        None => error.to_string().trim().to_owned(),
    }
}
