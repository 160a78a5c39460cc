//! Runs machine code. This is the crate's only `unsafe`.

#![allow(unsafe_code, reason = "calling generated code is what the crate is for")]

use crate::allocate::allocate;
use crate::frame::Exit;
use crate::lanes::Layout;
use crate::lower::{Lowered, Reached};
use crate::machine::Assembled;
use crate::runtime::{Call, Memory, Outside};
use fasi_core::Real;
use fasi_core::platform::Outcome;
use memmap2::{Mmap, MmapMut};
use std::ops::{ControlFlow, Range};

/// A kernel's code for one layout, in pages that can no longer be written.
pub struct Executable {
    pages: Mmap,
    entry: usize,
    start: usize,
    resumptions: Vec<usize>,
    exits: Vec<Exit>,
    frame_bytes: usize,
    layout: Layout,
    arrays: Vec<Reached>,
}

impl Executable {
    /// `None` if the code is too long, or the system gives no executable memory.
    pub fn new(Lowered { mut code, layout, exits, arrays, frame_bytes }: Lowered) -> Option<Executable> {
        let mut assembler = (layout.machine.assembler)(&code.pool, code.labels, exits.len());
        let frame_bytes = allocate(&mut code, frame_bytes, layout.machine, &mut *assembler);
        let Assembled { bytes, entry, start, resumptions } = assembler.finish()?;
        let mut pages = MmapMut::map_anon(bytes.len()).ok()?;
        pages.copy_from_slice(&bytes);
        let pages = pages.make_exec().ok()?;
        clear_instruction_cache(&pages);
        Some(Executable { pages, entry, start, resumptions, exits, frame_bytes, layout, arrays })
    }

    pub fn run<T: Real>(&self, call: &mut Call<'_, '_, T>, members: Range<usize>, memory: &mut Memory) -> Outcome {
        let mut outside = Outside { memory, arrays: &self.arrays, layout: self.layout };
        outside.begin(self.frame_bytes, call, members);
        let mut next = self.start;
        loop {
            // SAFETY: the layout's `Machine` exists only where the processor has its instructions, and `next` is a place that
            // the assembler made for entering. The code touches only its own constants, the first `frame_bytes` of the frame,
            // and elements within the lengths that `begin` and `serve` have put there, of the members that `begin` has checked
            // each buffer to hold. All that memory is borrowed until this returns, mutably where the code may write it.
            let exit = unsafe { enter(&self.pages[self.entry..], outside.frame(), &self.pages[next..]) };
            match outside.serve(self.exits[exit]) {
                ControlFlow::Continue(()) => next = self.resumptions[exit],
                ControlFlow::Break(outcome) => return outcome,
            }
        }
    }
}

/// # Safety
/// `entry` must be the function that the assembler begins with, and going to `next` with this frame must be sound.
#[inline]
unsafe fn enter(entry: &[u8], frame: *mut u8, next: &[u8]) -> usize {
    #[cfg(target_arch = "x86_64")]
    type Entry = unsafe extern "sysv64" fn(*mut u8, *const u8) -> usize;
    #[cfg(not(target_arch = "x86_64"))]
    type Entry = unsafe extern "C" fn(*mut u8, *const u8) -> usize;
    // SAFETY: that function follows this convention, and the caller vouches for the rest.
    unsafe { std::mem::transmute::<*const u8, Entry>(entry.as_ptr())(frame, next.as_ptr()) }
}

/// Arm does not keep its caches of data and of instructions alike by itself, as x86 does.
fn clear_instruction_cache(_code: &[u8]) {
    #[cfg(all(target_arch = "aarch64", target_os = "linux"))]
    {
        unsafe extern "C" {
            fn __clear_cache(start: *const u8, end: *const u8);
        }
        // SAFETY: the compiler's runtime has this function, and the range is mapped.
        unsafe { __clear_cache(_code.as_ptr(), _code.as_ptr_range().end) }
    }
    #[cfg(all(target_arch = "aarch64", target_os = "macos"))]
    {
        unsafe extern "C" {
            fn sys_icache_invalidate(start: *const u8, len: usize);
        }
        // SAFETY: the system's library has this function, and the range is mapped.
        unsafe { sys_icache_invalidate(_code.as_ptr(), _code.len()) }
    }
}
