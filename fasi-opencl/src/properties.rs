//! The properties that stand for an OpenCL device that cannot be asked.

use fasi_device::Properties;

/// What a typical OpenCL GPU has, for printing kernels where there is none.
pub fn any_device() -> Properties {
    Properties {
        name: "any OpenCL device".to_owned(),
        is_cpu: false,
        units: 64,
        unit_threads: 2048,
        is_cooperative: false,
        launch_time: Properties::LAUNCH_TIME,
        group_memory: 32 << 10,
        has_f64: true,
        has_shuffles: false,
        most_threads: 256,
        memory: u64::MAX,
        largest_buffer: u64::MAX,
    }
}
