//! The interpreter's varying registers. They hold bits, and each operation knows their type.

use fasi_core::simd::{Element, Mask, Simd, Tile, U32, Vector};
use std::cell::Cell;

/// The most tiles that one instruction runs over.
pub const TILES: usize = 8;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Register {
    pub number: u32,
    /// It is in the file of 64-bit lanes.
    pub wide: bool,
    /// Anded with a tile's number. It is 0 for a splat, which needs only one tile.
    pub tile_mask: u8,
}

impl Register {
    #[inline(always)]
    pub fn tile(self, tile: usize) -> usize {
        tile & usize::from(self.tile_mask) & (TILES - 1)
    }
}

/// The registers and scratch arrays of one lane width.
#[derive(Default)]
pub struct File<W> {
    pub registers: Vec<[Tile<W>; TILES]>,
    /// By the array's number: all rows of the first tile, then those of the next.
    pub arrays: Vec<[Vec<Tile<W>>; TILES]>,
}

#[derive(Default)]
pub struct Registers {
    pub narrow: File<u32>,
    pub wide: File<u64>,
    /// How many tiles are in use.
    pub tiles: usize,
}

/// `u32` or `u64`.
pub trait Word: Element<Bits = Self> {
    fn file(registers: &mut Registers) -> &mut File<Self>;
    fn shared_file(files: Shared<'_>) -> SharedFile<'_, Self>;
}

impl Word for u32 {
    #[inline(always)]
    fn file(registers: &mut Registers) -> &mut File<u32> {
        &mut registers.narrow
    }

    #[inline(always)]
    fn shared_file(files: Shared<'_>) -> SharedFile<'_, u32> {
        files.narrow
    }
}

impl Word for u64 {
    #[inline(always)]
    fn file(registers: &mut Registers) -> &mut File<u64> {
        &mut registers.wide
    }

    #[inline(always)]
    fn shared_file(files: Shared<'_>) -> SharedFile<'_, u64> {
        files.wide
    }
}

/// Lanes that a register can hold.
pub trait Held<S: Simd>: Copy {
    type Word: Word;
    fn from_tile(simd: S, tile: &Tile<Self::Word>) -> Self;
    fn into_tile(self) -> Tile<Self::Word>;
}

impl<S: Simd> Held<S> for Mask<S> {
    type Word = u32;

    #[inline(always)]
    fn from_tile(simd: S, tile: &Tile<u32>) -> Self {
        Mask::from_bits(U32::load(simd, tile))
    }

    #[inline(always)]
    fn into_tile(self) -> Tile<u32> {
        self.to_bits().to_tile()
    }
}

macro_rules! held {
    ($($lanes:ident $word:ident),*) => {$(
        impl<S: Simd> Held<S> for fasi_core::simd::$lanes<S> {
            type Word = $word;

            #[inline(always)]
            fn from_tile(simd: S, tile: &Tile<$word>) -> Self {
                Self::from_bits(Vector::load(simd, tile))
            }

            #[inline(always)]
            fn into_tile(self) -> Tile<$word> {
                self.to_bits().to_tile()
            }
        }
    )*};
}

held!(F32 u32, I32 u32, U32 u32, F64 u64, I64 u64, U64 u64);

type SharedFile<'a, W> = &'a [Cell<[Tile<W>; TILES]>];

/// Both files as cells, so that an operation can look its registers up once though they may coincide.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    narrow: SharedFile<'a, u32>,
    wide: SharedFile<'a, u64>,
    /// How many tiles are in use.
    pub count: usize,
}

/// One register of [`Shared`].
#[derive(Clone, Copy)]
pub struct Tiles<'a, W>(&'a [Cell<Tile<W>>], Register);

impl<'a> Shared<'a> {
    #[inline(always)]
    pub fn tiles<W: Word>(self, register: Register) -> Tiles<'a, W> {
        let whole: &Cell<[Tile<W>]> = &W::shared_file(self)[register.number as usize];
        Tiles(whole.as_slice_of_cells(), register)
    }
}

impl<'a, W: Word> Tiles<'a, W> {
    /// The first `count` tiles, or the one of a splat.
    pub fn in_use(self, count: usize) -> &'a [Cell<Tile<W>>] {
        &self.0[..=self.1.tile(count - 1)]
    }

    #[inline(always)]
    pub fn get(self, tile: usize) -> Tile<W> {
        self.0[self.1.tile(tile)].get()
    }

    #[inline(always)]
    pub fn set(self, tile: usize, value: Tile<W>) {
        self.0[tile].set(value);
    }
}

/// The bound lets the compiler unroll the loop and drop its index checks.
#[inline(always)]
pub fn for_each_tile(count: usize, mut step: impl FnMut(usize)) {
    for tile in 0..TILES {
        if tile == count {
            return;
        }
        step(tile);
    }
}

impl Registers {
    #[inline(always)]
    pub fn shared(&mut self) -> Shared<'_> {
        let narrow = Cell::from_mut(&mut self.narrow.registers[..]).as_slice_of_cells();
        Shared { narrow, wide: Cell::from_mut(&mut self.wide.registers[..]).as_slice_of_cells(), count: self.tiles }
    }

    #[inline(always)]
    pub fn tile<W: Word>(&mut self, register: Register, tile: usize) -> &mut Tile<W> {
        &mut W::file(self).registers[register.number as usize][register.tile(tile)]
    }
}
