//! What one host thread has made the device do.

/// The counters, in the order in which `stand_in_take_counters` gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Counters {
    /// Kernels that began to run.
    pub launches: u64,
    /// Instructions executed, each counted once for the lanes that ran it together.
    pub warp_instructions: u64,
    /// Distinct global bytes that each warp instruction loaded.
    pub global_bytes_loaded: u64,
    /// Distinct global bytes that each warp instruction stored.
    pub global_bytes_stored: u64,
    /// The 32-byte sectors that each global load touched.
    pub sectors_loaded: u64,
    /// The 32-byte sectors that each global store touched.
    pub sectors_stored: u64,
    /// Global accesses that touched more sectors than their bytes would if they were contiguous, unless only idle
    /// lanes made the gaps.
    pub uncoalesced_accesses: u64,
    /// Warp instructions that touched shared memory.
    pub shared_accesses: u64,
    /// Passes over shared memory beyond the minimum.
    pub bank_conflicts: u64,
    /// Shuffles, each counted once for the lanes that took part.
    pub shuffles: u64,
    /// Bytes copied from the host to the device.
    pub bytes_to_device: u64,
    /// Bytes copied from the device to the host.
    pub bytes_to_host: u64,
}

const _: () = assert!(size_of::<Counters>() == size_of::<[u64; 12]>());
