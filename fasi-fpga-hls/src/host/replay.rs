//! What a kernel must give, worked out a member at a time by the reference interpreter.

use super::{BuiltDesign, Engine};
use crate::design::{Problem, RING, tree};
use crate::lane::{Flushing, flush};
use crate::observer::{LoopSteps, Observer};
use crate::ports::{OUTGROWN, Port};
use fasi_core::Error;
use fasi_core::platform::IN_MOVE;
use fasi_lang::ir::{BinaryOp, Kernel, Scalar, Site, Type};
use fasi_lang::random::TRIAL_SHIFT;
use fasi_lang::stage::{PerMember, Shared};
use fasi_lang::{Column, Inputs, interpret_with};
use std::cell::RefCell;
use std::sync::Arc;

const POSITION: usize = PerMember::Position as usize;
const BEST: usize = PerMember::Best as usize;

pub struct Replay {
    built: Arc<BuiltDesign>,
    members: Vec<Member>,
    leader: Vec<u64>,
    mean: Vec<u64>,
    runners_up: Vec<u64>,
    leader_value: f64,
    last_improved: u64,
    evaluations: u64,
    steps: RefCell<LoopSteps>,
}

struct Member {
    /// The member buffers of a stage.
    rows: [Vec<u64>; PerMember::ALL.len()],
    /// Every `f32` is exactly an `f64`.
    best_value: f64,
}

fn is_better(a: f64, b: f64) -> bool {
    a < b || (b.is_nan() && !a.is_nan())
}

fn widened(ty: Type, bits: u64) -> f64 {
    f64::from_bits(Scalar { ty, bits }.cast(Type::F64).bits)
}

fn column(ty: Type, words: impl IntoIterator<Item = u64>) -> Column {
    let mut column = Column::new(ty);
    words.into_iter().for_each(|bits| column.push(flush(Scalar { ty, bits })));
    column
}

impl Engine for Replay {
    fn call(&mut self, arguments: &[u32], results: &mut [u32]) -> Result<(), Error> {
        let built = self.built.clone();
        let BuiltDesign { design, source, ports } = &*built;
        ports.results.write(results, Port::Fingerprint, [source.fingerprint]);
        if ports.arguments.read_one(arguments, Port::Fingerprint) == source.fingerprint {
            let columns = design.problem.columns.iter().enumerate();
            let data: Vec<_> = columns
                .map(|(position, (ty, _))| column(*ty, ports.arguments.read(arguments, Port::Data(position))))
                .collect();
            if design.problem.algorithm.is_some() {
                self.search(arguments, &data, results)
            } else {
                self.evaluate(arguments, &data, results)
            }
        }
        Ok(())
    }
}

impl Replay {
    pub fn new(built: Arc<BuiltDesign>) -> Self {
        let (members, leader, mean, runners_up, steps) = Default::default();
        Replay {
            built,
            members,
            leader,
            mean,
            runners_up,
            steps,
            leader_value: f64::NAN,
            last_improved: 0,
            evaluations: 0,
        }
    }

    /// The lengths of the objective's loops in a call with these arguments.
    pub fn loop_steps(built: &Arc<BuiltDesign>, arguments: &[u32]) -> Result<LoopSteps, Error> {
        let mut replay = Replay::new(built.clone());
        replay.call(arguments, &mut vec![0; built.ports.results.words()])?;
        Ok(replay.steps.into_inner())
    }

    fn real(&self) -> Type {
        self.built.design.problem.real
    }

    /// As the kernel writes it, with one kind of NaN.
    fn narrowed(&self, number: f64) -> Scalar {
        let nan = if self.real() == Type::F32 { 0x7fc0_0000 } else { 0x7ff8 << 48 };
        if number.is_nan() { Scalar { ty: self.real(), bits: nan } } else { Scalar::from(number).cast(self.real()) }
    }

    fn outputs_at(&self, position: &[u64], inputs: Inputs, data: &[Column]) -> Result<Vec<f64>, Site> {
        let mut rows = [position.to_vec(), vec![0; self.built.design.problem.outputs]];
        let observer = Observer::new(&self.built.design);
        let outcome = interpret_with(&observer, self.built.design.meaning().map_particle, inputs, &mut rows, data);
        observer.outgrown.get().map_or(outcome, |site| Err(Site(site.0 | OUTGROWN)))?;
        self.steps.borrow_mut().include(observer);
        Ok(rows[1].iter().map(|bits| widened(self.real(), *bits)).collect())
    }

    fn evaluate(&self, arguments: &[u32], data: &[Column], results: &mut [u32]) {
        let ports = &self.built.ports;
        let Problem { dims, outputs, population, .. } = self.built.design.problem;
        let one = |port| ports.arguments.read_one(arguments, port);
        let points: Vec<u64> = ports
            .arguments
            .read(arguments, Port::Points)
            .map(|bits| flush(Scalar { ty: self.real(), bits }).bits)
            .collect();
        let mut values = vec![0.0; population * outputs];
        let mut fault = (0, 0);
        for (point, position) in (0..one(Port::Count) as u32).zip(points.chunks(dims)) {
            let member = point.wrapping_add(one(Port::FirstMember) as u32);
            match self.outputs_at(
                position,
                Inputs { seed: one(Port::Seed), iteration: one(Port::Iteration), step_cap: one(Port::StepCap), member },
                data,
            ) {
                Ok(found) => values[point as usize * outputs..][..outputs].copy_from_slice(&found),
                Err(site) => {
                    fault = (site.0 + 1, point);
                    break;
                }
            }
        }
        ports.results.write(results, Port::Fault, [fault.0]);
        ports.results.write(results, Port::FaultPoint, [fault.1]);
        ports.results.write(results, Port::Values, values.into_iter().map(|value| self.narrowed(value)));
    }

    fn search(&mut self, arguments: &[u32], data: &[Column], results: &mut [u32]) {
        let built = self.built.clone();
        let BuiltDesign { design, ports, .. } = &*built;
        let real = self.real();
        let one = |port| ports.arguments.read_one(arguments, port);
        let vector = |port| column(real, ports.arguments.read(arguments, port));
        let inputs = |iteration, member: usize| Inputs {
            seed: one(Port::Seed),
            iteration,
            step_cap: one(Port::StepCap),
            member: member as u32,
        };
        let mut iteration = one(Port::FirstIteration);
        if let (0, Some(scatter)) = (iteration, &design.scatter) {
            let shared = Shared::ALL.map(|array| match array {
                Shared::Low => vector(Port::StartLow),
                Shared::High => vector(Port::StartHigh),
                Shared::Leader => vector(Port::Centre),
                Shared::Settings => vector(Port::Centred),
                _ => Column::new(real),
            });
            self.scatter(&scatter.meaning, |member| inputs(0, member), &shared);
        }
        let budget = one(Port::Budget);
        let target = widened(real, vector(Port::Target).get(0).bits);
        let fault = 'search: loop {
            let share = BinaryOp::Div.eval(Scalar::from(iteration).cast(real), vector(Port::Horizon).get(0));
            let progress = self.narrowed(widened(real, share.bits).min(1.0)).bits;
            let shared = Shared::ALL.map(|array| match array {
                Shared::Low => vector(Port::Low),
                Shared::High => vector(Port::High),
                Shared::Leader => column(real, self.leader.iter().copied()),
                Shared::Mean => column(real, self.mean.iter().copied()),
                Shared::Settings => vector(Port::Settings),
                Shared::Progress => column(real, [progress]),
                // The planner refuses a move that reads it.
                Shared::Everyone => Column::new(real),
                Shared::Population => [design.problem.population as u64].into_iter().collect(),
                Shared::RunnersUp => column(real, self.runners_up.iter().copied()),
            });
            for trial in 0..if iteration == 0 { 1 } else { one(Port::Trials) } {
                let count = (budget - self.evaluations).min(self.members.len() as u64);
                self.evaluations += count;
                for member in 0..count as usize {
                    let stage =
                        design.meaning().map_dimension.filter(|_| iteration > 0).map(|stage| (stage, &shared[..]));
                    if let Err(site) =
                        self.try_member(member, stage, inputs(iteration | trial << TRIAL_SHIFT, member), data)
                    {
                        self.leader.clone_from(&self.members[member].rows[POSITION]);
                        break 'search site.0 + 1;
                    }
                }
            }
            self.reduce(iteration);
            let is_spent = iteration >= one(Port::LastIteration) || self.evaluations >= budget;
            if is_spent || self.leader_value <= target || iteration - self.last_improved >= one(Port::Stall) {
                break 0;
            }
            iteration += 1;
        };
        ports.results.write(results, Port::Iteration, [iteration]);
        ports.results.write(results, Port::LastImproved, [self.last_improved]);
        ports.results.write(results, Port::Fault, [fault]);
        ports.results.write(results, Port::Value, [self.narrowed(self.leader_value)]);
        ports.results.write(results, Port::Position, self.leader.iter().map(|bits| Scalar { ty: real, bits: *bits }));
    }

    fn scatter(&mut self, stage: &Kernel, inputs: impl Fn(usize) -> Inputs, shared: &[Column]) {
        let Problem { dims, population, .. } = self.built.design.problem;
        let scattered = |member| {
            let mut rows = PerMember::ALL.map(|_| vec![0; dims]);
            interpret_with(&Flushing, stage, inputs(member), &mut rows, shared).expect("the scatter has no checks");
            Member { rows, best_value: f64::NAN }
        };
        *self = Replay { members: (0..population).map(scattered).collect(), ..Replay::new(self.built.clone()) };
    }

    fn try_member(
        &mut self,
        member: usize,
        stage: Option<(&Kernel, &[Column])>,
        inputs: Inputs,
        data: &[Column],
    ) -> Result<(), Site> {
        if let Some((stage, shared)) = stage {
            interpret_with(&Flushing, stage, inputs, &mut self.members[member].rows, shared)
                .map_err(|site| Site(site.0 | IN_MOVE))?;
        }
        let value = self.outputs_at(&self.members[member].rows[POSITION], inputs, data)?[0];
        let Member { rows, best_value } = &mut self.members[member];
        if value < *best_value || best_value.is_nan() {
            *best_value = value;
            rows[BEST] = rows[POSITION].clone();
        }
        Ok(())
    }

    fn reduce(&mut self, iteration: u64) {
        let leader = self
            .members
            .iter()
            .reduce(|so_far, next| if is_better(next.best_value, so_far.best_value) { next } else { so_far });
        let Member { rows, best_value } = leader.expect("a swarm has members");
        if is_better(*best_value, self.leader_value) {
            self.last_improved = iteration;
        }
        self.leader_value = *best_value;
        self.leader = rows[BEST].clone();
        let mut ranked: Vec<&Member> = self.members.iter().collect();
        ranked.sort_by(|a, b| is_better(b.best_value, a.best_value).cmp(&is_better(a.best_value, b.best_value)));
        let count = self.built.design.problem.algorithm.map_or(0, |needs| needs.runners_up);
        self.runners_up = ranked[1..=count].iter().flat_map(|member| member.rows[BEST].iter().copied()).collect();
        self.mean = (0..self.leader.len()).map(|dim| self.mean_of(dim).bits).collect();
    }

    /// A tree adds each group, the groups go round the ring, and a tree adds its slots.
    fn mean_of(&self, dim: usize) -> Scalar {
        let ty = self.real();
        let lanes = self.built.design.lanes;
        let add = |a, b| flush(BinaryOp::Add.eval(a, b));
        let mut ring = vec![Scalar::zero(ty); RING];
        for group in 0..self.built.design.groups() {
            let term = |lane| Scalar {
                ty,
                bits: self.members.get(group * lanes + lane).map_or(0, |member: &Member| member.rows[BEST][dim]),
            };
            ring[group % RING] = add(ring[group % RING], tree((0..lanes).map(term).collect(), add));
        }
        flush(BinaryOp::Div.eval(tree(ring, add), Scalar::from(self.members.len() as u64).cast(ty)))
    }
}
