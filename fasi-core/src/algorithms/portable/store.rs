//! The host's memory for a descent. On a device, each list is a part of one buffer instead.

use super::{Shelf, Stow};

/// A list whose length never changes.
pub type Numbers = Vec<f64>;

/// Hands out lists of zeros.
#[derive(Default)]
pub struct Store {
    /// Their total length.
    pub taken: usize,
}

impl Store {
    pub fn take(&mut self, len: usize) -> Numbers {
        self.taken += len;
        vec![0.0; len]
    }
}

struct Packer<'a>(&'a mut Vec<f64>);

impl Shelf for Packer<'_> {
    fn number(&mut self, number: &mut f64) {
        self.0.push(*number);
    }

    fn numbers(&mut self, numbers: &mut Numbers) {
        self.0.extend_from_slice(numbers);
    }
}

struct Unpacker<'a>(&'a [f64]);

impl Shelf for Unpacker<'_> {
    fn number(&mut self, number: &mut f64) {
        *number = self.0[0];
        self.0 = &self.0[1..];
    }

    fn numbers(&mut self, numbers: &mut Numbers) {
        let (own, rest) = self.0.split_at(numbers.len());
        numbers.copy_from_slice(own);
        self.0 = rest;
    }
}

/// Appends the words that a device holds for something.
pub fn pack(item: &mut impl Stow, words: &mut Vec<f64>) {
    item.stow(&mut Packer(words));
}

/// Undoes [`pack`], into something of the same size. Gives the words that are left.
pub fn unpack<'w>(item: &mut impl Stow, words: &'w [f64]) -> &'w [f64] {
    let mut unpacker = Unpacker(words);
    item.stow(&mut unpacker);
    unpacker.0
}
