//! What one host thread has made the device do.

/// The counters, in the order in which `stand_in_take_counters` gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Counters {
    /// The host's calls that began to run a kernel or a graph.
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
    /// Kernels that began to run, singly or in a graph.
    pub kernels: u64,
    /// Calls that copied from the device to the host.
    pub copies_to_host: u64,
}

const _: () = assert!(size_of::<Counters>() == size_of::<[u64; 14]>());

/// How much of the card one run of a kernel used, in the order in which `stand_in_take_widest_launch` gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Width {
    /// The blocks of the grid.
    pub blocks: u64,
    /// The threads of a block.
    pub threads_per_block: u64,
    /// Blocks with a working thread.
    pub working_blocks: u64,
    /// Threads that executed a floating-point `mul`, `mad` or `fma`.
    pub working_threads: u64,
    /// Blocks that one multiprocessor can hold.
    pub resident_blocks: u64,
}

const _: () = assert!(size_of::<Width>() == size_of::<[u64; 5]>());

impl Width {
    /// The run with more working threads, or of two equals the earlier.
    pub(crate) fn wider(self, later: Self) -> Self {
        if self.blocks == 0 || later.working_threads > self.working_threads { later } else { self }
    }
}
