//! The properties of a typical CUDA device.

use fasi_device::Properties;

/// A large card with only the shared memory that every card has, for printing kernels where there is none.
pub fn any_device() -> Properties {
    Properties {
        name: "any CUDA device".to_owned(),
        is_cpu: false,
        units: 132,
        unit_threads: 2048,
        is_cooperative: true,
        launch_time: Properties::LAUNCH_TIME,
        group_memory: crate::ptx::MOST_STATIC_SHARED_BYTES,
        has_f64: true,
        has_shuffles: true,
        most_threads: 1024,
        memory: u64::MAX,
        largest_buffer: u64::MAX,
    }
}
