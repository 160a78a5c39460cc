//! Links a kernel for a device.

use fasi_core::Real;
use fasi_core::platform::device::Properties;
use fasi_lang::group::handle::{Code, Entry, Scalars};
use fasi_lang::group::{Lane, Linker, Maths, Program};
use std::sync::LazyLock;

static MATHS: LazyLock<Maths> = LazyLock::new(|| {
    Maths::decode(include_bytes!(concat!(env!("OUT_DIR"), "/maths"))).expect("the build script wrote it")
});

/// Fixes some of a kernel's arguments, and inlines the lane code that it calls. With no group size, each launch chooses one.
pub fn link<R: Real>(
    entry: Entry,
    device: &Properties,
    group_size: Option<usize>,
    constants: &Scalars<R>,
    code: &[(Code, Lane<'_>)],
) -> Program {
    let group_size = group_size.map(|size| size as u32);
    Linker { constants, code, group_size, has_shuffles: device.has_shuffles, maths: &MATHS }.link(entry)
}
