//! FASI's swarm kernels and their host, written once for every CUDA and OpenCL device.
//!
//! This crate is internal to FASI and its interface may change in any release. Depend on `fasi`.
//!
//! A platform crate implements [`Device`], and an [`Accelerator`] makes a platform of that. The
//! kernels are in `kernels/`, in the language's group profile.

mod accelerator;
mod buffer_table;
mod buffers;
mod cache;
mod errors;
mod evaluate;
mod fleet;
mod iterations;
mod kernels;
mod launch;
mod layout;
mod library;
mod link;
mod pace;
mod platform;
mod point_kernel;
mod pools;
mod probes;
mod programs;
mod search;
mod shape;
mod site;
mod snapshots;
mod swarm_kernels;
mod swarms;
mod tuning;
mod wants;

pub use accelerator::Accelerator;
pub use buffer_table::BufferTable;
pub use buffers::{Buffers, Need};
pub use errors::{failure, nth_device};
pub use fasi_core::platform::device::{Argument, Buffer, BufferId, Compiled, Device, Graph, Properties};
pub use launch::{CompiledKernel, Launch};
pub use library::VendorLibrary;
pub use link::link;
pub use programs::programs_of;
pub use site::Site;

/// Makes a platform of a tuple struct that holds an [`Accelerator`].
#[macro_export]
macro_rules! platform {
    ($name:ident) => {
        const _: () = {
            use fasi_core::Platform;
            use fasi_core::platform::AnyPlatform;

            impl $name {
                /// The device's name, as its driver gives it.
                pub fn name(&self) -> &str {
                    &self.0.properties().name
                }

                /// For FASI's own crates.
                #[doc(hidden)]
                pub fn accelerator(&self) -> &$crate::Accelerator {
                    &self.0
                }
            }

            impl Platform for $name {
                fn backend(&self) -> AnyPlatform {
                    self.0.backend()
                }
            }
        };
    };
}
