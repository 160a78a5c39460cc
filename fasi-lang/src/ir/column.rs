//! The data that a kernel's members share.

use super::{Primitive, Scalar, Type};
use bytemuck::Pod;
use serde::{Deserialize, Serialize};

/// A flat array of numbers of one type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    ty: Type,
    len: usize,
    /// Packed elements, in words so that every type is aligned.
    words: Vec<u64>,
}

impl Column {
    /// Only decoding can make one that is not.
    pub(crate) fn is_sound(&self) -> bool {
        self.ty != Type::Bool && self.words.len() == if self.ty.is_wide() { self.len } else { self.len.div_ceil(2) }
    }

    /// An empty column of any type but `bool`.
    pub fn new(ty: Type) -> Column {
        Column { ty, len: 0, words: Vec::new() }
    }

    /// Empties the column and keeps its memory.
    pub fn reset(&mut self, ty: Type) {
        self.ty = ty;
        self.len = 0;
        self.words.clear();
    }

    /// The type of the elements.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Appends a number, converted as by `as`.
    #[inline]
    pub fn push(&mut self, value: impl Into<Scalar>) {
        let bits = value.into().cast(self.ty).bits;
        if self.ty.is_wide() {
            self.words.push(bits);
        } else {
            if self.len.is_multiple_of(2) {
                self.words.push(0);
            }
            bytemuck::cast_slice_mut(&mut self.words)[self.len] = bits as u32;
        }
        self.len += 1;
    }

    /// Ends a row of `len` items in a column of row ends, by appending the running total.
    pub fn end_row(&mut self, len: usize) {
        self.push(self.words.last().unwrap_or(&0) + len as u64);
    }

    /// An element, or zero past the end.
    #[inline]
    pub fn get(&self, index: u64) -> Scalar {
        let bits = match usize::try_from(index) {
            Ok(index) if index < self.len && self.ty.is_wide() => self.words[index],
            Ok(index) if index < self.len => bytemuck::cast_slice::<_, u32>(&self.words)[index].into(),
            _ => 0,
        };
        Scalar { ty: self.ty, bits }
    }

    /// The elements as they lie in memory.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len * self.ty.bytes()]
    }

    /// The elements. `T` must be the column's type.
    #[inline]
    pub fn as_slice<T: Primitive + Pod>(&self) -> &[T] {
        debug_assert_eq!(self.ty, T::TYPE);
        &bytemuck::cast_slice(&self.words)[..self.len]
    }

    /// The elements. `T` must be the column's type.
    #[inline]
    pub fn as_mut_slice<T: Primitive + Pod>(&mut self) -> &mut [T] {
        debug_assert_eq!(self.ty, T::TYPE);
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.len]
    }
}

impl<T: Primitive> FromIterator<T> for Column {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Column {
        let mut column = Column::new(T::TYPE);
        values.into_iter().for_each(|value| column.push(value));
        column
    }
}
