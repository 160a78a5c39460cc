//! Inlines the stages around an objective, for platforms that run a swarm as one kernel.

use super::{Unrolling, reduce};
use crate::ir::builder::{Builder, absorb, prepend, rewrite, rewrite_block};
use crate::ir::{
    Array, ArrayInfo, CompareOp, Expr, Fault, Home, Kernel, Scalar, Site, SiteInfo, Stmt, Type, Value, Var,
};
use std::collections::BTreeSet;

/// A stage that maps each coordinate of the candidate before the objective reads it.
pub struct Decoding<'a> {
    /// It maps member buffer 0 to buffer 1, element by element. Its data is two bounds and a `u32` kind for each.
    pub stage: &'a Kernel,
    /// The kind of each coordinate. These become constants, so a kind that none has costs nothing.
    pub kinds: &'a [u32],
    /// The fused kernel takes the lower bounds from this data column, and the upper bounds from the next.
    pub bounds_column: usize,
    /// Whether the stage also takes two more numbers for each coordinate, and then a whole table. Their columns follow the bounds.
    pub has_lists: bool,
}

/// A stage that makes one number of the objective's outputs.
pub struct Ranking<'a> {
    /// It reads the outputs from member buffer 0, and writes the number to buffer 1.
    pub stage: &'a Kernel,
    /// How many outputs the objective has.
    pub outputs: usize,
    /// The one element of each of its data columns. These become constants.
    pub data: &'a [Scalar],
}

/// One kernel that decodes, evaluates and ranks. The objective's sites keep their numbers, and the stages must have no checks.
pub fn fuse(objective: &Kernel, decoding: Option<Decoding<'_>>, ranking: Option<Ranking<'_>>) -> Kernel {
    let mut kernel = objective.clone();
    if let Some(decoding) = decoding {
        decode_each_load(&mut kernel, &decoding);
    }
    if let Some(ranking) = ranking {
        rank_outputs(&mut kernel, &ranking);
    }
    kernel.verify_after("`fuse`");
    reduce(&mut kernel, Unrolling::LANES);
    kernel
}

/// Decoding where a coordinate is read needs no array for the decoded candidate, which would be dear on a GPU or an FPGA.
fn decode_each_load(kernel: &mut Kernel, decoding: &Decoding<'_>) {
    let Some(candidate) = member_buffer(kernel, 0) else { return };
    let real = kernel[candidate].ty;
    let bounds = [0, 1].map(|side| new_array(kernel, real, Home::Data(decoding.bounds_column + side)));
    let table = new_array(kernel, Type::U32, Home::Table(decoding.kinds.iter().map(|kind| u64::from(*kind)).collect()));
    let lists = decoding
        .has_lists
        .then(|| [2, 3, 4].map(|place| new_array(kernel, real, Home::Data(decoding.bounds_column + place))));
    let distinct_kinds: BTreeSet<u32> = decoding.kinds.iter().copied().collect();
    rewrite(kernel, |builder, stmt| {
        let Stmt::Let(value, load @ Expr::Load(array, index)) = stmt else { return builder.out.push(stmt) };
        if builder.kernel[array].home != Home::Member(0) {
            return builder.out.push(stmt);
        }
        let coordinate = builder.define(real, load);
        let [low, high] = bounds.map(|side| Argument::Element(builder.define(real, Expr::Load(side, index))));
        let own_kind = builder.define(Type::U32, Expr::Load(table, index));
        let list = lists.map(|[first, last, values]| {
            let [first, last] =
                [first, last].map(|end| Argument::Element(builder.define(real, Expr::Load(end, index))));
            [first, last, Argument::Column(values)]
        });
        let mut decoded = None;
        for kind in &distinct_kinds {
            let kind = builder.constant(*kind);
            let data: Vec<_> =
                [low, high, Argument::Element(kind)].into_iter().chain(list.into_iter().flatten()).collect();
            let as_this_kind = call(builder, decoding.stage, real, Argument::Element(coordinate), &data);
            let is_this_kind = builder.test(CompareOp::Eq, own_kind, kind);
            decoded = Some(decoded.map_or(as_this_kind, |other| builder.select(is_this_kind, as_this_kind, other)));
        }
        builder.alias(value, decoded.unwrap_or(coordinate));
    });
}

fn rank_outputs(kernel: &mut Kernel, ranking: &Ranking<'_>) {
    // An objective that always fails writes nothing.
    let Some(outputs) = member_buffer(kernel, 1) else { return };
    let real = kernel[outputs].ty;
    kernel[outputs].home = Home::Scratch;
    let result = new_array(kernel, real, Home::Member(1));
    let site = Site(kernel.sites.len() as u32);
    kernel.sites.push(SiteInfo { file: None, line: 0, column: 0, fault: Fault::ScratchLimit });
    prepend(kernel, |builder| {
        let len = builder.constant(ranking.outputs as u64);
        builder.out.push(Stmt::Reserve { array: outputs, len, site });
    });
    let mut body = std::mem::take(&mut kernel.body);
    let builder = &mut Builder { kernel, out: &mut body };
    let data: Vec<_> = ranking.data.iter().map(|number| Argument::Element(builder.constant(*number))).collect();
    let value = call(builder, ranking.stage, real, Argument::Array(outputs, ranking.outputs), &data);
    let index = builder.constant(0u64);
    body.push(Stmt::Store { array: result, index, value, mask: None });
    kernel.body = body;
}

/// What an inlined stage sees as one of its arrays.
#[derive(Clone, Copy)]
enum Argument {
    /// An array with this one element.
    Element(Value),
    /// One of the caller's arrays, with its length.
    Array(Array, usize),
    /// One of the caller's data columns.
    Column(Array),
    /// An array with one element, which is written.
    Result(Var),
}

/// Inlines a stage, and gives the one number that it writes to member buffer 1.
fn call(builder: &mut Builder<'_>, stage: &Kernel, real: Type, input: Argument, data: &[Argument]) -> Value {
    let first_var = builder.kernel.vars.len() as u32;
    let first_array = builder.kernel.arrays.len();
    let mut body = absorb(builder.kernel, stage);
    let result = builder.kernel.new_var(real);
    // The call may be in a loop, and a kernel's variables start as zero.
    for var in (first_var..=result.0).map(Var) {
        let zero = builder.constant(Scalar::zero(builder.kernel[var]));
        builder.out.push(Stmt::Set(var, zero));
    }
    let argument_of = |info: &mut ArrayInfo| {
        let argument = match info.home {
            Home::Member(0) => input,
            Home::Member(_) => Argument::Result(result),
            Home::Data(column) => data[column],
            Home::Table(_) | Home::Scratch => return None,
        };
        // Nothing will name this array any more, and it must not pass for one of the caller's.
        info.home = Home::Table(Vec::new());
        Some(argument)
    };
    let arguments: Vec<_> = builder.kernel.arrays[first_array..].iter_mut().map(argument_of).collect();
    rewrite_block(builder.kernel, &mut body, |builder, mut stmt| {
        let argument = stmt.array_mut().and_then(|array| arguments[array.index() - first_array]);
        match (stmt, argument) {
            (Stmt::Let(value, Expr::Len(_)), Some(Argument::Column(array))) => {
                builder.out.push(Stmt::Let(value, Expr::Len(array)));
            }
            (Stmt::Let(value, Expr::Len(_)), Some(argument)) => {
                let len = builder.constant(if let Argument::Array(_, len) = argument { len as u64 } else { 1 });
                builder.alias(value, len);
            }
            (Stmt::Let(value, Expr::Load(..)), Some(Argument::Element(element))) => builder.alias(value, element),
            (Stmt::Let(value, Expr::Load(_, index)), Some(Argument::Array(array, _) | Argument::Column(array))) => {
                builder.out.push(Stmt::Let(value, Expr::Load(array, index)));
            }
            (Stmt::Store { value, .. }, Some(Argument::Result(var))) => builder.out.push(Stmt::Set(var, value)),
            (stmt, _) => builder.out.push(stmt),
        }
    });
    builder.out.extend(body);
    builder.define(real, Expr::Get(result))
}

fn member_buffer(kernel: &Kernel, buffer: usize) -> Option<Array> {
    kernel.arrays.iter().position(|info| info.home == Home::Member(buffer)).map(|position| Array(position as u32))
}

fn new_array(kernel: &mut Kernel, ty: Type, home: Home) -> Array {
    kernel.arrays.push(ArrayInfo { ty, home });
    Array(kernel.arrays.len() as u32 - 1)
}
