//! Gives every objective the same eight arrays, whatever data and scratch space it has.
//!
//! They are member buffers, in this order:
//!
//! | buffer | holds |
//! | --- | --- |
//! | candidate, value | as before |
//! | extents | a start and a length for each of [`Packed::extents`] |
//! | narrow data, wide data | the data columns of 32 and of 64 bits, one after another |
//! | narrow scratch, wide scratch | the same for scratch arrays that are large, or grow |
//! | wanted | the length that a scratch array asked for, if its extent was too short |
//!
//! The four pools each begin with a zero, which is what a load past the end of an extent reads.

use crate::Column;
use crate::ir::builder::{Builder, prepend, rewrite};
use crate::ir::{
    Array, ArrayInfo, BinaryOp, CompareOp, Expr, Home, Kernel, SCRATCH_LIMIT, Scalar, Site, Stmt, Type, Value, walk,
};
use crate::passes::{Unrolling, reduce};
use std::collections::{BTreeMap, HashMap};

/// The elements that an objective's scratch arrays may have between them in a thread's own memory.
const PRIVATE_ELEMENTS: u64 = 512;
/// The same where a member has several threads, whose terms can read only what is in the pools.
const PRIVATE_ELEMENTS_IF_SPREAD: u64 = 16;
/// The same for its tables, of which OpenCL promises room for only 64 KiB.
const CONSTANT_ELEMENTS: u64 = 4096;
/// The capacity that an array of unknown size begins with.
const FIRST_CAPACITY: u64 = 32;

/// An objective over pools.
pub struct Packed {
    /// The code. Its first sites are the objective's own.
    pub kernel: Kernel,
    /// What each pair of numbers in the extents buffer places.
    pub extents: Vec<Extent>,
}

/// An array that lies in a pool.
pub enum Extent {
    /// The objective's n-th data column.
    Data(usize),
    /// A large table.
    Table(Column),
    /// A scratch array.
    Scratch {
        /// The type of its elements.
        ty: Type,
        /// The length to try first.
        capacity: u64,
        /// Where the kernel fails if the extent is too short.
        outgrown: Site,
    },
}

/// Where an array has gone.
#[derive(Clone, Copy)]
struct Place {
    pool: Array,
    start: Value,
    len: Value,
    outgrown: Option<Site>,
}

impl Packed {
    /// The number of member buffers.
    pub const BUFFERS: usize = 8;

    /// The most elements in a pool.
    pub const LONGEST_POOL: u64 = (1 << 31) - 1;
    /// The most elements in one column of data.
    pub const LONGEST_COLUMN: u64 = (1 << 30) - 1;

    /// Those that are the same for every member of a run: the extents and the data.
    pub const COMMON_BUFFERS: [usize; 3] = [2, 3, 4];

    /// Packs an objective, for any number of variables or for just this many, and for one thread to a member or several.
    pub fn new(objective: &Kernel, dims: Option<usize>, is_spread: bool) -> Packed {
        let mut kernel = objective.clone();
        if let Some(dims) = dims {
            fix_dims(&mut kernel, dims as u64);
        }
        let pooled = choose(&mut kernel, if is_spread { PRIVATE_ELEMENTS_IF_SPREAD } else { PRIVATE_ELEMENTS });
        let types = [Type::U64, Type::U32, Type::U64, Type::U32, Type::U64, Type::U32];
        let [extents, narrow_data, wide_data, narrow_scratch, wide_scratch, wanted] = std::array::from_fn(|position| {
            kernel.arrays.push(ArrayInfo { ty: types[position], home: Home::Member(2 + position) });
            Array(kernel.arrays.len() as u32 - 1)
        });
        let places: HashMap<Array, Place> = prepend(&mut kernel, |builder| {
            let place = |((array, extent), position): ((&Array, &Extent), u64)| {
                let ends = [(2 * position, Packed::LONGEST_POOL), (2 * position + 1, Packed::LONGEST_COLUMN)];
                let [start, len] = ends.map(|(index, most)| {
                    let [index, most] = [index, most].map(|number| builder.constant(number));
                    let number = builder.load(extents, index);
                    // It changes nothing, but shows that an index fits 32 bits.
                    builder.op(BinaryOp::And, number, most)
                });
                let (pools, outgrown) = match extent {
                    Extent::Scratch { outgrown, .. } => ([narrow_scratch, wide_scratch], Some(*outgrown)),
                    _ => ([narrow_data, wide_data], None),
                };
                // Each has a name of its own for its pool, which tells later passes that no two overlap.
                let pool = pools[usize::from(builder.kernel[*array].ty.is_wide())];
                builder.kernel.arrays.push(builder.kernel[pool].clone());
                (*array, Place { pool: Array(builder.kernel.arrays.len() as u32 - 1), start, len, outgrown })
            };
            pooled.iter().zip(0..).map(place).collect()
        });
        rewrite(&mut kernel, |builder, mut stmt| match stmt.array_mut().and_then(|array| places.get(array)) {
            Some(place) => place.redirect(builder, stmt, wanted),
            None => builder.out.push(stmt),
        });
        kernel.verify_after("packing");
        reduce(&mut kernel, Unrolling::NONE);
        Packed { kernel, extents: pooled.into_values().collect() }
    }
}

fn fix_dims(kernel: &mut Kernel, dims: u64) {
    rewrite(kernel, |builder, stmt| match stmt {
        Stmt::Let(value, Expr::Len(array)) if builder.kernel[array].home == Home::Member(0) => {
            let dims = builder.constant(dims);
            builder.alias(value, dims);
        }
        _ => builder.out.push(stmt),
    });
    kernel.verify_after("`fix_dims`");
    reduce(kernel, Unrolling::NONE);
}

/// The arrays that go to the pools. The smallest stay, while there is room.
fn choose(kernel: &mut Kernel, private_elements: u64) -> BTreeMap<Array, Extent> {
    let mut pooled = BTreeMap::new();
    let mut tables = BTreeMap::new();
    // The largest constant reservation, whether there are others, and the site of one.
    let mut scratch: BTreeMap<Array, (u64, bool, Site)> = BTreeMap::new();
    walk(&kernel.body, &mut |stmt| match *stmt {
        Stmt::Reserve { array, len, site } => {
            let (largest, grows, _) = scratch.entry(array).or_insert((0, false, site));
            match kernel[len].constant.filter(|len| *len <= SCRATCH_LIMIT) {
                Some(len) => *largest = len.max(*largest),
                None => *grows = true,
            }
        }
        Stmt::Let(_, Expr::Load(array, _) | Expr::Len(array)) => match &kernel[array].home {
            Home::Data(column) => drop(pooled.insert(array, Extent::Data(*column))),
            Home::Table(bits) => drop(tables.insert(array, bits)),
            _ => {}
        },
        _ => {}
    });
    for array in beyond(tables.iter().map(|(array, bits)| (bits.len() as u64, *array)), CONSTANT_ELEMENTS) {
        let mut column = Column::new(kernel[array].ty);
        tables[&array].iter().for_each(|bits| column.push(Scalar { ty: kernel[array].ty, bits: *bits }));
        pooled.insert(array, Extent::Table(column));
    }
    let sizes = scratch.iter().map(|(array, (largest, grows, _))| (if *grows { u64::MAX } else { *largest }, *array));
    for array in beyond(sizes, private_elements) {
        let (largest, _, site) = scratch[&array];
        kernel.sites.push(kernel[site].clone());
        let capacity = largest.max(FIRST_CAPACITY);
        let outgrown = Site(kernel.sites.len() as u32 - 1);
        pooled.insert(array, Extent::Scratch { ty: kernel[array].ty, capacity, outgrown });
    }
    pooled
}

/// The arrays that are left once the smallest have filled some room.
fn beyond(sizes: impl Iterator<Item = (u64, Array)>, room: u64) -> Vec<Array> {
    let mut sizes: Vec<_> = sizes.collect();
    let mut taken: u64 = 0;
    sizes.sort();
    sizes.retain(|(size, _)| {
        taken = taken.saturating_add(*size);
        taken > room
    });
    sizes.into_iter().map(|(_, array)| array).collect()
}

impl Place {
    fn redirect(self, builder: &mut Builder<'_>, stmt: Stmt, wanted: Array) {
        let word = builder.kernel[self.pool].ty;
        let zero = builder.constant(0u64);
        match stmt {
            Stmt::Let(value, Expr::Load(_, index)) => {
                let (is_inside, index) = self.locate(builder, index);
                let index = builder.select(is_inside, index, zero);
                let bits = builder.define(word, Expr::Load(self.pool, index));
                builder.out.push(Stmt::Let(value, Expr::Bitcast(bits)));
            }
            Stmt::Let(value, _) => builder.alias(value, self.len),
            Stmt::Store { index, value, .. } => {
                let (is_inside, index) = self.locate(builder, index);
                let value = builder.define(word, Expr::Bitcast(value));
                builder.when(is_inside, Stmt::Store { array: self.pool, index, value, mask: None });
            }
            Stmt::Reserve { len, site, .. } => {
                let limit = builder.constant(SCRATCH_LIMIT);
                let never = builder.constant(false);
                let [is_allowed, fits] = [limit, self.len].map(|most| builder.test(CompareOp::Le, len, most));
                let value = builder.define(Type::U32, Expr::Cast(len));
                let otherwise = vec![
                    Stmt::Check { holds: is_allowed, site },
                    Stmt::Store { array: wanted, index: zero, value, mask: None },
                    Stmt::Check { holds: never, site: self.outgrown.unwrap_or(site) },
                ];
                builder.out.push(Stmt::If { condition: fits, then: Vec::new(), otherwise });
            }
            _ => unreachable!("no other statement names an array"),
        }
    }

    fn locate(self, builder: &mut Builder<'_>, index: Value) -> (Value, Value) {
        (builder.test(CompareOp::Lt, index, self.len), builder.op(BinaryOp::Add, self.start, index))
    }
}
