//! The variables of a shared, local, constant or parameter space.
//!
//! Their bytes are packed, but their addresses lie far apart, so that running off one does not land in the next.

/// An address is its variable's number, from 1, above so many bits of offset.
const OFFSET_BITS: u32 = 20;

/// A range of addresses, and where its bytes are stored.
#[derive(Clone, Copy)]
pub struct Region {
    pub address: u64,
    pub bytes: usize,
    pub stored_at: usize,
}

#[derive(Clone, Default)]
pub struct Layout {
    regions: Vec<Region>,
    /// Where the next variable goes. Setting it back reuses the storage of those that went out of scope.
    pub top: usize,
    bytes: usize,
    /// The variable whose size each launch gives.
    dynamic: Option<usize>,
}

impl Layout {
    pub fn add(&mut self, bytes: usize, align: usize) -> Region {
        let stored_at = self.top.next_multiple_of(align);
        self.top = stored_at + bytes;
        self.bytes = self.bytes.max(self.top);
        self.push(bytes, stored_at)
    }

    /// The address of dynamic shared memory, which all unsized arrays share.
    pub fn dynamic_address(&mut self) -> u64 {
        let index = *self.dynamic.get_or_insert(self.regions.len());
        if index == self.regions.len() {
            self.push(0, 0);
        }
        self.regions[index].address
    }

    fn push(&mut self, bytes: usize, stored_at: usize) -> Region {
        let address = ((self.regions.len() as u64 + 1) << OFFSET_BITS) + stored_at as u64;
        self.regions.push(Region { address, bytes, stored_at });
        Region { address, bytes, stored_at }
    }

    pub fn with_dynamic_bytes(&self, bytes: usize) -> Self {
        let mut layout = self.clone();
        if let Some(index) = self.dynamic {
            layout.regions[index] = Region { bytes, stored_at: self.padded_bytes(), ..self.regions[index] };
            layout.bytes = self.padded_bytes() + bytes;
        }
        layout
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The size, rounded up so that whatever follows is aligned for the widest access.
    pub fn padded_bytes(&self) -> usize {
        self.bytes.next_multiple_of(32)
    }

    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// The only variable that could hold `address`.
    pub fn near(&self, address: u64) -> Option<Region> {
        self.regions.get(((address >> OFFSET_BITS) as usize).wrapping_sub(1)).copied()
    }
}
