//! Memory, barriers and shuffles.

use super::registers::{Register, bits, immediate, typed};
use super::statements::Printer;
use fasi_lang::group::{Memory, Parameter, Space};
use fasi_lang::ir::{AtomicOp, Effect, Scalar, Type, Value};

/// A constant index below this goes into the instruction.
const LARGEST_DIRECT_INDEX: u64 = 1 << 20;

fn space(memory: &Memory) -> &'static str {
    match memory.space {
        Space::Global => "global",
        Space::Group(_) => "shared",
        Space::Private(_) => "local",
        Space::Constant(_) => "const",
    }
}

impl Printer<'_> {
    /// Declares the routine's own arrays, and puts the address of every memory in a register.
    pub fn locate_memories(&mut self) {
        let is_dynamic = super::dynamic_shared_bytes(self.program) > 0;
        let mut shared_bytes = 0;
        for (memory, _) in self.routine.used_memories() {
            let base = match memory.space {
                Space::Global => {
                    let generic = self.temporary(Type::U64, "ld.param.u64", format!("[{}]", memory.name));
                    self.temporary(Type::U64, "cvta.to.global.u64", generic)
                }
                Space::Group(_) if is_dynamic => {
                    let all = self.temporary(Type::U32, "mov.u32", super::DYNAMIC_SHARED);
                    self.temporary(Type::U32, "add.u32", format!("{all}, {shared_bytes}"))
                }
                Space::Group(len) => {
                    self.line(super::array(space(memory), memory, len));
                    self.temporary(Type::U32, "mov.u32", &memory.name)
                }
                Space::Private(len) => {
                    self.line(super::array(space(memory), memory, len));
                    self.temporary(Type::U64, "mov.u64", &memory.name)
                }
                Space::Constant(_) => self.temporary(Type::U64, "mov.u64", &memory.name),
            };
            shared_bytes += memory.group_bytes();
            self.bases.insert(&memory.name, base);
        }
    }

    pub fn effect(&mut self, effect: Effect, result: Option<Value>, operands: &[Value]) {
        match (effect, result, operands) {
            (Effect::Load { offset }, Some(result), &[memory, index, guard]) => {
                let place = self.place(memory, index, offset);
                let guard = self.guard(guard);
                let memory = self.routine.memory(memory);
                let ty = self.ty(result);
                let result = self.target(result);
                if !guard.is_empty() {
                    self.line(format!("mov.{} {result}, {}", typed(ty), immediate(Scalar::zero(ty))));
                }
                let cache = if self.is_read_only(memory) { ".nc" } else { "" };
                self.line(format!("{guard}ld.{}{cache}.{} {result}, {place}", space(memory), typed(ty)));
            }
            (Effect::Store { offset }, _, &[memory, index, guard, value]) => {
                let place = self.place(memory, index, offset);
                let guard = self.guard(guard);
                let source = self.register(value);
                self.line(format!(
                    "{guard}st.{}.{} {place}, {source}",
                    space(self.routine.memory(memory)),
                    typed(self.ty(value))
                ));
            }
            (Effect::Atomic(op), Some(result), &[memory, index, value]) => {
                let ty = self.ty(value);
                let place = self.place(memory, index, 0);
                let value = self.operand(value);
                let (name, ty) = match op {
                    AtomicOp::Add => ("add", typed(ty)),
                    AtomicOp::Min => ("min", typed(ty)),
                    AtomicOp::Max => ("max", typed(ty)),
                    AtomicOp::Swap => ("exch", bits(ty)),
                };
                let result = self.target(result);
                self.line(format!(
                    "atom.{}.{name}.{ty} {result}, {place}, {value}",
                    space(self.routine.memory(memory))
                ));
            }
            (Effect::Barrier, ..) => self.line("bar.sync 0"),
            (Effect::GridBarrier, _, &[memory]) => self.grid_barrier(memory),
            (Effect::Shuffle, Some(result), &[value, lane]) => self.shuffle(result, value, lane),
            (Effect::Begin(code), ..) => self.bare(format!("// {}", self.program.code[code as usize])),
            (Effect::End(code), ..) => self.bare(format!("// end of {}", self.program.code[code as usize])),
            _ => unreachable!("linking leaves no such {effect:?}"),
        }
    }

    /// One thread of each block counts it in, and waits for the count's top bit to flip. Together the blocks add just
    /// that bit, so the count needs no resetting. The fences carry what the block has stored, and will load, across.
    fn grid_barrier(&mut self, memory: Value) {
        let count = self.bases[self.routine.memory(memory).name.as_str()];
        let [wait, passed] = self.new_labels(["wait", "passed"]);
        self.line("bar.sync 0");
        let thread = self.temporary(Type::U32, "mov.u32", "%tid.x");
        let is_another = self.temporary(Type::Bool, "setp.ne.u32", format!("{thread}, 0"));
        self.line(format!("@{is_another} bra {passed}"));
        let [block, blocks] = ["%ctaid.x", "%nctaid.x"].map(|special| self.temporary(Type::U32, "mov.u32", special));
        let is_first = self.temporary(Type::Bool, "setp.eq.u32", format!("{block}, 0"));
        let rest = self.temporary(Type::U32, "sub.u32", format!("0x80000001, {blocks}"));
        let share = self.temporary(Type::U32, "selp.u32", format!("{rest}, 1, {is_first}"));
        self.line("membar.gl");
        let before = self.temporary(Type::U32, "atom.global.add.u32", format!("[{count}], {share}"));
        self.label(&wait);
        let now = self.temporary(Type::U32, "ld.volatile.global.u32", format!("[{count}]"));
        let change = self.temporary(Type::U32, "xor.b32", format!("{now}, {before}"));
        let is_waiting = self.temporary(Type::Bool, "setp.ge.s32", format!("{change}, 0"));
        self.line(format!("@{is_waiting} bra {wait}"));
        self.line("membar.gl");
        self.label(&passed);
        self.line("bar.sync 0");
    }

    fn is_read_only(&self, wanted: &Memory) -> bool {
        let is_it = |parameter: &Parameter| matches!(parameter, Parameter::Buffer { memory, is_written: false } if memory == wanted);
        self.program.parameters.iter().any(is_it)
    }

    /// What goes before an instruction that may be skipped.
    fn guard(&mut self, guard: Value) -> String {
        if self.routine.kernel[guard].constant == Some(1) {
            String::new()
        } else {
            format!("@{} ", self.register(guard))
        }
    }

    /// The address of an element, in its brackets.
    fn place(&mut self, memory: Value, index: Value, offset: u32) -> String {
        let Memory { name, ty, space } = self.routine.memory(memory);
        let base = self.bases[name.as_str()];
        let size = ty.bytes() as u64;
        let (address, elements) = match (self.routine.kernel[index].constant, self.addresses.get(&(name, index))) {
            (Some(index), _) if index < LARGEST_DIRECT_INDEX => (base, index + u64::from(offset)),
            // From a 64-bit address, `ptxas` would not fold the constants of an unrolled loop into offsets.
            (_, None) if matches!(space, Space::Group(_)) => {
                let low_half = self.narrow.get(&index).copied().unwrap_or_else(|| {
                    let wide = self.register(index);
                    self.temporary(Type::U32, "cvt.u32.u64", wide)
                });
                let address = self.temporary(Type::U32, "mad.lo.u32", format!("{low_half}, {size}, {base}"));
                self.addresses.insert((name, index), address);
                (address, offset.into())
            }
            (_, Some(known)) => (*known, offset.into()),
            _ => {
                let address = if let Some(&narrow) = self.narrow.get(&index) {
                    self.temporary(Type::U64, "mad.wide.u32", format!("{narrow}, {size}, {base}"))
                } else {
                    let element = self.register(index);
                    let bytes = self.temporary(Type::U64, "shl.b64", format!("{element}, {}", size.ilog2()));
                    self.temporary(Type::U64, "add.u64", format!("{base}, {bytes}"))
                };
                self.addresses.insert((name, index), address);
                (address, offset.into())
            }
        };
        if elements == 0 { format!("[{address}]") } else { format!("[{address}+{}]", elements * size) }
    }

    /// The instruction moves 32 bits.
    fn shuffle(&mut self, result: Value, value: Value, lane: Value) {
        let ty = self.ty(value);
        let value = self.register(value);
        let lane = self.operand(lane);
        let result = self.target(result);
        let shuffled = |this: &mut Self, word: Register| {
            this.temporary(Type::U32, "shfl.sync.idx.b32", format!("{word}, {lane}, 31, 0xffffffff"))
        };
        if ty == Type::Bool {
            let word = self.temporary(Type::U32, "selp.u32", format!("1, 0, {value}"));
            let word = shuffled(self, word);
            self.line(format!("setp.ne.u32 {result}, {word}, 0"));
        } else if ty.is_wide() {
            let [low, high] = [Type::U32; 2].map(|half| self.registers.take(half));
            self.line(format!("mov.b64 {{{low}, {high}}}, {value}"));
            let [low, high] = [low, high].map(|half| shuffled(self, half));
            self.line(format!("mov.b64 {result}, {{{low}, {high}}}"));
        } else {
            self.line(format!("shfl.sync.idx.b32 {result}, {value}, {lane}, 31, 0xffffffff"));
        }
    }
}
