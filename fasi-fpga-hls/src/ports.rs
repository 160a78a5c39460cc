//! The words that go into the kernel and come out: the register map.

use crate::design::Problem;
use fasi_lang::ir::{Scalar, Type};
use hls_templates::{Block, Element, Field};

/// Set in a fault whose site is a `Vec` that has outgrown its room.
pub const OUTGROWN: u32 = 1 << 31;
/// The kernel's control registers come first.
const FIRST_ADDRESS: usize = 0x40;

/// A field of either block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    Fingerprint,
    Seed,
    FirstIteration,
    LastIteration,
    Trials,
    Budget,
    Stall,
    StepCap,
    Horizon,
    Target,
    Centred,
    Settings,
    Low,
    High,
    StartLow,
    StartHigh,
    Centre,
    Data(usize),
    Iteration,
    LastImproved,
    Fault,
    Value,
    Position,
    FirstMember,
    Count,
    Points,
    FaultPoint,
    Values,
}

impl Port {
    fn name(self) -> String {
        if let Port::Data(column) = self {
            return format!("data_{column}");
        }
        let words = format!("{self:?}")
            .chars()
            .map(|c| if c.is_uppercase() { format!("_{c}") } else { c.into() })
            .collect::<String>();
        words[1..].to_lowercase()
    }

    fn meaning(self) -> &'static str {
        match self {
            Port::Fingerprint => "Stands for the kernel's source. The kernel does nothing unless it is given its own.",
            Port::Seed => "The seed.",
            Port::FirstIteration => "0 starts a search. To go on with one, give the iteration after the last.",
            Port::LastIteration => "The iteration to stop after.",
            Port::Trials => {
                "How often a member moves and is evaluated in an iteration: 1, or the steps of SOMA's path."
            }
            Port::Budget => "The most evaluations. All ones for no limit.",
            Port::Stall => "Stop after this many iterations without a better value. All ones for never.",
            Port::StepCap => "The most steps of an open-ended loop in one evaluation.",
            Port::Horizon => "The iterations over which the algorithm's schedule runs.",
            Port::Target => "Stop at this value or below. NaN for none.",
            Port::Centred => "1 to start one member at the centre, else 0.",
            Port::Settings => {
                "QPSO: beta_start, beta_end. PSO: inertia, cognitive, social. Your own: its settings, in their order."
            }
            Port::Low => "The lower bounds.",
            Port::High => "The upper bounds.",
            Port::StartLow => {
                "The lower corner of where the swarm starts. Keep it within the bounds; usually it is low."
            }
            Port::StartHigh => {
                "The upper corner of where the swarm starts. Keep it within the bounds; usually it is high."
            }
            Port::Centre => "The start point.",
            Port::Data(_) => {
                "The objective's data parameters, in their order: a column for a number or a list, and for each field of a struct."
            }
            Port::Iteration => "The iteration.",
            Port::LastImproved => "The last iteration that improved the value.",
            Port::Fault => {
                "0, unless the objective failed; the position is then where, and `fasi eval` at it names the line. Bit 31 means that a Vec outgrew vec_capacity, and bit 30 that your own algorithm failed."
            }
            Port::Value => "The best value.",
            Port::Position => "The best position.",
            Port::FirstMember => "The member whose random stream the first point gets.",
            Port::Count => "How many points there are.",
            Port::Points => "The points, one after another.",
            Port::FaultPoint => "Which point failed.",
            Port::Values => {
                "The outputs of one point after another: its value, or its objectives, and then any constraints."
            }
        }
    }
}

/// Fields that lie one after another.
#[derive(Clone)]
pub struct Layout(Vec<(Port, Type, usize)>);

#[derive(Clone)]
pub struct Ports {
    pub arguments: Layout,
    pub results: Layout,
}

impl Ports {
    pub fn of(&Problem { real, dims, outputs, population, ref columns, algorithm }: &Problem) -> Ports {
        use Port::*;
        let all =
            |ports: &[Port], ty: Type, count: usize| ports.iter().map(|port| (*port, ty, count)).collect::<Vec<_>>();
        let data = columns.iter().enumerate().map(|(column, (ty, len))| (Data(column), *ty, *len)).collect();
        let (arguments, results) = match algorithm {
            Some(needs) => (
                vec![
                    all(
                        &[Fingerprint, Seed, FirstIteration, LastIteration, Trials, Budget, Stall, StepCap],
                        Type::U64,
                        1,
                    ),
                    all(&[Horizon, Target, Centred], real, 1),
                    all(&[Settings], real, needs.settings),
                    all(&[Low, High, StartLow, StartHigh, Centre], real, dims),
                    data,
                ],
                [
                    all(&[Fingerprint, Iteration, LastImproved], Type::U64, 1),
                    all(&[Fault], Type::U32, 1),
                    vec![(Value, real, 1), (Position, real, dims)],
                ],
            ),
            None => (
                vec![
                    all(&[Fingerprint, Seed, Iteration, StepCap], Type::U64, 1),
                    all(&[FirstMember, Count], Type::U32, 1),
                    all(&[Points], real, population * dims),
                    data,
                ],
                [
                    all(&[Fingerprint], Type::U64, 1),
                    all(&[Fault, FaultPoint], Type::U32, 1),
                    all(&[Values], real, population * outputs),
                ],
            ),
        };
        Ports { arguments: Layout(arguments.concat()), results: Layout(results.concat()) }
    }

    /// The arguments and the results, placed in the control port's addresses as Vitis aligns memories.
    pub fn blocks(&self) -> (Block, Block) {
        let span = |layout: &Layout| (4 * layout.words()).next_power_of_two();
        let arguments = FIRST_ADDRESS.next_multiple_of(span(&self.arguments));
        let results = (arguments + span(&self.arguments)).next_multiple_of(span(&self.results));
        (self.arguments.block(arguments), self.results.block(results))
    }
}

impl Layout {
    /// Each field, with the word that it begins at.
    fn placed(&self) -> impl Iterator<Item = (usize, (Port, Type, usize))> {
        self.0
            .iter()
            .scan(0, |next, field| Some((std::mem::replace(next, *next + field.2 * field.1.bytes() / 4), *field)))
    }

    pub fn words(&self) -> usize {
        self.0.iter().map(|(_, ty, count)| count * ty.bytes() / 4).sum()
    }

    fn find(&self, wanted: Port) -> (usize, Type, usize) {
        let (word, (_, ty, count)) =
            self.placed().find(|(_, field)| field.0 == wanted).expect("this kernel has the port");
        (word, ty, count)
    }

    /// Fills the start of a field.
    pub fn write<S: Into<Scalar>>(&self, words: &mut [u32], port: Port, elements: impl IntoIterator<Item = S>) {
        let (first, ty, count) = self.find(port);
        for (place, element) in words[first..].chunks_mut(ty.bytes() / 4).take(count).zip(elements) {
            let bits = element.into().bits;
            place.copy_from_slice(&[bits as u32, (bits >> 32) as u32][..place.len()]);
        }
    }

    /// The bits of a field's elements.
    pub fn read<'a>(&self, words: &'a [u32], port: Port) -> impl Iterator<Item = u64> + use<'a> {
        let (first, ty, count) = self.find(port);
        let join = |halves: &[u32]| halves.iter().rev().fold(0, |bits, half| bits << 32 | u64::from(*half));
        words[first..].chunks(ty.bytes() / 4).take(count).map(join)
    }

    pub fn read_one(&self, words: &[u32], port: Port) -> u64 {
        self.read(words, port).next().expect("the field has an element")
    }

    fn block(&self, address: usize) -> Block {
        let field = |(word, (port, ty, count)): (usize, (Port, Type, usize))| {
            let element = match ty {
                Type::Bool | Type::U32 => Element::U32,
                Type::I32 => Element::I32,
                Type::U64 => Element::U64,
                Type::I64 => Element::I64,
                Type::F32 => Element::F32,
                Type::F64 => Element::F64,
            };
            Field { name: port.name(), element, count, word, meaning: port.meaning().to_owned() }
        };
        Block { fields: self.placed().map(field).collect(), words: self.words(), address }
    }
}
