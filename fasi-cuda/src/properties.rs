//! The properties that all CUDA devices share.

use fasi_device::Properties;

/// What every CUDA device has, for printing kernels where there is none.
pub fn any_device() -> Properties {
    Properties {
        name: "any CUDA device".to_owned(),
        is_cpu: false,
        units: 1,
        has_f64: true,
        has_shuffles: true,
        most_threads: 1024,
        memory: u64::MAX,
        largest_buffer: u64::MAX,
    }
}
