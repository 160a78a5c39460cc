//! Predicts a design's area and time. It follows the templates in `hls-templates`, loop by loop.

use super::hardware::HardwareCount;
use super::operators::{Kind, bits, delay, memory};
use crate::board::Area;
use crate::design::{Code, Design, Form, Problem, RING};
use crate::lane::{Folded, Role, Step, Straight};
use crate::observer::LoopSteps;
use crate::ports::Ports;
use fasi_lang::ir::{Stmt, Type};

/// What is assumed of a loop whose length is not fixed and has not been seen.
pub const ASSUMED_STEPS: u64 = 16;
/// The control port and the state machines: our estimate.
const CONTROL: Area = Area::new(2500, 3000, 0, 0);
/// A card's port to its memory: our estimate.
const MEMORY_PORT: Area = Area::new(1500, 1500, 0, 4);
/// To enter and leave a pipelined loop.
const LOOP_CLOCKS: f64 = 3.0;

#[derive(Default)]
pub struct Estimate {
    pub hardware: HardwareCount,
    /// The stages of the deepest pipeline.
    pub depth: f64,
    /// The clocks between groups, on average if the design is folded.
    pub interval: f64,
    /// The clocks for every member to move and be evaluated once.
    pub trial: f64,
    /// The clocks from an iteration's last trial to the next iteration.
    pub reduction: f64,
    /// The clocks to read the arguments and scatter the swarm.
    pub start: f64,
    pub assumes_steps: bool,
    pub has_sampled_steps: bool,
}

struct Estimator<'a> {
    design: &'a Design,
    seen: &'a LoopSteps,
    period_ns: f64,
    /// The code that runs once for a whole pass. It takes its operators in turn.
    shared: HardwareCount,
    estimate: Estimate,
}

impl Estimate {
    pub fn of(design: &Design, seen: &LoopSteps) -> Estimate {
        let period_ns = 1000.0 / design.settings.clock_mhz;
        let mut estimator =
            Estimator { design, seen, period_ns, shared: HardwareCount::default(), estimate: Estimate::default() };
        estimator.memories();
        if let Some(scatter) = &design.scatter {
            let tiles = design.groups() / design.slots() * design.lanes;
            estimator.estimate.start += tiles as f64 * estimator.folded(scatter, 1, 1);
            estimator.estimate.depth = 0.0;
        }
        match &design.form {
            Form::Pipelined(code) => estimator.pipeline(code),
            Form::Folded { code, sharing, .. } => estimator.tiles(code, *sharing),
        }
        let Estimator { shared, mut estimate, .. } = estimator;
        estimate.hardware.include(&shared.shared_by(u64::MAX), 1);
        estimate
    }
}

impl Estimator<'_> {
    fn stages(&self, kind: Kind) -> f64 {
        kind.on(self.design.problem.real).cost(self.period_ns).stages
    }

    fn count(&mut self, kind: Kind, count: usize) {
        self.estimate.hardware.count(kind.on(self.design.problem.real), count as u64);
    }

    fn store(&mut self, copies: usize, depth: u64, ty: Type) {
        self.estimate.hardware.rest += memory(depth, ty) * copies as u64;
    }

    fn memories(&mut self) {
        let Problem { real, dims, outputs, ref columns, algorithm, .. } = self.design.problem;
        let lanes = self.design.lanes;
        let groups = self.design.groups() as u64;
        let ports = Ports::of(&self.design.problem);
        let rows = algorithm.map_or(1, |needs| 2 + usize::from(needs.has_state));
        // The rows of coordinates and the values are banked alike.
        for (arrays, width) in [(rows, dims), (1, outputs)] {
            match self.design.form {
                Form::Pipelined(_) => self.store(arrays * lanes * width, groups, real),
                Form::Folded { .. } => self.store(arrays * lanes, groups * width as u64, real),
            }
        }
        // The bounds, the start, the leader and the mean.
        self.store(algorithm.map_or(0, |_| 7), dims as u64, real);
        columns.iter().for_each(|(ty, len)| self.store(1, *len as u64, *ty));
        self.estimate.hardware.rest += CONTROL;
        if self.design.settings.board.is_card() {
            self.estimate.hardware.rest += MEMORY_PORT;
        } else {
            [&ports.arguments, &ports.results]
                .into_iter()
                .for_each(|layout| self.store(1, layout.words() as u64, Type::U32));
        }
        self.estimate.start = (ports.arguments.words() + ports.results.words()) as f64;
    }

    /// `combine_group` and the circular buffers, for this many sums at once. Gives their stages.
    fn reducer(&mut self, sums: usize) -> f64 {
        let real = self.design.problem.real;
        let lanes = self.design.lanes;
        self.count(Kind::FloatCompare, 2 * lanes);
        self.count(Kind::Add, 3 * lanes);
        self.count(Kind::Logic, 4 * lanes);
        self.count(Kind::FloatAdd, sums * lanes);
        self.store(sums + 2, RING as u64, real);
        let levels = f64::from(lanes.next_power_of_two().ilog2() + 1);
        let step = if sums > 0 { self.stages(Kind::FloatAdd) } else { 2.0 };
        self.stages(Kind::FloatCompare) + levels * step + 3.0
    }

    /// `reduce_tree` for one sum, and its division.
    fn fold_clocks(&self) -> f64 {
        (RING / 2) as f64 + f64::from(RING.ilog2()) * self.stages(Kind::FloatAdd) + self.stages(Kind::FloatDivide)
    }

    /// Copying the leader and judging it, with the operators for that and for the mean.
    fn conclude(&mut self, has_mean: bool) -> f64 {
        self.count(Kind::FloatAdd, if has_mean { 2 } else { 0 });
        self.count(Kind::FloatDivide, 1 + usize::from(has_mean));
        self.count(Kind::Convert, 1);
        // Each runner-up takes a pass of its own over the values.
        let runners_up = self.design.problem.algorithm.map_or(0, |needs| needs.runners_up);
        let dims = self.design.problem.dims;
        self.count(Kind::Add, 5 * runners_up.min(1) * self.design.lanes);
        (runners_up * (3 * RING + self.design.groups() + dims)) as f64
            + (RING + self.design.problem.dims) as f64
            + self.stages(Kind::Convert)
            + self.stages(Kind::FloatDivide)
            + 4.0 * LOOP_CLOCKS
    }

    fn pipeline(&mut self, code: &Code<Straight>) {
        let Problem { real, dims, algorithm, .. } = self.design.problem.clone();
        let lanes = self.design.lanes;
        let mut before = 0.0;
        let mut depth = self.stages(Kind::Read);
        for lane in code.each() {
            let is_shared = |stmt: &&Stmt| matches!(stmt, Stmt::Let(value, _) if !lane.varying.value(*value));
            let each = HardwareCount::of(
                &lane.kernel,
                lane.kernel.body.iter().filter(|stmt| !is_shared(stmt)),
                self.period_ns,
            );
            let once = HardwareCount::of(&lane.kernel, lane.kernel.body.iter().filter(is_shared), self.period_ns);
            self.estimate.hardware.include(&each, lanes as u64);
            self.shared.include(&once, 1);
            lane.shared()
                .into_iter()
                .for_each(|value| self.shared.rest += Area::new(0, bits(lane.kernel[value].ty), 0, 0));
            for (array, uses) in lane.lookups() {
                let len = lane.lengths.of(&lane.kernel, array).unwrap_or(0);
                self.store(uses * lanes, len, lane.kernel[array].ty);
                self.estimate.start += len as f64;
            }
            before += once.clocks_in_turn();
            depth += each.depth;
        }
        if let Some(needs) = algorithm {
            // The old best and the new position wait for the value, which chooses between them.
            self.estimate.hardware.rest += (delay(real, depth) + delay(real, depth / 2.0)) * (lanes * dims) as u64;
            self.count(Kind::Logic, 2 * lanes * dims);
            depth += self.reducer(if needs.has_mean { dims } else { 0 });
            let folding = if needs.has_mean { self.fold_clocks() + ((dims - 1) * RING / 2) as f64 } else { 0.0 };
            self.estimate.reduction = folding + self.conclude(needs.has_mean);
            before += RING as f64 + LOOP_CLOCKS;
        }
        self.estimate.depth = depth;
        self.estimate.interval = 1.0;
        self.estimate.trial = before + self.design.groups() as f64 + depth + LOOP_CLOCKS;
    }

    fn tiles(&mut self, code: &Code<Folded>, sharing: u64) {
        let Problem { real, dims, outputs, algorithm, .. } = self.design.problem;
        let lanes = self.design.lanes;
        let groups = self.design.groups() as f64;
        let slots = self.design.slots() as f64;
        let mut tile: f64 = code.each().map(|lane| self.folded(lane, lanes, sharing)).sum();
        self.store(2 * lanes, slots as u64 * outputs as u64, real);
        tile += outputs as f64 * (slots + 2.0 * LOOP_CLOCKS);
        if let Some(needs) = algorithm {
            tile += dims as f64 * (slots + 2.0 * LOOP_CLOCKS);
            let pass = RING as f64 + groups + self.reducer(needs.has_mean.into()) + 2.0 * LOOP_CLOCKS;
            let sums = if needs.has_mean { dims as f64 * (pass + self.fold_clocks()) } else { 0.0 };
            self.estimate.reduction = pass + sums + self.conclude(needs.has_mean);
        }
        self.estimate.interval = tile / slots;
        self.estimate.trial = tile * groups / slots;
    }

    /// Counts the code's hardware, and gives its clocks for one tile.
    fn folded(&mut self, code: &Folded, lanes: usize, sharing: u64) -> f64 {
        let kernel = &code.kernel;
        let slots = self.design.slots() as u64;
        code.saved.iter().for_each(|value| self.store(lanes, slots, kernel[*value].ty));
        code.varying_vars().into_keys().for_each(|var| self.store(lanes, slots, kernel[var]));
        for (array, capacity) in &code.capacities {
            let (copies, slots) = if code.varying.array(*array) { (lanes, slots) } else { (1, 1) };
            self.store(copies, capacity.saturating_mul(slots), kernel[*array].ty);
        }
        code.tables().into_iter().for_each(|array| self.store(1, code.len_of(array), kernel[array].ty));
        self.steps(code, &code.steps, lanes, sharing)
    }

    fn repeats(&mut self, code: &Folded, stmt: &Stmt) -> f64 {
        let (fixed, site) = match *stmt {
            Stmt::For { count, site, .. } => {
                (code.kernel[count].constant.filter(|count| *count <= u32::MAX.into()), site)
            }
            Stmt::Loop { site, .. } => (None, site),
            _ => return 1.0,
        };
        if let Some(count) = fixed {
            return count as f64;
        }
        let seen = self.seen.of(site).filter(|_| code.lengths.role == Role::Objective);
        self.estimate.has_sampled_steps |= seen.is_some();
        self.estimate.assumes_steps |= seen.is_none();
        seen.unwrap_or(ASSUMED_STEPS as f64)
    }

    fn steps(&mut self, code: &Folded, steps: &[Step], lanes: usize, sharing: u64) -> f64 {
        let mut clocks = 0.0;
        for step in steps {
            clocks += match step {
                Step::Pass(pass) => {
                    let each = HardwareCount::of(&code.kernel, &pass.0, self.period_ns);
                    let mut all = HardwareCount::default();
                    let interval = code.interval(pass, lanes, sharing);
                    let depth = each.depth + self.stages(Kind::Read) + 1.0;
                    all.include(&each, lanes as u64);
                    self.estimate.hardware.include(&all.shared_by(interval), 1);
                    self.estimate.depth = self.estimate.depth.max(depth);
                    (self.design.slots() as u64 * interval) as f64 + depth + LOOP_CLOCKS
                }
                Step::Shared(stmt, blocks) => {
                    let own = HardwareCount::of(&code.kernel, [stmt], self.period_ns);
                    self.shared.include(&own, 1);
                    // Where the code branches, the longer arm is assumed.
                    let inside =
                        blocks.iter().map(|block| self.steps(code, block, lanes, sharing) + 1.0).fold(0.0, f64::max);
                    own.depth + inside * self.repeats(code, stmt)
                }
            };
        }
        clocks
    }
}
