//! What Rust does around compiled code: it says where the arrays are, and serves the exits.

use crate::code::Size;
use crate::frame::{self, ARGUMENTS, Exit};
use crate::lanes::Layout;
use crate::lower::Reached;
use fasi_core::Real;
use fasi_core::platform::{Outcome, Rows, Trap};
use fasi_core::simd::{LANES, Tile};
use fasi_lang::ir::{Array, Home, SCRATCH_LIMIT, Scalar};
use fasi_lang::{Column, Inputs};
use std::ops::{ControlFlow, Range};

const TILE: usize = size_of::<Tile<u64>>();

/// Consecutive members, and all that a kernel needs to run for them.
pub struct Call<'a, 'rows, T> {
    /// The inputs, with the first member's number.
    pub inputs: Inputs,
    /// How many members there are. The last tile may be part padding.
    pub count: usize,
    /// The member buffers.
    pub members: &'a mut [Rows<'rows, T>],
    /// Gives a data column by its number.
    pub data: &'a dyn Fn(usize) -> &'a Column,
}

/// What one thread keeps from block to block. Tiles only give it its alignment.
#[derive(Default)]
pub struct Memory {
    frame: Vec<Tile<u64>>,
    /// By the array's number.
    scratch: Vec<Vec<Tile<u64>>>,
}

/// Everything that the code reaches while it runs.
pub struct Outside<'a> {
    pub memory: &'a mut Memory,
    pub arrays: &'a [Reached],
    pub layout: Layout,
}

/// The 32 or 64 bits at an offset, which is a multiple of their size.
#[inline]
fn read(tiles: &[Tile<u64>], offset: usize, size: Size) -> u64 {
    let word = tiles[offset / TILE].0[offset % TILE / 8];
    if size == Size::Bits64 { word } else { word >> (8 * (offset % 8)) & 0xffff_ffff }
}

#[inline]
fn write(tiles: &mut [Tile<u64>], offset: usize, size: Size, bits: u64) {
    let words = &mut tiles[offset / TILE].0;
    match size {
        Size::Bits64 => words[offset % TILE / 8] = bits,
        Size::Bits32 => bytemuck::cast_slice_mut(words)[offset % TILE / 4] = bits as u32,
    }
}

impl Outside<'_> {
    /// Fills in the frame. Panics if the call's arrays are not those that the code was made for.
    pub fn begin<T: Real>(&mut self, frame_bytes: usize, call: &mut Call<'_, '_, T>, members: Range<usize>) {
        let together = self.layout.members();
        assert!(i32::try_from(members.end).is_ok(), "lanes count the members of a block in 32 bits");
        assert!(members.start & (together - 1) == 0, "the members that run together share their tiles");
        assert!(together <= LANES || members.end & (together - 1) == 0, "only a tile has padding");
        let Memory { frame, scratch } = self.memory;
        frame.resize(frame.len().max(frame_bytes.div_ceil(TILE)), Tile::default());
        let arrays = self.arrays.last().map_or(0, |last| last.array.index() + 1);
        scratch.resize_with(scratch.len().max(arrays), Vec::new);
        self.set(frame::FIRST, members.start as u64);
        self.set(frame::END, members.end as u64);
        self.set_inputs(call.inputs);
        for reached in self.arrays {
            let (address, len) = match reached.home {
                Home::Member(buffer) => {
                    let Rows { ref mut tiles, width } = call.members[buffer];
                    let needed = members.end.div_ceil(LANES).checked_mul(width);
                    assert!(needed.is_some_and(|len| len <= tiles.len()), "a buffer has a row for each member");
                    assert_eq!(reached.spacing.element, size_of::<Tile<T>>(), "a buffer has the search's type");
                    (tiles.as_mut_ptr().expose_provenance(), width)
                }
                Home::Data(column) => {
                    let bytes = (call.data)(column).as_bytes();
                    (bytes.as_ptr().expose_provenance(), bytes.len() >> reached.spacing.shift())
                }
                Home::Table(ref elements) => (elements.as_ptr().expose_provenance(), elements.len()),
                Home::Scratch => self.scratch(reached),
            };
            assert!(reached.len.is_none_or(|known| known == len), "the code is for an array of another length");
            self.describe(reached.array, address, len);
        }
    }

    fn set_inputs(&mut self, inputs: Inputs) {
        frame::INPUTS.into_iter().for_each(|(input, offset)| self.set(offset, inputs.get(input).bits));
    }

    pub fn frame(&mut self) -> *mut u8 {
        self.memory.frame.as_mut_ptr().cast()
    }

    #[inline]
    fn set(&mut self, offset: usize, bits: u64) {
        write(&mut self.memory.frame, offset, Size::Bits64, bits);
    }

    fn get(&self, offset: usize) -> u64 {
        read(&self.memory.frame, offset, Size::Bits64)
    }

    /// The address and the length that a scratch array has now.
    fn scratch(&mut self, reached: &Reached) -> (usize, usize) {
        let tiles = &mut self.memory.scratch[reached.array.index()];
        let len = (tiles.len() * TILE) >> reached.spacing.shift();
        (tiles.as_mut_ptr().expose_provenance(), len.min(SCRATCH_LIMIT as usize))
    }

    #[inline]
    fn describe(&mut self, array: Array, address: usize, len: usize) {
        let [of_address, of_len] = frame::descriptor(array);
        self.set(of_address, address as u64);
        self.set(of_len, len as u64);
    }

    pub fn serve(&mut self, exit: Exit) -> ControlFlow<Outcome> {
        let Layout { slot, is_alone, .. } = self.layout;
        let mut lanes = 0..self.layout.lanes();
        let first = self.get(frame::FIRST) as usize;
        let shared_trap = |site| ControlFlow::Break(Err(Trap { site, member: is_alone.then_some(first) }));
        match exit {
            Exit::Done => return ControlFlow::Break(Ok(())),
            Exit::Trap(site) => return shared_trap(site),
            Exit::TrapInLanes(site) => {
                let lane = lanes.find(|lane| read(&self.memory.frame, ARGUMENTS[0] + lane * slot.bytes(), slot) == 0);
                return ControlFlow::Break(Err(Trap { site, member: lane.map(|lane| first + lane) }));
            }
            Exit::Reserve(array, site) => {
                let len = self.get(ARGUMENTS[0]);
                if len > SCRATCH_LIMIT {
                    return shared_trap(site);
                }
                let reached = &self.arrays[self.arrays.partition_point(|reached| reached.array < array)];
                let bytes = len as usize * reached.spacing.element;
                self.memory.scratch[array.index()].resize(bytes.div_ceil(TILE), Tile::default());
                let (address, len) = self.scratch(reached);
                self.describe(array, address, len);
            }
            Exit::Maths { function, ty, is_shared } => {
                let frame = &mut self.memory.frame;
                for lane in lanes.take_while(|lane| *lane == 0 || !is_shared) {
                    let places = ARGUMENTS.map(|row| row + lane * slot.bytes());
                    let [x, y] = places.map(|place| Scalar { ty, bits: read(frame, place, Size::of(ty)) });
                    write(frame, places[0], Size::of(ty), function.eval(x, y).bits);
                }
            }
        }
        ControlFlow::Continue(())
    }
}
