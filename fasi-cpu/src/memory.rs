//! Refuses a swarm that does not fit, before the system would kill the process for it.

use fasi_core::simd::Tile;
use fasi_core::{Error, ErrorKind, Real};
use std::fs::read_to_string;

/// Below this, asking the system would take longer than allocating.
const WORTH_ASKING: u128 = 128 << 20;

/// Checks that `bytes` are free for a swarm of this shape.
pub fn check_fits(bytes: u128, population: usize, dims: usize) -> Result<(), Error> {
    let gib = |bytes: u128| bytes as f64 / f64::from(1 << 30);
    let free = if bytes < WORTH_ASKING { bytes } else { available().unwrap_or(isize::MAX as u128) };
    fasi_core::platform::require!(
        bytes <= free,
        "a population of {population} in {dims} dimensions is too large for memory: it needs {:.1} GiB, and {:.1} GiB are available",
        gib(bytes),
        gib(free)
    );
    Ok(())
}

/// Linux grants any allocation and fails later, so there we ask. Elsewhere the allocation itself fails.
fn available() -> Option<u128> {
    let info = read_to_string("/proc/meminfo").ok()?;
    let kib =
        |name| info.lines().find_map(|line| line.strip_prefix(name)?.trim().strip_suffix(" kB")?.parse::<u128>().ok());
    let system = (kib("MemAvailable:")? + kib("SwapFree:").unwrap_or(0)) * 1024;
    let container_limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    container_limits.iter().filter_map(|path| read_to_string(path).ok()?.trim().parse().ok()).chain([system]).min()
}

/// Tiles of zeros.
pub fn allocate<T: Real>(count: usize) -> Result<Vec<Tile<T>>, Error> {
    let mut tiles = Vec::new();
    let refused = |_| {
        Error::new(ErrorKind::InvalidInput, "the population is too large for memory: the system refused to allocate it")
    };
    tiles.try_reserve_exact(count).map_err(refused)?;
    tiles.resize(count, Tile::default());
    Ok(tiles)
}
