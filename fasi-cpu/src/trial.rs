//! A swarm's move, its objective and the keeping of the best, as one piece of machine code.

use crate::at_run_time::statements_to_compile;
use crate::code_cache::{SharedCode, shared_code};
use crate::kernel_runner::Target;
use crate::shared_inputs::SharedInputs;
use crate::tiles::member_row;
use fasi_core::platform::{Body, BoundKernel, Program, Ranking, Rows, Run, Scratch, Shared, Stage, Transform, Trap};
use fasi_core::{Error, Real};
use fasi_jit::{Call, Compiled};
use fasi_lang::ir::{Home, Site};
use fasi_lang::passes::Trial;
use fasi_lang::stage::PerMember;
use fasi_lang::{Column, Inputs};
use std::sync::Arc;

/// With more variables, a member's rows leave the cache between the stages whether those are fused or not.
const MOST_DIMS: usize = 1 << 16;
/// Beside a longer objective the move takes no time, and a short search would not pay for compiling it.
const MOST_STATEMENTS: u64 = 10_000;

/// The member buffers of a trial: those of the move, and the rank of each member's best.
pub type Buffers<'a, T> = [Rows<'a, T>; PerMember::ALL.len() + 1];

pub struct FusedTrial<T: Real> {
    target: Target,
    stage: Stage<T>,
    settings: Vec<u64>,
    widths: [usize; PerMember::ALL.len()],
    shared_lengths: [usize; Shared::ALL.len()],
    /// The objective, any decoding stage and the ranking of the run in hand.
    adopted: Option<(Program<T>, Option<Program<T>>, Ranking)>,
    rank_data: Vec<Column>,
    code: Option<Arc<SharedCode>>,
}

fn compiled(code: &SharedCode) -> Option<&Compiled> {
    code.compiled.get()?.as_ref()
}

impl<T: Real> FusedTrial<T> {
    pub fn new(
        target: Target,
        stage: &Stage<T>,
        settings: &[T],
        widths: [usize; PerMember::ALL.len()],
        shared: &SharedInputs,
    ) -> Self {
        FusedTrial {
            target,
            stage: stage.clone(),
            settings: settings.iter().map(|setting| setting.to_word()).collect(),
            widths,
            shared_lengths: shared.columns.each_ref().map(Column::len),
            adopted: None,
            rank_data: Vec::new(),
            code: None,
        }
    }

    /// Whether the run in hand has such code.
    pub fn is_ready(&self) -> bool {
        self.code.is_some()
    }

    /// Gets ready for a run whose calls have these numbers of members. If it has the kernels of the last, there is nothing to do.
    pub fn adopt(
        &mut self,
        objective: &Body<'_, T>,
        transform: Transform<'_, T>,
        mut counts: impl Iterator<Item = usize>,
    ) {
        let Body::Kernel(bound) = objective else {
            (self.adopted, self.code) = (None, None);
            return;
        };
        let decode = transform.decoder.map(|decoder| decoder.program());
        if let Some((last, last_decode, ranking)) = &self.adopted
            && last.is(&bound.program)
            && *ranking == transform.ranking
            && last_decode.as_ref().map_or(decode.is_none(), |last| decode.as_ref().is_some_and(|next| last.is(next)))
        {
            return;
        }
        self.rank_data = transform.ranking.columns::<T>();
        let is_prepared =
            |code: &Arc<SharedCode>| compiled(code).is_some_and(|code| counts.all(|count| code.prepare(count)));
        self.code = self.compile(bound, decode.clone(), transform.ranking).filter(is_prepared);
        self.adopted = Some((bound.program.clone(), decode, transform.ranking));
    }

    fn compile(&self, bound: &BoundKernel<T>, decode: Option<Program<T>>, ranking: Ranking) -> Option<Arc<SharedCode>> {
        let dims = self.widths[PerMember::Position as usize];
        let outputs = bound.outputs.count();
        let is_large = dims.max(outputs) > MOST_DIMS || statements_to_compile(bound.program.kernel()) > MOST_STATEMENTS;
        if !self.target.may_compile() || is_large {
            return None;
        }
        let programs = [Some(self.stage.program.clone()), decode, Some(bound.program.clone()), ranking.program()];
        let sizes = self.widths.iter().chain(&self.shared_lengths).chain([&outputs]);
        let numbers = sizes.map(|size| *size as u64).chain(self.settings.iter().copied()).collect();
        let code = shared_code(self.target.isa, &programs, numbers);
        code.compiled.get_or_init(|| {
            let length = |home: &Home| match *home {
                Home::Member(buffer) => Some(self.widths.get(buffer).copied().unwrap_or(1)),
                Home::Data(column) => match Trial::source_of_column(column) {
                    (0, column) => Some(self.shared_lengths[column]),
                    _ => None,
                },
                _ => None,
            };
            let [_, decode, _, rank] = programs.each_ref().map(|program| program.as_ref().map(Program::kernel));
            let (movement, objective) = (self.stage.program.kernel(), bound.program.kernel());
            let trial =
                Trial { real: T::TYPE, dims, movement, settings: &self.settings, decode, objective, outputs, rank };
            Compiled::new(trial.fuse(length), self.target.isa, length)
        });
        Some(code)
    }

    /// `None` means that it has done nothing, and the stages must run one by one.
    #[inline]
    pub fn run(
        &self,
        run: &Run<'_, T>,
        shared: &SharedInputs,
        members: &mut Buffers<'_, T>,
        (inputs, count): (Inputs, usize),
        scratch: &mut Scratch,
    ) -> Option<Result<(), Error>> {
        let (Some(code), Body::Kernel(bound)) = (self.code.as_deref().and_then(compiled), run.objective) else {
            return None;
        };
        let decoding = run.transform.decoder.map_or(&[][..], |decoder| decoder.columns());
        let columns: [&[Column]; 4] = [&shared.columns, decoding, &bound.data, &self.rank_data];
        let data = &|column| {
            let (source, column) = Trial::source_of_column(column);
            &columns[source][column]
        };
        let outcome = code.run(&mut Call { inputs, count, members, data }, scratch)?;
        Some(outcome.map_err(|trap| self.failure(trap, bound, run.transform, &members[PerMember::Position as usize])))
    }

    #[cold]
    fn failure(
        &self,
        trap: Trap,
        bound: &BoundKernel<T>,
        transform: Transform<'_, T>,
        positions: &Rows<'_, T>,
    ) -> Error {
        if let Some(site) = trap.site.0.checked_sub(bound.program.kernel().sites.len() as u32) {
            return self.stage.failure(&self.stage.program.kernel()[Site(site)]);
        }
        let position = trap.member.map(|member| Vec::from_iter(member_row(positions.tiles, positions.width, member)));
        bound.failure(trap, position.map(|position| transform.variables(&position)).as_deref())
    }
}
