//! Makes one kernel of a swarm's whole trial: it moves a member, evaluates it, and keeps the position if that is better.

use super::Unrolling;
use super::specialise::{fix_lengths, optimise_again};
use crate::ir::builder::{Builder, absorb};
use crate::ir::{
    Array, ArrayInfo, BinaryOp, CompareOp, Fault, Home, Kernel, Site, SiteInfo, Stmt, Type, Value, walk_mut,
};
use crate::stage::{PerMember, Shared};

/// The kernels of a trial, and what is known of them.
///
/// The member buffers of the result are those of [`PerMember`], and then the rank of each member's best.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    /// The search's float type.
    pub real: Type,
    /// The number of variables.
    pub dims: usize,
    /// The algorithm's move.
    pub movement: &'a Kernel,
    /// The bits of its settings, which become constants.
    pub settings: &'a [u64],
    /// The stage that makes the user's variables of a position, if they differ.
    pub decode: Option<&'a Kernel>,
    /// The objective.
    pub objective: &'a Kernel,
    /// How many outputs it has.
    pub outputs: usize,
    /// The stage that makes a rank of those, unless the one output is the rank.
    pub rank: Option<&'a Kernel>,
}

/// The kernels take turns in the numbers of the data columns, so that none needs to know how many another has.
const KERNELS: usize = 4;

/// An array that stands for a member buffer of one of the kernels, with its length.
type Buffer = (Array, usize);

impl Trial<'_> {
    /// Whose a data column of the result is, and its number there. The move is 0, decoding 1, the objective 2 and ranking 3.
    pub fn source_of_column(column: usize) -> (usize, usize) {
        (column % KERNELS, column / KERNELS)
    }

    /// The objective's sites keep their numbers in the result, and the move's follow them.
    ///
    /// `length` may give the length of any member buffer or data column of the result.
    pub fn fuse(self, length: impl Fn(&Home) -> Option<usize>) -> Kernel {
        let mut kernel = Kernel::default();
        let mut member_buffer = |buffer: usize| {
            let home = Home::Member(buffer);
            let len = length(&home).expect("the widths of a swarm are known");
            kernel.arrays.push(ArrayInfo { ty: self.real, home });
            (Array(kernel.arrays.len() as u32 - 1), len)
        };
        let members = PerMember::ALL.map(|buffer| member_buffer(buffer as usize));
        let (best_rank, _) = member_buffer(PerMember::ALL.len());
        let position = members[PerMember::Position as usize];
        let lengths = [self.dims, self.outputs, 1];
        let scratch @ [decoded, outputs, ranks] = lengths.map(|len| (kernel.new_scratch(self.real), len));
        let variables = if self.decode.is_some() { decoded } else { position };
        let (ranks, _) = if self.rank.is_some() { ranks } else { outputs };

        let evaluation = link(&mut kernel, self.objective, 2, &[variables, outputs], &length);
        let movement = link(&mut kernel, self.movement, 0, &members, &length);
        let decoding = self.decode.map(|stage| link(&mut kernel, stage, 1, &[position, decoded], &length));
        let ranking = self.rank.map(|stage| link(&mut kernel, stage, 3, &[outputs, (ranks, 1)], &length));
        let settings = Home::Data(Shared::Settings as usize * KERNELS);
        for array in kernel.arrays.iter_mut().filter(|array| array.home == settings) {
            array.home = Home::Table(self.settings.to_vec());
        }

        let site = Site(kernel.sites.len() as u32);
        kernel.sites.push(SiteInfo { file: None, line: 0, column: 0, fault: Fault::ScratchLimit });
        let mut body = Vec::new();
        let builder = &mut Builder { kernel: &mut kernel, out: &mut body };
        for (array, len) in scratch {
            let len = builder.constant(len as u64);
            builder.out.push(Stmt::Reserve { array, len, site });
        }
        builder.out.extend([Some(movement), decoding, Some(evaluation), ranking].into_iter().flatten().flatten());
        keep(builder, [position.0, ranks], [members[PerMember::Best as usize].0, best_rank], self.dims, site);
        kernel.body = body;
        optimise_again(&mut kernel, Unrolling::TRIAL);
        kernel
    }
}

/// Takes in one of the kernels, with these arrays for its member buffers, and gives its body.
fn link(
    kernel: &mut Kernel,
    part: &Kernel,
    turn: usize,
    buffers: &[Buffer],
    length: &impl Fn(&Home) -> Option<usize>,
) -> Vec<Stmt> {
    let mut part = part.clone();
    for array in &mut part.arrays {
        if let Home::Data(column) = &mut array.home {
            *column = *column * KERNELS + turn;
        }
    }
    fix_lengths(
        &mut part,
        |home| if let Home::Member(buffer) = home { Some(buffers[*buffer].1) } else { length(home) },
    );
    let first_array = kernel.arrays.len();
    let mut body = absorb(kernel, &part);
    walk_mut(&mut body, &mut |block| {
        for array in block.iter_mut().filter_map(Stmt::array_mut) {
            if let Home::Member(buffer) = kernel[*array].home {
                *array = buffers[buffer].0;
            }
        }
    });
    // Nothing names its own buffers any more, and they must not pass for the caller's.
    for array in kernel.arrays[first_array..].iter_mut().filter(|array| matches!(array.home, Home::Member(_))) {
        array.home = Home::Table(Vec::new());
    }
    body
}

/// Copies a position and its rank over the best, if the rank is lower. A member that has seen only NaN keeps anything.
fn keep(
    builder: &mut Builder<'_>,
    [position, rank]: [Array; 2],
    [best, best_rank]: [Array; 2],
    dims: usize,
    site: Site,
) {
    let store = |array: Array, index: Value, value: Value| Stmt::Store { array, index, value, mask: None };
    let [first, count] = [0, dims as u64].map(|number| builder.constant(number));
    let [new, old] = [rank, best_rank].map(|array| builder.load(array, first));
    let is_lower = builder.test(CompareOp::Lt, new, old);
    let has_no_best = builder.test(CompareOp::Ne, old, old);
    let condition = builder.op(BinaryOp::Or, is_lower, has_no_best);
    let counter = builder.kernel.new_value(Type::U64);
    let body = builder.block(|builder| {
        let coordinate = builder.load(position, counter);
        builder.out.push(store(best, counter, coordinate));
    });
    let then = vec![store(best_rank, first, new), Stmt::For { counter, count, body, site }];
    builder.out.push(Stmt::If { condition, then, otherwise: Vec::new() });
}
